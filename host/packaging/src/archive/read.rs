//! From bytes that nobody vouches for to an [`Archive`].

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use playset_catalog::{Diagnostic, Diagnostics, Pack};

use super::contents::{Archive, Files, LIST, Libraries, SIGNED, within_limits};
use super::list::{FileList, Listed};
use super::paths;
use super::target::{LIBRARIES, Target};
use super::unzip::Zip;
use crate::fault::{Outcome, damaged};
use crate::gather::read_file;

impl Archive {
    /// Reads an archive from a file, as [`Archive::read`] does, or from the folder that it was unzipped to.
    ///
    /// # Errors
    /// The file cannot be read, or is no sound archive.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let mut archive = Self::open_at(path.as_ref())?;
        archive.path = Some(path.as_ref().to_owned());
        Ok(archive)
    }

    fn open_at(path: &Path) -> Result<Self, Diagnostics> {
        if path.join(LIST).is_file() {
            let list = checked(FileList::read(&path.join(LIST))?)?;
            return Self::assemble(list, |file, _| read_file(&path.join(file)));
        }
        // Asked before opening, since opening a pipe waits for a writer.
        let file = fs::metadata(path).and_then(|about| match about.is_file() {
            true => File::open(path),
            false => Err(io::Error::other(format!("it is not a file, nor a folder with a {LIST}"))),
        });
        let help = "give an archive that `playset pack` made, or a pack's name and --from with an index";
        Self::read(BufReader::new(file.map_err(|error| Diagnostic::error(error.to_string()).help(help))?))
    }

    /// Unpacks an archive in memory and checks all of it. It writes no file and runs no code. One that a file
    /// manager has zipped again is taken too.
    ///
    /// # Errors
    /// It is damaged or in a newer format, is over a limit, has a bad signature, or holds a link, an unsafe path
    /// or a file that is not as listed. The messages call the archive "it".
    pub fn read(zip: impl Read + Seek) -> Result<Self, Diagnostics> {
        let mut zip = Zip::open(zip)?;
        let list = checked(zip.list()?)?;
        zip.match_with(&list)?;
        Self::assemble(list, |path, listed| Ok(zip.file(path, listed.size)?))
    }

    /// The signed archive that this pack was installed from, if its files are still the same.
    pub(crate) fn signed_of(pack: &Pack) -> Option<Self> {
        let folder = pack.folder.as_ref()?;
        let list = checked(FileList::read(&folder.join(SIGNED).join(LIST)).ok()?).ok()?;
        let read = |path: &str, _: &Listed| {
            let kept = folder.join(SIGNED).join(path);
            let installed = path.strip_prefix(LIBRARIES).and_then(|rest| rest.split_once('/'));
            read_file(&if kept.exists() {
                kept
            } else {
                folder.join(installed.map_or(path, |(_, file)| file))
            })
        };
        let archive = Self::assemble(list, read).ok()?;
        let assets = |files: &Files| files.keys().filter(|path| path.starts_with("assets/")).count();
        let is_whole =
            crate::gather::count(&folder.join("assets")).is_ok_and(|it| it <= assets(&archive.files));
        (is_whole && archive.pack().text() == pack.text()).then_some(archive)
    }

    /// Whether this was meant as an archive, sound or not.
    pub(crate) fn resembles(zip: impl Read + Seek) -> bool {
        zip::ZipArchive::new(zip).is_ok_and(|zip| zip.index_for_name(LIST).is_some())
    }

    fn assemble(
        list: FileList,
        mut read: impl FnMut(&str, &Listed) -> Outcome<Vec<u8>>,
    ) -> Result<Self, Diagnostics> {
        let signers = list.signers()?;
        let (mut files, mut libraries, mut library_paths) = (Files::new(), Libraries::new(), Vec::new());
        for (path, listed) in list.files {
            let bytes = read(&path, &listed)?;
            if !listed.matches(&bytes) {
                return Err(damaged(format!("`{path}` does not match its hash")).into());
            }
            if path.starts_with(LIBRARIES) {
                let target = Target::of(&path, &bytes)?;
                libraries.insert(target, bytes);
                library_paths.push((path, target));
            } else {
                files.insert(path, bytes);
            }
        }

        let mut archive = Self::new(files, libraries)?;
        let pack = archive.pack();
        if pack.name.as_str() != list.name || pack.version != list.version {
            let problem = format!("it is labelled {} {}, but holds {pack}", list.name, list.version);
            return Err(damaged(problem).into());
        }
        for (path, target) in library_paths {
            let expected = target.path(pack);
            if path != expected {
                return Err(damaged(format!("the library `{path}` belongs at `{expected}`")).into());
            }
        }
        (archive.signatures, archive.signers) = (list.signatures, signers);
        Ok(archive)
    }
}

/// A list whose files may be looked for.
fn checked(list: FileList) -> Result<FileList, Diagnostic> {
    within_limits(list.files.len(), [list.bytes()])?;
    paths::check(list.files.keys().map(String::as_str).chain([LIST]))?;
    Ok(list)
}
