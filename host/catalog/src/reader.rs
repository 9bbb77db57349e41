//! Reads the keys that the file formats share, and goes on after a fault.

use playset_core::{DefinitionKind, Fault, Name, Value, from_value};
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};

use crate::disk::{decode_text, unreadable};
use crate::document::MAX_FAULTS;
use crate::origin::SETTING;
use crate::{Diagnostics, Origin, Side};

/// The newest `format` of manifests, experiences, action sets and overrides.
pub const FORMAT: u32 = 1;

pub(crate) struct Reader {
    pub root: Origin,
    pub faults: Diagnostics,
}

impl Reader {
    /// Fails at once if nothing more can be said: the text is not TOML, or is in a newer format.
    pub fn open(label: &str, text: &str) -> Result<Self, Diagnostics> {
        let mut faults = Diagnostics::new();
        let text = decode_text(text.as_bytes()).map_err(|error| unreadable(label, error))?;
        let Some(root) = Origin::parse_leniently(label, &text, &mut faults) else { return Err(faults) };
        let at = root.child("format");
        let mut reader = Self { root, faults };
        match reader.get::<u64>(&at) {
            Some(0) => reader.fault(&at, Fault::new("there is no format 0").help("write `format = 1`")),
            Some(format) if format > u64::from(FORMAT) => {
                let message =
                    format!("this file is in format {format}, and this Playset reads up to {FORMAT}");
                return Err(at.diagnose(&Fault::new(message).help("upgrade Playset")).into());
            }
            _ => {}
        }
        Ok(reader)
    }

    pub fn key(&self, key: &str) -> Origin {
        self.root.child(key)
    }

