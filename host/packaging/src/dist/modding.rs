//! What a dist carries for modders: the service crates, and the schemas with the game's own kinds.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use playset::{Diagnostic, Diagnostics, Host, Progress};
use playset_catalog::Severity;

use crate::archive::Files;
use crate::cargo_manifest::SHIPPED_MANIFEST;
use crate::fault::{Outcome, about, cannot, go_on};
use crate::service_crate::ServiceCrate;

/// Writes the schemas, and each crate at its place in the dist. One that would not build there is left out,
/// with a warning, since players can do without it. Gives the places of the others.
pub(super) fn write(
    host: &Host,
    mut crates: Vec<(ServiceCrate, PathBuf)>,
    dist: &Path,
    warnings: &mut Diagnostics,
    progress: &Progress,
) -> Outcome<Vec<PathBuf>> {
    let schemas =
        host.schemas().into_iter().map(|(name, schema)| (name.to_owned(), format!("{schema:#}\n").into()));
    write_files(&dist.join(".playset/schemas"), &schemas.collect())?;

    let is_standard = |name: &playset::Name| ["scene", "hud"].contains(&name.as_str());
    if let Some(name) = host.provided().services.keys().find(|name| !is_standard(name))
        && crates.iter().all(|(found, _)| found.pack.is_some())
    {
        let warning = Diagnostic::warning(format!(
            "modders cannot call the service `{name}`: its crate is not shipped"
        ));
        warnings.push(warning.help("put the crate in a folder of the game's services/"));
    }

    let mut read = Vec::new();
    while let Some((found, place)) = crates.get(read.len()) {
        let way = |(other, to): &(ServiceCrate, PathBuf)| {
            Some((dunce::canonicalize(&other.folder).ok()?, pathdiff::diff_paths(to, place)?))
        };
        match found.files(&BTreeMap::from_iter(crates.iter().filter_map(way)), progress) {
            Ok(mut files) => {
                let manifest = files.remove("Cargo.toml").unwrap_or_default();
                files.insert(SHIPPED_MANIFEST.to_owned(), manifest);
                read.push(files);
            }
            Err(faults) => {
                go_on(progress, format!("leaving out {}", place.display()))?;
                let faults = about("a service crate is not shipped".to_owned())(faults);
                warnings.extend(faults.into_iter().map(|fault| fault.with_severity(Severity::Warning)));
                // Those that were read may depend on it.
                crates.remove(read.len());
                read.clear();
            }
        }
    }
    for ((_, place), files) in crates.iter().zip(&read) {
        write_files(&dist.join(place), files)?;
    }
    Ok(crates.into_iter().map(|(_, place)| place).collect())
}

fn write_files(folder: &Path, files: &Files) -> Outcome {
    for (path, bytes) in files {
        let path = folder.join(path);
        let written =
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(cannot("write", &path))?;
    }
    Ok(())
}
