//! What an archive holds, and how it is written.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::sync::Arc;

use playset_catalog::{Diagnostic, Diagnostics, MANIFEST, Pack, decode_text};
use playset_loader::{Expected, Inspection, LoadError, Platform, inspect};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::index::Index;
use super::paths;
use crate::fault::damaged;

/// The name of the index in an archive.
pub(super) const INDEX: &str = "pack.json";
pub(super) const LIBRARIES: &str = "lib/";

/// Contents by path, with `/` between its parts.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A pack's archive, unpacked in memory and found to be sound.
///
/// ```
/// let refused = playset_packaging::Archive::read(std::io::Cursor::new("<html>404</html>")).unwrap_err();
/// assert!(refused.to_string().contains("not a zip file"));
/// ```
#[derive(Debug)]
pub struct Archive {
    pack: Arc<Pack>,
    pub(super) files: Files,
    libraries: BTreeMap<Platform, Vec<u8>>,
}

impl Archive {
    /// The most bytes that an archive may unpack to.
    pub const MAX_BYTES: u64 = 1 << 30;
    /// The most files that an archive may hold.
    pub const MAX_FILES: usize = 20_000;

    /// Its manifest.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// The platforms that it has libraries for, such as `linux-x86_64`. A data pack has none, and runs everywhere.
    pub fn platforms(&self) -> impl Iterator<Item = String> {
        self.libraries.keys().map(Platform::to_string)
    }

    /// Checks that these files, and these libraries of any platforms, make one pack.
    pub(crate) fn new(files: Files, libraries: BTreeMap<Platform, Vec<u8>>) -> Result<Self, Diagnostics> {
        paths::check(files.keys().map(String::as_str))?;
        if let Some(path) = files.keys().find(|path| !paths::belongs_in_a_pack(path)) {
            return Err(damaged(format!("`{path}` is no part of a pack")).into());
        }
        let sizes = files.values().chain(libraries.values()).map(|bytes| bytes.len() as u64);
        within_limits(files.len() + libraries.len(), sizes)?;
        let manifest = files.get(MANIFEST).ok_or_else(|| damaged(format!("it has no {MANIFEST}")))?;
        let pack = Pack::parse(MANIFEST, &decode_text(manifest)?)?;
        match (&pack.library, libraries.is_empty()) {
            (Some(_), true) => Err(damaged("its manifest names a library, but it has none").into()),
            (None, false) => Err(damaged("it has a library, but its manifest names none").into()),
            _ => Ok(Self { pack, files, libraries }),
        }
    }

    /// Its files, and its libraries.
    pub(crate) fn into_parts(self) -> (Files, BTreeMap<Platform, Vec<u8>>) {
        (self.files, self.libraries)
    }

    /// The files of its folder on one platform.
    pub(crate) fn unpack(mut self, platform: Platform) -> Result<Files, Diagnostic> {
        let Some(name) = &self.pack.library else { return Ok(self.files) };
        let Some(library) = self.libraries.remove(&platform) else {
            let others = Vec::from_iter(self.platforms()).join(" and ");
            let error = Diagnostic::error(format!("it is for {others}, and this platform is {platform}"));
            return Err(error.help(format!("ask the author of {} for a build for {platform}", self.pack)));
        };
        let file = library_file(name, platform);
        verify_library(&self.pack, &file, &library)?;
        self.files.insert(file, library);
        Ok(self.files)
    }

    /// The zip file. The same contents give the same bytes, whoever packs them, and whenever.
    pub(crate) fn to_zip(&self) -> io::Result<Vec<u8>> {
        let name = self.pack.library.as_deref().unwrap_or_default();
        let libraries = self.libraries.iter().map(|(&platform, bytes)| (library_path(name, platform), bytes));
        let files = self.files.iter().map(|(path, bytes)| (path.clone(), bytes));
        let all = BTreeMap::from_iter(files.chain(libraries));
        let index = Index::of(&self.pack, &all).to_json().into_bytes();

        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o644);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in [(INDEX.to_owned(), &index)].into_iter().chain(all) {
            zip.start_file(path, options)?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// Checks that this host's ABI fits a library, and that it holds this pack. Gives the platform that it is for.
pub(crate) fn verify_library(pack: &Pack, file: &str, bytes: &[u8]) -> Result<Platform, Diagnostic> {
    let expected = Expected { name: pack.name.as_str(), version: &pack.version.to_string() };
    let verified = |found: Inspection| found.verify(expected).map(|()| found.platform());
    inspect(bytes).and_then(verified).map_err(|error| refused_library(error, file))
}

pub(super) fn refused_library(error: LoadError, file: &str) -> Diagnostic {
    let error = error.in_file(file);
    Diagnostic::error(error.to_string()).help(error.help())
}

fn library_file(name: &str, platform: Platform) -> String {
    match platform.os {
        "windows" => format!("{name}.dll"),
        "macos" => format!("lib{name}.dylib"),
        _ => format!("lib{name}.so"),
    }
}

pub(super) fn library_path(name: &str, platform: Platform) -> String {
    format!("{LIBRARIES}{platform}/{}", library_file(name, platform))
}

pub(crate) fn within_limits(count: usize, sizes: impl IntoIterator<Item = u64>) -> Result<(), Diagnostic> {
    let problem = if count > Archive::MAX_FILES {
        format!("it has over {} files", Archive::MAX_FILES)
    } else if sizes.into_iter().fold(0, u64::saturating_add) > Archive::MAX_BYTES {
        format!("it unpacks to over {} MiB", Archive::MAX_BYTES >> 20)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(problem).help("split the assets between several packs"))
}
