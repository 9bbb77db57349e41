//! Actions in sequence.

use super::trigger::Timer;
use crate::TriggerState;
use crate::player::ActionSlot;

pub(super) struct Combo {
    pub steps: Vec<usize>,
    pub canceled_by: Vec<usize>,
    /// The most ticks from one step to the next.
    pub timeout: u32,
}

impl Combo {
    /// The timer counts the steps taken, and the ticks since the last one.
    pub fn update(&self, timer: &mut Timer, actions: &[ActionSlot]) -> TriggerState {
        let fired = |&action: &usize| actions[action].became_triggered();
        let waited = timer.held.saturating_add(1);
        let taken = if waited > self.timeout { 0 } else { timer.count as usize };
        let steps = &self.steps;

        let taken = if fired(&steps[taken]) {
            taken + 1
        } else if self.canceled_by.iter().any(fired) {
            0
        } else if steps.iter().any(fired) {
            // Out of turn. Keep what still begins the sequence, so A A A B finishes A A B.
            let fits = |&kept: &usize| fired(&steps[kept]) && steps[..kept] == steps[taken - kept..taken];
            (0..taken).rev().find(fits).map_or(0, |kept| kept + 1)
        } else {
            *timer = if taken == 0 { Timer::default() } else { Timer { held: waited, ..*timer } };
            return TriggerState::None;
        };
        *timer = Timer { held: 0, count: (taken % steps.len()) as u32 };
        if taken == steps.len() { TriggerState::Triggered } else { TriggerState::None }
    }
}
