//! Whether two machines have the same packs.

use std::path::Path;
use std::sync::Arc;

use playset::catalog::{Catalog, Pack, Side};
use playset::replica::Outline;
use playset::{Change, Diagnostic, Diagnostics, Name};
use serde::{Deserialize, Serialize};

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
        let manifest = shorten(pack.hash_manifest());
        let reloads = change.reloads(&name);
        if let Some(old) = running.iter().find(|old| !reloads && old.name == name && old.version == version) {
            return Ok(Self { manifest, ..old.clone() });
        }
        let assets = shorten(pack.hash_assets()?);
        let source = pack.source_digest()?.map(|digest| *digest.as_bytes());
        Ok(Self { name, version, manifest, assets, source })
    }

    /// Whether the pack's files are still as they were when this was taken.
    pub fn is_on_disk(&self, pack: &Pack) -> bool {
        Self::of(pack, &[], &Change::Refresh).is_ok_and(|now| now == *self)
    }

    /// This machine's print of the server's pack, if the two are the same.
    fn matched(&self, catalog: &Catalog, running: &[Self], change: &Change) -> Result<Self, Diagnostic> {
        let Self { name, version, .. } = self;
        // What is on the disk now says nothing about a pack that stays loaded.
        if !change.reloads(name) && running.contains(self) {
            return Ok(self.clone());
        }
        let refusal = |message: String| {
            Diagnostic::error(message).help(format!(
                "install the server's `{name}`, or join with downloads on if the server shares its packs"
            ))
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

    pub fn print(&self, name: &str) -> Option<&Print> {
        self.prints.iter().find(|print| print.name == name)
    }

    /// The names of the packs that [`check`](Self::check) refuses.
    pub fn lacking(&self, catalog: &Catalog, running: &[Print], change: &Change) -> Vec<&str> {
        let lacking = self.prints.iter().filter(|print| print.matched(catalog, running, change).is_err());
        lacking.map(|print| &*print.name).collect()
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
    playset_catalog::hash_assets(folder, whose).map(shorten)
}

fn shorten(hash: blake3::Hash) -> Hash {
    std::array::from_fn(|at| hash.as_bytes()[at])
}
