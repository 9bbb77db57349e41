//! `dodge` with `gestures`, `meteor` and `target_dummies`.

use playset::{DeviceEvent, Key};
use playset_services::Content;

use super::game::Game;

#[test]
fn a_dodge_rolls_its_distance_and_costs_stamina() {
    let mut game = Game::new("features = ['dodge']");
    assert_eq!(game.aim([0.0, -1.0]).tap(Key::MouseRight).attribute("player", "Stamina"), 80.0);
    assert_eq!(game.tick(30).position("player"), [0.0, -3.0]);
}

#[test]
fn a_dodge_stops_held_fire_until_it_ends() {
    let mut game = Game::new("features = ['dodge', 'small_arms']");
    game.press(Key::MouseLeft).tick(2).tap(Key::MouseRight).tick(22);
    assert_eq!(game.column("weapon", "fired", "tick"), [1, 24]);
}

#[test]
fn a_double_tap_dodges_that_way_and_a_slow_one_only_walks() {
    let mut game = Game::new("features = ['dodge']");
    assert_eq!(game.tap(Key::A).tick(14).tap(Key::A).tick(30).position("player"), [-0.17, 0.0]);
    assert_eq!(game.tap(Key::W).tick(13).tap(Key::W).tick(30).position("player"), [-0.17, 3.17]);
}

#[test]
fn the_snap_modifier_straightens_a_double_flick() {
    let mut game =
        Game::new("[features]\ndodge = '1'\nmovement = { version = '1', settings = { speed = 0 } }");
    for value in [[0.3, 0.9], [0.0, 0.0], [0.3, 0.9], [0.0, 0.0]] {
        game.feed(DeviceEvent::Axis(Key::LeftStick, value)).tick(1);
    }
    assert_eq!(game.tick(30).position("player"), [0.0, 3.0]);
}

#[test]
fn a_gesture_with_a_bad_key_is_refused_at_its_line() {
    for bad in
        ["triggers = [{ type = 'double_tap', time = -1 }]", "modifiers = [{ type = 'snap', directions = 0 }]"]
    {
        let refusal = Game::empty().try_load(&format!("features = ['gestures']\n[input_actions.Hop]\n{bad}"));
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains("mode.toml:4"), "{message}");
    }
}

fn wizard(others: &str) -> Game {
    let mut game = Game::new(&format!("features = ['meteor', 'target_dummies', {others}]"));
    game.spawn("inside", "Dummy.Target", [10.0, -9.0])
        .spawn("outside", "Dummy.Target", [4.0, -8.0])
        .aim([8.0, -8.0]);
    game
}

#[test]
fn a_meteor_prompts_then_costs_mana_and_burns_those_round_the_point() {
    let mut game = wizard("");
    let rows = ["MouseLeft RightTrigger\tCall the meteor", "MouseRight Escape PadEast\tCancel"];
    let prompt = Content::List { title: String::new(), rows: rows.map(String::from).into(), selected: None };
    assert_eq!(game.tap(Key::E).slot("prompt"), [prompt]);
    assert_eq!(game.attribute("player", "Mana"), 100.0);
    assert_eq!(game.tap(Key::MouseLeft).slot("prompt"), []);
    assert_eq!(
        (game.attribute("player", "Mana"), game.health("inside"), game.health("outside")),
        (60.0, 65.0, 100.0)
    );
    assert!(game.has_tag("inside", "State.Burning"));
    assert!(!game.tick(180).has_tag("inside", "State.Burning"));
    assert_eq!(game.health("inside"), 50.0);
    assert_eq!(game.tick(360).health("inside"), 100.0, "dummies heal");
}

#[test]
fn a_canceled_meteor_costs_nothing_and_gives_its_keys_back() {
    let mut game = wizard("'dodge'");
    assert_eq!(game.tap(Key::E).tap(Key::MouseRight).slot("prompt"), []);
    assert_eq!((game.attribute("player", "Mana"), game.health("inside")), (100.0, 100.0));
    assert_eq!(game.all("cue", "Cue.Dodge").len(), 0);
    assert_eq!(game.tap(Key::MouseRight).all("cue", "Cue.Dodge").len(), 1);
}

#[test]
fn the_click_that_confirms_a_meteor_fires_no_weapon() {
    let mut game = wizard("'small_arms'");
    game.tap(Key::E).press(Key::MouseLeft).tick(20);
    assert_eq!((game.health("inside"), game.all("weapon", "fired").len()), (65.0, 0));
}

#[test]
fn dying_cancels_a_meteor() {
    let mut game = wizard("'shooter_core'");
    game.tap(Key::E).kill("player", "inside").tap(Key::MouseLeft);
    assert_eq!(game.health("inside"), 100.0);
    assert_eq!(game.column("ability", "canceled", "ability"), ["meteor"]);
}
