//! A cooldown with its charges. It has no timer: what has come back is worked out when somebody asks.

use serde::{Deserialize, Serialize};

/// The charges that an ability lacks, and when they come back. A plain cooldown has one charge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recharge {
    /// The tick on which the next comes back.
    pub(crate) ready: u64,
    /// How many ticks each takes.
    pub(crate) each: u64,
    pub(crate) spent: u32,
}

impl Recharge {
    /// How it stands on this tick.
    #[inline]
    pub(crate) fn at(self, now: u64) -> Self {
        if self.spent == 0 || now < self.ready {
            return self;
        }
        match (now - self.ready).checked_div(self.each).filter(|&more| more < u64::from(self.spent - 1)) {
            Some(more) => Self {
                ready: (self.ready + more * self.each).saturating_add(self.each),
                spent: self.spent - 1 - more as u32,
                ..self
            },
            None => Self::default(),
        }
    }

    /// After a commit. A charge that is on its way keeps its time.
    pub(crate) fn spend(self, now: u64, each: u64) -> Self {
        let Self { ready, spent, .. } = self.at(now);
        let ready = if spent == 0 { now.saturating_add(each) } else { ready };
        Self { ready, each, spent: spent.saturating_add(1) }.at(now)
    }

    /// Has on the tick `now` what this has on the tick `then`.
    pub(crate) fn moved(self, then: u64, now: u64) -> Self {
        match self.at(then) {
            Self { spent: 0, .. } => Self::default(),
            left => Self { ready: now.saturating_add(left.ready - then), ..left },
        }
    }
}
