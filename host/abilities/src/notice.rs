//! What a system tells the game, and asks of it.

use playset_core::{Actor, Name, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Activation, EffectHandle, Error, Failure, Outcome, Owner, Targeter, TaskId};

/// Something that happened, or a question. Take them with [`poll`](crate::AbilitySystem::poll).
///
/// Deal with [`Check`](Self::Check), [`Started`](Self::Started), [`Task`](Self::Task) and
/// [`FindTargets`](Self::FindTargets) before the next poll: later reactions wait for that. The last three
/// are left out if their ability is over by the time that they would be polled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// An ability with code has passed every other check. Ask its code, and call
    /// [`answer_check`](crate::AbilitySystem::answer_check).
    Check(Check),
    /// Run this ability's code. It commits and targets when it sees fit, and once it has nothing more to
    /// wait for, call [`finish_code`](crate::AbilitySystem::finish_code).
    Started {
        /// The owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// This run of it.
        activation: Activation,
    },
    /// A task is done: resume the code that waits for it.
    Task {
        /// The owner.
        actor: Actor,
        /// The run that waited.
        activation: Activation,
        /// What [`wait`](crate::AbilitySystem::wait) returned.
        task: TaskId,
        /// How it came out.
        outcome: Outcome,
    },
    /// Targeting is being confirmed. Look into the game's space, and call
    /// [`answer_targets`](crate::AbilitySystem::answer_targets).
    FindTargets {
        /// The owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// This run of it.
        activation: Activation,
        /// Where to look.
        targeter: Targeter,
    },
    /// A step in the life of an ability.
    Ability {
        /// The owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// This run of it; `None` if it failed to start.
        activation: Option<Activation>,
        /// The step.
        what: AbilityEvent,
    },
    /// A step in an ability's targeting.
    Target {
        /// The owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// This run of it.
        activation: Activation,
        /// The step.
        what: TargetEvent,
    },
    /// A step in the life of an effect.
    Effect {
        /// The target.
        actor: Actor,
        /// The effect.
        effect: Name,
        /// `None` if it is instant, or was blocked.
        handle: Option<EffectHandle>,
        /// Whose grant it is.
        owner: Option<Owner>,
        /// Who caused it.
        instigator: Option<Actor>,
        /// The step.
        what: EffectEvent,
    },
    /// The current value of a [watched](crate::AbilitySystem::watch_attribute) attribute changed.
    Attribute(AttributeChange),
    /// A [watched](crate::AbilitySystem::watch_tag) tag appeared or disappeared.
    Tag {
        /// The actor.
        actor: Actor,
        /// The watched tag. It is there while the actor has it or one under it.
        tag: Name,
        /// Whether it is there now.
        present: bool,
    },
    /// An actor got a gameplay event.
    Event {
        /// The actor.
        actor: Actor,
        /// The event.
        event: GameplayEvent,
    },
    /// Something to show or play.
    Cue {
        /// Where.
        actor: Actor,
        /// What.
        cue: Name,
        /// Once, from now on, or no longer.
        what: CueEvent,
        /// Who caused it.
        instigator: Option<Actor>,
        /// How strongly: for an effect, the value of its first modifier; else 0.
        magnitude: f64,
    },
    /// Something went wrong where no caller could be told: a [runaway](Error::Runaway), or an ability's
    /// effect that could not be applied.
    Error {
        /// The actor that it happened to.
        actor: Actor,
        /// What went wrong.
        error: Error,
    },
}

/// An activation that waits for the verdict of the ability's code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    /// The owner.
    pub actor: Actor,
    /// The ability.
    pub ability: Name,
    /// The gameplay event that would start it.
    pub event: Option<GameplayEvent>,
    pub(crate) starter: Starter,
}

/// What tries an ability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Starter {
    Call,
    Press(Name),
    Held(Name),
    Grant,
    Event,
}

/// A step in the life of an ability. Each that is activated finishes with one of ended and canceled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AbilityEvent {
    /// It started.
    Activated,
    /// It paid its cost, began its cooldown and applies its effects.
    Committed,
    /// It finished.
    Ended,
    /// It was cut short.
    Canceled,
    /// It could not start, or could not commit.
    Failed {
        /// The first check that failed.
        reason: Failure,
        /// The [failure tag](crate::AbilitySystem::set_failure_tag) for that reason.
        tag: Option<Name>,
    },
    /// Its input was pressed while it ran.
    InputPressed,
    /// Its input was released while it ran.
    InputReleased,
}

impl AbilityEvent {
    /// The word for it in events, such as `input_pressed`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Activated => "activated",
            Self::Committed => "committed",
            Self::Ended => "ended",
            Self::Canceled => "canceled",
            Self::Failed { .. } => "failed",
            Self::InputPressed => "input_pressed",
            Self::InputReleased => "input_released",
        }
    }
}

/// A step in an ability's targeting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TargetEvent {
    /// It waits for a confirmation.
    Waiting,
    /// It found these.
    Confirmed(TargetData),
    /// A confirmation was refused, and it goes on waiting.
    Refused,
    /// It stopped without a result.
    Canceled,
}

impl TargetEvent {
    /// The word for it in events, such as `confirmed`.
    pub const fn as_str(&self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Confirmed(_) => "confirmed",
            Self::Refused => "refused",
            Self::Canceled => "canceled",
        }
    }
}

/// A step in the life of an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectEvent {
    /// It was applied.
    Applied,
    /// An application joined it.
    Stacked,
    /// The target did not meet its tag requirements, so it was not applied.
    Blocked,
    /// The target does not meet its ongoing requirements, so it does nothing for now.
    Suspended,
    /// The target meets them again.
    Resumed,
    /// It expired or was removed, and its handle is stale.
    Removed,
}

/// What to do with a cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CueEvent {
    /// Play it once.
    Executed,
    /// Start it. A matching [`Removed`](Self::Removed) always follows.
    Added,
    /// Stop it.
    Removed,
}

/// A change in the current value of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttributeChange {
    /// Whose attribute it is.
    pub actor: Actor,
    /// The attribute.
    pub attribute: Name,
    /// The value before.
    pub old: f64,
    /// The value now.
    pub new: f64,
    /// Who caused it.
    pub instigator: Option<Actor>,
}

/// A message to an actor's abilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameplayEvent {
    /// What happened.
    pub tag: Name,
    /// Who caused it: the *source* of an ability that it starts.
    pub instigator: Option<Actor>,
    /// Whom it is about. `None` stands for the actor that gets it.
    pub target: Option<Actor>,
    /// How much.
    pub magnitude: f64,
}

impl GameplayEvent {
    /// An event about the actor that gets it.
    pub fn new(tag: Name, instigator: Option<Actor>, magnitude: f64) -> Self {
        Self { tag, instigator, target: None, magnitude }
    }

    /// Makes it an event about another actor.
    #[must_use]
    pub fn about(self, target: Actor) -> Self {
        Self { target: Some(target), ..self }
    }
}

/// What a targeter found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetData {
    /// The actors, the best first.
    pub actors: Vec<Actor>,
    /// The point that was aimed at or hit.
    pub point: Option<Vec3>,
}
