//! From bytes that nobody vouches for to an [`Archive`].

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use playset_catalog::{Diagnostic, Diagnostics, MAX_FILE_BYTES};
use playset_loader::inspect;
use zip::ZipArchive;
use zip::result::ZipError;

use super::contents::{Archive, Files, INDEX, LIBRARIES, library_path, refused_library, within_limits};
use super::index::Index;
use super::paths;
use crate::fault::damaged;

impl Archive {
    /// Reads an archive from a file, as [`Archive::read`] does.
    ///
    /// # Errors
    /// The file cannot be read, or is no sound archive.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        // Asked before opening, since opening a pipe waits for a writer.
        let file = fs::metadata(&path).and_then(|about| match about.is_file() {
            true => File::open(&path),
            false => Err(io::Error::other("it is not a file")),
        });
        let help = "give an archive that `playset pack` made";
        Self::read(BufReader::new(file.map_err(|error| Diagnostic::error(error.to_string()).help(help))?))
    }

    /// Unpacks an archive in memory and checks all of it. It writes no file and runs no code.
    ///
    /// # Errors
    /// It is damaged or in a newer format, is over a limit, or holds a link, an unsafe path or a file that
    /// is not as listed. The messages call the archive "it".
    pub fn read(zip: impl Read + Seek) -> Result<Self, Diagnostics> {
        let mut zip = open(zip)?;
        let places = places(&mut zip)?;
        let index =
            places.get(INDEX).ok_or_else(|| damaged(format!("it is a zip file, but has no {INDEX}")))?;
        let index = Index::parse(&unpack(&mut zip, *index, INDEX, MAX_FILE_BYTES)?)?;
        within_limits(index.files.len(), index.files.values().map(|listed| listed.size))?;
        paths::check(places.keys().map(String::as_str))?;
        if let Some(path) = places.keys().find(|path| *path != INDEX && !index.files.contains_key(*path)) {
            return Err(damaged(format!("`{path}` is not on its list of files")).into());
        }

        let (mut files, mut libraries, mut library_paths) = (Files::new(), BTreeMap::new(), Vec::new());
        for (path, listed) in index.files {
            let place = places.get(&path).ok_or_else(|| damaged(format!("`{path}` is missing from it")))?;
            let bytes = unpack(&mut zip, *place, &path, listed.size)?;
            if !listed.matches(&bytes) {
                return Err(damaged(format!("`{path}` does not match its hash")).into());
            }
            if path.starts_with(LIBRARIES) {
                let platform = inspect(&bytes).map_err(|error| refused_library(error, &path))?.platform();
                libraries.insert(platform, bytes);
                library_paths.push((path, platform));
            } else {
                files.insert(path, bytes);
            }
        }

        let archive = Self::new(files, libraries)?;
        let pack = archive.pack();
        if pack.name.as_str() != index.name || pack.version != index.version {
            return Err(damaged(format!(
                "it is labelled {} {}, but holds {pack}",
                index.name, index.version
            ))
            .into());
        }
        for (path, platform) in library_paths {
            let expected = library_path(pack.library.as_deref().unwrap_or_default(), platform);
            if path != expected {
                return Err(damaged(format!("the library `{path}` belongs at `{expected}`")).into());
            }
        }
        Ok(archive)
    }

    /// Whether this was meant as an archive, sound or not.
    pub(crate) fn resembles(zip: impl Read + Seek) -> bool {
        open(zip).is_ok_and(|zip| zip.index_for_name(INDEX).is_some())
    }
}

fn open<R: Read + Seek>(zip: R) -> Result<ZipArchive<R>, Diagnostic> {
    ZipArchive::new(zip).map_err(|error| match error {
        ZipError::InvalidArchive(_) => damaged("it is cut short, or is not a zip file"),
        _ => damaged(format!("it is not a zip file that can be read: {error}")),
    })
}

/// Where each file is in the zip. Entries for folders, which other zip tools add, mean nothing.
fn places(zip: &mut ZipArchive<impl Read + Seek>) -> Result<BTreeMap<String, usize>, Diagnostic> {
    within_limits(zip.len().saturating_sub(1), [])?;
    if zip.has_duplicate_names() {
        return Err(damaged("it has two files of one name"));
    }
    let mut places = BTreeMap::new();
    for place in 0..zip.len() {
        let entry = zip.by_index_raw(place).map_err(|error| damaged(format!("it is damaged ({error})")))?;
        let path = str::from_utf8(entry.name_raw()).map_err(|_| damaged("one of its paths is not UTF-8"))?;
        if entry.is_symlink() {
            return Err(damaged(format!("`{path}` is a link")));
        }
        if !path.ends_with('/') {
            places.insert(path.to_owned(), place);
        }
    }
    Ok(places)
}

/// Stops at `limit`, whatever the zip's own headers say.
fn unpack(
    zip: &mut ZipArchive<impl Read + Seek>,
    place: usize,
    path: &str,
    limit: u64,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let entry = zip.by_index(place).map_err(Into::into);
    let read = entry.and_then(|entry| entry.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| damaged(format!("`{path}` cannot be unpacked: {error}")))? as u64 > limit {
        return Err(damaged(format!("`{path}` unpacks past its stated size of {limit} bytes")));
    }
    Ok(bytes)
}
