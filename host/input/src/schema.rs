//! Actions and contexts as files give them: checked, but not yet tied to a tick rate or to each other.

mod cycles;
mod modifier;
mod option;
mod template;
mod text;
mod trigger;

use playset_core::{DefinitionKind, Fault, Name, Path, Reference, Step, Value};
use playset_reader::{Reader, Table};
use serde::Deserialize;
use serde_json::json;

pub use self::cycles::check;
pub(crate) use self::modifier::{ModifierDefinition, Shape};
pub use self::option::{OptionDefinition, OptionKind};
pub(crate) use self::text::parse_toml;
pub(crate) use self::trigger::{ACTUATION, TriggerDefinition, TriggerRule};
use crate::{Key, Shortcut};

/// How a controls screen shows something. Any two are equal, so files that differ only here still define the
/// same thing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wording {
    pub label: Option<String>,
    pub group: Option<String>,
}

impl PartialEq for Wording {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Wording {
    fn read(table: &Table<'_>) -> Self {
        Self {
            label: table.key("label", "What a controls screen calls it").get(),
            group: table.key("group", "The heading that a controls screen lists it under").get(),
        }
    }
}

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
    /// The `type` of each built-in kind.
    pub fn builtin(self) -> Vec<&'static str> {
        match self {
            Self::Trigger => trigger::KINDS.iter().map(|kind| kind.name).collect(),
            Self::Modifier => modifier::KINDS.iter().map(|kind| kind.name).collect(),
        }
    }

    /// The fault for a `type` that is neither built in nor among the `provided` ones.
    pub fn unknown(self, name: Name, provided: impl IntoIterator<Item = Name>) -> Fault {
        let what = match self {
            Self::Trigger => "trigger",
            Self::Modifier => "modifier",
        };
        let known = self.builtin().into_iter().chain(provided.into_iter().map(Name::as_str));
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
    pub(crate) wording: Wording,
    /// A player's choice, which no file sets.
    pub(crate) toggles: bool,
}

impl ActionDefinition {
    /// Reads the table.
    ///
    /// # Errors
    /// Every fault, each with its path.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        playset_reader::read(value, Self::read)
    }

    #[doc(hidden)]
    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let value = table.key("value", "Which axes it has").default("button").get();
            let merge = table.key("merge", "How several mappings join").default("sum").get();
            Some(Self {
                value: value.unwrap_or(ValueKind::Button),
                merge: merge.unwrap_or(Merge::Sum),
                consume: table
                    .key("consume", "Whether it hides its keys from contexts of lower priority")
                    .or(true),
                stages: Stages::read(table),
                wording: Wording::read(table),
                toggles: false,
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

    /// The actions that its triggers name, and the options that it uses.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        [self.stages.references(&[]), self.stages.options(&[])].concat()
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
        playset_reader::read(value, Self::read)
    }

    #[doc(hidden)]
    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let held =
                table.key("ignore_held_keys", "Whether a key that is down already must be released first");
            Some(Self {
                priority: table.key("priority", "A higher one hides keys from a lower").or(0),
                ignore_held_keys: held.or(true),
                mappings: table.key("mappings", "From keys to actions").list(MappingDefinition::read),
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

    /// The actions that its mappings and their triggers name, and the options that they use.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (mapping, at) in self.located() {
            let path = [&at[..], &["action".into()]].concat();
            references.push(Reference { kind: DefinitionKind::InputAction, name: mapping.action, path });
            references.extend(mapping.stages.references(&at));
            references.extend(mapping.stages.options(&at));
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
    pub(crate) keys: Shortcut,
    pub(crate) stages: Stages,
    pub(crate) wording: Wording,
    pub(crate) rebindable: bool,
}

impl MappingDefinition {
    fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let action = table.required("action", "An input action").get();
            let key = read_key(&table.required("key", "A key or an axis, in any letter case"));
            let stages = Stages::read(table);
            let label = table.key("label", "What a controls screen calls it, in place of the action's").get();
            let rebindable = table.key("rebindable", "Whether a player may choose another key").or(true);
            let wording = Wording { label, group: None };
            Some(Self { action: action?, keys: key?.into(), stages, wording, rebindable })
        })
    }

    /// The action.
    pub fn action(&self) -> Name {
        self.action
    }

    /// The key, before any rebinding.
    pub fn key(&self) -> Key {
        self.keys.key()
    }

    /// Whether it has a `chord` trigger.
    #[doc(hidden)]
    pub fn is_chorded(&self) -> bool {
        self.stages.chords().next().is_some()
    }
}

fn read_key(reader: &Reader<'_>) -> Option<Key> {
    // The list is for completion, and the pattern for the other spellings.
    reader.allow(|| json!({ "enum": Key::ALL }));
    let name = |name: &Reader<'_>| {
        let text = name.get::<String>();
        name.later(|name| name.narrow("pattern", any_key_in_any_case()));
        text
    };
    // `key = 1` is an easy way to mean the key "1".
    let text = reader.either(Value::is_u64, |digit| Some(digit.get::<u64>()?.to_string()), name)?;
    reader.keep(text.parse())
}

fn any_key_in_any_case() -> String {
    let either_case = |c: char| format!("[{}{}]", c.to_ascii_uppercase(), c.to_ascii_lowercase());
    let names =
        Vec::from_iter(Key::ALL.iter().map(|key| String::from_iter(key.name().chars().map(either_case))));
    format!("^({})$", names.join("|"))
}

/// What a value passes through, in a mapping or in an action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stages {
    pub modifiers: Vec<ModifierDefinition>,
    pub triggers: Vec<TriggerDefinition>,
    /// Both lists as they are written, if they use a player's option. The lists above then lack those keys,
    /// and serve only to check names.
    template: Option<Value>,
}

impl Stages {
    fn read(table: &Table<'_>) -> Self {
        let modifiers = table.key("modifiers", "Change the value, in order");
        let triggers = table.key("triggers", "Decide when it fires");
        Self {
            modifiers: template::list(&modifiers, ModifierDefinition::read, ModifierDefinition::NONE),
            triggers: template::list(&triggers, TriggerDefinition::read, TriggerDefinition::DOWN),
            template: template::of(modifiers.value(), triggers.value()),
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

    pub fn custom_kinds(&self, at: &[Step]) -> Vec<CustomUse> {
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
