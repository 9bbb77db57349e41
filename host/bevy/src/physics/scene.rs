//! The `scene` service over avian3d.

use avian3d::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3};
use playset::sdk::Result;
use playset::services::{Hit, Ray, Scene};
use playset::{Actor, Context, Name};

use super::place::{self, Reach};
use super::{character, sweep};
use crate::scene::finite;
use crate::{ActorId, Marker, TransformScene, entity_of};

/// A scene with walls. Give it to the host with `.service::<dyn Scene, _>(PhysicsScene::default())`.
///
/// - An actor is where its `Transform` and its parents' put it. It aims along its −Z, from its
///   [`Eye`](super::Eye) if it has one.
/// - Its body is the colliders on it and under it. The dead, with the tag `State.Dead`, have none.
/// - Any other collider is a wall, and so is an actor with `RigidBody::Static`. A `Sensor` is neither.
/// - Rays meet bodies where they are now, and not where the last step of the physics had them. So a server can
///   rewind them for a shot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PhysicsScene;

fn to_bevy(what: &str, point: playset::Vec3) -> Result<Vec3> {
    finite(what, point.into()).map(|_| TransformScene::y_up().to_bevy(point))
}

fn to_scene(point: Vec3) -> playset::Vec3 {
    TransformScene::y_up().to_scene(point)
}

fn on_entity<T>(cx: &mut Context, actor: Actor, body: impl FnOnce(&mut World, Entity) -> T) -> Result<T> {
    let entity = entity_of(cx, actor)?;
    cx.with_game(|ecs: &mut World| body(ecs, entity))
}

impl Scene for PhysicsScene {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<playset::Vec3> {
        on_entity(cx, actor, |ecs, entity| to_scene(place::global(ecs, entity).translation()))
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: playset::Vec3) -> Result<()> {
        let point = to_bevy("position", position)?;
        on_entity(cx, actor, |ecs, entity| place::set_position(ecs, entity, point))
    }

    fn move_by(&mut self, cx: &mut Context, actor: Actor, offset: playset::Vec3) -> Result<playset::Vec3> {
        let offset = to_bevy("offset", offset)?;
        on_entity(cx, actor, |ecs, entity| {
            character::note(ecs, entity, |input| input.moves.push(offset));
            to_scene(sweep::slide(ecs, entity, offset))
        })
    }

    fn eye(&mut self, cx: &mut Context, actor: Actor) -> Result<playset::Vec3> {
        on_entity(cx, actor, |ecs, entity| to_scene(place::view(ecs, entity).translation()))
    }

    fn aim(&mut self, cx: &mut Context, actor: Actor) -> Result<playset::Vec3> {
        on_entity(cx, actor, |ecs, entity| {
            let forward = place::view(ecs, entity).affine().transform_vector3(Vec3::NEG_Z);
            to_scene(forward.normalize_or(Vec3::NEG_Z))
        })
    }

    fn set_aim(&mut self, cx: &mut Context, actor: Actor, offset: playset::Vec3) -> Result<()> {
        let offset = to_bevy("aim", offset)?;
        on_entity(cx, actor, |ecs, entity| {
            character::note(ecs, entity, |input| input.aim = Some(offset));
            place::set_aim(ecs, entity, offset);
        })
    }

    fn aim_point(&mut self, cx: &mut Context, actor: Actor, range: f32) -> Result<playset::Vec3> {
        let reach = on_entity(cx, actor, |ecs, entity| ecs.get::<Reach>(entity).map(|reach| reach.0))?;
        let reach = reach.map_or(range, |reach| reach.min(range)).max(0.0);
        Ok((Vec3::from(self.position(cx, actor)?) + Vec3::from(self.aim(cx, actor)?) * reach).into())
    }

    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>> {
        let origin = to_bevy("origin of a ray", ray.origin)?;
        let Ok(direction) = Dir3::new(to_bevy("direction of a ray", ray.direction)?) else { return Ok(None) };
        let is_wall = |ecs: &World, collider| owner(ecs, collider).is_none();
        let wall =
            cx.with_game(|ecs: &mut World| sweep::ray(ecs, (origin, direction), ray.range, is_wall))?;
        let struck = nearest(cx, |ecs, entity, collider| {
            let is_static = ecs.get::<RigidBody>(entity).is_some_and(RigidBody::is_static);
            let shape = ecs.get::<Collider>(collider).filter(|_| ray.hits_actors || is_static)?;
            let (_, rotation, at) = place::global(ecs, collider).to_scale_rotation_translation();
            let (range, solid) = (wall.unwrap_or(ray.range), true);
            Some(shape.cast_ray(at, rotation, origin, *direction, range, solid)?.0)
        })?;
        let first = struck.into_iter().find(|&(_, actor)| Some(actor) != ray.ignore);
        let first = first.map(|(distance, actor)| (distance, Some(actor))).or(wall.map(|wall| (wall, None)));
        Ok(first.map(|(distance, actor)| Hit {
            point: to_scene(origin + direction * distance),
            distance,
            actor,
        }))
    }

    fn within(&mut self, cx: &mut Context, center: playset::Vec3, radius: f32) -> Result<Vec<Actor>> {
        let center = to_bevy("centre", center)?;
        let near = nearest(cx, |ecs, entity, _| {
            Some(place::global(ecs, entity).translation().distance(center)).filter(|&far| far <= radius)
        })?;
        let mut actors = Vec::from_iter(near.into_iter().map(|(_, actor)| actor));
        actors.dedup();
        Ok(actors)
    }

    fn markers(&mut self, cx: &mut Context, kind: &str) -> Result<Vec<playset::Vec3>> {
        cx.with_game(|ecs: &mut World| {
            let mut markers = ecs.query::<(Entity, &Marker)>();
            let mut found = Vec::from_iter(markers.iter(ecs).filter(|(_, marker)| marker.0 == kind));
            found.sort_by_key(|(entity, _)| entity.index());
            found.into_iter().map(|(entity, _)| to_scene(place::global(ecs, entity).translation())).collect()
        })
    }
}

/// The nearest actor at or above an entity.
fn owner(ecs: &World, entity: Entity) -> Option<(Entity, Actor)> {
    match ecs.get::<ActorId>(entity) {
        Some(actor) => Some((entity, actor.get())),
        None => owner(ecs, ecs.get::<ChildOf>(entity)?.parent()),
    }
}

/// The living actors to which `measure`, given the actor's entity and one of its colliders, gives a distance.
/// Nearest first.
fn nearest(
    cx: &mut Context,
    measure: impl Fn(&World, Entity, Entity) -> Option<f32>,
) -> Result<Vec<(f32, Actor)>> {
    let mut found = cx.with_game(|ecs: &mut World| {
        let mut actors = ecs.query_filtered::<(Entity, &ActorId), Or<(With<Collider>, With<Children>)>>();
        let mut found = Vec::new();
        for (entity, actor) in actors.iter(ecs) {
            for part in sweep::family(ecs, entity) {
                let is_solid = ecs.get::<Collider>(part).is_some()
                    && ecs.get::<Sensor>(part).is_none()
                    && ecs.get::<ColliderDisabled>(part).is_none();
                if is_solid && owner(ecs, part).is_some_and(|(owner, _)| owner == entity) {
                    found.extend(measure(ecs, entity, part).map(|distance| (distance, actor.get())));
                }
            }
        }
        found
    })?;
    let dead = Name::new("State.Dead");
    found.retain(|&(_, actor)| cx.class(actor).is_some() && !cx.has_tag(actor, dead));
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    Ok(found)
}
