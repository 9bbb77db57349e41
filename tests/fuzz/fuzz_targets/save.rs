//! A save: as it is, and with the first line that a fuzzer could not find. What is read is loaded and played.
#![no_main]

use std::sync::LazyLock;

use playset::{Change, Host, Loading, PlayerKind, Save, WorldConfig};

static HOST: LazyLock<Host> = LazyLock::new(|| {
    let mode = include_str!("../seeds/save/mode.toml");
    playset_arena::install(Host::builder()).experience("main", mode).build().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Save::from_bytes(bytes);
    let header = format!("playset-save 1 {} {}\n", bytes.len(), blake3::hash(bytes));
    let Ok(save) = Save::from_bytes(&[header.as_bytes(), bytes].concat()) else { return };
    let summary = save.summary();
    assert!(!summary.to_string().contains('\u{1b}'));
    // Any other name may be a path.
    if summary.experience.is_some_and(|name| name != "main") {
        return;
    }
    let mut world = HOST.world(WorldConfig::default().loading(Loading::Blocking));
    let player = world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main")).unwrap();
    let _ = world.load_actor(&save, Some(player));
    let _ = world.apply(Change::load(save));
    (0..3).for_each(|_| world.tick());
    let again = world.save().and_then(|save| save.to_bytes());
    assert!(again.is_err() || Save::from_bytes(&again.unwrap()).is_ok());
});
