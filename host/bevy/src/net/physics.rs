//! The motion states of characters and of avian's dynamic bodies.

use avian3d::prelude::{AngularVelocity, LinearVelocity, RigidBody};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time};
use serde::{Deserialize, Serialize};

use super::motion::{AppMotions, Motion};
use super::roles::NetRole;
use crate::physics::{CharacterInput, CharacterState, Puppet, place};

/// What goes further than this many metres between two updates has been teleported.
const LONGEST_STEP: f32 = 4.0;
/// A smaller error, in metres, is rounding. Ten times as much goes for a speed or a turn.
const TOLERANCE: f32 = 0.001;

pub(super) fn build(app: &mut App) {
    app.add_motion::<BodyState>()
        .add_motion::<CharacterState>()
        .add_observer(follow_role::<Insert, (NetRole, RigidBody)>)
        .add_observer(follow_role::<Remove, NetRole>);
}

/// On a [`Puppet`] that is one because the server moves it.
#[derive(Component)]
struct Remote;

/// On a dynamic body that is kinematic for as long as the server moves it.
#[derive(Component)]
struct WasDynamic;

fn follow_role<E: EntityEvent, B: Bundle>(event: On<E, B>, mut commands: Commands) {
    commands.entity(event.event_target()).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.get() == Some(&NetRole::Simulated) {
            entity.insert((Remote, Puppet));
            if entity.get() == Some(&RigidBody::Dynamic) {
                entity.insert((
                    WasDynamic,
                    RigidBody::Kinematic,
                    LinearVelocity::ZERO,
                    AngularVelocity::ZERO,
                ));
            }
        } else if entity.take::<Remote>().is_some() {
            entity.remove::<Puppet>();
            if entity.take::<WasDynamic>().is_some() {
                entity.insert(RigidBody::Dynamic);
            }
        }
    });
}

fn is_close(positions: [Vec3; 2], rotations: [Quat; 2], velocities: [Vec3; 2]) -> bool {
    let [own, actual] = rotations;
    positions[0].distance(positions[1]) < TOLERANCE
        && velocities[0].distance(velocities[1]) < 10.0 * TOLERANCE
        && (own.inverse() * actual).xyz().length() * 2.0 < 10.0 * TOLERANCE
}

impl Motion for CharacterState {
    const NAME: &str = "character";
    type Input = CharacterInput;

    fn read(ecs: &World, entity: Entity) -> Option<Self> {
        Self::read(ecs, entity)
    }

    fn write(self, ecs: &mut World, entity: Entity) {
        if self.position.is_finite()
            && self.rotation.is_normalized()
            && (self.velocity + self.pitch).is_finite()
        {
            Self::write(self, ecs, entity);
        }
    }

    fn input(ecs: &mut World, entity: Entity) -> CharacterInput {
        ecs.get(entity).cloned().unwrap_or_default()
    }

    fn replay(ecs: &mut World, entity: Entity, input: &CharacterInput) {
        input.replay(ecs, entity);
    }

    fn blend(&self, next: &Self, part: f32) -> Self {
        if self.position.distance(next.position) > LONGEST_STEP {
            return *self;
        }
        Self {
            position: self.position.lerp(next.position, part),
            rotation: self.rotation.lerp(next.rotation, part),
            pitch: self.pitch + (next.pitch - self.pitch) * part,
            velocity: self.velocity.lerp(next.velocity, part),
            ..*self
        }
    }

    fn agrees(&self, actual: &Self) -> bool {
        self.grounded == actual.grounded
            && (self.pitch - actual.pitch).abs() < 10.0 * TOLERANCE
            && is_close(
                [self.position, actual.position],
                [self.rotation, actual.rotation],
                [self.velocity, actual.velocity],
            )
    }
}

/// That of a dynamic body, such as a crate that tumbles.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct BodyState {
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    spin: Vec3,
}

/// How one step changed a body that a player drives. Avian cannot step one body alone, so a replay repeats
/// these changes, and meets no wall.
#[derive(Default)]
struct Push {
    velocity: Vec3,
    spin: Vec3,
}

/// A driven body's velocity and spin after the last step or correction.
#[derive(Component)]
struct LastSpeeds(Vec3, Vec3);

impl Motion for BodyState {
    const NAME: &str = "rigid_body";
    type Input = Push;

    fn read(ecs: &World, entity: Entity) -> Option<Self> {
        ecs.get::<RigidBody>(entity).filter(|body| body.is_dynamic())?;
        let (_, rotation, position) = place::global(ecs, entity).to_scale_rotation_translation();
        let (velocity, spin) = (ecs.get::<LinearVelocity>(entity)?.0, ecs.get::<AngularVelocity>(entity)?.0);
        Some(Self { position, rotation, velocity, spin })
    }

    fn write(self, ecs: &mut World, entity: Entity) {
        let Self { position, rotation, velocity, spin } = self;
        if !(position + velocity + spin).is_finite() || !rotation.is_normalized() {
            return;
        }
        place::set_position(ecs, entity, position);
        place::set_rotation(ecs, entity, rotation);
        if ecs.get(entity) == Some(&RigidBody::Dynamic) {
            let speeds = (LinearVelocity(velocity), AngularVelocity(spin), LastSpeeds(velocity, spin));
            ecs.entity_mut(entity).insert(speeds);
        }
    }

    fn input(ecs: &mut World, entity: Entity) -> Push {
        let Some(Self { velocity, spin, .. }) = Self::read(ecs, entity) else { return Push::default() };
        let last = ecs.get::<LastSpeeds>(entity);
        let push = last.map(|last| Push { velocity: velocity - last.0, spin: spin - last.1 });
        ecs.entity_mut(entity).insert(LastSpeeds(velocity, spin));
        push.unwrap_or_default()
    }

    fn replay(ecs: &mut World, entity: Entity, push: &Push) {
        let Some(mut state) = Self::read(ecs, entity) else { return };
        let seconds = ecs.resource::<Time<Fixed>>().timestep().as_secs_f32();
        (state.velocity, state.spin) = (state.velocity + push.velocity, state.spin + push.spin);
        state.position += state.velocity * seconds;
        state.rotation = (Quat::from_scaled_axis(state.spin * seconds) * state.rotation).normalize();
        state.write(ecs, entity);
    }

    fn blend(&self, next: &Self, part: f32) -> Self {
        if self.position.distance(next.position) > LONGEST_STEP {
            return *self;
        }
        let (position, rotation) =
            (self.position.lerp(next.position, part), self.rotation.lerp(next.rotation, part));
        Self { position, rotation, ..*self }
    }

    fn agrees(&self, actual: &Self) -> bool {
        self.spin.distance(actual.spin) < 10.0 * TOLERANCE
            && is_close(
                [self.position, actual.position],
                [self.rotation, actual.rotation],
                [self.velocity, actual.velocity],
            )
    }
}
