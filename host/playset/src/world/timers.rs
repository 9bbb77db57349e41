//! The timers of packs, by deadline and then by age.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use playset_core::Cadence;

use super::ledger::Token;
use super::units::Target;

#[derive(Clone, Copy)]
pub(super) enum Timer {
    Once(Token),
    Repeating(Target, Cadence),
}

struct Waiting {
    due: u64,
    age: u64,
    timer: Timer,
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting {}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.due, self.age).cmp(&(other.due, other.age))
    }
}

#[derive(Default)]
pub(super) struct Timers {
    heap: BinaryHeap<Reverse<Waiting>>,
    started: u64,
}

impl Timers {
    pub(super) fn once(&mut self, token: Token, due: u64) {
        self.push(due, Timer::Once(token));
    }

    pub(super) fn repeat(&mut self, target: Target, cadence: Cadence) {
        self.push(cadence.due(), Timer::Repeating(target, cadence));
    }

    fn push(&mut self, due: u64, timer: Timer) {
        self.started += 1;
        self.heap.push(Reverse(Waiting { due, age: self.started, timer }));
    }

    /// The next timer that is due by this tick. One that repeats is set again.
    #[inline]
    pub(super) fn pop(&mut self, tick: u64) -> Option<Timer> {
        self.heap.peek().filter(|next| next.0.due <= tick)?;
        let Reverse(Waiting { age, timer, .. }) = self.heap.pop()?;
        if let Timer::Repeating(target, mut cadence) = timer {
            cadence.take(tick);
            self.heap.push(Reverse(Waiting {
                due: cadence.due(),
                age,
                timer: Timer::Repeating(target, cadence),
            }));
        }
        Some(timer)
    }

    /// In no order.
    pub(super) fn repeating(&self) -> impl Iterator<Item = (Target, Cadence)> {
        self.heap.iter().filter_map(|waiting| match waiting.0.timer {
            Timer::Repeating(target, cadence) => Some((target, cadence)),
            Timer::Once(_) => None,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.heap.len()
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Timer) -> bool) {
        self.heap.retain(|waiting| keep(&waiting.0.timer));
    }
}
