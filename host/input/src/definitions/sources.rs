//! Definitions as the files give them, and the way from those to the tables of all players or of one.

use std::collections::{BTreeMap, BTreeSet};

use playset_core::{DefinitionKind, Fault, Name, Path, Reference, TickRate, Value};
use rustc_hash::FxHashMap;

use super::known::{Known, Noting};
use super::{Faults, Provenance, Tables};
use crate::pipeline::Compiler;
use crate::schema::Stages;
use crate::{
    ActionDefinition, Bindings, ContextDefinition, Kinds, MappingDefinition, OptionDefinition, ValueKind,
    check,
};

/// The options that are not at their defaults.
type Values = BTreeMap<Name, Value>;

#[derive(Default)]
pub(crate) struct Sources {
    pub actions: BTreeMap<Name, ActionDefinition>,
    pub contexts: BTreeMap<Name, ContextDefinition>,
    pub options: BTreeMap<Name, OptionDefinition>,
    pub rate: TickRate,
    pub provenance: Option<Box<dyn Provenance>>,
    pub known: Known,
    /// The options that a trigger or a modifier uses.
    pub used: BTreeSet<Name>,
}

impl Sources {
    /// Checks them against each other, and gives the tables of a player who has changed nothing.
    pub(super) fn link(&mut self, kinds: &dyn Kinds) -> Result<Tables, Faults> {
        let mut faults = Faults::new();
        for (&name, action) in &self.actions {
            faults.extend(
                self.undefined(action.references()).map(|it| (DefinitionKind::InputAction, name, it)),
            );
        }
        for (&name, context) in &self.contexts {
            faults.extend(
                self.undefined(context.references()).map(|it| (DefinitionKind::InputContext, name, it)),
            );
        }
        faults.extend(check(&self.actions, &self.contexts));
        if !faults.is_empty() {
            return Err(faults);
        }
        self.used = self.templates().flat_map(|(.., stages)| stages.options(&[])).map(|it| it.name).collect();
        let kinds = Noting { kinds, known: Default::default() };
        let tables = if self.used.is_empty() {
            Tables::new(&self.actions, &self.contexts, self.rate, &kinds, &mut faults)
        } else {
            let tables = self.compile(&Bindings::default(), &Values::new(), &kinds)?;
            self.try_extremes(&kinds, &mut faults);
            tables
        };
        self.known = kinds.known.into_inner();
        if faults.is_empty() { Ok(tables) } else { Err(faults) }
    }

    /// One player's tables, unless the shared ones will do. Options that cannot go together count as defaults.
    pub(super) fn tailor(&self, profile: &Bindings) -> Option<Tables> {
        let (profile, values) = (self.follow(profile).profile, self.values(profile));
        let has_keys = profile.keys.keys().any(|(context, ..)| self.contexts.contains_key(context));
        if !has_keys && values.is_empty() && !profile.toggles.iter().any(|it| self.actions.contains_key(it)) {
            return None;
        }
        let compile = |values: &Values| self.compile(&profile, values, &self.known).ok();
        compile(&values).or_else(|| compile(&Values::new()))
    }

    /// Whether a profile's options can go together.
    pub fn try_options(&self, profile: &Bindings) -> Result<(), Fault> {
        let values = self.values(profile);
        let compiled = (!values.is_empty()).then(|| self.compile(&Bindings::default(), &values, &self.known));
        compiled
            .and_then(Result::err)
            .and_then(|faults| faults.into_iter().next())
            .map_or(Ok(()), |it| Err(it.2))
    }

    /// A player's value of an option: their own if that is in range, and else the default.
    pub fn option(&self, profile: &Bindings, name: Name) -> Option<Value> {
        let option = self.options.get(&name)?;
        let own = profile.options.get(&name).and_then(|value| option.admit(value));
        Some(own.unwrap_or_else(|| option.default.clone()))
    }

    pub fn owner(&self, kind: DefinitionKind, name: Name) -> Option<Name> {
        self.provenance.as_ref()?.owner(kind, name)
    }

    fn values(&self, profile: &Bindings) -> Values {
        let values = self.used.iter().filter_map(|&name| Some((name, self.option(profile, name)?)));
        values.filter(|(name, value)| self.options[name].default != *value).collect()
    }

    fn undefined(&self, references: Vec<Reference>) -> impl Iterator<Item = Fault> {
        references.into_iter().filter_map(|Reference { kind, name, path }| {
            let is_option = kind == DefinitionKind::PlayerOption;
            if if is_option { self.options.contains_key(&name) } else { self.actions.contains_key(&name) } {
                return None;
            }
            let known =
                if is_option { Vec::from_iter(self.options.keys()) } else { self.actions.keys().collect() };
            let mut fault = Fault::new(format!("unknown {kind} `{name}`"))
                .help(format!("define it with `[{}.{name}]`", kind.section()))
                .suggest(name.as_str(), known);
            fault.path = path;
            Some(fault)
        })
    }

