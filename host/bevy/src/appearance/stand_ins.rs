//! Plain shapes for what has no art yet.

use bevy::prelude::*;
use playset::services::{Look, Shape};
use serde::Deserialize;

use super::cues::Expires;
use super::{Shows, hide};
use crate::{Actor, CueEvent, Tags, TransformScene};

const BODY_HEIGHT: f32 = 1.8;

/// The component `Look`, with which a pack asks for a plain shape.
#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
#[component(immutable)]
#[serde(transparent)]
pub struct PackLook(pub Look);

/// Draws each [`PackLook`], a figure for each `Pawn` and `Dummy` that has none, and a line for each cue that
/// has two ends. It hides the dead. It needs [`AppearancePlugin`](super::AppearancePlugin); leave it out once the
/// game has art of its own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct StandInPlugin;

impl Plugin for StandInPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PostUpdate, (choose, hide_the_dead).before(TransformSystems::Propagate))
            .add_observer(show)
            .add_observer(hide::<StandIn>)
            .add_observer(draw_line);
    }
}

/// The look that is drawn.
#[derive(Component, PartialEq)]
#[component(immutable)]
#[require(Visibility)]
struct StandIn(Look);

type HasNewLook = Or<(Changed<Actor>, Changed<PackLook>)>;

fn choose(
    changed: Query<Entity, HasNewLook>,
    mut lost: RemovedComponents<PackLook>,
    actors: Query<(&Actor, Option<&PackLook>, Option<&StandIn>)>,
    mut commands: Commands,
) {
    for entity in changed.iter().chain(lost.read()) {
        let Ok((actor, look, drawn)) = actors.get(entity) else { continue };
        let plain = (actor.is_a("Pawn") || actor.is_a("Dummy")).then(Look::default);
        match look.map(|look| look.0.clone()).or(plain).map(StandIn) {
            wanted if wanted.as_ref() == drawn => {}
            Some(wanted) => _ = commands.entity(entity).try_insert(wanted),
            None => _ = commands.entity(entity).try_remove::<StandIn>(),
        }
    }
}

fn show(
    inserted: On<Insert, StandIn>,
    looks: Query<&StandIn>,
    mut shapes: Shapes,
    mut commands: Commands,
) -> Result {
    let &Look { shape, radius, color: [red, green, blue], fill } = &looks.get(inserted.entity)?.0;
    let color = Color::srgb_u8(red, green, blue);
    let mut part = |mesh: Mesh, color: Color, at: Vec3| {
        commands.spawn((
            Shows::<StandIn>::of(inserted.entity),
            shapes.add(mesh, color),
            Transform::from_translation(at),
        ));
    };
    match shape {
        Shape::Projectile => part(Sphere::new(radius).into(), color, Vec3::ZERO),
        Shape::Zone => {
            part(Cylinder::new(radius, 0.02).into(), color.with_alpha(0.3), Vec3::ZERO);
            part(Cylinder::new(radius * fill.clamp(0.0, 1.0), 0.04).into(), color, Vec3::ZERO);
        }
        _ => {
            let body = Capsule3d::new(radius, (BODY_HEIGHT - 2.0 * radius).max(0.0));
            part(body.into(), color, Vec3::Y * BODY_HEIGHT / 2.0);
            let visor = Cuboid::new(radius * 1.2, 0.2, radius);
            part(visor.into(), Color::BLACK, Vec3::new(0.0, BODY_HEIGHT * 0.8, -radius * 0.7));
        }
    }
    Ok(())
}

type NewlyTagged = (With<StandIn>, Or<(Changed<Tags>, Changed<StandIn>)>);

fn hide_the_dead(mut actors: Query<(&Tags, &mut Visibility), NewlyTagged>) {
    for (tags, mut visibility) in &mut actors {
        visibility.set_if_neq(if tags.has("State.Dead") {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        });
    }
}

fn draw_line(event: On<CueEvent>, mut shapes: Shapes, mut commands: Commands) {
    let Some((from, to)) = event.cue.at.zip(event.cue.to) else { return };
    let [from, to] = [from, to].map(|point| TransformScene::y_up().to_bevy(point));
    let line = shapes.add(Cuboid::new(0.04, 0.04, from.distance(to)).into(), Color::srgb(1.0, 0.8, 0.2));
    commands.spawn((
        line,
        Transform::from_translation(from.midpoint(to)).looking_at(to, Vec3::Y),
        Expires(0.05),
    ));
}

#[derive(bevy::ecs::system::SystemParam)]
struct Shapes<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Shapes<'_> {
    fn add(&mut self, mesh: Mesh, color: Color) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(color)))
    }
}
