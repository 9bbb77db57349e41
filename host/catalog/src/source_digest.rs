//! What identifies a pack's code on every platform.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use crate::contents::{hash_file, is_litter};
use crate::disk::label_of;
use crate::outline::FORMAT;
use crate::{Diagnostic, Pack, read_text, write_atomically};

/// A hash of a pack's source, which is the same whatever the platform, compiler or line ends.
///
/// It covers `Cargo.toml`, `build.rs` and `src/` of the pack's crate, and of the crates in folders directly
/// inside it. Hidden files, editors' backups and crates elsewhere are left out. It displays as hexadecimal.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// use playset_catalog::Pack;
///
/// std::fs::write(folder.join("feature.toml"), "name = 'dash'\nversion = '1.0.0'")?;
/// assert_eq!(Pack::read(folder).unwrap().source_digest(), Ok(None));
/// std::fs::write(folder.join("Cargo.toml"), "[package]")?;
/// assert!(Pack::read(folder).unwrap().source_digest().unwrap().is_some());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceDigest(blake3::Hash);

impl SourceDigest {
    /// The name of the file that holds it, beside a built pack's manifest.
    pub const FILE: &str = "source-digest.toml";

    /// The hash.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    /// The text of [`SourceDigest::FILE`].
    pub fn file_text(&self) -> String {
        format!("format = {FORMAT}\nblake3 = \"{self}\"\n")
    }

    /// Writes [`SourceDigest::FILE`] in a built pack's folder.
    ///
    /// # Errors
    /// It cannot be written.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Diagnostic> {
        write_atomically(folder.as_ref().join(Self::FILE), self.file_text())
    }

    fn load(path: &Path) -> Result<Self, Diagnostic> {
        let table = read_text(path)?.parse::<toml::Table>().unwrap_or_default();
        let format = table.get("format").and_then(toml::Value::as_integer);
        if format.is_some_and(|format| format > FORMAT as i64) {
            let error = Diagnostic::error(format!("{} was written by a newer Playset", label_of(path)));
            return Err(error.help("upgrade Playset"));
        }
        let hash = table.get("blake3").and_then(|hash| hash.as_str()?.parse().ok());
        hash.map(Self).ok_or_else(|| {
            Diagnostic::error(format!("{} is damaged", label_of(path))).help("install the pack again")
        })
    }

    fn compute(folder: &Path) -> Result<Self, Diagnostic> {
        let inner = visible(folder)?.into_iter().filter(|inner| inner.join("Cargo.toml").is_file());
        let roots = [folder.to_owned()].into_iter().chain(inner);
        let mut waiting = Vec::from_iter(
            roots.flat_map(|root| ["Cargo.toml", "build.rs", "src"].map(|name| root.join(name))),
        );
        let mut files = Vec::new();
        // A link that leads in a circle ends at the system's limit on links, where it is neither.
        while let Some(path) = waiting.pop() {
            if path.is_dir() {
                waiting.extend(visible(&path)?);
            } else if path.is_file() {
                files.push((label_of(path.strip_prefix(folder).unwrap_or(&path)), path));
            }
        }
        files.sort();
        let mut hasher = blake3::Hasher::new_derive_key("playset source digest 1");
        for (name, path) in files {
            let bytes = fs::read(&path).map_err(|error| unreadable(&path, &error))?;
            hash_file(&mut hasher, &name, &bytes);
        }
        Ok(Self(hasher.finalize()))
    }
}

impl fmt::Display for SourceDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Pack {
    /// The digest of its source: computed if the source is in its folder, and else read from
    /// [`SourceDigest::FILE`]. It is `None` if there is neither, as for a data pack.
    ///
    /// # Errors
    /// A file cannot be read, or the recorded digest is damaged or in a newer format.
    #[doc(hidden)]
    pub fn source_digest(&self) -> Result<Option<SourceDigest>, Diagnostic> {
        let Some(folder) = &self.folder else { return Ok(None) };
        if folder.join("Cargo.toml").is_file() {
            return SourceDigest::compute(folder).map(Some);
        }
        let recorded = folder.join(SourceDigest::FILE);
        recorded.exists().then(|| SourceDigest::load(&recorded)).transpose()
    }
}

fn visible(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let names =
        entries.map_err(|error| unreadable(folder, &error))?.into_iter().map(|entry| entry.file_name());
    let names =
        names.filter(|name| !is_litter(&name.to_string_lossy()) && !name.as_encoded_bytes().ends_with(b"~"));
    Ok(names.map(|name| folder.join(name)).collect())
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", label_of(path)))
        .help("check that this user may read it")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(files: &[(&str, &str)]) -> Result<Option<SourceDigest>, Diagnostic> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("feature.toml", "name = 'a'\nversion = '1.0.0'")].iter().chain(files) {
            write_atomically(folder.path().join(name), text).unwrap();
        }
        Pack::read(folder.path()).unwrap().source_digest()
    }

    #[test]
    fn the_digest_follows_the_code_and_nothing_else() {
        let with = |more: &[(&str, &str)]| {
            digest(&[&[("Cargo.toml", ""), ("api/Cargo.toml", ""), ("src/lib.rs", "a\nb\n")], more].concat())
                .unwrap()
        };
        for same in [
            ("src/lib.rs", "a\r\nb\r\n"),
            ("tests/a.rs", ""),
            ("src/.lib.rs.swp", ""),
            ("src/lib.rs~", ""),
            ("src/desktop.ini", ""),
        ] {
            assert_eq!(with(&[same]), with(&[]), "{same:?}");
        }
        for other in [("src/lib.rs", "a"), ("src/a/b.rs", ""), ("build.rs", ""), ("api/src/lib.rs", "")] {
            assert_ne!(with(&[other]), with(&[]), "{other:?}");
        }
    }

    #[test]
    fn a_built_pack_gives_the_digest_that_was_recorded() {
        let source = digest(&[("Cargo.toml", "")]).unwrap().unwrap();
        assert_eq!(digest(&[(SourceDigest::FILE, &source.file_text())]), Ok(Some(source)));
        assert!(digest(&[(SourceDigest::FILE, "blake3 = 'ab'")]).unwrap_err().message.contains("damaged"));
        assert!(digest(&[(SourceDigest::FILE, "format = 2")]).unwrap_err().message.contains("newer"));
    }
}
