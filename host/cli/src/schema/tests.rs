//! The schemas take what Playset takes, and refuse typos.

use std::collections::BTreeSet;

use playset::Host;
use playset::input::CustomKind;
use playset_catalog::check;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::scaffold::feature::Feature;
use crate::scaffold::game::{Kind, game};
use crate::scaffold::{FeatureName, Sdk};

/// A manifest with every key that the schema knows.
const EVERY_KEY: &str = include_str!("every_key.toml");

/// Validates by the keywords that the schemas use. A full validator would double this crate's dependencies.
fn fits(root: &Value, schema: &Value, value: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let entries = || value.as_object().into_iter().flatten();
    schema.as_object().map_or(schema == true, |keywords| {
        keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
            "$schema" | "$comment" | "title" | "description" | "default" => true,
            "$ref" => fits(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "anyOf" => rule.as_array().unwrap().iter().any(|choice| fits(root, choice, value)),
            "not" => !fits(root, rule, value),
            "enum" => list(rule).contains(value),
            "minimum" => value.as_f64().is_none_or(|number| Some(number) >= rule.as_f64()),
            "maximum" => value.as_f64().is_none_or(|number| Some(number) <= rule.as_f64()),
            "pattern" => {
                value.as_str().is_none_or(|text| Regex::new(rule.as_str().unwrap()).unwrap().is_match(text))
            }
            "minItems" => value.as_array().is_none_or(|items| Some(items.len() as u64) >= rule.as_u64()),
            "maxItems" => value.as_array().is_none_or(|items| Some(items.len() as u64) <= rule.as_u64()),
            "items" if rule.is_array() => {
                list(rule).iter().zip(list(value)).all(|(rule, item)| fits(root, rule, &item))
            }
            "items" => list(value).iter().all(|item| fits(root, rule, item)),
            "required" => {
                !value.is_object() || list(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some())
            }
            "properties" => {
                entries().all(|(key, item)| rule.get(key).is_none_or(|rule| fits(root, rule, item)))
            }
            "additionalProperties" => {
                entries().all(|(key, item)| schema["properties"].get(key).is_some() || fits(root, rule, item))
            }
            "type" if rule.is_array() => {
                list(rule).iter().any(|kind| fits(root, &json!({ "type": kind }), value))
            }
            "type" => match rule.as_str().unwrap() {
                "object" => value.is_object(),
                "array" => value.is_array(),
                "string" => value.is_string(),
                "boolean" => value.is_boolean(),
                "number" => value.is_number(),
                "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
                other => panic!("unknown type {other}"),
            },
            other => panic!("unknown keyword {other}"),
        })
    })
}

fn schema(name: &str) -> Value {
    playset::schemas().remove(&*format!("{name}.json")).unwrap()
}

fn validates(schema: &Value, text: &str) -> bool {
    fits(schema, schema, &toml::from_str(text).unwrap())
}

#[test]
fn every_file_of_the_sample_and_the_scaffolds_validates() {
    let (feature, experience, set) = (schema("feature"), schema("experience"), schema("action_set"));
    let name = FeatureName::parse("double-jump", true).unwrap();
    let games = [Kind::Starter, Kind::Sample].map(|kind| game(kind, "demo", &Sdk::default()).unwrap().files);
    let (root, catalog) = (tempfile::tempdir().unwrap(), playset_catalog::Catalog::empty());
    let code = Feature::code(root.path(), &catalog, &name, &[]).unwrap();
    let packs = [Feature::data(&catalog, &name).files, code.files];
    let mut checked = 0;
    for (path, bytes) in games.into_iter().chain(packs).flatten() {
        let wanted = match path {
            _ if path.ends_with("feature.toml") => &feature,
            _ if path.starts_with("experiences/sets/") => &set,
            _ if path.starts_with("experiences/") => &experience,
            _ => continue,
        };
        assert!(validates(wanted, str::from_utf8(&bytes).unwrap()), "{path}");
        checked += 1;
    }
    assert!(checked > 20, "{checked}");
    assert!(validates(&schema("overrides"), "format = 1\nblocks = ['a']\npins.b = '1.0.0'"));
}

