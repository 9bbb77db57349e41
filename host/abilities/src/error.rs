//! Why an operation, or an activation, did not happen.

use std::fmt;

use playset_core::{Actor, Name};
use serde::{Deserialize, Serialize};

use crate::definition::spell_cycle;

/// The result of an operation on an [`AbilitySystem`](crate::AbilitySystem).
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not happen. It has changed nothing, except that a failed commit cancels its ability.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The actor was removed, or never added.
    NoSuchActor(Actor),
    /// Another actor has this one's index, or the index is 2²⁴ or more.
    BadIndex(Actor),
    /// The actor lacks this attribute.
    NoSuchAttribute(Name),
    /// No effect has this name.
    UnknownEffect {
        /// The name.
        name: Name,
        /// The name that it is likely a misspelling of.
        nearest: Option<Name>,
    },
    /// No ability has this name.
    UnknownAbility {
        /// The name.
        name: Name,
        /// The name that it is likely a misspelling of.
        nearest: Option<Name>,
    },
    /// The activation is over.
    NotRunning,
    /// The commit failed this check, and the ability was canceled.
    Refused(Failure),
    /// This ability's definition has no `targeting`.
    NoTargeting(Name),
    /// This ability is not looking for targets.
    NotTargeting(Name),
    /// The effect needs a number from its caller, and got none.
    MissingMagnitude {
        /// The effect.
        effect: Name,
        /// The name of the number.
        magnitude: Name,
    },
    /// The actor has 1,024 separate applications of this effect from one owner already.
    TooManyEffects(Name),
    /// The number given for this name is infinite or not a number.
    NotFinite(Name),
    /// The limits of these attributes would name each other in a ring.
    LimitCycle(Vec<Name>),
    /// Reactions kept causing each other, and were cut off.
    Runaway {
        /// Where they were cut off.
        actor: Actor,
        /// The event, effect, ability, tag or attribute that was next.
        name: Name,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchActor(_) => f.write_str("that actor is gone, or was never added"),
            Self::BadIndex(actor) => {
                write!(f, "the actor index {} is taken or too large: use a free, small one", actor.index())
            }
            Self::NoSuchAttribute(name) => write!(f, "the actor has no attribute `{name}`: grant it first"),
            Self::UnknownEffect { name, nearest } | Self::UnknownAbility { name, nearest } => {
                let kind = if matches!(self, Self::UnknownEffect { .. }) { "effect" } else { "ability" };
                write!(f, "there is no {kind} `{name}`")?;
                nearest.iter().try_for_each(|nearest| write!(f, ": did you mean `{nearest}`?"))
            }
            Self::NotRunning => f.write_str("that ability has ended or was canceled"),
            Self::Refused(reason) => write!(f, "the ability could not commit ({reason}), and was canceled"),
            Self::NoTargeting(name) => {
                write!(f, "ability `{name}` has no targeter: add `targeting` to its definition")
            }
            Self::NotTargeting(name) => {
                write!(f, "ability `{name}` is not looking for targets: start its targeting first")
            }
            Self::MissingMagnitude { effect, magnitude } => write!(
                f,
                "effect `{effect}` needs the magnitude `{magnitude}`: pass it, or give the value a `default`"
            ),
            Self::TooManyEffects(name) => write!(
                f,
                "effect `{name}` keeps piling up on one actor: give it a `stack_limit` or a shorter `duration`"
            ),
            Self::NotFinite(name) => write!(f, "the number for `{name}` must be finite"),
            Self::LimitCycle(names) => write!(
                f,
                "attribute limits would form a cycle, {}: make one of them a number",
                spell_cycle(names)
            ),
            Self::Runaway { name, .. } => write!(
                f,
                "`{name}` re-triggers itself without end, and was stopped: break the loop with a cooldown, \
                 a delay or a tag that blocks it"
            ),
        }
    }
}

impl std::error::Error for Error {}

/// The check that kept an ability from starting or committing, in the order of the checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// The actor may not act.
    NotAllowed,
    /// The actor does not have the ability.
    NotGranted,
    /// It is running.
    AlreadyActive,
    /// User activation is inhibited.
    Inhibited,
    /// It is cooling down.
    Cooldown,
    /// The actor cannot pay.
    Cost,
    /// A running ability blocks it, or its owner, source or target has a forbidden tag.
    TagsBlocked,
    /// Its owner, source or target lacks a required tag.
    TagsMissing,
    /// Its input is blocked.
    InputBlocked,
    /// Its code said no.
    Custom,
}

impl Failure {
    /// Every reason, in the order of the checks.
    pub const ALL: &[Self] = &[
        Self::NotAllowed,
        Self::NotGranted,
        Self::AlreadyActive,
        Self::Inhibited,
        Self::Cooldown,
        Self::Cost,
        Self::TagsBlocked,
        Self::TagsMissing,
        Self::InputBlocked,
        Self::Custom,
    ];

    /// The word for it in events, such as `tags_blocked`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NotAllowed => "not_allowed",
            Self::NotGranted => "not_granted",
            Self::AlreadyActive => "already_active",
            Self::Inhibited => "inhibited",
            Self::Cooldown => "cooldown",
            Self::Cost => "cost",
            Self::TagsBlocked => "tags_blocked",
            Self::TagsMissing => "tags_missing",
            Self::InputBlocked => "input_blocked",
            Self::Custom => "custom",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
