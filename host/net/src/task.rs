//! Slow work, done aside or at once as a world's way of loading says.

use std::thread::{self, JoinHandle};

use playset::{Diagnostic, Diagnostics, Loading, Progress};

pub(crate) struct Task<T> {
    thread: Option<JoinHandle<Result<T, Diagnostics>>>,
    result: Option<Result<T, Diagnostics>>,
    progress: Progress,
}

impl<T: Send + 'static> Task<T> {
    /// Dropping it cancels `progress`.
    pub fn start(
        loading: Loading,
        progress: Progress,
        work: impl FnOnce() -> Result<T, Diagnostics> + Send + 'static,
    ) -> Self {
        if loading == Loading::Blocking {
            return Self { thread: None, result: Some(work()), progress };
        }
        let (thread, result) = match thread::Builder::new().name("playset-prepare".to_owned()).spawn(work) {
            Ok(thread) => (Some(thread), None),
            Err(error) => {
                (None, Some(Err(Diagnostic::error(format!("no thread can be had: {error}")).into())))
            }
        };
        Self { thread, result, progress }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Gives the result once, when it is there.
    pub fn poll(&mut self) -> Option<Result<T, Diagnostics>> {
        let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) else {
            return self.result.take();
        };
        Some(thread.join().unwrap_or_else(|_| Err(Diagnostic::error("preparing a change panicked").into())))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