    pub fn fault(&mut self, at: &Origin, fault: Fault) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(at.diagnose(&fault));
        }
    }

    pub fn keep<T>(&mut self, at: &Origin, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.fault(at, fault)).ok()
    }

    /// `None` if the part is absent or at fault.
    pub fn get<T: DeserializeOwned>(&mut self, at: &Origin) -> Option<T> {
        self.keep(at, from_value(at.value()?))
    }

    /// Reads a top-level key that may be left out.
    pub fn or_default<T: DeserializeOwned + Default>(&mut self, key: &str) -> T {
        self.get(&self.key(key)).unwrap_or_default()
    }

    pub fn need(&mut self, table: &Origin, key: &'static str) -> Origin {
        if table.child(key).value().is_none() {
            self.fault(table, Fault::missing_field(key));
        }
        table.child(key)
    }

    pub fn entries(&mut self, at: &Origin) -> Vec<(String, Origin)> {
        match at.value() {
            Some(Value::Object(table)) => table.keys().map(|key| (key.clone(), at.child(&**key))).collect(),
            Some(other) => self.mistyped(at, "a table", other),
            None => Vec::new(),
        }
    }

    pub fn items(&mut self, at: &Origin) -> Vec<Origin> {
        match at.value() {
            Some(Value::Array(list)) => (0..list.len()).map(|index| at.child(index)).collect(),
            Some(other) => self.mistyped(at, "a list in [ ]", other),
            None => Vec::new(),
        }
    }

    fn mistyped<T>(&mut self, at: &Origin, expected: &str, found: &Value) -> Vec<T> {
        self.fault(at, Fault::new(format!("expected {expected}, but found {}", type_of(found))));
        Vec::new()
    }

    pub fn only_keys(&mut self, at: &Origin, known: &[&str]) {
        for (key, at) in self.entries(at) {
            if !known.contains(&key.as_str()) && self.faults.len() < MAX_FAULTS {
                self.fault(&at, Fault::new(format!("unknown key `{key}`")).suggest(&key, known));
            }
        }
    }

    /// The entries of a table whose keys are names.
    pub fn named(&mut self, at: &Origin, parse: fn(&str) -> Result<Name, Fault>) -> Vec<(Name, Origin)> {
        let entries = self.entries(at).into_iter();
        entries.filter_map(|(key, at)| Some((self.keep(&at, parse(&key))?, at))).collect()
    }

    /// The items of a list of names, each once.
    pub fn names(&mut self, at: &Origin, parse: fn(&str) -> Result<Name, Fault>) -> Vec<(Name, Origin)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let items = self.items(at).into_iter();
        let names = items.filter_map(|at| Some((self.parsed(&at, parse)?, at)));
        names.filter(|(name, _)| seen.insert(*name)).collect()
    }

    pub fn parsed<T>(&mut self, at: &Origin, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Option<T> {
        if let Some(Value::Number(number)) = at.value() {
            let fault = Fault::new(format!("expected text in quotes, but found the number {number}"));
            self.fault(at, fault.help(format!("write \"{number}\"")));
            return None;
        }
        let text: String = self.get(at)?;
        if text.starts_with(SETTING) {
            let fault = Fault::new("this value is needed before settings are known");
            self.fault(at, fault.help("write it out; settings work in definitions and actions"));
            return None;
        }
        self.keep(at, parse(&text))
    }

    /// Reads `"1.2"`, or a table with an optional `version` and one other key.
    pub fn requirement(&mut self, at: &Origin, other_key: &str) -> VersionReq {
        let version = if at.value().is_some_and(Value::is_object) {
            self.only_keys(at, &["version", other_key]);
            at.child("version")
        } else {
            at.clone()
        };
        self.parsed(&version, parse_requirement).unwrap_or(VersionReq::STAR)
    }

    /// Checks the top-level keys, and the outline of the definitions and actions.
    pub fn outline(&mut self, own_keys: &[&str]) {
        let sections = DefinitionKind::ALL.iter().map(|kind| kind.section());
        let known: Vec<&str> =
            own_keys.iter().copied().chain(["format", "actions"]).chain(sections).collect();
        self.only_keys(&self.root.clone(), &known);
        for kind in DefinitionKind::ALL {
            self.named(&self.key(kind.section()), dotted_name);
        }
        let actions = self.key("actions");
        if actions.value().is_some_and(Value::is_object) {
            let fault =
                Fault::new("`actions` is a list of tables").help("write `[[actions]]`, with two brackets");
            return self.fault(&actions, fault);
        }
        for action in self.items(&actions) {
            match action.value() {
                Some(Value::Object(_)) => drop(self.need(&action, "type")),
                _ => drop(self.entries(&action)),
            }
        }
    }

    pub fn finish<T>(self, value: T) -> Result<T, Diagnostics> {
        let mut faults: Vec<_> = self.faults.into_iter().collect();
        faults.sort_by_key(|fault| fault.places.first().map(|place| (place.line, place.column)));
        Diagnostics::from_iter(faults).or(value)
    }
}

/// The keys that every action has.
#[derive(Deserialize)]
pub(crate) struct ActionHead {
    #[serde(rename = "type")]
    pub kind: Name,
    #[serde(default)]
    pub side: Side,
}

pub(crate) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a table",
    }
}

pub(crate) fn dotted_name(text: &str) -> Result<Name, Fault> {
    Name::parse(text).map_err(Fault::new)
}

/// The name of a pack or a library: it has no dots, and so can be a part of a file name.
pub(crate) fn plain_name(text: &str) -> Result<Name, Fault> {
    Name::parse(text).ok().filter(|_| !text.contains('.')).ok_or_else(|| {
        Fault::new(format!("`{text}` is not a name")).help("use letters, digits, _ and -, up to 255 bytes")
    })
}

pub(crate) fn parse_version(text: &str) -> Result<Version, Fault> {
    Version::parse(text).map_err(|error| {
        Fault::new(format!("`{text}` is not a version: {error}"))
            .help("write three numbers, as in \"1.2.0\" or \"1.2.0-beta.1\"")
    })
}

fn parse_requirement(text: &str) -> Result<VersionReq, Fault> {
    VersionReq::parse(text).map_err(|error| {
        Fault::new(format!("`{text}` is not a version requirement: {error}"))
            .help("write it as Cargo does: \"1.2\", \"=1.2.3\", \">=1, <3\" or \"*\"")
    })
}
