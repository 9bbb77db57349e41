//! Questions to avian about walls.

use std::time::Duration;

use avian3d::collider_tree::ColliderTrees;
use avian3d::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_math::{Dir3, Vec3};

use super::place;

/// The collision layer of characters, which pass through each other.
pub(super) const CHARACTERS: LayerMask = LayerMask(1 << 31);

#[derive(Resource)]
struct Sweeper(SystemState<MoveAndSlide<'static, 'static>>);

/// Sets up now what the first question would.
pub(super) fn prepare(ecs: &mut World) {
    if !ecs.contains_resource::<Sweeper>() {
        let sweeper = Sweeper(SystemState::new(ecs));
        ecs.insert_resource(sweeper);
    }
}

/// `None` in an app without avian's plugins, which has no walls.
fn ask<T>(ecs: &mut World, question: impl FnOnce(&World, &MoveAndSlide) -> Option<T>) -> Option<T> {
    ecs.get_resource::<ColliderTrees>()?;
    prepare(ecs);
    ecs.resource_scope(|ecs, mut sweeper: Mut<Sweeper>| question(ecs, &sweeper.0.get(ecs).ok()?))
}

/// The entity and all under it.
pub(super) fn family(ecs: &World, entity: Entity) -> Vec<Entity> {
    let children = ecs.get::<Children>(entity).into_iter().flatten();
    [entity].into_iter().chain(children.flat_map(|&child| family(ecs, child))).collect()
}

/// What stops this entity: neither its own colliders nor characters, nor the layers that it does not meet.
fn obstacles(ecs: &World, entity: Entity) -> SpatialQueryFilter {
    let meets = ecs.get::<CollisionLayers>(entity).map_or(LayerMask::ALL, |layers| layers.filters);
    SpatialQueryFilter::from_mask(meets & !CHARACTERS).with_excluded_entities(family(ecs, entity))
}

/// Moves an entity as far as walls let its collider, sliding along them. It gives the new position.
pub(super) fn slide(ecs: &mut World, entity: Entity, offset: Vec3) -> Vec3 {
    let (_, rotation, from) = place::global(ecs, entity).to_scale_rotation_translation();
    let slid = ask(ecs, |ecs, sweeper| {
        let (shape, filter) = (ecs.get::<Collider>(entity)?, obstacles(ecs, entity));
        let (second, config) = (Duration::from_secs(1), MoveAndSlideConfig::default());
        let accept = |_: MoveAndSlideHitData| MoveAndSlideHitResponse::Accept;
        Some(sweeper.move_and_slide(shape, from, rotation, offset, second, &config, &filter, accept).position)
    });
    let to = slid.unwrap_or(from + offset);
    place::set_position(ecs, entity, to);
    to
}

/// How far an entity's collider can go along `offset`, and the normal of what stops it there.
pub(super) fn cast(ecs: &mut World, entity: Entity, offset: Vec3) -> Option<(f32, Vec3)> {
    let (_, rotation, from) = place::global(ecs, entity).to_scale_rotation_translation();
    ask(ecs, |ecs, sweeper| {
        let (shape, skin) = (ecs.get::<Collider>(entity)?, MoveAndSlideConfig::default().skin_width);
        let hit = sweeper.cast_move(shape, from, rotation, offset, skin, &obstacles(ecs, entity))?;
        Some((hit.distance, hit.normal1))
    })
}

/// How far a ray goes before it meets a solid collider that `is_wall`.
pub(super) fn ray(
    ecs: &mut World,
    (origin, direction): (Vec3, Dir3),
    range: f32,
    is_wall: impl Fn(&World, Entity) -> bool,
) -> Option<f32> {
    ask(ecs, |ecs, sweeper| {
        let stops = |entity| ecs.get::<Sensor>(entity).is_none() && is_wall(ecs, entity);
        let (solid, all) = (true, SpatialQueryFilter::default());
        Some(
            sweeper.spatial_query.cast_ray_predicate(origin, direction, range, solid, &all, &stops)?.distance,
        )
    })
}
