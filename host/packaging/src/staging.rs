//! Folders that appear and vanish whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use playset::{Diagnostic, Progress};
use playset_catalog::{PENDING_FILE, Pack, write_atomically};
use tempfile::TempDir;

use crate::archive::{FileList, Files};
use crate::fault::{Outcome, Span, cannot, go_on};

/// The file that marks a pack's folder as installed, and lists what was written.
pub(crate) const RECORD: &str = ".playset-install";
const PREFIX: &str = ".playset-staging-";

/// A hidden folder, which no scan of a game looks into. It goes when this is dropped, or if the process is
/// killed, when the next one is made beside it.
pub struct Staging {
    folder: TempDir,
    parent: PathBuf,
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
        let staging = Self { folder, parent: parent.to_owned(), lock, progress: Progress::default() };
        staging.take_back_pending().map(|()| staging)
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
    fn write(&self, files: &Files, goal: &Path, durable: bool, span: Span<'_>) -> Outcome<PathBuf> {
        let new = self.aside(goal);
        for (done, (path, bytes)) in (0..).zip(files) {
            span.step(format!("writing {path}"), done, files.len() as u64)?;
            write(&new.join(path), bytes, durable).map_err(cannot("write", &goal.join(path)))?;
        }
        Ok(new)
    }

    /// Where the files for `goal` wait.
    fn aside(&self, goal: &Path) -> PathBuf {
        self.folder.path().join("new").join(goal.file_name().unwrap_or_default())
    }

    /// Makes the folder `goal`, beside this one, with these files in it. They are on the disk before it appears.
    pub fn create(&self, goal: &Path, files: &Files) -> Outcome {
        refuse_taken(goal)?;
        self.write(files, goal, true, Span::whole(&self.progress))?;
        self.put_in_place(&[goal.to_owned()])
    }

    /// Writes a pack's files and their record, for [`put_in_place`](Self::put_in_place).
    pub(crate) fn prepare(&self, goal: &Path, pack: &Pack, mut files: Files, span: Span<'_>) -> Outcome {
        refuse_taken(goal)?;
        files.insert(RECORD.to_owned(), FileList::of(pack, &files).to_json().into());
        self.write(&files, goal, true, span).map(drop)
    }

    /// Makes the folders that have been prepared appear, all at one moment. Until then a file names them, so that
    /// no scan takes them for packs, and so that they are taken back if the process is killed.
    pub(crate) fn put_in_place(&self, goals: &[PathBuf]) -> Outcome {
        let rename = |goal: &PathBuf| fs::rename(self.aside(goal), goal).map_err(cannot("create", goal));
        if let [] | [_] = goals {
            return goals.iter().try_for_each(rename).map(|()| self.flush());
        }
        let name = |goal: &PathBuf| goal.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let pending = self.parent.join(PENDING_FILE);
        write_atomically(&pending, String::from_iter(goals.iter().map(|goal| name(goal) + "\n")))?;
        self.flush();
        let added = goals.iter().try_for_each(|goal| {
            go_on(&self.progress, format!("adding {}", name(goal)))?;
            rename(goal)
        });
        self.flush();
        let added = added.and_then(|()| fs::remove_file(&pending).map_err(cannot("remove", &pending)));
        // If this fails too, the folders stay hidden until the next attempt.
        added.map(|()| self.flush()).inspect_err(|_| _ = self.take_back_pending())
    }

    fn take_back_pending(&self) -> Outcome {
        let pending = self.parent.join(PENDING_FILE);
        let Ok(names) = fs::read_to_string(&pending) else { return Ok(()) };
        for name in names.lines().filter(|name| Path::new(name).file_name() == Some(name.as_ref())) {
            let folder = self.parent.join(name);
            if folder.join(RECORD).exists() {
                self.discard(&folder)?;
            }
        }
        fs::remove_file(&pending).map_err(cannot("remove", &pending))
    }

    /// Takes a folder that lies beside this one away, and leaves this one to go on with.
    pub(crate) fn discard(&self, folder: &Path) -> Outcome {
        let old = self.folder.path().join("old");
        fs::rename(folder, &old).map_err(cannot("remove", folder))?;
        fs::remove_dir_all(old).map_err(cannot("delete all that was in", folder))
    }

    /// Some file systems cannot flush a folder, and the packs are there all the same.
    fn flush(&self) {
        let _ = self.lock.as_ref().map(File::sync_all);
    }

    /// Fills the empty folder that this one is in. That folder stays the same one, as a shell in it needs.
    pub fn spread(&self, parent: &Path, files: &Files) -> Outcome {
        let new = self.write(files, parent, false, Span::whole(&self.progress))?;
        let tops = BTreeSet::from_iter(files.keys().filter_map(|path| path.split('/').next()));
        tops.iter()
            .try_for_each(|top| fs::rename(new.join(top), parent.join(top)))
            .map_err(cannot("fill", parent))
    }

    /// Takes a folder that lies beside this one away.
    pub fn remove(self, folder: &Path) -> Outcome {
        self.discard(folder)
    }
}

fn refuse_taken(goal: &Path) -> Outcome {
    if goal.symlink_metadata().is_ok() {
        return Err(Diagnostic::error(format!("{} exists already", goal.display()))
            .help("move it away")
            .into());
    }
    Ok(())
}

fn write(path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    if durable { file.sync_all() } else { Ok(()) }
}
