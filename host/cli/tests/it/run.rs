//! How a run starts, passes time and ends.

use crate::game::Game;

#[test]
fn the_same_seed_plays_the_same_match_and_another_does_not() {
    let game = Game::sample();
    let play = |seed| game.command(&["run", "elimination", "--ticks", "240", "--seed", seed]).ok().events;
    let first = play("1");
    assert_eq!(first.last().unwrap()["tick"], 240);
    assert!(first == play("1") && first != play("2"));
}

#[test]
fn ticks_cuts_a_script_short_or_runs_on_after_it() {
    let game = Game::with_jetpack();
    let run = |script| game.command(&["run", "--ticks", "5", "--script", &game.script(script)]).ok();
    assert_eq!(run("tick 5; state; tick; state").all("state").len(), 1);
    assert_eq!(run("tick 4; press Space").all("input")[0]["tick"], 5);
}

#[test]
fn the_tick_rate_decides_how_many_ticks_a_second_has() {
    let game = Game::with_jetpack();
    let script = "activate player fly; tick 9; activate player fly; expect ability reason=cooldown; \
                  tick; activate player fly; expect ability what=committed";
    game.command(&["run", "--tick-rate", "10", "--script", &game.script(script)]).ok();
}

#[test]
fn a_script_is_read_as_windows_saves_it() {
    let game = Game::new();
    let path = game.script("");
    game.write(
        "script.txt",
        Vec::from_iter("\u{feff}tick 2\r\nstate\r\n".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(game.command(&["run", "--script", &path]).ok().all("state")[0]["tick"], 2);
}

#[test]
fn a_missing_script_or_mode_is_refused_before_any_command_runs() {
    let game = Game::new();
    game.command(&["run", "--script", "nowhere.txt"]).refused(&["nowhere.txt"]);
    assert!(
        game.command(&["run", "mian", "--script", &game.script("state")])
            .refused(&["`main`"])
            .all("state")
            .is_empty()
    );
}

#[test]
#[cfg(unix)]
fn endless_input_with_no_line_end_is_refused() {
    Game::new().command(&["run", "--script", "/dev/zero"]).refused(&["1 MiB"]);
}

#[test]
#[cfg(unix)]
fn an_interrupt_ends_even_an_endless_tick_cleanly() {
    use std::io::Write;
    for signal in ["INT", "TERM"] {
        let game = Game::new();
        let mut live = game.live(&["run", "--script", "-"]);
        live.send("tick").ok();
        writeln!(live.process.0.stdin.as_mut().unwrap(), "tick {}", u64::MAX).unwrap();
        assert_eq!(live.process.signal(signal), Some(0));
    }
}

#[test]
fn text_shows_the_telling_events_and_verbose_all() {
    let game = Game::with_jetpack();
    let script = game.script("press Space; tick");
    let expected = [
        "     0  feature jetpack 1.0.0 active",
        "     0  experience main loaded",
        "     1  player: input Fly started value=[1.0,0.0,0.0]",
        "     1  player: ability fly activated",
        "     1  player: ability fly ended",
    ];
    assert_eq!(Vec::from_iter(game.text(&["run", "--script", &script]).lines()), expected);
    assert!(game.text(&["run", "--script", &script, "--verbose"]).contains("player: bind_inputs_now"));
}

#[test]
fn with_nobody_to_play_it_tours_the_keys_and_ends() {
    let printed = Game::sample().command(&["run", "explore"]).ok();
    assert!(
        printed.all("ability").iter().any(|event| event["ability"] == "dash" && event["what"] == "ended")
    );
    assert_ne!(printed.features()[0], printed.features()[1]);
}

#[test]
fn with_nobody_to_play_the_bots_finish_a_match() {
    let game = Game::sample();
    let manifest = "features/elimination/feature.toml";
    game.write(manifest, game.read(manifest).replace("score_limit = 25", "score_limit = 2"));
    let text = game.text(&["run", "elimination"]);
    let last = text.lines().last().unwrap();
    assert!(
        last.starts_with("Final score: ") && last.contains(" wins ") && text.contains(": kill "),
        "{text}"
    );
}
