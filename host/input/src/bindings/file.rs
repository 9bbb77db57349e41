//! The file that keeps profiles.

use std::collections::BTreeMap;
use std::fmt::Write;

use playset_core::{Fault, Name, Value, from_value};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Bindings, MOST_KEYS};
use crate::schema::parse_toml;
use crate::{Key, Shortcut};

const VERSION: u64 = 1;
const SECTIONS: [&str; 3] = ["bindings", "toggles", "options"];

/// The profiles of several players, as a file keeps them.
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
    /// The text of each entry that could not be used, to be written back.
    unusable: Vec<String>,
}

/// The top of the file. Its entries are read one by one.
#[derive(Deserialize)]
#[expect(dead_code, reason = "reading it checks the keys")]
struct Outline {
    version: u64,
    bindings: Option<Vec<IgnoredAny>>,
    toggles: Option<Vec<IgnoredAny>>,
    options: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct KeyEntry {
    player: String,
    context: Name,
    action: Name,
    default: Key,
    key: Option<Shortcut>,
    keys: Option<Vec<Shortcut>>,
}

#[derive(Deserialize)]
struct ToggleEntry {
    player: String,
    action: Name,
}

#[derive(Deserialize)]
struct OptionEntry {
    player: String,
    name: Name,
    value: Value,
}

impl BindingsFile {
    /// Reads what [`BindingsFile::to_toml`] wrote. Empty text has no bindings.
    ///
    /// # Errors
    /// Any of the text is damaged, or it is of a newer version. Do not write over the file then.
    pub fn from_toml(text: &str) -> Result<Self, Fault> {
        let (file, faults) = Self::salvage(text)?;
        faults.into_iter().next().map_or(Ok(file), Err)
    }

    /// Like [`from_toml`](Self::from_toml), but an entry that cannot be used costs only itself. It gives a fault,
    /// and [`to_toml`](Self::to_toml) writes it back.
    ///
    /// # Errors
    /// The damage is outside the entries, or the text is of a newer version.
    #[doc(hidden)]
    pub fn salvage(text: &str) -> Result<(Self, Vec<Fault>), Fault> {
        let (mut file, mut faults) = (Self::default(), Vec::new());
        let table: toml::Table = parse_toml(text).or_else(|fault| {
            let table = parse_toml(&file.set_aside_broken_entries(text)).map_err(|_| fault.clone())?;
            faults.push(fault);
            Ok(table)
        })?;
        let value = serde_json::to_value(&table).map_err(|error| Fault::new(error.to_string()))?;
        if table.is_empty() && faults.is_empty() {
            return Ok((file, faults));
        }
        check_version(&value)?;
        from_value::<Outline>(&value)?;
        for section in SECTIONS {
            let entries = table.get(section).and_then(toml::Value::as_array).into_iter().flatten();
            for (index, entry) in entries.enumerate() {
                let Err(fault) = file.read_entry(section, &value[section][index]) else { continue };
                let fault = fault.within(index).within(section);
                let Some(entry) = entry.as_table() else { return Err(fault) };
                let lines =
                    entry.iter().map(|(key, value)| format!("{} = {value}\n", quoted_if_need_be(key)));
                file.unusable.push(format!("[[{section}]]\n{}", String::from_iter(lines)));
                faults.push(fault);
            }
        }
        Ok((file, faults))
    }

    /// Gives the text without the entries that are not TOML.
    fn set_aside_broken_entries(&mut self, text: &str) -> String {
        let mut parts = vec![String::new()];
        for line in text.split_inclusive('\n') {
            if line.trim_start().starts_with("[[") {
                parts.push(String::new());
            }
            parts.last_mut().into_iter().for_each(|part| part.push_str(line));
        }
        let broken = parts.extract_if(1.., |part| parse_toml::<toml::Table>(part).is_err());
        self.unusable.extend(broken.map(|part| format!("{}\n", part.trim())));
        parts.concat()
    }

    fn read_entry(&mut self, section: &str, entry: &Value) -> Result<(), Fault> {
        match section {
            "bindings" => {
                let KeyEntry { player, context, action, default, key, keys } = from_value(entry)?;
                let keys = match (key, keys) {
                    (Some(key), None) => vec![key],
                    (None, Some(keys)) if keys.len() <= MOST_KEYS => keys,
                    (None, None) => return Err(serde::de::Error::missing_field("key")),
                    _ => {
                        let help = format!("give either `key`, or up to {MOST_KEYS} `keys`");
                        return Err(Fault::new("this binding has too many keys").help(help).within("keys"));
                    }
                };
                self.players.entry(player).or_default().set_keys((context, action, default), keys);
            }
            "toggles" => {
                let ToggleEntry { player, action } = from_value(entry)?;
                self.players.entry(player).or_default().toggles.insert(action);
            }
            _ => {
                let OptionEntry { player, name, value } = from_value(entry)?;
                if !(value.is_number() || value.is_boolean() || value.is_string()) {
                    let fault = Fault::new("an option cannot have this value");
                    return Err(fault.help("give a number, a flag or a word").within("value"));
                }
                // As it is written, since reading turns 2.0 into 2.
                self.players.entry(player).or_default().options.insert(name, entry["value"].clone());
            }
        }
        Ok(())
    }

    /// The text of the file. Equal bindings give equal text.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        let mut write = |section: &str, player: &str, fields: &[(&str, toml::Value)]| {
            _ = writeln!(text, "\n[[{section}]]\nplayer = {}", toml::Value::from(player));
            for (field, value) in fields {
                _ = writeln!(text, "{field} = {value}");
            }
        };
        let word = |name: &Name| toml::Value::from(name.as_str());
        for (player, profile) in &self.players {
            for ((context, action, default), keys) in &profile.keys {
                let keys = match &keys[..] {
                    [key] => ("key", key.to_string().into()),
                    keys => ("keys", Vec::from_iter(keys.iter().map(Shortcut::to_string)).into()),
                };
                let default = ("default", default.name().into());
                write(
                    "bindings",
                    player,
                    &[("context", word(context)), ("action", word(action)), default, keys],
                );
            }
            for action in &profile.toggles {
                write("toggles", player, &[("action", word(action))]);
            }
            for (name, value) in &profile.options {
                if let Ok(value) = toml::Value::try_from(value) {
                    write("options", player, &[("name", word(name)), ("value", value)]);
                }
            }
        }
        for entry in &self.unusable {
            text.push('\n');
            text.push_str(entry);
        }
        text
    }
}

fn check_version(file: &Value) -> Result<(), Fault> {
    let fault = match file.get("version").and_then(Value::as_f64) {
        Some(version) if version == VERSION as f64 => return Ok(()),
        Some(version) if version > VERSION as f64 => Fault::new(format!(
            "these bindings have version {version}, and this game reads version {VERSION}"
        ))
        .help("upgrade the game to use them"),
        _ => Fault::new("these bindings have no valid version")
            .help(format!("begin the file with `version = {VERSION}`")),
    };
    Err(fault.within("version"))
}

fn quoted_if_need_be(key: &str) -> String {
    let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    // A JSON string is a TOML key too.
    if is_bare { key.to_owned() } else { Value::from(key).to_string().replace('\u{7f}', "\\u007f") }
}
