//! Source packs for a game that runs its own loop.

use std::path::PathBuf;
use std::sync::Arc;

use playset::{Diagnostics, Progress};
use playset_catalog::Pack;

use crate::cargo::Cargo;
use crate::output::Output;

/// Builds the source packs of this game folder with cargo when they are stale, as the command line does.
/// Progress goes to standard error.
///
/// ```no_run
/// let host = playset::Host::builder().root("game").compiler(playset_cli::compiler("game")).build()?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub fn compiler(
    root: impl Into<PathBuf>,
) -> impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + 'static {
    let cargo = Cargo::new(root.into(), None, Output::new(false));
    move |packs, progress| cargo.build(packs, Some(progress))
}
