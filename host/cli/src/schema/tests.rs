//! Holds the schemas against the real readers, so that neither can change alone.

use std::collections::BTreeSet;

use playset::Host;
use playset::input::{BUILTIN_MODIFIERS, BUILTIN_TRIGGERS};
use playset_catalog::check;
use regex_lite::Regex;

use super::*;
use crate::scaffold::{self, FeatureName, Link};

/// A manifest with every key that the schema knows.
const EVERY_KEY: &str = include_str!("every_key.toml");

/// Validates by the keywords that the schemas use. A full validator would double this crate's dependencies.
fn fits(root: &Value, schema: &Value, value: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let entries = || value.as_object().into_iter().flatten();
    schema.as_object().map_or(schema == true, |keywords| {
        keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
            "$schema" | "$comment" | "title" | "description" | "definitions" => true,
            "$ref" => fits(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "anyOf" => rule.as_array().unwrap().iter().any(|choice| fits(root, choice, value)),
            "not" => !fits(root, rule, value),
            "enum" => list(rule).contains(value),
            "minimum" => value.as_f64().is_none_or(|number| Some(number) >= rule.as_f64()),
            "maximum" => value.as_f64().is_none_or(|number| Some(number) <= rule.as_f64()),
            "pattern" => {
                value.as_str().is_none_or(|text| Regex::new(rule.as_str().unwrap()).unwrap().is_match(text))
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

fn validates(schema: &Value, text: &str) -> bool {
    fits(schema, schema, &toml::from_str(text).unwrap())
}

#[test]
fn every_file_of_the_sample_and_the_scaffolds_validates() {
    let (feature, experience, set) = (feature(), mode(true), mode(false));
    let name = FeatureName::parse("double-jump", true).unwrap();
    let games = [true, false].map(|sample| scaffold::game(sample).unwrap().0);
    let packs = [None, Some(Link::Patched)].map(|link| scaffold::feature(&name, "G", link).unwrap());
    let mut checked = 0;
    for (path, bytes) in games.into_iter().chain(packs).flatten() {
        let schema = match path {
            _ if path.ends_with("feature.toml") => &feature,
            _ if path.starts_with("experiences/sets/") => &set,
            _ if path.starts_with("experiences/") => &experience,
            _ => continue,
        };
        assert!(validates(schema, str::from_utf8(&bytes).unwrap()), "{path}");
        checked += 1;
    }
    assert!(checked > 20, "{checked}");
    assert!(validates(&overrides(), "format = 1\nblocks = ['a']\npins.b = '1.0.0'"));
}

#[test]
fn typos_do_not_validate() {
    let feature = feature();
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
        "actions = [{ target = 'Pawn' }]",
    ] {
        assert!(!manifest(typo), "{typo}");
    }
    assert!(!validates(&mode(true), "abilities.a.cooldown = '$settings.a'"));
    assert!(!validates(&mode(false), "pawn = 'Pawn'"));
    assert!(!validates(&overrides(), "pins.a = '1'"));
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
    keys(&feature(), Some("properties"), &mut offered);
    keys(&toml::from_str(EVERY_KEY).unwrap(), None, &mut used);
    assert_eq!(Vec::from_iter(offered.difference(&used)), ["library"]);
    assert!(validates(&feature(), EVERY_KEY));

    let host = Host::builder().manifest(EVERY_KEY).build().unwrap();
    let mut provided = host.provided().clone();
    provided.targeters.insert("cone".into());
    let found = check(&host.catalog(), &provided);
    assert!(!found.has_errors(), "{found}");
}

#[test]
fn the_schema_knows_every_stock_kind() {
    let kinds = |schema: Value| {
        let choices = schema["anyOf"].as_array().unwrap().iter();
        BTreeSet::from_iter(
            choices.filter_map(|kind| Some(kind["properties"]["type"]["enum"][0].as_str()?.to_owned())),
        )
    };
    let set = |names: &[&str]| BTreeSet::from_iter(names.iter().map(|&name| name.to_owned()));
    assert_eq!(kinds(input::trigger(Shapes::PLAIN)), set(BUILTIN_TRIGGERS));
    assert_eq!(kinds(input::modifier(Shapes::PLAIN)), set(BUILTIN_MODIFIERS));
    let host = Host::builder().build().unwrap();
    let stock = host.provided().actions.iter().map(ToString::to_string);
    assert_eq!(kinds(actions::action(Shapes::PLAIN)), stock.collect());
}
