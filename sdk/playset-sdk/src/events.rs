//! What a pack's handlers are told.

use playset_core::{Actor, Cause, Name, Player, Vec3};
use serde::{Deserialize, Serialize};

/// An enum that crosses the boundary as its position.
pub trait Coded: Sized {
    /// `None` for a number that a newer host has added.
    fn from_code(code: u32) -> Option<Self>;
}

macro_rules! coded {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            /// Its name in files and events.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl $crate::events::Coded for $name {
            #[inline]
            fn from_code(code: u32) -> Option<Self> {
                [$(Self::$variant),*].get(code as usize).copied()
            }
        }
    };
}
pub(crate) use coded;

coded! {
    /// The init states that a new actor moves through in order, unless a feature holds it in one.
    #[non_exhaustive]
    InitState {
        /// It exists.
        Spawned = "spawned",
        /// Its data is there.
        DataAvailable = "data_available",
        /// Its data is set up. A possessed pawn binds its inputs from here on.
        DataInitialized = "data_initialized",
        /// It is in play.
        GameplayReady = "gameplay_ready",
    }
}

coded! {
    /// What an input action did on this tick.
    Phase {
        /// It left the state none.
        Started = "started",
        /// It is under way, but not triggered.
        Ongoing = "ongoing",
        /// It is triggered.
        Triggered = "triggered",
        /// It was triggered, and is now none.
        Completed = "completed",
        /// It was ongoing, and is now none.
        Canceled = "canceled",
    }
}

coded! {
    /// What happened to an ability.
    #[non_exhaustive]
    AbilityStep {
        /// It passed its checks and runs.
        Activated = "activated",
        /// It paid its cost and started its cooldown.
        Committed = "committed",
        /// It ran to its end.
        Ended = "ended",
        /// It was cut short.
        Canceled = "canceled",
        /// It could not start, or could not commit.
        Failed = "failed",
        /// Its input was pressed while it ran.
        InputPressed = "input_pressed",
        /// Its input was released while it ran.
        InputReleased = "input_released",
    }
}

coded! {
    /// What happened to an effect.
    #[non_exhaustive]
    EffectStep {
        /// It was applied.
        Applied = "applied",
        /// An application joined its stack.
        Stacked = "stacked",
        /// Tags, another effect or a hook kept it off.
        Blocked = "blocked",
        /// Its ongoing requirements are unmet.
        Suspended = "suspended",
        /// They are met again.
        Resumed = "resumed",
        /// Its time ran out.
        Expired = "expired",
        /// It was removed before its time.
        Dispelled = "dispelled",
    }
}

coded! {
    /// When an on-loaded callback runs, among the others.
    Priority {
        /// First.
        High = "high",
        /// In between.
        Normal = "normal",
        /// Last, just before players get their pawns.
        Low = "low",
    }
}

/// What an extension handler hears about an actor of its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "lifecycle")]
pub enum Extension {
    /// The handler is new, and the actor was there already.
    Added,
    /// The handler is leaving, and the actor stays.
    Removed,
    /// The actor is new.
    ReceiverAdded,
    /// The actor is being despawned.
    ReceiverRemoved,
    /// A player possesses a pawn whose input is ready. It goes to the controller, then to the pawn.
    BindInputsNow,
    /// The pawn has lost its player.
    UnbindInputsNow,
    /// The actor has reached this init state.
    Reached(InitState),
    /// An event of a pack's own.
    Custom(Name),
}

impl Extension {
    /// Whether handler and actor have just met, whichever came first.
    pub fn is_arrival(self) -> bool {
        matches!(self, Self::Added | Self::ReceiverAdded)
    }

    /// Whether handler and actor are parting, whichever leaves.
    pub fn is_departure(self) -> bool {
        matches!(self, Self::Removed | Self::ReceiverRemoved)
    }

    /// Its name in events.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "extension_added",
            Self::Removed => "extension_removed",
            Self::ReceiverAdded => "receiver_added",
            Self::ReceiverRemoved => "receiver_removed",
            Self::BindInputsNow => "bind_inputs_now",
            Self::UnbindInputsNow => "unbind_inputs_now",
            Self::Reached(state) => state.as_str(),
            Self::Custom(name) => name.as_str(),
        }
    }

    #[doc(hidden)]
    pub fn to_code(self) -> (u32, Option<Name>) {
        match self {
            Self::Added => (0, None),
            Self::Removed => (1, None),
            Self::ReceiverAdded => (2, None),
            Self::ReceiverRemoved => (3, None),
            Self::BindInputsNow => (4, None),
            Self::UnbindInputsNow => (5, None),
            Self::Custom(name) => (6, Some(name)),
            Self::Reached(state) => (100 + state as u32, None),
        }
    }

    #[inline]
    pub(crate) fn from_code(code: u32, name: Option<Name>) -> Option<Self> {
        match code {
            0 => Some(Self::Added),
            1 => Some(Self::Removed),
            2 => Some(Self::ReceiverAdded),
            3 => Some(Self::ReceiverRemoved),
            4 => Some(Self::BindInputsNow),
            5 => Some(Self::UnbindInputsNow),
            6 => name.map(Self::Custom),
            _ => InitState::from_code(code.checked_sub(100)?).map(Self::Reached),
        }
    }
}