#[test]
fn typos_do_not_validate() {
    let feature = schema("feature");
    let manifest = |rest: &str| validates(&feature, &format!("name = 'a'\nversion = '1.0.0'\n{rest}"));
    assert!(manifest("abilities.a.cooldown = '$settings.a'\nactions = [{ type = 'own', anything = 1 }]"));
    assert!(manifest("input_contexts.a.mappings = [{ action = 'A', key = 'leftSHIFT' }]"));
    for typo in [
        "descripton = ''",
        "format = 2",
        "side = '$settings.side'",
        "dependencies.b = { optinal = true }",
        "abilities.a.cooldwn = 1",
        "abilities.a.cooldown = '$setings.a'",
        "abilities.a.cooldown = -1",
        "effects.a.duration = 'forever'",
        "input_actions.A.triggers = [{ type = 'hold', tme = 1 }]",
        "input_contexts.a.mappings = [{ action = 'A', key = 'Spcae' }]",
        "actions = [{ type = 'add_input_config', target = 'Pawn', contxt = 'a' }]",
        "actions = [{ type = 'add_abilities', target = 'Pawn', attributes.A = { vaule = 1 } }]",
        "actions = [{ target = 'Pawn' }]",
        "patches = [{ pack = 'b', mutliply = {} }]",
        "patches = [{ pack = 'b', multiply.'settings.a' = 'twice' }]",
    ] {
        assert!(!manifest(typo), "{typo}");
    }
    assert!(!validates(&schema("experience"), "abilities.a.cooldown = '$settings.a'"));
    assert!(!validates(&schema("action_set"), "pawn = 'Pawn'"));
    assert!(!validates(&schema("overrides"), "pins.a = '1'"));
}

/// The keys of every table in a value, or with `under` only of the tables that stand under that key.
fn keys(value: &Value, under: Option<&str>, found: &mut BTreeSet<String>) {
    if let Some(table) = under.map_or(Some(value), |key| value.get(key)).and_then(Value::as_object) {
        found.extend(table.keys().cloned());
    }
    let inner = value.as_object().into_iter().flat_map(|table| table.values());
    inner.chain(value.as_array().into_iter().flatten()).for_each(|inner| keys(inner, under, found));
}

#[test]
fn playset_reads_every_key_that_the_schema_offers() {
    let (mut offered, mut used) = (BTreeSet::new(), BTreeSet::new());
    keys(&schema("feature"), Some("properties"), &mut offered);
    keys(&toml::from_str(EVERY_KEY).unwrap(), None, &mut used);
    assert_eq!(Vec::from_iter(offered.difference(&used)), ["library"]);
    assert!(validates(&schema("feature"), EVERY_KEY));

    let host = Host::builder().manifest(EVERY_KEY).build().unwrap();
    let mut provided = host.provided().clone();
    provided.targeters.insert("cone".into());
    let found = check(&host.catalog(), &provided);
    assert!(!found.has_errors(), "{found}");
}

#[test]
fn the_schema_knows_every_stock_kind() {
    let kinds = |list: &Value| {
        let choices = list["items"]["anyOf"].as_array().unwrap().iter();
        BTreeSet::from_iter(
            choices.filter_map(|kind| Some(kind["properties"]["type"]["enum"][0].as_str()?.to_owned())),
        )
    };
    let set = |names: &[&str]| BTreeSet::from_iter(names.iter().map(|&name| name.to_owned()));
    let keys = &schema("feature")["properties"];
    let action = &keys["input_actions"]["additionalProperties"]["properties"];
    assert_eq!(kinds(&action["triggers"]), set(&CustomKind::Trigger.builtin()));
    assert_eq!(kinds(&action["modifiers"]), set(&CustomKind::Modifier.builtin()));
    let host = Host::builder().build().unwrap();
    let stock = host.provided().actions.iter().map(ToString::to_string);
    assert_eq!(kinds(&keys["actions"]), stock.collect());
}

#[test]
fn a_games_own_kinds_and_components_are_in_its_schemas() {
    #[derive(serde::Deserialize)]
    #[expect(dead_code)]
    struct Door {
        width: f32,
        color: Option<[u8; 3]>,
    }
    impl playset::sdk::GameFeatureAction for Door {}

    let host = playset::Host::builder().action::<Door>("add_door").component::<Door>("Door").build().unwrap();
    let feature = host.schemas().remove("feature.json").unwrap();
    let action =
        |keys: &str| validates(&feature, &format!("name = 'a'\nversion = '1.0.0'\n[[actions]]\n{keys}"));
    for kind in [
        "type = 'add_door'\nside = 'server'\n",
        "type = 'add_components'\ntarget = 'Pawn'\n[actions.components.Door]\n",
    ] {
        for sound in ["width = 1", "width = '$settings.width'\ncolor = ['$settings.red', 2, 3]"] {
            assert!(action(&format!("{kind}{sound}")), "{kind}{sound}");
        }
        for typo in ["", "width = 1\ncolr = [1, 2, 3]", "width = 'wide'", "width = 1\ncolor = [1, 2]"] {
            assert!(!action(&format!("{kind}{typo}")), "{kind}{typo}");
        }
    }
    assert!(action("type = 'of_a_pack'\nanything = 1"));
    assert!(host.describe().to_string().contains("{ color?: [integer; 3], width: number }"));
}
