//! A real pack that passes each limit.

use playset::{Change, DeviceEvent, Diagnostics, Key, SandboxLimits, World};

use super::{assert_says, command, complaints, game, play};

type Lower = fn(&mut SandboxLimits);

fn world_with(rogue: &str, lower: Lower) -> Result<World, Diagnostics> {
    let mode = format!("pawn = 'Pawn.Hero'\n[features]\nmovement = '1'\n{rogue}");
    let game = game().native_packs(["movement"]).sandbox_limits(lower).experience("main", mode);
    play(&game.build().unwrap())
}

fn haunted(vice: &str, lower: Lower) -> World {
    let mut world = world_with("", lower).unwrap();
    world.apply(Change::enable("rogue")).unwrap_or_else(|faults| panic!("{faults}"));
    assert_eq!(command(&mut world, "vice", vice), "");
    world
}

/// The rogue is gone with all that it added, and the player can walk.
#[track_caller]
fn assert_match_goes_on(world: &mut World) {
    let mut clean = world_with("", |_| ()).unwrap();
    world.tick();
    clean.tick();
    assert!(!world.is_active("rogue"));
    assert_eq!(world.ledger().len(), clean.ledger().len());
    assert_eq!(format!("{:?}", world.snapshot().actors), format!("{:?}", clean.snapshot().actors));
    let player = world.players().next().unwrap();
    world.feed(player, [DeviceEvent::Press(Key::W)]);
    world.tick();
    assert_ne!(world.snapshot().actors["player"].position, clean.snapshot().actors["player"].position);
    assert_eq!(complaints(world), "");
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_pack_that_passes_a_limit_is_named_with_the_cause_and_taken_out() {
    let cases: [(&str, Lower, &str); 19] = [
        ("spin", |it| it.fuel_per_call = 300_000, "300000 fuel in one call"),
        ("pester", |it| it.fuel_per_call = 300_000, "300000 fuel in one call"),
        ("chatter", |it| it.fuel_per_tick = 900_000, "900000 fuel in one tick"),
        ("panic", |_| (), "out of spite (at "),
        ("recurse", |_| (), "1000 nested calls"),
        ("overflow", |_| (), "when its stack overflows"),
        ("allocate", |it| it.memory = 4 << 20, "4194304 bytes of memory"),
        ("spawn", |it| it.actors = 50, "50 actors"),
        ("breed", |it| it.actors = 50, "50 actors"),
        ("bots", |it| it.actors = 200, "200 actors"),
        ("grant", |it| it.grants = 100, "100 grants"),
        ("hoard", |it| it.grants = 100, "100 grants"),
        ("tag", |_| (), "1000 grants on one actor"),
        ("shout", |it| it.value_size = 10_000, "10000 bytes in one call"),
        ("timers", |it| it.timers = 100, "100 timers"),
        ("tasks", |it| it.timers = 100, "100 timers and tasks"),
        ("names", |it| it.names = 100, "100 new names"),
        ("events", |it| it.events = 100, "100 events in one tick"),
        ("log", |it| it.log_text = 1000, "1000 bytes of log text"),
    ];
    let _logs =
        tracing::subscriber::set_default(tracing_subscriber::fmt().with_writer(std::io::sink).finish());
    for (vice, lower, cause) in cases {
        let mut world = haunted(vice, lower);
        (0..10).for_each(|_| world.tick());
        let said = complaints(&mut world);
        assert!(
            said.starts_with("error: feature `rogue` ") && said.matches("error: ").count() == 1,
            "{vice}: {said}"
        );
        assert_says(said, cause);
        assert_match_goes_on(&mut world);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn the_default_limits_stop_endless_looping_allocating_and_spawning() {
    for (vice, cause) in
        [("spin", "50000000 fuel"), ("allocate", "134217728 bytes"), ("spawn", "10000 actors")]
    {
        let mut world = haunted(vice, |_| ());
        world.tick();
        assert_says(complaints(&mut world), cause);
        assert_match_goes_on(&mut world);
        world.apply(Change::enable("rogue")).unwrap();
        assert_eq!(command(&mut world, "try", "build"), "wasm32 0");
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn endless_staging_refuses_the_change() {
    let cases: [(&str, Lower, &str); 2] = [
        ("stage", |it| it.fuel_to_load = 1_000_000, "1000000 fuel to stage"),
        ("declare", |it| it.grants = 100, "100 grants"),
    ];
    for (vice, lower, cause) in cases {
        let refusal = world_with(&format!("rogue = {{ version = '1', settings.vice = '{vice}' }}"), lower)
            .err()
            .unwrap();
        assert_says(&refusal, "feature `rogue`");
        assert_says(&refusal, cause);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_pack_that_will_not_stop_goes_all_the_same() {
    for vice in ["stop", "drop"] {
        let mut world = haunted(vice, |it| it.fuel_per_call = 300_000);
        world.apply(Change::disable("rogue")).unwrap();
        assert_says(complaints(&mut world), "300000 fuel in one call");
        assert_match_goes_on(&mut world);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_pack_that_cannot_save_within_the_limits_restarts_without_its_state() {
    for (vice, cause) in [("save", "fuel to stage, save or restore"), ("bloat", "10000 bytes of saved state")]
    {
        let mut world = haunted(vice, |it| (it.fuel_to_load, it.saved_state) = (2_000_000, 10_000));
        world.tick();
        let prepared = world.prepare(Change::reload("rogue")).as_new_builds().run().unwrap();
        world.commit(prepared).unwrap();
        assert_says(complaints(&mut world), cause);
        assert_eq!(command(&mut world, "try", "build"), "wasm32 0");
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn an_endless_input_modifier_fails_its_pack() {
    let keys = "name = 'keys'\nversion = '1.0.0'\ndependencies.rogue = '1'
        input_actions.Poke.modifiers = [{ type = 'stall' }]
        input_contexts.poking.mappings = [{ action = 'Poke', key = 'P' }]
        actions = [{ type = 'add_input_config', target = 'Pawn', context = 'poking' }]";
    let game =
        game().prefer_sandbox().manifest(keys).experience("main", "pawn = 'Pawn'\nfeatures = ['keys']");
    let mut world = play(&game.build().unwrap()).unwrap();
    let player = world.players().next().unwrap();
    world.tick();
    assert_eq!(complaints(&mut world), "");
    world.feed(player, [DeviceEvent::Press(Key::P)]);
    world.tick();
    assert_says(complaints(&mut world), "100000 fuel for one update of an input");
    assert!(!world.is_active("rogue"));
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_pack_reaches_only_the_world_and_the_services_that_it_lists() {
    let mut world = haunted("", |_| ());
    assert_says(command(&mut world, "try", "file"), "error: operation not supported");
    assert_eq!(command(&mut world, "try", "variables"), "Err(NotPresent)");
    assert_says(command(&mut world, "try", "scene"), "cannot call `scene` unless its manifest lists it");
    assert_says(command(&mut world, "try", "nan"), "not finite");
    assert!(world.is_active("rogue"));
}
