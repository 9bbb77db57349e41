//! What one pack may do in one world, and what its instances have used together.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use playset_abi::wire::with_host;
use playset_core::{Fault, Name};

use crate::Limits;
use crate::stop::{Limit, Stop};

/// Who a pack is, and what it may reach beside the world.
#[derive(Clone, Debug)]
pub struct Rights {
    /// Its name.
    pub name: Name,
    /// Its version, as its manifest writes it.
    pub version: String,
    /// The services that it may call, beside its own.
    pub uses: Vec<Name>,
    /// Those that it may provide.
    pub provides: Vec<Name>,
    /// Whether it may ask for a change of mode, or else why not.
    pub change_mode: Result<(), Fault>,
}

/// A count of what is held. Instances are made and dropped on any thread.
#[derive(Default)]
pub(crate) struct Total(AtomicUsize);

impl Total {
    /// Gives the new total.
    pub(crate) fn add(&self, more: usize) -> usize {
        self.0.fetch_add(more, Relaxed).saturating_add(more)
    }

    pub(crate) fn remove(&self, less: usize) {
        self.0.fetch_sub(less, Relaxed);
    }

    fn get(&self) -> usize {
        self.0.load(Relaxed)
    }
}

/// A number that only the world's own thread touches, so that it needs no locked instruction.
#[derive(Default)]
pub(crate) struct Gauge(AtomicU64);

impl Gauge {
    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    /// Gives the new value.
    #[inline]
    pub(crate) fn add(&self, more: u64) -> u64 {
        let sum = self.get().saturating_add(more);
        self.set(sum);
        sum
    }
}

/// Where log events go.
#[derive(Clone, Copy)]
pub(crate) struct Logger {
    pub(crate) enabled: fn(u32) -> bool,
    pub(crate) log: fn(u32, &str, Option<&str>, &str, &str, &str),
}

pub(crate) struct Account {
    pub(crate) rights: Rights,
    pub(crate) limits: Limits,
    pub(crate) logger: Logger,
    pub(crate) used: Used,
}

#[derive(Default)]
pub(crate) struct Used {
    pub(crate) memory: Total,
    pub(crate) names: Total,
    pub(crate) declared: Total,
    pub(crate) tasks: Total,
    tick: Gauge,
    pub(crate) fuel: Gauge,
    pub(crate) events: Gauge,
    pub(crate) log_text: Gauge,
    /// How much more may be added before the world is asked what it holds.
    until_audit: Gauge,
    /// The most entries on one actor, at the last audit. Many functions of the host walk such a list.
    pub(crate) on_one_actor: Gauge,
}

impl Account {
    #[inline]
    pub(crate) fn enter_tick(&self, tick: u64) {
        let used = &self.used;
        if used.tick.get() != tick {
            used.tick.set(tick);
            for gauge in [&used.fuel, &used.events, &used.log_text] {
                gauge.set(0);
            }
        }
    }

    #[inline]
    pub(crate) fn count_events(&self, events: usize) -> Result<(), Stop> {
        Limit::Events.left(&self.limits, self.used.events.add(events as u64) as usize).map(drop)
    }

    /// Notes a call that may have added so many entries to the ledger, and gives the price of checking that.
    ///
    /// The world keeps no counts, which every native pack would pay for. It is asked as soon as a limit could
    /// have been passed, and now and then besides, since a service may add many entries in one call.
    #[inline]
    pub(crate) fn count_additions(&self, entries: usize) -> Result<u64, Stop> {
        let Some(left) = self.used.until_audit.get().checked_sub(entries as u64) else { return self.audit() };
        self.used.until_audit.set(left);
        Ok(0)
    }

    #[cold]
    fn audit(&self) -> Result<u64, Stop> {
        let (held, used) = (with_host(|host| host.map(|host| host.held())).unwrap_or_default(), &self.used);
        let mut room = 256 + held.looked_at / 8;
        for (limit, count) in [
            (Limit::Actors, held.actors),
            (Limit::Timers, held.timers + used.tasks.get()),
            (Limit::Grants, held.grants + used.declared.get()),
            (Limit::GrantsPerActor, held.on_one_actor),
        ] {
            room = room.min(limit.left(&self.limits, count)?);
        }
        used.until_audit.set(room as u64);
        used.on_one_actor.set(held.on_one_actor as u64);
        Ok(held.looked_at as u64)
    }
}
