//! The server's time, as a client reckons it.

use playset::TickRate;

use crate::protocol::Terms;

/// The server's tick: steady, and drawn towards the ticks that its packets bear.
#[derive(Default)]
pub(super) struct Clock {
    now: u64,
    newest: u64,
    is_fresh: bool,
    /// By how much packets have been ahead of late.
    drift: f32,
}

impl Clock {
    pub fn hear(&mut self, tick: u64) {
        self.is_fresh |= tick > self.newest;
        self.newest = self.newest.max(tick);
    }

    pub fn advance(&mut self, rate: TickRate) {
        self.now += 1;
        if !std::mem::take(&mut self.is_fresh) {
            return;
        }
        let error = (self.newest as i64 - self.now as i64) as f32;
        self.drift += (error - self.drift) * 0.1;
        if error.abs() > (rate.hertz() as f32 / 4.0).max(2.0) {
            (self.now, self.drift) = (self.newest, 0.0);
        } else if self.drift.abs() >= 0.9 {
            let step = self.drift.signum();
            (self.now, self.drift) = (self.now.saturating_add_signed(step as i64), self.drift - step);
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// The tick on which the others are shown.
    pub fn view(&self, terms: Terms) -> u64 {
        self.now.saturating_sub(terms.delay.into())
    }
}
