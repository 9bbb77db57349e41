//! Actions and contexts as files give them: checked, but not yet tied to a tick rate or to each other.

mod cycles;
mod modifier;
mod table;
mod trigger;

use playset_core::{DefinitionKind, Fault, Name, Path, Reference, Step, Value};
use serde::Deserialize;

pub use self::cycles::check;
pub use self::modifier::BUILTIN_MODIFIERS;
pub(crate) use self::modifier::{ModifierDefinition, Shape};
pub(crate) use self::table::{Table, parse_toml};
pub use self::trigger::BUILTIN_TRIGGERS;
pub(crate) use self::trigger::{ACTUATION, TriggerDefinition, TriggerRule};
use crate::Key;

/// Which axes an action's value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    /// X is 0 or 1.
    Button,
    /// X.
    Axis1,
    /// X and Y.
    Axis2,
    /// X, Y and Z.
    Axis3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Merge {
    Sum,
    Max,
}

/// Whether a custom kind is a trigger or a modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CustomKind {
    /// It stands in a `triggers` list.
    Trigger,
    /// It stands in a `modifiers` list.
    Modifier,
}

impl CustomKind {
    /// The fault for a `type` that is neither built in nor among the `provided` ones.
    pub fn unknown(self, name: Name, provided: impl IntoIterator<Item = Name>) -> Fault {
        let (what, builtin) = match self {
            Self::Trigger => ("trigger", BUILTIN_TRIGGERS),
            Self::Modifier => ("modifier", BUILTIN_MODIFIERS),
        };
        let known = builtin.iter().copied().chain(provided.into_iter().map(Name::as_str));
        Fault::new(format!("unknown {what} `{name}`")).suggest(name.as_str(), known).within("type")
    }
}

/// A trigger or a modifier whose `type` is not built in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomUse {
    /// Which of the two it is.
    pub kind: CustomKind,
    /// Its `type`.
    pub name: Name,
    /// Its table, without `type` and a trigger's `actuation`.
    pub config: Value,
    /// Where that table stands in the definition.
    pub path: Path,
}

/// Something that a player can do, such as `Move` or `Jump`: an `[input_actions.NAME]` table.
///
/// ```
/// use playset_input::ActionDefinition;
///
/// let faults = ActionDefinition::parse(&serde_json::json!({ "value": "axis" })).unwrap_err();
/// assert_eq!(faults[0].to_string(), "unknown value `axis` (did you mean `axis1`?)");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ActionDefinition {
    pub(crate) value: ValueKind,
    pub(crate) merge: Merge,
    pub(crate) consume: bool,
    pub(crate) stages: Stages,
}

impl ActionDefinition {
    /// Reads the table.
    ///
    /// # Errors
    /// Every fault, each with its path.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Table::read(value, |table| {
            Some(Self {
                value: table.get("value").unwrap_or(ValueKind::Button),
                merge: table.get("merge").unwrap_or(Merge::Sum),
                consume: table.get("consume").unwrap_or(true),
                stages: Stages::read(table),
            })
        })
    }

    /// Which axes its value has.
    pub fn value(&self) -> ValueKind {
        self.value
    }

    /// Whether it has a `chord` trigger.
    #[doc(hidden)]
    pub fn is_chorded(&self) -> bool {
        self.stages.chords().next().is_some()
    }

    /// Whether it has a `combo` trigger, and so needs no key.
    #[doc(hidden)]
    pub fn is_combo(&self) -> bool {
        self.stages.triggers.iter().any(|trigger| matches!(trigger.rule, TriggerRule::Combo { .. }))
    }

    /// The actions that its triggers name.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        self.stages.references(&[])
    }

    /// Its triggers and modifiers that are not built in.
    #[doc(hidden)]
    pub fn custom_kinds(&self) -> Vec<CustomUse> {
        self.stages.custom_kinds(&[])
    }
}

/// A set of keys for actions, such as `on_foot` or `menu`: an `[input_contexts.NAME]` table.
///
/// ```
/// use playset_input::{ContextDefinition, Key};
///
/// let table = serde_json::json!({ "mappings": [{ "action": "Jump", "key": "space" }] });
/// assert_eq!(ContextDefinition::parse(&table).unwrap().mappings()[0].key(), Key::Space);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ContextDefinition {
    pub(crate) priority: i32,
    pub(crate) ignore_held_keys: bool,
    pub(crate) mappings: Vec<MappingDefinition>,
}

