//! What a world keeps for its network layer.

use std::collections::VecDeque;

use playset_abilities::{Activation, TargetData};
use playset_core::{Actor, Name, Player, Vec3};
use rustc_hash::FxHashMap;

use crate::{Change, EventKind};

/// What a player asks of the server beside its input actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// To start this ability.
    Activate(Name),
    /// To confirm whatever targeting waits.
    Confirm,
    /// To cancel it.
    Cancel,
    /// It has confirmed this ability's targeting, which on the server may not have begun yet.
    Targeted(Name),
}

#[derive(Default)]
pub(super) struct Link {
    /// Whether there is a network layer.
    pub(super) is_on: bool,
    /// Goes up whenever all actors and players have been replaced, as by loading a save.
    pub(super) loads: u32,
    /// On a client, goes up whenever it gets a seat.
    pub(super) seatings: u32,
    /// On a client, the actors that are being added or removed only because its view has changed. It is sorted.
    pub(super) crossing: Vec<Actor>,
    pub(super) server_tick: Option<u64>,
    pub(super) unconfirmed: u32,
    pub(super) shown: Vec<EventKind>,
    /// The requested changes that no client may refuse.
    pub(super) forced: Vec<Change>,
    pub(super) requests: Vec<Request>,
    /// Where actors stood, oldest first, each list sorted.
    pub(super) past: VecDeque<(u64, Vec<(Actor, Vec3)>)>,
    /// How far from their pawn a remote player can have seen an actor.
    pub(super) sight: Option<f32>,
    pub(super) views: FxHashMap<Player, u64>,
    /// The runs whose targets were looked for, with the tick.
    pub(super) asked: Vec<(Activation, u64)>,
    /// Targets that were confirmed before their ability asked for them.
    pub(super) early: Vec<(Activation, Option<TargetData>)>,
}
