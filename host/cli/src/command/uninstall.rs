//! `playset uninstall`

use std::fs;
use std::path::{Path, PathBuf};

use playset::Name;
use playset_catalog::{Catalog, Diagnostic, read_text};
use serde_json::json;

use super::install::{RECORD, Wanted, about};
use crate::app::App;
use crate::archive::Index;
use crate::outcome::Outcome;
use crate::staging::{Staging, cannot};

/// Remove a pack that `playset install` added
#[derive(clap::Args)]
pub(crate) struct Uninstall {
    /// The pack. Give the version if several are installed
    #[arg(value_name = "NAME[@VERSION]")]
    pack: Wanted,
    /// Also delete files in its folder that were changed or added since
    #[arg(long)]
    force: bool,
}

impl Uninstall {
    pub fn run(self, app: &mut App) -> Outcome {
        let root = app.root()?;
        let failed = || about(format!("cannot uninstall {}", self.pack));
        let (folder, index) = self.find(&root).map_err(failed())?;
        let staging = Staging::new(&root.join("features"))?;
        self.may_delete(&folder, &index).map_err(failed())?;
        staging.remove(&folder)?;
        app.output.result(
            &json!({ "event": "uninstall", "name": index.name, "version": index.version, "path": folder.to_string_lossy() }),
            &format!("Uninstalled {} {}", index.name, index.version),
        );
        app.output.diagnostics(&left_wanting(&root, &index));
        Ok(())
    }

    /// Goes by the records, so that a pack whose manifest is damaged can still be removed.
    fn find(&self, root: &Path) -> Outcome<(PathBuf, Index)> {
        let entries = fs::read_dir(root.join("features")).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut found = Vec::from_iter(folders.filter_map(|folder| {
            let index = Index::parse(read_text(folder.path().join(RECORD)).ok()?.as_bytes()).ok()?;
            self.pack.covers(&index.name, &index.version).then(|| (folder.path(), index))
        }));
        found.sort_by(|a, b| (&a.1.version, &a.0).cmp(&(&b.1.version, &b.0)));
        let error = match &found[..] {
            [] => self.not_installed(&Catalog::scan(root)),
            [(one, first), .., (other, last)] if first.version == last.version => {
                Diagnostic::error(format!("it is in both {} and {}", one.display(), other.display()))
                    .help("move the copy away")
            }
            [(_, oldest), _, ..] => {
                let versions = Vec::from_iter(found.iter().map(|(_, index)| index.version.to_string()));
                Diagnostic::error(format!("several versions are installed: {}", versions.join(", ")))
                    .help(format!("name one, as in `playset uninstall {}@{}`", oldest.name, oldest.version))
            }
            [_] => return Ok(found.remove(0)),
        };
        Err(error.into())
    }

    fn not_installed(&self, catalog: &Catalog) -> Diagnostic {
        let name = Name::new(&self.pack.name);
        let versions = catalog.versions(name);
        let pack = versions.iter().find(|pack| self.pack.covers(&self.pack.name, &pack.version));
        match pack.and_then(|pack| pack.folder.as_ref()) {
            Some(folder) => match read_text(folder.join(RECORD)).map(|text| Index::parse(text.as_bytes())) {
                Ok(Err(unreadable)) => unreadable,
                _ => Diagnostic::error(format!("`playset install` did not make {}", folder.display())).help(
                    format!(
                        "delete that folder yourself, or keep it out of play with `playset block {name}`"
                    ),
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

    fn may_delete(&self, folder: &Path, index: &Index) -> Outcome {
        if folder.join("Cargo.toml").exists() {
            let error = Diagnostic::error(format!("{} holds source code now", folder.display()));
            return Err(error.help("delete that folder yourself").into());
        }
        let mut waiting = if self.force { Vec::new() } else { vec![String::new()] };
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
                let listed = index.files.get(&path).filter(|_| kind.is_ok_and(|kind| kind.is_file()));
                let is_same =
                    listed.is_some_and(|listed| fs::read(entry.path()).is_ok_and(|now| listed.matches(&now)));
                if !is_same && path != RECORD {
                    let error =
                        Diagnostic::error(format!("{} was changed or added since", entry.path().display()));
                    return Err(error.help("save what you want to keep, and add --force").into());
                }
            }
        }
        Ok(())
    }
}

/// A warning for whatever asks for the pack and is now left without one.
fn left_wanting(root: &Path, gone: &Index) -> Vec<Diagnostic> {
    let (catalog, name) = (Catalog::scan(root), Name::new(&gone.name));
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
    let mut warnings = Vec::from_iter(users.iter().map(|user| {
        Diagnostic::warning(format!("{user} still needs `{name}`"))
            .help("install another version, or take it off the list")
    }));
    let overrides = playset_catalog::Overrides::load(root).unwrap_or_default();
    if overrides.pins.get(&name) == Some(&gone.version) {
        let warning = Diagnostic::warning(format!("`{name}` is still pinned to {}", gone.version));
        warnings.push(warning.help(format!("run `playset unpin {name}`")));
    }
    warnings
}
