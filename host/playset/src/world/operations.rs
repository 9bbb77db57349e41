//! What a world keeps for whoever operates it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use playset_core::{Actor, Name, Player, Value, Vec3};
use playset_input::TriggerState;
use serde::{Deserialize, Serialize};

use super::link::Request;
use super::profiler::{Cost, Profiler};
use crate::Change;

/// Something that a server did to its world, or that came of a change. A recording holds these, with each
/// player by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Deed {
    /// A remote player was added.
    Join(String),
    /// One was removed.
    Leave(String),
    /// A player has this account.
    Account(String, Option<playset_sdk::Account>),
    /// A player is away, or back.
    Away(String, bool),
    /// A player's input action has this state and value.
    Drive(String, Name, TriggerState, Vec3),
    /// A player sees the others so many ticks in the past.
    Lag(String, u64),
    /// A player asked for something.
    Request(String, Request),
    /// A player's pack sent a message.
    Message(String, Name, Vec<u8>),
    /// The actors' places were remembered for so many ticks, with how far a player sees.
    Remember(u64, Option<f32>),
    /// The server added an event.
    Event(Name, serde_json::Map<String, Value>),
    /// It added a warning, with its help.
    Warning(String, Option<String>),
    /// A change was committed.
    Committed(Change),
    /// One was refused, for this reason.
    Refused(Change, String),
}

/// A remote player's connection.
#[derive(Clone, Copy)]
pub(super) struct Connection {
    pub(super) player: Player,
    pub(super) address: Option<SocketAddr>,
    pub(super) round_trip: Duration,
}

/// The ticks that took longer than the tick rate allows.
#[derive(Default)]
pub(super) struct Overruns {
    pub(super) total: u64,
    /// Those that no event has told of, and the longest of them.
    pub(super) untold: u64,
    pub(super) longest: Duration,
    /// No event comes before this tick.
    pub(super) quiet_until: u64,
}

#[derive(Default)]
pub(super) struct Operations {
    pub(super) profiler: Profiler,
    /// While the profile is on, the costs when it began. Afterwards, what it came to.
    pub(super) profiled: BTreeMap<&'static str, Cost>,
    pub(super) traced: Vec<Actor>,
    /// Each deed with its tick. `None` unless somebody records.
    pub(super) journal: Option<Vec<(u64, Deed)>>,
    pub(super) connections: Vec<Connection>,
    pub(super) kicks: Vec<(Player, String)>,
    /// The tick on which a server that drains ends at the latest.
    pub(super) drain_ends: Option<u64>,
    pub(super) last_tick: Duration,
    pub(super) overruns: Overruns,
    pub(super) commits: u64,
    pub(super) refusals: u64,
}

impl Operations {
    /// For a load, after which handles name other actors and ticks count from elsewhere.
    pub(super) fn follow_load(&mut self, before: u64, now: u64) {
        self.drain_ends = self.drain_ends.map(|end| now.saturating_add(end.saturating_sub(before)));
        (self.traced, self.connections, self.kicks) = Default::default();
        self.overruns.quiet_until = 0;
    }
}
