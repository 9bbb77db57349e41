//! Writes a game's lock file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use playset::{Host, Name};
use playset_catalog::{Diagnostic, Diagnostics, LOCK_FILE, Lock, Request, Version, resolve};

/// Which packs [`lock`] lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockScope {
    /// Those that the experiences resolve to.
    Modes,
    /// Also the newest version of each other pack, which can then be enabled by name.
    All,
}

/// What [`lock`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Locked {
    /// The file.
    pub path: PathBuf,
    /// The packs in it, sorted.
    pub packs: Vec<(Name, Version)>,
}

/// Writes `playset.lock`, for [`HostBuilder::locked`](playset::HostBuilder::locked): the version and hash of each
/// pack. Pins count, and blocks do not. It builds nothing.
///
/// # Errors
/// An experience does not resolve, or a file cannot be read or written. The old lock file is as it was.
pub fn lock(host: &Host, scope: LockScope) -> Result<Locked, Diagnostics> {
    let root = host.root().ok_or_else(|| {
        Diagnostic::error("this host has no game folder to lock").help("give one with `HostBuilder::root`")
    })?;
    let (catalog, mut request) = (host.rescan(), Request::default());
    (request.game, request.overrides.pins) = (host.provided().clone(), host.overrides().pins);
    let mut packs = BTreeMap::new();
    for name in catalog.experience_names() {
        request.experience = Some(catalog.experience(name.as_str())?);
        let chosen = resolve(&catalog, &request)?.features.into_iter().map(|planned| planned.pack);
        packs.extend(chosen.map(|pack| ((pack.name, pack.version.clone()), pack)));
    }
    if scope == LockScope::All {
        request.experience = None;
        let in_modes = Vec::from_iter(packs.keys().map(|(name, _)| *name));
        for name in catalog.feature_names().filter(|name| in_modes.binary_search(name).is_err()) {
            request.enabled = [name].into();
            let chosen = playset_catalog::choose_versions(&catalog, &request)?.into_iter();
            packs.extend(chosen.map(|pack| ((pack.name, pack.version.clone()), pack)));
        }
    }
    Lock::of(packs.values())?.save(root)?;
    Ok(Locked { path: root.join(LOCK_FILE), packs: packs.into_keys().collect() })
}