    /// The stages that use options, each with its definition and the way to it in that.
    fn templates(&self) -> impl Iterator<Item = (DefinitionKind, Name, Path, &Stages)> {
        let own = self
            .actions
            .iter()
            .map(|(&name, it)| (DefinitionKind::InputAction, name, Path::new(), &it.stages));
        let mapped = self.contexts.iter().flat_map(|(&name, context)| {
            let templates = context.located().filter(|(mapping, _)| mapping.stages.is_template());
            templates.map(move |(it, at)| (DefinitionKind::InputContext, name, at.to_vec(), &it.stages))
        });
        own.filter(|(.., stages)| stages.is_template()).chain(mapped)
    }

    /// The faults have their paths from `stages`.
    fn fill(&self, stages: &Stages, values: &Values) -> Result<Stages, Vec<Fault>> {
        let option = |name| values.get(&name).or(self.options.get(&name).map(|it| &it.default)).cloned();
        let filled = stages.filled(&option)?;
        let faults = Vec::from_iter(self.undefined(filled.references(&[])));
        if faults.is_empty() { Ok(filled) } else { Err(faults) }
    }

    /// Finds now what a player would find at an end of a slider.
    fn try_extremes(&self, kinds: &dyn Kinds, faults: &mut Faults) {
        let actions: FxHashMap<Name, usize> = self.actions.keys().copied().zip(0..).collect();
        for (kind, owner, at, stages) in self.templates() {
            for name in BTreeSet::from_iter(stages.options(&[]).into_iter().map(|it| it.name)) {
                let failure = self.options[&name].extremes().into_iter().find_map(|value| {
                    let mut found = Vec::new();
                    match self.fill(stages, &Values::from([(name, value.clone())])) {
                        Ok(it) => {
                            _ = Compiler::new(self.rate, kinds, &actions)
                                .pipeline(&it, &[], |it| found.push(it))
                        }
                        Err(faults) => found = faults,
                    }
                    Some((value, found.into_iter().next()?))
                });
                if let Some((value, mut fault)) = failure {
                    fault.message = format!("with the option `{name}` at {value}: {}", fault.message);
                    fault.path.splice(0..0, at.clone());
                    faults.push((
                        kind,
                        owner,
                        fault.help(format!("narrow the range of `{name}` in [player_options]")),
                    ));
                }
            }
        }
    }

    /// Writes a player's keys, toggles and options into a copy of the definitions, and lays that out.
    fn compile(&self, profile: &Bindings, values: &Values, kinds: &dyn Kinds) -> Result<Tables, Faults> {
        let (mut actions, mut contexts, mut faults) =
            (self.actions.clone(), self.contexts.clone(), Faults::new());
        let mut fill = |kind, owner, at: &[_], stages: &mut Stages| match stages
            .is_template()
            .then(|| self.fill(stages, values))
        {
            Some(Ok(filled)) => *stages = filled,
            Some(Err(found)) => faults.extend(found.into_iter().map(|mut fault| {
                fault.path.splice(0..0, at.to_vec());
                (kind, owner, fault)
            })),
            None => {}
        };
        for (&name, action) in &mut actions {
            action.toggles = action.value == ValueKind::Button && profile.toggles.contains(&name);
            fill(DefinitionKind::InputAction, name, &[], &mut action.stages);
        }
        for (&name, context) in &mut contexts {
            for (index, mut mapping) in std::mem::take(&mut context.mappings).into_iter().enumerate() {
                fill(
                    DefinitionKind::InputContext,
                    name,
                    &["mappings".into(), index.into()],
                    &mut mapping.stages,
                );
                let keys = profile.keys_of(name, &mapping).into_iter();
                context.mappings.extend(keys.map(|keys| MappingDefinition { keys, ..mapping.clone() }));
            }
        }
        faults.extend(check(&actions, &contexts));
        if !faults.is_empty() {
            return Err(faults);
        }
        let mut tables = Tables::new(&actions, &contexts, self.rate, kinds, &mut faults);
        // A combo whose keys the player has removed does not become one that needs none.
        for (_, action, _) in profile.keys.keys().filter(|(context, ..)| self.contexts.contains_key(context))
        {
            let mut mappings = self.contexts.values().flat_map(|context| &context.mappings);
            if let Some(action) = tables.action_index.get(action).map(|&index| &mut tables.actions[index]) {
                action.keyless = action.keyless && !mappings.any(|mapping| mapping.action == action.name);
            }
        }
        if faults.is_empty() { Ok(tables) } else { Err(faults) }
    }
}
