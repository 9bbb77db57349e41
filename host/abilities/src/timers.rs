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

/// In a link, the end of a list.
const END: u32 = u32::MAX;
/// In `previous`, a timer that is in no list since it is due.
const RIPE: u32 = u32::MAX - 1;

struct Timer {
    tick: u64,
    /// The kind in the top bits, then the age of what it belongs to.
    order: u64,
    due: Due,
    /// The indices of its neighbours on its spoke.
    previous: u32,
    next: u32,
}

/// A timer that is due, with its order.
type Ripe = (u64, Key);

#[derive(Default)]
pub(crate) struct Timers {
    timers: Arena<Timer>,
    /// The newest timer of each spoke. Empty until the first is set.
    spokes: Vec<u32>,
    /// What is left to run in this tick, the first last.
    ripe: Vec<Ripe>,
    /// Room for sorting that.
    spare: Vec<Ripe>,
    count: usize,
}

impl Due {
    fn order(self, age: u64) -> u64 {
        let kind: u64 = match self {
            Self::Period(_) => 0,
            Self::Expiry(_) => 1,
            Self::Duration(_) => 2,
            Self::Delay(..) => 3,
        };
        kind << 62 | age
    }
}

impl Timers {
    pub fn set(&mut self, tick: u64, age: u64, due: Due) -> Key {
        self.spokes.resize(SPOKES, END);
        let key = self.timers.insert(Timer { tick, order: 0, due, previous: RIPE, next: END });
        self.repeat(key, tick, age);
        // So that no tick allocates, however many timers meet in it.
        self.count += 1;
        for list in [&mut self.ripe, &mut self.spare] {
            list.reserve(self.count.saturating_sub(list.len()));
        }
        key
    }

    /// Sets the timer of a period again, after [`Self::pop`] has given it.
    #[inline]
    pub fn repeat(&mut self, key: Key, tick: u64, age: u64) {
        let next = std::mem::replace(&mut self.spokes[tick as usize % SPOKES], key.index);
        let timer = &mut self.timers[key];
        (timer.tick, timer.order, timer.previous, timer.next) = (tick, timer.due.order(age), END, next);
        if let Some(next) = self.timers.at_mut(next as usize) {
            next.previous = key.index;
        }
    }

    /// Takes a timer out, unless it has run already.
    pub fn cancel(&mut self, key: Option<Key>) {
        let Some(timer) = key.and_then(|key| self.timers.remove(key)) else { return };
        self.count -= 1;
        if timer.previous != RIPE {
            self.join(timer.tick, timer.previous, timer.next);
        }
    }

    /// Makes two timers of a spoke neighbours.
    #[inline]
    fn join(&mut self, tick: u64, previous: u32, next: u32) {
        match self.timers.at_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.spokes[tick as usize % SPOKES] = next,
        }
        if let Some(next) = self.timers.at_mut(next as usize) {
            next.previous = previous;
        }
    }

    pub fn tick_of(&self, key: Option<Key>) -> Option<u64> {
        Some(self.timers.get(key?)?.tick)
    }

    pub fn age_of(&self, key: Key) -> Option<u64> {
        Some(self.timers.get(key)?.order << 2 >> 2)
    }

    /// Lines up the timers of this tick for [`Self::pop`].
    pub fn advance(&mut self, tick: u64) {
        let Some(mut next) = self.spokes.get(tick as usize % SPOKES).copied().filter(|&it| it != END) else {
            return;
        };
        let mut staying = END;
        while let Some((key, timer)) = self.timers.at(next as usize) {
            next = timer.next;
            if timer.tick <= tick {
                self.ripe.push((timer.order, key));
                self.timers[key].previous = RIPE;
            } else {
                self.join(tick, std::mem::replace(&mut staying, key.index), key.index);
            }
        }
        self.join(tick, staying, END);
        sort_last_first(&mut self.ripe, &mut self.spare);
    }

    /// The timer of a period stays, to be [repeated](Self::repeat).
    #[inline]
    pub fn pop(&mut self) -> Option<Due> {
        loop {
            let (_, key) = self.ripe.pop()?;
            let Some(&Timer { due, .. }) = self.timers.get(key) else { continue };
            if !matches!(due, Due::Period(_)) {
                self.cancel(Some(key));
            }
            return Some(due);
        }
    }
}

/// A merge sort. Each earlier tick has set its timers in order, so there are only a few runs to merge. The
/// standard sort that makes use of runs allocates.
fn sort_last_first(list: &mut Vec<Ripe>, spare: &mut Vec<Ripe>) {
    let in_order = |a: &Ripe, b: &Ripe| a.0 >= b.0;
    while !list.is_sorted_by(in_order) {
        let mut runs = list.chunk_by(in_order);
        while let Some(mut first) = runs.next() {
            let mut second = runs.next().unwrap_or_default();
            while let ([a, ..], [b, ..]) = (first, second) {
                spare.extend(if in_order(a, b) { &mut first } else { &mut second }.split_off_first());
            }
            spare.extend_from_slice(first);
            spare.extend_from_slice(second);
        }
        std::mem::swap(list, spare);
        spare.clear();
    }
}

#[cfg(test)]
mod tests {
    use playset_core::Random;

    use super::*;

    #[test]
    fn timers_run_on_their_ticks_oldest_first_whatever_is_set_repeated_and_canceled() {
        let (mut timers, mut random) = (Timers::default(), Random(1));
        let mut below = |end: u64| random.draw() % end;
        // The tick, the age and the key of each.
        let mut model = Vec::<(u64, u64, Key)>::new();
        for now in 1..2000 {
            timers.advance(now);
            model.sort_unstable();
            while let Some(&(_, age, key)) = model.first().filter(|it| it.0 == now) {
                assert!(matches!(timers.pop(), Some(Due::Period(handle)) if handle.to_bits() == age));
                model.remove(0);
                let tick = now + 1 + below(600);
                timers.repeat(key, tick, age);
                model.push((tick, age, key));
                if below(4) == 0 {
                    timers.cancel(Some(model.remove(below(model.len() as u64).min(below(9)) as usize).2));
                }
            }
            assert!(timers.pop().is_none());
            for age in [0, 1, 2].map(|at| below(1 << 40) << 16 | (3 * now + at)) {
                let tick = (now + 1 + below(600)).next_multiple_of(16);
                model.push((tick, age, timers.set(tick, age, Due::Period(EffectHandle::from_bits(age)))));
            }
        }
    }
}
