//! What abilities and effects say about themselves, for players and for code.

use playset_core::{Cause, Name, Value};
use playset_reader::{Reader, Table};

/// The `label`, `icon` and `data` of an ability or an effect. The ability system does nothing with them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct About {
    /// What players call it.
    pub label: Option<String>,
    /// A picture in the `assets/` of the file that defines it.
    pub icon: Option<String>,
    /// A free table, or null.
    pub data: Value,
}

impl About {
    pub(super) fn read(table: &Table<'_>) -> Self {
        Self {
            label: table.key("label", "What players call it").get(),
            icon: table.key("icon", "A PNG in assets/").get(),
            data: table.key("data", "Any keys, for code to read").get().map_or(Value::Null, Value::Object),
        }
    }
}

/// What follows from the rest of a definition, and so never makes two differ.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derived {
    /// The table that it was read from.
    pub written: Value,
    /// Its `tags`, as a [`Cause`] holds them.
    pub tag_list: Option<Name>,
}

impl Derived {
    pub(super) fn of(reader: &Reader<'_>) -> Self {
        Self { written: reader.value().cloned().unwrap_or_default(), tag_list: None }
    }

    pub fn list_tags(&mut self, tags: &[Name]) {
        self.tag_list = Cause::tag_list(tags);
    }
}

impl PartialEq for Derived {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
