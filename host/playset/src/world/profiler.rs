//! Where a world's time goes.
//!
//! Calls are always counted. To read the clock round each would cost more than many of them do, so only some
//! ticks are timed, and each stands for those since the last.

use std::ops::{AddAssign, Sub};
use std::time::{Duration, Instant};

/// What it costs to time one call.
const READING: Duration = Duration::from_nanos(60);
/// Ticks are timed so seldom that this takes one part in so many of their time.
const SHARE: u32 = 150;
const LONGEST_GAP: u64 = 512;

/// What some code has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cost {
    pub(super) calls: u64,
    pub(super) time: Duration,
    pub(super) failures: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.time += other.time;
        self.failures += other.failures;
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        let (calls, failures) = (self.calls - earlier.calls, self.failures - earlier.failures);
        Self { calls, time: self.time - earlier.time, failures }
    }
}

/// A call that is being timed.
pub(super) struct Timed {
    began: Instant,
    /// What its caller had spent in other calls before.
    outer: Duration,
}

#[derive(Default)]
pub(super) struct Profiler {
    is_on: bool,
    /// Whether calls are timed now. Those between ticks always are, while it is on.
    is_timing: bool,
    /// For how many ticks this one stands.
    weight: u32,
    /// What the call in progress has spent in the calls that it made.
    inner: Duration,
    /// When this tick began, if it is timed, and its calls so far.
    began: Option<Instant>,
    calls: u32,
    last_timed: u64,
    next_timed: u64,
    /// Every tick before this one is timed.
    exact_until: u64,
}

impl Profiler {
    pub(super) fn is_on(&self) -> bool {
        self.is_on
    }

    #[inline]
    pub(super) fn is_timing(&self) -> bool {
        self.is_timing
    }

    pub(super) fn switch(&mut self, is_on: bool, now: u64) {
        *self = Self { is_on, is_timing: is_on, weight: 1, last_timed: now, ..Self::default() };
    }

    pub(super) fn time_every_tick_until(&mut self, tick: u64) {
        (self.exact_until, self.next_timed) = (tick, 0);
    }

    #[inline]
    pub(super) fn begin_tick(&mut self, tick: u64) {
        self.is_timing = self.is_on && tick >= self.next_timed;
        if self.is_timing {
            self.weight = tick.saturating_sub(self.last_timed).clamp(1, 2 * LONGEST_GAP) as u32;
            (self.last_timed, self.calls, self.began) = (tick, 0, Some(Instant::now()));
        }
    }

    #[inline]
    pub(super) fn end_tick(&mut self) {
        self.is_timing = self.is_on;
        if let Some(began) = self.began.take() {
            self.plan_next(began.elapsed());
        }
    }

    fn plan_next(&mut self, took: Duration) {
        self.weight = 1;
        let spent = READING * (self.calls + 1);
        let work = took.saturating_sub(spent).max(took / 4).max(READING);
        let gap = ((spent * SHARE).div_duration_f32(work) as u64).min(LONGEST_GAP);
        // The clock's last digits vary the gap, so that it keeps step with no pack's period.
        let gap = gap / 2 + u64::from(took.subsec_nanos()) % (gap + 1);
        self.next_timed = self.last_timed + if self.last_timed < self.exact_until { 0 } else { gap };
    }

    pub(super) fn begin_call(&mut self) -> Timed {
        self.calls = self.calls.saturating_add(1);
        Timed { outer: std::mem::take(&mut self.inner), began: Instant::now() }
    }

    /// Gives the time to charge: the call's own, without that of the calls which it made.
    pub(super) fn end_call(&mut self, Timed { began, outer }: Timed) -> Duration {
        let took = began.elapsed();
        took.saturating_sub(std::mem::replace(&mut self.inner, outer + took)) * self.weight
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ticks that are timed out of 10,000, and for how many they stand.
    fn timed(calls: u32, micros: u64) -> (u64, u64) {
        let (mut profiler, mut count, mut covered) = (Profiler::default(), 0, 0);
        profiler.switch(true, 0);
        for tick in 1..=10_000 {
            profiler.begin_tick(tick);
            if profiler.began.take().is_some() {
                (count, covered, profiler.calls) = (count + 1, covered + u64::from(profiler.weight), calls);
                profiler.plan_next(Duration::from_nanos(micros * 1000 + tick * 7 % 997));
            }
        }
        (count, covered)
    }

    #[test]
    fn a_slow_tick_is_always_timed_and_a_quick_one_stands_for_those_before() {
        assert_eq!(timed(100, 2000), (10_000, 10_000));
        let (count, covered) = timed(100, 20);
        assert!((100..250).contains(&count) && covered > 9_800, "{count} stand for {covered}");
    }
}
