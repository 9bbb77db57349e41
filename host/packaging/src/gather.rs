//! Reads the files that go into an archive.

use std::fs;
use std::path::Path;

use playset::{Diagnostic, Progress};
use playset_catalog::is_litter;

use crate::archive::{Archive, Files, within_limits};
use crate::fault::{Outcome, cannot, step};

/// The entries of a folder that `wanted` takes by name, and all that is in them, except hidden files and litter.
pub(crate) fn gather(folder: &Path, wanted: impl Fn(&str) -> bool, progress: &Progress) -> Outcome<Files> {
    let (found, mut files) = (find(folder, wanted)?, Files::new());
    for (done, (path, _)) in found.iter().enumerate() {
        step(progress, format!("reading {path}"), done, found.len())?;
        files.insert(path.clone(), read_file(&folder.join(path))?);
    }
    Ok(files)
}

/// How many files [`gather`] would take from a folder, which may be missing.
pub(crate) fn count(folder: &Path) -> Outcome<usize> {
    if folder.exists() { Ok(find(folder, |_| true)?.len()) } else { Ok(0) }
}

/// Their paths and sizes.
fn find(folder: &Path, wanted: impl Fn(&str) -> bool) -> Outcome<Vec<(String, u64)>> {
    let (mut found, mut waiting) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = waiting.pop() {
        let inner = folder.join(&prefix);
        for entry in fs::read_dir(&inner).map_err(cannot("list", &inner))? {
            let entry = entry.map_err(cannot("list", &inner))?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if is_litter(&name) || prefix.is_empty() && !wanted(&name) {
                continue;
            }
            if entry.file_name().to_str().is_none() {
                return Err(Diagnostic::error(format!("the name of {} is not UTF-8", path.display()))
                    .help("rename it")
                    .into());
            }
            // Links are followed. One that leads in a circle ends with the system's error for too many links.
            match fs::metadata(&path).map_err(cannot("read", &path))? {
                about if about.is_dir() => waiting.push(format!("{prefix}{name}/")),
                about => found.push((format!("{prefix}{name}"), about.len())),
            }
        }
    }
    within_limits(found.len(), found.iter().map(|(_, size)| *size))?;
    Ok(found)
}

pub(crate) fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for a writer.
    let about = fs::metadata(path).map_err(cannot("read", path))?;
    if !about.is_file() || about.len() > Archive::MAX_BYTES {
        let error = Diagnostic::error(format!("{} is too large, or is not a regular file", path.display()));
        return Err(error.help("leave it out").into());
    }
    fs::read(path).map_err(cannot("read", path))
}
