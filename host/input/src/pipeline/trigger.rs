//! Triggers, ready to run. Times are in ticks.

use std::sync::Arc;

use playset_core::Vec3;
use serde::{Deserialize, Serialize};

use super::combo::Combo;
use super::{Extra, Frame};
use crate::TriggerState::{self, None, Ongoing, Triggered};
use crate::{Sample, TriggerKind, TriggerRole};

/// How far rounding may push a time that was meant to be a whole number of ticks.
const SLACK: f64 = 1e-6;

/// What one trigger remembers for one player. All zero is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    /// How long it has been actuated.
    pub(super) held: u32,
    /// Pulses so far, ticks since the last repeat, or steps of a combo.
    pub(super) count: u32,
}

pub(super) struct Trigger {
    /// The square of `actuation`.
    pub threshold: f32,
    /// The square of `release_below`.
    pub release: f32,
    pub role: TriggerRole,
    pub rule: Rule,
}

pub(super) enum Rule {
    Down,
    Pressed,
    Released,
    Hold {
        time: u32,
        once: bool,
    },
    HoldAndRelease {
        time: u32,
    },
    Tap {
        time: u32,
    },
    Pulse {
        interval: f64,
        on_start: bool,
        limit: u32,
    },
    Accelerate(Box<Acceleration>),
    /// Has the state of another action: `chord` or `blocked_by`, by its role.
    Follow(usize),
    Combo(Box<Combo>),
    Custom {
        kind: Arc<dyn TriggerKind>,
        extra: usize,
    },
}

pub(super) struct Acceleration {
    pub time: f64,
    pub max_interval: f64,
    pub min_interval: f64,
    pub ramp: f64,
}

impl Acceleration {
    fn is_due(&self, held: u32, since: u32) -> bool {
        let past = f64::from(held) - self.time;
        let progress = if past + SLACK >= self.ramp { 1.0 } else { past / self.ramp };
        let interval = self.max_interval + (self.min_interval - self.max_interval) * progress;
        past >= -SLACK && f64::from(since) >= interval - SLACK
    }
}

impl Trigger {
    /// `size` is the squared length of `value`.
    #[inline]
    pub fn update(&self, value: Vec3, size: f32, timer: usize, frame: &mut Frame<'_>) -> TriggerState {
        let timer = &mut frame.timers[timer];
        if let Rule::Combo(combo) = &self.rule {
            let state = combo.update(timer, frame.actions);
            frame.busy |= timer.count > 0;
            return state;
        }
        let before = timer.held;
        let actuated = size >= if before > 0 { self.release } else { self.threshold };
        *timer = if actuated { Timer { held: before.saturating_add(1), ..*timer } } else { Timer::default() };
        let held = timer.held;
        let when = |condition, state| if condition { state } else { None };
        match self.rule {
            Rule::Follow(action) => frame.actions[action].state,
            Rule::Custom { ref kind, extra } => update_custom(kind, extra, value, [held, before], frame),
            Rule::Released if !actuated => when(before > 0, Triggered),
            Rule::HoldAndRelease { time } if !actuated => when(before >= time, Triggered),
            Rule::Tap { time } if !actuated => when(before > 0 && before < time, Triggered),
            _ if !actuated => None,
            Rule::Down => Triggered,
            Rule::Pressed => when(held == 1, Triggered),
            Rule::Released | Rule::HoldAndRelease { .. } => Ongoing,
            Rule::Hold { time, .. } if held < time => Ongoing,
            Rule::Hold { time, once } => when(!once || held == time, Triggered),
            Rule::Tap { time } => when(held < time, Ongoing),
            Rule::Pulse { limit, .. } if limit > 0 && timer.count >= limit => None,
            Rule::Pulse { interval, on_start, .. } => {
                let pulses = f64::from(timer.count) + f64::from(u8::from(!on_start));
                let due = f64::from(held) > interval * pulses + SLACK;
                timer.count = timer.count.saturating_add(due.into());
                if due { Triggered } else { Ongoing }
            }
            Rule::Accelerate(ref acceleration) => {
                let due = acceleration.is_due(held, timer.count);
                timer.count = if due { 0 } else { timer.count.saturating_add(1) };
                if due { Triggered } else { Ongoing }
            }
            Rule::Combo(_) => None,
        }
    }
}

#[inline(never)]
fn update_custom(
    kind: &Arc<dyn TriggerKind>,
    extra: usize,
    value: Vec3,
    ticks_held: [u32; 2],
    frame: &mut Frame<'_>,
) -> TriggerState {
    let [held, held_before] = ticks_held.map(|ticks| frame.rate.seconds(ticks.into()) as f32);
    let sample = Sample { value, actuated: ticks_held[0] > 0, held, held_before, step: frame.rate.step() };
    frame.busy = true;
    loop {
        match &mut frame.extras[extra] {
            Extra::Trigger(trigger) => return trigger.update(sample),
            vacant => *vacant = Extra::Trigger(kind.create()),
        }
    }
}
