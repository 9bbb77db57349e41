//! Who added what. Each entry is on its owner's list and on its actor's, so either can leave at the cost
//! of its own entries alone.

use playset_abilities::{EffectHandle, GrantedSet};
use playset_core::{Actor, Name};
use playset_sdk::InitState;

use super::units::UnitId;

const NIL: u32 = u32::MAX;
const OWNER: usize = 0;
const ACTOR: usize = 1;

/// What can be added by name, and taken back by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Named {
    Context(Name),
    Tag(Name),
    InputBlock(Name),
    Inhibition,
    Hold(InitState),
    Component(Name),
    PawnClass(Name),
}

pub(super) enum Grant {
    Named(Named),
    /// By its number among the sets of the unit that gave it.
    Set(u32, Box<GrantedSet>),
    Effect(Name, EffectHandle),
    Replicated(Name),
    /// The actor itself.
    Spawned,
    Timer,
    Undo,
}

impl Grant {
    pub(super) fn is(&self, named: Named) -> bool {
        matches!(self, Self::Named(own) if *own == named)
    }

    /// Whether a commit leaves it until the end, so that an owner who comes in can share it.
    pub(super) fn is_counted(&self) -> bool {
        matches!(self, Self::Named(_) | Self::Set(..))
    }
}

pub(super) struct Entry {
    pub(super) grant: Grant,
    pub(super) actor: Option<Actor>,
    pub(super) owner: UnitId,
    /// The unit whose code made it. That is the owner, or a provider acting for its caller; the entry
    /// goes with either.
    pub(super) maker: UnitId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Token(pub(super) u64);

struct Slot {
    entry: Option<Entry>,
    generation: u32,
    older: [u32; 2],
    newer: [u32; 2],
}

#[derive(Default)]
pub(super) struct Ledger {
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// The newest entry of each owner, and of each actor.
    heads: [Vec<u32>; 2],
    /// How many entries have a maker other than their owner.
    shared: usize,
}

impl Ledger {
    pub(super) fn add(&mut self, entry: Entry) -> Token {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { entry: None, generation: 1, older: [NIL; 2], newer: [NIL; 2] });
            self.slots.len() as u32 - 1
        });
        for (list, key) in Self::lists(&entry) {
            let heads = &mut self.heads[list];
            if heads.len() <= key {
                heads.resize(key + 1, NIL);
            }
            let older = std::mem::replace(&mut heads[key], index);
            if let Some(older) = self.slots.get_mut(older as usize) {
                older.newer[list] = index;
            }
            let slot = &mut self.slots[index as usize];
            (slot.older[list], slot.newer[list]) = (older, NIL);
        }
        self.shared += usize::from(entry.maker != entry.owner);
        self.slots[index as usize].entry = Some(entry);
        self.token(index)
    }

    pub(super) fn remove(&mut self, token: Token) -> Option<Entry> {
        self.get(token)?;
        let index = token.0 as u32;
        let slot = &mut self.slots[index as usize];
        slot.generation = slot.generation.wrapping_add(1);
        let (entry, older, newer) = (slot.entry.take()?, slot.older, slot.newer);
        for (list, key) in Self::lists(&entry) {
            if let Some(slot) = self.slots.get_mut(older[list] as usize) {
                slot.newer[list] = newer[list];
            }
            match self.slots.get_mut(newer[list] as usize) {
                Some(slot) => slot.older[list] = older[list],
                None => self.heads[list][key] = older[list],
            }
        }
        self.shared -= usize::from(entry.maker != entry.owner);
        self.free.push(index);
        Some(entry)
    }

    pub(super) fn get(&self, token: Token) -> Option<&Entry> {
        self.slots
            .get(token.0 as u32 as usize)
            .filter(|slot| u64::from(slot.generation) == token.0 >> 32)?
            .entry
            .as_ref()
    }

    /// Newest first.
    pub(super) fn of_owner(&self, owner: UnitId) -> impl Iterator<Item = (Token, &Entry)> {
        self.walk(OWNER, owner.index())
    }

    /// Newest first.
    #[inline]
    pub(super) fn of_actor(&self, actor: Actor) -> impl Iterator<Item = (Token, &Entry)> {
        self.walk(ACTOR, actor.index())
    }

    /// What a provider has made for its callers.
    pub(super) fn made_for_others(&self, maker: UnitId) -> impl Iterator<Item = (Token, &Entry)> {
        let searched = if self.shared == 0 { 0 } else { self.slots.len() as u32 };
        let entries = (0..searched)
            .rev()
            .filter_map(|index| Some((self.token(index), self.slots[index as usize].entry.as_ref()?)));
        entries.filter(move |(_, entry)| entry.maker == maker && entry.owner != maker)
    }

    #[inline]
    pub(super) fn has(&self, actor: Actor, named: Named) -> bool {
        self.of_actor(actor).any(|(_, entry)| entry.grant.is(named))
    }

    #[inline]
    fn walk(&self, list: usize, key: usize) -> impl Iterator<Item = (Token, &Entry)> {
        let mut next = self.heads[list].get(key).copied().unwrap_or(NIL);
        std::iter::from_fn(move || {
            let slot = self.slots.get(next as usize)?;
            let token = self.token(std::mem::replace(&mut next, slot.older[list]));
            Some((token, slot.entry.as_ref()?))
        })
    }

    fn lists(entry: &Entry) -> impl Iterator<Item = (usize, usize)> + use<> {
        [(OWNER, entry.owner.index())].into_iter().chain(entry.actor.map(|actor| (ACTOR, actor.index())))
    }

    #[inline]
    fn token(&self, index: u32) -> Token {
        Token(u64::from(self.slots[index as usize].generation) << 32 | u64::from(index))
    }
}
