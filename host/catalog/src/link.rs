//! Reads the definitions and actions of a plan, and checks every name in them.

mod lints;
mod prune;
mod scope;
mod spelling;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

use playset_abilities::{AbilityDefinition, AbilitySetDefinition, EffectDefinition};
use playset_core::{DefinitionKind, Fault, Name, Value};
use playset_input::{ActionDefinition, ContextDefinition, OptionDefinition};
use playset_reader::MAX_FAULTS;

use self::scope::{Advice, Scope};
pub(crate) use self::unit::read_file;
use self::unit::{Body, Unit};
use crate::pack::CodeKind;
use crate::source::SourceId;
use crate::{Diagnostic, Diagnostics, Origin, Plan, Side};

/// The actions of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// Which file.
    pub id: SourceId,
    /// The file as a whole.
    pub origin: Origin,
    /// Its actions, in the order of the file.
    pub actions: Vec<ActionEntry>,
}

/// One `[[actions]]` table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionEntry {
    /// Its position in the file, from 0. Pruning an action does not renumber the others.
    pub index: usize,
    /// Its `type`.
    pub kind: Name,
    /// Where it runs.
    pub side: Side,
    /// Its other keys, with settings filled in.
    pub config: Value,
    /// The table. A fault in `config` has its path from here.
    pub origin: Origin,
    /// The feature that provides this kind of action, or `None` for the game.
    pub provider: Option<Name>,
}

/// A definition, and the files that give it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Defined<T> {
    /// The definition.
    pub definition: Arc<T>,
    /// Each file that gives it, in activation order. There is at least one.
    pub sources: Vec<(SourceId, Origin)>,
}

/// A definition or an action that a lenient link left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pruned {
    /// The experience or the action set that has it.
    pub source: SourceId,
    /// Where it stands.
    pub origin: Origin,
    /// A warning that says what it is, and what it lacks.
    pub warning: Diagnostic,
}

/// All the definitions and actions of a world. Every name in a definition is defined and visible.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Linked {
    /// `[input_actions]`
    pub input_actions: BTreeMap<Name, Defined<ActionDefinition>>,
    /// `[input_contexts]`
    pub input_contexts: BTreeMap<Name, Defined<ContextDefinition>>,
    /// `[player_options]`
    pub player_options: BTreeMap<Name, Defined<OptionDefinition>>,
    /// `[effects]`
    pub effects: BTreeMap<Name, Defined<EffectDefinition>>,
    /// `[abilities]`
    pub abilities: BTreeMap<Name, Defined<AbilityDefinition>>,
    /// `[ability_sets]`
    pub ability_sets: BTreeMap<Name, Defined<AbilitySetDefinition>>,
    /// Each feature in activation order, then the experience, then each of its sets.
    pub sources: Vec<Source>,
    /// What a lenient link left out.
    pub pruned: Vec<Pruned>,
    scope: Arc<Scope>,
}

impl Linked {
    /// Checks that a source may use this name: for the names in actions, and in code.
    ///
    /// # Errors
    /// It is not defined, or the source does not see it. The fault has no path.
    pub fn require(&self, source: SourceId, kind: DefinitionKind, name: Name) -> Result<(), Fault> {
        self.scope.require(source, kind, name, Advice::Searched)
    }

    /// The actions of one file.
    pub fn source(&self, id: SourceId) -> Option<&Source> {
        self.sources.get(self.scope.position(id)?)
    }

    /// Each file that gives this definition, in activation order.
    pub fn definers(&self, kind: DefinitionKind, name: Name) -> &[(SourceId, Origin)] {
        let sources = match kind {
            DefinitionKind::InputAction => self.input_actions.get(&name).map(|it| &it.sources),
            DefinitionKind::InputContext => self.input_contexts.get(&name).map(|it| &it.sources),
            DefinitionKind::PlayerOption => self.player_options.get(&name).map(|it| &it.sources),
            DefinitionKind::Effect => self.effects.get(&name).map(|it| &it.sources),
            DefinitionKind::Ability => self.abilities.get(&name).map(|it| &it.sources),
            _ => self.ability_sets.get(&name).map(|it| &it.sources),
        };
        sources.map_or(&[], Vec::as_slice)
    }

    /// Warnings about what loads but is unlikely to play as meant: two features that take one key at
    /// the same priority, an ability whose confirm input no key reaches, a class in the wrong letter case, and an
    /// attribute, tag or event that looks misspelt.
    pub fn lints(&self) -> Vec<Diagnostic> {
        [
            lints::shared_keys(self),
            lints::unreachable_confirms(self),
            lints::miscased_targets(self),
            spelling::misspelt_names(self),
        ]
        .concat()
    }

