//! What a server can say about itself, for its operator.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use playset::Player;

use super::connection::Peer;
use crate::refusal::RefusalKind;

/// A server's totals since it began.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The bytes of its packets, without what the transport adds or repeats.
    pub bytes_sent: u64,
    /// The same for its clients' packets.
    pub bytes_received: u64,
    /// How many clients it has not let in.
    pub refusals: BTreeMap<RefusalKind, u64>,
}

/// One open connection of a server.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientInfo {
    /// The connection.
    pub peer: Peer,
    /// Its player, once it has loaded the mode.
    pub player: Option<Player>,
    /// Where it connects from, if the transport knows.
    pub address: Option<SocketAddr>,
    /// How long an answer takes. It is zero over a game's own transport.
    pub round_trip: Duration,
    /// The share of the last seconds' datagrams that it has not acknowledged, from 0 to 1.
    pub loss: f32,
}
