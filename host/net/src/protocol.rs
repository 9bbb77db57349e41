//! What the two sides say to each other, as postcard.

use playset::input::TriggerState;
use playset::{Change, Diagnostic, Diagnostics, TickRate, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::agreement::Offer;
use crate::delta::{Changes, SentState};
use crate::ids::{ActorId, NameId};
use crate::pose::{Pose, Rounded};

/// A server and a client must have the same. It opens the first packet of each.
pub const PROTOCOL_VERSION: u32 = 2;
/// The most bytes in a client's packet. A larger one drops the client.
pub const MAX_CLIENT_PACKET: usize = 1100;
/// The most bytes in a server's reliable packet. The others are no larger than a client's.
pub const MAX_SERVER_PACKET: usize = 4 << 20;
/// The most bytes in a [`Motion`](crate::Motion) state, as postcard.
pub const MAX_MOTION_STATE: usize = 256;

/// The most input actions of a player that travel at once, and the most requests in a tick.
pub(crate) const MAX_ACTIONS: usize = 48;
pub(crate) const MAX_REQUESTS: usize = 8;
/// No world gets this old, and sums of such ticks cannot overflow.
pub(crate) const MAX_TICK: u64 = 1 << 52;
/// About how many updates a client gets in a second.
const UPDATE_RATE: u32 = 30;

/// The ticks from one update to the next.
pub(crate) fn update_interval(rate: TickRate) -> u64 {
    (rate.hertz() / UPDATE_RATE).max(1).into()
}

/// Bytes for the other side, to be handed over whole.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// Whether it must arrive, once and in order. The others may be lost, repeated or overtaken.
    pub reliable: bool,
    /// The content.
    pub bytes: Vec<u8>,
}

/// The first variant keeps its place and its first field in every version.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer {
    Hello {
        version: u32,
        name: Option<String>,
    },
    /// The newest frames, of which the last has this key. With none, it is only a sign of life.
    Input {
        key: u64,
        frames: Vec<Frame>,
    },
    Prepared {
        serial: u32,
        refusal: Option<String>,
    },
    Message {
        name: String,
        payload: Vec<u8>,
    },
}

/// The first two variants keep their places and fields in every version.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient {
    Welcome {
        version: u32,
        tick_rate: u32,
    },
    Bye {
        reason: String,
    },
    Alive,
    Prepare {
        serial: u32,
        change: Change,
        offer: Box<Offer>,
    },
    Abandon,
    Commit {
        serial: u32,
    },
    /// `confirmed` is the key of the last frame that the server has played.
    Update {
        tick: u64,
        confirmed: u64,
        you: ActorId,
        changes: Changes,
    },
    /// The actors that are on the move, and exactly where the client's own pawn is.
    Poses {
        tick: u64,
        confirmed: u64,
        own: Option<(ActorId, Pose)>,
        moving: Vec<(ActorId, Rounded)>,
    },
    Message {
        name: String,
        payload: Vec<u8>,
    },
    /// As `Poses`, for the actors that have a motion state of the game's.
    States {
        tick: u64,
        confirmed: u64,
        own: Option<(ActorId, SentState)>,
        moving: Vec<(ActorId, SentState)>,
    },
}

