//! What one actor has, as a save holds it. The names of these fields are part of its format.

use std::sync::Arc;

use playset_abilities::{AbilitySetDefinition, SavedAbility, SavedAttribute, SavedEffect, Timing};
use playset_core::{Actor, Name, Value};
use playset_sdk::InitState;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Who;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Holdings {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) attributes: Vec<SavedAttribute>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) abilities: Vec<SavedAbility>,
    /// Those of groups, and of abilities that it has lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) cooldowns: Vec<SavedAbility>,
    /// All its loose tags. Only those that a grant gives again outlast the load.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) tags: Vec<Name>,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) effects: Vec<HeldEffect>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) used: Vec<UsedEffect>,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) grants: Vec<SavedGrant>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) presses: Vec<(Name, bool)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HeldEffect {
    pub(crate) effect: SavedEffect,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) owner: Option<Who>,
    /// How many of its applications are those of its owner's sets.
    pub(crate) in_sets: u32,
    /// Its applications by code that are play.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tickets: Vec<Ticket>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ticket {
    /// `None` in the save of one actor.
    pub(crate) token: Option<u64>,
    pub(crate) by: By,
}

/// An effect of a set that is over, and must not be applied again.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct UsedEffect {
    pub(crate) name: Name,
    pub(crate) owner: Who,
    pub(crate) lasted: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct By {
    pub(crate) owner: Who,
    /// If that is not the owner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) maker: Option<Who>,
    pub(crate) timing: Timing,
}

/// An entry of the ledger that no set-up will make again.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedGrant {
    pub(crate) what: Held,
    pub(crate) by: By,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Held {
    Context(Name),
    Tag(Name),
    InputBlock(Name),
    Inhibition,
    Hold(InitState),
    PawnClass(Name),
    Move(Name, Option<Name>),
    NamedSet(Name),
    /// A set that was written in code.
    Set(#[serde(serialize_with = "write_set", deserialize_with = "read_set")] Arc<AbilitySetDefinition>),
    /// These two hold JSON.
    Component(Name, String),
    ComponentValue(Name, String),
    Replicated(Name, Vec<u8>),
}

fn write_set<S: Serializer>(set: &AbilitySetDefinition, serializer: S) -> Result<S::Ok, S::Error> {
    set.to_value().serialize(serializer)
}

fn read_set<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<AbilitySetDefinition>, D::Error> {
    let set = AbilitySetDefinition::parse(&Value::deserialize(deserializer)?);
    set.map(Arc::new).map_err(|_| serde::de::Error::custom("an ability set is faulty"))
}

impl Held {
    /// In words.
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Context(name) => format!("input context `{name}`"),
            Self::Tag(name) => format!("tag `{name}`"),
            Self::InputBlock(name) => format!("block of `{name}`"),
            Self::Inhibition => "an inhibition".to_owned(),
            Self::Hold(state) => format!("hold at `{}`", state.as_str()),
            Self::PawnClass(name) => format!("pawn class `{name}`"),
            Self::Move(name, _) => format!("input of `{name}`"),
            Self::NamedSet(name) => format!("ability set `{name}`"),
            Self::Set(_) => "an ability set from code".to_owned(),
            Self::Component(name, _) | Self::ComponentValue(name, _) => format!("component `{name}`"),
            Self::Replicated(name, _) => format!("replicated value `{name}`"),
        }
    }
}

impl Holdings {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { attributes, abilities, cooldowns, tags, effects, used, grants, presses } = self;
        let of_abilities = attributes.len() + abilities.len() + cooldowns.len() + tags.len() + presses.len();
        of_abilities + effects.len() + used.len() + grants.len() == 0
    }

    /// Adds what has been carried, where this has nothing of that name.
    pub(crate) fn add(&mut self, carried: &Self) {
        fn merge<T: Clone>(own: &mut Vec<T>, carried: &[T], name: fn(&T) -> Name) {
            let lacking =
                Vec::from_iter(carried.iter().filter(|it| own.iter().all(|own| name(own) != name(it))));
            own.extend(lacking.into_iter().cloned());
        }
        merge(&mut self.attributes, &carried.attributes, |it| it.name);
        merge(&mut self.abilities, &carried.abilities, |it| it.name);
        merge(&mut self.cooldowns, &carried.cooldowns, |it| it.name);
        self.effects.extend_from_slice(&carried.effects);
        self.used.extend_from_slice(&carried.used);
        self.grants.extend_from_slice(&carried.grants);
    }

    /// For another world, where its actor is `new`, no other handle holds, and time runs at so many ticks for
    /// each of the save's.
    pub(crate) fn move_to(&mut self, (old, new): (Actor, Actor), factor: f64) {
        self.presses.clear();
        for HeldEffect { effect, tickets, .. } in &mut self.effects {
            effect.instigator = effect.instigator.filter(|&it| it == old).map(|_| new);
            effect.scale_times(factor);
            for ticket in tickets {
                ticket.token = None;
            }
        }
        for ability in self.abilities.iter_mut().chain(&mut self.cooldowns) {
            ability.scale_times(factor);
        }
    }
}