    /// Says whether the definition agrees with those of its name so far.
    fn define(&mut self, name: Name, body: Body, by: (SourceId, Origin)) -> bool {
        fn add<T: PartialEq>(
            all: &mut BTreeMap<Name, Defined<T>>,
            name: Name,
            definition: Arc<T>,
            by: (SourceId, Origin),
        ) -> bool {
            let first = || Defined { definition: definition.clone(), sources: Vec::new() };
            let defined = all.entry(name).or_insert_with(first);
            // Custom kinds keep their tables as written, where `1` and `1.0` differ.
            let as_written = || {
                let written = defined.sources[0].1.value().zip(by.1.value());
                written.is_some_and(|(a, b)| {
                    crate::settings::same_value(a, b) && !a.to_string().contains(crate::origin::SETTING)
                })
            };
            let agrees = defined.definition == definition || as_written();
            defined.sources.push(by);
            agrees
        }
        match body {
            Body::InputAction(it) => add(&mut self.input_actions, name, it, by),
            Body::InputContext(it) => add(&mut self.input_contexts, name, it, by),
            Body::PlayerOption(it) => add(&mut self.player_options, name, it, by),
            Body::Effect(it) => add(&mut self.effects, name, it, by),
            Body::Ability(it) => add(&mut self.abilities, name, it, by),
            Body::AbilitySet(it) => add(&mut self.ability_sets, name, it, by),
            Body::Action(_) | Body::Faulty => true,
        }
    }

    /// The faults that lie between definitions, such as cycles.
    fn check(&self) -> impl Iterator<Item = Diagnostic> {
        fn all<T>(map: &BTreeMap<Name, Defined<T>>) -> impl Iterator<Item = (Name, &T)> {
            map.iter().map(|(name, defined)| (*name, &*defined.definition))
        }
        let input = playset_input::check(all(&self.input_actions), all(&self.input_contexts));
        let abilities = playset_abilities::check(all(&self.effects), all(&self.abilities));
        input.into_iter().chain(abilities).map(|(kind, name, fault)| {
            match self.definers(kind, name).first() {
                Some((_, origin)) => origin.diagnose(&fault),
                None => fault.into(),
            }
        })
    }
}

/// Fills in the settings of a plan's files, reads their definitions and actions, and checks their names.
///
/// With `lenient`, which is for after a cascade or a block, what dangles in the experience and its sets
/// is left out, along with what uses it, and is listed in [`Linked::pruned`].
///
/// ```
/// use playset_catalog::{Catalog, Request, link, resolve};
///
/// let catalog = Catalog::empty().with_experience("main", "[abilities.roll]\ncooldown = 1");
/// let plan = resolve(&catalog, &Request::new(catalog.experience("main")?))?;
/// assert!(link(&plan, false)?.abilities.contains_key(&"roll".into()));
/// # Ok::<(), playset_catalog::Diagnostics>(())
/// ```
///
/// # Errors
/// Every fault in a definition, name that is not visible, name with two definitions, and `type` that
/// nobody in reach provides.
pub fn link(plan: &Plan, lenient: bool) -> Result<Linked, Diagnostics> {
    let mut faults = Diagnostics::new();
    let (mut sources, mut units) = (Vec::new(), Vec::<Unit>::new());
    let mut read = |id, origin: Origin, settings| {
        units.extend(read_file(id, &origin, settings, &mut faults));
        sources.push(Source { id, origin, actions: Vec::new() });
    };
    for feature in &plan.features {
        read(SourceId::Feature(feature.pack.name), feature.manifest(), Some(&feature.settings));
    }
    if let Some(experience) = &plan.experience {
        read(SourceId::Experience(experience.name), experience.origin.clone(), None);
        experience.sets.iter().for_each(|set| read(SourceId::Set(set.name), set.origin.clone(), None));
    }

    let mut scope = Scope::new(plan, &sources, &units);
    let pruned = if lenient { prune::prune(&mut scope, &mut units) } else { Vec::new() };
    let scope = Arc::new(scope);
    let mut linked = Linked { sources, pruned, scope: scope.clone(), ..Linked::default() };
    for unit in units {
        if faults.len() < 10 * MAX_FAULTS {
            let advice = if faults.len() < MAX_FAULTS { Advice::Searched } else { Advice::General };
            faults.extend(scope.dangling(&unit, advice).map(|fault| unit.origin.diagnose(&fault)));
        }
        match (unit.defines, unit.body) {
            (_, Body::Action(mut action)) => {
                action.provider = scope.provider(CodeKind::Action, action.kind);
                if let Some(at) = scope.position(unit.source) {
                    linked.sources[at].actions.push(action);
                }
            }
            (Some((kind, name)), body) => {
                if !linked.define(name, body, (unit.source, unit.origin.clone())) {
                    let (first, origin) = &linked.definers(kind, name)[0];
                    faults.push(
                        Diagnostic::error(format!("the {kind} `{name}` has two different definitions"))
                            .at(origin, format!("one in {first}"))
                            .at(&unit.origin, format!("another in {}", unit.source))
                            .at_patches_of(origin)
                            .at_patches_of(&unit.origin)
                            .help(
                                "rename one, make them the same, or keep one in a pack that both depend on",
                            ),
                    );
                }
            }
            (None, _) => {}
        }
    }
    faults.extend(linked.check());
    faults.extend(plan.features.iter().flat_map(|feature| crate::Renamed::check(&feature.pack, &linked)));
    faults.dedup();
    faults.or(linked)
}
