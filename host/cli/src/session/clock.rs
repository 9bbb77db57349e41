//! Turns real time into ticks.

use std::time::{Duration, Instant};

use playset::TickRate;

/// After a longer stall, such as a laptop's sleep, the lost time is dropped and not raced through.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

pub(super) struct Clock {
    step: Duration,
    next: Instant,
}

impl Clock {
    pub fn new(rate: TickRate, now: Instant) -> Self {
        let step = Duration::from_secs(1) / rate.hertz();
        Self { step, next: now + step }
    }

    /// Takes a tick, if one is due.
    pub fn take(&mut self, now: Instant) -> bool {
        if now < self.next {
            return false;
        }
        self.next = self.next.max(now.checked_sub(LONGEST_CATCH_UP).unwrap_or(now)) + self.step;
        true
    }

    /// How much of the time until the next tick has passed.
    pub fn fraction(&self, now: Instant) -> f32 {
        (1.0 - self.until_next(now).div_duration_f32(self.step)).max(0.0)
    }

    pub fn until_next(&self, now: Instant) -> Duration {
        self.next.saturating_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    #[test]
    fn a_short_delay_is_made_up_for_and_a_long_one_is_not() {
        let start = Instant::now();
        let mut clock = Clock::new(TickRate::new(100), start);
        let mut due = |millis| {
            iter::from_fn(|| clock.take(start + Duration::from_millis(millis)).then_some(())).count()
        };
        assert_eq!([due(9), due(35), due(40), due(60_000)], [0, 3, 1, 26]);
    }
}
