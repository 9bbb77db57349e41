//! Reading a world: its mode, players, actors and ledger.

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

use super::ledger::{Entry, Grant, Named};
use super::state::{Engine, State};
use crate::mode::{Declared, Identity};
use crate::{Host, World, WorldConfig};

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

/// Something that an owner has added to a world, and that will go with it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct LedgerEntry {
    /// Who added it, in words, such as ``action `add_abilities` of feature `dash` ``.
    pub owner: String,
    /// The feature, experience or action set that the owner belongs to. `None` for the game.
    pub source: Option<Name>,
    /// Where the owner is written, as `file:line`.
    pub place: Option<String>,
    /// The name of the actor that it is on.
    pub actor: Option<String>,
    /// What it is: `context`, `ability`, `attribute`, `effect`, `tag`, `component`, `actor`, `handler` and so on.
    pub kind: &'static str,
    /// Which one, for the kinds that have names.
    pub name: Option<Name>,
}

impl State {
    fn listed(
        &self,
        owner: &Declared,
        actor: Option<Actor>,
        (kind, name): (&'static str, Option<Name>),
    ) -> LedgerEntry {
        LedgerEntry {
            owner: owner.identity.to_string(),
            source: owner.identity.source().map(|source| source.name()),
            place: owner.origin.as_ref().map(ToString::to_string),
            actor: actor.and_then(|actor| self.actors.name(actor)).map(str::to_owned),
            kind,
            name,
        }
    }

    /// An ability set is listed by its parts.
    fn list(&self, entry: &Entry) -> Vec<LedgerEntry> {
        let Some((owner, maker)) = self.units.get(entry.owner).zip(self.units.get(entry.maker)) else {
            return Vec::new();
        };
        let parts = match entry.grant {
            Grant::Named(Named::Context(name)) => vec![("context", Some(name))],
            Grant::Named(Named::Tag(name)) => vec![("tag", Some(name))],
            Grant::Named(Named::InputBlock(name)) => vec![("input_block", Some(name))],
            Grant::Named(Named::Inhibition) => vec![("inhibition", None)],
            Grant::Named(Named::Hold(state)) => vec![("hold", Some(state.as_str().into()))],
            Grant::Named(Named::Component(name)) => vec![("component", Some(name))],
            Grant::Named(Named::PawnClass(name)) => vec![("pawn_class", Some(name))],
            Grant::Effect(name, _) => vec![("effect", Some(name))],
            Grant::Replicated(name) => vec![("replicated", Some(name))],
            Grant::Spawned => vec![("actor", None)],
            Grant::Timer => vec![("timer", None)],
            Grant::Undo => vec![("undo", None)],
            Grant::Set(index, _) => {
                let set = &maker.declared.sets[index as usize].definition;
                let attributes = set.attributes.iter().map(|attribute| ("attribute", attribute.name));
                let abilities = set.abilities.iter().map(|grant| ("ability", grant.ability));
                let rest = set
                    .effects
                    .iter()
                    .map(|&name| ("effect", name))
                    .chain(set.tags.iter().map(|&name| ("tag", name)));
                attributes.chain(abilities).chain(rest).map(|(kind, name)| (kind, Some(name))).collect()
            }
        };
        parts.into_iter().map(|part| self.listed(&owner.declared, entry.actor, part)).collect()
    }

    fn actor_snapshot(&self, actor: Actor, position: Option<[f64; 3]>) -> Option<(String, ActorSnapshot)> {
        let (record, abilities) = (self.actors.get(actor)?, &self.abilities);
        let contexts = self.ledger.of_actor(actor).filter_map(|(_, entry)| match entry.grant {
            Grant::Named(Named::Context(context)) => self.mode.input.context(context).map(|_| context),
            _ => None,
        });
        let snapshot = ActorSnapshot {
            class: record.class,
            position,
            attributes: abilities.attributes(actor).map(|(name, value)| (name, value.current)).collect(),
            contexts: contexts.collect(),
            abilities: abilities.abilities(actor).collect(),
            active_abilities: abilities.active_abilities(actor).map(|ability| ability.name).collect(),
            effects: abilities.effects(actor).map(|effect| effect.name).collect(),
            tags: abilities.tags(actor).collect(),
            components: record
                .components
                .iter()
                .map(|(name, json)| (*name, serde_json::from_str(json).unwrap_or_default()))
                .collect(),
        };
        Some((record.name.to_string(), snapshot))
    }
}

impl Engine<'_> {
    pub(super) fn snapshot(&mut self) -> Snapshot {
        self.settle();
        let actors: Vec<Actor> = self.actors.iter().map(|(actor, _)| actor).collect();
        let scene = Service::<dyn Scene>::new();
        let positions: Vec<_> = self.as_game(|cx| {
            actors.iter().map(|&actor| scene.position(cx, actor).ok().map(super::json::decimal)).collect()
        });
        Snapshot {
            experience: self.mode.wants.experience.as_ref().map(|experience| experience.name),
            features: self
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
                .filter_map(|(actor, position)| self.actor_snapshot(actor, position))
                .collect(),
        }
    }
}

