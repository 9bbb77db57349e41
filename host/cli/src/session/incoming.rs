//! What a script or a prompt sends to its session.

use std::sync::mpsc::Sender;

use playset::{Completions, Diagnostic};

pub(super) enum Incoming {
    Line(String),
    Complete(String, Sender<Completions>),
    /// No more can be read.
    Broken(Diagnostic),
}
