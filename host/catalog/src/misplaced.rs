//! Packs that were put in a folder of packs by hand, and not quite as they must lie.

use std::fs;
use std::path::Path;

use crate::{Diagnostic, MANIFEST, Pack, PackKind, is_litter};

/// Looks for a manifest that was saved under another name, or unpacked one folder too deep.
pub(crate) fn manifest(folder: &Path, shown: &str) -> Option<Diagnostic> {
    let helps = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        if ["feature.toml", "feature.toml.txt", "features.toml"].contains(&name.to_lowercase().as_str()) {
            Some(format!("rename {name} to {MANIFEST}, in small letters"))
        } else {
            let nested = !is_litter(&name) && entry.path().join(MANIFEST).is_file();
            let (parent, _) = shown.rsplit_once('/').unwrap_or_default();
            nested.then(|| match has_archived_libraries(&entry.path()) {
                true => install_instead(&name),
                false => format!("move {shown}/{name} up, so that it lies directly in {parent}/"),
            })
        }
    });
    Some(Diagnostic::error(format!("{shown} has no {MANIFEST}")).help(helps.min()?))
}

/// Looks for a library that is still where the pack's archive had it.
pub(crate) fn library(pack: &Pack, folder: &Path, shown: &str) -> Option<Diagnostic> {
    let PackKind::Built { library } = &pack.kind else { return None };
    (has_archived_libraries(folder) && !library.exists()).then(|| {
        Diagnostic::error(format!("{shown} was unzipped by hand, so the code of {pack} is not in its place"))
            .help(install_instead(&folder.file_name().unwrap_or_default().to_string_lossy()))
    })
}

/// Looks at a file that lies between the packs' folders.
pub(crate) fn file(path: &Path, parent: &str) -> Option<Diagnostic> {
    let name = path.file_name()?.to_string_lossy();
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) {
        let warning =
            Diagnostic::warning(format!("{parent}/{name} is an archive, and has not been installed"));
        Some(warning.help(format!("move it out of {parent}/, and run `playset install` on it")))
    } else if name == MANIFEST {
        let warning =
            Diagnostic::warning(format!("{parent}/{name} is not in a folder of its own, so it is no pack"));
        Some(warning.help(format!(
            "remove what was unzipped into {parent}/, and run `playset install` on the archive"
        )))
    } else {
        None
    }
}

fn has_archived_libraries(folder: &Path) -> bool {
    folder.join("pack.json").is_file() && folder.join("lib").is_dir()
}

fn install_instead(name: &str) -> String {
    format!("move the folder {name} out of the game, and run `playset install` on it or on its archive")
}
