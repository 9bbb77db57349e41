//! `teams`, `elimination` and `control_point`.

use playset::{Change, Key};
use playset_services::Content;
use serde_json::{Value, json};

use super::game::Game;

/// `player` and `ally` on red, `enemy` on blue, all far from the origin.
fn round(scoring: &str, settings: &str) -> Game {
    let mut game = Game::new(&format!(
        "[features]\nsmall_arms = '1'\n{scoring} = {{ version = '1', settings = {{ {settings} }} }}"
    ));
    game.place("player", [10.0, 0.0]).join("enemy", [20.0, 9.0]).join("ally", [15.0, 0.0]).tick(1);
    game
}

fn result(game: &Game) -> Vec<Value> {
    game.all("round", "finished")
        .iter()
        .map(|it| json!([it["winner"], it["scores"]["red"], it["scores"]["blue"]]))
        .collect()
}

fn scores(game: &mut Game) -> Vec<f32> {
    let bars = game.slot("score").into_iter();
    bars.filter_map(|bar| if let Content::Bar { value, .. } = bar { Some(value) } else { None }).collect()
}

#[test]
fn players_join_the_smaller_team_and_start_on_its_side_in_its_colour() {
    let mut game = Game::empty();
    game.yard().markers.extend([("spawn", [-9.0, 0.0, 0.0]), ("spawn", [9.0, 0.0, 0.0])]);
    game.world.add_named_player("second", playset::PlayerKind::Remote).unwrap();
    game.load("features = ['teams']");
    assert!(game.has_tag("player", "Team.Red") && game.has_tag("second", "Team.Blue"));
    assert_eq!([game.position("player"), game.position("second")], [[-9.0, 0.0], [9.0, 0.0]]);
    let actors = game.world.snapshot().actors;
    let [red, blue] =
        ["player", "second"].map(|name| actors[name].components[&"Look".into()]["color"].clone());
    assert_ne!(red, blue);
}

#[test]
fn shots_rockets_and_meteors_spare_allies() {
    let mut game = round("elimination", "");
    game.apply(Change::enable("rocket_launcher")).apply(Change::enable("meteor")).place("enemy", [15.0, 1.5]);
    game.aim([5.0, 0.0]).tap(Key::MouseLeft).tap(Key::Q).tick(30).tap(Key::MouseLeft).tick(30);
    let after_rocket = game.health("enemy");
    game.tap(Key::E).tap(Key::MouseLeft);
    assert!(game.health("enemy") < after_rocket && after_rocket < 100.0);
    assert_eq!(game.health("ally"), 100.0);
}

#[test]
fn only_killing_an_enemy_scores_and_the_feed_fades() {
    let mut game = round("elimination", "");
    game.kill("enemy", "player").kill("ally", "player").kill("player", "player").tick(1);
    let rows = ["player eliminated enemy", "player eliminated ally", "player fell"].map(String::from).into();
    assert_eq!(game.slot("feed"), [Content::List { title: String::new(), rows, selected: None }]);
    assert_eq!(scores(&mut game), [1.0, 0.0]);
    assert_eq!(game.tick(370).slot("feed"), []);
}

#[test]
fn the_score_limit_ends_the_round_stops_fire_and_returns_to_the_front_end() {
    let mut game = round("elimination", "score_limit = 2, result_time = 1");
    game.press(Key::MouseLeft).kill("player", "enemy").tick(190).kill("ally", "enemy").tick(1);
    assert_eq!((game.all("round", "started").len(), result(&game)), (1, vec![json!(["blue", 0, 2])]));
    let shots = game.all("weapon", "fired").len();
    assert_eq!(game.tick(60).all("weapon", "fired").len(), shots);
    assert!(game.world.is_active("elimination"));
    assert_eq!(game.tick(1).world.experience().unwrap().name, "front_end");
}

#[test]
fn when_the_next_mode_is_refused_another_round_is_played() {
    let mut game = round("elimination", "time_limit = 2, result_time = 0.5, next = 'nonesuch'");
    (0..160).for_each(|_| game.world.tick());
    let events = game.world.drain_json();
    let steps = events.iter().filter(|it| it["event"] == "round" || it["event"] == "error");
    let steps = Value::from_iter(steps.map(|it| it.get("what").unwrap_or(&it["event"]).clone()));
    assert_eq!(steps, json!(["finished", "error", "started"]));
    assert_eq!(game.tap(Key::MouseLeft).all("weapon", "fired").len(), 1);
}

#[test]
fn when_time_is_up_the_higher_score_wins_and_equal_scores_draw() {
    let mut game = round("elimination", "time_limit = 2, next = ''");
    assert!(game.slot("score").contains(&Content::Text("0:02".into())));
    assert_eq!(result(game.tick(600)), [json!(["draw", 0, 0])]);
    assert_eq!(game.column("round", "", "tick"), [1, 121]);
    assert_eq!(
        result(round("elimination", "time_limit = 2").kill("enemy", "ally").tick(120)),
        [json!(["red", 1, 0])]
    );
}

#[test]
fn scores_timer_teams_and_places_outlast_a_reload() {
    let mut game = round("elimination", "time_limit = 2");
    game.yard().markers.push(("spawn", [-9.0, 0.0, 0.0]));
    game.kill("enemy", "player").tick(30).rebuild("elimination").rebuild("teams").tick(90);
    assert_eq!(
        (result(&game), game.column("round", "", "tick")),
        (vec![json!(["red", 1, 0])], vec![json!(1), json!(121)])
    );
    assert_eq!(game.position("player"), [10.0, 0.0]);
}

#[test]
fn two_scoring_rules_cannot_be_on_together() {
    let message =
        round("elimination", "").world.apply(Change::enable("control_point")).unwrap_err().to_string();
    assert!(message.contains("scoring"), "{message}");
}

#[test]
fn a_point_goes_to_the_living_majority_and_scores_each_second_until_it_is_neutral() {
    let mut game = round("control_point", "capture_time = 1");
    game.place("player", [1.0, 0.0]).place("enemy", [-1.0, 0.0]).tick(119);
    assert_eq!(game.all("point", "").len(), 0, "one against one is a stalemate");
    game.kill("enemy", "player").place("enemy", [20.0, 0.0]).tick(150).place("player", [10.0, 0.0]);
    game.rebuild("control_point").tick(120).place("enemy", [0.0, 0.0]).tick(125);
    let story =
        Vec::from_iter(game.all("point", "").iter().map(|it| json!([it["tick"], it["what"], it["team"]])));
    assert_eq!(
        story,
        [json!([180, "captured", "red"]), json!([450, "lost", "red"]), json!([510, "captured", "blue"])]
    );
    assert_eq!(scores(&mut game), [4.0, 1.0]);
}

#[test]
fn a_steady_tick_leaves_the_hud_alone() {
    let mut game = round("control_point", "");
    let calls = game.tick(1).yard().hud_calls;
    assert_eq!(game.tick(50).yard().hud_calls, calls);
}
