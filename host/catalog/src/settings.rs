//! A feature's settings: how a mode overrides them, and how they enter its manifest.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use playset_core::{Fault, Value};

use crate::origin::{GivenSettings, SETTING};
use crate::outline::type_of;
use crate::source::SourceId;
use crate::{Diagnostic, Diagnostics, MAX_FILE_BYTES, Origin};

/// Equality for which `1` and `1.0` are the same.
pub(crate) fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}

/// Applies the `settings` tables of a mode to a pack's defaults. The experience's own table comes first.
pub(crate) fn apply(
    pack: impl Display,
    manifest: &Origin,
    defaults: &Value,
    tables: &[(SourceId, Origin)],
    faults: &mut Diagnostics,
) -> (Value, GivenSettings) {
    let mut settings = defaults.clone();
    let mut given = BTreeMap::<String, (Origin, SourceId)>::new();
    for (by, table) in tables {
        for (key, value) in table.value().and_then(Value::as_object).into_iter().flatten() {
            let at = table.child(key.as_str());
            let Some(default) = defaults.get(key) else {
                let known = defaults.as_object().into_iter().flat_map(|defaults| defaults.keys());
                let fault = Fault::new(format!("{pack} has no setting `{key}`")).help("remove it");
                faults.push(at.diagnose(&fault.suggest(key, known)));
                continue;
            };
            match (overlay(default, value), given.get(key)) {
                (Err(mut fault), _) => {
                    fault.message = format!("setting `{key}` of {pack}: {}", fault.message);
                    let default = manifest.child("settings").child(key.as_str()).descend(&fault.path);
                    faults.push(at.diagnose(&fault).at(&default, "its default gives the type"));
                }
                (Ok(value), None) => {
                    settings[key] = value;
                    given.insert(key.clone(), (at, *by));
                }
                (Ok(value), Some((first, SourceId::Set(_)))) if !same_value(&value, &settings[key]) => faults
                    .push(
                        Diagnostic::error(format!("two action sets differ on setting `{key}` of {pack}"))
                            .at(first, "")
                            .at(&at, "")
                            .help("make them agree, or give the setting in the experience, which wins"),
                    ),
                (Ok(_), Some(_)) => {}
            }
        }
    }
    (settings, Arc::new(given.into_iter().map(|(key, (at, _))| (key, at)).collect()))
}

/// The default with `given` laid over it. A number takes the default's spelling where it can.
fn overlay(default: &Value, given: &Value) -> Result<Value, Fault> {
    match (default, given) {
        (Value::Number(default), Value::Number(number)) => Ok(match number.as_f64() {
            Some(real) if default.is_f64() => real.into(),
            Some(real) if real.fract() == 0.0 && real.abs() < 9e15 => (real as i64).into(),
            _ => given.clone(),
        }),
        (Value::Object(defaults), Value::Object(table)) if !defaults.is_empty() => {
            let mut merged = defaults.clone();
            for (key, value) in table {
                let unknown = || Fault::new(format!("unknown key `{key}`")).suggest(key, defaults.keys());
                let value = defaults.get(key).ok_or_else(unknown).and_then(|default| overlay(default, value));
                merged.insert(key.clone(), value.map_err(|fault| fault.within(key.as_str()))?);
            }
            Ok(merged.into())
        }
        (Value::Array(defaults), Value::Array(items)) if !defaults.is_empty() => {
            let types = std::collections::BTreeSet::from_iter(defaults.iter().map(type_of));
            match items.iter().position(|item| !types.contains(type_of(item))) {
                Some(index) => Err(mistyped(&defaults[0], &items[index]).within(index)),
                None => Ok(given.clone()),
            }
        }
        _ if type_of(default) == type_of(given) => Ok(given.clone()),
        _ => Err(mistyped(default, given)),
    }
}

fn mistyped(default: &Value, given: &Value) -> Fault {
    Fault::new(format!("expected {}, but found {}", type_of(default), type_of(given)))
        .help("give a value of the same type as the default")
}

/// Replaces `"$settings.x"` in the values of one file.
pub(crate) struct Substitution<'a> {
    /// `None` in an experience or an action set.
    settings: Option<&'a Value>,
    /// How much more may be copied in, so that a large setting used often cannot fill the memory.
    room: usize,
}

impl<'a> Substitution<'a> {
    pub fn new(settings: Option<&'a Value>) -> Self {
        Self { settings, room: MAX_FILE_BYTES as usize }
    }

    pub fn apply(&mut self, value: &Value) -> Result<Value, Fault> {
        match value {
            Value::String(text) => match text.strip_prefix(SETTING) {
                Some(path) => self.setting(path),
                None => {
                    Ok(text.strip_prefix('$').filter(|rest| rest.starts_with(SETTING)).unwrap_or(text).into())
                }
            },
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(at, item)| self.apply(item).map_err(|f| f.within(at)))
                .collect(),
            Value::Object(table) => table
                .iter()
                .map(|(key, item)| Ok((key.clone(), self.apply(item).map_err(|f| f.within(key.as_str()))?)))
                .collect(),
            other => Ok(other.clone()),
        }
    }

    fn setting(&mut self, path: &str) -> Result<Value, Fault> {
        let mut value = self.settings.ok_or_else(|| {
            Fault::new("only a feature's manifest has settings").help("write the value out")
        })?;
        for key in path.split('.') {
            value = value.get(key).ok_or_else(|| {
                Fault::new(format!("there is no setting `{path}`"))
                    .help("give it a default under [settings]")
                    .suggest(key, value.as_object().into_iter().flat_map(|table| table.keys()))
            })?;
        }
        self.room = if self.room == 0 { 0 } else { self.room.saturating_sub(weight(value)) };
        if self.room == 0 {
            return Err(Fault::new("with its settings filled in, this file is over 16 MiB")
                .help("keep bulky data in the pack's assets folder"));
        }
        Ok(value.clone())
    }
}

/// Roughly the bytes that a value takes.
fn weight(value: &Value) -> usize {
    8 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(table) => table.iter().map(|(key, item)| key.len() + weight(item)).sum(),
        _ => 0,
    }
}
