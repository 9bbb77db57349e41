//! The table of actors.

use std::sync::Arc;

use playset_core::arena::{Arena, Key, Places};
use playset_core::{Actor, Fault, Name};
use playset_sdk::InitState;
use rustc_hash::FxHashMap;

const LONGEST_NAME: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    /// Its `receiver_added` is still queued.
    New,
    Announced,
    /// It is being despawned, and can get nothing more.
    Leaving,
}

pub(super) struct Record {
    pub(super) class: Name,
    pub(super) name: Arc<str>,
    pub(super) presence: Presence,
    pub(super) init: InitState,
    pub(super) bound: bool,
    /// Whether it has ever been given an ability set.
    pub(super) equipped: bool,
    /// Which of its class it is in its spawner's set-up, from 1. It is 0 for any other.
    pub(super) turn: u32,
}

impl Record {
    fn new(class: Name, name: &Arc<str>) -> Self {
        let (name, presence, init) = (Arc::clone(name), Presence::New, InitState::Spawned);
        Self { class, name, presence, init, bound: false, equipped: false, turn: 0 }
    }
}

#[derive(Default)]
pub(super) struct Actors {
    records: Arena<Record>,
    by_name: FxHashMap<Arc<str>, Actor>,
    made_up: u64,
    /// The names of despawned actors, for the events that mention them: since the last drain, and before.
    departed: [FxHashMap<Actor, Arc<str>>; 2],
}

#[inline]
fn key_of(actor: Actor) -> Key {
    Key { index: actor.index() as u32, generation: actor.generation() }
}

#[inline]
fn actor_of(key: Key) -> Actor {
    Actor::from_parts(key.index, key.generation)
}

impl Actors {
    /// An empty name is made up from the class.
    pub(super) fn insert(&mut self, class: Name, name: &str) -> Result<Actor, Fault> {
        let name: Arc<str> =
            if name.is_empty() { self.make_up(class).into() } else { self.check_name(name)?.into() };
        let actor = actor_of(self.records.insert(Record::new(class, &name)));
        self.by_name.insert(name, actor);
        Ok(actor)
    }

    pub(super) fn check_name<'n>(&self, name: &'n str) -> Result<&'n str, Fault> {
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            Err(Fault::new("that cannot be a name")
                .help(format!("use 1 to {LONGEST_NAME} bytes of text with no control characters")))
        } else if self.by_name.contains_key(name) {
            Err(Fault::new(format!("there is an actor named `{name}` already"))
                .help("choose another name, or despawn that one"))
        } else {
            Ok(name)
        }
    }

    fn make_up(&mut self, class: Name) -> String {
        let stem = class.as_str().rsplit('.').next().unwrap_or_default().to_lowercase();
        loop {
            self.made_up += 1;
            let name = format!("{stem}_{}", self.made_up);
            if self.find(&name).is_none() {
                return name;
            }
        }
    }

    pub(super) fn remove(&mut self, actor: Actor) {
        let Some(record) = self.records.remove(key_of(actor)) else { return };
        if self.by_name.get(&record.name) == Some(&actor) {
            self.by_name.remove(&record.name);
        }
        self.departed[0].insert(actor, record.name);
    }

    #[inline]
    pub(super) fn get(&self, actor: Actor) -> Option<&Record> {
        self.records.get(key_of(actor))
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Actor) -> Option<&mut Record> {
        self.records.get_mut(key_of(actor))
    }

    pub(super) fn find(&self, name: &str) -> Option<Actor> {
        self.by_name.get(name).copied()
    }

    pub(super) fn name(&self, actor: Actor) -> Option<&str> {
        let departed = || self.departed.iter().find_map(|names| names.get(&actor));
        self.get(actor).map(|record| &record.name).or_else(departed).map(|name| &**name)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Actor, &Record)> {
        self.records.iter().map(|(key, record)| (actor_of(key), record))
    }

    /// With [`at`](Self::at), for a walk that calls packs on the way.
    pub(super) fn end(&self) -> usize {
        self.records.end()
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> Option<(Actor, &Record)> {
        self.records.at(index).map(|(key, record)| (actor_of(key), record))
    }

    #[inline]
    pub(super) fn forget_old_names(&mut self) {
        if self.departed.iter().any(|names| !names.is_empty()) {
            self.departed.swap(0, 1);
            self.departed[0].clear();
        }
    }
}

/// # Saves
impl Actors {
    pub(super) fn places(&self) -> Places {
        self.records.places()
    }

    pub(super) fn names_made_up(&self) -> u64 {
        self.made_up
    }

    /// There must be no actor.
    pub(super) fn begin_anew(&mut self, places: Places, names_made_up: u64) {
        (self.records, self.made_up) = (Arena::with_places(places), names_made_up);
        self.by_name.clear();
    }

    /// The place of the handle must have been kept. If its name is taken, it gets another.
    pub(super) fn put_back(&mut self, actor: Actor, class: Name, name: &str) -> &mut Record {
        let name: Arc<str> = self.check_name(name).map_or_else(|_| self.make_up(class).into(), Arc::from);
        self.records.put_back(key_of(actor), Record::new(class, &name));
        self.by_name.insert(name, actor);
        &mut self.records[key_of(actor)]
    }

    /// Lets another actor have the name of one that is about to go.
    pub(super) fn give_up_name(&mut self, actor: Actor) {
        if let Some(record) = self.records.get(key_of(actor)) {
            self.by_name.remove(&record.name);
        }
    }
}
