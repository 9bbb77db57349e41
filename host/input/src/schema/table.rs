//! Reads a table key by key, so that one fault does not hide the next.

use playset_core::{Fault, Name, Seconds, Value, from_value};
use serde::de::{DeserializeOwned, Error as _};

/// A table being read. A faulty entry is noted and read as absent.
pub(crate) struct Table<'v> {
    entries: &'v serde_json::Map<String, Value>,
    known: Vec<&'static str>,
    faults: Vec<Fault>,
    open: bool,
}

impl<'v> Table<'v> {
    /// Runs `read`, and refuses the keys that it did not ask for. `read` gives `None` only after a fault.
    pub fn read<T>(value: &'v Value, read: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Vec<Fault>> {
        let Some(entries) = value.as_object() else {
            return Err(vec![
                Fault::new(format!("expected a table, but found {value}")).help("write `{ key = value }`"),
            ]);
        };
        let mut table = Self { entries, known: Vec::new(), faults: Vec::new(), open: false };
        let read = read(&mut table);
        for key in entries.keys().filter(|key| !table.open && !table.known.contains(&key.as_str())) {
            let fault = Fault::new(format!("unknown key `{key}`")).suggest(key, &table.known);
            table.faults.push(fault.within(key.as_str()));
        }
        read.filter(|_| table.faults.is_empty()).ok_or(table.faults)
    }

    pub fn fault(&mut self, key: &'static str, fault: Fault) {
        self.faults.push(fault.within(key));
    }

    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }

    pub fn raw(&mut self, key: &'static str) -> Option<&'v Value> {
        self.known.push(key);
        self.entries.get(key)
    }

    /// The entries not asked for so far, which are then no fault.
    pub fn rest(&mut self) -> Value {
        self.open = true;
        let rest = self.entries.iter().filter(|(key, _)| !self.known.contains(&key.as_str()));
        Value::Object(rest.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    /// Notes a fault if the key is absent.
    pub fn require(&mut self, key: &'static str) {
        if !self.entries.contains_key(key) {
            self.faults.push(Fault::missing_field(key));
        }
    }

    pub fn get<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        let value = self.raw(key)?;
        // A `Value` cannot hold TOML's `inf` and `nan`: they arrive as null.
        let read = if value.is_null() || value.as_array().is_some_and(|list| list.contains(&Value::Null)) {
            Err(Fault::new(format!("`{key}` cannot be `inf` or `nan`")).help("give a finite value"))
        } else {
            from_value(value)
        };
        read.map_err(|fault| self.fault(key, fault)).ok()
    }

    pub fn required<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        self.require(key);
        self.get(key)
    }

    pub fn time(&mut self, key: &'static str, default: f64) -> Seconds {
        self.get(key).unwrap_or(Seconds::new(default))
    }

    /// A number that is not negative.
    pub fn size(&mut self, key: &'static str, default: f32) -> f32 {
        let size = self.get(key).unwrap_or(default);
        if size < 0.0 {
            self.fault(key, Fault::new(format!("`{key}` is {size}, below zero")).help("give 0 or more"));
        }
        size
    }

    /// The `type` of a trigger or a modifier. Without one, the other keys cannot be judged.
    pub fn kind(&mut self) -> Option<Name> {
        let kind = self.required("type");
        self.open = kind.is_none();
        kind
    }

    pub fn list<T>(&mut self, key: &'static str, parse: impl Fn(&Value) -> Result<T, Vec<Fault>>) -> Vec<T> {
        let Some(value) = self.raw(key) else { return Vec::new() };
        let Some(items) = value.as_array() else {
            self.fault(key, Fault::new(format!("`{key}` must be a list")).help("put its items in [ ]"));
            return Vec::new();
        };
        let mut list = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            match parse(item) {
                Ok(item) => list.push(item),
                Err(faults) => faults.into_iter().for_each(|fault| self.fault(key, fault.within(index))),
            }
        }
        list
    }

    /// Reads a table whose keys are names.
    pub fn named<T>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&Value) -> Result<T, Vec<Fault>>,
    ) -> Vec<(Name, T)> {
        let mut named = Vec::new();
        for (name, value) in self.get::<serde_json::Map<String, Value>>(key).unwrap_or_default() {
            let read = Name::parse(&name).map_err(|message| vec![Fault::new(message)]);
            match read.and_then(|name| Ok((name, parse(&value)?))) {
                Ok(entry) => named.push(entry),
                Err(faults) => {
                    faults.into_iter().for_each(|fault| self.fault(key, fault.within(name.as_str())))
                }
            }
        }
        named
    }
}

/// Reads TOML text. A fault of syntax has no path, so its message gives the line.
pub(crate) fn parse_toml(text: &str) -> Result<Value, Fault> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Fault::new(format!("line {line} is not valid TOML: {}", error.message()))
    })
}
