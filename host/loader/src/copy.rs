//! The private copy that is opened in place of a pack's file.
//!
//! Writing to a mapped file crashes the process, and opening a path a second time gives the old code. So
//! each image gets a new path, in a private folder. Its owner holds a lock on that, which the system releases
//! however the process ends: a folder whose lock is free is a leftover.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use crate::loader::lock;
use crate::{LoadError, system};

const PREFIX: &str = "playset-library-";

/// Removed when it is dropped.
pub(crate) struct PrivateCopy {
    path: PathBuf,
    /// Removed with the last of its copies.
    _folder: Arc<Folder>,
}

impl PrivateCopy {
    /// Writes it in `shared`, or else in a new folder under the first of `parents` that will do.
    pub fn write(
        shared: &Mutex<Weak<Folder>>,
        parents: &[PathBuf],
        name: &str,
        bytes: &[u8],
    ) -> Result<Self, LoadError> {
        let folder = lock(shared).upgrade();
        if let Some(Ok(copy)) = folder.map(|folder| Self::write_in(folder, name, bytes)) {
            return Ok(copy);
        }
        let mut failures = Vec::new();
        for parent in parents {
            let folder =
                Folder::create(parent).map(Arc::new).inspect(|new| *lock(shared) = Arc::downgrade(new));
            match folder.and_then(|folder| Self::write_in(folder, name, bytes)) {
                Ok(copy) => return Ok(copy),
                Err(error) => failures.push(format!("`{}`: {error}", parent.display())),
            }
        }
        Err(LoadError::new(
            format!("could not be copied to a private folder ({})", failures.join("; ")),
            "set TMPDIR (TMP on Windows) to a folder of your own that has free space and lets code run",
        ))
    }

    fn write_in(folder: Arc<Folder>, name: &str, bytes: &[u8]) -> io::Result<Self> {
        let copy = Self { path: folder.inside.join(name), _folder: folder };
        system::create_copy(&copy.path)?.write_all(bytes)?;
        Ok(copy)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves it, and its folder, for a later process to sweep.
    pub fn keep(self) {
        // Not forgotten, which a leak checker would report.
        static KEPT: Mutex<Vec<PrivateCopy>> = Mutex::new(Vec::new());
        lock(&KEPT).push(self);
    }
}

impl Drop for PrivateCopy {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    /// The path by which what is in it is reached.
    inside: PathBuf,
    lock: Option<File>,
}

impl Folder {
    fn create(parent: &Path) -> io::Result<Self> {
        // Until it is locked, a new folder looks like a leftover, and another process may sweep it.
        let mut attempts = 0;
        loop {
            let path = system::private_folder(parent, PREFIX)?;
            let mut folder = Self { inside: path.clone(), path, lock: None };
            attempts += 1;
            match folder.claim() {
                Err(error) if error.kind() == ErrorKind::NotFound && attempts < 8 => {}
                claimed => return claimed.map(|()| folder),
            }
        }
    }

    fn claim(&mut self) -> io::Result<()> {
        // Where a file system has no locks, a sweep cannot take one either, and leaves the folder alone.
        let lock = self.lock.insert(system::open_lock(&self.path)?);
        let _ = lock.lock();
        if system::is_private(&fs::symlink_metadata(&self.path)?) {
            self.inside = system::lasting_path(&self.path, lock)?;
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
