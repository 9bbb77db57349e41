use std::f32::consts::FRAC_PI_2;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use playset::sdk::Result;
use playset::services::{Ray, Scene};
use playset::{Change, Context, DeviceEvent, Host, Key, Loading, Service};
use playset_bevy::physics::avian3d::prelude::*;
use playset_bevy::physics::*;
use playset_bevy::*;

use crate::game::Game;

const SCENE: Service<dyn Scene> = Service::new();

/// Physics, a floor whose top is at 0, and a `Character` for each pawn and dummy.
pub fn add_physics(app: &mut App) {
    if !app.is_plugin_added::<TaskPoolPlugin>() {
        app.add_plugins(TaskPoolPlugin::default());
    }
    app.add_plugins((TransformPlugin, PhysicsPlugins::default(), CharacterPlugin::default()));
    app.add_observer(|added: On<Add, Actor>, actors: Query<&Actor>, mut commands: Commands| {
        if actors.get(added.entity).is_ok_and(|actor| actor.is_a("Pawn") || actor.is_a("Dummy")) {
            commands.entity(added.entity).insert(Character::default());
        }
    });
    app.world_mut().spawn(block([0.0, -0.5, 0.0], [100.0, 1.0, 100.0]));
}

fn block(at: [f32; 3], [x, y, z]: [f32; 3]) -> impl Bundle {
    (RigidBody::Static, Collider::cuboid(x, y, z), Transform::from_translation(at.into()))
}

