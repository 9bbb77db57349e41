//! Gives what a save holds the names that today's manifests have for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use playset_abilities::{AbilitySetDefinition, Limit};
use playset_core::{DefinitionKind, Name};

use super::{Held, Holdings};
use crate::mode::Mode;

#[derive(Default)]
struct Table(BTreeMap<Name, Name>);

impl Table {
    /// Follows a name through all its updates. A ring of names leaves it as it is.
    fn latest(&self, name: Name) -> Name {
        let mut chain =
            std::iter::successors(Some(name), |name| self.0.get(name).copied()).take(self.0.len() + 1);
        chain.find(|name| !self.0.contains_key(name)).unwrap_or(name)
    }

    fn apply(&self, name: &mut Name) {
        *name = self.latest(*name);
    }
}

struct Renames {
    attributes: Table,
    effects: Table,
    abilities: Table,
    sets: Table,
}

pub(crate) fn rename<'a>(mode: &Mode, all: impl Iterator<Item = &'a mut Holdings>) {
    let manifests = || mode.features.iter().map(|feature| &feature.planned.pack.renamed);
    // A name that some file still defines means that definition.
    let of = |kind: DefinitionKind| {
        let is_gone = |old| mode.linked.as_ref().is_none_or(|linked| linked.definers(kind, old).is_empty());
        let pairs = manifests().flat_map(|it| &it.definitions).filter(|it| it.0 == kind).flat_map(|it| &it.1);
        Table(pairs.map(|(&old, &new)| (old, new)).filter(|&(old, _)| is_gone(old)).collect())
    };
    let renames = Renames {
        attributes: Table(manifests().flat_map(|it| it.attributes.clone()).collect()),
        effects: of(DefinitionKind::Effect),
        abilities: of(DefinitionKind::Ability),
        sets: of(DefinitionKind::AbilitySet),
    };
    if [&renames.attributes, &renames.effects, &renames.abilities, &renames.sets]
        .iter()
        .any(|it| !it.0.is_empty())
    {
        for holdings in all {
            renames.apply(holdings);
        }
    }
}

impl Renames {
    fn apply(&self, has: &mut Holdings) {
        // A save from before the manifest said so has the new name too, as the files gave it.
        let played = has.attributes.iter().filter(|it| it.played).map(|it| self.attributes.latest(it.name));
        let played = Vec::from_iter(played);
        has.attributes.retain(|it| it.played || !played.contains(&it.name));
        for at in 0..has.attributes.len() {
            let new = self.attributes.latest(has.attributes[at].name);
            if has.attributes.iter().all(|other| other.name != new) {
                has.attributes[at].name = new;
            }
        }
        for ability in has.abilities.iter_mut().chain(&mut has.cooldowns) {
            self.abilities.apply(&mut ability.name);
        }
        for held in &mut has.effects {
            self.effects.apply(&mut held.effect.name);
            held.effect.ability = held.effect.ability.map(|name| self.abilities.latest(name));
        }
        for used in &mut has.used {
            self.effects.apply(&mut used.name);
        }
        for grant in &mut has.grants {
            match &mut grant.what {
                Held::Move(ability, _) => self.abilities.apply(ability),
                Held::NamedSet(name) => self.sets.apply(name),
                Held::Set(set) => self.apply_to_set(Arc::make_mut(set)),
                _ => {}
            }
        }
    }

    fn apply_to_set(&self, set: &mut AbilitySetDefinition) {
        for attribute in &mut set.attributes {
            self.attributes.apply(&mut attribute.name);
            for limit in [&mut attribute.min, &mut attribute.max] {
                if let Some(Limit::Attribute(name)) = limit {
                    self.attributes.apply(name);
                }
            }
        }
        set.attributes.sort_by_key(|attribute| attribute.name);
        for grant in &mut set.abilities {
            self.abilities.apply(&mut grant.ability);
        }
        for effect in &mut set.effects {
            self.effects.apply(effect);
        }
    }
}
