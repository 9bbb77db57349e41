//! Where downloaded packs are kept: a folder for each, named by the hash of its archive.
//!
//! A download that is under way is `<hash>.part`, and goes on from there whenever it is asked for again. Several
//! processes may share a cache. Each holds a lock on what it uses, which is then never removed.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use playset::delivery::Sink;
use playset_catalog::{Diagnostic, Folders, Pack};

use crate::archive::{Archive, FileList, Target};
use crate::fault::{Outcome, Span, cannot, go_on, size_text};
use crate::index::Entry;
use crate::staging::{RECORD, Staging};
use crate::trust::Trust;

/// The locks on the packs that this process has loaded.
pub(super) type InUse = HashMap<blake3::Hash, File>;
/// Gives the sink an archive's bytes from this offset on.
type Fetch<'a> = dyn FnMut(u64, &mut Sink<'_>) -> Outcome + 'a;

pub(super) struct Cache {
    folder: PathBuf,
    limit: u64,
}

impl Cache {
    pub fn new(folders: &Folders, limit: u64) -> Outcome<Self> {
        let parent = folders.cache().or_else(|| Some(folders.root()?.join(".playset"))).ok_or_else(|| {
            Diagnostic::error("this game has no folder to keep downloads in")
                .help("give one with `HostBuilder::root` or `HostBuilder::user_folder`")
        })?;
        Ok(Self { folder: parent.join("downloads"), limit })
    }

    /// The pack, if it is here as it was written, and has no native code that the game has ceased to trust.
    pub fn find(&self, entry: &Entry, trust: &Trust, in_use: &mut InUse) -> Option<Arc<Pack>> {
        let folder = self.folder.join(entry.hash.to_string());
        let record = File::options().read(true).write(true).open(folder.join(RECORD)).ok()?;
        // On a file system that has no locks, it may be removed while it is in use.
        _ = record.lock_shared();
        let (list, pack) = (FileList::read(&folder.join(RECORD)).ok()?, Pack::read(&folder).ok()?);
        let is_native = folder.join(Target::host().file(&pack)).exists();
        if !list.is_intact_in(&folder) || is_native && trust.signed_list(&folder).is_none() {
            return None;
        }
        _ = record.set_modified(SystemTime::now());
        in_use.insert(entry.hash, record);
        Some(pack)
    }

    /// Downloads a pack. Gives it, and how many bytes have travelled.
    pub fn fill(
        &self,
        entry: &Entry,
        targets: &[Target],
        trust: &Trust,
        fetch: &mut Fetch<'_>,
        in_use: &mut InUse,
        span: Span<'_>,
    ) -> Outcome<(Arc<Pack>, u64)> {
        let (goal, path) =
            (self.folder.join(entry.hash.to_string()), self.folder.join(format!("{}.part", entry.hash)));
        let mut part = self.open_part(&path, entry, span)?;
        // Another process may have been at it.
        let mut found = self.find(entry, trust, in_use).map(|pack| (pack, 0));
        if found.is_none() {
            let had = part.metadata().map_err(cannot("read", &path))?.len();
            self.make_room(entry.size.saturating_sub(had) + entry.unpacked)?;
            let (archive, bytes) = download(entry, &mut part, &path, fetch, span)?;
            let (pack, staging) = (archive.manifest().clone(), Staging::new(&self.folder)?);
            if goal.exists() {
                staging.discard(&goal)?;
            }
            staging.prepare(&goal, &pack, archive.unpack(targets)?, span.part(1, 0, 1))?;
            staging.put_in_place(std::slice::from_ref(&goal))?;
            found = self.find(entry, trust, in_use).map(|pack| (pack, bytes));
        }
        _ = fs::remove_file(&path);
        found.ok_or_else(|| {
            let error = Diagnostic::error(format!("{} cannot be read back", goal.display()));
            error.help("check the disk, and join again").into()
        })
    }

