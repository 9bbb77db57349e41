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

    /// One that began `ran` ticks before `now`, and has passed each deadline since.
    #[doc(hidden)]
    pub fn resumed(now: u64, ran: u64, period: impl Into<Seconds>, rate: TickRate) -> Self {
        // Few enough deadlines for an `f64` to count.
        let ran = ran.min(1 << 40);
        let mut cadence = Self::new(now.wrapping_sub(ran), period, rate);
        cadence.taken = ((ran as f64 / cadence.period) as u64).saturating_sub(1);
        cadence.schedule();
        while cadence.take(now) {}
        cadence
    }

    /// How many ticks ago it began.
    #[doc(hidden)]
    pub fn ran(&self, now: u64) -> u64 {
        now.wrapping_sub(self.start)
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

    #[inline]
    fn schedule(&mut self) {
        let exact = (self.taken + 1) as f64 * self.period - SLACK;
        // `ceil` is a call on the oldest x86-64.
        let whole = exact as i64;
        let ticks = whole as u64 + u64::from((whole as f64) < exact);
        // One that was resumed may have begun before tick 0.
        self.due = ticks.saturating_add_signed(self.start as i64);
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

    #[test]
    fn a_resumed_cadence_goes_on_as_it_would_have_even_in_a_younger_world() {
        for period in [0.007, 0.1, 1.0 / 3.0, 2.0] {
            let mut cadence = Cadence::new(5, period, TickRate::new(60));
            for now in 5..400 {
                while cadence.take(now) {}
                assert_eq!(Cadence::resumed(now, cadence.ran(now), period, TickRate::new(60)), cadence);
                assert_eq!(
                    Cadence::resumed(3, now - 5, period, TickRate::new(60)).due() - 3,
                    cadence.due() - now
                );
            }
        }
    }
}
