//! Which newer versions fit a game.

use std::collections::BTreeMap;

use playset::Name;
use playset_catalog::{Pack, PackKind, Version, VersionReq};

use super::Installer;
use super::choose::{Chooser, accepts, exactly};
use crate::fault::Outcome;

/// A pack of which an index has a newer version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outdated {
    /// Its name.
    pub name: Name,
    /// The newest version that the game has.
    pub current: Version,
    /// The one that an update would install: the newest that this machine can use, and that every experience,
    /// action set, pack and pin that uses the old one accepts.
    pub fitting: Option<Version>,
    /// The newest in the index.
    pub newest: Version,
}

pub(super) fn outdated(installer: &Installer) -> Outcome<Vec<Outdated>> {
    let (catalog, offers) = (installer.catalog.rescan(), choose(installer)?.into_offers());
    let outdated = |name: Name| {
        let current = &catalog.versions(name).first().filter(|pack| is_updated(pack))?.version;
        let taken = offers.iter().map(|it| &it.entry.pack).filter(|pack| pack.name == name);
        let fitting = taken.map(|pack| pack.version.clone()).max();
        let mut offered = installer.index.versions(name).iter().map(|it| &it.entry.pack.version);
        let newest = offered.find(|version| is_newer(version, current)).or(fitting.as_ref())?.clone();
        Some(Outdated { name, current: current.clone(), fitting, newest })
    };
    Ok(catalog.feature_names().filter_map(outdated).collect())
}

/// One update can allow another, so it goes on until none is left.
pub(super) fn choose(installer: &Installer) -> Outcome<Chooser<'_>> {
    let mut chooser = Chooser::new(installer)?;
    let names = Vec::from_iter(chooser.catalog.feature_names());
    loop {
        let mut has_updated = false;
        for &name in names.iter().filter(|name| !installer.index.versions(**name).is_empty()) {
            for (current, requirements) in in_use(&chooser, name) {
                let has = |version: &Version| {
                    chooser.catalog.versions(name).iter().any(|it| it.version == *version)
                };
                let offered = installer.index.versions(name).iter().map(|it| &it.entry.pack.version);
                let fitting = offered
                    .filter(|version| is_newer(version, &current))
                    .filter(|version| requirements.iter().all(|wanted| accepts(wanted, version)));
                let chosen = fitting.take_while(|version| !has(version)).find_map(|version| {
                    chooser.choose(name, &exactly(version), &|it| chooser.can_use(it)).ok()
                });
                if let Some(chosen) = chosen {
                    let before = chooser.catalog.versions(name).len();
                    chooser.take(name, &chosen);
                    has_updated |= chooser.catalog.versions(name).len() > before;
                }
            }
        }
        if !has_updated {
            return Ok(chooser);
        }
    }
}

/// The versions of a pack that are in use, each with the requirements that get it. The newest always is.
fn in_use(chooser: &Chooser<'_>, name: Name) -> BTreeMap<Version, Vec<VersionReq>> {
    let (catalog, versions) = (&chooser.catalog, chooser.catalog.versions(name));
    if chooser.pins.contains_key(&name) || !versions.first().is_some_and(|pack| is_updated(pack)) {
        return BTreeMap::new();
    }
    let modes =
        catalog.experiences().map(|it| &it.features).chain(catalog.action_sets().map(|it| &it.features));
    let by_modes = modes.flatten().map(|wanted| (wanted.name, &wanted.version));
    let newest = catalog.feature_names().filter_map(|name| catalog.versions(name).first());
    let by_packs = newest.flat_map(|pack| &pack.dependencies).map(|needed| (needed.name, &needed.version));
    let mut in_use = BTreeMap::from([(versions[0].version.clone(), Vec::new())]);
    for (_, wanted) in by_modes.chain(by_packs).filter(|(other, _)| *other == name) {
        if let Some(pack) = versions.iter().find(|pack| accepts(wanted, &pack.version)) {
            in_use.entry(pack.version.clone()).or_default().push(wanted.clone());
        }
    }
    in_use
}

/// The game's own code is not an index's to replace. A pack from an index has no folder yet.
fn is_updated(pack: &Pack) -> bool {
    match pack.kind {
        PackKind::Source { .. } => false,
        PackKind::Linked => pack.origin.file().starts_with("index/"),
        _ => true,
    }
}

/// Only a pre-release is followed by another.
fn is_newer(version: &Version, current: &Version) -> bool {
    version.cmp_precedence(current).is_gt() && (version.pre.is_empty() || !current.pre.is_empty())
}
