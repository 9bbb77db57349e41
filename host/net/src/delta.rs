//! What has changed in the server's world since its last update.

use playset::Vec3;
use playset::abilities::{Recharge, RunImage};
use serde::{Deserialize, Serialize};

use crate::ids::{ActorId, NameId};
use crate::pose::Rounded;
use crate::protocol::append;

/// An update is a run of these. So a server encodes each actor's once, and joins those that a
/// client may have.
#[derive(Serialize, Deserialize)]
pub(crate) enum Delta {
    /// Those from `Rests` on are about the actor that was last named. This names the world, which has only values.
    World,
    /// Names an actor that is new.
    Spawn(Box<Spawn>),
    /// The same, for one that has been there all along.
    Enter(Box<Spawn>),
    Despawn(ActorId),
    /// It is out of view.
    Leave(ActorId),
    /// The client forgets all names, actors and values. The number tells later moves from earlier ones.
    Anew(u8),
    /// The next names of the server's table.
    Names(Vec<String>),
    /// A name that other clients are not told.
    PrivateName(NameId, String),
    Shown(NameId, Option<ActorId>, Box<Shown>),

    /// It has stopped moving here.
    Rests(Rounded),
    /// The base of the attribute at this place in the list.
    Base(u32, Number),
    /// The state of the ability at this place in the list.
    Run(u32, Recharge, Option<RunImage>),
    Attributes(Vec<Attribute>),
    Abilities(Vec<Ability>),
    Effects(Vec<Effect>),
    Tags(Vec<NameId>),
    Blocks {
        inputs: Vec<NameId>,
        inhibited: bool,
    },
    Contexts(Vec<NameId>),
    Component(NameId, Option<String>),
    Possesses(Option<ActorId>),
    /// It has stopped moving in this motion state, or has just got one of this kind.
    RestsAs(SentState),
    /// A replicated value, or that it is gone.
    Value(NameId, Option<Vec<u8>>),
    /// For each eight bytes of a value that keeps its length: a mask of those that differ, and then those. It ends
    /// with the last that differs.
    Patch(NameId, Vec<u8>),
    Away(bool),
    /// It has nothing but what follows.
    Clear,
    /// As `Base`, a byte shorter.
    WholeBase(u32, i32),
    /// Names the actor with this index. It is the most frequent, so it is written as one number from [`ACTORS`] on.
    #[serde(skip)]
    Actor(u32),
}

/// More than there are variants of [`Delta`].
const ACTORS: u32 = 32;

impl Delta {
    pub fn write(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Actor(index) => append(&(ACTORS + index), bytes),
            _ => append(self, bytes),
        }
    }

    /// `None` if it makes no sense.
    pub fn read_all(mut bytes: &[u8]) -> Option<Vec<Self>> {
        let mut deltas = Vec::new();
        while !bytes.is_empty() {
            let (delta, rest) = match postcard::take_from_bytes::<u32>(bytes).ok()? {
                (number @ ACTORS.., rest) => (Self::Actor(number - ACTORS), rest),
                _ => postcard::take_from_bytes(bytes).ok()?,
            };
            deltas.push(delta);
            bytes = rest;
        }
        Some(deltas)
    }

    pub fn of_base(at: u32, value: f64) -> Self {
        match Number::new(value) {
            Number::Whole(whole) => Self::WholeBase(at, whole),
            number => Self::Base(at, number),
        }
    }

    /// What turns one replicated value into another.
    pub fn of_value(key: NameId, old: Option<&[u8]>, new: &[u8]) -> Self {
        let Some(old) = old.filter(|old| old.len() == new.len()) else {
            return Self::Value(key, Some(new.to_vec()));
        };
        let (mut patch, mut needed) = (Vec::new(), 0);
        for (old, new) in old.chunks(8).zip(new.chunks(8)) {
            let changed = || (0..new.len()).filter(|&at| old[at] != new[at]);
            patch.push(changed().map(|at| 1 << at).sum());
            patch.extend(changed().map(|at| new[at]));
            needed = if old == new { needed } else { patch.len() };
        }
        patch.truncate(needed);
        if patch.len() < new.len() { Self::Patch(key, patch) } else { Self::Value(key, Some(new.to_vec())) }
    }
}

/// Applies a [`Delta::Patch`]. `None` if it does not fit.
pub(crate) fn patch(value: &mut [u8], mut patch: &[u8]) -> Option<()> {
    for chunk in value.chunks_mut(8) {
        let Some(&mask) = patch.split_off_first() else { break };
        for at in (0..8).filter(|at| mask >> at & 1 == 1) {
            *chunk.get_mut(at)? = *patch.split_off_first()?;
        }
    }
    patch.is_empty().then_some(())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Spawn {
    pub id: ActorId,
    pub name: String,
    pub kind: Spawned,
    pub pose: Rounded,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Spawned {
    Actor(NameId),
    /// The controller of a player of this name.
    Person,
    Bot,
}

/// A game's own motion state.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SentState {
    pub kind: NameId,
    pub bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Attribute {
    pub name: NameId,
    pub base: Number,
    pub limits: [Option<Bound>; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Bound {
    Fixed(Number),
    Attribute(NameId),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ability {
    pub name: NameId,
    pub inputs: Vec<NameId>,
    pub recharge: Recharge,
    pub run: Option<RunImage>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Effect {
    pub id: u64,
    pub name: NameId,
    pub owned: bool,
    pub applications: u32,
    pub amounts: Vec<Number>,
    pub ends: Option<u64>,
    pub length: Option<u64>,
    pub instigator: Option<ActorId>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Shown {
    Cue {
        at: Option<Vec3>,
        to: Option<Vec3>,
        magnitude: Number,
        instigator: Option<ActorId>,
    },
    /// A pack's event, with its fields as JSON.
    Event(String),
}

/// Exact, and short if it is whole.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Number {
    Whole(i32),
    Real(f64),
}

impl Number {
    pub fn new(value: f64) -> Self {
        if f64::from(value as i32) == value { Self::Whole(value as i32) } else { Self::Real(value) }
    }

    pub fn finite(self) -> Option<f64> {
        match self {
            Self::Whole(value) => Some(value.into()),
            Self::Real(value) => value.is_finite().then_some(value),
        }
    }
}
