//! Packs in the sandbox. The tests that build real packs need the wasm32 target, and are ignored without `--ignored`.

mod builds;
mod faulty;
mod hostile;
mod puppet;
mod samples;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use playset::catalog::PackKind;
use playset::{
    Change, Diagnostics, Host, HostBuilder, Loading, Name, PlayerKind, Progress, World, WorldConfig,
};
use playset_dev::Cargo;

use crate::packs::game::sample_game;

/// The sample game and the rogue, with their dylibs.
fn native() -> HostBuilder {
    playset_arena::install(sample_game().pack_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/packs")))
}

/// One build of every source pack, for all the tests.
static MODULES: LazyLock<BTreeMap<Name, PathBuf>> = LazyLock::new(|| {
    let catalog = native().build().unwrap().catalog();
    let packs =
        Vec::from_iter(catalog.packs().filter(|it| matches!(it.kind, PackKind::Source { .. })).cloned());
    let built = Cargo::new().sandboxed().build(&packs, &Progress::default());
    packs.iter().map(|pack| pack.name).zip(built.unwrap_or_else(|faults| panic!("{faults}"))).collect()
});

/// The same game, with both builds of each pack.
fn game() -> HostBuilder {
    native().sandbox_compiler(|packs, _| Ok(packs.iter().map(|pack| MODULES[&pack.name].clone()).collect()))
}

/// A world with one player, in the mode `main`.
fn play(host: &Host) -> Result<World, Diagnostics> {
    let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
    world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main")).map(|()| world)
}

/// The errors and warnings since the events were last taken.
fn complaints(world: &mut World) -> String {
    let events = world.drain_json();
    let faults = events.iter().filter(|event| event["event"] == "error" || event["event"] == "warning");
    Vec::from_iter(faults.filter_map(|event| event["message"].as_str())).join("\n")
}

fn command(world: &mut World, name: &str, word: &str) -> String {
    world.run_command(name, &[word.to_owned()]).unwrap_or_else(|error| format!("error: {}", error.message))
}

#[track_caller]
fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in: {text}");
}
