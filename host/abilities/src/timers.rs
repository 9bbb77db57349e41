//! A timer wheel. Setting and canceling take constant time, and a tick looks at one spoke only.

use playset_core::arena::{Arena, Key};

use crate::{Activation, EffectHandle, TaskId};

/// A timer further off than this many ticks is passed over once in each turn of the wheel.
const SPOKES: usize = 256;

/// What a timer is for, in the order in which a tick runs them.
#[derive(Clone, Copy)]
pub(crate) enum Due {
    Period(EffectHandle),
    Expiry(EffectHandle),
    Duration(Activation),
    Delay(Activation, TaskId),
}

struct Timer {
    tick: u64,
    /// The kind in the top bits, then the age of what it belongs to.
    order: u64,
    due: Due,
    previous: Option<Key>,
    next: Option<Key>,
}

#[derive(Default)]
pub(crate) struct Timers {
    timers: Arena<Timer>,
    /// The newest timer of each spoke. Empty until the first is set.
    spokes: Vec<Option<Key>>,
    /// What is left to run in this tick, the first last.
    ripe: Vec<(u64, Key)>,
    count: usize,
}

impl Timers {
    pub fn set(&mut self, tick: u64, age: u64, due: Due) -> Key {
        let kind: u64 = match due {
            Due::Period(_) => 0,
            Due::Expiry(_) => 1,
            Due::Duration(_) => 2,
            Due::Delay(..) => 3,
        };
        self.spokes.resize(SPOKES, None);
        let head = &mut self.spokes[tick as usize % SPOKES];
        let key =
            self.timers.insert(Timer { tick, order: kind << 62 | age, due, previous: None, next: *head });
        if let Some(next) = head.replace(key) {
            self.timers[next].previous = Some(key);
        }
        // So that no tick allocates, however many timers meet in it.
        self.count += 1;
        self.ripe.reserve(self.count.saturating_sub(self.ripe.len()));
        key
    }

    /// Takes a timer out, unless it has run already.
    pub fn cancel(&mut self, key: Option<Key>) -> Option<Due> {
        let timer = self.timers.remove(key?)?;
        self.count -= 1;
        match timer.previous {
            Some(previous) => self.timers[previous].next = timer.next,
            None => self.spokes[timer.tick as usize % SPOKES] = timer.next,
        }
        if let Some(next) = timer.next {
            self.timers[next].previous = timer.previous;
        }
        Some(timer.due)
    }

    pub fn tick_of(&self, key: Option<Key>) -> Option<u64> {
        Some(self.timers.get(key?)?.tick)
    }

    pub fn age_of(&self, key: Key) -> Option<u64> {
        Some(self.timers.get(key)?.order << 2 >> 2)
    }

    /// Lines up the timers of this tick for [`Self::pop`].
    pub fn advance(&mut self, tick: u64) {
        let mut next = self.spokes.get(tick as usize % SPOKES).copied().flatten();
        while let Some(key) = next {
            let timer = &self.timers[key];
            if timer.tick <= tick {
                self.ripe.push((timer.order, key));
            }
            next = timer.next;
        }
        self.ripe.sort_unstable_by_key(|&(order, _)| std::cmp::Reverse(order));
    }

    pub fn pop(&mut self) -> Option<Due> {
        loop {
            let (_, key) = self.ripe.pop()?;
            if let Some(due) = self.cancel(Some(key)) {
                return Some(due);
            }
        }
    }
}
