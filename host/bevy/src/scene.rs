//! The `scene` service over `Transform`.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use playset::sdk::{Error, Result};
use playset::services::{Hit, Ray, Scene};
use playset::{Actor, Context, Name};

use crate::entity_of;

/// A scene with no walls: an actor is where its `Transform` is, and aims along its local +X.
///
/// Give it to the host with `.service::<dyn Scene, _>(…)`. A game with physics gives `PhysicsScene` instead,
/// or a [`Scene`] of its own, which may hand some methods on to this one. A parent's transform is not taken into account.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransformScene {
    units_per_metre: f32,
    flat: bool,
}

/// The sphere that rays hit, with its radius in metres. Without one, a `Pawn` or a `Dummy` has a radius of 0.5
/// and other actors have no body. Nor has any actor with the tag `State.Dead`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Body(pub f32);

/// One of the level's points, of a kind such as `spawn` or `objective`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
pub struct Marker(pub Name);

/// How many metres away the point lies that an actor aims at.
#[derive(Component)]
struct Reach(f32);

impl TransformScene {
    /// For 2D: the ground is the XY plane. Z is the game's drawing order, and is left alone.
    pub fn flat(pixels_per_metre: f32) -> Self {
        Self { units_per_metre: pixels_per_metre, flat: true }
    }

    /// For 3D, in metres: Y is up, and the scene's +Y is Bevy's −Z.
    pub fn y_up() -> Self {
        Self { units_per_metre: 1.0, flat: false }
    }

    /// A point of the scene, in Bevy's axes and units.
    pub fn to_bevy(self, [x, y, z]: playset::Vec3) -> Vec3 {
        self.units_per_metre * if self.flat { Vec3::new(x, y, 0.0) } else { Vec3::new(x, z, -y) }
    }

    /// The reverse of [`to_bevy`](Self::to_bevy).
    pub fn to_scene(self, point: Vec3) -> playset::Vec3 {
        let Vec3 { x, y, z } = point / self.units_per_metre;
        if self.flat { [x, y, 0.0] } else { [x, -z, y] }
    }

    /// The bodies to which `measure`, given a centre and a radius, gives a distance. Nearest first.
    fn nearest(
        self,
        cx: &mut Context,
        measure: impl Fn(Vec3, f32) -> Option<f32>,
    ) -> Result<Vec<(f32, Actor)>> {
        let (solid, dead) = (["Pawn", "Dummy"].map(Name::new), Name::new("State.Dead"));
        let (mut actors, mut found) = (Vec::new(), Vec::new());
        cx.actors("", &mut actors);
        for actor in actors {
            let is_solid = cx.class(actor).is_some_and(|class| solid.iter().any(|&solid| class.is_a(solid)));
            let radius = read(cx, actor, |body: &Body| body.0)?.or(is_solid.then_some(0.5));
            if let Some(radius) = radius.filter(|_| !cx.has_tag(actor, dead)) {
                let centre = self.to_scene(transform(cx, actor)?.translation);
                found.extend(measure(centre.into(), radius).map(|distance| (distance, actor)));
            }
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Ok(found)
    }
}

impl Scene for TransformScene {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<playset::Vec3> {
        Ok(self.to_scene(transform(cx, actor)?.translation))
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: playset::Vec3) -> Result<()> {
        let point = finite("position", self.to_bevy(position))?;
        change(cx, actor, |mut entity| {
            if let Some(mut transform) = entity.get_mut::<Transform>() {
                transform.translation = if self.flat { point.with_z(transform.translation.z) } else { point };
            }
        })
    }

    fn aim(&mut self, cx: &mut Context, actor: Actor) -> Result<playset::Vec3> {
        let aim = Vec3::from(self.to_scene(transform(cx, actor)?.rotation * Vec3::X));
        Ok(aim.normalize_or(Vec3::X).into())
    }

