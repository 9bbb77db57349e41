//! What editors know about a game's files.

use std::collections::BTreeMap;

use playset_core::Value;
use serde_json::json;

use crate::Host;

/// JSON Schemas (draft 7) of manifests, experiences, action sets and `overrides.toml`, by file name. They
/// help an editor; [`Host::check`](crate::Host::check) has the last word.
///
/// ```
/// assert_eq!(playset::schemas()["feature.json"]["required"][0], "name");
/// ```
#[doc(hidden)]
pub fn schemas() -> BTreeMap<&'static str, Value> {
    playset_catalog::schemas(playset_stock::KEYS, |_| {})
}

impl Host {
    /// The [`schemas`] of this game, which know the keys of its own action kinds and components too.
    pub fn schemas(&self) -> BTreeMap<&'static str, Value> {
        playset_catalog::schemas(playset_stock::KEYS, |action| {
            let Some(forms) = action["anyOf"].as_array_mut() else { return };
            if let Some(form) = forms.iter_mut().find(|form| is_of_kind(form, "add_components")) {
                for component in self.component_types() {
                    form["properties"]["components"]["properties"][component.name().as_str()] =
                        component.schema();
                }
            }
            for (name, schema) in &self.0.vocabulary.actions {
                add_kind(forms, name, &schema());
            }
        })
    }
}

fn is_of_kind(form: &Value, name: &str) -> bool {
    form["properties"]["type"]["enum"] == json!([name])
}

/// The last of the `forms` of an action is that of every kind which has none of its own.
fn add_kind(forms: &mut Vec<Value>, name: &str, keys: &Value) {
    // It replaces a stock kind of that name.
    forms.retain(|form| !is_of_kind(form, name));
    let Some(others) = forms.last_mut() else { return };
    let mut form = others.clone();
    if let Some(known) = others["properties"]["type"]["not"]["enum"].as_array_mut() {
        known.push(name.into());
    }
    form["properties"]["type"] = json!({ "enum": [name], "description": "A kind that this game brings" });
    if let Some(fields) = keys["properties"].as_object() {
        for (key, field) in fields {
            form["properties"][key] = field.clone();
        }
        let required = keys["required"].as_array().into_iter().flatten().cloned();
        form["required"] = [json!("type")].into_iter().chain(required).collect();
        form["additionalProperties"] = false.into();
    }
    forms.insert(0, form);
}