/// One phase of an input action.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputEvent {
    /// Whose input it is.
    pub player: Player,
    /// The pawn, or the controller of a player who has none.
    pub actor: Actor,
    /// What the action did.
    pub phase: Phase,
    /// Its value.
    pub value: Vec3,
}

/// Something that happened to an ability of an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityEvent {
    /// Its owner.
    pub actor: Actor,
    /// The ability.
    pub ability: Name,
    /// What happened.
    pub what: AbilityStep,
}

/// Something that happened to an effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectEvent {
    /// Its target.
    pub actor: Actor,
    /// The effect.
    pub effect: Name,
    /// What happened.
    pub what: EffectStep,
}

/// A change of an attribute's base that has not happened yet.
#[derive(Debug)]
pub struct PendingChange {
    /// Whose attribute it is.
    pub actor: Actor,
    /// What is about to be added, as the hooks before have left it. No limit has cut it yet.
    pub amount: f64,
    /// Why, with the amount that was asked for at first.
    pub cause: Cause,
    pub(crate) is_stopped: bool,
}

impl PendingChange {
    /// Keeps it from happening. No later hook hears of it.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }
}

/// A tagged message to an actor, which can start abilities and end their waits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GameplayEvent {
    /// Who gets it.
    pub actor: Actor,
    /// What it is.
    pub tag: Name,
    /// Who caused it.
    pub instigator: Option<Actor>,
    /// How much.
    pub magnitude: f64,
}

impl GameplayEvent {
    /// An event with no instigator and a magnitude of zero.
    pub fn new(actor: Actor, tag: impl Into<Name>) -> Self {
        Self { actor, tag: tag.into(), instigator: None, magnitude: 0.0 }
    }

    /// Says who caused it.
    #[must_use]
    pub fn by(self, instigator: Actor) -> Self {
        Self { instigator: Some(instigator), ..self }
    }

    /// Says how much.
    #[must_use]
    pub fn magnitude(self, magnitude: f64) -> Self {
        Self { magnitude, ..self }
    }
}

/// A change of the current value of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeChange {
    /// Whose attribute it is.
    pub actor: Actor,
    /// The value before.
    pub old: f64,
    /// The value after.
    pub new: f64,
    /// Who caused it.
    pub instigator: Option<Actor>,
}

/// Something for the game to show or play. It changes nothing in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "vfx", alias = "sound")]
pub struct Cue {
    /// What to show, such as `Cue.Explosion`.
    pub name: Name,
    /// On whom.
    pub actor: Option<Actor>,
    /// Where.
    pub at: Option<Vec3>,
    /// Where it ends, for a line.
    pub to: Option<Vec3>,
    /// How large or strong.
    pub magnitude: f64,
    #[serde(skip)]
    cause: Aside,
}

/// Release 1.0 had no cause, so it takes no part in a cue's equality, or in the key of a service method.
#[derive(Clone, Copy, Debug, Default)]
struct Aside(Cause);

impl PartialEq for Aside {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Cue {
    /// A cue with only a name.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), actor: None, at: None, to: None, magnitude: 0.0, cause: Aside::default() }
    }

    /// What brought it about, in a cue that the game is given. Of a server's cause, a client gets the instigator.
    pub fn cause(&self) -> &Cause {
        &self.cause.0
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_cause(self, cause: Cause) -> Self {
        Self { cause: Aside(cause), ..self }
    }

    /// Puts it on an actor.
    #[must_use]
    pub fn on(self, actor: Actor) -> Self {
        Self { actor: Some(actor), ..self }
    }

    /// Puts it at a point.
    #[must_use]
    pub fn at(self, point: Vec3) -> Self {
        Self { at: Some(point), ..self }
    }

    /// Makes it a line to this point.
    #[must_use]
    pub fn to(self, point: Vec3) -> Self {
        Self { to: Some(point), ..self }
    }

    /// Gives it a size or strength.
    #[must_use]
    pub fn magnitude(self, magnitude: f64) -> Self {
        Self { magnitude, ..self }
    }
}
