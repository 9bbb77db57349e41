//! Entities over a save, in the same app and in a new one.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use playset::services::Scene;
use playset::{Change, Host, Load, Loading};
use playset_bevy::*;

use crate::game::Game;

#[derive(Component, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Contents(String);

fn start(set_up: impl FnOnce(&mut App)) -> Game {
    let mut game = Game::hero(Host::builder().saved_component::<Contents>("contents"), set_up);
    for key in ["door", "vase"] {
        game.app.world_mut().spawn((Actor::new("Prop"), LevelKey::new(key)));
    }
    game.frame(1);
    game
}

fn keyed(game: &mut Game, key: &str) -> Option<Entity> {
    let ecs = game.app.world_mut();
    ecs.query::<(Entity, &LevelKey)>().iter(ecs).find(|it| it.1.as_str() == key).map(|it| it.0)
}

/// Each actor's handle, place, tags and contents.
fn all(game: &mut Game) -> Vec<(playset::Actor, Vec3, Tags, Option<Contents>)> {
    let ecs = game.app.world_mut();
    let mut query = ecs.query::<(&ActorId, &Transform, &Tags, Option<&Contents>)>();
    let mut all =
        Vec::from_iter(query.iter(ecs).map(|it| (it.0.get(), it.1.translation, it.2.clone(), it.3.cloned())));
    all.sort_by_key(|it| it.0);
    all
}

/// `Game::frame` expects the tick to go up by one, and a load sets it.
fn run_a_load(game: &mut Game) {
    game.app.insert_resource(bevy_time::TimeUpdateStrategy::FixedTimesteps(1)).update();
    game.frame(1);
    assert!(game.faults().is_empty());
}

fn play(game: &mut Game) {
    let (door, vase) = (keyed(game, "door").unwrap(), keyed(game, "vase").unwrap());
    let ecs = game.app.world_mut();
    ecs.spawn((Actor::new("Prop.Chest"), Transform::from_xyz(1.0, 2.0, 3.0), Contents("gold".into())));
    ecs.edit_actor(door, |cx, door| cx.add_tag(door, "State.Open")).unwrap();
    ecs.despawn(vase);
    game.frame(2);
}

#[test]
fn a_new_app_gets_its_entities_back_from_the_autosave_of_the_last() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("auto.save");
    let mut first = start(|app| _ = app.add_plugins(AutosavePlugin::new(&file, Duration::from_secs(999))));
    play(&mut first);
    first.app.world_mut().write_message(AppExit::Success);
    first.frame(0);

    let mut second = start(|_| {});
    let door = keyed(&mut second, "door").unwrap();
    second.app.world_mut().spawn(Actor::new("Prop.Litter"));
    second.playset().request(Load::file(&file).into());
    run_a_load(&mut second);
    assert_eq!((all(&mut second), keyed(&mut second, "vase")), (all(&mut first), None));
    assert!(second.app.world().get::<Tags>(door).unwrap().has("State.Open"));
    let player = second.player;
    assert!(second.playset().pawn(player).is_some() && second.faults().is_empty());

    // The level may come after the load.
    let resume = AutosavePlugin::new(&file, Duration::from_secs(999)).resume_or("empty");
    let host = Host::builder()
        .service::<dyn Scene, _>(TransformScene::y_up())
        .saved_component::<Contents>("contents");
    let mut third = Game::with_plugins(host, Loading::Blocking, |app| _ = app.add_plugins(resume));
    run_a_load(&mut third);
    let [door, vase] = ["door", "vase"]
        .map(|key| third.app.world_mut().spawn((Actor::new("Prop"), LevelKey::new(key))).id());
    third.frame(1);
    assert!(
        third.app.world().get::<Tags>(door).unwrap().has("State.Open")
            && third.app.world().get_entity(vase).is_err()
    );
    assert_eq!(all(&mut third), all(&mut first));
}

#[test]
fn a_load_in_the_same_app_leaves_no_entity_over_and_a_pawn_travels() {
    let mut game = start(|_| {});
    play(&mut game);
    let (before, save, player) = (all(&mut game), game.app.world_mut().save_playset().unwrap(), game.player);
    let pawn = game.playset().pawn(player).unwrap();
    let ecs = game.app.world_mut();
    ecs.edit_actor(pawn, |cx, pawn| cx.add_tag(pawn, "Veteran")).unwrap();
    let veteran = ecs.save_actor(pawn).unwrap();
    game.playset().request(Change::load(save));
    run_a_load(&mut game);
    assert_eq!(all(&mut game), before);

    let pawn = game.app.world_mut().load_actor(&veteran, Some(player)).unwrap();
    assert!(game.app.world().get::<Tags>(pawn).unwrap().has("Veteran"));
    assert_eq!((game.playset().pawn(player), all(&mut game).len()), (Some(pawn), before.len()));
}
