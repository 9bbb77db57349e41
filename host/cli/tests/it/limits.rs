//! Past a limit comes a clear refusal, at once and in little memory.

use std::fs::{self, File};
use std::io::Write;

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::game::{Game, Printed};

/// Counted in processor time, so that a busy machine changes nothing.
const CAPS: &str = "ulimit -v 1000000; ulimit -t 30";

const TOML_FILES: [&str; 4] =
    ["features/jetpack-1.0.0/feature.toml", "experiences/main.toml", "overrides.toml", "bindings.toml"];

fn capped(game: &Game, arguments: &[&str]) -> Printed {
    Printed::of(game.under(CAPS, arguments).output().unwrap())
}

/// Reads every file of the game.
fn play(game: &Game) -> Printed {
    capped(game, &["run", "main", "--script", &game.script("rebind Fly J")])
}

/// It takes no room on the disk.
fn enormous(game: &Game, path: &str) -> String {
    let path = game.root.join(path);
    File::create(&path).unwrap().set_len(8 << 30).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn an_enormous_file_is_not_read() {
    for file in TOML_FILES {
        let game = Game::with_jetpack();
        enormous(&game, file);
        play(&game).refused(&[file, "16 MiB"]);
    }
    let game = Game::new();
    capped(&game, &["run", "--script", &enormous(&game, "long.txt")]).refused(&["long.txt", "16 MiB"]);
    game.feature("heavy", "1.0.0", "library = 'heavy'");
    enormous(&game, "features/heavy-1.0.0/libheavy.so");
    capped(&game, &["check"]).refused(&["libheavy.so", "512 MiB"]);
}

#[test]
fn a_file_that_is_small_enough_but_costly_to_parse_is_refused() {
    for (text, limit) in [
        (format!("x = {}", "[".repeat(15 << 20)), "64 deep"),
        (format!("{}x = 1", "x.".repeat(7 << 20)), "64 deep"),
        (format!("x = [{}]", "{a=1},".repeat(2 << 20)), "100,000 tables"),
        (format!("x = [{}]", "1,".repeat(2 << 20)), "a million"),
    ] {
        for file in TOML_FILES {
            let game = Game::with_jetpack();
            game.write(file, &text);
            play(&game).refused(&[file, limit]);
        }
    }
}

#[test]
fn a_piped_line_that_never_ends_is_refused() {
    let output =
        Game::new().under(CAPS, &["run", "--script", "-"]).stdin(File::open("/dev/zero").unwrap()).output();
    Printed::of(output.unwrap()).refused(&["<stdin>", "1 MiB"]);
}

#[test]
fn ten_thousand_packs_are_read_and_one_more_is_skipped_by_name() {
    let game = Game::new();
    let add = |number: u32| {
        let folder = game.root.join(format!("features/p{number:05}"));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("feature.toml"), format!("name = 'p{number:05}'\nversion = '1.0.0'")).unwrap();
    };
    (1..=10_000).for_each(add);
    game.experience("main", &["p10000"]);
    assert!(capped(&game, &["plan", "main"]).ok().all("warning").is_empty());
    add(10_001);
    capped(&game, &["plan", "main"]).ok();
    game.experience("main", &["p10001"]);
    capped(&game, &["plan", "main"]).refused(&["over 10000 packs", "features/p10001"]);
}

#[test]
fn events_that_keep_causing_events_are_cut_off_and_the_game_goes_on() {
    let game = Game::new();
    let echo = "effects.echo.events = ['Echo', 'Echo', 'Echo']
        abilities.echo = { start.event = 'Echo', effects = ['echo'], cost.Mana = 1 }
        actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Mana = 1e15, abilities = [{ ability = 'echo' }] }]";
    game.feature("echo", "1.0.0", echo);
    game.experience("main", &["echo"]);
    let script = game.script("apply player echo; tick; state");
    assert_eq!(
        capped(&game, &["run", "--script", &script]).refused(&["without end"]).features(),
        ["echo 1.0.0"]
    );
}

#[test]
fn an_archive_that_would_unpack_to_too_much_is_not_unpacked() {
    let game = Game::new();
    capped(&game, &["install", &enormous(&game, "pack.zip")]).refused(&["not a zip file"]);
    for (size, refusal) in [(2_u64 << 30, "over 1024 MiB"), (9, "past its stated size")] {
        let path = game.root.join("pack.zip");
        let files = json!({ "assets/a": { "size": size, "blake3": "" } });
        let index = json!({ "format": 1, "name": "a", "version": "1.0.0", "files": files }).to_string();
        let mut zip = ZipWriter::new(File::create(&path).unwrap());
        for (name, bytes) in [("pack.json", index.as_bytes()), ("assets/a", &[0; 100_000])] {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap();
        capped(&game, &["install", path.to_str().unwrap()]).refused(&[refusal]);
    }
}
