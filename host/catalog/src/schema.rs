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
    allow_settings_inside(&mut feature["properties"]["actions"]["items"]);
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
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["$comment"] = SCHEMA_MARK.into();
        schema["title"] = title.into();
        (file, schema)
    }))
}

/// Lets a value, and each part of it, be `"$settings.NAME"`.
fn allow_settings(schema: &mut Value) {
    const SETTING: &str = r"^\$settings\.";
    allow_settings_inside(schema);
    let Some(keywords) = schema.as_object_mut() else { return };
    let setting = json!({ "type": "string", "pattern": SETTING });
    if let Some(Value::Array(forms)) = keywords.get_mut("anyOf") {
        forms.push(setting);
    } else if let Some(words) = keywords.remove("enum") {
        keywords.insert("anyOf".to_owned(), json!([{ "enum": words }, setting]));
    } else if let Some(kind) = keywords.get_mut("type").filter(|kind| *kind != "string") {
        // With `anyOf`, an editor could say no more than that the whole table fits no choice.
        *kind = json!([kind, "string"]);
        keywords.insert("pattern".to_owned(), SETTING.into());
    }
}

fn allow_settings_inside(schema: &mut Value) {
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("items", Value::Array(places)) => places.iter_mut().for_each(allow_settings),
            ("items" | "additionalProperties", inner) => allow_settings(inner),
            ("properties", Value::Object(keys)) => {
                for (_, key) in keys.iter_mut().filter(|(name, _)| *name != "type") {
                    allow_settings(key);
                }
            }
            ("anyOf", Value::Array(forms)) => forms.iter_mut().for_each(allow_settings_inside),
            _ => {}
        }
    }
}
