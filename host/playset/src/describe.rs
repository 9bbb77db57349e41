//! What a pack can use in one game.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use playset_core::{Name, Value, printable};
use semver::Version;
use serde::Serialize;

use crate::Host;

/// The keys of definitions and actions that hold tags.
const TAG_KEYS: [&str; 13] = [
    "tags",
    "grants_tags",
    "requires",
    "blocked_by",
    "ongoing_requires",
    "ongoing_blocked_by",
    "source_requires",
    "source_blocked_by",
    "target_requires",
    "target_blocked_by",
    "removes",
    "blocks",
    "cancels",
];

/// The services, action kinds, components, actor classes and tags that a pack can use, each by name.
/// `Display` gives them as text that is safe to print.
///
/// ```
/// use playset::Host;
///
/// let armour = r#"
///     name = "armour"
///     version = "1.0.0"
///     actions = [{ type = "add_abilities", target = "Pawn.Guard", tags = ["Armoured"] }]
/// "#;
/// let found = Host::builder().classes(["Door"]).manifest(armour).build()?.describe();
/// assert!(found.classes["Door"].in_game);
/// assert!(found.tags["Armoured"].sources.contains("armour"));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// For a manifest's `[uses]`.
    pub services: BTreeMap<String, Described>,
    /// For the `type` of an action.
    pub actions: BTreeMap<String, Described>,
    /// For `add_components`.
    pub components: BTreeMap<String, Described>,
    /// For the `target` of an action.
    pub classes: BTreeMap<String, Described>,
    /// For abilities and effects.
    pub tags: BTreeMap<String, Described>,
}

/// One thing of a [`Description`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// Whether the game's own program brings it.
    pub in_game: bool,
    /// The packs that provide a service or an action kind. For the rest, the packs, experiences and action sets
    /// that name it.
    pub sources: BTreeSet<String>,
    /// The newest version of a service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    /// The JSON Schema of an action kind or a component whose type is in the game's own program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Where a file uses an action kind or a component, as `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

impl Host {
    /// What the game and its packs offer to a pack. It runs no pack code, so it lacks a class, tag or component
    /// that only a pack's code names.
    pub fn describe(&self) -> Description {
        let mut found = Description::default();
        for (&name, version) in &self.provided().services {
            in_game(&mut found.services, name).version = Some(version.clone());
        }
        for &name in &self.provided().actions {
            in_game(&mut found.actions, name).schema =
                self.0.vocabulary.actions.get(name.as_str()).map(|schema| schema());
        }
        for component in self.component_types() {
            in_game(&mut found.components, component.name()).schema = Some(component.schema());
        }
        for class in self.0.vocabulary.classes.iter().copied().chain(["Pawn".into(), "Controller".into()]) {
            in_game(&mut found.classes, class);
        }
        for &tag in &self.0.vocabulary.tags {
            in_game(&mut found.tags, tag);
        }

        let catalog = self.catalog();
        for pack in catalog.packs() {
            for (name, version) in &pack.provides.services {
                let service = named_by(&mut found.services, name.as_str(), pack.name);
                service.version = service.version.take().max(Some(version.clone()));
            }
            for name in &pack.provides.actions {
                named_by(&mut found.actions, name.as_str(), pack.name);
            }
        }
        let packs = catalog.packs().map(|pack| (pack.name, &pack.origin));
        let modes = catalog.experiences().map(|mode| (mode.name, &mode.origin));
        let sets = catalog.action_sets().map(|set| (set.name, &set.origin));
        for (source, file) in packs.chain(modes).chain(sets) {
            found.read(source, file);
        }
        found
    }
}

