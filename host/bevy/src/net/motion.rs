//! A game's own motion state, on entities.

use bevy_app::App;
use bevy_ecs::prelude::*;
use playset::sdk::Result;
use playset::{Actor, Context};
use playset_net::Network;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::links::entity_of;

/// All that decides how an entity moves on, such as its position, rotation, velocity and whether it stands on
/// the ground. It travels in place of position and aim, as [`playset_net::Motion`] describes.
///
/// Move such entities after [`PlaysetSystems::Tick`](crate::PlaysetSystems::Tick) and before `FixedLast`, and
/// leave out those that are [`NetRole::Simulated`](super::NetRole::Simulated).
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bevy_ecs::prelude::*;
/// # use bevy_transform::prelude::*;
/// use playset_bevy::net::{AppMotions, Motion};
///
/// #[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
/// struct Cart { distance: f32, speed: f32 }
///
/// #[derive(Component, Clone, Copy, Default)]
/// struct Throttle(f32);
///
/// impl Motion for Cart {
///     const NAME: &str = "cart";
///     type Input = Throttle;
///
///     fn read(ecs: &World, entity: Entity) -> Option<Self> {
///         ecs.get(entity).copied()
///     }
///     fn write(self, ecs: &mut World, entity: Entity) {
///         ecs.entity_mut(entity).insert((self, Transform::from_xyz(self.distance, 0.0, 0.0)));
///     }
///     fn input(ecs: &mut World, entity: Entity) -> Throttle {
///         ecs.get(entity).copied().unwrap_or_default()
///     }
///     // The game's own fixed step can call this too.
///     fn replay(ecs: &mut World, entity: Entity, throttle: &Throttle) {
///         if let Some(Cart { distance, speed }) = Self::read(ecs, entity) {
///             Cart { distance: distance + speed / 60.0, speed: speed + throttle.0 / 60.0 }.write(ecs, entity);
///         }
///     }
///     fn blend(&self, next: &Self, part: f32) -> Self {
///         Self { distance: self.distance + (next.distance - self.distance) * part, ..*next }
///     }
///     fn agrees(&self, actual: &Self) -> bool {
///         (self.distance - actual.distance).abs() + (self.speed - actual.speed).abs() < 0.001
///     }
/// }
///
/// App::new().add_motion::<Cart>();
/// ```
pub trait Motion: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What both sides call it. Give it a new name when its fields change.
    const NAME: &'static str;

    /// What one fixed step asked of a pawn: a step, a jump, a throttle. It stays on the client.
    type Input: Send + 'static;

    /// An entity's state, or `None` if it does not move in this way.
    fn read(ecs: &World, entity: Entity) -> Option<Self>;

    /// Puts an entity in this state, on a client. Its `Transform` must follow.
    fn write(self, ecs: &mut World, entity: Entity);

    /// What the fixed step that is ending asked of the client's own pawn.
    fn input(ecs: &mut World, entity: Entity) -> Self::Input;

    /// Moves this entity alone by one fixed step, as the game did with this input.
    fn replay(ecs: &mut World, entity: Entity, input: &Self::Input);

    /// The state at this part of the way to a later one, from 0 to 1. Across a teleport, give `self`.
    #[must_use]
    fn blend(&self, next: &Self, part: f32) -> Self;

    /// Whether this prediction is so close to the server's state that it needs no correction.
    fn agrees(&self, actual: &Self) -> bool;
}

/// For observers: the client's own pawn has been corrected. A game can ease its camera or model over.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Corrected<M: Motion> {
    /// The pawn, which has its new state.
    pub entity: Entity,
    /// The state that was predicted.
    pub before: M,
}

/// Adds motion states to an app.
pub trait AppMotions: crate::sealed::Sealed {
    /// Uses this state from the next match on, for each entity that has it. An entity has the last one added that
    /// it can be read as, so add yours after [`NetPlugin`](super::NetPlugin). Servers and clients need the same.
    fn add_motion<M: Motion>(&mut self) -> &mut Self;
}

#[derive(Resource, Default)]
struct Added(Vec<fn(&mut Network)>);

impl AppMotions for App {
    fn add_motion<M: Motion>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Added>().0.push(Network::add_motion::<OfEntity<M>>);
        self
    }
}

pub(super) fn add_all(ecs: &World, network: &mut Network) {
    for add in ecs.get_resource::<Added>().into_iter().flat_map(|added| added.0.iter().rev()) {
        add(network);
    }
}

#[derive(Serialize, Deserialize)]
struct OfEntity<M>(M);

/// `None` if the game has just despawned the entity.
fn with_entity<T>(
    cx: &mut Context,
    actor: Actor,
    body: impl FnOnce(&mut World, Entity) -> T,
) -> Result<Option<T>> {
    let entity = entity_of(cx, actor)?;
    cx.with_game(|ecs: &mut World| ecs.get_entity(entity).is_ok().then(|| body(ecs, entity)))
}

impl<M: Motion> playset_net::Motion for OfEntity<M> {
    const NAME: &'static str = M::NAME;
    type Input = Option<M::Input>;

    fn read(cx: &mut Context, actor: Actor) -> Result<Option<Self>> {
        Ok(with_entity(cx, actor, |ecs, entity| M::read(ecs, entity))?.flatten().map(Self))
    }

    fn write(self, cx: &mut Context, actor: Actor) -> Result<()> {
        with_entity(cx, actor, |ecs, entity| self.0.write(ecs, entity)).map(drop)
    }

    fn input(cx: &mut Context, actor: Actor) -> Result<Self::Input> {
        with_entity(cx, actor, M::input)
    }

    fn replay(cx: &mut Context, actor: Actor, input: &Self::Input) -> Result<()> {
        let Some(input) = input else { return Ok(()) };
        with_entity(cx, actor, |ecs, entity| M::replay(ecs, entity, input)).map(drop)
    }

    fn blend(&self, next: &Self, part: f32) -> Self {
        Self(self.0.blend(&next.0, part))
    }

    fn agrees(&self, actual: &Self) -> bool {
        self.0.agrees(&actual.0)
    }

    fn corrected(self, cx: &mut Context, actor: Actor) -> Result<()> {
        with_entity(cx, actor, |ecs, entity| ecs.trigger(Corrected { entity, before: self.0 })).map(drop)
    }
}
