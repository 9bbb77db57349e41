//! The definitions that a system runs on.

use std::sync::Arc;

use playset_core::{Name, TickRate};
use rustc_hash::FxHashMap;

use crate::{AbilityDefinition, EffectDefinition, Error, Result};

/// Every effect and ability of a world. It can be built on any thread, and clones share it.
///
/// ```
/// use playset_abilities::{AbilityDefinition, Definitions, Name, TickRate};
///
/// let dash = Name::new("dash");
/// let definitions = Definitions::new([], [(dash, AbilityDefinition::default())], TickRate::new(60));
/// assert!(definitions.with_code([dash]).has_code(dash));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    effects: Arc<FxHashMap<Name, Arc<EffectDefinition>>>,
    abilities: Arc<FxHashMap<Name, Ability>>,
    rate: TickRate,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ability {
    pub definition: Arc<AbilityDefinition>,
    pub has_code: bool,
}

impl Definitions {
    /// Gathers definitions for a world that ticks at this rate. Of two with one name, the later counts.
    pub fn new(
        effects: impl IntoIterator<Item = (Name, EffectDefinition)>,
        abilities: impl IntoIterator<Item = (Name, AbilityDefinition)>,
        rate: TickRate,
    ) -> Self {
        let data = |mut definition: AbilityDefinition| {
            definition.derived.list_tags(&definition.tags);
            Ability { definition: Arc::new(definition), has_code: false }
        };
        let shared = |mut definition: EffectDefinition| {
            definition.derived.list_tags(&definition.tags);
            Arc::new(definition)
        };
        Self {
            effects: Arc::new(effects.into_iter().map(|(name, effect)| (name, shared(effect))).collect()),
            abilities: Arc::new(abilities.into_iter().map(|(name, it)| (name, data(it))).collect()),
            rate,
        }
    }

    /// Says that the game runs code for these abilities: see [`Notice::Started`](crate::Notice::Started).
    /// A name without a definition is passed over.
    #[must_use]
    pub fn with_code(mut self, abilities: impl IntoIterator<Item = Name>) -> Self {
        for name in abilities {
            if let Some(ability) = Arc::make_mut(&mut self.abilities).get_mut(&name) {
                ability.has_code = true;
            }
        }
        self
    }

    /// The effect with this name.
    pub fn effect(&self, name: Name) -> Option<&EffectDefinition> {
        self.effects.get(&name).map(|effect| &**effect)
    }

    /// The ability with this name.
    pub fn ability(&self, name: Name) -> Option<&AbilityDefinition> {
        self.abilities.get(&name).map(|ability| &*ability.definition)
    }

    /// Whether the game runs code for this ability.
    pub fn has_code(&self, ability: Name) -> bool {
        self.abilities.get(&ability).is_some_and(|ability| ability.has_code)
    }

    /// The names of the effects, sorted.
    pub fn effect_names(&self) -> Vec<Name> {
        sorted(self.effects.keys())
    }

    /// The names of the abilities, sorted.
    pub fn ability_names(&self) -> Vec<Name> {
        sorted(self.abilities.keys())
    }

    /// Ticks a second.
    pub fn rate(&self) -> TickRate {
        self.rate
    }

    pub(crate) fn find_effect(&self, name: Name) -> Result<&Arc<EffectDefinition>> {
        let nearest = || playset_core::nearest(name.as_str(), self.effects.keys().copied());
        self.effects.get(&name).ok_or_else(|| Error::UnknownEffect { name, nearest: nearest() })
    }

    pub(crate) fn find_ability(&self, name: Name) -> Result<&Ability> {
        let nearest = || playset_core::nearest(name.as_str(), self.abilities.keys().copied());
        self.abilities.get(&name).ok_or_else(|| Error::UnknownAbility { name, nearest: nearest() })
    }

    pub(crate) fn get_ability(&self, name: Name) -> Option<&Ability> {
        self.abilities.get(&name)
    }

    /// The effects that `next` changes or lacks, sorted.
    pub(crate) fn changed_effects(&self, next: &Self) -> Vec<Name> {
        changed(&self.effects, &next.effects, self.rate != next.rate)
    }

    /// The abilities that `next` changes or lacks, sorted.
    pub(crate) fn changed_abilities(&self, next: &Self) -> Vec<Name> {
        changed(&self.abilities, &next.abilities, self.rate != next.rate)
    }
}

fn changed<T: PartialEq>(old: &FxHashMap<Name, T>, new: &FxHashMap<Name, T>, all: bool) -> Vec<Name> {
    if !all && std::ptr::eq(old, new) {
        return Vec::new();
    }
    sorted(old.iter().filter(|&(name, it)| all || new.get(name) != Some(it)).map(|(name, _)| name))
}

fn sorted<'a>(names: impl Iterator<Item = &'a Name>) -> Vec<Name> {
    let mut names: Vec<Name> = names.copied().collect();
    names.sort_unstable();
    names
}
