//! avian's dynamic bodies.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use playset::services::Scene;
use playset::{Host, Loading};
use playset_bevy::net::*;
use playset_bevy::physics::PhysicsScene;
use playset_bevy::physics::avian3d::prelude::*;
use playset_bevy::*;

use super::rig::{run, start};
use crate::game::Game;
use crate::physics::add_physics;

/// Each with a crate, which any input pushes once a player possesses it.
fn games() -> ([Game; 2], [Entity; 2]) {
    let mut games = [(); 2].map(|()| {
        let host = Host::builder().service::<dyn Scene, _>(PhysicsScene::default());
        Game::with_plugins(host, Loading::Blocking, |app: &mut App| {
            add_physics(app.add_plugins(NetPlugin::default()));
            app.add_observer(
                |input: On<InputEvent>, mut crates: Query<&mut LinearVelocity, With<LevelKey>>| {
                    if let Ok(mut velocity) = crates.get_mut(input.entity) {
                        velocity.x = 2.0;
                    }
                },
            );
        })
    });
    let body = || (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(5.0, 0.5, 5.0));
    let crates =
        games.each_mut().map(|game| game.ecs().spawn((Actor::new("Prop"), LevelKey::new("a"), body())).id());
    start(&mut games);
    (games, crates)
}

#[track_caller]
fn assert_same_place(games: &[Game; 2], crates: [Entity; 2]) -> Transform {
    let [actual, shown] = [0, 1].map(|at| *games[at].get::<Transform>(crates[at]));
    assert!(actual.translation.distance(shown.translation) < 0.01, "{actual:?}, {shown:?}");
    assert!(actual.rotation.angle_between(shown.rotation) < 0.02, "{actual:?}, {shown:?}");
    actual
}

#[test]
fn a_crate_tumbles_on_a_client_as_it_does_on_the_server() {
    let (mut games, crates) = games();
    assert_eq!(*games[1].get::<RigidBody>(crates[1]), RigidBody::Kinematic);
    let kick = (LinearVelocity(Vec3::new(1.0, 5.0, 0.0)), AngularVelocity(Vec3::new(3.0, 1.0, 0.0)));
    games[0].ecs().entity_mut(crates[0]).insert(kick);
    run(&mut games, 240);
    assert!((assert_same_place(&games, crates).rotation * Vec3::Y).y < 0.5, "it lies on another side");

    games[1].queue(Disconnect);
    run(&mut games, 1);
    assert_eq!(*games[1].get::<RigidBody>(crates[1]), RigidBody::Dynamic);
}

#[test]
fn a_body_that_a_client_drives_is_ahead_of_the_servers_and_comes_to_rest_with_it() {
    let (mut games, crates) = games();
    let ann = games[0].player_named("ann");
    games[0].playset().possess(ann, Some(crates[0]));
    let pedal = "input_actions.Push = {}
        input_contexts.pedal.mappings = [{ action = 'Push', key = 'F' }]
        actions = [{ type = 'add_input_config', target = 'Prop', context = 'pedal' }]";
    games.iter().for_each(|game| game.write_pack("pedal", pedal));
    games[0].playset().enable("pedal");
    run(&mut games, 30);
    games[1].key(KeyCode::KeyF, true);
    run(&mut games, 10);
    for _ in 0..30 {
        run(&mut games, 1);
        let [actual, predicted] = [0, 1].map(|at| games[at].get::<Transform>(crates[at]).translation.x);
        assert!((0.05..0.3).contains(&(predicted - actual)), "{predicted}, {actual}");
    }
    games[1].key(KeyCode::KeyF, false);
    run(&mut games, 120);
    assert!(assert_same_place(&games, crates).translation.x > 6.0);
}
