//! Saves as files: damaged, misplaced, and written again and again.

use std::fs;
use std::time::Duration;

use playset::{Autosave, Console, Step};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn bytes() -> Vec<u8> {
    played(KIT).world.save().unwrap().to_bytes().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Save::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn each_kind_of_damage_is_named() {
    let (bytes, text) = (bytes(), String::from_utf8(bytes()).unwrap());
    for end in (1..bytes.len()).step_by(37) {
        assert!(refusal(&bytes[..end]).contains("cut short"), "{end}");
        let mut changed = bytes.clone();
        changed[end] ^= 1;
        assert!(Save::from_bytes(&changed).is_err(), "{end}");
    }
    let cases = [
        (text.replace("playset-save 1", "playset-save 2"), "newer release"),
        (text.replace('\n', "\r\n"), "transfer as text"),
        (format!("{text}\n"), "an editor"),
        (format!("\u{feff}{text}"), "no editor has saved it"),
        ("PK\u{3}\u{4}".to_owned(), "unzipped"),
        (String::new(), "empty"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text.as_bytes()).contains(cause), "{cause}");
    }
}

#[test]
fn a_file_that_is_too_large_is_not_read_and_another_kind_of_file_is_not_written_over() {
    let root = folder(&[("notes.txt", "dear")]);
    let (large, notes) = (root.path().join("large.save"), root.path().join("notes.txt"));
    fs::File::create(&large).unwrap().set_len(Save::MAX_BYTES as u64 + 1).unwrap();
    assert!(Save::open(large).unwrap_err().to_string().contains("over 128 MiB"));
    assert!(Save::open(root.path()).unwrap_err().to_string().contains("not a regular file"));
    assert!(save(&mut played(KIT)).write(&notes).unwrap_err().to_string().contains("is no save"));
    assert_eq!(fs::read_to_string(notes).unwrap(), "dear");
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    /// Whoever changes a save can mend its hash too.
    #[test]
    fn no_numbers_in_a_save_make_a_world_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&["0", "1", "2", "4294967295", "4294967296", "18446744073709551615"][..])), 1..4),
    ) {
        static TEXT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| String::from_utf8(bytes()).unwrap());
        let mut pieces = Vec::from_iter(TEXT.split_once('\n').unwrap().1.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()));
        let numbers = Vec::from_iter((0..pieces.len()).filter(|&at| pieces[at][0].is_ascii_digit()));
        for (place, number) in edits {
            pieces[*place.get(&numbers)] = number.as_bytes();
        }
        let json = pieces.concat();
        let header = format!("playset-save 1 {} {}\n", json.len(), blake3::hash(&json));
        if let Ok(save) = Save::from_bytes(&[header.as_bytes(), &json].concat()) {
            let mut rig = Rig::new(with_kit(KIT), HERO);
            _ = rig.world.apply(Change::load(save));
            rig.tick(70);
            prop_assert!(rig.world.ledger().iter().all(|entry| entry.owner != "an owner that is gone"));
            prop_assert!(rig.world.save().is_ok());
        }
    }
}

#[test]
fn an_autosave_keeps_the_last_sound_save_as_the_previous() {
    let root = folder(&[]);
    let mut rig = Rig::new(with_kit(KIT).root(root.path()), HERO);
    let tick_of = |name: &str| Save::open(root.path().join(name)).unwrap().summary().tick.unwrap();
    let mut autosave = Autosave::new("auto.save", Duration::ZERO);
    autosave.poll(&mut rig.world, &mut ()).unwrap();
    rig.tick(5);
    autosave.save_now(&mut rig.world, &mut ()).unwrap();
    assert_eq!(["auto.save", "auto.save.previous"].map(tick_of), [5, 0]);
    write(&root, "auto.save", "playset-save 1 9");
    rig.tick(5);
    autosave.save_now(&mut rig.world, &mut ()).unwrap();
    assert_eq!(["auto.save", "auto.save.previous"].map(tick_of), [10, 0]);
}

#[test]
fn the_console_saves_and_loads_in_the_game_folder() {
    let root = folder(&[]);
    let mut console = Console::new(Rig::new(with_kit(KIT).root(root.path()), HERO).world);
    console.world_mut().set_loading(Loading::Background);
    let script = "set player Gold 3; save slots/one.save; save hero.save --actor player; set player Gold 8; load slots/one.save";
    for line in script.split(';').chain(["load-actor hero.save"]) {
        assert_eq!(console.execute(line), Step::Done, "{line}");
        console.world_mut().finish_loading();
    }
    let actors = console.world_mut().snapshot().actors;
    assert_eq!(
        Vec::from_iter(actors.values().filter_map(|it| it.attributes.get(&"Gold".into()))),
        [&3.0, &3.0]
    );
    assert_eq!(console.drain_reports().iter().filter(|report| report.json["event"] == "saved").count(), 2);
    assert!(root.path().join("slots/one.save").is_file());
}
