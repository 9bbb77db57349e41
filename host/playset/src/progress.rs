//! A view of a preparation from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use playset_catalog::Diagnostic;

use crate::LoadState;

/// How far a preparation has come, and a way to cancel it. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    canceled: AtomicBool,
    status: Mutex<Status>,
}

#[derive(Debug, Default)]
struct Status {
    text: String,
    done: usize,
    /// How many features are to be loaded and staged, once that is known.
    features: Option<usize>,
}

impl Progress {
    /// What is being done, such as `staging dash`.
    pub fn text(&self) -> String {
        self.status().text.clone()
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let status = self.status();
        status
            .features
            .map_or(0.0, |features| ((status.done + 1) as f32 / (2 * features + 1) as f32).min(1.0))
    }

    /// Says what is being done.
    pub fn report(&self, text: impl Into<String>) {
        self.status().text = text.into();
    }

    /// Makes the preparation stop at its next step, with an error.
    pub fn cancel(&self) {
        self.0.canceled.store(true, Ordering::Relaxed);
    }

    /// Whether it has been canceled.
    pub fn is_canceled(&self) -> bool {
        self.0.canceled.load(Ordering::Relaxed)
    }

    pub(crate) fn state(&self) -> LoadState {
        if self.status().features.is_some() { LoadState::LoadingFeatures } else { LoadState::Loading }
    }

    pub(crate) fn start_features(&self, count: usize) {
        self.status().features = Some(count);
    }

    /// Begins to load or to stage one feature.
    pub(crate) fn step(&self, text: String) -> Result<(), Diagnostic> {
        let mut status = self.status();
        (status.text, status.done) = (text, status.done + 1);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if self.is_canceled() { Err(Diagnostic::error("the change was canceled")) } else { Ok(()) }
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        self.0.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
