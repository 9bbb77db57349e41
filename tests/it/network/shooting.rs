//! Weapons over the network, and clients that cheat with them.

use std::time::Duration;

use playset::services::Content;
use playset::{DeviceEvent, Key};
use playset_net::ServerConfig;

use super::rig::{ARENA, KIT, Match, bad, data_game, slow};

fn duel(config: ServerConfig, ann: [f32; 2], bob: [f32; 2]) -> Match {
    let mut game = Match::with(&ARENA, "duel", config);
    game.join("ann", slow).join("bob", slow).machine.place("ann", ann);
    game.machine.place("bob", bob);
    game.run(40);
    game
}

fn clip(game: &Match) -> f32 {
    let [Content::Bar { value, .. }] = game.guests[0].slot("weapon")[..] else {
        panic!("no weapon is shown")
    };
    value
}

#[test]
fn a_shot_shows_at_once_and_others_repeat_it_from_its_seed() {
    let mut game = duel(ServerConfig::default(), [0.0, 0.0], [4.0, 0.0]);
    game.guests[0].press(Key::MouseLeft);
    let clips = Vec::from_iter((0..30).map(|_| clip(game.run(1))));
    game.guests[0].release(Key::MouseLeft);
    assert!(clips[0] == 23.0 && clips.is_sorted_by(|a, b| a >= b), "{clips:?}");
    game.run(60).assert_converged();

    assert_eq!((game.machine.count("weapon", "fired"), clip(&game)), (5, 19.0));
    assert_eq!(game.machine.attribute("bob", "Health"), 45.0);
    assert!(game.guests.iter().all(|guest| guest.count("cue", "Cue.Muzzle") == 5));
    let shot = game.machine.events.iter().rfind(|event| event["what"] == "fired").unwrap();
    let (spread, seed) = (shot["spread"].as_f64().unwrap() as f32, shot["seed"].as_u64().unwrap() as u32);
    let [x, y, _] = shooter_api::shot_direction([1.0, 0.0, 0.0], spread, seed);
    let end = &game.guests[1].events.iter().rfind(|event| event["name"] == "Cue.Tracer").unwrap()["to"];
    assert!((end[1].as_f64().unwrap() / end[0].as_f64().unwrap() - f64::from(y / x)).abs() < 1e-4);
}

#[test]
fn the_predicted_weapon_ends_where_the_servers_does() {
    let mut game = Match::new(&ARENA, "duel");
    game.join("ann", bad);
    for (key, ticks) in
        [(Key::MouseLeft, 200), (Key::R, 5), (Key::Q, 5), (Key::MouseLeft, 70), (Key::Q, 5)].repeat(3)
    {
        game.guests[0].press(key);
        game.run(ticks).guests[0].release(key);
        game.run(7);
    }
    // A shot that the server refuses is given back.
    let ann = game.run(200).machine.actor("ann");
    game.machine.world.edit(|cx| cx.inhibit(ann, true)).unwrap();
    let before = clip(&game);
    game.guests[0].press(Key::MouseLeft);
    assert_eq!([clip(game.run(1)), clip(game.run(60))], [before - 1.0, before]);
    let status = game
        .machine
        .world
        .edit(|cx| cx.replicated::<Option<shooter_api::Status>>("weapon.status", Some(ann)));
    assert_eq!(status.unwrap().flatten().unwrap().clip as f32, before);
}

#[test]
fn a_runner_is_hit_where_the_shooter_saw_it_but_only_within_the_limit() {
    for (rewind, health) in [(400, 89.0), (50, 100.0)] {
        let mut config = ServerConfig::default();
        config.max_rewind = Duration::from_millis(rewind);
        let mut game = duel(config, [-1.0, 0.0], [2.5, -3.0]);
        game.guests[1].press(Key::W);
        let [x, y] = game.run(45).guests[0].position("bob");
        game.guests[0].feed(DeviceEvent::Axis(Key::Pointer, [x + 1.0, y]));
        game.guests[0].press(Key::MouseLeft);
        game.run(1).guests[0].release(Key::MouseLeft);
        assert_eq!(game.run(30).machine.attribute("bob", "Health"), health, "{rewind} ms");
    }
}

#[test]
fn a_client_that_runs_fast_neither_fires_nor_walks_faster() {
    let mut game = duel(ServerConfig::default(), [-12.0, 0.0], [0.0, 9.0]);
    game.guests[0].pace = 3;
    [Key::MouseLeft, Key::D].into_iter().for_each(|key| game.guests[0].press(key));
    game.run(120);
    assert!(game.guests[0].count("weapon", "fired") > 24, "it believes that it has");
    assert!((15..=19).contains(&game.machine.count("weapon", "fired")));
    assert!((-3.0..=-2.0).contains(&game.machine.position("ann")[0]));
}

#[test]
fn a_hit_through_a_wall_counts_for_nothing() {
    let mut game = duel(ServerConfig::default(), [13.0, 0.0], [16.0, 0.0]);
    game.guests[0].place("bob", [13.6, 0.0]);
    game.guests[0].press(Key::MouseLeft);
    game.run(60);
    let impact = game.guests[0].events.iter().find(|event| event["name"] == "Cue.Impact").unwrap();
    assert!(impact["at"][0].as_f64().unwrap() < 13.5, "on its own screen it hit");
    assert!(game.machine.count("weapon", "fired") > 5);
    assert_eq!(game.machine.attribute("bob", "Health"), 100.0);
}

#[test]
fn a_client_that_moves_its_own_pawn_is_put_back() {
    let mut game = duel(ServerConfig::default(), [13.0, 0.0], [0.0, 0.0]);
    game.guests[0].place("player", [16.0, 0.0]);
    game.run(40).assert_converged();
    assert_eq!(game.machine.position("ann"), [13.0, 0.0]);
}

#[test]
fn an_ability_that_is_lacking_or_not_ready_gains_nothing() {
    let secret = format!(
        "{KIT}\n[[actions]]\ntype = 'add_abilities'\ntarget = 'Boss'\nabilities = [{{ ability = 'secret', input = 'Cast' }}]"
    );
    let mut game = Match::new(&data_game(&[&secret]), "main");
    game.machine.world.edit(|cx| cx.spawn_named("Boss", "boss")).unwrap();
    let guest = &mut game.join("ann", slow).guests[0];
    let (pawn, boss) = (guest.actor("player"), guest.actor("boss"));
    guest.world.edit(|cx| cx.activate(pawn, "secret").and(cx.activate(boss, "secret"))).unwrap();
    assert_eq!(game.run(30).machine.count("ability", "activated"), 0);

    game.guests[0].world.set_ignore_cooldowns(true);
    for _ in 0..2 {
        game.guests[0].world.edit(|cx| cx.activate(pawn, "bolt")).unwrap();
        game.run(80);
    }
    assert_eq!(
        [game.guests[0].count("ability", "committed"), game.machine.count("ability", "committed")],
        [2, 1]
    );
    game.assert_converged();
}
