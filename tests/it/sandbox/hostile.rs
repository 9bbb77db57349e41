//! Modules that no SDK made, which hand over bad pointers, lengths, handles and numbers.

use std::fs;

use playset::{Change, Host, World};
use playset_abi::code::{hook, task};
use playset_sdk::Interface;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::puppet::{self, Puppet};
use super::{assert_says, command, complaints, play};

/// The handle of the pawn in a world that has just begun.
const PAWN: u64 = 1;
const END_OF_MEMORY: u64 = 2 << 16;

/// A world that has the puppet, or why it has not.
fn load(module: &[u8]) -> Result<World, String> {
    let (_folder, game) = puppet::game(playset_arena::install(Host::builder()), module);
    let mut world = play(&game.sandbox_limits(|it| it.fuel_per_call = 100_000).build().unwrap()).unwrap();
    assert_eq!(world.find_actor("player"), Some(PAWN.into()));
    world.apply(Change::enable("puppet")).map(|()| world).map_err(|faults| faults.to_string())
}

/// What the puppet hears from its calls, or why it was stopped, and whether it is still there.
fn run(script: impl FnOnce(&mut Puppet)) -> (String, bool) {
    let mut puppet = Puppet::default();
    script(&mut puppet);
    let mut world = load(&puppet.module()).unwrap();
    (command(&mut world, "go", ""), world.is_active("puppet"))
}

#[track_caller]
fn assert_stopped(cause: &str, script: impl FnOnce(&mut Puppet)) {
    let (said, is_active) = run(script);
    assert_says(said, cause);
    assert!(!is_active);
}

#[track_caller]
fn assert_refused(cause: &str, script: impl FnOnce(&mut Puppet)) {
    let (said, is_active) = run(script);
    assert_says(said, cause);
    assert!(is_active);
}

#[test]
fn a_module_that_keeps_to_the_wire_reaches_the_world() {
    let mut puppet = Puppet::default();
    let (class, name) = (puppet.name("Prop"), puppet.bytes("crate"));
    puppet.call("ActorsV1.spawn", &[class, name]);
    let mut world = load(&puppet.module()).unwrap();
    assert_eq!(command(&mut world, "go", ""), "\n");
    assert_eq!(world.class(world.find_actor("crate").unwrap()).unwrap(), "Prop");
    world.apply(Change::disable("puppet")).unwrap();
    assert_eq!((world.find_actor("crate"), &*complaints(&mut world)), (None, ""));
}

#[test]
fn a_bad_pointer_length_or_text_ends_the_instance() {
    const OUTSIDE: &str = "outside its memory";
    for span in [1 << 32 | END_OF_MEMORY, 2 << 32 | (END_OF_MEMORY - 1), u64::MAX, u64::MAX << 32] {
        assert_stopped(OUTSIDE, |it| it.call("ActorsV1.find_actor", &[span]));
        assert_stopped(OUTSIDE, |it| it.call("PlayersV1.list_players", &[span]));
        assert_stopped(OUTSIDE, |it| it.answer(0, &[0, 0, 0, 0, span]));
        assert_stopped(OUTSIDE, |it| it.answer(1, &[0, span]));
        assert_stopped(OUTSIDE, |it| {
            let entry = it.bytes(span.to_le_bytes());
            it.call("AbilitiesV1.has_tag", &[PAWN, entry]);
        });
    }
    assert_stopped(OUTSIDE, |it| it.call("AbilitiesV1.has_tag", &[PAWN, END_OF_MEMORY - 4]));
    assert_stopped("not UTF-8", |it| {
        let text = it.bytes([0xff]);
        it.call("ActorsV1.find_actor", &[text]);
    });
    assert_stopped("a name of over 8192 bytes", |it| {
        let name = it.name("a.".repeat(5000));
        it.call("AbilitiesV1.has_tag", &[PAWN, name]);
    });
}

