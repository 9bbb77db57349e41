//! `bots`, alone and in whole matches.

use std::sync::LazyLock;

use playset::{Change, EventKind, Host, Value, WorldConfig};

use super::game::{Game, sample_game};

static ARENA: LazyLock<Host> = LazyLock::new(|| playset_arena::install(sample_game()).build().unwrap());

fn bots(settings: &str) -> String {
    format!("[features]\nsmall_arms = '1'\nbots = {{ version = '1', settings = {{ {settings} }} }}")
}

#[test]
fn a_bot_takes_time_to_react_strafes_and_sometimes_misses() {
    let mut game = Game::new(&format!(
        "{}\nshooter_core = {{ version = '1', settings = {{ health = 10000 }} }}",
        bots("count = 1")
    ));
    game.place("Anvil", [9.0, 0.0]).tick(600);
    let shots = game.column("weapon", "fired", "tick");
    let hits = game.all("cue", "Cue.Hit").len();
    assert!(shots[0].as_u64().unwrap() > 15 && 0 < hits && hits < shots.len(), "{hits} hits of {shots:?}");
    let sideways = |sign: f64| {
        game.all("input", "")
            .iter()
            .any(|it| it["action"] == "Move" && it["value"][1].as_f64().unwrap() * sign > 0.7)
    };
    assert!(sideways(1.0) && sideways(-1.0));
}

#[test]
fn a_bot_finds_its_way_round_a_wall_and_holds_fire_until_it_has() {
    let mut game = Game::empty();
    game.yard().pillars.push(([10.0, 0.0, 0.0], 6.0));
    game.yard().markers.extend([[18.0, 8.0, 0.0], [2.0, 8.0, 0.0]].map(|at| ("waypoint", at)));
    game.load(&bots("count = 1")).place("Anvil", [20.0, 0.0]).tick(90);
    assert_eq!(game.all("weapon", "fired").len(), 0);
    assert_eq!(game.tick(1500).column("kill", "", "killer").first().unwrap(), "Anvil");
}

#[test]
fn there_may_be_64_bots_and_no_more() {
    assert_eq!(Game::new(&bots("count = 64")).tick(10).count("Pawn"), 65);
    let message = Game::empty().try_load(&bots("count = 65")).unwrap_err().to_string();
    assert!(message.contains("at most 64") && message.contains("mode.toml:4"), "{message}");
}

/// A low tick rate keeps a whole match short.
const HERTZ: u32 = 20;

fn arena(mode: &str, seed: u64) -> Game {
    let mut game = Game::on(&ARENA, WorldConfig::default().seed(seed).tick_rate(HERTZ));
    game.apply(Change::switch(mode));
    game
}

/// Plays a mode as it ships, and gives the winner's score and the loser's.
fn play_out(mode: &str) -> (Game, [u64; 2]) {
    let mut game = arena(mode, 1);
    while game.world.experience().unwrap().name == mode {
        assert!(game.world.ticks() < u64::from(HERTZ) * 250, "the round never ended");
        (0..HERTZ).for_each(|_| game.world.tick());
        let wanted =
            |event: &playset::Event| matches!(event.kind, EventKind::Diagnostic(_) | EventKind::Pack { .. });
        let events = Vec::from_iter(game.world.drain_events().filter(wanted));
        game.events.extend(events.iter().map(|event| event.to_json(&game.world)));
    }
    assert_eq!(
        (game.all("error", ""), game.world.experience().unwrap().name.as_str()),
        (vec![], "front_end")
    );
    let [result] = game.all("round", "finished")[..] else { panic!("a round finishes once") };
    let [red, blue] = ["red", "blue"].map(|team| result["scores"][team].as_u64().unwrap());
    assert_eq!(result["winner"], if red > blue { "red" } else { "blue" });
    (game, [red.max(blue), red.min(blue)])
}

#[test]
fn a_bot_match_of_elimination_reaches_a_winner() {
    let (game, [winner, loser]) = play_out("elimination");
    assert!(winner == 25 && loser > 0, "{winner} to {loser}");
    let weapons = game.column("kill", "", "weapon");
    assert!(
        weapons.contains(&"rifle".into()) && weapons.iter().any(|weapon| weapon != "rifle"),
        "{weapons:?}"
    );
}

#[test]
fn a_bot_match_of_control_reaches_a_winner() {
    let (game, [winner, loser]) = play_out("control");
    assert!(winner == 150 && loser > 0, "{winner} to {loser}");
    assert!(!game.all("point", "lost").is_empty(), "no point changed hands");
}

#[test]
fn the_same_seed_gives_the_same_events() {
    for mode in ["elimination", "control"] {
        let events = |seed| -> Vec<Value> { std::mem::take(&mut arena(mode, seed).tick(15 * HERTZ).events) };
        let first = events(7);
        assert!(first.iter().any(|event| event["event"] == "kill"));
        assert!(first == events(7) && first != events(8), "{mode}");
    }
}
