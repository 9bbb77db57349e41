//! Saves, from one process to the next.

use serde_json::{Value, json};

use crate::game::{Game, Printed};

fn fuel(printed: &Printed, actor: &str) -> Value {
    printed.all("state").last().unwrap()["actors"][actor]["attributes"]["Fuel"].clone()
}

fn resume(game: &Game, file: &str, commands: &str) -> Printed {
    game.command(&["run", "--load", file, "--script", &game.script(commands)])
}

#[test]
fn a_run_goes_on_from_a_save_at_its_tick_rate() {
    let game = Game::with_jetpack();
    let script = game.script("press Space; tick 5; save slots/1.save; expect saved file=slots/1.save");
    game.command(&["run", "main", "--tick-rate", "20", "--script", &script]).ok();
    let commands = "activate player fly; expect ability reason=cooldown; tick 16; activate player fly; state";
    assert_eq!(fuel(&resume(&game, "slots/1.save", commands).ok(), "player"), 80.0);
    game.run("load slots/1.save").refused(&["20", "60"]);
    resume(&game, "2.save", "").refused(&["2.save", "no such file"]);
}

#[test]
fn a_character_goes_to_another_match() {
    let game = Game::with_jetpack();
    game.run("set player Fuel 42; save ann.save --actor player").ok();
    assert_eq!(fuel(&game.run("load-actor ann.save --player player; state").ok(), "player"), 42.0);
    game.run("load ann.save").refused(&["load-actor"]);
}

#[test]
fn inspect_save_says_what_is_missing_and_refuses_a_damaged_file() {
    let game = Game::new();
    game.feature("hats", "1.2.0", "");
    game.run("enable hats; tick 3; save a.save").ok();
    std::fs::remove_dir_all(game.root.join("features/hats-1.2.0")).unwrap();
    let printed = game.command(&["inspect-save", "a.save"]).ok();
    let [save] = printed.all("save")[..] else { panic!("{printed:?}") };
    assert_eq!(
        json!([save["tick"], save["experience"], save["packs"][0]["installed"]]),
        json!([3, "main", []])
    );
    assert!(game.text(&["inspect-save", "a.save"]).contains("Here `hats` is not installed."));

    let whole = game.read("a.save");
    for (bytes, why) in [
        (whole[..whole.len() - 1].to_owned(), "cut short"),
        (whole.replace('\n', "\r\n"), "changed"),
        (whole.replacen("save 1", "save 2", 1), "newer release"),
    ] {
        game.write("a.save", bytes);
        game.command(&["inspect-save", "a.save"]).refused(&["a.save", why]);
    }
}

#[cfg(unix)]
#[test]
fn a_server_saves_at_intervals_and_on_a_signal_and_keeps_the_save_before() {
    let game = Game::with_jetpack();
    let serve = |more: &[&str]| {
        let arguments =
            ["serve", "main", "--listen", "127.0.0.1:0", "--load", "a.save", "--autosave", "a.save"];
        let mut server = game.live(&[&arguments, more].concat());
        server.until(|event| event["event"] == "listening").ok();
        server
    };
    let mut server = serve(&["--autosave-every", "1"]);
    server.send("spawn rock Pawn; set rock Fuel 1").ok();
    while !game.root.join("a.save.previous").exists() {
        server.send("tick 6").ok();
    }
    server.send("set rock Fuel 2").ok();
    assert_eq!(server.process.signal("TERM"), Some(0));

    let mut server = serve(&[]);
    assert_eq!(fuel(&server.send("").ok(), "rock"), 2.0);
    server.send("set rock Fuel 3").ok();
    assert_eq!(server.process.signal("TERM"), Some(0));
    let found = ["a.save.previous", "a.save"].map(|file| fuel(&resume(&game, file, "state").ok(), "rock"));
    assert_eq!(found, [2.0, 3.0]);
}
