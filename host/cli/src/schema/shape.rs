//! The pieces that the schemas are made of.

use serde_json::{Map, Value, json};

/// A key, its schema, and what an editor says about it.
pub(super) type Field = (&'static str, Value, &'static str);

/// Makes the schemas of values.
#[derive(Clone, Copy)]
pub(super) struct Shapes {
    settings: bool,
}

impl Shapes {
    pub const PLAIN: Self = Self { settings: false };
    /// For a manifest's definitions and actions, where any value may be `"$settings.NAME"`.
    pub const WITH_SETTINGS: Self = Self { settings: true };

    pub fn or_setting(self, mut schema: Value) -> Value {
        const SETTING: &str = r"^\$settings\.";
        match schema.get("type").cloned() {
            _ if !self.settings => {}
            // With `anyOf`, an editor could say no more than that the whole table fits no choice.
            Some(kind) => (schema["type"], schema["pattern"]) = (json!([kind, "string"]), SETTING.into()),
            None => return any_of([schema, json!({ "type": "string", "pattern": SETTING })]),
        }
        schema
    }

    pub fn flag(self) -> Value {
        self.or_setting(json!({ "type": "boolean" }))
    }

    pub fn number(self) -> Value {
        self.or_setting(json!({ "type": "number" }))
    }

    /// A time, distance or cost.
    pub fn amount(self) -> Value {
        self.or_setting(json!({ "type": "number", "minimum": 0 }))
    }

    pub fn count(self) -> Value {
        self.or_setting(json!({ "type": "integer", "minimum": 0 }))
    }

    pub fn choice(self, words: &[&str]) -> Value {
        self.or_setting(json!({ "enum": words }))
    }

    pub fn list(self, item: Value) -> Value {
        self.or_setting(json!({ "type": "array", "items": item }))
    }

    pub fn names(self) -> Value {
        self.list(text())
    }

    /// A table with any keys.
    pub fn map(self, value: Value) -> Value {
        self.or_setting(json!({ "type": "object", "additionalProperties": value }))
    }

    /// A table with these keys and no others.
    pub fn table(self, fields: impl IntoIterator<Item = Field>, required: &[&str]) -> Value {
        let properties = Map::from_iter(fields.into_iter().map(|(key, mut schema, description)| {
            schema["description"] = description.into();
            (key.to_owned(), schema)
        }));
        let mut table = json!({ "type": "object", "properties": properties, "additionalProperties": false });
        if !required.is_empty() {
            table["required"] = required.into();
        }
        self.or_setting(table)
    }

    /// A table whose `type` says which keys it has. Any other `type` is a pack's own, and may have any.
    pub fn typed(self, shared: &[Field], kinds: Vec<Kind>) -> Value {
        let names = Vec::from_iter(kinds.iter().map(|kind| kind.name));
        let other = json!({
            "type": "object",
            "properties": { "type": { "type": "string", "not": { "enum": names } } },
            "required": ["type"],
        });
        let known = kinds.into_iter().map(|Kind { name, about, fields, required }| {
            let fields =
                [("type", json!({ "enum": [name] }), about)].into_iter().chain(shared.to_vec()).chain(fields);
            Self::PLAIN.table(fields, &[&["type"], required].concat())
        });
        self.or_setting(any_of(known.chain([other])))
    }
}

/// One `type` of trigger, modifier or action.
pub(super) struct Kind {
    name: &'static str,
    about: &'static str,
    fields: Vec<Field>,
    required: &'static [&'static str],
}

impl Kind {
    pub fn new(name: &'static str, about: &'static str, fields: impl IntoIterator<Item = Field>) -> Self {
        Self { name, about, fields: fields.into_iter().collect(), required: &[] }
    }

    pub fn requiring(self, required: &'static [&'static str]) -> Self {
        Self { required, ..self }
    }
}

pub(super) fn text() -> Value {
    json!({ "type": "string" })
}

pub(super) fn any_of(choices: impl IntoIterator<Item = Value>) -> Value {
    json!({ "anyOf": Vec::from_iter(choices) })
}
