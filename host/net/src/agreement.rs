//! Whether two machines have the same packs.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use playset::catalog::{Catalog, Pack, Side};
use playset::replica::Outline;
use playset::{Change, Diagnostic, Diagnostics, Name};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

pub(crate) type Hash = [u8; 16];

/// A mode, and the content of the packs in it that both sides run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub outline: Outline,
    pub prints: Vec<Print>,
    /// That of the game's own `assets/`, if a client must have the same.
    pub assets: Option<Hash>,
}

/// What a pack holds. It is the same on every platform.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Print {
    name: String,
    version: String,
    manifest: Hash,
    assets: Hash,
    source: Option<[u8; 32]>,
}

impl Print {
    /// A pack that is among `running` keeps the code and assets that it was loaded with, whatever has been
    /// saved in its folder since.
    fn of(pack: &Pack, running: &[Self], change: &Change) -> Result<Self, Diagnostic> {
        let (name, version) = (pack.name.to_string(), pack.version.to_string());
        // Shipping a source pack adds this line if its manifest left it out.
        let library = format!("library = \"{}\"", pack.library.as_deref().unwrap_or_default());
        let lines = Vec::from_iter(pack.text().lines().filter(|&line| line != library));
        let manifest = shorten(blake3::hash(lines.join("\n").as_bytes()));
        let reloads = change.reloads(&name);
        if let Some(old) = running.iter().find(|old| !reloads && old.name == name && old.version == version) {
            return Ok(Self { manifest, ..old.clone() });
        }
        let folder = pack.folder.as_ref().map(|folder| folder.join("assets"));
        let assets = hash_assets(folder.as_deref(), &format!("`{name}`"))?;
        let source = pack.source_digest()?.map(|digest| *digest.as_bytes());
        Ok(Self { name, version, manifest, assets, source })
    }

    /// This machine's print of the server's pack, if the two are the same.
    fn matched(&self, catalog: &Catalog, running: &[Self], change: &Change) -> Result<Self, Diagnostic> {
        let Self { name, version, .. } = self;
        // What is on the disk now says nothing about a pack that stays loaded.
        if !change.reloads(name) && running.contains(self) {
            return Ok(self.clone());
        }
        let refusal = |message: String| {
            Diagnostic::error(message)
                .help(format!("install the server's `{name}`: code never travels over the wire"))
        };
        let installed = Name::find(name).map_or(&[][..], |name| catalog.versions(name));
        let Some(pack) = installed.iter().find(|pack| pack.version.to_string() == *version) else {
            let versions = Vec::from_iter(installed.iter().map(|pack| pack.version.to_string())).join(", ");
            let has =
                if versions.is_empty() { "does not have it".to_owned() } else { format!("has {versions}") };
            return Err(refusal(format!("the server runs `{name}` {version}, and the client {has}")));
        };
        let own = Self::of(pack, running, change)?;
        let parts = [
            ("manifest", own.manifest != self.manifest),
            ("assets", own.assets != self.assets),
            ("source", own.source != self.source),
        ];
        match Vec::from_iter(parts.into_iter().filter(|part| part.1).map(|part| part.0)).join(" and ") {
            parts if parts.is_empty() => Ok(own),
            parts => Err(refusal(format!("`{name}` {version} differs from the server's in its {parts}"))),
        }
    }
}

impl Offer {
    /// The offer after a change.
    pub fn next<'p>(
        &self,
        outline: Outline,
        packs: impl Iterator<Item = &'p Arc<Pack>>,
        change: &Change,
    ) -> Result<Self, Diagnostics> {
        let shared = packs.filter(|pack| pack.side == Side::Both);
        let prints = shared.map(|pack| Print::of(pack, &self.prints, change)).collect::<Result<_, _>>()?;
        Ok(Self { outline, prints, assets: self.assets })
    }

    /// The change for a client that has missed reloads, as one that reconnects may have.
    pub fn catching_up(&self, running: &[Print], change: Change) -> Change {
        let is_outdated = |new: &&Print| {
            running.iter().any(|old| (&old.name, &old.version) == (&new.name, &new.version) && old != *new)
        };
        let features = Vec::from_iter(self.prints.iter().filter(is_outdated).map(|print| print.name.clone()));
        match features.iter().all(|name| change.reloads(name)) {
            true => change,
            false => Change::ReloadTogether { features, fresh: false },
        }
    }

    /// Gives this machine's prints, or every difference.
    pub fn check(
        &self,
        catalog: &Catalog,
        running: &[Print],
        change: &Change,
    ) -> Result<Vec<Print>, Diagnostics> {
        let mut faults = Diagnostics::new();
        let matched = self.prints.iter().map(|print| print.matched(catalog, running, change));
        let own = matched.filter_map(|own| own.map_err(|fault| faults.push(fault)).ok()).collect();
        faults.or(own)
    }
}

/// That of `assets/` in a game folder, if there is one.
pub(crate) fn hash_game_assets(root: Option<&Path>) -> Result<Option<Hash>, Diagnostic> {
    let folder = root.map(|root| root.join("assets")).filter(|folder| folder.is_dir());
    folder.map(|folder| hash_assets(Some(&folder), "the game")).transpose()
}

/// A folder that is missing is as an empty one.
pub(crate) fn hash_assets(folder: Option<&Path>, whose: &str) -> Result<Hash, Diagnostic> {
    let mut hasher = blake3::Hasher::new();
    if let Some(folder) = folder.filter(|folder| folder.is_dir()) {
        hash_folder(folder, &mut hasher).map_err(|error| {
            let help =
                format!("check that this user may read {}, and that no link there loops", folder.display());
            Diagnostic::error(format!("cannot read the assets of {whose}: {error}")).help(help)
        })?;
    }
    Ok(shorten(hasher.finalize()))
}

fn shorten(hash: blake3::Hash) -> Hash {
    std::array::from_fn(|at| hash.as_bytes()[at])
}

/// Hidden files and editors' backups are left out, and text has one kind of line end.
fn hash_folder(folder: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    let counts = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !name.ends_with('~')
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
            let bytes = fs::read(entry.path())?;
            let text = str::from_utf8(&bytes).map(|text| text.replace("\r\n", "\n"));
            for part in [name.as_bytes(), text.as_ref().map_or(&bytes, |text| text.as_bytes())] {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
            }
        }
    }
    Ok(())
}
