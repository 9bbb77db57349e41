//! A copy of a manifest that is being changed. Each part keeps the place where it was written.

use std::fmt;

use playset_core::{Fault, Path, Step, Value, nearest, printable};
use serde_json::json;

use super::edit::Operation;
use super::path::{self, item_steps, sections, spell, spell_value};
use crate::document::{Document, MAX_DEPTH, Node};
use crate::origin::{Origin, SETTING};
use crate::outline::type_of;
use crate::settings::Substitution;

/// One value of a pack as a mode runs it. It displays as a line that a patch can have under `set`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackValue {
    /// The path by which a patch reaches it.
    pub path: String,
    /// The value, with settings filled in.
    pub value: Value,
    /// Where it was written: in the manifest, in a mode's settings, or in a patch.
    pub origin: Origin,
}

impl fmt::Display for PackValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!(
            "{} = {}",
            Value::from(self.path.as_str()),
            spell_value(&self.value)
        )))
    }
}

pub(super) struct Draft {
    document: Document,
    /// For items that are appended. Those that a list starts with have their index.
    next_id: u64,
}

impl Draft {
    pub fn new(manifest: &Origin) -> Self {
        let mut draft = Self { document: manifest.copy_document(), next_id: 1 << 32 };
        draft.add_sections();
        draft
    }

    /// A section that a manifest leaves out is there, and empty.
    fn add_sections(&mut self) {
        for section in sections() {
            if self.document.value.get(section).is_none() {
                self.document.value[section] = if section == "actions" { json!([]) } else { json!({}) };
                self.document.spans.entries.insert(section.to_owned(), Node::default());
            }
        }
    }

    pub fn finish(self) -> Origin {
        Origin::of(self.document)
    }

    pub fn settings(&self) -> &Value {
        &self.document.value["settings"]
    }

    pub fn find(&self, path: &str, operation: Operation) -> Result<Path, Fault> {
        path::find(&self.document.value, path, operation)
    }

    pub fn get(&self, path: &[Step]) -> Option<&Value> {
        descend(&self.document.value, path)
    }

    /// A form of a path that stays the same when items before it are removed.
    pub fn identity(&self, path: &[Step]) -> Vec<String> {
        let mut node = Some(&self.document.spans);
        Vec::from_iter(path.iter().map(|step| {
            node = node.and_then(|node| node.child(step));
            match step {
                Step::Key(key) => key.clone(),
                Step::Index(_) => node.map_or(0, |node| node.id).to_string(),
            }
        }))
    }

    pub fn set(&mut self, path: &[Step], value: &Value, at: &Origin) -> Result<(), Fault> {
        match path {
            [_] if value.is_object() || self.get(path).is_none_or(|old| type_of(old) != type_of(value)) => {
                return Err(whole_section(value));
            }
            [Step::Key(section), Step::Key(name)] if section != "settings" => {
                playset_core::Name::parse(name).map_err(Fault::new)?;
            }
            _ => {}
        }
        check_depth(path, value)?;
        self.put(path, stored(path, value), at.node_for(value));
        self.mark(path, at);
        Ok(())
    }

    /// Gives the product.
    pub fn multiply(&mut self, path: &[Step], factor: &Value, at: &Origin) -> Result<Value, Fault> {
        let old = self.get(path).unwrap_or(&Value::Null);
        if path.len() == 1 && factor.is_object() {
            return Err(whole_section(factor));
        }
        let factor = factor.as_f64().ok_or_else(|| {
            Fault::new(format!("the factor is {}", type_of(factor))).help("give a number, as in 1.5")
        })?;
        let number = old.as_f64().ok_or_else(|| {
            let help =
                if old.is_object() || old.is_array() { "go on to a number inside it" } else { "use `set`" };
            Fault::new(format!("it is {}, not a number", type_of(old))).help(help)
        })?;
        let product = match number * factor {
            product if !product.is_finite() => {
                let fault = Fault::new(format!("{number:e} times {factor:e} is not a finite number"));
                return Err(fault.help("give a smaller factor"));
            }
            // A count stays one: 100 times 1.1 is 110, though in binary it is a little more.
            product if !old.is_f64() && is_whole(product) => Value::from(product.round() as i64),
            product => Value::from(product),
        };
        self.put(path, product.clone(), at.node_for(&product));
        self.mark(path, at);
        Ok(product)
    }

