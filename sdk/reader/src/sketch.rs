//! The JSON Schema (draft 7) of one value, as it is put together.

use std::cell::RefCell;

use serde_json::{Map, Value, json};

/// What has been asked of one value so far.
#[derive(Default)]
pub(crate) struct Sketch {
    forms: RefCell<Vec<Value>>,
    keywords: RefCell<Map<String, Value>>,
}

impl Sketch {
    /// Adds one more form that the value may have.
    pub fn allow(&self, form: Value) {
        self.forms.borrow_mut().push(form);
    }

    /// Adds keywords to the newest form.
    pub fn narrow(&self, keyword: &str, rule: Value) {
        if let Some(form) = self.forms.borrow_mut().last_mut() {
            form[keyword] = rule;
        }
    }

    /// Adds a keyword that holds for every form.
    pub fn note(&self, keyword: &str, value: Value) {
        self.keywords.borrow_mut().insert(keyword.to_owned(), value);
    }

    pub fn finish(&self) -> Value {
        let mut forms = self.forms.take();
        let mut schema = match forms.len() {
            0 => json!({}),
            1 => forms.remove(0),
            _ => json!({ "anyOf": forms }),
        };
        for (keyword, value) in self.keywords.take() {
            schema[keyword] = value;
        }
        if let (Some(about), Some(default)) =
            (schema.get("description").and_then(Value::as_str), schema.get("default"))
        {
            schema["description"] = format!("{about}. Default: {default}").into();
        }
        schema
    }
}