/// One tick of a player's input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// The server's tick on which the player sees the others.
    pub view: u64,
    /// In a packet, those that differ from the frame before. Elsewhere, all that are not at rest.
    pub actions: Vec<Action>,
    pub requests: Vec<Asked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Action {
    pub name: NameId,
    pub state: Stage,
    pub value: Axes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    None,
    Ongoing,
    Triggered,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Axes {
    Zero,
    One,
    Two([f32; 2]),
    Three(Vec3),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Asked {
    Activate(NameId),
    Confirm,
    Cancel,
    Targeted(NameId),
}

impl Action {
    pub fn new(name: NameId, state: TriggerState, value: Vec3) -> Self {
        let state = match state {
            TriggerState::None => Stage::None,
            TriggerState::Ongoing => Stage::Ongoing,
            TriggerState::Triggered => Stage::Triggered,
        };
        let value = match value {
            [0.0, 0.0, 0.0] => Axes::Zero,
            [1.0, 0.0, 0.0] => Axes::One,
            [x, y, 0.0] => Axes::Two([x, y]),
            all => Axes::Three(all),
        };
        Self { name, state, value }
    }

    pub fn at_rest(self) -> Self {
        Self { state: Stage::None, value: Axes::Zero, ..self }
    }

    pub fn state(self) -> TriggerState {
        match self.state {
            Stage::None => TriggerState::None,
            Stage::Ongoing => TriggerState::Ongoing,
            Stage::Triggered => TriggerState::Triggered,
        }
    }

    pub fn value(self) -> Vec3 {
        match self.value {
            Axes::Zero => [0.0; 3],
            Axes::One => [1.0, 0.0, 0.0],
            Axes::Two([x, y]) => [x, y, 0.0],
            Axes::Three(all) => all,
        }
    }
}

/// The actions that turn `old` into `new`.
pub(crate) fn action_changes(old: &[Action], new: &[Action]) -> impl Iterator<Item = Action> {
    let ended = old.iter().filter(|old| new.iter().all(|new| new.name != old.name)).map(|old| old.at_rest());
    ended.chain(new.iter().filter(|new| !old.contains(new)).copied())
}

impl Packet {
    pub(crate) fn reliable(message: &impl Serialize) -> Self {
        Self { reliable: true, bytes: encode(message) }
    }

    pub(crate) fn unreliable(message: &impl Serialize) -> Self {
        Self { reliable: false, bytes: encode(message) }
    }

    /// [`ToClient::Update`], with changes that were encoded once for all clients.
    pub(crate) fn update(tick: u64, confirmed: u64, you: ActorId, changes: &[u8]) -> Self {
        let mut packet = Self::reliable(&(6_u32, tick, confirmed, you));
        packet.bytes.extend_from_slice(changes);
        packet
    }

    /// [`ToClient::Poses`], in the same way.
    pub(crate) fn poses(tick: u64, confirmed: u64, own: Option<(ActorId, Pose)>, moving: &[u8]) -> Self {
        let mut packet = Self::unreliable(&(7_u32, tick, confirmed, own));
        packet.bytes.extend_from_slice(moving);
        packet
    }

    /// [`ToClient::States`], in the same way.
    pub(crate) fn states(
        tick: u64,
        confirmed: u64,
        own: Option<(ActorId, SentState)>,
        moving: &[u8],
    ) -> Self {
        let mut packet = Self::unreliable(&(9_u32, tick, confirmed, own));
        packet.bytes.extend_from_slice(moving);
        packet
    }
}

/// Encodes a list as several, at least one, that each fit a packet beside its ticks and the client's own pawn.
pub(crate) fn encode_in_parts<T: Serialize>(items: impl Iterator<Item = T>) -> Vec<Vec<u8>> {
    const ROOM: usize = MAX_CLIENT_PACKET - MAX_MOTION_STATE - 40;
    let (mut parts, mut count, mut bytes) = (Vec::new(), 0_usize, Vec::with_capacity(MAX_CLIENT_PACKET));
    let list = |count: usize, bytes: &[u8]| [&encode(&count), bytes].concat();
    for item in items {
        let start = bytes.len();
        bytes = postcard::to_extend(&item, bytes).expect("every sequence of the protocol has a known length");
        if bytes.len() > ROOM {
            parts.push(list(std::mem::take(&mut count), bytes.drain(..start).as_slice()));
        }
        count += 1;
    }
    parts.push(list(count, &bytes));
    parts
}

pub(crate) fn encode(message: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_allocvec(message).expect("every sequence of the protocol has a known length")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(message, rest)| rest.is_empty().then_some(message))
}

/// Why a client ends when it cannot make sense of a packet.
pub(crate) fn malformed() -> Diagnostics {
    Diagnostic::error("the server sent a malformed packet").help("check that it runs the same Playset").into()
}

/// The version in a first packet, whatever follows it.
pub(crate) fn version_of(bytes: &[u8]) -> Option<u32> {
    let ((variant, version), _) = postcard::take_from_bytes::<(u32, u32)>(bytes).ok()?;
    (variant == 0).then_some(version)
}

/// Why two versions cannot play together.
pub(crate) fn version_mismatch(server: u32, client: u32) -> String {
    let older = if server < client { "server" } else { "client" };
    format!("the server speaks protocol {server} and the client {client}: upgrade the {older}")
}

/// The start of a text that must fit a packet.
pub(crate) fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
