//! Adds archives to an index.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use playset::{Name, Progress};
use playset_catalog::{
    Diagnostic, Diagnostics, MAX_FILE_BYTES, Version, lock_folder, read_text, write_atomically,
};
use serde_json::{Value, json};

use super::entry::{Entry, Facts};
use super::{FILE, FORMAT, File};
use crate::archive::Archive;
use crate::fault::{Outcome, about, step};
use crate::gather::read_file;

/// What [`publish`] did with one archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Published {
    /// The pack's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// Where the archive is now.
    pub path: PathBuf,
    /// False if the index had this very archive already.
    pub is_new: bool,
}

/// Adds archives to the index in this folder, which is made if it is missing. Any web server can serve it.
///
/// The archives are written before the list that names them, so a reader never sees a part. Several programs may
/// publish at once.
///
/// # Errors
/// An archive is not sound, the index has another of that name and version, a file cannot be written, or
/// `progress` was canceled. The index lists what it did before.
pub fn publish(
    archives: impl IntoIterator<Item: AsRef<Path>>,
    folder: impl AsRef<Path>,
    progress: &Progress,
) -> Result<Vec<Published>, Diagnostics> {
    let (archives, folder) = (Vec::from_iter(archives), folder.as_ref());
    if folder.to_string_lossy().contains("://") {
        let error = Diagnostic::error(format!("{} is not a folder", folder.display()));
        return Err(error.help("publish to a folder, and upload that: packs/ first, then index.json").into());
    }
    let (total, mut entries) = (2 * archives.len(), Vec::new());
    for (done, file) in archives.iter().map(AsRef::as_ref).enumerate() {
        step(progress, format!("checking {}", file.display()), done, total)?;
        let read = || -> Outcome<_> {
            let zip = read_file(file)?;
            let facts = Facts::of(&Archive::read(Cursor::new(&zip))?, &zip);
            Ok((Entry::new(facts.clone())?, facts))
        };
        entries.push(read().map_err(about(format!("cannot publish {}", file.display())))?);
    }
    // Tried first, so that a refusal leaves no archive behind.
    extended(folder, &entries)?;
    for (done, (file, (entry, _))) in (archives.len()..).zip(archives.iter().map(AsRef::as_ref).zip(&entries))
    {
        step(progress, format!("copying {}", entry.pack), done, total)?;
        let zip = read_file(file)?;
        if blake3::hash(&zip) != entry.hash {
            let error = Diagnostic::error(format!("{} has changed since it was checked", file.display()));
            return Err(error.help("publish it again").into());
        }
        write_atomically(folder.join(entry.path()), zip)?;
    }
    let _lock = lock_folder(folder)?;
    let (text, published) = extended(folder, &entries)?;
    write_atomically(folder.join(FILE), text)?;
    Ok(published)
}

/// The text of the folder's list with these entries in it, one a line.
fn extended(folder: &Path, entries: &[(Entry, Facts)]) -> Outcome<(String, Vec<Published>)> {
    let (path, mut packs, mut published) = (folder.join(FILE), Vec::new(), Vec::new());
    if path.exists() {
        let file = File::parse(read_text(&path)?.as_bytes()).map_err(Diagnostics::from);
        packs = file.map_err(about(format!("cannot publish to {}", folder.display())))?.packs;
    }
    let key = |facts: &Value| {
        let word = |key| facts["manifest"][key].as_str().unwrap_or_default().to_owned();
        (word("name"), word("version").parse::<Version>().ok())
    };
    for (entry, facts) in entries {
        let (pack, facts) = (&entry.pack, json!(facts));
        let twin = packs.iter().find(|other| key(other) == key(&facts));
        if twin.is_some_and(|twin| twin["blake3"] != facts["blake3"]) {
            let error =
                Diagnostic::error(format!("the index has another {pack} already, and that never changes"));
            return Err(error.help("give the new one its own version").into());
        }
        let (name, version, is_new) = (pack.name, pack.version.clone(), twin.is_none());
        published.push(Published { name, version, path: folder.join(entry.path()), is_new });
        packs.extend(is_new.then_some(facts));
    }
    packs.sort_by_cached_key(key);
    let lines = Vec::from_iter(packs.iter().map(Value::to_string)).join(",\n");
    let text = format!("{{\"format\":{FORMAT},\"packs\":[\n{lines}\n]}}\n");
    if text.len() as u64 > MAX_FILE_BYTES {
        let error =
            Diagnostic::error(format!("{} would be over {} MiB", path.display(), MAX_FILE_BYTES >> 20));
        return Err(error.help("start a second index").into());
    }
    Ok((text, published))
}
