//! A view of long work, such as a preparation, from another thread.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use playset_catalog::Diagnostic;

use crate::LoadState;

/// How far a preparation or other long work has come, and a way to cancel it. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>, Option<Arc<Listener>>);

struct Listener(AssertUnwindSafe<Box<OnReport>>);
type OnReport = dyn Fn(&Progress) + Send + Sync;

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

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
    /// How much is done, for work that says so itself.
    part: Option<f32>,
}

impl Progress {
    /// Calls this function, on the thread that works, whenever work that was given this progress or a later
    /// clone of it takes a step.
    #[must_use]
    pub fn on_report(self, on_report: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self(self.0, Some(Arc::new(Listener(AssertUnwindSafe(Box::new(on_report))))))
    }

    /// What is being done, such as `staging dash`.
    pub fn text(&self) -> String {
        self.status().text.clone()
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let status = self.status();
        let staged = status.features.map(|features| (status.done + 1) as f32 / (2 * features + 1) as f32);
        status.part.or(staged).map_or(0.0, |fraction| fraction.min(1.0))
    }

    /// Says what is being done.
    pub fn report(&self, text: impl Into<String>) {
        self.status().text = text.into();
        if let Some(listener) = &self.1 {
            (*listener.0)(self);
        }
    }

    /// Says what is being done, and how much is done.
    #[doc(hidden)]
    pub fn report_part(&self, text: String, fraction: f32) {
        self.status().part = Some(fraction);
        self.report(text);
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
        self.status().done += 1;
        self.report(text);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if self.is_canceled() { Err(Diagnostic::error("the change was canceled")) } else { Ok(()) }
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        self.0.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
