//! Turns real time into ticks.

use std::time::{Duration, Instant};

use playset::TickRate;

/// After a longer stall, such as a laptop's sleep, the lost time is dropped and not raced through.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

/// Says when a loop's next tick is due. It makes up for a delay of up to a quarter of a second.
#[derive(Debug)]
pub struct Pace {
    step: Duration,
    next: Instant,
}

impl Pace {
    /// The first tick is due one step from now.
    pub fn new(rate: TickRate) -> Self {
        let step = Duration::from_secs(1) / rate.hertz();
        Self { step, next: Instant::now() + step }
    }

    /// Sleeps until a tick is due, and takes it.
    pub fn wait(&mut self) {
        while !self.take_tick() {
            std::thread::sleep(self.until_next());
        }
    }

    /// Takes a tick, if one is due. It never waits.
    pub fn take_tick(&mut self) -> bool {
        self.take_tick_at(Instant::now())
    }

    /// How much of the time until the next tick has passed, from 0 to 1, to draw between two ticks.
    pub fn fraction(&self) -> f32 {
        (1.0 - self.until_next().div_duration_f32(self.step)).max(0.0)
    }

    /// The time until a tick is due.
    pub fn until_next(&self) -> Duration {
        self.next.saturating_duration_since(Instant::now())
    }

    fn take_tick_at(&mut self, now: Instant) -> bool {
        if now < self.next {
            return false;
        }
        self.next = self.next.max(now.checked_sub(LONGEST_CATCH_UP).unwrap_or(now)) + self.step;
        true
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    #[test]
    fn a_short_delay_is_made_up_for_and_a_long_one_is_not() {
        let mut pace = Pace::new(TickRate::new(100));
        let start = pace.next - pace.step;
        let mut due = |millis| {
            iter::from_fn(|| pace.take_tick_at(start + Duration::from_millis(millis)).then_some(())).count()
        };
        assert_eq!([due(9), due(35), due(40), due(60_000)], [0, 3, 1, 26]);
    }
}
