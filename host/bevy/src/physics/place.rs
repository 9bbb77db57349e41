//! Where an entity is and looks, through its parents. `GlobalTransform` is a frame old, so it is not used.

use avian3d::prelude::Rotation;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::{GlobalTransform, Transform};

/// The point from which an actor looks and shoots. With one, aiming turns the body only about Y, and tilts
/// the eye.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Eye {
    /// From the body's origin, along the body's axes.
    pub offset: Vec3,
    /// How far it looks up, in radians.
    pub pitch: f32,
}

impl Eye {
    /// One that looks straight ahead from here.
    pub fn at(offset: Vec3) -> Self {
        Self { offset, pitch: 0.0 }
    }

    /// Where it is and looks, relative to the body: the `Transform` for a first-person camera that is the
    /// body's child.
    pub fn transform(&self) -> Transform {
        Transform::from_translation(self.offset).with_rotation(Quat::from_rotation_x(self.pitch))
    }
}

/// How many metres away the point lies that an actor aims at.
#[derive(Component)]
pub(super) struct Reach(pub f32);

pub(crate) fn global(ecs: &World, entity: Entity) -> GlobalTransform {
    let local = ecs.get::<Transform>(entity).copied().unwrap_or_default();
    parent(ecs, entity).map_or_else(|| local.into(), |parent| parent * local)
}

fn parent(ecs: &World, entity: Entity) -> Option<GlobalTransform> {
    ecs.get::<ChildOf>(entity).map(|child| global(ecs, child.parent()))
}

/// Where the eye is and looks, or the body if it has no eye.
pub(super) fn view(ecs: &World, entity: Entity) -> GlobalTransform {
    global(ecs, entity) * ecs.get::<Eye>(entity).map_or(Transform::IDENTITY, Eye::transform)
}

pub(crate) fn set_position(ecs: &mut World, entity: Entity, point: Vec3) {
    let local = parent(ecs, entity).map_or(point, |parent| parent.affine().inverse().transform_point3(point));
    if let Some(transform) = ecs.get_mut::<Transform>(entity).filter(|_| local.is_finite()) {
        transform.map_unchanged(|transform| &mut transform.translation).set_if_neq(local);
    }
}

pub(crate) fn set_rotation(ecs: &mut World, entity: Entity, rotation: Quat) {
    let local = parent(ecs, entity).map_or(rotation, |parent| parent.rotation().inverse() * rotation);
    if let Some(transform) = ecs.get_mut::<Transform>(entity) {
        transform.map_unchanged(|transform| &mut transform.rotation).set_if_neq(local);
    }
    // Avian overlooks a small turn of a `Transform`, and would then undo it.
    if let Some(mut physical) = ecs.get_mut::<Rotation>(entity) {
        physical.set_if_neq(Rotation(rotation));
    }
}

/// Points the entity's −Z, or its eye's, along `offset`.
pub(super) fn set_aim(ecs: &mut World, entity: Entity, offset: Vec3) {
    if offset != Vec3::ZERO {
        let yaw = Quat::from_rotation_y((-offset.x).atan2(-offset.z));
        let pitch = offset.y.atan2(offset.x.hypot(offset.z));
        let rotation = match ecs.get_mut::<Eye>(entity) {
            Some(mut eye) => {
                eye.pitch = pitch;
                yaw
            }
            None => yaw * Quat::from_rotation_x(pitch),
        };
        set_rotation(ecs, entity, rotation);
    }
    if let Ok(mut entity) = ecs.get_entity_mut(entity) {
        entity.insert(Reach(offset.length()));
    }
}