    pub fn append(&mut self, path: &[Step], items: &Value, at: &Origin) -> Result<(), Fault> {
        if path.len() == 1 && self.get(path).is_some_and(Value::is_object) {
            return Err(whole_section(items));
        }
        check_depth(path, items)?;
        let next_id = &mut self.next_id;
        let (list, node) = match reach(&mut self.document, path) {
            Some((Value::Array(list), node)) => (list, node),
            other => {
                let found = other.map_or("nothing", |(value, _)| type_of(value));
                return Err(Fault::new(format!("it is {found}, not a list")).help("use `set`"));
            }
        };
        let Value::Array(new) = stored(path, items) else {
            return Err(
                Fault::new(format!("it takes a list of items, not {}", type_of(items))).help("put it in [ ]")
            );
        };
        list.extend(new);
        for item in at.node_for(items).items {
            node.items.push(Node { id: *next_id, ..item });
            *next_id += 1;
        }
        if path.len() > 1 {
            self.mark(path, at);
        }
        Ok(())
    }

    /// The paths were all found before any is removed.
    pub fn remove(&mut self, mut removals: Vec<(Path, &Origin)>) {
        // The deepest first, and a list from its end, so that no removal moves another.
        let order =
            |path: &Path| (path.len(), if let Some(&Step::Index(index)) = path.last() { index } else { 0 });
        removals.sort_by_key(|(path, _)| std::cmp::Reverse(order(path)));
        let mut done = rustc_hash::FxHashSet::default();
        for (path, at) in removals.into_iter().filter(|(path, _)| done.insert(format!("{path:?}"))) {
            let Some((last, outer)) = path.split_last() else { continue };
            match (reach(&mut self.document, outer), last) {
                (Some((Value::Array(items), node)), &Step::Index(index)) => {
                    items.remove(index);
                    node.items.remove(index);
                }
                (Some((Value::Object(table), node)), Step::Key(key)) => {
                    table.remove(key);
                    node.entries.remove(key);
                }
                _ => {}
            }
            // What lacks a removed setting, definition or action can stand anywhere in the file.
            let is_local = outer.len() >= 2 && !is_setting(outer);
            self.mark(if is_local { outer } else { &[] }, at);
            self.add_sections();
        }
    }

    /// Gives a setting the value that a mode's `settings` table has made of it.
    pub fn give_setting(&mut self, key: &str, value: &Value, at: &Origin) {
        self.give(&mut vec!["settings".into(), key.into()], value, at);
    }

    fn give(&mut self, path: &mut Path, value: &Value, at: &Origin) {
        let is_merged =
            self.get(path).and_then(Value::as_object).is_some_and(|defaults| !defaults.is_empty());
        let Some(given) = at.value().and_then(Value::as_object).filter(|_| is_merged) else {
            return self.put(path, value.clone(), at.node_for(value));
        };
        for key in given.keys() {
            path.push(key.as_str().into());
            self.give(path, &value[key], &at.child(key.as_str()));
            path.pop();
        }
    }

    /// Replaces each `"$settings.x"`. One that cannot be replaced stays, for linking to report.
    pub fn fill_in_settings(&mut self) {
        let (settings, places) = (self.settings().clone(), self.document.spans.entries["settings"].clone());
        let mut substitution = Substitution::new(Some(&settings));
        for section in sections().filter(|section| *section != "settings") {
            if let Some((value, node)) = reach(&mut self.document, &[section.into()]) {
                fill_in(value, node, &mut substitution, &places);
            }
        }
    }

    /// A warning, if this new key is nearly one of its neighbours.
    pub fn likely_typo(&self, path: &[Step]) -> Option<Fault> {
        let (Step::Key(key), outer) = path.split_last()? else { return None };
        let near = nearest(key, self.get(outer)?.as_object()?.keys().filter(|other| *other != key))?;
        Some(
            Fault::new(format!("this adds `{key}`, which is no setting of the pack"))
                .help(format!("did you mean `{near}`?")),
        )
    }

    pub fn into_values(self) -> Vec<PackValue> {
        let (manifest, mut values) = (self.finish(), Vec::new());
        for section in sections() {
            list_parts(section, &manifest.child(section), &mut values);
        }
        values
    }

