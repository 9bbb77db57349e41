//! Copies files into a dist.

use std::fs;
use std::path::Path;

use playset::{Diagnostic, Progress};
use playset_catalog::is_litter;

use crate::fault::{Outcome, cannot, go_on};

/// Copies the entries of a folder that `wanted` takes, and all that is in them, except hidden files and litter.
pub(super) fn copy_visible(from: &Path, to: &Path, wanted: fn(&str) -> bool, progress: &Progress) -> Outcome {
    if !from.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(from).map_err(cannot("list", from))? {
        let name = entry.map_err(cannot("list", from))?.file_name();
        let (text, path) = (name.to_string_lossy(), from.join(&name));
        if is_litter(&text) || !wanted(&text) {
            continue;
        }
        // A link that leads in a circle ends here, with the system's error for too many links.
        if fs::metadata(&path).map_err(cannot("read", &path))?.is_dir() {
            copy_visible(&path, &to.join(&name), |_| true, progress)?;
        } else {
            copy(&path, &to.join(&name), progress)?;
        }
    }
    Ok(())
}

pub(super) fn copy(from: &Path, to: &Path, progress: &Progress) -> Outcome {
    go_on(progress, format!("copying {}", from.display()))?;
    if !from.is_file() {
        return Err(Diagnostic::error(format!("{} is not a regular file", from.display()))
            .help("move it away")
            .into());
    }
    let copied = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::copy(from, to));
    copied.map(drop).map_err(cannot("copy", from))
}
