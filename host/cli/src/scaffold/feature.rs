//! A new pack, and what its game folder must gain for it.

use std::fs;
use std::path::Path;

use playset_catalog::{Catalog, Diagnostic, Diagnostics, PackKind};
use playset_packaging::{CargoManifest, Files, ServiceCrate, cannot, portable};

use super::name::FeatureName;
use super::sdk::{InUse, PACK_CRATES, SDK, Sdk, way};
use super::services::{Declared, Lines};
use super::template::{append, fill, template};
use super::workspace::{self, Link};

/// Keys for a new pack, in the order in which they are tried.
const KEYS: [&str; 12] = ["G", "H", "J", "K", "L", "B", "N", "M", "U", "I", "O", "P"];

pub(crate) struct Feature {
    /// Those of its own folder.
    pub files: Files,
    /// Those to write in the game folder.
    pub changes: Files,
    /// The key that it answers to.
    pub key: &'static str,
}

impl Feature {
    pub fn data(catalog: &Catalog, name: &FeatureName) -> Self {
        let files =
            [("feature.toml", template!("data/feature.toml")), ("test.txt", template!("data/test.txt"))];
        Self::of(catalog, name, &files, &[])
    }

    /// A crate that calls these services. `root` is the game folder, with its links followed.
    pub fn code(
        root: &Path,
        catalog: &Catalog,
        name: &FeatureName,
        uses: &[Declared],
    ) -> Result<Self, Diagnostics> {
        let member = format!("features/{}", name.as_str());
        let crates = ServiceCrate::all(catalog);
        let theirs = uses.iter().map(|service| service.folder.clone());
        let in_use = InUse::find(root, theirs.chain(crates.iter().map(|found| found.folder.clone())));
        let sdk = in_use.as_ref().map_or_else(Sdk::default, |in_use| in_use.sdk.clone());
        let lock = in_use.as_ref().and_then(|in_use| fs::read(in_use.lock.as_ref()?).ok());
        let new_workspace = |members: &[&str], up: &str| {
            let mut files = workspace::new(members, &sdk.patch(&PACK_CRATES, up)?, "");
            files.extend(lock.clone().map(|lock| ("Cargo.lock".to_owned(), lock)));
            Ok::<_, Diagnostic>(files)
        };

        // A workspace at the root would claim the crates that are there already, and break them.
        let has_crates = catalog.packs().any(|pack| matches!(pack.kind, PackKind::Source { .. }))
            || !crates.is_empty()
            || root.join("Cargo.lock").exists();
        let has_manifest = root.join("Cargo.toml").symlink_metadata().is_ok();
        let joined = if has_manifest { join(root, name, &member, in_use.as_ref())? } else { None };
        // A crate that names the SDK by version alone needs a patch, which such a workspace lacks.
        let joined =
            joined.filter(|(link, _)| *link == Link::Patched || uses.iter().all(|service| service.finds_sdk));
        let (link, changes, own_workspace) = match joined {
            Some((link, text)) => (link, Files::from([("Cargo.toml".to_owned(), text.into())]), Files::new()),
            None if has_manifest || has_crates => {
                let mut files = new_workspace(&[], "../..")?;
                files.insert(".gitignore".to_owned(), "target/\n".into());
                (Link::Patched, Files::new(), files)
            }
            None => (Link::Patched, new_workspace(&[&member], "")?, Files::new()),
        };

        let mut lines = Lines::default();
        for service in uses {
            let folder = dunce::canonicalize(&service.folder).map_err(cannot("find", &service.folder))?;
            if name.collides_with(&service.package) {
                return Err(taken_by(name, &folder));
            }
            lines.add(service, portable(&way(&root.join(&member), &folder)));
        }
        let files = [
            ("Cargo.toml", template!("crate.toml")),
            ("feature.toml", template!("code/feature.toml")),
            ("src/lib.rs", template!("code/lib.rs")),
            ("tests/play.rs", template!("code/test.rs")),
        ];
        let words = [
            ("source", if link == Link::Inherited { ".workspace = true" } else { " = \"1\"" }),
            ("dependencies", &lines.dependencies),
            ("uses", &lines.uses),
            ("handles", &lines.handles),
            ("calls", &lines.calls),
        ];
        let mut feature = Self { changes, ..Self::of(catalog, name, &files, &words) };
        append(&mut feature.files, own_workspace);
        Ok(feature)
    }

    /// Whether it builds on the game's own copy of the SDK.
    pub fn needs_copy(&self) -> bool {
        let manifests = [&self.files, &self.changes].into_iter().filter_map(|files| files.get("Cargo.toml"));
        manifests.map(|text| String::from_utf8_lossy(text)).any(|text| text.contains(SDK))
    }

    fn of(catalog: &Catalog, name: &FeatureName, files: &[(&str, &str)], more: &[(&str, &str)]) -> Self {
        let (krate, kind, key) = (name.as_crate(), name.as_type(), free_key(catalog));
        let words = [("name", name.as_str()), ("crate", &krate), ("type", &kind), ("key", key)];
        Self { files: fill(files, &[&words, more].concat()), changes: Files::new(), key }
    }
}

/// The game's `Cargo.toml` with the new member, if that is a workspace which has the SDK.
fn join(
    root: &Path,
    name: &FeatureName,
    member: &str,
    in_use: Option<&InUse>,
) -> Result<Option<(Link, String)>, Diagnostics> {
    let manifest = root.join("Cargo.toml");
    let text = fs::read_to_string(&manifest).map_err(cannot("read", &manifest))?;
    if let Err(error) = text.parse::<toml::Table>() {
        let error = Diagnostic::error(format!("{} is damaged: {error}", manifest.display()));
        return Err(error.help("repair it first").into());
    }
    let Some(joined) = workspace::join(&text, member, in_use) else { return Ok(None) };
    for other in joined.others.iter().map(|other| root.join(other)) {
        if CargoManifest::read(&other)
            .is_ok_and(|theirs| theirs.name().is_some_and(|own| name.collides_with(own)))
        {
            return Err(taken_by(name, &other));
        }
    }
    Ok(Some((joined.link, joined.text)))
}

pub(crate) fn taken_by(name: &FeatureName, folder: &Path) -> Diagnostics {
    let error = Diagnostic::error(format!("the name `{}` is taken by {}", name.as_str(), folder.display()));
    error.help("choose another name").into()
}

/// A key that no file seems to map yet, if there is one.
fn free_key(catalog: &Catalog) -> &'static str {
    let modes =
        catalog.experiences().map(|mode| mode.text()).chain(catalog.action_sets().map(|set| set.text()));
    let texts = Vec::from_iter(catalog.packs().map(|pack| pack.text()).chain(modes));
    let is_free = |key: &&str| !texts.iter().any(|text| text.contains(&format!("\"{key}\"")));
    KEYS.into_iter().find(is_free).unwrap_or(KEYS[0])
}
