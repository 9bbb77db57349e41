//! `run --record` and `run --replay`.

use crate::game::{Game, JETPACK, Printed};

fn file(game: &Game) -> String {
    game.root.join("run.jsonl").to_str().unwrap().to_owned()
}

fn record(game: &Game, mode: &str, commands: &str) -> Printed {
    let script = game.script(commands);
    game.command(&[
        "run",
        mode,
        "--seed",
        "5",
        "--tick-rate",
        "30",
        "--script",
        &script,
        "--record",
        &file(game),
    ])
}

fn replay(game: &Game) -> Printed {
    game.command(&["run", "--replay", &file(game)])
}

#[test]
fn a_replay_gives_the_events_of_the_recorded_match() {
    let game = Game::sample();
    let commands = "press D; axis Pointer 3 0.1; tick 40; press MouseLeft; spawn crate Dummy 1 2; tick 40; \
                    disable rocket_launcher; tick 30; switch control; tick 30; state";
    let recorded = record(&game, "elimination", commands).ok();
    assert!(!recorded.all("weapon").is_empty());
    assert!(recorded.events == replay(&game).ok().events);
}

#[test]
fn a_change_that_a_pack_asked_for_is_replayed_once() {
    let game = Game::sample();
    let recorded = record(&game, "front_end", "tick; press Enter; tick 10; state").ok();
    assert_eq!(recorded.all("committed").len(), 2);
    assert!(recorded.events == replay(&game).ok().events);
}

#[test]
fn a_replay_uses_the_keys_and_overrides_of_its_time_and_writes_neither() {
    let game = Game::with_jetpack();
    let recorded =
        record(&game, "main", "rebind Fly K; press K; tick; state; block jetpack; tick; state").ok();
    assert_eq!(recorded.all("state")[0]["actors"]["player"]["attributes"]["Fuel"], 90.0);
    // The folder now has the block from the start, and no longer has the key.
    std::fs::remove_file(game.root.join("bindings.toml")).unwrap();
    assert_eq!(replay(&game).ok().all("state"), recorded.all("state"));
    assert!(!game.root.join("bindings.toml").exists());
}

#[test]
fn a_replay_names_each_pack_that_differs() {
    let game = Game::with_jetpack();
    game.feature("hat", "1.0.0", "");
    game.feature("boots", "1.0.0", "");
    game.experience("main", &["boots", "hat", "jetpack"]);
    record(&game, "main", "tick; disable boots; tick").ok();
    assert!(replay(&game).ok().messages("warning").is_empty());

    game.feature("jetpack", "1.0.0", &JETPACK.replace("Fuel = 10 ", "Fuel = 20 "));
    game.feature("hat", "1.1.0", "");
    let replayed = replay(&game).ok();
    let [hat, jetpack] = replayed.messages("warning")[..] else { panic!("{replayed:?}") };
    assert!(
        hat.contains("`hat` is 1.1.0 here, and was 1.0.0") && jetpack.contains("`jetpack` 1.0.0 differs")
    );

    std::fs::remove_dir_all(game.root.join("features/boots-1.0.0")).unwrap();
    replay(&game).refused(&["`boots`"]).refused(&["stops at tick 0"]);
}

#[test]
fn a_damaged_newer_or_oversized_recording_is_refused_before_anything_runs() {
    let game = Game::with_jetpack();
    record(&game, "main", "press Space; tick 3").ok();
    let good = game.read("run.jsonl");
    for (text, why) in [
        (good[..good.len() - 20].to_owned(), "cut short"),
        (good.replace("press Space", "press Enter"), "has been changed"),
        (good.replace("\"line\"", "\"lime\""), "line 4 is damaged"),
        (good.replace("recording\":1", "recording\":3"), "upgrade Playset"),
        (String::new(), "not a recording"),
        (good.clone() + &" ".repeat(64 << 20), "over 64 MiB"),
    ] {
        game.write("run.jsonl", text);
        assert_eq!(replay(&game).refused(&["run.jsonl", why]).events.len(), 1);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_refused_at_once_and_a_failed_start_keeps_the_old_file() {
    let game = Game::with_jetpack();
    let nowhere = game.root.join("no folder/run.jsonl");
    let printed = game.command(&["run", "--ticks", "1", "--record", nowhere.to_str().unwrap()]);
    assert_eq!(printed.refused(&["cannot record to", "no folder"]).events.len(), 1);

    game.write("run.jsonl", "precious");
    record(&game, "mian", "tick").refused(&["`main`"]);
    assert_eq!(game.read("run.jsonl"), "precious");
}
