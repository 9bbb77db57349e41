use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use playset::sdk::Result;
use playset::services::{Hit, Ray, Scene};
use playset::{Context, DeviceEvent, Host, Key, Service, WorldConfig};
use playset_bevy::*;

use crate::game::Game;

const SCENE: Service<dyn Scene> = Service::new();

fn ask<T>(game: &mut Game, question: impl FnOnce(&mut Context) -> T) -> T {
    game.ecs().resource_scope(|ecs, mut world: Mut<PlaysetWorld>| world.get().with(ecs).edit(question))
}

fn place(game: &mut Game, actor: impl Bundle, x: f32, y: f32) -> playset::Actor {
    let entity = game.ecs().spawn((actor, Transform::from_xyz(x, y, 0.0))).id();
    game.frame(1);
    game.get::<ActorId>(entity).get()
}

/// A game's own physics: it keeps positions in its own component, and has a wall at X = 1.
#[derive(Clone)]
struct Physics;

#[derive(Component, Default)]
struct RigidBody([f32; 3]);

impl Scene for Physics {
    fn position(&mut self, cx: &mut Context, actor: playset::Actor) -> Result<[f32; 3]> {
        let entity = entity_of(cx, actor)?;
        cx.with_game(|ecs: &mut World| ecs.get::<RigidBody>(entity).map_or([0.0; 3], |body| body.0))
    }

    fn set_position(&mut self, cx: &mut Context, actor: playset::Actor, [x, y, z]: [f32; 3]) -> Result<()> {
        let entity = entity_of(cx, actor)?;
        cx.with_game(|ecs: &mut World| _ = ecs.entity_mut(entity).insert(RigidBody([x.min(1.0), y, z])))
    }

    fn aim(&mut self, cx: &mut Context, actor: playset::Actor) -> Result<[f32; 3]> {
        TransformScene::y_up().aim(cx, actor)
    }

    fn set_aim(&mut self, cx: &mut Context, actor: playset::Actor, offset: [f32; 3]) -> Result<()> {
        TransformScene::y_up().set_aim(cx, actor, offset)
    }

    fn raycast(&mut self, _: &mut Context, _: Ray) -> Result<Option<Hit>> {
        Ok(None)
    }

    fn within(&mut self, _: &mut Context, _: [f32; 3], _: f32) -> Result<Vec<playset::Actor>> {
        Ok(Vec::new())
    }
}

#[test]
fn a_game_can_replace_the_scene_with_its_physics() {
    let mut game = Game::with_scene(Physics);
    game.tap(KeyCode::Space);
    game.run(20);
    assert_eq!(game.get::<RigidBody>(game.pawn()).0, [1.0, 0.0, 0.0]);
    game.assert_at(game.pawn(), [0.0; 3]);
}

#[test]
fn a_dash_goes_the_way_that_the_pawn_was_turned_in_both_layouts() {
    for (scene, end) in
        [(TransformScene::flat(10.0), [0.0, 40.0, 0.0]), (TransformScene::y_up(), [0.0, 0.0, -4.0])]
    {
        let mut game = Game::with_scene(scene);
        let (player, pawn) = (game.player, game.pawn());
        game.ecs().get_mut::<LocalPlayer>(player).unwrap().feed(DeviceEvent::Axis(Key::Pointer, [0.0, 2.0]));
        game.frame(1);
        assert!(game.get::<Transform>(pawn).local_x().abs_diff_eq(Vec3::from(end).normalize(), 1e-5));

        let actor = game.get::<ActorId>(pawn).get();
        for (range, y) in [(9.0, 2.0), (1.5, 1.5)] {
            let point = ask(&mut game, |cx| SCENE.aim_point(cx, actor, range)).unwrap();
            assert!(Vec3::from(point).abs_diff_eq(Vec3::Y * y, 1e-5), "{point:?}");
        }
        game.tap(KeyCode::Space);
        game.run(20);
        game.assert_at(pawn, end);
    }
}

#[test]
fn rays_and_radii_find_the_bodies_nearest_first() {
    let mut game = Game::new();
    let pawn = game.get::<ActorId>(game.pawn()).get();
    let rock = place(&mut game, (Actor::new("Rock"), Body(2.0)), 90.0, 0.0);
    let dummy = place(&mut game, Actor::new("Dummy"), 50.0, 0.0);
    place(&mut game, Actor::new("Zone"), 20.0, 0.0);
    place(&mut game, Actor::new("Dummy"), -80.0, 0.0);
    place(&mut game, Actor::new("Dummy"), 70.0, 40.0);

    let ray = Ray {
        origin: [0.0; 3],
        direction: [1.0, 0.0, 0.0],
        range: 20.0,
        ignore: Some(pawn),
        hits_actors: true,
    };
    let cast = |game: &mut Game, ray| {
        ask(game, |cx| SCENE.raycast(cx, ray)).unwrap().map(|hit| (hit.actor.unwrap(), hit.distance))
    };
    assert_eq!(cast(&mut game, ray), Some((dummy, 4.5)));
    assert_eq!(cast(&mut game, Ray { range: 4.0, ..ray }), None);
    assert_eq!(cast(&mut game, Ray { hits_actors: false, ..ray }), None);
    assert_eq!(ask(&mut game, |cx| SCENE.within(cx, [4.0, 0.0, 0.0], 4.5)).unwrap(), [dummy, pawn]);
    ask(&mut game, |cx| cx.add_tag(dummy, "State.Dead")).unwrap();
    assert_eq!(cast(&mut game, ray), Some((rock, 7.0)));
}

#[test]
fn markers_are_entities() {
    let mut game = Game::new();
    for (kind, x) in [("spawn", 10.0), ("objective", 20.0), ("spawn", 30.0)] {
        game.ecs().spawn((Marker(kind.into()), Transform::from_xyz(x, 0.0, 0.0)));
    }
    assert_eq!(ask(&mut game, |cx| SCENE.markers(cx, "spawn")).unwrap(), [[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]]);
}

#[test]
fn a_position_that_is_not_finite_never_reaches_a_transform() {
    let mut game = Game::new();
    let pawn = game.get::<ActorId>(game.pawn()).get();
    let error = ask(&mut game, |cx| SCENE.move_by(cx, pawn, [f32::NAN, 0.0, 0.0])).unwrap_err();
    assert!(error.to_string().contains("must be finite"), "{error}");
    game.assert_at(game.pawn(), [0.0; 3]);
}

#[test]
fn the_scene_works_without_an_app_as_the_command_line_has_it() {
    let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up()).state(World::new);
    let mut world = host.build().unwrap().world(WorldConfig::default());
    world
        .edit(|cx| cx.spawn_named("Prop", "barrel").and_then(|it| SCENE.move_by(cx, it, [1.0, 2.0, 3.0])))
        .unwrap();
    assert_eq!(world.snapshot().actors["barrel"].position, Some([1.0, 2.0, 3.0]));
}
