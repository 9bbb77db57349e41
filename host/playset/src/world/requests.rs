//! Requested changes. One is prepared at a time, so that each builds on the last.

use std::collections::VecDeque;
use std::thread::JoinHandle;

use playset_catalog::Diagnostics;

use super::units::UnitId;
use crate::{Change, LoadState, Preparation, Prepared, Progress};

/// A game that takes requests itself may answer none, so only this many askers are remembered.
const MOST_ASKERS: usize = 256;

#[derive(Default)]
pub(super) struct Requests {
    /// What packs have asked for and not heard of since, oldest first.
    askers: VecDeque<(UnitId, Change)>,
    /// Waiting changes that only repeat one which the game has taken. They go when that has come out.
    repeats: Vec<Change>,
    waiting: VecDeque<Change>,
    running: Option<Running>,
    pub(super) last_switch_failed: bool,
}

pub(super) struct Running {
    pub(super) change: Change,
    pub(super) progress: Progress,
    thread: JoinHandle<Result<Prepared, Diagnostics>>,
}

impl Running {
    /// Waits for the outcome.
    pub(super) fn join(self) -> (Change, Result<Prepared, Diagnostics>) {
        let panicked = || playset_catalog::Diagnostic::error(format!("preparing `{}` panicked", self.change));
        let prepared = self.thread.join().unwrap_or_else(|_| Err(panicked().into()));
        (self.change, prepared)
    }
}

impl Requests {
    pub(super) fn push(&mut self, change: Change) {
        // To ask twice in a row means it once, unless the disk may differ each time.
        let reads_disk = matches!(change, Change::Refresh | Change::ReloadChanged | Change::Load(_))
            || !change.reloaded_by_name().is_empty();
        if reads_disk
            || self.waiting.back().or(self.running().map(|running| &running.change)) != Some(&change)
        {
            self.waiting.push_back(change);
        }
    }

    /// A pack that asks on every tick until it happens means it once.
    pub(super) fn push_for(&mut self, unit: UnitId, change: Change) {
        let own = self.askers.iter().rfind(|asker| asker.0 == unit).is_some_and(|asker| asker.1 == change);
        let is_repeat = own || self.askers.back().is_some_and(|asker| asker.1 == change);
        if !own {
            self.askers.drain(..self.askers.len().saturating_sub(MOST_ASKERS - 1));
            self.askers.push_back((unit, change.clone()));
        }
        if !is_repeat {
            self.push(change);
        } else if !self.waiting.contains(&change) && self.running().is_none_or(|it| it.change != change) {
            self.repeats.push(change.clone());
            self.waiting.push_back(change);
        }
    }

    pub(super) fn is_asked_by_pack(&self, change: &Change) -> bool {
        self.askers.iter().any(|asker| asker.1 == *change)
    }

    pub(super) fn asked_by_packs(&self) -> Vec<Change> {
        self.askers.iter().map(|asker| asker.1.clone()).collect()
    }

    /// Gives the units that wait to hear of a change which has come out.
    pub(super) fn take_askers(&mut self, change: &Change) -> Vec<UnitId> {
        if self.repeats.extract_if(.., |repeat| repeat == change).count() > 0
            && let Some(place) = self.waiting.iter().position(|waiting| waiting == change)
        {
            self.waiting.remove(place);
        }
        let mut units = Vec::new();
        self.askers.retain(|(unit, asked)| {
            let is_answered = asked == change && !units.contains(unit);
            units.extend(is_answered.then_some(*unit));
            !is_answered
        });
        units
    }

    #[inline]
    pub(super) fn take_waiting(&mut self) -> Option<Change> {
        let change = self.waiting.pop_front()?;
        self.repeats.retain(|repeat| *repeat != change);
        Some(change)
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    #[inline]
    pub(super) fn running(&self) -> Option<&Running> {
        self.running.as_ref()
    }

    /// Starts a preparation on a thread of its own. None may be running.
    pub(super) fn start(&mut self, change: Change, preparation: Preparation) -> std::io::Result<()> {
        let (progress, logs) = (preparation.progress(), tracing::dispatcher::get_default(Clone::clone));
        let prepare = move || tracing::dispatcher::with_default(&logs, || preparation.run());
        let thread = std::thread::Builder::new().name("playset-prepare".to_owned()).spawn(prepare)?;
        self.running = Some(Running { change, progress, thread });
        Ok(())
    }

    pub(super) fn take_running(&mut self) -> Option<Running> {
        self.running.take()
    }

    #[inline]
    pub(super) fn take_finished(&mut self) -> Option<Running> {
        self.running.take_if(|running| running.thread.is_finished())
    }

    /// Gives up every change, and gives the one that was being prepared.
    pub(super) fn cancel(&mut self) -> Option<Change> {
        self.waiting.clear();
        self.askers.clear();
        self.repeats.clear();
        let running = self.running.take()?;
        running.progress.cancel();
        Some(running.change)
    }

    /// The state of the switch that is under way or waits, or else the failure of the last.
    pub(super) fn state_of_switch(&self) -> Option<LoadState> {
        let running = self.running().filter(|running| running.change.enters_mode());
        running
            .map(|running| running.progress.state())
            .or(self.waiting.iter().find(|change| change.enters_mode()).map(|_| LoadState::Loading))
            .or(self.last_switch_failed.then_some(LoadState::Failed))
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        self.cancel();
    }
}
