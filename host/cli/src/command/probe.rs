//! The child process in which a new library is tried first.

use std::path::PathBuf;
use std::process::ExitCode;

/// Open a library, to see whether a process survives that
#[derive(clap::Args)]
pub(crate) struct Probe {
    library: PathBuf,
}

impl Probe {
    pub fn run(&self) -> ExitCode {
        playset_loader::probe_main(&self.library)
    }
}