    fn put(&mut self, path: &[Step], value: Value, node: Node) {
        if let Some((Step::Key(key), outer)) = path.split_last()
            && let Some((Value::Object(table), outer)) = reach(&mut self.document, outer)
        {
            table.entry(key).or_insert(Value::Null);
            outer.entries.entry(key.clone()).or_default();
        }
        if let Some((old, old_node)) = reach(&mut self.document, path) {
            *old = value;
            *old_node = Node { id: old_node.id, ..node };
        }
    }

    /// Has the faults of the setting, definition or action on this path mention the patch.
    fn mark(&mut self, path: &[Step], at: &Origin) {
        if let Some((_, node)) = reach(&mut self.document, &path[..path.len().min(2)]) {
            node.patches.push(at.spot());
        }
    }
}

pub(super) fn descend<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Index(index) => value.get(index),
        Step::Key(key) => value.get(key),
    })
}

fn reach<'d>(document: &'d mut Document, path: &[Step]) -> Option<(&'d mut Value, &'d mut Node)> {
    path.iter().try_fold((&mut document.value, &mut document.spans), |(value, node), step| match step {
        Step::Index(index) => value.get_mut(index).zip(node.items.get_mut(*index)),
        Step::Key(key) => value.get_mut(key).zip(node.entries.get_mut(key)),
    })
}

fn is_setting(path: &[Step]) -> bool {
    matches!(path.first(), Some(Step::Key(section)) if section == "settings")
}

fn is_whole(number: f64) -> bool {
    number.abs() < 9e15 && (number - number.round()).abs() <= number.abs() * 4.0 * f64::EPSILON
}

/// TOML reads `set.abilities.fire.cooldown = 1` as a table for the path `abilities`.
fn whole_section(value: &Value) -> Fault {
    let help = if value.is_object() {
        "put the whole path in one pair of quotes, as in \"abilities.fire.cooldown\""
    } else {
        "go on to an entry of it"
    };
    Fault::new("this is a whole section of the manifest").help(help)
}

fn check_depth(path: &[Step], value: &Value) -> Result<(), Fault> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(table) => 1 + table.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if path.len() + depth(value) > MAX_DEPTH + 1 {
        return Err(Fault::new(format!("lists and tables would be nested over {MAX_DEPTH} deep"))
            .help("flatten them"));
    }
    Ok(())
}

/// A value as it must stand at this path to mean itself.
fn stored(path: &[Step], value: &Value) -> Value {
    if is_setting(path) { value.clone() } else { escaped(value) }
}

fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) if text.starts_with(SETTING) => format!("${text}").into(),
        Value::Array(items) => items.iter().map(escaped).collect(),
        Value::Object(table) => table.iter().map(|(key, item)| (key.clone(), escaped(item))).collect(),
        other => other.clone(),
    }
}

fn fill_in(value: &mut Value, node: &mut Node, substitution: &mut Substitution<'_>, places: &Node) {
    match value {
        Value::Array(items) => {
            for (item, node) in items.iter_mut().zip(&mut node.items) {
                fill_in(item, node, substitution, places);
            }
        }
        Value::Object(table) => {
            for (key, item) in table {
                if let Some(node) = node.entries.get_mut(key) {
                    fill_in(item, node, substitution, places);
                }
            }
        }
        _ => {
            if let Some(keys) = value.as_str().and_then(|text| text.strip_prefix(SETTING))
                && let Some(place) = keys.split('.').try_fold(places, |place, key| place.entries.get(key))
                && let Ok(setting) = substitution.apply(value)
            {
                *node = Node { id: node.id, ..place.clone() };
                *value = escaped(&setting);
            }
        }
    }
}

fn list_parts(path: &str, at: &Origin, values: &mut Vec<PackValue>) {
    let parts: Vec<(String, Step)> = match at.value() {
        Some(Value::Object(table)) => table.keys().map(|key| (key.clone(), key.as_str().into())).collect(),
        Some(Value::Array(items)) => {
            item_steps(items).into_iter().zip((0..items.len()).map(Step::from)).collect()
        }
        _ => Vec::new(),
    };
    for (word, step) in parts {
        let (path, origin) = (format!("{path}.{}", spell(&word)), at.child(step));
        match origin.value() {
            Some(Value::Object(table)) if !table.is_empty() => list_parts(&path, &origin, values),
            Some(Value::Array(items)) if items.iter().any(Value::is_object) => {
                list_parts(&path, &origin, values)
            }
            value => values.push(PackValue { path, value: value.cloned().unwrap_or_default(), origin }),
        }
    }
}
