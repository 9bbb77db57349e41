//! Seconds to ticks, without drift.

use serde::{Deserialize, Deserializer, Serialize};

/// How far below a whole number of ticks rounding may push a time that was meant to be exact.
const SLACK: f64 = 1e-6;

/// A finite time that is not negative. Reading one from a file checks that.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
pub struct Seconds(f64);

impl Seconds {
    /// This many seconds. What is negative or not a number becomes zero.
    pub const fn new(seconds: f64) -> Self {
        Self(seconds.max(0.0).min(f64::MAX))
    }

    /// The number of seconds.
    pub const fn get(self) -> f64 {
        self.0
    }
}

impl From<f64> for Seconds {
    fn from(seconds: f64) -> Self {
        Self::new(seconds)
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = f64::deserialize(deserializer)?;
        if seconds.is_finite() && seconds >= 0.0 {
            Ok(Self(seconds))
        } else {
            Err(serde::de::Error::custom(format_args!("{seconds} is not a time: give 0 or more seconds")))
        }
    }
}

/// How many ticks a world runs in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct TickRate(u32);

impl TickRate {
    /// This many ticks a second, and at least one.
    pub const fn new(hertz: u32) -> Self {
        Self(if hertz == 0 { 1 } else { hertz })
    }

    /// Ticks a second.
    pub const fn hertz(self) -> u32 {
        self.0
    }

    /// The length of one tick, in seconds.
    pub fn step(self) -> f32 {
        1.0 / self.0 as f32
    }

    /// How many ticks something of this length takes: rounded up, yet exact for a whole number of ticks.
    pub fn ticks(self, time: impl Into<Seconds>) -> u64 {
        (time.into().0 * f64::from(self.0) - SLACK).ceil() as u64
    }

    /// How long this many ticks take, in seconds.
    pub fn seconds(self, ticks: u64) -> f64 {
        ticks as f64 / f64::from(self.0)
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(60)
    }
}

impl From<u32> for TickRate {
    fn from(hertz: u32) -> Self {
        Self::new(hertz)
    }
}

impl From<TickRate> for u32 {
    fn from(rate: TickRate) -> Self {
        rate.0
    }
}

/// A repeating deadline that never loses a remainder, so its rate is the same at any tick rate.
///
/// ```
/// use playset_core::{Cadence, TickRate};
///
/// let mut shots = Cadence::new(0, 0.025, TickRate::new(60));
/// let fired: Vec<u64> = (1..=6).filter(|&tick| shots.take(tick)).collect();
/// assert_eq!(fired, [2, 3, 5, 6]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cadence {
    start: u64,
    period: f64,
    taken: u64,
    due: u64,
}

impl Cadence {
    /// First due one `period` after the tick `start`. A period counts as at least a thousandth of a tick.
    pub fn new(start: u64, period: impl Into<Seconds>, rate: TickRate) -> Self {
        let period = (period.into().0 * f64::from(rate.0)).max(1e-3);
        let mut cadence = Self { start, period, taken: 0, due: 0 };
        cadence.schedule();
        cadence
    }

    /// The tick of the next deadline.
    #[inline]
    pub fn due(&self) -> u64 {
        self.due
    }

    /// Passes one deadline if it is due by this tick. A short period may be due several times in a tick.
    #[inline]
    pub fn take(&mut self, tick: u64) -> bool {
        let due = self.due <= tick;
        if due {
            self.taken += 1;
            self.schedule();
        }
        due
    }

    fn schedule(&mut self) {
        self.due = self.start.saturating_add(((self.taken + 1) as f64 * self.period - SLACK).ceil() as u64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_of_ticks_takes_exactly_that_many_and_the_rest_rounds_up() {
        let rate = TickRate::new(60);
        assert!((0..10_000u32).all(|n| rate.ticks(f64::from(n) / 60.0) == u64::from(n)));
        assert_eq!([0.1, 0.101, 0.0, 0.001].map(|time| rate.ticks(time)), [6, 7, 0, 1]);
    }

    #[test]
    fn a_cadence_keeps_its_remainder_in_an_old_world_and_may_fire_twice_in_a_tick() {
        let start = 1 << 50;
        let mut cadence = Cadence::new(start, 0.007, TickRate::new(60));
        let fired =
            (1..=420).map(|tick| std::iter::from_fn(|| cadence.take(start + tick).then_some(())).count());
        assert_eq!(fired.sum::<usize>(), 1000);
    }
}
