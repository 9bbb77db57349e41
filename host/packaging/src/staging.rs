//! Folders that appear and vanish whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use playset::{Diagnostic, Progress};
use tempfile::TempDir;

use crate::archive::Files;
use crate::fault::{Outcome, cannot, step};

const PREFIX: &str = ".playset-staging-";

/// A hidden folder, which no scan of a game looks into. It goes when this is dropped, or if the process is
/// killed, when the next one is made beside it.
pub struct Staging {
    folder: TempDir,
    /// Held on the parent, so that one process at a time changes it. Not every system can lock a folder.
    lock: Option<File>,
    progress: Progress,
}

impl Staging {
    /// Makes one in this folder.
    pub fn new(parent: &Path) -> Outcome<Self> {
        fs::create_dir_all(parent).map_err(cannot("create", parent))?;
        let lock = File::open(parent).ok().filter(|parent| parent.lock().is_ok());
        let entries = lock.iter().flat_map(|_| fs::read_dir(parent)).flatten().flatten();
        for stale in entries.filter(Self::owns) {
            // It is in nobody's way if it stays.
            let _ = fs::remove_dir_all(stale.path());
        }
        let folder =
            tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent).map_err(cannot("write to", parent))?;
        Ok(Self { folder, lock, progress: Progress::default() })
    }

    /// Reports each file that it writes, and stops when that is canceled.
    #[must_use]
    pub fn reporting(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Whether this entry is such a folder.
    pub fn owns(entry: &fs::DirEntry) -> bool {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
    }

    /// Writes these files, and gives the folder that holds them. Messages speak of `goal`.
    fn write(&self, files: &Files, goal: &Path, durable: bool) -> Outcome<PathBuf> {
        let new = self.folder.path().join("new");
        for (done, (path, bytes)) in files.iter().enumerate() {
            step(&self.progress, format!("writing {path}"), done, files.len())?;
            write(&new.join(path), bytes, durable).map_err(cannot("write", &goal.join(path)))?;
        }
        Ok(new)
    }

    /// Makes the folder `goal`, beside this one, with these files in it. They are on the disk before it appears.
    pub fn create(&self, goal: &Path, files: &Files) -> Outcome {
        if goal.symlink_metadata().is_ok() {
            return Err(Diagnostic::error(format!("{} exists already", goal.display()))
                .help("move it away")
                .into());
        }
        fs::rename(self.write(files, goal, true)?, goal).map_err(cannot("create", goal))?;
        // Some file systems cannot flush a folder, and the pack is there all the same.
        let _ = self.lock.as_ref().map(File::sync_all);
        Ok(())
    }

    /// Fills the empty folder that this one is in. That folder stays the same one, as a shell in it needs.
    pub fn spread(&self, parent: &Path, files: &Files) -> Outcome {
        let new = self.write(files, parent, false)?;
        let tops = BTreeSet::from_iter(files.keys().filter_map(|path| path.split('/').next()));
        tops.iter()
            .try_for_each(|top| fs::rename(new.join(top), parent.join(top)))
            .map_err(cannot("fill", parent))
    }

    /// Takes a folder that lies beside this one away.
    pub fn remove(self, folder: &Path) -> Outcome {
        fs::rename(folder, self.folder.path().join("old")).map_err(cannot("remove", folder))?;
        self.folder.close().map_err(cannot("delete all that was in", folder))
    }
}

fn write(path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    if durable { file.sync_all() } else { Ok(()) }
}
