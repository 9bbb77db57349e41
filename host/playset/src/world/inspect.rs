//! Reading a world: its mode, players and actors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset_abi::code::hook;
use playset_abilities::AbilitySystem;
use playset_catalog::{Experience, Overrides, Planned};
use playset_core::{Actor, Name, Player, Value};
use playset_input::PlayerInput;
use playset_sdk::{InitState, PlayerKind, Service};
use playset_services::Scene;
use serde::Serialize;

use super::driver::{Lent, World};
use super::players::PlayerState;
use super::state::State;
use crate::{Host, WorldConfig};

/// A world as the console's `state` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The experience, once one has loaded.
    pub experience: Option<Name>,
    /// In the order in which they became active.
    pub features: Vec<FeatureInfo>,
    /// By name.
    pub actors: BTreeMap<String, ActorSnapshot>,
}

/// An active feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FeatureInfo {
    /// Its name.
    pub name: Name,
    /// Its version.
    pub version: semver::Version,
}

/// One actor of a [`Snapshot`]. Every list is sorted, and has each name once.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActorSnapshot {
    /// Its class.
    pub class: Name,
    /// Where the scene service has it, if there is one.
    pub position: Option<[f64; 3]>,
    /// The current value of each attribute.
    pub attributes: BTreeMap<Name, f64>,
    /// Its input contexts.
    pub contexts: BTreeSet<Name>,
    /// The abilities that it has.
    pub abilities: BTreeSet<Name>,
    /// Those that run.
    pub active_abilities: BTreeSet<Name>,
    /// Its lasting effects.
    pub effects: BTreeSet<Name>,
    /// Its tags as they were granted, without their parents.
    pub tags: BTreeSet<Name>,
    /// Its components.
    pub components: BTreeMap<Name, Value>,
}

impl State {
    fn actor_snapshot(&self, actor: Actor, position: Option<[f64; 3]>) -> Option<(String, ActorSnapshot)> {
        let (record, abilities) = (self.actors.get(actor)?, &self.abilities);
        let contexts =
            self.ledger.contexts(actor).filter(|&context| self.mode.input.context(context).is_some());
        let snapshot = ActorSnapshot {
            class: record.class,
            position,
            attributes: abilities.attributes(actor).map(|(name, value)| (name, value.current)).collect(),
            contexts: contexts.collect(),
            abilities: abilities.abilities(actor).collect(),
            active_abilities: abilities.active_abilities(actor).map(|ability| ability.name).collect(),
            effects: abilities.effects(actor).map(|effect| effect.name).collect(),
            tags: abilities.tags(actor).collect(),
            components: self
                .values
                .components(actor)
                .map(|(name, json)| (name, serde_json::from_str(json).unwrap_or_default()))
                .collect(),
        };
        Some((record.name.to_string(), snapshot))
    }
}

impl Lent<'_> {
    /// The mode and every actor, by name.
    pub fn snapshot(&mut self) -> Snapshot {
        let world = &mut self.0;
        world.settle();
        let actors: Vec<Actor> = world.actors.iter().map(|(actor, _)| actor).collect();
        let scene = Service::<dyn Scene>::new();
        let positions: Vec<_> = world.as_game(|cx| {
            actors.iter().map(|&actor| scene.position(cx, actor).ok().map(super::json::decimal)).collect()
        });
        Snapshot {
            experience: world.mode.wants.experience.as_ref().map(|experience| experience.name),
            features: world
                .mode
                .running()
                .map(|feature| FeatureInfo {
                    name: feature.name(),
                    version: feature.planned.pack.version.clone(),
                })
                .collect(),
            actors: actors
                .into_iter()
                .zip(positions)
                .filter_map(|(actor, position)| world.actor_snapshot(actor, position))
                .collect(),
        }
    }
}

/// # Reading
impl World {
    /// See [`Lent::snapshot`].
    pub fn snapshot(&mut self) -> Snapshot {
        self.alone().snapshot()
    }

    /// The host that made it.
    pub fn host(&self) -> &Host {
        &self.0.setup.host
    }

    /// How it was made.
    pub fn config(&self) -> &WorldConfig {
        self.0.config()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.config().name
    }

    /// How many ticks it has begun.
    pub fn ticks(&self) -> u64 {
        self.0.clock.now()
    }

    /// The experience that it runs.
    pub fn experience(&self) -> Option<&Arc<Experience>> {
        self.0.mode.wants.experience.as_ref()
    }

    /// The active features, in the order in which they became so.
    pub fn features(&self) -> impl Iterator<Item = &Planned> {
        self.0.mode.running().map(|feature| &feature.planned)
    }

    /// Whether a feature is active.
    pub fn is_active(&self, feature: &str) -> bool {
        self.0.mode.running().any(|active| active.name() == feature)
    }

    /// The blocks and pins that its mode was resolved with.
    pub fn overrides(&self) -> &Overrides {
        &self.0.mode.overrides
    }

    /// The console commands of its features, each with its help.
    pub fn commands(&self) -> impl Iterator<Item = (Name, &str)> {
        self.0
            .mode
            .units
            .iter()
            .flat_map(|unit| unit.hooks(hook::COMMAND))
            .map(|command| (command.name, command.text.as_str()))
    }

    /// The players, oldest first.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.0.players.iter().map(PlayerState::id)
    }

    /// The name of a player.
    pub fn player_name(&self, player: Player) -> Option<&str> {
        Some(&self.0.players.get(player)?.name)
    }

    /// Where a player's input comes from.
    pub fn player_kind(&self, player: Player) -> Option<PlayerKind> {
        Some(self.0.players.get(player)?.kind)
    }

    /// The pawn that a player possesses.
    pub fn pawn(&self, player: Player) -> Option<Actor> {
        self.0.players.get(player)?.pawn()
    }

    /// The player whose pawn or controller this is.
    pub fn player_of(&self, actor: Actor) -> Option<Player> {
        self.0.players.of(actor).map(PlayerState::id)
    }

    /// A player's contexts, trigger states and keys.
    pub fn input(&self, player: Player) -> Option<&PlayerInput> {
        Some(&self.0.players.get(player)?.input)
    }

    /// Every actor's tags, attributes, effects and abilities.
    pub fn abilities(&self) -> &AbilitySystem {
        &self.0.abilities
    }

    /// The actors.
    pub fn actors(&self) -> impl Iterator<Item = Actor> {
        self.0.actors.iter().map(|(actor, _)| actor)
    }

    /// The actor of this name.
    pub fn find_actor(&self, name: &str) -> Option<Actor> {
        self.0.actors.find(name)
    }

    /// The name of an actor that lives, or that the events last drained mention.
    pub fn actor_name(&self, actor: Actor) -> Option<&str> {
        self.0.actors.name(actor)
    }

    /// The class of a living actor.
    pub fn class(&self, actor: Actor) -> Option<Name> {
        Some(self.0.actors.get(actor)?.class)
    }

    /// How far a living actor has climbed.
    pub fn init_state(&self, actor: Actor) -> Option<InitState> {
        Some(self.0.actors.get(actor)?.init)
    }

    /// A component of an actor, if it has one of this name that reads as a `T`.
    pub fn component<T: serde::de::DeserializeOwned>(
        &self,
        actor: Actor,
        name: impl Into<Name>,
    ) -> Option<T> {
        self.0.actors.get(actor)?;
        serde_json::from_str(self.0.values.component(actor, name.into())?).ok()
    }
}
