//! Whose native code a game takes.

use std::path::Path;

use playset::loader::Candidate;
use playset_catalog::{Diagnostic, Diagnostics, Folders, lock_folder, read_text, write_atomically};

use crate::archive::{FileList, LIST, SIGNED};
use crate::fault::Outcome;
use crate::keys::PublicKey;
use crate::summary::Signer;

/// The file of trusted keys, in the game folder and in the user's.
pub(crate) const TRUSTED_KEYS: &str = "trusted-keys.txt";
const HEADING: &str = "# Native code that one of these keys has signed is trusted. One key a line.\n";

/// The keys that a game trusts. With any, native code is installed only if one of them has signed it.
///
/// ```no_run
/// use playset::Host;
/// use playset_packaging::{PublicKey, Trust};
///
/// // No native library is opened unless the studio has signed it, however it came to be there.
/// let trust = Trust::default().with_key(PublicKey::read("studio.pub")?);
/// let host = Host::builder().root("game").approve(move |library| trust.approve(library)).build()?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Trust {
    keys: Vec<PublicKey>,
    only_signed: bool,
}

impl Trust {
    /// The keys in `trusted-keys.txt` of the game folder, and of the user's.
    ///
    /// # Errors
    /// One of the files is damaged. That never counts as having no keys.
    pub fn load(folders: &Folders) -> Result<Self, Diagnostics> {
        let mut trust = Self::default();
        for folder in folders.root().into_iter().chain(folders.user()) {
            trust = lines(folder)?.into_iter().filter_map(|(_, key)| key).fold(trust, Self::with_key);
        }
        Ok(trust)
    }

    /// Adds a key to the file in [`Folders::user`]. Says whether it is new there.
    ///
    /// # Errors
    /// The file is damaged, or cannot be written.
    pub fn add(folders: &Folders, key: &PublicKey) -> Result<bool, Diagnostics> {
        edit(folders, key, Some(key.to_string()))
    }

    /// Takes a key out of that file. Says whether it was there. Packs that it signed stay installed.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn remove(folders: &Folders, key: &PublicKey) -> Result<bool, Diagnostics> {
        edit(folders, key, None)
    }

    /// Trusts this key too, as one that is compiled into the game.
    #[must_use]
    pub fn with_key(mut self, key: PublicKey) -> Self {
        if !self.keys.contains(&key) {
            self.keys.push(key);
        }
        self
    }

    /// Refuses to install native code that no trusted key has signed, even while there is no such key.
    #[must_use]
    pub fn only_signed(self) -> Self {
        Self { only_signed: true, ..self }
    }

    /// The trusted keys.
    pub fn keys(&self) -> &[PublicKey] {
        &self.keys
    }

    /// For [`HostBuilder::approve`](playset::HostBuilder::approve): takes a sandboxed build, and a native library
    /// only if it was installed or downloaded from an archive that a trusted key has signed.
    ///
    /// # Errors
    /// The reason to refuse it.
    pub fn approve(&self, library: &Candidate<'_>) -> Result<(), String> {
        let (folder, hash) = (library.path.parent().unwrap_or(library.path), library.hash.to_string());
        let is_signed = self.signed_list(folder).is_some_and(|list| {
            (&*list.name, &*list.version.to_string()) == (library.name, library.version)
                && list.files.iter().any(|(path, listed)| path.starts_with("lib/") && listed.blake3 == hash)
        });
        if is_signed || library.path.extension().is_some_and(|end| end == "wasm") {
            return Ok(());
        }
        Err("it is native code, and no trusted key has signed it".to_owned())
    }

    /// The list of the archive that this folder was unpacked from, if a trusted key has signed it.
    pub(crate) fn signed_list(&self, folder: &Path) -> Option<FileList> {
        let list = FileList::read(&folder.join(SIGNED).join(LIST)).ok()?;
        list.signers().ok()?.iter().any(|key| self.keys.contains(key)).then_some(list)
    }

    pub(crate) fn takes_unsigned(&self) -> bool {
        self.keys.is_empty() && !self.only_signed
    }

    pub(crate) fn signer(&self, key: &PublicKey) -> Signer {
        let trusted = self.keys.iter().find(|trusted| *trusted == key);
        Signer { key: trusted.unwrap_or(key).clone(), is_trusted: trusted.is_some() }
    }
}

/// The lines of a folder's file, each with its key unless it is blank or a comment.
fn lines(folder: &Path) -> Outcome<Vec<(String, Option<PublicKey>)>> {
    let path = folder.join(TRUSTED_KEYS);
    if path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        return Ok(Vec::new());
    }
    let read = |(number, line): (usize, &str)| {
        let is_key = !line.trim().is_empty() && !line.trim_start().starts_with('#');
        // The line is not quoted, since it may be a secret key.
        let key = is_key.then(|| line.parse()).transpose().map_err(|mut error: Diagnostic| {
            error.message = format!("cannot use line {number} of {}: {}", path.display(), error.message);
            error
        })?;
        Ok((line.to_owned(), key))
    };
    (1..).zip(read_text(&path)?.lines()).map(read).collect()
}

/// Gives the key this line, or none. Says whether that changed anything.
fn edit(folders: &Folders, key: &PublicKey, line: Option<String>) -> Outcome<bool> {
    let folder = folders.user().ok_or_else(|| {
        Diagnostic::error("this game has no folder to keep keys in")
            .help("give one with `HostBuilder::root` or `HostBuilder::user_folder`")
    })?;
    let _lock = lock_folder(folder)?;
    let (same, others): (Vec<_>, Vec<_>) =
        lines(folder)?.into_iter().partition(|(_, it)| it.as_ref() == Some(key));
    if same.is_empty() != line.is_some() {
        return Ok(false);
    }
    let heading = if others.is_empty() { HEADING } else { "" };
    let lines = others.into_iter().map(|(line, _)| line).chain(line).map(|line| line + "\n");
    write_atomically(folder.join(TRUSTED_KEYS), heading.to_owned() + &String::from_iter(lines))?;
    Ok(true)
}
