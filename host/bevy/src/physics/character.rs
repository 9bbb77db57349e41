//! Characters: capsules that packs move, and that fall and jump.

use avian3d::prelude::*;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time};
use playset::Name;
use playset::sdk::Phase;
use serde::{Deserialize, Serialize};

use super::place::{self, Eye, Reach};
use super::sweep;
use crate::{InputEvent, PlaysetSystems, Tags};

/// The least Y of the normal of ground that one can stand on: about 45 degrees.
const STEEPEST: f32 = 0.7;
/// How far a character that stands is pulled down, so that it walks down a slope and does not hop.
const SNAP: f32 = 0.2;

/// Runs each [`Character`]'s gravity and jumps, in `FixedUpdate` after [`PlaysetSystems::Tick`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CharacterPlugin;

impl Plugin for CharacterPlugin {
    fn build(&self, app: &mut App) {
        app.add_observer(give_body)
            .add_observer(hear_jump)
            .add_systems(PreStartup, sweep::prepare)
            .add_systems(FixedUpdate, step.after(PlaysetSystems::Tick));
    }
}

/// An upright capsule whose origin is at its feet. Walls stop it, and other characters do not.
///
/// It gets a kinematic body, a collider on the last collision layer, and an [`Eye`] unless it has one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deserialize)]
#[component(immutable)]
#[serde(default)]
#[require(RigidBody::Kinematic, Momentum, Asked, CharacterInput)]
#[non_exhaustive]
pub struct Character {
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub height: f32,
    /// How fast it leaves the ground, in metres a second.
    pub jump_speed: f32,
    /// The input action that makes it jump.
    pub jump_input: Name,
}

impl Default for Character {
    fn default() -> Self {
        Self { radius: 0.5, height: 1.8, jump_speed: 5.0, jump_input: Name::new("Jump") }
    }
}

/// On a character that is moved from elsewhere, such as another player's on a client. It does not fall.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Puppet;

#[derive(Component, Clone, Copy, Default, PartialEq)]
struct Momentum {
    velocity: Vec3,
    grounded: bool,
}

/// The input of the step that is under way.
#[derive(Component, Default)]
struct Asked(CharacterInput);

/// What the last fixed step asked of a character.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct CharacterInput {
    pub(super) moves: Vec<Vec3>,
    pub(super) aim: Option<Vec3>,
    jumps: bool,
}

impl CharacterInput {
    /// Runs that step again for one character, from where it is now. Nothing else moves.
    pub fn replay(&self, ecs: &mut World, entity: Entity) {
        if let Some(aim) = self.aim {
            place::set_aim(ecs, entity, aim);
        }
        for &offset in &self.moves {
            sweep::slide(ecs, entity, offset);
        }
        self.fall(ecs, entity);
    }

    fn fall(&self, ecs: &mut World, entity: Entity) {
        let Some((character, &before)) = ecs.get::<Character>(entity).zip(ecs.get::<Momentum>(entity)) else {
            return;
        };
        let Momentum { mut velocity, mut grounded } = before;
        if self.jumps && grounded {
            velocity.y = character.jump_speed;
        }
        let seconds = ecs.resource::<Time<Fixed>>().timestep().as_secs_f32();
        velocity += ecs.get_resource::<Gravity>().map_or(Vec3::ZERO, |gravity| gravity.0) * seconds;

        let reach = (-velocity.y * seconds).max(if grounded { SNAP } else { 0.0 });
        let below = if velocity.y <= 0.0 { sweep::cast(ecs, entity, Vec3::NEG_Y * reach) } else { None };
        let ground = below.filter(|(_, normal)| normal.y >= STEEPEST);
        let from = place::global(ecs, entity).translation();
        grounded = ground.is_some();
        if let Some((drop, _)) = ground {
            place::set_position(ecs, entity, from - Vec3::Y * drop);
            velocity = Vec3::ZERO;
        } else {
            let moved = sweep::slide(ecs, entity, velocity * seconds) - from;
            // A wall or a ceiling takes speed away. Being pushed out of one gives none.
            if !moved.abs_diff_eq(velocity * seconds, 1e-4) {
                velocity = (moved / seconds).clamp_length_max(velocity.length());
            }
        }
        if let Some(mut momentum) = ecs.get_mut::<Momentum>(entity) {
            momentum.set_if_neq(Momentum { velocity, grounded });
        }
    }
}

