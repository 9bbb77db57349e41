//! Builds of source packs, as the command line shows them.

use std::path::PathBuf;
use std::sync::Arc;

use playset::{Diagnostics, Progress};
use playset_catalog::Pack;
use playset_dev::{BuildEvent, Cargo, Profile};

use crate::output::Output;

/// Builds source packs with cargo when they are stale, as the command line does. Progress goes to standard
/// error. It is a [`playset_dev::Cargo`] that prints. The game folder is not used: each pack knows its own.
///
/// ```no_run
/// let host = playset::Host::builder().root("game").compiler(playset_cli::compiler("game")).build()?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub fn compiler(
    _root: impl Into<PathBuf>,
) -> impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + 'static {
    printing_cargo(Output::new(false)).compiler()
}

pub(crate) fn printing_cargo(output: Output) -> Cargo {
    Cargo::new().on_event(move |event| match event {
        BuildEvent::Started { packs, profile: Profile::Release } => {
            output.note(&format!("Building {packs} for release"));
        }
        BuildEvent::Started { packs, .. } => output.note(&format!("Building {packs}")),
        BuildEvent::Step(step) => output.progress(Some(step)),
        BuildEvent::Warnings(warnings) => output.note(warnings),
        BuildEvent::Built { packs, took } => {
            output.progress(None);
            output.note(&format!("Built {packs} in {:.1} s", took.as_secs_f32()));
        }
        _ => output.progress(None),
    })
}
