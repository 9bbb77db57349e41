//! The crates through which a pack calls a service of the game, or of another pack.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use playset::{Name, Progress};
use playset_catalog::{Catalog, Diagnostic, Pack, read_text, write_atomically};

use crate::archive::{Files, SERVICE_CRATE, is_licence};
use crate::cargo_manifest::{CargoManifest, SHIPPED_MANIFEST, is_playset, portable};
use crate::fault::Outcome;
use crate::gather::gather;

/// Where a game keeps its own.
const FOLDER: &str = "services";

/// The source of a service's trait, which a modder needs to call it. The game's own are the folders in its
/// `services/`. That of a pack which provides a service is its `api/`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ServiceCrate {
    /// The folder of its `Cargo.toml`.
    pub folder: PathBuf,
    /// The pack that has it, or `None` for the game.
    pub pack: Option<Name>,
}

impl ServiceCrate {
    /// Those of the game, and then those of its packs. Of one pack's, the newest version's comes first.
    pub fn all(catalog: &Catalog) -> Vec<Self> {
        let entries = catalog.root().and_then(|root| fs::read_dir(root.join(FOLDER)).ok());
        let visible = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut own = Vec::from_iter(visible.map(|entry| entry.path()).filter(|folder| is_crate(folder)));
        own.sort();
        let own = own.into_iter().map(|folder| Self { folder, pack: None });
        own.chain(catalog.packs().filter_map(|pack| Self::of(pack))).collect()
    }

    /// Lets cargo build one that came with a dist, by giving it its `Cargo.toml`. Any other is left alone.
    ///
    /// # Errors
    /// Its folder cannot be written to.
    pub fn unpack(&self) -> Result<(), Diagnostic> {
        let shipped = self.folder.join(SHIPPED_MANIFEST);
        if shipped.is_file() {
            write_atomically(self.folder.join("Cargo.toml"), read_text(shipped)?)
        } else {
            Ok(())
        }
    }

    pub(crate) fn of(pack: &Pack) -> Option<Self> {
        let folder = pack.folder.as_ref()?.join(SERVICE_CRATE);
        (!pack.provides.services.is_empty() && is_crate(&folder))
            .then_some(Self { folder, pack: Some(pack.name) })
    }

    /// Where one of the game's own goes in a dist.
    pub(crate) fn place_in_dist(&self) -> Option<PathBuf> {
        self.folder.file_name().filter(|_| self.pack.is_none()).map(|name| Path::new(FOLDER).join(name))
    }

    /// Its files, with a manifest that builds anywhere: it names Playset's crates by version alone, so that
    /// they are its user's. `near` gives the way to each local crate that travels with it, by its real folder.
    pub(crate) fn files(&self, near: &BTreeMap<PathBuf, PathBuf>, progress: &Progress) -> Outcome<Files> {
        let mut manifest = CargoManifest::read(&self.folder)?.for_users();
        for (name, dependency) in manifest.dependencies() {
            if is_playset(&name) {
                dependency.retain(|key, _| !["path", "git", "branch", "tag", "rev"].contains(&key));
                dependency.insert("version".to_owned(), env!("CARGO_PKG_VERSION_MAJOR").into());
            } else if let Some(toml::Value::String(path)) = dependency.get_mut("path") {
                let way = dunce::canonicalize(self.folder.join(&*path)).ok().and_then(|real| near.get(&real));
                *path = portable(way.ok_or_else(|| {
                    let folder = self.folder.display();
                    Diagnostic::error(format!("{folder} depends on the local crate `{name}`, which does not travel with it"))
                        .help("take that crate from a registry or by git; a dist also carries every crate in services/")
                })?);
            }
        }
        let is_source = |name: &str| ["src", "build.rs", "README.md"].contains(&name) || is_licence(name);
        let mut files = gather(&self.folder, is_source, progress)?;
        files.insert("Cargo.toml".to_owned(), manifest.0.to_string().into());
        Ok(files)
    }
}

fn is_crate(folder: &Path) -> bool {
    ["Cargo.toml", SHIPPED_MANIFEST].iter().any(|name| folder.join(name).is_file())
}