    fn set_aim(&mut self, cx: &mut Context, actor: Actor, offset: playset::Vec3) -> Result<()> {
        let offset = finite("aim", offset.into())?;
        let (yaw, pitch) = (offset.y.atan2(offset.x), offset.z.atan2(offset.truncate().length()));
        let rotation = match self.flat {
            true => Quat::from_rotation_z(yaw),
            false => Quat::from_rotation_y(yaw) * Quat::from_rotation_z(pitch),
        };
        change(cx, actor, |mut entity| {
            if let Some(mut transform) = entity.get_mut::<Transform>().filter(|_| offset != Vec3::ZERO) {
                transform.rotation = rotation;
            }
            entity.insert(Reach(offset.length()));
        })
    }

    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>> {
        let origin = finite("origin of a ray", ray.origin.into())?;
        let direction = finite("direction of a ray", ray.direction.into())?.try_normalize();
        let Some(direction) = direction.filter(|_| ray.hits_actors) else { return Ok(None) };
        let struck = self.nearest(cx, |centre, radius| {
            let along = (centre - origin).dot(direction);
            let half_chord = (radius * radius - centre.distance_squared(origin + direction * along)).sqrt();
            // A ray that misses has no chord, and NaN fails the comparison.
            let entry = (along + half_chord >= 0.0).then(|| (along - half_chord).max(0.0));
            entry.filter(|&distance| distance <= ray.range)
        })?;
        let first = struck.into_iter().find(|&(_, actor)| Some(actor) != ray.ignore);
        Ok(first.map(|(distance, actor)| Hit {
            point: (origin + direction * distance).into(),
            distance,
            actor: Some(actor),
        }))
    }

    fn within(&mut self, cx: &mut Context, center: playset::Vec3, radius: f32) -> Result<Vec<Actor>> {
        let center = finite("centre", center.into())?;
        let near = self.nearest(cx, |at, _| Some(at.distance(center)).filter(|&far| far <= radius))?;
        Ok(near.into_iter().map(|(_, actor)| actor).collect())
    }

    fn aim_point(&mut self, cx: &mut Context, actor: Actor, range: f32) -> Result<playset::Vec3> {
        let reach = read(cx, actor, |reach: &Reach| reach.0.min(range))?.unwrap_or(range).max(0.0);
        Ok((Vec3::from(self.position(cx, actor)?) + Vec3::from(self.aim(cx, actor)?) * reach).into())
    }

    fn markers(&mut self, cx: &mut Context, kind: &str) -> Result<Vec<playset::Vec3>> {
        cx.with_game(|ecs: &mut World| {
            let mut markers = ecs.query::<(Entity, &Marker, &Transform)>();
            let mut found: Vec<_> = markers.iter(ecs).filter(|(_, marker, _)| marker.0 == kind).collect();
            found.sort_by_key(|(entity, ..)| entity.index());
            found.into_iter().map(|(.., transform)| self.to_scene(transform.translation)).collect()
        })
    }
}

fn read<C: Component, T>(cx: &mut Context, actor: Actor, get: impl FnOnce(&C) -> T) -> Result<Option<T>> {
    let entity = entity_of(cx, actor)?;
    cx.with_game(|ecs: &mut World| ecs.get(entity).map(get))
}

fn transform(cx: &mut Context, actor: Actor) -> Result<Transform> {
    Ok(read(cx, actor, Transform::clone)?.unwrap_or_default())
}

fn change(cx: &mut Context, actor: Actor, edit: impl FnOnce(EntityWorldMut)) -> Result<()> {
    let entity = entity_of(cx, actor)?;
    cx.with_game(|ecs: &mut World| ecs.get_entity_mut(entity).map_or((), edit))
}

pub(crate) fn finite(what: &str, vector: Vec3) -> Result<Vec3> {
    let error = || Error::new(format!("the {what} must be finite, and is {vector}"));
    vector.is_finite().then_some(vector).ok_or_else(|| error().help("look for a division by zero"))
}
