//! The errors that every job here can meet.

use std::io;
use std::path::Path;

use playset::{Diagnostic, Diagnostics, Progress};

pub(crate) type Outcome<T = ()> = Result<T, Diagnostics>;

/// Says what is being done and how many of `total` steps are done, or ends a job that has been canceled.
pub(crate) fn step(progress: &Progress, text: String, done: usize, total: usize) -> Outcome {
    progress.report_part(text, done as f32 / total.max(1) as f32);
    unless_canceled(progress)
}

/// The same, within one step.
pub(crate) fn go_on(progress: &Progress, text: String) -> Outcome {
    progress.report(text);
    unless_canceled(progress)
}

fn unless_canceled(progress: &Progress) -> Outcome {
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
