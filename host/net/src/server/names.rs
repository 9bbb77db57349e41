//! The names that clients know by number.

use playset::Name;
use rustc_hash::FxHashMap;

use crate::ids::NameId;

#[derive(Default)]
pub(super) struct Names {
    list: Vec<Name>,
    ids: FxHashMap<Name, NameId>,
    /// How many have been sent.
    sent: usize,
}

impl Names {
    pub fn id(&mut self, name: Name) -> NameId {
        *self.ids.entry(name).or_insert_with(|| {
            self.list.push(name);
            self.list.len() as NameId - 1
        })
    }

    pub fn ids(&mut self, names: &[Name]) -> Vec<NameId> {
        names.iter().map(|&name| self.id(name)).collect()
    }

    pub fn name(&self, id: NameId) -> Option<Name> {
        self.list.get(id as usize).copied()
    }

    pub fn take_new(&mut self) -> Vec<String> {
        let sent = std::mem::replace(&mut self.sent, self.list.len());
        self.list[sent..].iter().map(Name::to_string).collect()
    }

    pub fn all_sent(&self) -> Vec<String> {
        self.list[..self.sent].iter().map(Name::to_string).collect()
    }
}
