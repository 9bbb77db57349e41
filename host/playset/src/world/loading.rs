//! Requested changes, prepared one after another so that each builds on the last.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::Name;

use super::state::{Engine, State};
use crate::{Change, LoadState, Loading, Prepared, Progress, World};

#[derive(Default)]
pub(super) struct Loads {
    waiting: VecDeque<Change>,
    running: Option<Running>,
    failed: bool,
}

struct Running {
    change: Change,
    progress: Progress,
    thread: JoinHandle<Result<Prepared, Diagnostics>>,
}

impl Loads {
    pub(super) fn push(&mut self, change: Change) {
        // A pack that asks on every tick until it happens means it once.
        if self.waiting.back().or(self.running.as_ref().map(|running| &running.change)) != Some(&change)
            || matches!(
                change,
                Change::Reload(_) | Change::ReloadTogether { .. } | Change::ReloadChanged | Change::Refresh
            )
        {
            self.waiting.push_back(change);
        }
    }
}

impl Drop for Loads {
    fn drop(&mut self) {
        self.running.iter().for_each(|running| running.progress.cancel());
    }
}

impl State {
    fn emit_load(&mut self, change: &Change, state: LoadState) {
        if let Some(asked) = change.experience().map(Path::new) {
            let name = if asked.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
                asked.file_stem()
            } else {
                asked.file_name()
            };
            self.emit_experience(Name::new(&name.unwrap_or_default().to_string_lossy()), state);
            self.loads.failed = state == LoadState::Failed;
        }
    }

    #[inline]
    pub(super) fn start_loading(&mut self) {
        if self.config.loading == Loading::Background && self.loads.running.is_none() {
            let Some(change) = self.loads.waiting.pop_front() else { return };
            self.emit_load(&change, LoadState::Loading);
            self.spawn_preparation(change);
        }
    }

    fn spawn_preparation(&mut self, change: Change) {
        let preparation = self.preparation(change.clone());
        let progress = preparation.progress();
        let logs = tracing::dispatcher::get_default(Clone::clone);
        let prepare = move || tracing::dispatcher::with_default(&logs, || preparation.run());
        match std::thread::Builder::new().name("playset-prepare".to_owned()).spawn(prepare) {
            Ok(thread) => self.loads.running = Some(Running { change, progress, thread }),
            Err(error) => self.refuse(
                &change,
                Diagnostic::error(format!("no thread can be had for `{change}`: {error}")).into(),
            ),
        }
    }

    fn refuse(&mut self, change: &Change, faults: Diagnostics) {
        self.emit_load(change, LoadState::Failed);
        faults.into_iter().for_each(|fault| self.report(fault));
    }
}

impl Engine<'_> {
    pub(super) fn apply(&mut self, change: Change) -> Result<(), Diagnostics> {
        self.settle();
        self.emit_load(&change, LoadState::Loading);
        let applied = self.preparation(change.clone()).run().and_then(|prepared| self.commit(prepared, true));
        applied.inspect_err(|_| self.emit_load(&change, LoadState::Failed))
    }

    #[inline]
    pub(super) fn commit_what_is_ready(&mut self) {
        if self.config.loading == Loading::Blocking {
            self.finish_loading();
        } else if let Some(running) = self.loads.running.take_if(|running| running.thread.is_finished()) {
            self.land(running);
        }
    }

    /// Changes that these changes ask for in turn are left for next time, so this always ends.
    pub(super) fn finish_loading(&mut self) {
        if self.config.loading == Loading::Manual {
            return;
        }
        let asked = self.loads.waiting.len();
        while let Some(running) = self.loads.running.take() {
            self.land(running);
        }
        for _ in 0..asked {
            let Some(change) = self.loads.waiting.pop_front() else { return };
            self.apply(change).err().into_iter().flatten().for_each(|fault| self.report(fault));
        }
    }

    fn land(&mut self, Running { change, thread, .. }: Running) {
        let prepared = thread
            .join()
            .unwrap_or_else(|_| Err(Diagnostic::error(format!("preparing `{change}` panicked")).into()));
        self.settle();
        match prepared {
            // Something was committed in the meantime, such as the removal of a feature that panicked.
            Ok(prepared) if !Arc::ptr_eq(&prepared.base, &self.mode) => self.spawn_preparation(change),
            prepared => {
                if let Err(faults) = prepared.and_then(|prepared| self.commit(prepared, true)) {
                    self.refuse(&change, faults);
                }
            }
        }
    }
}

impl World {
    /// Whether a requested change has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.0.loads.running.is_some() || !self.0.loads.waiting.is_empty()
    }

    /// The change that is being prepared in the background, and how far it has come.
    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.0.loads.running.as_ref().map(|running| (&running.change, &running.progress))
    }

    /// For a loading screen: the state of the switch that is under way, or else how the last one came out.
    /// `None` before the first.
    pub fn load_state(&self) -> Option<LoadState> {
        let loads = &self.0.loads;
        let running = loads
            .running
            .as_ref()
            .filter(|running| running.change.experience().is_some())
            .map(|running| running.progress.state());
        running
            .or(loads.waiting.iter().find_map(Change::experience).map(|_| LoadState::Loading))
            .or(loads.failed.then_some(LoadState::Failed))
            .or(self.experience().map(|_| LoadState::Loaded))
    }

    /// Gives up every requested change.
    pub fn cancel_loading(&mut self) {
        self.0.loads.waiting.clear();
        if let Some(running) = self.0.loads.running.take() {
            running.progress.cancel();
            self.0.emit_load(&running.change, LoadState::Failed);
        }
    }

    /// Takes the oldest requested change that has not been started.
    pub fn take_request(&mut self) -> Option<Change> {
        self.0.loads.waiting.pop_front()
    }

    /// Changes how requested changes get prepared from now on.
    pub fn set_loading(&mut self, loading: Loading) {
        self.0.config.loading = loading;
    }
}