/// All that decides how a character moves on, in the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CharacterState {
    /// Where its feet are.
    pub position: Vec3,
    /// How its body is turned.
    pub rotation: Quat,
    /// How far its eye looks up, in radians.
    pub pitch: f32,
    /// How far away the point is that it aims at, once it has aimed.
    pub reach: Option<f32>,
    /// That of its jump or fall. Walking is not part of it.
    pub velocity: Vec3,
    /// Whether it stands on the ground.
    pub grounded: bool,
}

impl CharacterState {
    /// That of an entity, if it is a character.
    pub fn read(ecs: &World, entity: Entity) -> Option<Self> {
        let &Momentum { velocity, grounded } = ecs.get(entity)?;
        let (_, rotation, position) = place::global(ecs, entity).to_scale_rotation_translation();
        let pitch = ecs.get::<Eye>(entity).map_or(0.0, |eye| eye.pitch);
        let reach = ecs.get::<Reach>(entity).map(|reach| reach.0);
        Some(Self { position, rotation, pitch, reach, velocity, grounded })
    }

    /// Puts a character into this state. A game throws one by giving it a velocity.
    pub fn write(self, ecs: &mut World, entity: Entity) {
        place::set_position(ecs, entity, self.position);
        place::set_rotation(ecs, entity, self.rotation);
        let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
        if let Some(mut eye) = entity.get_mut::<Eye>() {
            eye.pitch = self.pitch;
        }
        match self.reach {
            Some(reach) => entity.insert(Reach(reach)),
            None => entity.remove::<Reach>(),
        };
        entity.insert(Momentum { velocity: self.velocity, grounded: self.grounded });
    }
}

/// Adds to the input of this step, if the entity is a character.
pub(super) fn note(ecs: &mut World, entity: Entity, add: impl FnOnce(&mut CharacterInput)) {
    if let Some(mut asked) = ecs.get_mut::<Asked>(entity) {
        add(&mut asked.0);
    }
}

fn give_body(
    inserted: On<Insert, Character>,
    characters: Query<&Character>,
    mut commands: Commands,
) -> Result {
    let &Character { radius, height, .. } = characters.get(inserted.entity)?;
    let capsule =
        Collider::capsule_endpoints(radius, Vec3::Y * radius, Vec3::Y * (height - radius).max(radius));
    commands
        .entity(inserted.entity)
        .try_insert(capsule)
        .try_insert_if_new(CollisionLayers::new(sweep::CHARACTERS, LayerMask::ALL))
        .try_insert_if_new(Eye::at(Vec3::Y * height * 0.8));
    Ok(())
}

fn hear_jump(input: On<InputEvent>, mut characters: Query<(&Character, &Tags, &mut Asked)>) {
    if let Ok((character, tags, mut asked)) = characters.get_mut(input.entity)
        && (input.action, input.phase) == (character.jump_input, Phase::Started)
    {
        asked.0.jumps = !tags.has("State.Dead");
    }
}

fn step(ecs: &mut World, characters: &mut QueryState<(Entity, &mut Asked, Has<Puppet>), With<Character>>) {
    let inputs = characters
        .iter_mut(ecs)
        .map(|(entity, mut asked, is_puppet)| (entity, std::mem::take(&mut asked.0), is_puppet));
    for (entity, input, is_puppet) in Vec::from_iter(inputs) {
        if !is_puppet {
            input.fall(ecs, entity);
        }
        if let Some(mut last) = ecs.get_mut::<CharacterInput>(entity) {
            last.set_if_neq(input);
        }
    }
}
