//! What comes out of a tick.

use playset_core::{Name, Vec3};
use serde::{Deserialize, Serialize};

/// How far a trigger, or an action, has come. `None < Ongoing < Triggered`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerState {
    /// Nothing is happening.
    #[default]
    None,
    /// It may yet trigger, like a hold that has not lasted long enough.
    Ongoing,
    /// It acts on this tick.
    Triggered,
}

/// What an [`InputEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The action left [`TriggerState::None`].
    Started,
    /// It started earlier, and is ongoing on this tick.
    Ongoing,
    /// It is triggered on this tick.
    Triggered,
    /// It went from triggered to none.
    Completed,
    /// It went from ongoing to none.
    Canceled,
}

impl Phase {
    /// Its name in lower case.
    pub const fn as_str(self) -> &'static str {
        ["started", "ongoing", "triggered", "completed", "canceled"][self as usize]
    }
}

/// Something that an action did on a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputEvent {
    /// The action.
    pub action: Name,
    /// What it did.
    pub phase: Phase,
    /// Its value. The axes that it lacks are zero.
    pub value: Vec3,
    /// Its state on this tick.
    pub state: TriggerState,
    /// Its state on the tick before.
    pub previous: TriggerState,
}

impl InputEvent {
    /// Whether the action became triggered. Exactly one event says so each time.
    #[inline]
    pub fn is_press(&self) -> bool {
        self.phase == Phase::Triggered && self.previous != TriggerState::Triggered
    }

    /// Whether the action stopped being triggered. Exactly one event says so each time.
    #[inline]
    pub fn is_release(&self) -> bool {
        self.previous == TriggerState::Triggered && self.state != TriggerState::Triggered
    }
}

/// Tells what the step from `previous` to `state` means.
#[inline]
pub(crate) fn announce(
    action: Name,
    previous: TriggerState,
    state: TriggerState,
    value: Vec3,
    emit: &mut impl FnMut(InputEvent),
) {
    use TriggerState::{None, Ongoing, Triggered};
    let event = |phase| InputEvent { action, phase, value, state, previous };
    let phase = match (previous, state) {
        (None, None) => return,
        (None, Ongoing) => Phase::Started,
        (None, Triggered) => {
            emit(event(Phase::Started));
            Phase::Triggered
        }
        (_, Triggered) => Phase::Triggered,
        (_, Ongoing) => Phase::Ongoing,
        (Ongoing, None) => Phase::Canceled,
        (Triggered, None) => Phase::Completed,
    };
    emit(event(phase));
}
