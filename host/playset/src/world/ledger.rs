//! Who added what. Each entry is on its owner's list and on its actor's, so either can leave at the cost
//! of its own entries alone.

use playset_abilities::{EffectHandle, SetId, Timing};
use playset_core::arena::{Arena, Key, Places};
use playset_core::{Actor, Name, Player};
use playset_sdk::InitState;

use super::units::{UnitId, Units};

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
    /// An ability, and the input that it is moved to.
    Move(Name, Option<Name>),
}

pub(super) enum Grant {
    Named(Named),
    /// With its name, if a file defines it.
    Set(Option<Name>, SetId),
    /// One application.
    Effect(Name, EffectHandle),
    ComponentValue(Name),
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

    /// Whether a commit leaves it until its end, so that an owner who comes in can hold it too.
    pub(super) fn can_be_shared(&self) -> bool {
        matches!(self, Self::Named(_) | Self::Set(..))
    }
}

/// Who adds something, and when.
#[derive(Clone, Copy)]
pub(super) struct Author {
    pub(super) owner: UnitId,
    /// The unit whose code made it. That is the owner, or a provider acting for its caller; the entry
    /// goes with either.
    pub(super) maker: UnitId,
    pub(super) timing: Timing,
}

impl Author {
    pub(super) const GAME: Self = Self { owner: UnitId::GAME, maker: UnitId::GAME, timing: Timing::Play };

    /// Of competing grants, oldest first, the one that a fresh load would make first.
    pub(super) fn first<T>(grants: impl Iterator<Item = (Self, T)>, units: &Units) -> Option<T> {
        let order = |(by, _): &(Self, T)| {
            let rank = units.rank(by.owner);
            (rank.is_none(), by.timing, rank.filter(|_| by.timing == Timing::Setup))
        };
        grants.min_by_key(order).map(|(_, grant)| grant)
    }

    /// Of competing writes, newest first, the newest. Those of a set-up with no play between them count as
    /// made in the order of a fresh load.
    pub(super) fn newest<T>(mut writes: impl Iterator<Item = (Self, T)>, units: &Units) -> Option<T> {
        let mut best = writes.next()?;
        if best.0.timing == Timing::Setup {
            for write in writes.take_while(|(by, _)| by.timing == Timing::Setup) {
                if units.rank(write.0.owner) > units.rank(best.0.owner) {
                    best = write;
                }
            }
        }
        Some(best.1)
    }
}

pub(super) struct Entry {
    pub(super) grant: Grant,
    pub(super) actor: Option<Actor>,
    pub(super) by: Author,
}

pub(super) type Token = Key;

struct Slot {
    entry: Entry,
    older: [u32; 2],
    newer: [u32; 2],
}

#[derive(Default)]
pub(super) struct Ledger {
    slots: Arena<Slot>,
    /// The newest entry of each owner, and of each actor.
    heads: [Vec<u32>; 2],
    /// How many entries have a maker other than their owner.
    shared: usize,
    /// How many are effects.
    effects: usize,
}

impl Ledger {
    pub(super) fn with_places(places: Places) -> Self {
        Self { slots: Arena::with_places(places), ..Self::default() }
    }

    pub(super) fn places(&self) -> Places {
        self.slots.places()
    }

    #[inline]
    pub(super) fn add(&mut self, grant: Grant, actor: Option<Actor>, by: Author) -> Token {
        self.put_back(None, grant, actor, by)
    }

    /// Adds an entry, under the token that it had in a save if the place of that has been kept.
    pub(super) fn put_back(
        &mut self,
        token: Option<Token>,
        grant: Grant,
        actor: Option<Actor>,
        by: Author,
    ) -> Token {
        self.shared += usize::from(by.maker != by.owner);
        self.effects += usize::from(matches!(grant, Grant::Effect(..)));
        let slot = Slot { entry: Entry { grant, actor, by }, older: [NIL; 2], newer: [NIL; 2] };
        let token = match token {
            Some(token) => {
                self.slots.put_back(token, slot);
                token
            }
            None => self.slots.insert(slot),
        };
        let mut older = [NIL; 2];
        for (list, key) in lists(by.owner, actor) {
            let heads = &mut self.heads[list];
            if heads.len() <= key {
                heads.resize(key + 1, NIL);
            }
            older[list] = std::mem::replace(&mut heads[key], token.index);
            if let Some(slot) = self.slots.at_mut(older[list] as usize) {
                slot.newer[list] = token.index;
            }
        }
        self.slots[token].older = older;
        token
    }

