//! Removes a pack that was installed.

use std::fs;
use std::path::{Path, PathBuf};

use playset::Name;
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Overrides, Version, is_litter, read_text};

use crate::archive::FileList;
use crate::fault::{Outcome, about, cannot};
use crate::install::install_folder;
use crate::spec::PackSpec;
use crate::staging::{RECORD, Staging};

/// What to do if a file in the pack's folder was changed or added since it was installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangedFiles {
    /// Remove nothing, and name the file.
    Refuse,
    /// Delete it too.
    Delete,
}

/// What [`uninstall`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Uninstalled {
    /// The pack's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// Where it was.
    pub folder: PathBuf,
    /// One for each pack, experience, action set or pin that still asks for it.
    pub warnings: Diagnostics,
}

/// Removes a pack that [`install`](crate::install()) added. A running world keeps the code that it has loaded.
///
/// # Errors
/// No such pack was installed, or several were, or its folder holds somebody's work.
pub fn uninstall(
    catalog: &Catalog,
    wanted: &PackSpec,
    changed: ChangedFiles,
) -> Result<Uninstalled, Diagnostics> {
    let failed = || about(format!("cannot uninstall {wanted}"));
    let features = install_folder(catalog)?;
    let (folder, list) = find(catalog, &features, wanted).map_err(failed())?;
    let staging = Staging::new(&features)?;
    may_delete(&folder, &list, changed).map_err(failed())?;
    staging.remove(&folder)?;
    let warnings = left_wanting(catalog, &list);
    Ok(Uninstalled { name: Name::new(&list.name), version: list.version, folder, warnings })
}

/// Goes by the records, so that a pack whose manifest is damaged can still be removed.
fn find(catalog: &Catalog, features: &Path, wanted: &PackSpec) -> Outcome<(PathBuf, FileList)> {
    let entries = fs::read_dir(features).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut found = Vec::from_iter(folders.filter_map(|folder| {
        let list = FileList::read(&folder.path().join(RECORD)).ok()?;
        wanted.covers(&list.name, &list.version).then(|| (folder.path(), list))
    }));
    found.sort_by(|a, b| (&a.1.version, &a.0).cmp(&(&b.1.version, &b.0)));
    let error = match &found[..] {
        [] => not_installed(&catalog.rescan(), features, wanted),
        [(one, first), .., (other, last)] if first.version == last.version => {
            Diagnostic::error(format!("it is in both {} and {}", one.display(), other.display()))
                .help("move the copy away")
        }
        [(_, oldest), _, ..] => {
            let versions = Vec::from_iter(found.iter().map(|(_, list)| list.version.to_string()));
            Diagnostic::error(format!("several versions are installed: {}", versions.join(", ")))
                .help(format!("name one, as in `playset uninstall {}@{}`", oldest.name, oldest.version))
        }
        [_] => return Ok(found.remove(0)),
    };
    Err(error.into())
}

fn not_installed(catalog: &Catalog, features: &Path, wanted: &PackSpec) -> Diagnostic {
    let name = Name::new(&wanted.name);
    let versions = catalog.versions(name);
    let pack = versions.iter().find(|pack| wanted.covers(&wanted.name, &pack.version));
    match pack.and_then(|pack| pack.folder.as_ref()) {
        Some(folder) if !folder.starts_with(features) => {
            Diagnostic::error(format!("it is in {}, which this game only reads", folder.display()))
                .help(format!("keep it out of play with `playset block {name}`"))
        }
        Some(folder) => match read_text(folder.join(RECORD)).map(|text| FileList::parse(text.as_bytes())) {
            Ok(Err(unreadable)) => unreadable,
            _ => Diagnostic::error(format!("`playset install` did not make {}", folder.display())).help(
                format!("delete that folder yourself, or keep it out of play with `playset block {name}`"),
            ),
        },
        None => {
            let error = Diagnostic::error("it is not installed");
            let present = Vec::from_iter(versions.iter().map(|pack| pack.version.to_string()));
            error.help(match present.is_empty() {
                true => "`playset list` shows what is".to_owned(),
                false => format!("this game has {}", present.join(", ")),
            })
        }
    }
}

fn may_delete(folder: &Path, list: &FileList, changed: ChangedFiles) -> Outcome {
    if folder.join("Cargo.toml").exists() {
        let error = Diagnostic::error(format!("{} holds source code now", folder.display()));
        return Err(error.help("delete that folder yourself").into());
    }
    let mut waiting = if changed == ChangedFiles::Delete { Vec::new() } else { vec![String::new()] };
    while let Some(prefix) = waiting.pop() {
        let inner = folder.join(&prefix);
        for entry in fs::read_dir(&inner).map_err(cannot("list", &inner))? {
            let entry = entry.map_err(cannot("list", &inner))?;
            let (path, kind) =
                (format!("{prefix}{}", entry.file_name().to_string_lossy()), entry.file_type());
            if kind.as_ref().is_ok_and(fs::FileType::is_dir) {
                waiting.push(path + "/");
                continue;
            }
            let listed = list.files.get(&path).filter(|_| kind.is_ok_and(|kind| kind.is_file()));
            let is_same =
                listed.is_some_and(|listed| fs::read(entry.path()).is_ok_and(|now| listed.matches(&now)));
            // Hidden files may be somebody's work, but for those that macOS adds.
            let name = path.rsplit('/').next().unwrap_or_default();
            let is_added =
                !is_litter(name) || name.starts_with('.') && name != ".DS_Store" && !name.starts_with("._");
            if !is_same && is_added && path != RECORD {
                let error =
                    Diagnostic::error(format!("{} was changed or added since", entry.path().display()));
                return Err(error.help("save what you want to keep, and add --force").into());
            }
        }
    }
    Ok(())
}

/// A warning for whatever asks for the pack and is now left without one.
fn left_wanting(catalog: &Catalog, gone: &FileList) -> Diagnostics {
    let (catalog, name) = (catalog.rescan(), Name::new(&gone.name));
    let left = catalog.versions(name);
    let mut users = Vec::new();
    for pack in catalog.packs() {
        let mut needs = pack.required().filter(|needed| needed.name == name);
        if needs.any(|needed| !left.iter().any(|other| needed.accepts(&other.version))) {
            users.push(pack.to_string());
        }
    }
    let experiences = catalog.experiences().map(|mode| ("the experience", mode.name, &mode.features));
    for (kind, user, features) in
        experiences.chain(catalog.action_sets().map(|set| ("the action set", set.name, &set.features)))
    {
        if left.is_empty() && features.iter().any(|wanted| wanted.name == name) {
            users.push(format!("{kind} `{user}`"));
        }
    }
    let mut warnings = Diagnostics::from_iter(users.iter().map(|user| {
        Diagnostic::warning(format!("{user} still needs `{name}`"))
            .help("install another version, or take it off the list")
    }));
    let overrides = catalog.folders().user().and_then(|user| Overrides::load(user).ok()).unwrap_or_default();
    if overrides.pins.get(&name) == Some(&gone.version) {
        let warning = Diagnostic::warning(format!("`{name}` is still pinned to {}", gone.version));
        warnings.push(warning.help(format!("run `playset unpin {name}`")));
    }
    warnings
}
