//! Why a client is not let in, or is sent away.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a client was not let in, or why its connection ended. It displays as its message.
///
/// ```
/// use playset_net::{Refusal, RefusalKind};
///
/// let ban = Refusal::new(RefusalKind::Banned, "you are banned until Friday");
/// assert_eq!((ban.kind.as_str(), &*ban.to_string()), ("banned", "you are banned until Friday"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    /// What a game's UI goes by.
    pub kind: RefusalKind,
    /// The reason in English, or in the words of the game or the operator.
    pub message: String,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RefusalKind {
    /// The two sides run releases of Playset that cannot play together.
    Protocol,
    /// The server runs another game, or another version or other assets of this one.
    Game,
    /// The client lacks one of the server's packs, or has another build of it.
    Packs,
    /// The token has expired, has been used, or was not made for this server.
    Token,
    /// The name is not allowed, or is another player's.
    Name,
    /// There is no place for this player.
    Full,
    /// The admission hook does not let this player in.
    Banned,
    /// The server is shutting down, now or once it is empty.
    Closing,
    /// The game or an operator has removed the player.
    Kicked,
    /// The same player has joined on another connection.
    Replaced,
    /// The other side does not answer, or the player's seat is no longer kept.
    TimedOut,
    /// One side has broken a limit, or has sent what makes no sense.
    Invalid,
    /// The message alone says why.
    Other,
}

impl Refusal {
    /// A client gets the first 2,000 bytes of the message.
    pub fn new(kind: RefusalKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl RefusalKind {
    /// Its name in events and metrics.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Protocol => "protocol",
            Self::Game => "game",
            Self::Packs => "packs",
            Self::Token => "token",
            Self::Name => "name",
            Self::Full => "full",
            Self::Banned => "banned",
            Self::Closing => "closing",
            Self::Kicked => "kicked",
            Self::Replaced => "replaced",
            Self::TimedOut => "timed_out",
            Self::Invalid => "invalid",
            Self::Other => "other",
        }
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Refusal {
        Refusal::new(self, message)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
