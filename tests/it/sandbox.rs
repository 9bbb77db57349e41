//! Packs in the sandbox. The tests that build real packs need the wasm32 target, and are ignored without `--ignored`.

mod builds;
mod faulty;
mod hostile;
mod puppet;
mod released;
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
    let game = sample_game().pack_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/packs"));
    playset_arena::install(game).experience("duel", "pawn = 'Pawn.Hero'\nfeatures = ['dash', 'small_arms']")
}

type Modules = BTreeMap<Name, PathBuf>;

fn build(is_wanted: fn(&str) -> bool) -> Modules {
    let catalog = native().build().unwrap().catalog();
    let sources = catalog.packs().filter(|it| matches!(it.kind, PackKind::Source { .. }));
    let packs = Vec::from_iter(sources.filter(|it| is_wanted(it.name.as_str())).cloned());
    let built = Cargo::new().sandboxed().build(&packs, &Progress::default());
    packs.iter().map(|pack| pack.name).zip(built.unwrap_or_else(|faults| panic!("{faults}"))).collect()
}

/// Each module takes seconds to build, so only the tests in `samples` go beyond these.
static MODULES: LazyLock<Modules> =
    LazyLock::new(|| build(|name| ["rogue", "movement", "dash", "shooter_core"].contains(&name)));
static ALL_MODULES: LazyLock<Modules> = LazyLock::new(|| build(|_| true));

/// The same game, with both builds of each pack.
fn game() -> HostBuilder {
    let module = |name| MODULES.get(&name).unwrap_or_else(|| &ALL_MODULES[&name]).clone();
    native().sandbox_compiler(move |packs, _| Ok(packs.iter().map(|pack| module(pack.name)).collect()))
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
