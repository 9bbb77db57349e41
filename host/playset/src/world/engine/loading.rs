//! Committing the changes that have been asked for.

use std::sync::Arc;

use playset_catalog::Diagnostics;

use super::Engine;
use crate::world::requests::Running;
use crate::{Change, LoadState, Loading, Prepared};

impl Engine<'_> {
    pub(in crate::world) fn apply(&mut self, change: Change) -> Result<(), Diagnostics> {
        self.settle();
        self.emit_load(&change, LoadState::Loading);
        let prepared = self.preparation(change.clone()).run();
        self.commit_announced(prepared).inspect_err(|faults| {
            self.emit_load(&change, LoadState::Failed);
            self.note_refusal(&change, faults);
        })
    }

    #[inline]
    pub(in crate::world) fn commit_what_is_ready(&mut self) {
        self.settle();
        if self.config().loading == Loading::Blocking {
            self.finish_loading();
        } else if let Some(running) = self.requests.take_finished() {
            self.land(running);
        }
    }

    /// Changes that these changes ask for in turn are left for next time, so this always ends.
    pub(in crate::world) fn finish_loading(&mut self) {
        if self.config().loading == Loading::Manual {
            return;
        }
        let asked = self.requests.waiting();
        while let Some(running) = self.requests.take_running() {
            self.land(running);
        }
        for _ in 0..asked {
            let Some(change) = self.requests.take_waiting() else { return };
            for fault in self.apply(change).err().into_iter().flatten() {
                self.report(fault);
            }
        }
    }

    pub(in crate::world) fn unload(&mut self) {
        self.requests.cancel();
        self.settle();
        let prepared = self.preparation(Change::Refresh).unload();
        for fault in self.commit_announced(prepared).err().into_iter().flatten() {
            self.report(fault);
        }
        self.requests.cancel();
    }

    fn land(&mut self, running: Running) {
        let (change, prepared) = running.join();
        self.settle();
        // Something was committed in the meantime, such as the removal of a feature that panicked.
        if prepared.as_ref().is_ok_and(|prepared| !Arc::ptr_eq(&prepared.base, &self.mode)) {
            self.prepare_aside(change);
        } else if let Err(faults) = self.commit_announced(prepared) {
            self.refuse(&change, faults);
        }
    }

    fn commit_announced(&mut self, prepared: Result<Prepared, Diagnostics>) -> Result<(), Diagnostics> {
        self.commit(Prepared { is_announced: true, ..prepared? })
    }
}