#[test]
fn a_bad_handle_or_number_is_an_error() {
    for actor in [77, 5 << 32 | PAWN, u64::MAX] {
        assert_refused("that actor is gone", |it| it.call("ActorsV1.despawn", &[actor]));
        assert_refused("that actor is gone", |it| it.call("PlayersV1.respawn", &[actor]));
    }
    for number in [f64::NAN, f64::INFINITY] {
        assert_refused("not finite", |it| it.call("WorldV1.after", &[number.to_bits()]));
        assert_refused("not finite", |it| {
            let (glow, health) = (it.name("glow"), it.name("Health"));
            let magnitude = it.bytes([health, number.to_bits()].map(u64::to_le_bytes).concat()) as u32;
            it.call("AbilitiesV1.apply_effect", &[PAWN, glow, 0, 0, 1 << 32 | u64::from(magnitude)]);
        });
    }
    assert_refused("unknown kind of grant", |it| {
        let name = it.name("Health");
        it.call("ActorsV1.grant", &[PAWN, 99, name]);
    });
    assert_refused("another instance's", |it| it.call("AbilitiesV1.give", &[PAWN, 99]));
}

#[test]
fn the_tickets_and_activations_of_others_are_out_of_reach() {
    let kit = "name = 'kit'\nversion = '1.0.0'\nabilities.stance.duration = 9.0\neffects.calm.duration = 9.0
        actions = [{ type = 'add_abilities', target = 'Pawn', abilities = [{ ability = 'stance' }] }]";
    let start = |module: &[u8]| {
        let (_folder, game) = puppet::game(playset_arena::install(Host::builder().manifest(kit)), module);
        let mut world = play(&game.build().unwrap()).unwrap();
        ["kit", "puppet"].into_iter().for_each(|pack| world.apply(Change::enable(pack)).unwrap());
        let ticket =
            world.edit(|cx| cx.activate(PAWN.into(), "stance").and(cx.apply(PAWN.into(), "calm", None)));
        let activation = world.abilities().activation(PAWN.into(), "stance".into()).unwrap().to_bits();
        (world, serde_json::to_value(ticket.unwrap()).unwrap().as_u64().unwrap(), activation)
    };
    let (_, ticket, activation) = start(&Puppet::default().module());
    let mut puppet = Puppet::default();
    puppet.call("WorldV1.cancel", &[ticket]);
    puppet.call("TasksV1.finish", &[activation, 1]);
    puppet.call("TasksV1.wait", &[activation, task::DELAY.into()]);
    let (mut world, ..) = start(&puppet.module());
    let before = format!("{:?}", world.snapshot());
    assert_eq!(command(&mut world, "go", "").matches("is another pack's").count(), 2);
    assert_eq!(format!("{:?}", world.snapshot()), before);
}

#[test]
fn a_module_cannot_take_over_a_method_of_the_games_service() {
    let mut puppet = Puppet::default();
    let method = puppet.name(<dyn playset::services::Scene>::keys().method(0).as_str());
    puppet.stage("StageV1.declare", &[hook::METHOD.into(), method]);
    let mut world = load(&puppet.module()).unwrap();
    assert!(world.snapshot().actors["player"].position.is_some());

    let mut puppet = Puppet::default();
    let method = puppet.name("vault/1/open:() -> ()");
    puppet.stage("StageV1.declare", &[hook::METHOD.into(), method]);
    puppet.call("ServicesV1.call_method", &[method]);
    assert_says(command(&mut load(&puppet.module()).unwrap(), "go", ""), "cannot call `vault`");
}

/// Each link of a chain takes some of the host's stack.
#[test]
fn a_chain_of_service_calls_ends_at_a_fixed_depth() {
    let root = tempfile::tempdir().unwrap();
    let links = Vec::from_iter((0..19).map(|number| format!("link{number:02}")));
    for [link, next] in links.array_windows() {
        let mut puppet = if *link == links[0] { Puppet::default() } else { Puppet::blank() };
        let [own, onward] = [link, next].map(|service| puppet.name(format!("{service}/1/pull:() -> ()")));
        let (service, version, class) = (puppet.name(link), puppet.bytes("1.0.0"), puppet.name("Link"));
        puppet.stage("StageV1.declare", &[hook::SERVICE.into(), service, 0, version]);
        puppet.stage("StageV1.declare", &[hook::METHOD.into(), own]);
        puppet.call("ActorsV1.spawn", &[class]);
        puppet.call("ServicesV1.call_method", &[onward]);
        let mut module = puppet.module();
        while let Some(at) = module.windows(6).position(|window| window == b"puppet") {
            module[at..][..6].copy_from_slice(link.as_bytes());
        }
        let manifest = format!(
            "name = '{link}'\nversion = '1.0.0'\nlibrary = '{link}'\nprovides.services.{link} = '1.0.0'
            uses.{next} = {{ version = '1', optional = true }}"
        );
        let folder = root.path().join(link);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("feature.toml"), manifest).unwrap();
        fs::write(folder.join(format!("{link}.wasm")), module).unwrap();
    }
    let game =
        Host::builder().pack_folder(root.path()).experience("main", format!("features = {:?}", &links[..18]));
    let (mut world, mut reached) = (play(&game.build().unwrap()).unwrap(), Vec::new());
    for total in [16, 32] {
        command(&mut world, "go", "");
        world.edit(|cx| cx.actors("Link", &mut reached));
        assert_eq!((reached.len(), world.features().count()), (total, 18));
    }
}