impl ContextDefinition {
    /// Reads the table.
    ///
    /// # Errors
    /// Every fault, each with its path.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Table::read(value, |table| {
            Some(Self {
                priority: table.get("priority").unwrap_or(0),
                ignore_held_keys: table.get("ignore_held_keys").unwrap_or(true),
                mappings: table.list("mappings", MappingDefinition::parse),
            })
        })
    }

    /// A context hides its keys from those with a lower number.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// Its mappings, in file order.
    pub fn mappings(&self) -> &[MappingDefinition] {
        &self.mappings
    }

    /// The actions that its mappings and their triggers name.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (mapping, at) in self.located() {
            let path = [&at[..], &["action".into()]].concat();
            references.push(Reference { kind: DefinitionKind::InputAction, name: mapping.action, path });
            references.extend(mapping.stages.references(&at));
        }
        references
    }

    /// Its triggers and modifiers that are not built in.
    #[doc(hidden)]
    pub fn custom_kinds(&self) -> Vec<CustomUse> {
        self.located().flat_map(|(mapping, at)| mapping.stages.custom_kinds(&at)).collect()
    }

    pub(crate) fn located(&self) -> impl Iterator<Item = (&MappingDefinition, [Step; 2])> {
        self.mappings.iter().enumerate().map(|(index, mapping)| (mapping, ["mappings".into(), index.into()]))
    }
}

/// One key for one action.
#[derive(Clone, Debug, PartialEq)]
pub struct MappingDefinition {
    pub(crate) action: Name,
    pub(crate) key: Key,
    pub(crate) stages: Stages,
}

impl MappingDefinition {
    fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Table::read(value, |table| {
            let action = table.required("action");
            // `key = 1` is an easy way to mean the key "1".
            let key = match table.raw("key").and_then(Value::as_u64) {
                Some(digit) => Some(digit.to_string()),
                None => table.required::<String>("key"),
            };
            let key = key.and_then(|key| key.parse().map_err(|fault| table.fault("key", fault)).ok());
            let stages = Stages::read(table);
            Some(Self { action: action?, key: key?, stages })
        })
    }

    /// The action.
    pub fn action(&self) -> Name {
        self.action
    }

    /// The key, before any rebinding.
    pub fn key(&self) -> Key {
        self.key
    }

    /// Whether it has a `chord` trigger.
    #[doc(hidden)]
    pub fn is_chorded(&self) -> bool {
        self.stages.chords().next().is_some()
    }
}

/// What a value passes through, in a mapping or in an action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stages {
    pub modifiers: Vec<ModifierDefinition>,
    pub triggers: Vec<TriggerDefinition>,
}

impl Stages {
    fn read(table: &mut Table<'_>) -> Self {
        Self {
            modifiers: table.list("modifiers", ModifierDefinition::parse),
            triggers: table.list("triggers", TriggerDefinition::parse),
        }
    }

    pub fn chords(&self) -> impl Iterator<Item = Name> {
        self.triggers.iter().filter_map(|trigger| match trigger.rule {
            TriggerRule::Chord(action) => Some(action),
            _ => None,
        })
    }

    #[doc(hidden)]
    pub fn references(&self, at: &[Step]) -> Vec<Reference> {
        let mut references = Vec::new();
        for (index, trigger) in self.triggers.iter().enumerate() {
            references.extend(trigger.watched().into_iter().map(|(name, inner)| Reference {
                kind: DefinitionKind::InputAction,
                name,
                path: [at, &["triggers".into(), index.into()], &inner].concat(),
            }));
        }
        references
    }

    fn custom_kinds(&self, at: &[Step]) -> Vec<CustomUse> {
        let mut uses = Vec::new();
        let mut add = |kind, list: &str, index: usize, name: &Name, config: &Value| {
            let path = [at, &[list.into(), index.into()]].concat();
            uses.push(CustomUse { kind, name: *name, config: config.clone(), path });
        };
        for (index, modifier) in self.modifiers.iter().enumerate() {
            if let ModifierDefinition::Custom { name, config } = modifier {
                add(CustomKind::Modifier, "modifiers", index, name, config);
            }
        }
        for (index, trigger) in self.triggers.iter().enumerate() {
            if let TriggerRule::Custom { name, config } = &trigger.rule {
                add(CustomKind::Trigger, "triggers", index, name, config);
            }
        }
        uses
    }
}
