//! The ledger in words. It also lists what the other parts hold for nobody, so that a leak shows.

use playset_abi::code::hook;
use playset_core::{Actor, Name};
use serde::Serialize;

use super::driver::World;
use super::ledger::{Entry, Grant, Named};
use super::state::State;
use super::units::UnitId;
use crate::mode::{Declared, Identity};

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

type Part = (&'static str, Option<Name>);

impl World {
    /// All that has been added to this world, sorted, apart from the game's own handlers and services.
    pub fn ledger(&self) -> Vec<LedgerEntry> {
        let state = &self.0;
        let mut entries = Vec::from_iter(state.ledger.iter().flat_map(|(_, entry)| state.list(entry)));
        for unit in state.mode.units.iter().filter(|unit| !matches!(unit.identity, Identity::Game(_))) {
            for declared in &unit.hooks {
                let kind = match declared.kind {
                    hook::METHOD => continue,
                    hook::SERVICE => "service",
                    hook::COMMAND => "command",
                    hook::BEFORE_CHANGE | hook::BEFORE_EFFECT => "hook",
                    hook::TIMER => "timer",
                    hook::TARGETER => "targeter",
                    hook::ABILITY => "ability_code",
                    _ => "handler",
                };
                entries.push(state.listed(
                    Some(unit),
                    None,
                    (kind, Some(declared.name).filter(|name| *name != "")),
                ));
            }
        }
        entries.extend(state.leaks().into_iter().map(|(actor, part)| state.listed(None, actor, part)));
        entries.sort();
        entries
    }

    /// All that has been added to one actor, sorted.
    pub fn ledger_of(&self, actor: Actor) -> Vec<LedgerEntry> {
        let living = self.0.actors.get(actor).into_iter().flat_map(|_| self.0.ledger.of_actor(actor));
        let mut entries = Vec::from_iter(living.flat_map(|(_, entry)| self.0.list(entry)));
        entries.sort();
        entries
    }
}

impl State {
    fn listed(&self, owner: Option<&Declared>, actor: Option<Actor>, (kind, name): Part) -> LedgerEntry {
        LedgerEntry {
            owner: owner
                .map_or_else(|| "an owner that is gone".to_owned(), |owner| owner.identity.to_string()),
            source: owner.and_then(|owner| owner.identity.source()).map(|source| source.name()),
            place: owner.and_then(|owner| owner.origin.as_ref()).map(ToString::to_string),
            actor: actor.and_then(|actor| self.actors.name(actor)).map(str::to_owned),
            kind,
            name,
        }
    }

    /// An ability set is listed by its parts.
    fn list(&self, entry: &Entry) -> Vec<LedgerEntry> {
        let parts = match entry.grant {
            Grant::Named(Named::Context(name)) => vec![("context", Some(name))],
            Grant::Named(Named::Tag(name)) => vec![("tag", Some(name))],
            Grant::Named(Named::InputBlock(name)) => vec![("input_block", Some(name))],
            Grant::Named(Named::Move(ability, _)) => vec![("ability_input", Some(ability))],
            Grant::Named(Named::Inhibition) => vec![("inhibition", None)],
            Grant::Named(Named::Hold(state)) => vec![("hold", Some(state.as_str().into()))],
            Grant::Named(Named::Component(name)) => vec![("component", Some(name))],
            Grant::Named(Named::PawnClass(name)) => vec![("pawn_class", Some(name))],
            Grant::Effect(name, _) => vec![("effect", Some(name))],
            Grant::ComponentValue(name) => vec![("component_value", Some(name))],
            Grant::Replicated(name) => vec![("replicated", Some(name))],
            Grant::Spawned => vec![("actor", None)],
            Grant::Timer => vec![("timer", None)],
            Grant::Undo => vec![("undo", None)],
            Grant::Set(_, id) => self.abilities.given_set(id).map_or_else(Vec::new, |set| {
                let attributes = set.attributes.iter().map(|attribute| ("attribute", attribute.name));
                let abilities = set.abilities.iter().map(|grant| ("ability", grant.ability));
                let effects = set.effects.iter().map(|&name| ("effect", name));
                let tags = set.tags.iter().map(|&name| ("tag", name));
                attributes
                    .chain(abilities)
                    .chain(effects)
                    .chain(tags)
                    .map(|(kind, name)| (kind, Some(name)))
                    .collect()
            }),
        };
        let owner = self.units.get(entry.by.maker).and(self.units.declared(entry.by.owner));
        parts.into_iter().map(|part| self.listed(owner.map(|owner| &**owner), entry.actor, part)).collect()
    }

    /// What is in place for an owner that is gone, or with no entry in the ledger. There should be none.
    fn leaks(&self) -> Vec<(Option<Actor>, Part)> {
        let mut leaks = Vec::new();
        for (actor, _) in self.actors.iter() {
            let held =
                self.abilities.held(actor).filter(|held| self.units.get(UnitId::of_owner(held.2)).is_none());
            leaks.extend(held.map(|(kind, name, _)| (Some(actor), (kind, name))));
        }
        for (kind, name, index, _) in self.values.held().filter(|held| self.ledger.get(held.3).is_none()) {
            leaks.push((index.and_then(|index| Some(self.actors.at(index)?.0)), (kind, Some(name))));
        }
        for player in self.players.iter() {
            let controller = player.id().controller();
            for context in player.input.contexts() {
                let mut actors = player.pawn().into_iter().chain([controller]);
                if !actors.any(|actor| self.ledger.has(actor, Named::Context(context))) {
                    leaks.push((Some(controller), ("context", Some(context))));
                }
            }
        }
        leaks
    }
}

#[cfg(test)]
mod tests;
