//! What the two sides say to each other, as postcard.

use playset::catalog::Game;
use playset::input::TriggerState;
use playset::{Change, Diagnostic, Diagnostics, TickRate, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::agreement::Offer;
use crate::columns::Columns;
use crate::delta::{Delta, SentState};
use crate::ids::{ActorId, NameId};
use crate::pose::Pose;
use crate::refusal::{Refusal, RefusalKind};

/// A server and a client must have the same. It opens the first packet of each.
pub const PROTOCOL_VERSION: u32 = 3;
/// The most bytes in a client's packet. A larger one drops the client.
pub const MAX_CLIENT_PACKET: usize = 1100;
/// The most bytes in a server's reliable packet. The others are no larger than a client's.
pub const MAX_SERVER_PACKET: usize = 4 << 20;
/// The most bytes in a [`Motion`](crate::Motion) state, as postcard.
pub const MAX_MOTION_STATE: usize = 256;

/// The most input actions of a player that travel at once, and the most requests in a tick.
pub(crate) const MAX_ACTIONS: usize = 48;
pub(crate) const MAX_REQUESTS: usize = 8;
/// The bytes in each part of a download, and the most parts that a client may have asked for at once.
pub(crate) const CHUNK: usize = 1024;
pub(crate) const MOST_CHUNKS_ASKED: usize = 512;
const LONGEST_NAME: usize = 32;
/// No world gets this old, and sums of such ticks cannot overflow.
pub(crate) const MAX_TICK: u64 = 1 << 52;
/// The bytes that a packet has for moving actors, beside its ticks and the client's own pawn.
pub(crate) const ROOM_FOR_MOVES: usize = MAX_CLIENT_PACKET - MAX_MOTION_STATE - 40;

/// The ticks from one packet of input to the next. Its headers are half of what a client sends.
pub(crate) fn input_interval(rate: TickRate) -> u64 {
    if rate.hertz() < 60 { 1 } else { 2 }
}

/// The settings of a server that its clients go by. Times are in ticks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// From one update to the next.
    pub interval: u32,
    /// How far in the past the others are shown.
    pub delay: u32,
    /// How long the server may be silent.
    pub timeout: u32,
    /// For how long after its last word the server may still have a client's seat. It is 0 if it keeps none.
    pub seat: u32,
    pub allows_own_packs: bool,
}

/// When the server sent something, and the last of the client's keys that it had played by then.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub tick: u64,
    pub confirmed: u64,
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
        /// It has lost its connection, and wants its seat or nothing.
        is_back: bool,
    },
    /// The newest frames, of which the last has this key. With none, it is only a sign of life.
    Input {
        key: u64,
        frames: Vec<Frame>,
    },
    Prepared {
        serial: u32,
        refusal: Option<Refusal>,
    },
    Message {
        name: String,
        payload: Vec<u8>,
    },
    /// It comes once the client has a world, and before any `Prepared`.
    Game(Option<Game>),
    /// Asks for the label of a pack of the mode with this number.
    Want {
        serial: u32,
        name: String,
    },
    Fetch {
        parcel: u32,
        chunks: Vec<u32>,
    },
}

/// The first two variants keep their places and their first fields in every version.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient {
    Welcome {
        version: u32,
        tick_rate: u32,
        terms: Terms,
    },
    /// For a client of another version.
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
    /// Its deltas follow it, up to the end of the packet.
    Update {
        stamp: Stamp,
        you: ActorId,
        #[serde(skip)]
        deltas: Vec<Delta>,
    },
    /// The actors that are on the move, and exactly where the client's own pawn is. `era` is that of the last
    /// [`Delta::Anew`].
    Poses {
        era: u8,
        stamp: Stamp,
        own: Option<(ActorId, Pose)>,
        moving: Box<Columns>,
    },
    Message {
        name: String,
        payload: Vec<u8>,
    },
    /// As `Poses`, for the actors that have a motion state of the game's.
    States {
        era: u8,
        stamp: Stamp,
        own: Option<(ActorId, SentState)>,
        moving: Vec<(ActorId, SentState)>,
    },
    Refused(Refusal),
    Label {
        serial: u32,
        name: String,
        answer: Answer,
    },
    /// Its bytes follow it, up to the end of the packet.
    Chunk {
        parcel: u32,
        place: u32,
        #[serde(skip)]
        bytes: Vec<u8>,
    },
}

/// What a server says to a client that wants a pack.
#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    NotShared,
    Failed,
    Ready { parcel: u32, size: u64, label: String },
}

impl ToClient {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        match postcard::take_from_bytes(bytes).ok()? {
            (Self::Update { stamp, you, .. }, rest) => {
                Some(Self::Update { stamp, you, deltas: Delta::read_all(rest)? })
            }
            (Self::Chunk { parcel, place, .. }, rest) => {
                Some(Self::Chunk { parcel, place, bytes: rest.to_vec() })
            }
            (message, rest) => rest.is_empty().then_some(message),
        }
    }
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

    /// [`ToClient::Poses`], with a part that may have been encoded once for many clients.
    pub(crate) fn poses(era: u8, stamp: Stamp, own: Option<(ActorId, Pose)>, moving: &[u8]) -> Self {
        Self::moves(&(7_u32, era, stamp, own), moving)
    }

    /// [`ToClient::States`], in the same way.
    pub(crate) fn states(era: u8, stamp: Stamp, own: Option<(ActorId, &SentState)>, moving: &[u8]) -> Self {
        Self::moves(&(9_u32, era, stamp, own), moving)
    }

    pub(crate) fn chunk(parcel: u32, place: u32, bytes: &[u8]) -> Self {
        Self::moves(&ToClient::Chunk { parcel, place, bytes: Vec::new() }, bytes)
    }

    fn moves(head: &impl Serialize, moving: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity(64 + moving.len());
        append(head, &mut bytes);
        bytes.extend_from_slice(moving);
        Self { reliable: false, bytes }
    }
}

/// Encodes a list as several, at least one, that each fit [`ROOM_FOR_MOVES`].
pub(crate) fn encode_in_parts<T: Serialize>(items: impl Iterator<Item = T>) -> Vec<Vec<u8>> {
    let (mut parts, mut count, mut bytes) = (Vec::new(), 0_usize, Vec::with_capacity(MAX_CLIENT_PACKET));
    let list = |count: usize, bytes: &[u8]| [&encode(&count), bytes].concat();
    for item in items {
        let start = bytes.len();
        append(&item, &mut bytes);
        if bytes.len() > ROOM_FOR_MOVES {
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

pub(crate) fn append(message: &impl Serialize, bytes: &mut Vec<u8>) {
    *bytes = postcard::to_extend(message, std::mem::take(bytes))
        .expect("every sequence of the protocol has a known length");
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

/// Whether a player may be called so.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

pub(crate) fn bad_name() -> Refusal {
    RefusalKind::Name
        .because(format!("a player's name is 1 to {LONGEST_NAME} bytes of letters, digits, _ and -"))
}

/// The start of a text that must fit a packet.
pub(crate) fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
