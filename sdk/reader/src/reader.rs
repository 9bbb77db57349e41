//! A place in a value, and a table at such a place.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use playset_core::{Fault, Name, Path, Seconds, Step, from_value, schema_of};
use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Map, Value, json};

use crate::sketch::Sketch;

/// How many faults of one value are reported.
pub const MAX_FAULTS: usize = 100;

/// Reads a value. `read` gives `None` only after a fault.
///
/// # Errors
/// Every fault, each with its path.
pub fn read<T>(value: &Value, read: impl FnOnce(&Reader<'_>) -> Option<T>) -> Result<T, Vec<Fault>> {
    let faults = RefCell::default();
    let result = read(&Reader { value: Some(value), parent: None, faults: &faults, sketch: None });
    let faults = faults.into_inner();
    result.filter(|_| faults.is_empty()).ok_or(faults)
}

/// The JSON Schema (draft 7) of what a function reads.
pub fn describe<T>(read: impl FnOnce(&Reader<'_>) -> T) -> Value {
    let sketch = Rc::<Sketch>::default();
    read(&Reader { value: None, parent: None, faults: &RefCell::default(), sketch: Some(sketch.clone()) });
    sketch.finish()
}

/// A place in a value. A method gives `None`, or an empty list, if there is nothing at that place or
/// if it has noted a fault.
pub struct Reader<'a> {
    value: Option<&'a Value>,
    parent: Option<(&'a Reader<'a>, Link<'a>)>,
    faults: &'a RefCell<Vec<Fault>>,
    /// Only under [`describe`].
    sketch: Option<Rc<Sketch>>,
}

#[derive(Clone, Copy)]
enum Link<'a> {
    Key(&'a str),
    Index(usize),
}

/// One `type` of a table, for [`Reader::typed`].
pub struct Kind<T> {
    /// The `type`.
    pub name: &'static str,
    /// What an editor says about it.
    pub about: &'static str,
    /// Reads its own keys.
    pub read: fn(&Table<'_>) -> Option<T>,
}

impl<'a> Reader<'a> {
    /// The value as it is written.
    pub fn value(&self) -> Option<&'a Value> {
        self.value
    }

    /// Whether there is a value here.
    pub fn is_given(&self) -> bool {
        self.value.is_some()
    }

    /// The way here from the top.
    pub fn path(&self) -> Path {
        let Some((parent, link)) = self.parent else { return Path::new() };
        let mut path = parent.path();
        path.push(match link {
            Link::Key(key) => Step::from(key),
            Link::Index(index) => Step::from(index),
        });
        path
    }

    /// Notes a fault whose path starts here.
    pub fn fault(&self, mut fault: Fault) {
        let mut faults = self.faults.borrow_mut();
        if faults.len() < MAX_FAULTS {
            fault.path.splice(0..0, self.path());
            faults.push(fault);
        }
    }

    /// Notes a fault, and gives `None`.
    pub fn refuse<T>(&self, fault: Fault) -> Option<T> {
        self.fault(fault);
        None
    }

    /// The value, or else `None` with the fault noted.
    pub fn keep<T>(&self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.fault(fault)).ok()
    }

    /// The value as a whole. Only its first fault is noted.
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        self.allow(schema_of::<T>);
        let value = self.value?;
        // A `Value` cannot hold TOML's `inf` and `nan`: they arrive as null.
        if value.is_null() || value.as_array().is_some_and(|list| list.contains(&Value::Null)) {
            return self.refuse(Fault::new("this cannot be `inf` or `nan`").help("give a finite value"));
        }
        self.keep(from_value(value))
    }

    /// Like [`get`](Self::get), with a default that editors show.
    pub fn or<T: DeserializeOwned + Into<Value> + Clone>(&self, default: T) -> T {
        self.default(default.clone());
        self.get().unwrap_or(default)
    }

    /// A time.
    pub fn seconds(&self) -> Option<Seconds> {
        let seconds = self.get();
        self.narrow("minimum", 0);
        seconds
    }

    /// A time, with a default that editors show.
    pub fn seconds_or(&self, default: f64) -> Seconds {
        self.default(default);
        self.seconds().unwrap_or(Seconds::new(default))
    }

    /// A number that is 0 or more. `what` is its noun, such as "distance".
    pub fn amount(&self, what: &str) -> Option<f64> {
        let amount = self.get::<f64>();
        self.narrow("minimum", 0);
        match amount? {
            number if number < 0.0 => {
                self.refuse(Fault::new(format!("{number} is not a {what}")).help("give 0 or more"))
            }
            number => Some(number),
        }
    }

    /// A list of names.
    pub fn names(&self) -> Vec<Name> {
        self.list(|item| item.get())
    }

    /// The items of a list that can be read.
    pub fn list<T>(&self, mut read: impl FnMut(&Reader<'_>) -> Option<T>) -> Vec<T> {
        self.allow(|| json!({ "type": "array", "items": describe(&mut read) }));
        let items = self.expect(Value::as_array, "a list in [ ]", "put its items in [ ]");
        let items = items.into_iter().flatten().enumerate();
        items.filter_map(|(index, item)| read(&self.child(Link::Index(index), Some(item)))).collect()
    }

    /// The entries that can be read of a table with any keys, sorted by them.
    pub fn entries<T>(&self, mut read: impl FnMut(&'a str, &Reader<'_>) -> Option<T>) -> Vec<T> {
        self.allow(|| json!({ "type": "object", "additionalProperties": describe(|it| read("NAME", it)) }));
        let mut entries = Vec::from_iter(self.as_table().into_iter().flatten());
        entries.sort_by_key(|(key, _)| *key);
        let entries = entries.into_iter();
        entries.filter_map(|(key, value)| read(key, &self.child(Link::Key(key), Some(value)))).collect()
    }

    /// Like [`entries`](Self::entries), for keys that are names.
    pub fn named<T>(&self, mut read: impl FnMut(Name, &Reader<'_>) -> Option<T>) -> Vec<T> {
        self.entries(|key, entry| read(entry.keep(Name::parse(key).map_err(Fault::new))?, entry))
    }

    /// A table with the keys that `read` asks for. Any other key is a fault.
    pub fn table<T>(&self, read: impl FnOnce(&Table<'_>) -> Option<T>) -> Option<T> {
        if self.sketch.is_none() {
            self.as_table()?;
        }
        let table = Table {
            reader: self,
            asked: RefCell::default(),
            is_open: Cell::new(false),
            earlier_faults: self.faults.borrow().len(),
        };
        let result = read(&table);
        self.allow(|| table.schema());
        table.refuse_unknown_keys();
        result
    }

    /// A table whose `type` says which keys it has beside those that `shared` reads. `other` reads one of
    /// a type that is not listed, which may have any keys.
    pub fn typed<S, T>(
        &self,
        kinds: &[Kind<T>],
        shared: impl Fn(&Table<'_>) -> S,
        other: impl FnOnce(Name, Value) -> T,
    ) -> Option<(S, T)> {
        for kind in kinds.iter().filter(|_| self.sketch.is_some()) {
            self.table(|table| {
                table.required("type", kind.about).allow(|| json!({ "enum": [kind.name] }));
                shared(table);
                (kind.read)(table)
            });
        }
        self.table(|table| {
            let key = table.required("type", "A kind that the game or a pack brings");
            let name = key.get::<Name>();
            key.allow_not(kinds.iter().map(|kind| kind.name));
            let shared = shared(table);
            let own = match kinds.iter().find(|kind| name.is_some_and(|name| name == kind.name)) {
                Some(kind) => (kind.read)(table),
                // Without a type, the other keys cannot be judged either.
                None => {
                    let rest = table.rest();
                    name.map(|name| other(name, rest))
                }
            };
            Some((shared, own?))
        })
    }

    /// A value of two forms. `is_first` tells which one is written.
    pub fn either<T>(
        &self,
        is_first: impl FnOnce(&Value) -> bool,
        first: impl FnOnce(&Self) -> Option<T>,
        second: impl FnOnce(&Self) -> Option<T>,
    ) -> Option<T> {
        if self.sketch.is_some() {
            first(self);
            return second(self);
        }
        if is_first(self.value?) { first(self) } else { second(self) }
    }

    /// Says that this function reads the value later. Here it only goes into the schema.
    pub fn later<T>(&self, read: impl FnOnce(&Self) -> T) {
        if self.sketch.is_some() {
            read(self);
        }
    }

    /// Adds a form to the schema, for a value that the caller checks itself.
    pub fn allow(&self, schema: impl FnOnce() -> Value) {
        if let Some(sketch) = &self.sketch {
            sketch.allow(schema());
        }
    }

    /// Says that the value has the schema at this JSON pointer, and that the caller has it checked.
    pub fn same_as(&self, pointer: impl Display) {
        self.allow(|| json!({ "$ref": pointer.to_string() }));
    }

    /// Adds a keyword of JSON Schema to the form that was read last, for a rule that the caller checks.
    pub fn narrow(&self, keyword: &str, rule: impl Into<Value>) {
        if let Some(sketch) = &self.sketch {
            sketch.narrow(keyword, rule.into());
        }
    }

    /// Tells editors what holds when the key is left out.
    pub fn default(&self, value: impl Into<Value>) -> &Self {
        if let Some(sketch) = &self.sketch {
            sketch.note("default", value.into());
        }
        self
    }

    fn allow_not(&self, words: impl Iterator<Item = &'static str>) {
        if let Some(sketch) = &self.sketch {
            sketch.narrow("not", json!({ "enum": Vec::from_iter(words) }));
        }
    }

    fn child<'c>(&'c self, link: Link<'c>, value: Option<&'c Value>) -> Reader<'c> {
        Reader { value, parent: Some((self, link)), faults: self.faults, sketch: None }
    }

    fn as_table(&self) -> Option<&'a Map<String, Value>> {
        self.expect(Value::as_object, "a table", "write `{ key = value }`")
    }

    fn expect<T>(&self, cast: fn(&'a Value) -> Option<T>, what: &str, help: &str) -> Option<T> {
        let value = self.value?;
        cast(value).or_else(|| {
            let found = match value {
                Value::Null => "`inf` or `nan`".to_owned(),
                Value::Bool(flag) => format!("`{flag}`"),
                Value::Number(number) => format!("the number {number}"),
                Value::String(_) => format!("the text {value}"),
                Value::Array(_) => "a list".to_owned(),
                Value::Object(_) => "a table".to_owned(),
            };
            self.refuse(Fault::new(format!("expected {what}, but found {found}")).help(help))
        })
    }
}

/// A table that is being read: see [`Reader::table`].
pub struct Table<'a> {
    reader: &'a Reader<'a>,
    asked: RefCell<Vec<Key>>,
    is_open: Cell<bool>,
    earlier_faults: usize,
}

struct Key {
    name: &'static str,
    is_required: bool,
    sketch: Option<Rc<Sketch>>,
}

impl<'a> Table<'a> {
    /// Declares a key that may be left out. `about` is what an editor says about it.
    pub fn key(&self, name: &'static str, about: impl Display) -> Reader<'a> {
        let mut key = self.reader.child(Link::Key(name), self.reader.value.and_then(|table| table.get(name)));
        if self.reader.sketch.is_some() {
            key.sketch.insert(Rc::default()).note("description", about.to_string().into());
        }
        self.asked.borrow_mut().push(Key { name, is_required: false, sketch: key.sketch.clone() });
        key
    }

    /// Declares a key that must be there.
    pub fn required(&self, name: &'static str, about: impl Display) -> Reader<'a> {
        let key = self.key(name, about);
        if let Some(asked) = self.asked.borrow_mut().last_mut() {
            asked.is_required = true;
        }
        if self.reader.is_given() && !key.is_given() {
            self.fault(Fault::missing_field(name));
        }
        key
    }

    /// Whether this key is written.
    pub fn has(&self, name: &str) -> bool {
        self.reader.value.is_some_and(|table| table.get(name).is_some())
    }

    /// The entries that have not been asked for so far, which are then no fault.
    pub fn rest(&self) -> Value {
        self.skip_rest();
        Value::from_iter(self.unasked().map(|(key, value)| (key.clone(), value.clone())))
    }

    /// Makes the keys that are not asked for no fault.
    pub fn skip_rest(&self) {
        self.is_open.set(true);
    }

    /// The way here from the top.
    pub fn path(&self) -> Path {
        self.reader.path()
    }

    /// Whether no fault has been found in it so far.
    pub fn is_sound(&self) -> bool {
        self.reader.faults.borrow().len() == self.earlier_faults
    }

    /// Notes a fault whose path starts at the table.
    pub fn fault(&self, fault: Fault) {
        self.reader.fault(fault);
    }

    /// Notes a fault, and gives `None`.
    pub fn refuse<T>(&self, fault: Fault) -> Option<T> {
        self.reader.refuse(fault)
    }

    fn unasked(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let entries = self.reader.value.and_then(Value::as_object).into_iter().flatten();
        entries.filter(|(name, _)| !self.asked.borrow().iter().any(|key| key.name == *name))
    }

    /// They go before the table's other faults, which a misspelt key often explains.
    fn refuse_unknown_keys(&self) {
        let room = if self.is_open.get() { 0 } else { MAX_FAULTS - self.earlier_faults };
        for (count, (name, _)) in self.unasked().take(room).enumerate() {
            let fault = Fault::new(format!("unknown key `{name}`")).help("remove it");
            let mut fault = fault.suggest(name, self.asked.borrow().iter().map(|key| key.name));
            fault.path = self.reader.child(Link::Key(name), None).path();
            let mut faults = self.reader.faults.borrow_mut();
            faults.insert(self.earlier_faults + count, fault);
            faults.truncate(MAX_FAULTS);
        }
    }

    fn schema(&self) -> Value {
        let asked = self.asked.borrow();
        let properties = asked.iter().filter_map(|key| Some((key.name, key.sketch.as_ref()?.finish())));
        let mut schema = json!({
            "type": "object",
            "properties": Value::from_iter(properties),
            "additionalProperties": self.is_open.get(),
        });
        let required = Vec::from_iter(asked.iter().filter(|key| key.is_required).map(|key| key.name));
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }
}