    pub(super) fn remove(&mut self, token: Token) -> Option<Entry> {
        let Slot { entry, older, newer } = self.slots.remove(token)?;
        for (list, key) in lists(entry.by.owner, entry.actor) {
            if let Some(slot) = self.slots.at_mut(older[list] as usize) {
                slot.newer[list] = newer[list];
            }
            match self.slots.at_mut(newer[list] as usize) {
                Some(slot) => slot.older[list] = older[list],
                None => self.heads[list][key] = older[list],
            }
        }
        self.shared -= usize::from(entry.by.maker != entry.by.owner);
        self.effects -= usize::from(matches!(entry.grant, Grant::Effect(..)));
        Some(entry)
    }

    pub(super) fn get(&self, token: Token) -> Option<&Entry> {
        self.slots.get(token).map(|slot| &slot.entry)
    }

    /// Every entry, whether its owner is still there or not.
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = (Token, &Entry)> {
        self.slots.iter().map(|(token, slot)| (token, &slot.entry))
    }

    /// Newest first.
    pub(super) fn of_owner(&self, owner: UnitId) -> impl Iterator<Item = (Token, &Entry)> {
        self.walk(OWNER, owner.index())
    }

    /// Newest first. The actor must be alive.
    #[inline]
    pub(super) fn of_actor(&self, actor: Actor) -> impl Iterator<Item = (Token, &Entry)> {
        self.walk(ACTOR, actor.index())
    }

    /// What a provider has made for its callers.
    pub(super) fn made_for_others(&self, maker: UnitId) -> impl Iterator<Item = (Token, &Entry)> {
        let entries = (self.shared > 0).then(|| self.iter().rev()).into_iter().flatten();
        entries.filter(move |(_, entry)| entry.by.maker == maker && entry.by.owner != maker)
    }

    /// The applications of one lasting effect, newest first.
    pub(super) fn applications(
        &self,
        actor: Actor,
        effect: EffectHandle,
    ) -> impl Iterator<Item = (Token, &Entry)> {
        let entries = (self.effects > 0).then(|| self.of_actor(actor)).into_iter().flatten();
        entries.filter(move |(_, entry)| matches!(entry.grant, Grant::Effect(_, own) if own == effect))
    }

    /// Newest first.
    #[inline]
    pub(super) fn named(&self, actor: Actor) -> impl Iterator<Item = (Named, Author)> {
        self.of_actor(actor).filter_map(|(_, entry)| match entry.grant {
            Grant::Named(named) => Some((named, entry.by)),
            _ => None,
        })
    }

    #[inline]
    pub(super) fn has(&self, actor: Actor, named: Named) -> bool {
        self.of_actor(actor).any(|(_, entry)| entry.grant.is(named))
    }

    /// Once for each grant.
    pub(super) fn contexts(&self, actor: Actor) -> impl Iterator<Item = Name> {
        self.named(actor)
            .filter_map(|(named, _)| if let Named::Context(name) = named { Some(name) } else { None })
    }

    /// Newest first.
    pub(super) fn pawn_classes(&self, player: Player) -> impl Iterator<Item = (Author, Name)> {
        let named = self.named(player.controller());
        named.filter_map(
            |(named, by)| if let Named::PawnClass(class) = named { Some((by, class)) } else { None },
        )
    }

    #[inline]
    fn walk(&self, list: usize, key: usize) -> impl Iterator<Item = (Token, &Entry)> {
        let mut next = self.heads[list].get(key).copied().unwrap_or(NIL);
        std::iter::from_fn(move || {
            let (token, slot) = self.slots.at(next as usize)?;
            next = slot.older[list];
            Some((token, &slot.entry))
        })
    }
}

/// The lists that an entry is on, each with the place of its head.
fn lists(owner: UnitId, actor: Option<Actor>) -> impl Iterator<Item = (usize, usize)> {
    [(OWNER, owner.index())].into_iter().chain(actor.map(|actor| (ACTOR, actor.index())))
}