    /// Waits until no other process is downloading this archive.
    fn open_part(&self, path: &Path, entry: &Entry, span: Span<'_>) -> Outcome<File> {
        fs::create_dir_all(&self.folder).map_err(cannot("create", &self.folder))?;
        // The game folder may be a repository.
        _ = File::create_new(self.folder.join(".gitignore")).and_then(|mut file| file.write_all(b"*\n"));
        let part = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let part = part.map_err(cannot("write", path))?;
        while let Err(TryLockError::WouldBlock) = part.try_lock() {
            go_on(span.progress, format!("waiting for another download of {}", entry.pack))?;
            thread::sleep(Duration::from_millis(20));
        }
        Ok(part)
    }

    /// Removes what was used longest ago, until this many more bytes fit.
    fn make_room(&self, bytes: u64) -> Outcome {
        let staging = Staging::new(&self.folder)?;
        let entries = fs::read_dir(&self.folder).map_err(cannot("list", &self.folder))?.flatten();
        let mut kept = Vec::from_iter(entries.filter_map(|entry| Kept::at(entry.path())));
        kept.sort_by_key(|kept| kept.used);
        let mut total = kept.iter().map(|kept| kept.bytes).fold(bytes, u64::saturating_add);
        for Kept { path, mark, bytes, .. } in kept.into_iter().take_while(|_| bytes <= self.limit) {
            let is_used =
                || File::open(&mark).is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
            if total > self.limit && !is_used() {
                match path.is_dir() {
                    true => staging.discard(&path)?,
                    false => fs::remove_file(&path).map_err(cannot("remove", &path))?,
                }
                total = total.saturating_sub(bytes);
            }
        }
        if total > self.limit {
            let (bytes, limit) = (size_text(bytes), size_text(self.limit));
            let error = format!("it needs {bytes}, which the cache's limit of {limit} leaves no room for");
            return Err(Diagnostic::error(error).help("install the largest packs beforehand").into());
        }
        Ok(())
    }
}

/// A pack or a part of one in the cache.
struct Kept {
    path: PathBuf,
    /// The file that is locked while it is in use, and whose time says when it last was.
    mark: PathBuf,
    used: SystemTime,
    bytes: u64,
}

impl Kept {
    fn at(path: PathBuf) -> Option<Self> {
        path.file_stem()?.to_str()?.parse::<blake3::Hash>().ok()?;
        let mark = if path.is_dir() { path.join(RECORD) } else { path.clone() };
        let about = mark.metadata().ok()?;
        let bytes = if path.is_dir() { FileList::read(&mark).ok()?.bytes() } else { about.len() };
        Some(Self { path, mark, used: about.modified().ok()?, bytes })
    }
}

/// Completes the part and checks it. If what was there before turns out to be damaged, it starts over.
fn download(
    entry: &Entry,
    part: &mut File,
    path: &Path,
    fetch: &mut Fetch<'_>,
    span: Span<'_>,
) -> Outcome<(Archive, u64)> {
    let mut fetched = 0;
    loop {
        let had = part.seek(io::SeekFrom::End(0)).map_err(cannot("read", path))?;
        let mut at = had;
        if had < entry.size {
            entry.arrived(at, span)?;
            fetch(had, &mut |bytes| {
                at += bytes.len() as u64;
                entry.arrived(at, span)?;
                part.write_all(bytes).map_err(cannot("write", path))
            })?;
        }
        fetched += at - had;
        let mut hasher = blake3::Hasher::new();
        let read = part.rewind().and_then(|()| hasher.update_reader(&*part).map(drop));
        read.map_err(cannot("read", path))?;
        match entry.open(hasher.finalize(), BufReader::new(&*part)) {
            Ok(archive) => return Ok((archive, fetched)),
            Err(faults) => {
                part.set_len(0).map_err(cannot("write", path))?;
                if had == 0 {
                    return Err(faults);
                }
            }
        }
    }
}
