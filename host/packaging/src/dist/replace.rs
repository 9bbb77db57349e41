//! Puts a new dist in the place of an earlier one, and keeps what people added to that.

use std::collections::BTreeSet;
use std::fs;
use std::path::{self, Path, PathBuf};

use playset::{Diagnostic, Progress};
use playset_catalog::read_text;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;

use super::copy::copy;
use crate::fault::{Outcome, cannot, step};

/// The file that marks a folder as a dist.
const RECORD: &str = ".playset-dist";
const FORMAT: u32 = 1;

/// What a dist was made of. Whatever else is found there later is somebody's own.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    #[serde(default)]
    files: BTreeSet<String>,
}

/// Refuses a folder that may not be replaced.
pub(super) fn may_replace(dir: &Path) -> Outcome {
    earlier_dist(dir).map(drop)
}

/// The files that a dist was made with, as against those that were added. Any other folder has none.
pub fn shipped_files(dir: &Path) -> BTreeSet<PathBuf> {
    let record = earlier_dist(dir).ok().flatten();
    record.iter().flat_map(|record| &record.files).map(|file| dir.join(file)).collect()
}

/// Makes `new`, which lies in `aside`, the dist in `dir`.
pub(super) fn replace(dir: &Path, new: &Path, aside: TempDir, progress: &Progress) -> Outcome {
    let record = Record { format: FORMAT, files: files_in(new)?.iter().map(|file| label(file)).collect() };
    fs::write(new.join(RECORD), json!(record).to_string()).map_err(cannot("write to", new))?;
    // Asked again, since the build may have taken minutes.
    if let Some(earlier) = earlier_dist(dir)? {
        keep_additions(dir, &earlier, new, progress)?;
    }
    step(progress, format!("replacing {}", dir.display()), 1, 1)?;
    put_in_place(new, dir, aside)
}

/// The record of the dist in this folder, or `None` if there is no folder or an empty one.
fn earlier_dist(dir: &Path) -> Outcome<Option<Record>> {
    if dir.symlink_metadata().is_err() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none())
    {
        return Ok(None);
    }
    let record = read_text(dir.join(RECORD)).ok().and_then(|text| serde_json::from_str::<Record>(&text).ok());
    let error = match record {
        Some(record) if record.format <= FORMAT => return Ok(Some(record)),
        Some(_) => Diagnostic::error(format!("{} was made by a newer playset", dir.display()))
            .help("upgrade playset, or give another folder"),
        None => Diagnostic::error(format!("{} exists, and `playset dist` did not make it", dir.display()))
            .help("give a new or empty folder"),
    };
    Err(error.into())
}

/// Every file and link under a folder, relative to it.
fn files_in(root: &Path) -> Outcome<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        let full = root.join(&folder);
        for entry in fs::read_dir(&full).map_err(cannot("list", &full))? {
            let entry = entry.map_err(cannot("list", &full))?;
            let list =
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) { &mut folders } else { &mut files };
            list.push(folder.join(entry.file_name()));
        }
    }
    Ok(files)
}

fn label(file: &Path) -> String {
    file.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// Carries over what people added to the earlier dist: bindings, overrides, installed packs, recordings.
fn keep_additions(dir: &Path, earlier: &Record, new: &Path, progress: &Progress) -> Outcome {
    for file in files_in(dir)? {
        let (from, to) = (dir.join(&file), new.join(&file));
        if file == Path::new(RECORD) || earlier.files.contains(&label(&file)) {
            continue;
        }
        if to.exists() {
            return Err(Diagnostic::error(format!(
                "{} was added by hand, and would be overwritten",
                from.display()
            ))
            .help("move it away, or give another folder")
            .into());
        }
        let linked = fs::create_dir_all(to.parent().unwrap_or(new)).and_then(|()| fs::hard_link(&from, &to));
        linked.or_else(|_| copy(&from, &to, progress))?;
    }
    Ok(())
}

fn put_in_place(new: &Path, dir: &Path, aside: TempDir) -> Outcome {
    let old = aside.path().join("old");
    if dir.exists() {
        fs::rename(dir, &old).map_err(cannot("replace", dir))?;
    }
    fs::rename(new, dir).map_err(|error| {
        let mut faults = cannot("write", dir)(error);
        if old.exists() && fs::rename(&old, dir).is_err() {
            faults.push(Diagnostic::warning(format!(
                "the earlier folder is now {}",
                aside.keep().join("old").display()
            )));
        }
        faults
    })
}