/// The sample game's mode, without its hats and dummies.
fn game() -> Game {
    let host = Host::builder().service::<dyn Scene, _>(PhysicsScene::default());
    let mut game = Game::with_plugins(host, Loading::Blocking, add_physics);
    let mode = std::fs::read_to_string(game.path("experiences/yard.toml")).unwrap();
    std::fs::write(game.path("experiences/yard.toml"), mode.replace(r#", "target_dummies", "hats""#, ""))
        .unwrap();
    game.change(Change::switch("yard"));
    game.run(10);
    game
}

fn add(game: &mut Game, bundle: impl Bundle) -> Entity {
    let entity = game.ecs().spawn(bundle).id();
    game.run(3);
    entity
}

fn ask<T>(
    game: &mut Game,
    entity: Entity,
    question: impl FnOnce(&mut Context, playset::Actor) -> Result<T>,
) -> T {
    game.ecs().edit_actor(entity, question).unwrap()
}

fn state(game: &mut Game) -> CharacterState {
    let pawn = game.pawn();
    CharacterState::read(game.ecs(), pawn).unwrap()
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: [f32; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 0.03), "{found} is not {expected:?}");
}

/// A ray along the scene's +X, at the height of a chest.
fn along_x(game: &mut Game, y: f32, hits_actors: bool) -> Option<(f32, Option<Entity>)> {
    let ray =
        Ray { origin: [2.0, y, 1.0], direction: [1.0, 0.0, 0.0], range: 20.0, ignore: None, hits_actors };
    let hit = game.ecs().edit_playset(|cx| {
        let hit = SCENE.raycast(cx, ray)?;
        Ok(hit.map(|hit| {
            ((hit.distance * 10.0).round() / 10.0, hit.actor.map(|actor| entity_of(cx, actor).unwrap()))
        }))
    });
    hit.unwrap()
}

#[test]
fn a_pawn_walks_on_the_floor_and_slides_along_a_wall() {
    let mut game = game();
    add(&mut game, block([3.0, 1.0, 0.0], [1.0, 2.0, 40.0]));
    game.key(KeyCode::KeyW, true);
    game.run(60);
    assert_near(state(&mut game).position, [0.0, 0.0, -5.0]);
    game.key(KeyCode::KeyD, true);
    game.run(60);
    assert_near(state(&mut game).position, [2.0, 0.0, -5.0 - 5.0 / 2f32.sqrt()]);
    assert!(state(&mut game).grounded);
}

#[test]
fn a_pawn_jumps_only_from_the_ground_lands_on_a_block_and_falls_off_it() {
    let mut game = game();
    add(&mut game, block([2.0, 0.4, 0.0], [2.0, 0.8, 2.0]));
    let mut highest = 0f32;
    game.tap(KeyCode::KeyE);
    for frame in 0..90 {
        if frame == 20 {
            game.tap(KeyCode::KeyE);
        }
        game.key(KeyCode::KeyD, (20..44).contains(&frame));
        game.frame(1);
        highest = highest.max(state(&mut game).position.y);
    }
    assert!((1.2..1.3).contains(&highest), "{highest}");
    assert_near(state(&mut game).position, [2.0, 0.8, 0.0]);
    game.key(KeyCode::KeyD, true);
    game.run(60);
    assert_eq!((state(&mut game).position.y < 0.03, state(&mut game).grounded), (true, true));
}

#[test]
fn replaying_the_inputs_from_an_old_state_gives_the_same_state() {
    let mut game = game();
    add(&mut game, block([2.0, 1.0, 0.0], [1.0, 2.0, 40.0]));
    let (pawn, player, old) = (game.pawn(), game.player, state(&mut game));
    game.ecs().get_mut::<LocalPlayer>(player).unwrap().feed(DeviceEvent::Axis(Key::Pointer, [1.0, 2.0]));
    for key in [KeyCode::KeyD, KeyCode::KeyS, KeyCode::KeyE, KeyCode::Space] {
        game.key(key, true);
    }
    let inputs = Vec::from_iter((0..40).map(|_| {
        game.frame(1);
        game.get::<CharacterInput>(pawn).clone()
    }));
    let played = state(&mut game);
    assert!(!played.grounded && played.position.z > 3.0, "{played:?}");

    old.write(game.ecs(), pawn);
    for input in inputs {
        input.replay(game.ecs(), pawn);
    }
    let replayed = state(&mut game);
    assert!(replayed.position.abs_diff_eq(played.position, 1e-4), "{replayed:?} {played:?}");
    assert!(
        replayed.rotation.abs_diff_eq(played.rotation, 1e-5)
            && replayed.velocity.abs_diff_eq(played.velocity, 1e-3)
    );
}

#[test]
fn a_shot_leaves_the_eye_passes_over_low_cover_and_is_stopped_by_a_wall() {
    let mut game = game();
    let enemy = add(&mut game, (Actor::new("Pawn.Enemy"), Transform::from_xyz(0.0, 0.0, -5.0)));
    let shoot = |game: &mut Game| {
        let player = game.player;
        for event in [DeviceEvent::Press(Key::MouseLeft), DeviceEvent::Release(Key::MouseLeft)] {
            game.ecs().get_mut::<LocalPlayer>(player).unwrap().feed(event);
        }
        game.run(60);
        game.get::<Attributes>(enemy).get("Health")
    };
    add(&mut game, block([0.0, 0.5, -2.0], [4.0, 1.0, 0.2]));
    game.run(60);
    assert_eq!(shoot(&mut game), Some(89.0));
    add(&mut game, block([0.0, 1.5, -3.0], [4.0, 3.0, 0.2]));
    assert_eq!(shoot(&mut game), Some(89.0));
}

#[test]
fn aiming_points_bevys_forward_axis_and_tilts_only_the_eye() {
    let mut game = game();
    let (pawn, turret) = (game.pawn(), add(&mut game, Actor::new("Turret")));
    for entity in [pawn, turret] {
        ask(&mut game, entity, |cx, actor| SCENE.set_aim(cx, actor, [3.0, 0.0, 4.0]));
        game.run(2);
        assert_near(ask(&mut game, entity, |cx, actor| SCENE.aim(cx, actor)), [0.6, 0.0, 0.8]);
    }
    assert_near(game.get::<Transform>(pawn).forward(), [1.0, 0.0, 0.0]);
    assert_near(game.get::<Transform>(turret).forward(), [0.6, 0.8, 0.0]);
    assert_near(ask(&mut game, pawn, |cx, actor| SCENE.eye(cx, actor)), [0.0, 0.0, 1.44]);
}

#[test]
fn a_parents_transform_counts() {
    let mut game = game();
    let ship = Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let ship = add(&mut game, ship);
    let gun = add(&mut game, (Actor::new("Gun"), ChildOf(ship), Transform::from_xyz(0.0, 1.0, -2.0)));
    assert_near(ask(&mut game, gun, |cx, gun| SCENE.position(cx, gun)), [8.0, 0.0, 1.0]);
    assert_near(ask(&mut game, gun, |cx, gun| SCENE.aim(cx, gun)), [-1.0, 0.0, 0.0]);

    ask(&mut game, gun, |cx, gun| {
        SCENE.set_position(cx, gun, [10.0, 3.0, 0.0]).and(SCENE.set_aim(cx, gun, [0.0, 1.0, 0.0]))
    });
    game.assert_at(gun, [3.0, 0.0, 0.0]);
    assert_near(game.get::<Transform>(gun).forward(), [1.0, 0.0, 0.0]);
}

#[test]
fn a_ray_meets_a_body_where_it_is_now_so_that_it_can_be_rewound() {
    let mut game = game();
    let enemy = add(&mut game, (Actor::new("Pawn.Enemy"), Transform::from_xyz(8.0, 0.0, 0.0)));
    add(&mut game, block([12.5, 1.0, 0.0], [1.0, 2.0, 40.0]));
    assert_eq!(along_x(&mut game, 0.0, true), Some((5.5, Some(enemy))));
    assert_eq!(along_x(&mut game, 0.0, false), Some((10.0, None)));

    ask(&mut game, enemy, |cx, enemy| SCENE.set_position(cx, enemy, [8.0, 6.0, 0.0]));
    assert_eq!(along_x(&mut game, 0.0, true), Some((10.0, None)));
    assert_eq!(along_x(&mut game, 6.0, true), Some((5.5, Some(enemy))));
    ask(&mut game, enemy, |cx, enemy| cx.add_tag(enemy, "State.Dead"));
    assert_eq!(along_x(&mut game, 6.0, true), Some((10.0, None)));
}

#[test]
fn a_childs_collider_is_the_actors_a_sensor_is_nobodys_and_a_static_actor_is_a_wall() {
    let mut game = game();
    add(&mut game, (block([4.0, 1.0, 0.0], [1.0, 2.0, 2.0]), Sensor));
    let tank = add(&mut game, (Actor::new("Tank"), Transform::from_xyz(6.0, 0.0, 0.0)));
    for x in [1.0, 2.0] {
        add(&mut game, (ChildOf(tank), Collider::sphere(0.5), Transform::from_xyz(x, 1.0, 0.0)));
    }
    let door = add(&mut game, (Actor::new("Door"), block([10.5, 1.0, 0.0], [1.0, 2.0, 2.0])));
    assert_eq!(along_x(&mut game, 0.0, true), Some((4.5, Some(tank))));
    assert_eq!(along_x(&mut game, 0.0, false), Some((8.0, Some(door))));
    let near = ask(&mut game, tank, |cx, _| SCENE.within(cx, [7.0, 0.0, 0.0], 5.0));
    assert_eq!(near, [tank, door].map(|entity| game.get::<ActorId>(entity).get()));
}
