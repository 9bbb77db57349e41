//! What has changed in the server's world since its last update.

use playset::Vec3;
use playset::abilities::{Recharge, RunImage};
use serde::{Deserialize, Serialize};

use crate::ids::{ActorId, NameId};
use crate::pose::Rounded;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// What the table of names grows by.
    pub names: Vec<String>,
    pub despawned: Vec<ActorId>,
    pub spawned: Vec<Spawn>,
    pub actors: Vec<(ActorId, Delta)>,
    pub values: Vec<(NameId, Option<ActorId>, Option<Vec<u8>>)>,
    pub shown: Vec<(NameId, Option<ActorId>, Shown)>,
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

#[derive(Serialize, Deserialize)]
pub(crate) enum Delta {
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
