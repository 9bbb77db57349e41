//! The request to stop: Ctrl-C, a termination signal, or an output pipe that nobody reads any more.

use std::sync::LazyLock;
use std::time::Duration;
use std::{process, thread};

use playset::{Diagnostic, Progress};

use crate::outcome::Outcome;
use crate::terminal;

/// How long a command gets to wind down. Only one that is stuck, as in a pack's endless loop, needs it all.
const GRACE: Duration = Duration::from_secs(3);

static STOP: LazyLock<Progress> = LazyLock::new(Progress::default);

/// Turns signals into a request. A game that has set a handler with `ctrlc` keeps it; any other is replaced.
pub(crate) fn listen() {
    terminal::keep_ignoring_hangups();
    let _ = ctrlc::set_handler(|| {
        request();
        thread::sleep(GRACE);
        terminal::restore();
        process::exit(1);
    });
}

pub(crate) fn request() {
    STOP.cancel();
}

/// Whether the command should wind down. Whatever loops or waits asks this.
pub(crate) fn requested() -> bool {
    STOP.is_canceled()
}

/// What cancels the work of a library when the command should wind down.
pub(crate) fn progress() -> Progress {
    STOP.clone()
}

/// An error, if the command should wind down.
pub(crate) fn check() -> Outcome {
    if requested() { Err(Diagnostic::error("interrupted").into()) } else { Ok(()) }
}
