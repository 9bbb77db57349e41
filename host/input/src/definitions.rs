//! All the actions and contexts of a game, checked against each other and ready to run.

mod order;
mod tables;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use playset_core::{DefinitionKind, Fault, Name, Reference, TickRate, Value};

pub(crate) use self::tables::{Action, Mapping, Tables, Upkeep};
use crate::schema::parse_toml;
use crate::{ActionDefinition, ContextDefinition, Kinds, check};

/// A set of actions and contexts that any number of players share. A clone costs one reference count.
///
/// ```
/// use playset_core::TickRate;
/// use playset_input::Definitions;
///
/// let file = r#"
///     [input_actions.Jump]
///     [input_contexts.on_foot]
///     mappings = [{ action = "Jmup", key = "Space" }]
/// "#;
/// let faults = Definitions::from_toml(file, TickRate::new(60), &()).unwrap_err();
/// assert_eq!(faults[0].to_string(), "unknown input action `Jmup` (did you mean `Jump`?)");
/// ```
#[derive(Clone)]
pub struct Definitions(pub(crate) Arc<Tables>);

impl Definitions {
    /// Ties these definitions together. Pass `&()` as `kinds` if every `type` is built in.
    ///
    /// # Errors
    /// Names that are not defined and cycles of triggers; failing those, whatever `kinds` refuses. Each
    /// fault comes with the definition that its path starts in.
    pub fn new(
        actions: impl IntoIterator<Item = (impl Borrow<Name>, impl Borrow<ActionDefinition>)>,
        contexts: impl IntoIterator<Item = (impl Borrow<Name>, impl Borrow<ContextDefinition>)>,
        rate: TickRate,
        kinds: &dyn Kinds,
    ) -> Result<Self, Vec<(DefinitionKind, Name, Fault)>> {
        let actions: BTreeMap<Name, ActionDefinition> =
            actions.into_iter().map(|(name, it)| (*name.borrow(), it.borrow().clone())).collect();
        let contexts: BTreeMap<Name, ContextDefinition> =
            contexts.into_iter().map(|(name, it)| (*name.borrow(), it.borrow().clone())).collect();

        let mut faults = Vec::new();
        let mut resolve = |kind, owner: Name, references: Vec<Reference>| {
            for Reference { name, path, .. } in
                references.into_iter().filter(|to| !actions.contains_key(&to.name))
            {
                let mut fault = Fault::new(format!("unknown input action `{name}`"))
                    .help(format!("define it with `[input_actions.{name}]`"))
                    .suggest(name.as_str(), actions.keys());
                fault.path = path;
                faults.push((kind, owner, fault));
            }
        };
        actions.iter().for_each(|(&name, it)| resolve(DefinitionKind::InputAction, name, it.references()));
        contexts.iter().for_each(|(&name, it)| resolve(DefinitionKind::InputContext, name, it.references()));
        faults.extend(check(&actions, &contexts));
        if !faults.is_empty() {
            return Err(faults);
        }
        let tables = Tables::new(actions, contexts, rate, kinds, &mut faults);
        if faults.is_empty() { Ok(Self(Arc::new(tables))) } else { Err(faults) }
    }

    /// Reads a file of `[input_actions.NAME]` and `[input_contexts.NAME]` tables.
    ///
    /// # Errors
    /// What is wrong with the text or its tables, or else as [`Definitions::new`]. Paths start at the
    /// top of the file.
    pub fn from_toml(text: &str, rate: TickRate, kinds: &dyn Kinds) -> Result<Self, Vec<Fault>> {
        let file: Value = parse_toml(text).map_err(|fault| vec![fault])?;
        let (actions, contexts) = playset_reader::read(&file, |file| {
            file.table(|table| {
                let section = |kind: DefinitionKind| table.key(kind.section(), kind);
                let actions = section(DefinitionKind::InputAction)
                    .named(|name, entry| Some((name, ActionDefinition::read(entry)?)));
                let contexts = section(DefinitionKind::InputContext)
                    .named(|name, entry| Some((name, ContextDefinition::read(entry)?)));
                Some((actions, contexts))
            })
        })?;
        Self::new(actions, contexts, rate, kinds).map_err(|faults| {
            faults
                .into_iter()
                .map(|(kind, name, fault)| fault.within(name.as_str()).within(kind.section()))
                .collect()
        })
    }

    /// The action with this name.
    pub fn action(&self, name: Name) -> Option<&ActionDefinition> {
        self.0.action_sources.get(&name)
    }

    /// The context with this name.
    pub fn context(&self, name: Name) -> Option<&ContextDefinition> {
        self.0.context_sources.get(&name)
    }

    /// Every action, by name.
    pub fn actions(&self) -> impl Iterator<Item = (Name, &ActionDefinition)> {
        self.0.action_sources.iter().map(|(&name, action)| (name, action))
    }

    /// Every context, by name.
    pub fn contexts(&self) -> impl Iterator<Item = (Name, &ContextDefinition)> {
        self.0.context_sources.iter().map(|(&name, context)| (name, context))
    }
}

impl Default for Definitions {
    /// No actions and no contexts.
    fn default() -> Self {
        static EMPTY: LazyLock<Arc<Tables>> = LazyLock::new(|| {
            Arc::new(Tables::new(BTreeMap::new(), BTreeMap::new(), TickRate::default(), &(), &mut Vec::new()))
        });
        Self(Arc::clone(&EMPTY))
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definitions")
            .field("actions", &self.0.action_sources.keys())
            .field("contexts", &self.0.context_sources.keys())
            .finish_non_exhaustive()
    }
}
