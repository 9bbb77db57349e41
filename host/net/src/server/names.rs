//! The names that clients know by number.

use playset::Name;
use rustc_hash::FxHashMap;

use crate::delta::Delta;
use crate::ids::{NameId, PRIVATE_NAMES};

#[derive(Default)]
pub(super) struct Names {
    /// Those that every client is told.
    public: Table,
    /// How many of them have been sent.
    sent: usize,
    /// Those that so far only an owner has had a use for. Each is sent along with what uses it.
    private: Table,
}

#[derive(Default)]
struct Table {
    list: Vec<Name>,
    ids: FxHashMap<Name, NameId>,
}

impl Table {
    fn id(&mut self, name: Name) -> NameId {
        *self.ids.entry(name).or_insert_with(|| {
            self.list.push(name);
            self.list.len() as NameId - 1
        })
    }
}

/// Who gets what a [`Writer`] writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Anybody,
    Owner,
}

/// Encodes deltas, and numbers their names.
pub(super) struct Writer<'a> {
    names: &'a mut Names,
    bytes: &'a mut Vec<u8>,
    audience: Audience,
}

impl Names {
    pub fn id(&mut self, name: Name) -> NameId {
        self.public.id(name)
    }

    pub fn name(&self, id: NameId) -> Option<Name> {
        match id.checked_sub(PRIVATE_NAMES) {
            Some(id) => self.private.list.get(id as usize).copied(),
            None => self.public.list.get(id as usize).copied(),
        }
    }

    pub fn writer<'a>(&'a mut self, audience: Audience, bytes: &'a mut Vec<u8>) -> Writer<'a> {
        Writer { names: self, bytes, audience }
    }

    pub fn write_new(&mut self, bytes: &mut Vec<u8>) {
        let sent = std::mem::replace(&mut self.sent, self.public.list.len());
        write(&self.public.list[sent..], bytes);
    }

    pub fn write_all_sent(&self, bytes: &mut Vec<u8>) {
        write(&self.public.list[..self.sent], bytes);
    }
}

fn write(names: &[Name], bytes: &mut Vec<u8>) {
    if !names.is_empty() {
        Delta::Names(names.iter().map(Name::to_string).collect()).write(bytes);
    }
}

impl Writer<'_> {
    pub fn id(&mut self, name: Name) -> NameId {
        if self.audience == Audience::Anybody || self.names.public.ids.contains_key(&name) {
            return self.names.id(name);
        }
        let id = PRIVATE_NAMES + self.names.private.id(name);
        self.say(Delta::PrivateName(id, name.to_string()));
        id
    }

    pub fn ids(&mut self, names: &[Name]) -> Vec<NameId> {
        names.iter().map(|&name| self.id(name)).collect()
    }

    pub fn say(&mut self, delta: Delta) {
        delta.write(self.bytes);
    }
}
