//! Finds a pack's files in a zip, as `playset pack` wrote it or as a file manager has zipped it again.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use playset_catalog::{Diagnostic, MANIFEST, MAX_FILE_BYTES, is_litter};
use zip::ZipArchive;
use zip::result::ZipError;

use super::contents::{Archive, LIST, within_limits};
use super::list::{FileList, Listed};
use crate::fault::damaged;

pub(super) struct Zip<R> {
    zip: ZipArchive<R>,
    /// Where each file is in the zip, by its path from the pack's own folder.
    places: BTreeMap<String, usize>,
    /// The paths that are outside that folder.
    outside: Vec<String>,
}

impl<R: Read + Seek> Zip<R> {
    pub fn open(zip: R) -> Result<Self, Diagnostic> {
        let mut zip = ZipArchive::new(zip).map_err(|error| match error {
            ZipError::InvalidArchive(_) => damaged("it is cut short, or is not a zip file"),
            _ => damaged(format!("it is not a zip file that can be read: {error}")),
        })?;
        let all = places(&mut zip)?;
        let top = top_folder(&all)?;
        let (mut places, mut outside) = (BTreeMap::new(), Vec::new());
        for (path, place) in all {
            match path.strip_prefix(&top) {
                Some(inner) => _ = places.insert(inner.to_owned(), place),
                None => outside.push(path),
            }
        }
        Ok(Self { zip, places, outside })
    }

    pub fn list(&mut self) -> Result<FileList, Diagnostic> {
        FileList::parse(&self.file(LIST, MAX_FILE_BYTES)?)
    }

    /// Refuses a file that is neither listed nor litter.
    ///
    /// Systems spell a name that is not ASCII in their own ways, so such a file is known by its contents.
    pub fn match_with(&mut self, list: &FileList) -> Result<(), Diagnostic> {
        let unlisted = |path: &str| damaged(format!("`{path}` is not on its list of files"));
        if let Some(path) = self.outside.iter().find(|path| !has_litter(path)) {
            return Err(unlisted(path));
        }
        let mut missing = BTreeMap::<&str, Vec<&String>>::new();
        for (path, listed) in list.files.iter().filter(|(path, _)| !self.places.contains_key(*path)) {
            missing.entry(&listed.blake3).or_default().push(path);
        }
        let is_stray = |path: &&String| *path != LIST && !list.files.contains_key(*path) && !has_litter(path);
        for stray in Vec::from_iter(self.places.keys().filter(is_stray).cloned()) {
            let bytes = (!stray.is_ascii()).then(|| self.file(&stray, list.bytes()).ok()).flatten();
            let hash = bytes.map(|bytes| Listed::of(&bytes).blake3).unwrap_or_default();
            let path = missing.get_mut(&*hash).and_then(Vec::pop).ok_or_else(|| unlisted(&stray))?;
            let place = self.places[&stray];
            self.places.insert(path.clone(), place);
            // Checked now, so that all the strays together unpack to no more than is listed.
            self.file(path, list.files[path].size)?;
        }
        Ok(())
    }

    /// Stops at `limit`, whatever the zip's own headers say.
    pub fn file(&mut self, path: &str, limit: u64) -> Result<Vec<u8>, Diagnostic> {
        let place = self.places.get(path).ok_or_else(|| damaged(format!("`{path}` is missing from it")))?;
        let mut bytes = Vec::new();
        let entry = self.zip.by_index(*place).map_err(Into::into);
        let read = entry.and_then(|entry| entry.take(limit + 1).read_to_end(&mut bytes));
        if read.map_err(|error| damaged(format!("`{path}` cannot be unpacked: {error}")))? as u64 > limit {
            return Err(damaged(format!("`{path}` unpacks past its stated size of {limit} bytes")));
        }
        Ok(bytes)
    }
}

fn has_litter(path: &str) -> bool {
    path.split('/').any(|part| is_litter(part) && part != "." && part != "..")
}

/// Where each file is in the zip. Entries for folders mean nothing, and `\` parts a path as `/` does.
fn places(zip: &mut ZipArchive<impl Read + Seek>) -> Result<BTreeMap<String, usize>, Diagnostic> {
    // macOS adds an entry for each file and folder.
    if zip.len() > 4 * Archive::MAX_FILES {
        within_limits(zip.len(), [])?;
    }
    let (mut places, mut has_twins) = (BTreeMap::new(), zip.has_duplicate_names());
    for place in 0..zip.len() {
        let entry = zip.by_index_raw(place).map_err(|error| damaged(format!("it is damaged ({error})")))?;
        let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if entry.is_symlink() {
            return Err(damaged(format!("`{path}` is a link")));
        }
        has_twins |= !path.ends_with('/') && places.insert(path, place).is_some();
    }
    if has_twins { Err(damaged("it has two files of one name")) } else { Ok(places) }
}

/// The start of the paths of the pack's files: nothing, or folders that each end with `/`.
fn top_folder(places: &BTreeMap<String, usize>) -> Result<String, Diagnostic> {
    let paths = || places.keys().filter(|path| !has_litter(path));
    let folders_of = |file: &'static str| {
        paths()
            .filter_map(move |path| path.strip_suffix(file))
            .filter(|top| top.is_empty() || top.ends_with('/'))
    };
    if let Some(top) = folders_of(LIST).min_by_key(|top| top.len()) {
        return match folders_of(LIST).find(|other| !other.starts_with(top)) {
            None => Ok(top.to_owned()),
            Some(other) => {
                Err(Diagnostic::error(format!("it holds several packs, in `{top}` and `{other}`"))
                    .help("unzip it, and give those folders to `playset install`"))
            }
        };
    }
    let lacks = format!("it is a zip file, but has no {LIST}");
    Err(match paths().find(|path| path.to_lowercase().ends_with(".zip")) {
        _ if folders_of(MANIFEST).next().is_some() => Diagnostic::error(format!(
            "{lacks}: it is a pack's folder that `playset pack` has not packed"
        ))
        .help(
            "ask its author for an archive. If you trust it, unzip it into a folder of its own in features/",
        ),
        Some(inner) => Diagnostic::error(format!("{lacks}: it holds another zip file, `{inner}`"))
            .help("unzip it, and install that one"),
        None => damaged(lacks),
    })
}