impl Description {
    fn read(&mut self, source: Name, file: &playset_catalog::Origin) {
        let Some(root) = file.value() else { return };
        if let Some(class) = literal(&root["pawn"]) {
            named_by(&mut self.classes, class, source);
        }
        for (index, action) in root["actions"].as_array().into_iter().flatten().enumerate() {
            let origin = file.child("actions").child(index);
            let place = || format!("{}:{}", origin.file(), origin.line());
            if let Some(kind) = literal(&action["type"]).and_then(|kind| self.actions.get_mut(kind)) {
                kind.example.get_or_insert_with(place);
            }
            for class in [&action["target"], &action["class"]].into_iter().filter_map(literal) {
                named_by(&mut self.classes, class, source);
            }
            for name in action["components"].as_object().into_iter().flat_map(|table| table.keys()) {
                named_by(&mut self.components, name, source).example.get_or_insert_with(place);
            }
        }
        for section in ["actions", "abilities", "effects", "ability_sets"] {
            self.read_tags(source, &root[section]);
        }
    }

    fn read_tags(&mut self, source: Name, value: &Value) {
        for item in value.as_array().into_iter().flatten() {
            self.read_tags(source, item);
        }
        for (key, inner) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "components") {
            match inner.as_array().filter(|_| TAG_KEYS.contains(&key.as_str())) {
                Some(tags) => {
                    for tag in tags.iter().filter_map(literal) {
                        named_by(&mut self.tags, tag, source);
                    }
                }
                None => self.read_tags(source, inner),
            }
        }
    }
}

/// Text that is not the name of a setting.
fn literal(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.starts_with('$'))
}

fn in_game(things: &mut BTreeMap<String, Described>, name: Name) -> &mut Described {
    let thing = things.entry(name.to_string()).or_default();
    thing.in_game = true;
    thing
}

fn named_by<'a>(things: &'a mut BTreeMap<String, Described>, name: &str, source: Name) -> &'a mut Described {
    let thing = things.entry(name.to_owned()).or_default();
    thing.sources.insert(source.to_string());
    thing
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (title, things) in [
            ("Services", &self.services),
            ("Action kinds", &self.actions),
            ("Components", &self.components),
            ("Actor classes", &self.classes),
            ("Tags", &self.tags),
        ] {
            lines.push(if things.is_empty() { format!("{title}: none") } else { title.to_owned() });
            for (name, thing) in things {
                let name = thing.version.as_ref().map_or_else(|| name.clone(), |own| format!("{name} {own}"));
                let sources = thing.sources.iter().map(String::as_str);
                let from = Vec::from_iter(thing.in_game.then_some("the game").into_iter().chain(sources));
                lines.push(format!("  {name:<24}  {}", from.join(", ")).trim_end().to_owned());
                lines.extend(thing.schema.iter().map(|schema| format!("      {}", outline(schema))));
                lines.extend(thing.example.iter().map(|place| format!("      as in {place}")));
            }
        }
        let lines = Vec::from_iter(lines.iter().map(|line| printable(line).replace('\n', "\\n")));
        f.write_str(&lines.join("\n"))
    }
}

/// A schema on one line, such as `{ class: text, count?: integer }`.
fn outline(schema: &Value) -> String {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let choices = Vec::from_iter(list("anyOf").map(outline).chain(list("enum").map(Value::to_string)));
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (_, Some(fields)) => {
            let fields = Vec::from_iter(fields.iter().map(|(key, field)| {
                let mark = if list("required").any(|required| required == key) { "" } else { "?" };
                format!("{key}{mark}: {}", outline(field))
            }));
            format!("{{ {} }}", fields.join(", "))
        }
        (Some("object"), _) => format!("{{ NAME: {} }}", outline(&schema["additionalProperties"])),
        (Some("array"), _) => match schema["maxItems"].as_u64() {
            Some(count) => format!("[{}; {count}]", outline(&schema["items"][0])),
            None => format!("[{}]", outline(&schema["items"])),
        },
        (Some("string"), _) => "text".to_owned(),
        (Some(plain), _) => plain.to_owned(),
        (None, _) if choices.is_empty() => "any".to_owned(),
        (None, _) => choices.join(" | "),
    }
}
