//! All the actions and contexts of a game, checked against each other and ready to run.

mod follow;
mod known;
mod order;
mod sources;
mod tables;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use playset_core::{DefinitionKind, Fault, Name, TickRate, Value};

pub(crate) use self::sources::Sources;
pub(crate) use self::tables::{Action, Tables, Upkeep};
use crate::schema::parse_toml;
use crate::{ActionDefinition, Bindings, ContextDefinition, Kinds, OptionDefinition};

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
pub struct Definitions(Arc<Inner>);

struct Inner {
    tables: Tables,
    made_from: MadeFrom,
    /// Shared by those that are known to have the same tables.
    likeness: Arc<()>,
}

enum MadeFrom {
    Files(Sources),
    /// They are one player's: these, with that player's keys and options in them.
    Shared(Definitions),
}

/// What a host knows about definitions, beyond their tables.
#[doc(hidden)]
pub trait Provenance: Send + Sync {
    /// The pack or mode that defines something.
    fn owner(&self, kind: DefinitionKind, name: Name) -> Option<Name>;

    /// Whether a context that is not defined is only off, and so has not been renamed.
    fn is_dormant(&self, context: Name) -> bool;
}

type Faults = Vec<(DefinitionKind, Name, Fault)>;

fn owned<T: Clone>(all: impl IntoIterator<Item = (impl Borrow<Name>, impl Borrow<T>)>) -> BTreeMap<Name, T> {
    all.into_iter().map(|(name, it)| (*name.borrow(), it.borrow().clone())).collect()
}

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
        Self::with_options(owned(actions), owned(contexts), BTreeMap::new(), rate, kinds, None)
    }

    #[doc(hidden)]
    pub fn with_options(
        actions: BTreeMap<Name, ActionDefinition>,
        contexts: BTreeMap<Name, ContextDefinition>,
        options: BTreeMap<Name, OptionDefinition>,
        rate: TickRate,
        kinds: &dyn Kinds,
        provenance: Option<Box<dyn Provenance>>,
    ) -> Result<Self, Faults> {
        let mut sources = Sources { actions, contexts, options, rate, provenance, ..Sources::default() };
        let tables = sources.link(kinds)?;
        Ok(Self(Arc::new(Inner { tables, likeness: Arc::default(), made_from: MadeFrom::Files(sources) })))
    }

    /// Reads a file of `[input_actions.NAME]`, `[input_contexts.NAME]` and `[player_options.NAME]` tables.
    ///
    /// # Errors
    /// What is wrong with the text or its tables, or else as [`Definitions::new`]. Paths start at the
    /// top of the file.
    pub fn from_toml(text: &str, rate: TickRate, kinds: &dyn Kinds) -> Result<Self, Vec<Fault>> {
        let file: Value = parse_toml(text).map_err(|fault| vec![fault])?;
        let (actions, contexts, options) = playset_reader::read(&file, |file| {
            file.table(|table| {
                let section = |kind: DefinitionKind| table.key(kind.section(), kind);
                let actions = section(DefinitionKind::InputAction)
                    .named(|name, entry| Some((name, ActionDefinition::read(entry)?)));
                let contexts = section(DefinitionKind::InputContext)
                    .named(|name, entry| Some((name, ContextDefinition::read(entry)?)));
                let options = section(DefinitionKind::PlayerOption)
                    .named(|name, entry| Some((name, OptionDefinition::read(entry)?)));
                Some((
                    BTreeMap::from_iter(actions),
                    BTreeMap::from_iter(contexts),
                    BTreeMap::from_iter(options),
                ))
            })
        })?;
        Self::with_options(actions, contexts, options, rate, kinds, None).map_err(|faults| {
            faults
                .into_iter()
                .map(|(kind, name, fault)| fault.within(name.as_str()).within(kind.section()))
                .collect()
        })
    }

    /// Notes whether these new ones say what the `old` do. Players then change over at no cost.
    #[doc(hidden)]
    #[must_use]
    pub fn succeeding(mut self, old: &Self) -> Self {
        let [new, was] =
            [self.sources(), old.sources()].map(|it| (&it.actions, &it.contexts, &it.options, it.rate));
        if new == was
            && self.tables().pipelines().zip(old.tables().pipelines()).all(|(new, was)| new.is_like(was))
            && let Some(inner) = Arc::get_mut(&mut self.0)
        {
            inner.likeness = Arc::clone(&old.0.likeness);
        }
        self
    }

    pub(crate) fn has_tables_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.likeness, &other.0.likeness)
    }

    /// The action with this name.
    pub fn action(&self, name: Name) -> Option<&ActionDefinition> {
        self.sources().actions.get(&name)
    }

    /// The context with this name.
    pub fn context(&self, name: Name) -> Option<&ContextDefinition> {
        self.sources().contexts.get(&name)
    }

    /// Every action, by name.
    pub fn actions(&self) -> impl Iterator<Item = (Name, &ActionDefinition)> {
        self.sources().actions.iter().map(|(&name, action)| (name, action))
    }

    /// Every context, by name.
    pub fn contexts(&self) -> impl Iterator<Item = (Name, &ContextDefinition)> {
        self.sources().contexts.iter().map(|(&name, context)| (name, context))
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables {
        &self.0.tables
    }

    pub(crate) fn sources(&self) -> &Sources {
        match &self.0.made_from {
            MadeFrom::Files(sources) => sources,
            MadeFrom::Shared(shared) => shared.sources(),
        }
    }

    /// Those that these were made from for one player, or else these.
    #[inline]
    pub(crate) fn shared(&self) -> &Self {
        if let MadeFrom::Shared(shared) = &self.0.made_from { shared } else { self }
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// What a player with this profile runs. A tick then never looks at the profile.
    pub(crate) fn for_player(&self, profile: &Bindings) -> Self {
        let shared = self.shared().clone();
        match (!profile.is_empty()).then(|| self.sources().tailor(profile)).flatten() {
            Some(tables) => Self(Arc::new(Inner {
                tables,
                likeness: Arc::default(),
                made_from: MadeFrom::Shared(shared),
            })),
            None => shared,
        }
    }
}

impl Default for Definitions {
    /// No actions and no contexts.
    fn default() -> Self {
        static EMPTY: LazyLock<Definitions> = LazyLock::new(|| {
            let sources = Sources::default();
            let tables = Tables::new(&sources.actions, &sources.contexts, sources.rate, &(), &mut Vec::new());
            Definitions(Arc::new(Inner {
                tables,
                likeness: Arc::default(),
                made_from: MadeFrom::Files(sources),
            }))
        });
        EMPTY.clone()
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definitions")
            .field("actions", &self.sources().actions.keys())
            .field("contexts", &self.sources().contexts.keys())
            .finish_non_exhaustive()
    }
}
