//! Requested changes. One is prepared at a time, so that each builds on the last.

use std::collections::VecDeque;
use std::thread::JoinHandle;

use playset_catalog::Diagnostics;

use crate::{Change, LoadState, Preparation, Prepared, Progress};

#[derive(Default)]
pub(super) struct Requests {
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
        // A pack that asks on every tick until it happens means it once. The disk may differ each time.
        let reads_disk = matches!(change, Change::Refresh | Change::ReloadChanged)
            || !change.reloaded_by_name().is_empty();
        if reads_disk
            || self.waiting.back().or(self.running().map(|running| &running.change)) != Some(&change)
        {
            self.waiting.push_back(change);
        }
    }

    #[inline]
    pub(super) fn take_waiting(&mut self) -> Option<Change> {
        self.waiting.pop_front()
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
        let running = self.running.take()?;
        running.progress.cancel();
        Some(running.change)
    }

    /// The state of the switch that is under way or waits, or else the failure of the last.
    pub(super) fn state_of_switch(&self) -> Option<LoadState> {
        let running = self.running().filter(|running| running.change.experience().is_some());
        running
            .map(|running| running.progress.state())
            .or(self.waiting.iter().find_map(Change::experience).map(|_| LoadState::Loading))
            .or(self.last_switch_failed.then_some(LoadState::Failed))
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        self.cancel();
    }
}
