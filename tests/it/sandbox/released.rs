//! A module that release 1.1 built must play in every later host.

use std::sync::Mutex;

use playset::{Change, DeviceEvent, Host, Key, World};
use playset_sdk::{Context, Result, Service, service};

use super::{assert_says, command, complaints, play};

/// What the module provides.
#[service(name = "wick", version = "1.0.0")]
#[allow(dead_code)]
trait Wick {
    fn trim(&mut self, cx: &mut Context, text: &str, times: u32) -> Result<String>;
}

fn start() -> World {
    let game = Host::builder()
        .root(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/release-1.1/sandboxed"))
        .experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['lantern']")
        .experience("day", "");
    play(&playset_arena::install(game).build().unwrap()).unwrap_or_else(|faults| panic!("{faults}"))
}

/// What the module tells in so many ticks, and its cues.
fn hear(world: &mut World, ticks: u32) -> Vec<String> {
    (0..ticks).for_each(|_| world.tick());
    let told = |event: &playset::Value| match event["event"].as_str()? {
        "lantern" => event["saw"].as_str().map(str::to_owned),
        "cue" => event["name"].as_str().map(str::to_owned),
        "error" | "warning" => panic!("{event}"),
        _ => None,
    };
    world.drain_json().iter().filter_map(told).collect()
}

#[test]
fn a_module_of_release_1_1_uses_every_table() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().with_writer(Mutex::new(log.reopen().unwrap()));
    let _logs = tracing::subscriber::set_default(subscriber.finish());
    let mut world = start();
    let player = world.players().next().unwrap();
    world.tick();
    world.feed(player, [DeviceEvent::Press(Key::L)]);
    assert_eq!(
        hear(&mut world, 10),
        ["input [2.0, 0.0, 0.0]", "Cue.Shine", "step 1.5", r#"burning (Some("shine"), true, true)"#]
    );

    assert_eq!(command(&mut world, "report", ""), r#"keep it lit ["motto.txt"]"#);
    assert_eq!(
        hear(&mut world, 10),
        [
            r#"player (true, "player", Some("Pawn.Hero"), false)"#,
            "option 0.75",
            "numbers (Some(90.0), Some(5.0), None)",
            r#"holdings ([("glow", 1)], [("shine", Some("Shine"))])"#,
            r#"names (Some("Controller.Player"), None)"#,
            "roll 58",
            "moth (Some(2), Some(2000))",
            "refusal Err(true)",
            "timer 1",
        ]
    );
    assert_says(std::fs::read_to_string(log).unwrap(), "reporting");

    let prepared = world.prepare(Change::reload("lantern")).as_new_builds().run().unwrap();
    world.commit(prepared).unwrap();
    command(&mut world, "report", "");
    assert_eq!(hear(&mut world, 10).last().unwrap(), "timer 1");
}

#[test]
fn a_module_of_release_1_1_serves_asks_for_a_mode_and_panics() {
    let mut world = start();
    let long = "wick".repeat(500);
    let mut trim = |text: &str, times| world.edit(|cx| Service::<dyn Wick>::new().trim(cx, text, times));
    assert_eq!((trim("ab", 2).unwrap(), trim(&long, 2).unwrap()), ("abab".to_owned(), long.repeat(2)));
    assert_says(trim("ab", 0).unwrap_err(), "nothing is left");

    assert_eq!(command(&mut world, "leave", ""), "");
    world.tick();
    assert_eq!((world.experience().unwrap().name.as_str(), &*complaints(&mut world)), ("day", ""));

    let mut world = start();
    assert_says(command(&mut world, "shatter", ""), "the glass broke (at src/lib.rs:");
    assert!(!world.is_active("lantern"));
}