#[test]
fn work_of_the_host_counts_against_the_fuel() {
    // Ten calls are a few hundred instructions.
    assert_stopped("100000 fuel in one call", |it| (0..10).for_each(|_| it.call("WorldV1.experiences", &[])));
}

#[test]
fn a_module_that_cannot_run_is_refused_with_the_reason() {
    let with = |items: &str| puppet::module(items, "(call $blank)", "(call $blank)");
    let whole = with("");
    assert!(load(&whole).is_ok());
    assert!(load(&with(r#"(import "playset" "FutureV3.dream" (func (result i32)))"#)).is_ok());
    let mut cut = whole.clone();
    cut.truncate(whole.len() - 3);
    for (module, reason) in [
        (
            with(r#"(import "wasi_snapshot_preview1" "fd_write" (func))"#),
            "imports `wasi_snapshot_preview1::fd_write`",
        ),
        (
            with(r#"(import "playset" "ActorsV1.erase" (func (result i32)))"#),
            "imports `playset::ActorsV1.erase`",
        ),
        (with(r#"(import "playset" "fetch" (func (param f64)))"#), "imports `playset::fetch`"),
        (with("(func $early (loop (br 0))) (start $early)"), "not a module that the sandbox can run"),
        (with("(global i32 (i64.const 0))"), "not a module that the sandbox can run"),
        (puppet::module("(func $bad (result i32))", "(call $bad)", "(call $blank)"), "type mismatch"),
        (with("(table 4000000000 funcref)"), "bytes of memory"),
        (
            puppet::module("", "(drop (memory.grow (i32.const 60000))) (call $blank)", "(call $blank)"),
            "bytes of memory",
        ),
        (puppet::module("", "(unreachable)", "(call $blank)"), "it aborted"),
        (cut, "is damaged or incomplete"),
        (b"\0asm\x01\0\0\0".to_vec(), "not a Playset pack"),
    ] {
        assert_says(load(&module).expect_err(reason), reason);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_service_runs_on_the_fuel_of_its_sandboxed_caller() {
    let start = |vice: &str| {
        let mut puppet = Puppet::default();
        let grind = puppet.name(<dyn rogue::Mill>::keys().method(0).as_str());
        let turns = puppet.bytes(postcard::to_allocvec(&10_000u32).unwrap());
        (0..30).for_each(|_| puppet.call("ServicesV1.call_method", &[grind, turns]));
        let (_folder, game) = puppet::game(super::game().prefer_sandbox(), &puppet.module());
        let game = game.sandbox_limits(|it| (it.fuel_per_call, it.fuel_per_tick) = (500_000, 500_000));
        let mut world = play(&game.build().unwrap()).unwrap();
        ["rogue", "puppet"].into_iter().for_each(|pack| world.apply(Change::enable(pack)).unwrap());
        command(&mut world, "vice", vice);
        command(&mut world, "go", "");
        [world.is_active("rogue"), world.is_active("puppet")]
    };
    assert_eq!(start(""), [true, false]);
    assert_eq!(start("serve"), [false, true]);
}

#[test]
fn no_run_of_calls_makes_the_host_panic_or_keep_anything() {
    let cases = std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap());
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let exercise = |bytes: Vec<u8>| {
        puppet::exercise(&bytes);
        Ok(())
    };
    runner.run(&vec(any::<u8>(), 0..400), exercise).unwrap();
}
