//! Which files count as a pack's, and hashes of them that are the same on every platform.

use std::path::Path;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::{Diagnostic, Pack};

/// Whether a file or folder of this name is hidden, or is one that a file manager or a browser leaves behind.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 6] =
        ["__MACOSX", "Icon\r", "Thumbs.db", "ehthumbs.db", "ehthumbs_vista.db", "desktop.ini"];
    name.starts_with('.')
        || name.ends_with("Zone.Identifier")
        || NAMES.iter().any(|litter| name.eq_ignore_ascii_case(litter))
}

/// The hash of a folder of assets, which messages call those of `whose`. One that is missing is as an empty one.
/// Litter and editors' backups are left out, and text has one kind of line end.
///
/// # Errors
/// A file cannot be read.
pub fn hash_assets(folder: Option<&Path>, whose: &str) -> Result<blake3::Hash, Diagnostic> {
    let mut hasher = blake3::Hasher::new();
    if let Some(folder) = folder.filter(|folder| folder.is_dir()) {
        hash_folder(folder, &mut hasher).map_err(|error| {
            let help =
                format!("check that this user may read {}, and that no link there loops", folder.display());
            Diagnostic::error(format!("cannot read the assets of {whose}: {error}")).help(help)
        })?;
    }
    Ok(hasher.finalize())
}

fn hash_folder(folder: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    let counts = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !is_litter(&name) && !name.ends_with('~')
    };
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(counts)
    {
        let entry = match entry {
            // A link to nothing, as some editors leave beside an open file.
            Err(error) if error.io_error().is_some_and(|it| it.kind() == io::ErrorKind::NotFound) => continue,
            entry => entry?,
        };
        if entry.file_type().is_file() {
            let parts = entry.path().iter().skip(folder.iter().count());
            let name = String::from_iter(parts.map(|part| format!("/{}", part.to_string_lossy())));
            hash_file(hasher, &name, &fs::read(entry.path())?);
        }
    }
    Ok(())
}

pub(crate) fn hash_file(hasher: &mut blake3::Hasher, name: &str, bytes: &[u8]) {
    let text = str::from_utf8(bytes).map(|text| text.replace("\r\n", "\n"));
    for part in [name.as_bytes(), text.as_ref().map_or(bytes, |text| text.as_bytes())] {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
}

impl Pack {
    /// The hash of its manifest, which shipping does not change.
    #[doc(hidden)]
    pub fn hash_manifest(&self) -> blake3::Hash {
        // Shipping a source pack adds this line if its manifest left it out.
        let library = format!("library = \"{}\"", self.library.as_deref().unwrap_or_default());
        let lines = Vec::from_iter(self.text().lines().filter(|&line| line != library));
        blake3::hash(lines.join("\n").as_bytes())
    }

    /// That of its assets.
    ///
    /// # Errors
    /// A file cannot be read.
    #[doc(hidden)]
    pub fn hash_assets(&self) -> Result<blake3::Hash, Diagnostic> {
        let folder = self.folder.as_ref().map(|folder| folder.join("assets"));
        hash_assets(folder.as_deref(), &format!("`{}`", self.name))
    }
}
