//! The errors that every job here can meet.

use std::io;
use std::path::Path;

use playset::{Diagnostic, Diagnostics, Progress};

pub(crate) type Outcome<T = ()> = Result<T, Diagnostics>;

/// Says what is being done and how many of `total` steps are done, or ends a job that has been canceled.
pub(crate) fn step(progress: &Progress, text: String, done: usize, total: usize) -> Outcome {
    Span::whole(progress).step(text, done as u64, total as u64)
}

/// A stretch of a job, so that its progress only goes forward.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub progress: &'a Progress,
    start: f32,
    length: f32,
}

impl<'a> Span<'a> {
    pub fn whole(progress: &'a Progress) -> Self {
        Self { progress, start: 0.0, length: 1.0 }
    }

    /// The stretch of `size` that follows `done`, where all of this one is `total`.
    pub fn part(self, done: u64, size: u64, total: u64) -> Self {
        let share = |amount: u64| self.length * amount as f32 / total.max(1) as f32;
        Self { start: self.start + share(done), length: share(size), ..self }
    }

    /// As [`step`].
    pub fn step(self, text: String, done: u64, total: u64) -> Outcome {
        self.progress.report_part(text, self.part(done, 0, total).start);
        unless_canceled(self.progress)
    }
}

/// The same, within one step.
pub(crate) fn go_on(progress: &Progress, text: String) -> Outcome {
    progress.report(text);
    unless_canceled(progress)
}

pub(crate) fn unless_canceled(progress: &Progress) -> Outcome {
    if progress.is_canceled() { Err(Diagnostic::error("interrupted").into()) } else { Ok(()) }
}

/// Starts each message with what was being done.
pub fn about(what: String) -> impl Fn(Diagnostics) -> Diagnostics {
    move |faults| {
        Diagnostics::from_iter(faults.into_iter().map(|mut fault| {
            fault.message = format!("{what}: {}", fault.message);
            fault
        }))
    }
}

/// The error for a file or folder.
pub fn cannot(verb: &'static str, path: &Path) -> impl Fn(io::Error) -> Diagnostics {
    move |error| {
        let help = match error.kind() {
            io::ErrorKind::NotFound => "check the path",
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "make room on the disk",
            _ => "check the path, and that this user may do so",
        };
        Diagnostic::error(format!("cannot {verb} {}: {error}", path.display())).help(help).into()
    }
}

/// The error for an archive that is not as it was written.
pub(crate) fn damaged(problem: impl Into<String>) -> Diagnostic {
    Diagnostic::error(problem).help("get the archive again, or make a new one with `playset pack`")
}

pub(crate) fn newer_format(what: &str, format: u64, known: u64) -> Diagnostic {
    Diagnostic::error(format!("{what} is in format {format}, and this Playset reads up to {known}"))
        .help("upgrade Playset")
}

/// A size as people read it, such as `1.5 MB`.
pub fn size_text(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
