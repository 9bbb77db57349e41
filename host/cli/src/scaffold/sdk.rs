//! Where a game's crates get Playset's own, which are on no registry. All must get them from one place: two
//! copies of the SDK have types that do not fit each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use playset::Diagnostic;
use playset_packaging::{CargoManifest, Files, is_playset, portable};
use toml::{Table, Value};

use super::embedded;

/// Where a game keeps its copy of the SDK.
pub(crate) const SDK: &str = ".playset/sdk";
/// What a new pack's crate names.
pub(super) const PACK_CRATES: [&str; 3] = ["playset", "playset-sdk", "playset-services"];

/// A path is absolute, or starts at the game folder.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sdk {
    /// A folder that `playset new` wrote, with each crate under its name.
    Copy(PathBuf),
    /// Playset's repository, on this disk.
    Checkout(PathBuf),
    /// The keys of a git dependency: `git`, and perhaps `branch`, `tag` or `rev`.
    Git(Table),
}

impl Default for Sdk {
    fn default() -> Self {
        Self::Copy(SDK.into())
    }
}

impl Sdk {
    /// For the game folder `root`. A relative path stays relative, so that the two can move together.
    pub fn checkout(folder: &Path, root: &Path) -> Result<Self, Diagnostic> {
        let real =
            dunce::canonicalize(folder).ok().filter(|real| real.join("sdk/playset-sdk/Cargo.toml").is_file());
        let real = real.ok_or_else(|| {
            Diagnostic::error(format!("{} is no checkout of Playset", folder.display()))
                .help("give the folder that holds sdk/ and host/")
        })?;
        Ok(Self::Checkout(if folder.is_absolute() { real } else { way(root, &real) }))
    }

    pub fn git(url: &str, rev: Option<&str>) -> Result<Self, Diagnostic> {
        if !url.contains("://") {
            return Err(Diagnostic::error(format!("`{url}` is not a URL that cargo takes"))
                .help("write it as https://HOST/PATH, ssh://git@HOST/PATH or file:///PATH"));
        }
        let keys = [("git", url)].into_iter().chain(rev.map(|rev| ("rev", rev)));
        Ok(Self::Git(keys.map(|(key, text)| (key.to_owned(), text.into())).collect()))
    }

    /// The table that makes a workspace take these crates from here. `up` leads from it to the game folder.
    pub fn patch(&self, crates: &[&str], up: &str) -> Result<String, Diagnostic> {
        let mut text = "[patch.crates-io]\n".to_owned();
        for name in crates {
            let at = |folder: PathBuf| Table::from_iter([("path".to_owned(), portable(&folder).into())]);
            let source = match self {
                Self::Copy(folder) => at(Path::new(up).join(folder).join(name)),
                Self::Checkout(folder) => at(Path::new(up).join(folder).join(embedded::folder_of(name)?)),
                Self::Git(keys) => keys.clone(),
            };
            text += &format!("{name} = {}\n", Value::from(source));
        }
        Ok(text)
    }
}

/// What goes in the [`SDK`] of this game folder: what packs need, and what else its `Cargo.toml` takes from there.
pub(crate) fn copy_for(root: &Path) -> Result<Files, Diagnostic> {
    let manifest = CargoManifest::read(root).ok();
    let patched = manifest.as_ref().and_then(|own| own.0.get("patch")?.get("crates-io")?.as_table());
    let named = patched.into_iter().flat_map(Table::keys).map(String::as_str).filter(|name| is_playset(name));
    embedded::crates(&Vec::from_iter(named.chain(PACK_CRATES)))
}

/// The way from one folder to another. Both are absolute, with their links followed.
pub(super) fn way(root: &Path, to: &Path) -> PathBuf {
    pathdiff::diff_paths(to, root).unwrap_or_else(|| to.to_owned())
}

/// How the crates that a game has already get Playset, where they say so themselves.
pub(super) struct InUse {
    pub sdk: Sdk,
    /// The crates that are taken from there.
    pub crates: BTreeSet<String>,
    /// The lock file that fixes the commit of a git dependency.
    pub lock: Option<PathBuf>,
}

impl InUse {
    /// Looks at these crates, then at the game folder's own and its workspace's members, and at every local
    /// crate that one of them depends on.
    pub fn find(root: &Path, first: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        let mut folders = Vec::from_iter(first.into_iter().chain([root.to_owned()]));
        let (mut seen, mut found, mut next) = (BTreeSet::new(), None::<Self>, 0);
        while let Some(folder) = folders.get(next).cloned() {
            next += 1;
            let Some(folder) = dunce::canonicalize(folder).ok().filter(|own| seen.insert(own.clone())) else {
                continue;
            };
            let Ok(mut manifest) = CargoManifest::read(&folder) else { continue };
            folders.extend(members(&folder, &manifest));
            for (name, dependency) in manifest.dependencies() {
                let path = dependency.get("path").and_then(Value::as_str).map(|path| folder.join(path));
                if !is_playset(&name) {
                    folders.extend(path);
                    continue;
                }
                let Some(sdk) = source(root, &name, dependency, path) else { continue };
                let lock =
                    folder.ancestors().map(|above| above.join("Cargo.lock")).find(|lock| lock.is_file());
                let lock = lock.filter(|_| matches!(sdk, Sdk::Git(_)));
                found.get_or_insert(Self { sdk, crates: BTreeSet::new(), lock }).crates.insert(name);
            }
        }
        found
    }
}

fn members(folder: &Path, manifest: &CargoManifest) -> Vec<PathBuf> {
    let listed = manifest.0.get("workspace").and_then(|workspace| workspace.get("members")?.as_array());
    let mut found = Vec::new();
    for member in listed.into_iter().flatten().filter_map(Value::as_str) {
        match member.strip_suffix('*').and_then(|parent| folder.join(parent).read_dir().ok()) {
            Some(entries) => found.extend(BTreeSet::from_iter(entries.flatten().map(|entry| entry.path()))),
            None => found.push(folder.join(member)),
        }
    }
    found
}

fn source(root: &Path, name: &str, dependency: &Table, path: Option<PathBuf>) -> Option<Sdk> {
    if dependency.contains_key("git") {
        let mut keys = dependency.clone();
        keys.retain(|key, _| ["git", "branch", "tag", "rev"].contains(&key));
        return Some(Sdk::Git(keys));
    }
    let (path, inside) = (dunce::canonicalize(path?).ok()?, Path::new(embedded::folder_of(name).ok()?));
    if path.ends_with(inside) && !path.with_file_name("playset-services").exists() {
        return Some(Sdk::Checkout(way(root, path.ancestors().nth(inside.components().count())?)));
    }
    Some(Sdk::Copy(way(root, path.parent()?)))
}
