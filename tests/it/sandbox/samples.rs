//! The sample packs play the same in the sandbox.

use playset::{
    Change, DeviceEvent, Host, HostBuilder, Key, Loading, PlayerKind, Progress, Value, WorldConfig,
};

use super::{ALL_MODULES, game, native};

/// The events of a seeded match, in which the player walks and fires.
fn events(game: HostBuilder, mode: &str, ticks: u32) -> Vec<Value> {
    let mut world = game.build().unwrap().world(WorldConfig::default().seed(7).loading(Loading::Blocking));
    let player = world.add_player(PlayerKind::Local);
    world.apply(Change::switch(mode)).unwrap_or_else(|faults| panic!("{faults}"));
    let keys = [Key::W, Key::MouseLeft, Key::D, Key::Space, Key::S, Key::Q, Key::A, Key::E, Key::R];
    let mut events = Vec::new();
    for tick in 0..ticks {
        let [down, up] = [2, 0].map(|ahead| keys[(tick as usize / 20 + ahead) % keys.len()]);
        world.feed(player, [DeviceEvent::Press(down), DeviceEvent::Release(up)]);
        world.tick();
        events.extend(world.drain_json());
    }
    events.push(format!("{:?}", world.snapshot()).into());
    events
}

pub(super) fn assert_plays_the_same(other: HostBuilder, mode: &str, ticks: u32) {
    let (expected, seen) = (events(native(), mode, ticks), events(other, mode, ticks));
    for (expected, seen) in expected.iter().zip(&seen) {
        assert_eq!(expected, seen, "in {mode}");
        assert!(seen["event"] != "error", "{seen}");
    }
    assert_eq!(expected.len(), seen.len());
    assert!(
        seen.iter().filter(|event| event["event"] == "cue").count() >= ticks as usize / 180,
        "nothing happened in {mode}"
    );
}

#[test]
#[ignore = "needs the wasm32 target, and takes long without optimisation"]
fn a_minute_of_elimination_gives_the_same_events() {
    assert_plays_the_same(game().prefer_sandbox(), "elimination", 3600);
}

#[test]
#[ignore = "needs the wasm32 target, and takes long without optimisation"]
fn a_minute_of_control_gives_the_same_events() {
    assert_plays_the_same(game().prefer_sandbox(), "control", 3600);
}

#[test]
#[ignore = "needs the wasm32 target, and takes long without optimisation"]
fn a_minute_of_the_dungeon_gives_the_same_events() {
    assert_plays_the_same(game().prefer_sandbox(), "dungeon", 3600);
}

#[test]
#[ignore = "needs the wasm32 target"]
fn native_and_sandboxed_packs_call_each_other() {
    for native in [["shooter_core", "elimination"], ["bots", "teams"]] {
        assert_plays_the_same(game().native_packs(native), "elimination", 300);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn every_sample_pack_builds_and_stages() {
    let host: Host = game().prefer_sandbox().build().unwrap();
    let faults = host.check(None, &Progress::default());
    assert!(!faults.iter().any(|fault| fault.is_error()), "{faults}");
    assert_eq!(host.catalog().packs().filter(|pack| host.runs_sandboxed(pack)).count(), ALL_MODULES.len());
    assert!(ALL_MODULES.len() > 15 && ALL_MODULES.values().all(|file| file.extension().unwrap() == "wasm"));
}