/// # Reading
impl World {
    /// The host that made it.
    pub fn host(&self) -> &Host {
        &self.0.host
    }

    /// How it was made.
    pub fn config(&self) -> &WorldConfig {
        &self.0.config
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.config.name
    }

    /// How many ticks it has begun.
    pub fn ticks(&self) -> u64 {
        self.0.tick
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
        self.0.players.iter().map(|player| player.id)
    }

    /// The name of a player.
    pub fn player_name(&self, player: Player) -> Option<&str> {
        Some(&self.0.player(player)?.name)
    }

    /// Where a player's input comes from.
    pub fn player_kind(&self, player: Player) -> Option<PlayerKind> {
        Some(self.0.player(player)?.kind)
    }

    /// The pawn that a player possesses.
    pub fn pawn(&self, player: Player) -> Option<Actor> {
        self.0.player(player)?.pawn
    }

    /// The player whose pawn or controller this is.
    pub fn player_of(&self, actor: Actor) -> Option<Player> {
        self.0.player_of(actor)
    }

    /// A player's contexts, trigger states and keys.
    pub fn input(&self, player: Player) -> Option<&PlayerInput> {
        Some(&self.0.player(player)?.input)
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
        let name = name.into();
        serde_json::from_str(
            &self.0.actors.get(actor)?.components.iter().find(|component| component.0 == name)?.1,
        )
        .ok()
    }

    /// All that has been added to this world, sorted, apart from the game's own handlers and services.
    pub fn ledger(&self) -> Vec<LedgerEntry> {
        let state = &self.0;
        let mut entries: Vec<_> = state
            .order
            .iter()
            .flat_map(|&unit| state.ledger.of_owner(unit))
            .flat_map(|(_, entry)| state.list(entry))
            .collect();
        for unit in state.mode.units.iter().filter(|unit| !matches!(unit.identity, Identity::Game(_))) {
            entries.extend(unit.hooks.iter().filter_map(|declared| {
                let kind = match declared.kind {
                    hook::METHOD => return None,
                    hook::SERVICE => "service",
                    hook::COMMAND => "command",
                    hook::TIMER => "timer",
                    hook::TARGETER => "targeter",
                    hook::ABILITY => "ability_code",
                    _ => "handler",
                };
                Some(state.listed(unit, None, (kind, Some(declared.name).filter(|name| *name != ""))))
            }));
        }
        entries.sort();
        entries
    }

    /// All that has been added to one actor, sorted.
    pub fn ledger_of(&self, actor: Actor) -> Vec<LedgerEntry> {
        let living = self.0.actors.get(actor).into_iter().flat_map(|_| self.0.ledger.of_actor(actor));
        let mut entries: Vec<_> = living.flat_map(|(_, entry)| self.0.list(entry)).collect();
        entries.sort();
        entries
    }
}
