//! The private copy that is opened in place of a pack's file.
//!
//! Writing to a mapped file crashes the process, and opening a path a second time gives the old code. So
//! each image gets a new folder. Its owner holds a lock on it, which the system releases however
//! the process ends: a folder whose lock is free is a leftover.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{LoadError, system};

const PREFIX: &str = "playset-library-";

/// Removed when it is dropped.
pub(crate) struct PrivateCopy {
    path: PathBuf,
    folder: Folder,
}

impl PrivateCopy {
    /// Writes it under the first of `parents` that will do.
    pub fn write(parents: &[PathBuf], name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        let mut failures = Vec::new();
        for parent in parents {
            let written = Folder::create(parent).and_then(|folder| {
                let path = folder.path.join(name);
                system::create_copy(&path)?.write_all(bytes)?;
                Ok(Self { path, folder })
            });
            match written {
                Ok(copy) => return Ok(copy),
                Err(error) => failures.push(format!("`{}`: {error}", parent.display())),
            }
        }
        Err(LoadError::new(
            format!("could not be copied to a private folder ({})", failures.join("; ")),
            "set TMPDIR (TMP on Windows) to a folder of your own that has free space and lets code run",
        ))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The copy is mapped for good. Where it cannot be removed now, a later process sweeps it.
    pub fn mapped(self) {
        if !system::UNLINKS_MAPPED_FILES {
            std::mem::forget(self.folder);
        }
    }
}

struct Folder {
    path: PathBuf,
    lock: Option<File>,
}

impl Folder {
    fn create(parent: &Path) -> io::Result<Self> {
        // Until it is locked, a new folder looks like a leftover, and another process may sweep it.
        let mut attempts = 0;
        loop {
            let mut folder = Self { path: system::private_folder(parent, PREFIX)?, lock: None };
            attempts += 1;
            match folder.claim() {
                Err(error) if error.kind() == ErrorKind::NotFound && attempts < 8 => {}
                claimed => return claimed.map(|()| folder),
            }
        }
    }

    fn claim(&mut self) -> io::Result<()> {
        // Where a file system has no locks, a sweep cannot take one either, and leaves the folder alone.
        let _ = self.lock.insert(system::open_lock(&self.path)?).lock();
        if system::is_private(&fs::symlink_metadata(&self.path)?) {
            Ok(())
        } else {
            Err(io::Error::other("its file system cannot keep a folder from other users"))
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.lock = None;
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Removes the copies that this user's dead processes left under `parent`.
pub(crate) fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|folder| system::is_private(&folder));
        if !ours {
            continue;
        }
        let folder = entry.path();
        let lock = system::open_lock(&folder);
        if lock.as_ref().is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
