//! What the plugin follows by itself: the game folder's files, and the world's tick rate.

use std::time::Duration;

use bevy_input::keyboard::KeyCode;
use bevy_time::{Fixed, Time, TimeUpdateStrategy};
use playset::{Host, Loading, Override};
use playset_bevy::*;

use crate::game::Game;

#[test]
fn a_block_that_another_process_saves_is_followed() {
    let mut game = Game::new();
    let other = Host::builder().root(game.path("")).build().unwrap();
    other.set_overrides(Override::Block("dash".into()).applied(&other).unwrap()).unwrap();
    game.until(|game| !game.playset().is_active("dash"));
    other.set_overrides(Default::default()).unwrap();
    game.until(|game| game.playset().is_active("dash"));
}

#[test]
fn a_saved_binding_is_used_in_the_next_run() {
    let mut first = Game::new();
    first.ecs().run_console("rebind Dash X").unwrap();
    let host = Host::builder().service::<dyn playset::services::Scene, _>(TransformScene::y_up());
    let mut game = Game::in_folder(first.into_folder(), host, Loading::Blocking, |_| {});
    game.change(playset::Change::switch("hero"));
    for (key, x) in [(KeyCode::Space, 0.0), (KeyCode::KeyX, 4.0)] {
        game.tap(key);
        game.run(20);
        game.assert_at(game.pawn(), [x, 0.0, 0.0]);
    }
}

#[test]
fn another_timestep_does_not_change_the_games_speed() {
    let mut game = Game::new();
    game.app.insert_resource(Time::<Fixed>::from_hz(20.0));
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(101)));
    let before = game.world().ticks();
    for _ in 0..10 {
        game.app.update();
    }
    assert_eq!(game.world().ticks() - before, 60);
}

#[cfg(feature = "hot_reload")]
#[test]
fn a_saved_manifest_is_reloaded_and_a_broken_one_changes_nothing() {
    let mut game =
        Game::hero(Host::builder(), |app| _ = app.add_plugins(hot_reload::HotReloadPlugin::default()));
    let armour =
        |value| format!("actions = [{{ type = 'add_abilities', target = 'Pawn', tags = [{value}] }}]");
    let has = |game: &Game, tag| game.get::<Tags>(game.pawn()).has(tag);
    game.write_pack("armour", &armour("'Leather'"));
    game.change(playset::Change::enable("armour"));

    game.write_pack("armour", &armour("'Steel'"));
    game.until(|game| has(game, "Steel") && !has(game, "Leather"));
    game.write_pack("armour", &armour("Steel"));
    game.until(|game| game.faults().concat().contains("feature.toml:3"));
    assert!(has(&game, "Steel"));
}
