//! The components of an entity that is an actor.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use playset::Name;

/// Makes an entity an actor, from the next fixed step until it is despawned or loses this component.
///
/// The plugin spawns an entity with it for each actor that a feature or a mode makes, and despawns any entity
/// whose actor has gone. Observe `On<Add, Actor>` to give one a sprite or a collider.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[require(Transform)]
pub struct Actor {
    class: Name,
}

impl Actor {
    /// An actor of this class, such as `Pawn.Hero`.
    pub fn new(class: impl Into<Name>) -> Self {
        Self { class: class.into() }
    }

    /// Its class.
    pub fn class(&self) -> Name {
        self.class
    }

    /// Whether it is of this class or a subclass.
    pub fn is_a(&self, class: &str) -> bool {
        self.class.ancestors().any(|ancestor| ancestor == class)
    }
}

/// The world's handle for the actor of this entity. The plugin adds it.
// Not `Clone`: a cloned entity must become an actor of its own.
#[derive(Component, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct ActorId(pub(crate) playset::Actor);

impl ActorId {
    /// The handle, as services and [`Context`](playset::Context) take it.
    pub fn get(&self) -> playset::Actor {
        self.0
    }
}

/// An actor's attributes as of the last tick. `Changed<Attributes>` means that one has changed.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub(crate) Vec<(Name, f64)>);

impl Attributes {
    /// The current value of one.
    pub fn get(&self, attribute: &str) -> Option<f64> {
        self.iter().find_map(|(name, value)| (name == attribute).then_some(value))
    }

    /// Each with its current value.
    pub fn iter(&self) -> impl Iterator<Item = (Name, f64)> {
        self.0.iter().copied()
    }
}

/// An actor's tags as of the last tick. `Changed<Tags>` means that one has come or gone.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags(pub(crate) Vec<Name>);

impl Tags {
    /// Whether it has this tag or one under it.
    pub fn has(&self, tag: &str) -> bool {
        self.iter().flat_map(Name::ancestors).any(|name| name == tag)
    }

    /// The tags as they were granted, without their parents.
    pub fn iter(&self) -> impl Iterator<Item = Name> {
        self.0.iter().copied()
    }
}

/// The cooldown of each ability that an actor has, as of the last tick.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Cooldowns(pub(crate) Vec<(Name, Cooldown)>);

/// One ability's cooldown, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cooldown {
    /// How much of it is left; 0 if the ability is ready.
    pub left: f64,
    /// How long it is in all.
    pub total: f64,
}

impl Cooldowns {
    /// That of one ability.
    pub fn get(&self, ability: &str) -> Option<Cooldown> {
        self.iter().find_map(|(name, cooldown)| (name == ability).then_some(cooldown))
    }

    /// Each ability with its cooldown.
    pub fn iter(&self) -> impl Iterator<Item = (Name, Cooldown)> {
        self.0.iter().copied()
    }
}

/// An actor's lasting effects as of the last tick.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Effects(pub(crate) Vec<Effect>);

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Its name.
    pub name: Name,
    /// How many stacks it has.
    pub stacks: u32,
    /// The seconds until it expires; `None` if it is infinite.
    pub left: Option<f64>,
    /// Who applied it last.
    pub instigator: Option<Entity>,
}

impl Effects {
    /// The oldest of this name.
    pub fn get(&self, effect: &str) -> Option<Effect> {
        self.iter().find(|found| found.name == effect)
    }

    /// All of them, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = Effect> {
        self.0.iter().copied()
    }
}
