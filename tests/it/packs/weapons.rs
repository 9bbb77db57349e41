//! `shooter_core` and `rocket_launcher`. The state machine also has tests of its own, beside it.

use playset::{Change, Key, Role, WorldConfig};
use playset_sdk::Service;
use playset_services::{Content, vector};
use serde_json::json;
use shooter_api::{State, Weapons, shot_direction};

use super::game::{Game, YARD, yard_without_hud};

/// `shooter_core`, these other features, and a weapon with these keys.
fn mode(features: &str, keys: &str) -> String {
    format!(
        "features = ['shooter_core', {features}]
        [[actions]]
        type = 'add_abilities'
        target = 'Dummy'
        attributes = {{ Health = 100 }}
        [[actions]]
        type = 'add_weapon'
        target = 'Pawn.Hero'
        name = 'gun'
        {}",
        keys.replace("; ", "\n")
    )
}

fn armed(keys: &str) -> Game {
    Game::new(&mode("", keys))
}

const ROCKET: &str = "kind = 'projectile'; time_between_shots = 0; speed = 30; damage = 60; radius = 3";

#[test]
fn held_fire_keeps_its_rate_and_hits_in_a_game_with_no_hud() {
    let mut game = Game::on(&yard_without_hud().build().unwrap(), WorldConfig::default());
    game.load(&mode("", "")).spawn("dummy", "Dummy", [5.0, 0.0]).press(Key::MouseLeft).tick(30);
    assert_eq!(game.column("weapon", "fired", "tick"), [1, 13, 25]);
    assert_eq!(game.health("dummy"), 70.0);
}

#[test]
fn shooter_core_gives_no_weapon_by_itself() {
    let mut game = Game::new("features = ['shooter_core']");
    game.press(Key::MouseLeft).tap(Key::R).tap(Key::Q).tick(10);
    assert_eq!((game.all("weapon", "").len(), game.slot("weapon").len()), (0, 0));
}

#[test]
fn starting_to_fire_stops_a_sprint() {
    let mut game = Game::new(&mode("'movement'", ""));
    assert!(game.press(Key::LeftShift).tick(1).has_tag("player", "State.Sprinting"));
    assert!(!game.press(Key::MouseLeft).tick(1).has_tag("player", "State.Sprinting"));
}

#[test]
fn fire_waits_until_game_input_is_allowed() {
    let mut game = armed("");
    let pawn = game.actor("player");
    game.world.edit(|cx| cx.inhibit(pawn, true)).unwrap();
    game.press(Key::MouseLeft).tick(5).world.edit(|cx| cx.inhibit(pawn, false)).unwrap();
    assert_eq!(game.tick(5).column("weapon", "fired", "tick"), [6]);
}

