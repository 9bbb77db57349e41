//! The keys that players chose in place of the defaults, and the file that keeps them.

use std::collections::BTreeMap;

use playset_core::{Fault, Name, Value, from_value};
use serde::Deserialize;

use crate::Key;
use crate::schema::parse_toml;

const VERSION: u64 = 1;

/// One key in place of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The context of the mapping.
    pub context: Name,
    /// The action of the mapping.
    pub action: Name,
    /// The key that the context gives it.
    pub default: Key,
    /// The key that the player chose.
    pub key: Key,
}

/// One player's choice of keys. A binding needs no definition, so it outlasts its context's absence.
///
/// ```
/// use playset_input::{Bindings, Key};
///
/// let (on_foot, jump) = ("on_foot".into(), "Jump".into());
/// let mut bindings = Bindings::default();
/// bindings.set(on_foot, jump, Key::Space, Key::J);
/// assert_eq!(bindings.key(on_foot, jump, Key::Space), Key::J);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings(BTreeMap<(Name, Name, Key), Key>);

impl Bindings {
    /// Makes the mappings of `action` to `default` in `context` listen to `key`.
    pub fn set(&mut self, context: Name, action: Name, default: Key, key: Key) {
        if key == default {
            self.clear(context, action, default);
        } else {
            self.0.insert((context, action, default), key);
        }
    }

    /// Goes back to the default key, and says whether another was set.
    pub fn clear(&mut self, context: Name, action: Name, default: Key) -> bool {
        self.0.remove(&(context, action, default)).is_some()
    }

    /// The key that stands for `default`: the player's, or else `default` itself.
    #[inline]
    pub fn key(&self, context: Name, action: Name, default: Key) -> Key {
        self.0.get(&(context, action, default)).copied().unwrap_or(default)
    }

    /// Whether every key is the default.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every binding, by context and action.
    pub fn iter(&self) -> impl Iterator<Item = Binding> {
        self.0.iter().map(|(&(context, action, default), &key)| Binding { context, action, default, key })
    }
}

/// The bindings of several players, as a file keeps them.
///
/// ```
/// use playset_input::{BindingsFile, Key};
///
/// let mut file = BindingsFile::default();
/// let bindings = file.players.entry("player".into()).or_default();
/// bindings.set("on_foot".into(), "Jump".into(), Key::Space, Key::J);
/// assert_eq!(BindingsFile::from_toml(&file.to_toml()), Ok(file));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingsFile {
    /// Each player's bindings, by the player's name.
    pub players: BTreeMap<String, Bindings>,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    bindings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    player: String,
    context: Name,
    action: Name,
    default: Key,
    key: Key,
}

impl BindingsFile {
    /// Reads what [`BindingsFile::to_toml`] wrote. Empty text has no bindings.
    ///
    /// # Errors
    /// The text is damaged or of a newer version. Do not write over the file then.
    pub fn from_toml(text: &str) -> Result<Self, Fault> {
        let value = parse_toml(text)?;
        let mut file = Self::default();
        if value.as_object().is_some_and(|table| table.is_empty()) {
            return Ok(file);
        }
        match value.get("version").and_then(Value::as_f64) {
            Some(version) if version == VERSION as f64 => {}
            Some(version) if version > VERSION as f64 => {
                let message =
                    format!("these bindings have version {version}, and this game reads version {VERSION}");
                return Err(Fault::new(message).help("upgrade the game to use them").within("version"));
            }
            _ => {
                let fault = Fault::new("these bindings have no valid version");
                return Err(fault
                    .help(format!("begin the file with `version = {VERSION}`"))
                    .within("version"));
            }
        }
        for Entry { player, context, action, default, key } in from_value::<Stored>(&value)?.bindings {
            file.players.entry(player).or_default().set(context, action, default, key);
        }
        Ok(file)
    }

    /// The text of the file. Equal bindings give equal text.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        for (player, bindings) in &self.players {
            for Binding { context, action, default, key } in bindings.iter() {
                text.push_str("\n[[bindings]]\n");
                for (field, value) in [
                    ("player", player.as_str()),
                    ("context", context.as_str()),
                    ("action", action.as_str()),
                    ("default", default.name()),
                    ("key", key.name()),
                ] {
                    text.push_str(&format!("{field} = {}\n", toml::Value::from(value)));
                }
            }
        }
        text
    }
}
