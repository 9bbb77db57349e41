//! Triggers and modifiers with `"$player.NAME"` in them, which are read anew for each player.

use playset_core::{DefinitionKind, Fault, Name, Path, Reference, Step, Value};
use playset_reader::Reader;
use serde_json::json;

use super::{ModifierDefinition, Stages, TriggerDefinition};

/// How a value that stands for a player's option begins.
const PLAYER_OPTION: &str = "$player.";

fn option_in(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(PLAYER_OPTION)
}

/// Visits the name and the place of each option in a value.
fn find(value: &Value, path: &mut Path, visit: &mut impl FnMut(&str, &Path)) {
    option_in(value).into_iter().for_each(|name| visit(name, path));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (Step::from(at), item));
    let entries = value.as_object().into_iter().flatten().map(|(key, item)| (key.as_str().into(), item));
    for (step, item) in items.chain(entries) {
        path.push(step);
        find(item, path, visit);
        path.pop();
    }
}

fn has_option(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_option),
        Value::Object(table) => table.values().any(has_option),
        _ => option_in(value).is_some(),
    }
}

fn substitute(value: &Value, option: &dyn Fn(Name) -> Option<Value>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| substitute(item, option)).collect(),
        Value::Object(table) => {
            table.iter().map(|(key, item)| (key.clone(), substitute(item, option))).collect()
        }
        _ => option_in(value).and_then(Name::find).and_then(option).unwrap_or_else(|| value.clone()),
    }
}

/// The template of two lists, if they need one.
pub(super) fn of(modifiers: Option<&Value>, triggers: Option<&Value>) -> Option<Value> {
    let none = json!([]);
    let (modifiers, triggers) = (modifiers.unwrap_or(&none), triggers.unwrap_or(&none));
    (has_option(modifiers) || has_option(triggers))
        .then(|| json!({ "modifiers": modifiers, "triggers": triggers }))
}

/// Reads a list. An item that uses an option is judged once that is known, so here it is read without those
/// keys, or else `stand_in` keeps its place.
pub(super) fn list<T: Clone>(list: &Reader<'_>, read: fn(&Reader<'_>) -> Option<T>, stand_in: T) -> Vec<T> {
    list.list(|item| {
        let Some(written) = item.value().filter(|value| value.is_object() && has_option(value)) else {
            return read(item);
        };
        find(written, &mut Path::new(), &mut |name, path| {
            if let Err(why) = Name::parse(name) {
                let mut fault = Fault::new(why).help("write \"$player.NAME\", with the name of an option");
                fault.path.clone_from(path);
                item.fault(fault);
            }
        });
        let fixed = written.as_object().into_iter().flatten().filter(|(_, value)| !has_option(value));
        let fixed = fixed.map(|(key, value)| (key.clone(), value.clone())).collect();
        Some(playset_reader::read(&fixed, read).unwrap_or_else(|_| stand_in.clone()))
    })
}

impl Stages {
    pub fn is_template(&self) -> bool {
        self.template.is_some()
    }

    /// The options that it uses. `at` is the way to it in its definition.
    pub fn options(&self, at: &[Step]) -> Vec<Reference> {
        let mut references = Vec::new();
        if let Some(template) = &self.template {
            find(template, &mut at.to_vec(), &mut |name, path| {
                let (kind, name) = (DefinitionKind::PlayerOption, Name::new(name));
                references.push(Reference { kind, name, path: path.clone() });
            });
        }
        references
    }

    /// These stages with the options' values in them.
    pub fn filled(&self, option: &dyn Fn(Name) -> Option<Value>) -> Result<Self, Vec<Fault>> {
        let Some(template) = &self.template else { return Ok(self.clone()) };
        playset_reader::read(&substitute(template, option), |lists| {
            lists.table(|table| {
                Some(Self {
                    modifiers: table.key("modifiers", "").list(ModifierDefinition::read),
                    triggers: table.key("triggers", "").list(TriggerDefinition::read),
                    template: None,
                })
            })
        })
    }
}
