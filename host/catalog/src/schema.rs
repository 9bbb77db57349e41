//! JSON Schemas (draft 7) of a game's files, from the functions that read them.
//!
//! A schema knows no other file, so it takes any name, and any keys for a `type` that it does not know.

use std::collections::BTreeMap;

use playset_core::{DefinitionKind, Value};
use playset_reader::{Kind, describe};
use serde_json::json;

use crate::experience::{ActionSet, Experience};
use crate::outline::describe_file;
use crate::overrides::Overrides;
use crate::pack::{Pack, read_side};

/// Stands in each schema, which tells it from somebody's own file.
pub const SCHEMA_MARK: &str = "Written by `playset schema`";

/// The schemas by file name, for a game that has these kinds of action. `extend` may add to the schema of
/// one action.
pub fn schemas(actions: &[Kind<()>], extend: impl FnOnce(&mut Value)) -> BTreeMap<&'static str, Value> {
    let mut action = describe(|action| action.typed(actions, read_side, |_, _| ()));
    extend(&mut action);
    let with_actions = |mut schema: Value| {
        schema["properties"]["actions"]["items"] = action.clone();
        schema
    };
    let mut feature = with_actions(describe_file(Pack::read_table));
    for kind in DefinitionKind::ALL {
        allow_settings(&mut feature["properties"][kind.section()]["additionalProperties"]);
    }
    allow_text_inside(&mut feature["properties"]["actions"]["items"], SETTING);
    for key in ["multiply", "append"] {
        allow_settings(
            &mut feature["properties"]["patches"]["items"]["properties"][key]["additionalProperties"],
        );
    }
    let experience = describe_file(|table, file| Experience::read("".into(), table, file, &BTreeMap::new()));
    let set = describe_file(|table, file| ActionSet::read("".into(), table, file));
    let all = [
        ("feature.json", "Playset feature pack", feature),
        ("experience.json", "Playset experience", with_actions(experience)),
        ("action_set.json", "Playset action set", with_actions(set)),
        ("overrides.json", "Playset overrides", describe_file(Overrides::read)),
    ];
    BTreeMap::from_iter(all.map(|(file, title, mut schema)| {
        allow_options(&mut schema);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["$comment"] = SCHEMA_MARK.into();
        schema["title"] = title.into();
        (file, schema)
    }))
}

const SETTING: &str = r"^\$settings\.";

/// Lets each key of a trigger or a modifier be `"$player.NAME"`, as well as a setting where it can be one.
fn allow_options(file: &mut Value) {
    const ACTION: &str = "/properties/input_actions/additionalProperties";
    const MAPPING: &str = "/properties/input_contexts/additionalProperties/properties/mappings/items";
    for (holder, list) in [ACTION, MAPPING].into_iter().flat_map(|it| [(it, "modifiers"), (it, "triggers")]) {
        if let Some(stage) = file.pointer_mut(&format!("{holder}/properties/{list}/items")) {
            allow_text_inside(stage, r"^\$(player|settings)\.");
        }
    }
}

/// Lets a value, and each part of it, be `"$settings.NAME"`.
fn allow_settings(schema: &mut Value) {
    allow_text(schema, SETTING);
}

fn allow_text(schema: &mut Value, pattern: &str) {
    allow_text_inside(schema, pattern);
    if schema.get("pattern").is_some_and(|own| own == SETTING) {
        schema["pattern"] = pattern.into();
        return;
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    let setting = json!({ "type": "string", "pattern": pattern });
    if let Some(Value::Array(forms)) = keywords.get_mut("anyOf") {
        forms.push(setting);
    } else if let Some(words) = keywords.remove("enum") {
        keywords.insert("anyOf".to_owned(), json!([{ "enum": words }, setting]));
    } else if let Some(kind) = keywords.get_mut("type").filter(|kind| *kind != "string") {
        // With `anyOf`, an editor could say no more than that the whole table fits no choice.
        *kind = json!([kind, "string"]);
        keywords.insert("pattern".to_owned(), pattern.into());
    }
}

fn allow_text_inside(schema: &mut Value, pattern: &str) {
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("items", Value::Array(places)) => places.iter_mut().for_each(|it| allow_text(it, pattern)),
            ("items" | "additionalProperties", inner) => allow_text(inner, pattern),
            ("properties", Value::Object(keys)) => {
                for (_, key) in keys.iter_mut().filter(|(name, _)| *name != "type") {
                    allow_text(key, pattern);
                }
            }
            ("anyOf", Value::Array(forms)) => forms.iter_mut().for_each(|it| allow_text_inside(it, pattern)),
            _ => {}
        }
    }
}
