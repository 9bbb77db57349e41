//! Adds an archive's pack to a game.

use std::fs;
use std::path::PathBuf;

use playset::{Name, Progress};
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack, Version};
use playset_loader::Platform;

use crate::archive::{Archive, Files, Index};
use crate::fault::Outcome;
use crate::staging::Staging;

/// The file that marks a pack's folder as installed, and lists what was written.
pub(crate) const RECORD: &str = ".playset-install";

/// What [`install`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installed {
    /// The pack's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// Where it is.
    pub folder: PathBuf,
    /// False if the game had this very pack already.
    pub is_new: bool,
    /// One for each dependency that the game lacks.
    pub warnings: Diagnostics,
}

/// Adds a pack to the game of this catalog, beside its other versions, in
/// [`Folders::installed`](playset_catalog::Folders::installed). It runs none of the pack's code. A running world finds it with its next change.
///
/// # Errors
/// The archive has no library that this host would load, the game has another pack of that name and version,
/// a file cannot be written, or `progress` was canceled. Nothing has been added.
pub fn install(catalog: &Catalog, archive: Archive, progress: &Progress) -> Result<Installed, Diagnostics> {
    let pack = archive.pack().clone();
    let (folder, is_new) = put_in_place(catalog, &pack, archive.unpack(Platform::host())?, progress)?;
    let (catalog, mut warnings) = (catalog.rescan(), Diagnostics::new());
    for needed in pack.required() {
        if !catalog.versions(needed.name).iter().any(|other| needed.accepts(&other.version)) {
            let text = format!("{pack} needs {} {}, which is not in features/", needed.name, needed.version);
            warnings.push(Diagnostic::warning(text).help("install that too"));
        }
    }
    Ok(Installed { name: pack.name, version: pack.version, folder, is_new, warnings })
}

pub(crate) fn install_folder(catalog: &Catalog) -> Outcome<PathBuf> {
    catalog.folders().installed().ok_or_else(|| {
        Diagnostic::error("this game has no folder to install packs in")
            .help("give one with `HostBuilder::root` or `HostBuilder::user_folder`")
            .into()
    })
}

/// Gives the pack's folder, and whether it is new.
fn put_in_place(
    catalog: &Catalog,
    pack: &Pack,
    mut files: Files,
    progress: &Progress,
) -> Outcome<(PathBuf, bool)> {
    let features = install_folder(catalog)?;
    let staging = Staging::new(&features)?.reporting(progress);
    // Read again now that no other install can run.
    let catalog = catalog.rescan();
    let twin = catalog.versions(pack.name).iter().find(|other| other.version == pack.version);
    if let Some(folder) = twin.and_then(|twin| twin.folder.clone()) {
        if files.iter().all(|(path, bytes)| fs::read(folder.join(path)).is_ok_and(|there| there == *bytes)) {
            return Ok((folder, false));
        }
        let help = if folder.starts_with(&features) && folder.join(RECORD).exists() {
            format!(
                "run `playset uninstall {}@{}` first, or give the new one its own version",
                pack.name, pack.version
            )
        } else {
            "move that folder away, or give the new one its own version".to_owned()
        };
        return Err(Diagnostic::error(format!("a different {pack} is in {}", folder.display()))
            .help(help)
            .into());
    }
    let folder = features.join(format!("{}-{}", pack.name, pack.version));
    files.insert(RECORD.to_owned(), Index::of(pack, &files).to_json().into());
    staging.create(&folder, &files).map(|()| (folder, true))
}