#[test]
fn the_keys_reload_and_change_weapon_and_the_service_and_hud_say_so() {
    let mut game = Game::new("features = ['small_arms']");
    let pawn = game.actor("player");
    let state = |game: &mut Game| {
        game.world.edit(|cx| Service::<dyn Weapons>::new().status(cx, pawn)).unwrap().unwrap().state
    };
    let bar = |label: &str, value, max| [Content::Bar { label: label.into(), value, max }];
    assert_eq!(game.tap(Key::MouseLeft).slot("weapon"), bar("Rifle (+120)", 23.0, 24.0));
    assert_eq!(state(game.tap(Key::R)), State::Reloading);
    assert_eq!(game.tick(90).slot("weapon"), bar("Rifle (+119)", 24.0, 24.0));
    assert_eq!(state(game.tap(Key::Q)), State::Equipping);
    assert_eq!(game.tick(20).tap(Key::MouseLeft).slot("weapon"), bar("Pistol", 7.0, 8.0));
    let widget = game.yard().widgets.values().find(|widget| widget.slot == "weapon").unwrap();
    assert!(std::fs::read(widget.icon.as_ref().unwrap()).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn an_instant_shot_stops_at_a_wall_and_at_its_range() {
    let mut game = armed("range = 6");
    game.spawn("near", "Dummy", [5.0, 0.0]).spawn("far", "Dummy", [0.0, 7.0]);
    game.yard().pillars.push(([3.0, 0.0, 0.0], 1.0));
    game.tap(Key::MouseLeft).tick(20).aim([0.0, 1.0]).tap(Key::MouseLeft);
    assert_eq!(game.column("cue", "Cue.Tracer", "to"), [json!([2.0, 0.0, 0.0]), json!([0.0, 6.0, 0.0])]);
    assert_eq!((game.health("near"), game.health("far")), (100.0, 100.0));
}

#[test]
fn shots_fill_their_cone_and_the_seed_reproduces_each() {
    let mut game = armed("spread = 20; range = 1; infinite_clip = true; time_between_shots = 0.005");
    game.press(Key::MouseLeft).tick(60);
    let mut widest = 0f32;
    for (shot, end) in game.all("weapon", "fired").into_iter().zip(game.column("cue", "Cue.Tracer", "to")) {
        let direction = shot_direction([1.0, 0.0, 0.0], 20.0, shot["seed"].as_u64().unwrap() as u32);
        assert!(vector::distance(direction, serde_json::from_value(end).unwrap()) < 1e-6);
        widest = widest.max(direction[0].acos().to_degrees());
    }
    assert!((9.5..10.01).contains(&widest), "{widest}");
}

#[test]
fn a_projectile_flies_past_its_shooter_and_explodes_once() {
    let mut game = armed(ROCKET);
    game.spawn("dummy", "Dummy", [10.2, 0.0]).tap(Key::MouseLeft).tick(9);
    let snapshot = game.world.snapshot();
    let rocket = snapshot.actors.values().find(|actor| actor.class == "Projectile").unwrap();
    assert_eq!(
        (rocket.position, &rocket.components[&"Look".into()]["shape"]),
        (Some([5.0, 0.0, 0.0]), &json!("projectile"))
    );
    assert_eq!(game.tick(60).column("cue", "Cue.Explosion", "magnitude"), [3.0]);
    assert_eq!((game.health("dummy"), game.health("player"), game.count("Projectile")), (40.0, 100.0, 0));
}

#[test]
fn an_explosion_falls_off_in_a_line_and_walls_block_it() {
    let mut game = armed(&format!("{ROCKET}; range = 2"));
    game.yard().pillars.push(([2.0, -1.0, 0.0], 0.3));
    let victims =
        [("near", [2.0, 1.0]), ("far", [4.0, 0.0]), ("beyond", [2.0, 3.5]), ("sheltered", [2.0, -2.0])];
    victims.iter().for_each(|&(name, at)| _ = game.spawn(name, "Dummy", at));
    game.tap(Key::MouseLeft).tick(10);
    assert_eq!(victims.map(|(name, _)| game.health(name).round()), [60.0, 80.0, 100.0, 100.0]);
    assert_eq!(game.health("player"), 100.0);
}

#[test]
fn a_dedicated_server_does_damage_and_counts_shots_but_makes_no_effects() {
    let mut game = Game::on(&YARD, WorldConfig::default().role(Role::DedicatedServer));
    game.load(&mode("'rocket_launcher'", "")).spawn("dummy", "Dummy", [5.0, 0.0]);
    game.press(Key::MouseLeft).tick(30).tap(Key::Q).tick(50);
    let pawn = game.actor("player");
    let counter: Option<u32> = game.world.edit(|cx| cx.replicated("weapon.burst", Some(pawn))).unwrap();
    assert_eq!((counter, game.health("dummy")), (Some(4), 0.0));
    assert_eq!((game.all("cue", "").len(), game.yard().hud_calls), (0, 0));
}

#[test]
fn the_dead_are_reported_once_and_respawn_whole_at_a_spawn_marker() {
    let mut game = armed("damage = 60");
    game.yard().markers.push(("spawn", [-9.0, 4.0, 0.0]));
    game.join("rival", [5.0, 0.0]).press(Key::MouseLeft).tick(13);
    let kill = json!({ "event": "kill", "world": "main", "tick": 13, "actor": "rival", "killer": "player", "weapon": "gun" });
    assert_eq!(game.all("kill", ""), [&kill]);
    assert!(game.tick(179).has_tag("rival", "State.Dead"));
    assert!(!game.tick(1).has_tag("rival", "State.Dead"));
    assert_eq!(
        (game.health("rival"), game.position("rival"), game.all("kill", "").len()),
        (100.0, [-9.0, 4.0], 1)
    );
    assert_eq!(game.column("cue", "Cue.Hit", "magnitude"), [60.0, 40.0]);
}

#[test]
fn the_dead_cannot_fire_and_come_back_with_a_full_clip() {
    let mut game = armed("");
    game.press(Key::MouseLeft).tick(20).kill("player", "player").tick(181);
    assert_eq!(game.column("weapon", "fired", "clip"), [19, 18, 19]);
    assert_eq!(game.column("kill", "", "weapon"), [json!(null)]);
}

#[test]
fn a_weapon_that_arrives_later_does_not_take_the_hand() {
    let mut game = armed("");
    game.tick(1)
        .apply(Change::enable("rocket_launcher"))
        .tap(Key::MouseLeft)
        .tap(Key::Q)
        .tick(30)
        .tap(Key::MouseLeft);
    assert_eq!(game.column("weapon", "fired", "weapon"), ["gun", "rocket_launcher"]);
}

#[test]
fn a_rocket_in_the_air_goes_at_once_with_its_pack() {
    let mut game = with_a_rocket_in_the_air();
    assert_eq!(game.count("Projectile"), 1);
    assert_eq!(game.apply(Change::disable("rocket_launcher")).count("Projectile"), 0);
    assert_eq!(game.tick(120).tap(Key::MouseLeft).health("dummy"), 90.0);
    assert_eq!(game.all("cue", "Cue.Explosion").len(), 0);
}

fn with_a_rocket_in_the_air() -> Game {
    let mut game = Game::new(&mode("'rocket_launcher'", ""));
    game.spawn("dummy", "Dummy", [10.0, 0.0]).tap(Key::Q).tick(30).tap(Key::MouseLeft).tick(10);
    game
}

#[test]
fn a_new_build_leaves_rockets_in_the_air_and_rounds_in_the_clip() {
    let story = |game: &mut Game| {
        game.events.clear();
        game.tick(60).tap(Key::MouseLeft).tick(60);
        (
            game.health("dummy"),
            Vec::from_iter(game.all("weapon", "").into_iter().chain(game.all("cue", "")).cloned()),
        )
    };
    let untouched = story(&mut with_a_rocket_in_the_air());
    assert_eq!(untouched.0, -40.0);
    for pack in ["rocket_launcher", "shooter_core"] {
        let mut game = with_a_rocket_in_the_air();
        assert_eq!(game.rebuild(pack).count("Projectile"), 1, "{pack}");
        assert_eq!(story(&mut game), untouched, "{pack}");
    }
}

#[test]
fn a_rocket_hits_with_the_damage_that_the_files_give_now() {
    let mut game = with_a_rocket_in_the_air();
    let settings = "settings.weapon = { name = 'rocket_launcher', kind = 'projectile', damage = 5 }";
    game.load(&format!(
        "features.rocket_launcher = {{ version = '1', {settings} }}\n{}",
        mode("", "").split_once('\n').unwrap().1
    ));
    assert_eq!(game.tick(60).health("dummy"), 95.0);
}

#[test]
fn a_reload_without_the_saved_state_leaves_no_rocket_hanging() {
    let fresh = Change::ReloadTogether { features: vec!["shooter_core".into()], fresh: true };
    assert_eq!(with_a_rocket_in_the_air().apply(fresh).count("Projectile"), 0);
}

#[test]
fn what_is_replicated_of_a_weapon_goes_with_the_last_one() {
    let mut game = Game::new("features = ['shooter_core']");
    let values = |game: &Game| game.world.ledger().iter().filter(|entry| entry.kind == "replicated").count();
    assert_eq!(values(game.apply(Change::enable("small_arms")).tick(60).tap(Key::MouseLeft)), 2);
    assert_eq!(values(game.apply(Change::disable("small_arms"))), 0);
}

#[test]
fn a_weapon_that_could_not_work_is_refused_at_its_line() {
    for (key, word) in [
        ("clip = 0", "1 or more"),
        ("time_between_shots = -1", "not a time"),
        ("time_between_shots = 1e-9", "0.001"),
        ("spread = 400", "360"),
        ("speed = 0", "more than 0"),
        ("kind = 'instnat'", "instant"),
        ("damge = 5", "damage"),
    ] {
        let message = Game::empty().try_load(&mode("", key)).unwrap_err().to_string();
        assert!(message.contains(word) && message.contains("mode.toml:11"), "{key}: {message}");
    }
}
