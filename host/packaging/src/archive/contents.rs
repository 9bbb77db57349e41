//! What an archive holds, and how it is written.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::PathBuf;
use std::sync::Arc;

use playset_catalog::{Diagnostic, Diagnostics, MANIFEST, Pack, decode_text};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::list::FileList;
use super::paths;
use super::target::Target;
use crate::fault::damaged;
use crate::keys::{PublicKey, SecretKey, Signature};

/// The name of the list of files in an archive.
pub(crate) const LIST: &str = "pack.json";
/// The folder in which an installed pack keeps the rest of its signed archive: the list, and the libraries that
/// this machine does not run. With those, a server can pass the signature on.
pub(crate) const SIGNED: &str = ".playset-signed";
/// Files that end so are compressed already.
const COMPRESSED: [&str; 10] = ["flac", "jpeg", "jpg", "ktx2", "mp3", "mp4", "ogg", "png", "webm", "webp"];

pub(crate) type Libraries = BTreeMap<Target, Vec<u8>>;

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
    libraries: Libraries,
    pub(super) signatures: Vec<Signature>,
    pub(super) signers: Vec<PublicKey>,
    /// Where it was opened, if it was.
    pub(super) path: Option<PathBuf>,
}

impl Archive {
    /// The most bytes that an archive may unpack to.
    pub(crate) const MAX_BYTES: u64 = 1 << 30;
    /// The most files that an archive may hold.
    pub(crate) const MAX_FILES: usize = 20_000;

    /// Its manifest.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// The platforms that it has libraries for, such as `linux-x86_64`, or `wasm32` for a sandboxed build. A data
    /// pack has none, and runs everywhere.
    pub fn platforms(&self) -> impl Iterator<Item = String> {
        self.libraries.keys().map(Target::to_string)
    }

    /// The keys that have signed it. Each signature has been checked.
    pub fn signers(&self) -> &[PublicKey] {
        &self.signers
    }

    /// Checks that these files, and these libraries of any platforms, make one pack.
    pub(crate) fn new(files: Files, libraries: Libraries) -> Result<Self, Diagnostics> {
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
            _ => Ok(Self { pack, files, libraries, signatures: Vec::new(), signers: Vec::new(), path: None }),
        }
    }

    pub(crate) fn manifest(&self) -> &Arc<Pack> {
        &self.pack
    }

    /// What messages call it.
    pub(crate) fn label(&self) -> String {
        self.path.as_ref().map_or_else(|| self.pack.to_string(), |path| path.display().to_string())
    }

    /// How many bytes it unpacks to.
    pub(crate) fn bytes(&self) -> u64 {
        self.files.values().chain(self.libraries.values()).map(|bytes| bytes.len() as u64).sum()
    }

    pub(crate) fn sign(&mut self, key: &SecretKey) {
        if !self.signers.contains(&key.public()) {
            self.signatures.push(self.list().signature_by(key));
            self.signers.push(key.public());
        }
    }

    /// Its files, and its libraries.
    pub(crate) fn into_parts(self) -> (Files, Libraries) {
        (self.files, self.libraries)
    }

    /// The files of its folder, with the libraries for these targets.
    pub(crate) fn unpack(self, targets: &[Target]) -> Result<Files, Diagnostic> {
        let signed = (!self.signatures.is_empty()).then(|| self.list().to_json());
        let Self { pack, mut files, libraries, .. } = self;
        for (target, library) in libraries {
            if targets.contains(&target) {
                Target::verified(&pack, &target.file(&pack), &library)?;
                files.insert(target.file(&pack), library);
            } else if signed.is_some() {
                files.insert(format!("{SIGNED}/{}", target.path(&pack)), library);
            }
        }
        files.extend(signed.map(|list| (format!("{SIGNED}/{LIST}"), list.into())));
        Ok(files)
    }

    /// The zip file. The same contents give the same bytes, whoever packs them, and whenever.
    pub(crate) fn to_zip(&self) -> io::Result<Vec<u8>> {
        let list = self.list().to_json().into_bytes();
        let options = SimpleFileOptions::default()
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o644);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in [(LIST.to_owned(), &list)].into_iter().chain(self.by_path()) {
            let method = match path.rsplit_once('.') {
                Some((_, end)) if COMPRESSED.contains(&end) => CompressionMethod::Stored,
                _ => CompressionMethod::Deflated,
            };
            zip.start_file(path, options.compression_method(method))?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    fn by_path(&self) -> BTreeMap<String, &Vec<u8>> {
        let libraries = self.libraries.iter().map(|(target, bytes)| (target.path(&self.pack), bytes));
        self.files.iter().map(|(path, bytes)| (path.clone(), bytes)).chain(libraries).collect()
    }

    fn list(&self) -> FileList {
        let mut list = FileList::of(&self.pack, &self.by_path());
        list.signatures.clone_from(&self.signatures);
        list
    }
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
