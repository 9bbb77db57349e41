//! JSON Schemas (draft 7) of a game's TOML files.
//!
//! They help an editor; `playset check` has the last word. A schema knows no other file, so it takes any name,
//! and any keys for a `type` that it does not know.

mod abilities;
mod actions;
mod input;
mod shape;
#[cfg(test)]
mod tests;

use playset_catalog::FORMAT;
use serde_json::{Value, json};

use self::shape::{Field, Shapes, any_of, text};
use playset_packaging::Files;

/// Where a game keeps them.
pub(crate) const FOLDER: &str = ".playset/schemas";
/// Stands in each, which tells it from somebody's own file.
pub(crate) const MARK: &str = "Written by `playset schema`";

/// The schemas by file name.
pub(crate) fn files() -> Files {
    let all = [
        ("feature", feature()),
        ("experience", mode(true)),
        ("action_set", mode(false)),
        ("overrides", overrides()),
    ];
    all.into_iter().map(|(name, schema)| (format!("{name}.json"), format!("{schema:#}\n").into())).collect()
}

fn feature() -> Value {
    let s = Shapes::PLAIN;
    let needs = |optional: Option<Field>| {
        let fields = [("version", requirement(), "The versions that are meant")].into_iter().chain(optional);
        s.map(any_of([requirement(), s.table(fields, &[])]))
    };
    let optional = || Some(("optional", s.flag(), "Whether the pack can do without it"));
    let provides = [
        ("actions", s.names(), "Kinds of action"),
        ("triggers", s.names(), "Kinds of input trigger"),
        ("modifiers", s.names(), "Kinds of input modifier"),
        ("targeters", s.names(), "Kinds of targeter"),
        ("services", s.map(text()), "Services, with their versions"),
    ];
    let own = [
        ("name", text(), "Letters, digits, _ and -"),
        ("version", version(), "Three numbers, as in 1.2.0"),
        ("description", text(), "What the pack is for"),
        ("library", text(), "The library's plain name, never a path. Leave it out for a data pack"),
        ("side", s.choice(&["both", "server", "client"]), "Where it runs in a network game"),
        ("exclusive", s.names(), "Slots. A world has at most one feature in each"),
        ("dependencies", needs(optional()), "Features that it needs or can use"),
        ("conflicts", needs(None), "Features that it cannot run beside"),
        ("uses", needs(optional()), "Services that it calls"),
        ("provides", s.table(provides, &[]), "What its code brings"),
        ("settings", s.map(json!({})), "Defaults that a mode may override. Use one as \"$settings.NAME\""),
    ];
    with_definitions("Playset feature pack", own, &["name", "version"], Shapes::WITH_SETTINGS)
}

fn mode(is_experience: bool) -> Value {
    let s = Shapes::PLAIN;
    let wanted = [
        ("version", requirement(), "The versions that are meant"),
        ("settings", s.map(json!({})), "Overrides of the pack's settings"),
    ];
    let features = any_of([s.names(), s.map(any_of([requirement(), s.table(wanted, &[])]))]);
    let mut own = vec![
        ("title", text(), "Its name for players"),
        ("description", text(), "What it is about"),
        ("features", features, "A list of names, or a table of versions and settings"),
    ];
    if is_experience {
        own.push(("pawn", text(), "Each player gets a pawn of this class"));
        own.push(("action_sets", s.names(), "Files in experiences/sets/, without .toml"));
    }
    with_definitions(if is_experience { "Playset experience" } else { "Playset action set" }, own, &[], s)
}

fn overrides() -> Value {
    let s = Shapes::PLAIN;
    let own = [
        ("blocks", s.names(), "Features that every mode loads without"),
        ("pins", s.map(version()), "Features whose version is fixed"),
    ];
    document("Playset overrides", own, &[])
}

fn with_definitions(
    title: &str,
    own: impl IntoIterator<Item = Field>,
    required: &[&str],
    s: Shapes,
) -> Value {
    let plain = Shapes::PLAIN;
    let shared = [
        ("input_actions", plain.map(input::action(s)), "What a player can do, whatever the key"),
        ("input_contexts", plain.map(input::context(s)), "Sets of mappings from keys to actions"),
        ("effects", plain.map(abilities::effect(s)), "Changes of attributes and tags"),
        ("abilities", plain.map(abilities::ability(s)), "What an actor can do"),
        ("ability_sets", plain.map(s.table(abilities::set(s), &[])), "What is granted together"),
        ("actions", plain.list(actions::action(s)), "What this file does to the world, in order"),
    ];
    let mut schema = document(title, own.into_iter().chain(shared), required);
    schema["definitions"] = json!({ "trigger": input::trigger(s), "modifier": input::modifier(s) });
    schema
}

fn document(title: &str, fields: impl IntoIterator<Item = Field>, required: &[&str]) -> Value {
    let format = (
        "format",
        json!({ "type": "integer", "minimum": 1, "maximum": FORMAT }),
        "The file format's version",
    );
    let mut schema = Shapes::PLAIN.table(fields.into_iter().chain([format]), required);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["$comment"] = MARK.into();
    schema["title"] = title.into();
    schema
}

fn version() -> Value {
    json!({ "type": "string", "pattern": r"^[0-9]+\.[0-9]+\.[0-9]+([-+].+)?$" })
}

fn requirement() -> Value {
    json!({ "type": "string", "description": "As Cargo reads it: \"1.2\", \"=1.2.3\" or \"*\"" })
}
