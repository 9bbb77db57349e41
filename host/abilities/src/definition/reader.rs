//! Walks a value and gathers every fault in it, where deserializing would stop at the first.

use std::cell::RefCell;

use playset_core::{Fault, Name, Path, Step, Value, from_value};
use serde::Deserialize;
use serde::de::Error as _;

/// A place in a value. A method that answers `None` has either found no such key or noted a fault.
pub(super) struct Reader<'a> {
    pub value: &'a Value,
    path: Path,
    faults: &'a RefCell<Vec<Fault>>,
}

impl<'a> Reader<'a> {
    pub fn run<T>(value: &Value, read: impl FnOnce(&Reader<'_>) -> T) -> Result<T, Vec<Fault>> {
        let faults = RefCell::default();
        let result = read(&Reader { value, path: Path::new(), faults: &faults });
        let faults = faults.into_inner();
        if faults.is_empty() { Ok(result) } else { Err(faults) }
    }

    pub fn fault(&self, mut fault: Fault) {
        fault.path.splice(0..0, self.path.iter().cloned());
        self.faults.borrow_mut().push(fault);
    }

    pub fn refuse<T>(&self, fault: Fault) -> Option<T> {
        self.fault(fault);
        None
    }

    fn child(&self, step: impl Into<Step>, value: &'a Value) -> Self {
        Self { value, path: self.path.iter().cloned().chain([step.into()]).collect(), faults: self.faults }
    }

    pub fn read<T: Deserialize<'a>>(&self) -> Option<T> {
        // JSON has no `nan` or `inf`, so they arrive as null.
        if self.value.is_null() {
            return self.refuse(Fault::new("this is not a usable value").help("a number must be finite"));
        }
        from_value(self.value).map_err(|fault| self.fault(fault)).ok()
    }

    /// A number that is 0 or more.
    pub fn amount(&self, what: &str) -> Option<f64> {
        match self.read::<f64>()? {
            number if number < 0.0 => {
                self.refuse(Fault::new(format!("{number} is not a {what}")).help("give 0 or more"))
            }
            number => Some(number),
        }
    }

    /// Checks that this is a table, and notes each key that is not one of these.
    pub fn table(&self, keys: &[&str]) -> Option<()> {
        for (key, entry) in self.entries()? {
            if !keys.contains(&key) {
                entry.fault(Fault::new(format!("unknown key `{key}`")).suggest(key, keys));
            }
        }
        Some(())
    }

    fn entries(&self) -> Option<Vec<(&'a str, Self)>> {
        let Some(table) = self.value.as_object() else {
            return self.read::<serde_json::Map<String, Value>>().and(None);
        };
        Some(table.iter().map(|(key, value)| (key.as_str(), self.child(key.as_str(), value))).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    pub fn key(&self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.child(key, value))
    }

    pub fn required(&self, key: &'static str) -> Option<Self> {
        self.key(key).or_else(|| self.refuse(Fault::missing_field(key)))
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        self.key(key)?.read()
    }

    pub fn list<T>(&self, key: &str, mut read: impl FnMut(&Self) -> Option<T>) -> Vec<T> {
        let Some(list) = self.key(key) else { return Vec::new() };
        let Some(items) = list.value.as_array() else {
            list.read::<Vec<Value>>();
            return Vec::new();
        };
        items.iter().enumerate().filter_map(|(index, item)| read(&list.child(index, item))).collect()
    }

    pub fn names(&self, key: &str) -> Vec<Name> {
        self.list(key, Self::read)
    }

    /// A table whose keys are names, sorted by them.
    pub fn named<T>(&self, key: &str, mut read: impl FnMut(Name, &Self) -> Option<T>) -> Vec<T> {
        let mut entries = self.key(key).and_then(|table| table.entries()).unwrap_or_default();
        entries.sort_by_key(|(key, _)| *key);
        let read = |(key, entry): (&str, Self)| match Name::parse(key) {
            Ok(name) => read(name, &entry),
            Err(message) => entry.refuse(Fault::new(message)),
        };
        entries.into_iter().filter_map(read).collect()
    }
}
