//! Asking a world for changes, and following them.

use super::driver::World;
use crate::{Change, LoadState, Loading, Preparation, Progress};

/// # Changing the mode
impl World {
    /// Asks for a change, and returns at once. It is prepared as [`WorldConfig::loading`](crate::WorldConfig::loading) says, after those
    /// asked for earlier, and committed at the start of a tick. A refusal comes as an event.
    pub fn request(&mut self, change: Change) {
        self.0.requests.push(change);
        self.0.start_loading();
    }

    /// Requests another experience.
    pub fn switch(&mut self, experience: &str) {
        self.request(Change::switch(experience));
    }

    /// Requests a feature.
    pub fn enable(&mut self, feature: &str) {
        self.request(Change::enable(feature));
    }

    /// Requests that a feature go.
    pub fn disable(&mut self, feature: &str) {
        self.request(Change::disable(feature));
    }

    /// Begins a change that the game will run and commit itself.
    pub fn prepare(&self, change: Change) -> Preparation {
        self.0.preparation(change)
    }

    /// Whether a requested change has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.0.requests.running().is_some() || self.0.requests.waiting() > 0
    }

    /// The change that is being prepared in the background, and how far it has come.
    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.0.requests.running().map(|running| (&running.change, &running.progress))
    }

    /// For a loading screen: the state of the switch that is under way, or else how the last one came out.
    /// `None` before the first.
    pub fn load_state(&self) -> Option<LoadState> {
        self.0.requests.state_of_switch().or(self.experience().map(|_| LoadState::Loaded))
    }

    /// Gives up every requested change.
    pub fn cancel_loading(&mut self) {
        for change in self.0.requests.asked_by_packs() {
            self.0.answer(&change, Some("the game has canceled it"));
        }
        if let Some(change) = self.0.requests.cancel() {
            self.0.emit_load(&change, LoadState::Failed);
        }
    }

    /// Takes the oldest requested change that has not been started.
    pub fn take_request(&mut self) -> Option<Change> {
        self.0.requests.take_waiting()
    }

    /// Changes how requested changes get prepared from now on.
    pub fn set_loading(&mut self, loading: Loading) {
        self.0.setup.config.loading = loading;
    }
}
