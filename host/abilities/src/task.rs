//! What a running ability can wait for.

use playset_core::{Name, Seconds};

use crate::{AttributeChange, GameplayEvent, TargetData};

/// Something to [`wait`](crate::AbilitySystem::wait) for. It is answered once, or ends with its ability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    /// This much time, and at least one tick.
    Delay(Seconds),
    /// The next press of this input action, or with `None` of the ability's own. That press starts no
    /// ability.
    InputPress(Option<Name>),
    /// The release of this input action, or with `None` of the ability's own. Done at once if it is up.
    InputRelease(Option<Name>),
    /// A gameplay event on the owner with this tag, or one under it.
    Event(Name),
    /// The owner having this tag. Done at once if it does.
    TagAdded(Name),
    /// The owner lacking this tag. Done at once if it does.
    TagRemoved(Name),
    /// A change in the current value of this attribute of the owner.
    AttributeChange(Name),
    /// The next result of the ability's targeting, which is started if need be. A result that came before
    /// the task is kept for it.
    TargetData,
}

/// How a [`Task`] came out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The delay is over.
    Elapsed,
    /// The input was pressed.
    Pressed {
        /// How long the task waited.
        waited: Seconds,
    },
    /// The input was released.
    Released {
        /// How long the task waited.
        waited: Seconds,
    },
    /// The event came.
    Event(GameplayEvent),
    /// The owner has the tag.
    TagAdded,
    /// The owner lacks the tag.
    TagRemoved,
    /// The attribute changed.
    Attribute(AttributeChange),
    /// Targeting was confirmed.
    Targets(TargetData),
    /// Targeting was canceled. The ability runs on until its code ends or cancels it.
    TargetingCanceled,
}
