//! Starting the preparation of a change, and saying how it goes.

use std::path::Path;
use std::sync::Arc;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::Name;

use super::{Setup, State};
use crate::{Change, LoadState, Loading, Preparation};

impl State {
    pub(in crate::world) fn preparation(&self, change: Change) -> Preparation {
        let Setup { host, config, input_panics, .. } = &self.setup;
        Preparation::new(
            host.clone(),
            config.clone(),
            Arc::clone(&self.mode),
            Arc::clone(input_panics),
            change,
        )
    }

    /// Says how far a change has come, if it is a switch.
    pub(in crate::world) fn emit_load(&mut self, change: &Change, state: LoadState) {
        if change.enters_mode() {
            self.requests.last_switch_failed = state == LoadState::Failed;
        }
        let Some(asked) = change.experience().map(Path::new) else { return };
        let is_file = asked.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let name = if is_file { asked.file_stem() } else { asked.file_name() };
        self.emit_experience(Name::new(&name.unwrap_or_default().to_string_lossy()), state);
    }

    #[inline]
    pub(in crate::world) fn start_loading(&mut self) {
        if self.config().loading == Loading::Background
            && self.requests.running().is_none()
            && let Some(change) = self.requests.take_waiting()
        {
            self.emit_load(&change, LoadState::Loading);
            self.prepare_aside(change);
        }
    }

    pub(in crate::world) fn prepare_aside(&mut self, change: Change) {
        let preparation = self.preparation(change.clone());
        if let Err(error) = self.requests.start(change.clone(), preparation) {
            self.refuse(
                &change,
                Diagnostic::error(format!("no thread can be had for `{change}`: {error}")).into(),
            );
        }
    }

    pub(in crate::world) fn refuse(&mut self, change: &Change, faults: Diagnostics) {
        self.emit_load(change, LoadState::Failed);
        self.note_refusal(change, &faults);
        for fault in faults {
            self.report(fault);
        }
    }
}
