//! Asks the game's resolver which packs to take from an index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset::Name;
use playset_catalog::{
    Catalog, Diagnostic, Diagnostics, Overrides, Pack, Request, Version, VersionReq, choose_versions,
};
use playset_core::nearest;

use super::Installer;
use crate::fault::Outcome;
use crate::index::Offered;
use crate::summary::Arrival;

pub(super) struct Chooser<'a> {
    installer: &'a Installer,
    /// The game's packs, and those that it is to get.
    pub catalog: Catalog,
    pub pins: BTreeMap<Name, Version>,
    /// Dependencies first.
    offers: Vec<&'a Offered>,
}

impl<'a> Chooser<'a> {
    pub fn new(installer: &'a Installer) -> Outcome<Self> {
        // Without an index nothing is chosen, so damaged overrides are in nobody's way.
        let user = installer.catalog.folders().user().filter(|_| !installer.index.locations().is_empty());
        let pins = user.map(Overrides::load).transpose()?.unwrap_or_default().pins;
        Ok(Self { installer, catalog: installer.catalog.rescan(), pins, offers: Vec::new() })
    }

    /// Counts this pack as one that the game has.
    pub fn have(&mut self, pack: &Arc<Pack>) {
        self.catalog = std::mem::take(&mut self.catalog).with_pack(pack.clone());
    }

    pub fn into_offers(self) -> Vec<&'a Offered> {
        self.offers
    }

    /// Whether this machine could install it.
    pub fn can_use(&self, offered: &Offered) -> bool {
        offered.entry.builds.choose(&offered.entry.pack, &self.installer.trust, Arrival::Installed).is_ok()
    }

    /// Takes the newest of these versions that fits, with what it needs. Gives that pack.
    pub fn add(&mut self, name: Name, versions: &VersionReq) -> Outcome<Arc<Pack>> {
        // If only a pack that cannot be used would do, it is taken, so that its refusal says why.
        let chosen = self.choose(name, versions, &|offered| self.can_use(offered));
        let chosen = chosen.or_else(|_| self.choose(name, versions, &|_| true))?;
        Ok(self.take(name, &chosen))
    }

    /// Takes what has been chosen. Gives the pack of this name.
    pub fn take(&mut self, name: Name, chosen: &[Arc<Pack>]) -> Arc<Pack> {
        for pack in chosen {
            if let Some(offered) = self.offer_of(pack) {
                self.offers.push(offered);
                self.have(pack);
            }
        }
        chosen.iter().find(|pack| pack.name == name).expect("what is enabled is chosen").clone()
    }

    /// A dependency comes from the index only if no version that the game has will do.
    pub fn choose(
        &self,
        name: Name,
        versions: &VersionReq,
        is_allowed: &dyn Fn(&Offered) -> bool,
    ) -> Outcome<Vec<Arc<Pack>>> {
        let mut kept = BTreeSet::new();
        let resolve = |kept: &BTreeSet<Name>| {
            self.resolve(name, versions, &|it| is_allowed(it) && !kept.contains(&it.entry.pack.name))
        };
        let (mut chosen, mut tried) = (resolve(&kept)?, BTreeSet::from([name]));
        while let Some(replaced) = chosen.iter().map(|pack| (pack.name, pack)).find_map(|(name, pack)| {
            let is_second = self.offer_of(pack).is_some() && !self.catalog.versions(name).is_empty();
            (is_second && tried.insert(name)).then_some(name)
        }) {
            kept.insert(replaced);
            match resolve(&kept) {
                Ok(fewer) => chosen = fewer,
                Err(_) => _ = kept.remove(&replaced),
            }
        }
        Ok(chosen)
    }

    /// Where to get a pack that the game does not have.
    fn offer_of(&self, pack: &Pack) -> Option<&'a Offered> {
        let is_here = self.catalog.versions(pack.name).iter().any(|it| it.version == pack.version);
        let mut offers = self.installer.index.versions(pack.name).iter();
        offers.find(|it| !is_here && it.entry.pack.version == pack.version)
    }

    fn resolve(
        &self,
        wanted: Name,
        versions: &VersionReq,
        is_allowed: &dyn Fn(&Offered) -> bool,
    ) -> Outcome<Vec<Arc<Pack>>> {
        let (mut catalog, mut seen, mut next) = (Catalog::empty(), BTreeSet::from([wanted]), vec![wanted]);
        while let Some(name) = next.pop() {
            let offered = self.installer.index.versions(name).iter().filter(|it| is_allowed(it));
            // The game's own come last, and so replace the index's of the same version.
            let all = offered.map(|it| &it.entry.pack).chain(self.catalog.versions(name));
            for pack in all.filter(|pack| name != wanted || accepts(versions, &pack.version)) {
                next.extend(pack.required().map(|needed| needed.name).filter(|name| seen.insert(*name)));
                catalog = catalog.with_pack(pack.clone());
            }
        }
        if catalog.versions(wanted).is_empty() {
            return Err(self.not_offered(wanted, versions).into());
        }
        let mut request = Request::default();
        request.enabled.insert(wanted);
        request.overrides.pins.clone_from(&self.pins);
        request.overrides.pins.remove(&wanted);
        choose_versions(&catalog, &request).map_err(|faults| {
            let missing = seen.iter().filter(|name| catalog.versions(**name).is_empty());
            let missing = Vec::from_iter(missing.map(|name| catalog.missing_feature(*name).message));
            Diagnostics::from_iter(faults.into_iter().map(|mut fault| {
                if missing.contains(&fault.message) {
                    fault.message += ", and is not in the index";
                    fault = fault.help("install it first, or give an index that has it too");
                }
                fault
            }))
        })
    }

    fn not_offered(&self, name: Name, wanted: &VersionReq) -> Diagnostic {
        let index = &self.installer.index;
        let versions =
            Vec::from_iter(index.versions(name).iter().map(|it| it.entry.pack.version.to_string()));
        if index.locations().is_empty() {
            return Diagnostic::error("there is no index to take it from").help("give one");
        }
        if !versions.is_empty() {
            return Diagnostic::error(format!("the index has no version {wanted}"))
                .help(format!("it has {}", versions.join(", ")));
        }
        Diagnostic::error("it is not in the index").help(match nearest(name.as_str(), index.names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`playset search` shows what is".to_owned(),
        })
    }
}

/// As a dependency has it: `*` also takes a pre-release.
pub(super) fn accepts(versions: &VersionReq, version: &Version) -> bool {
    versions.comparators.is_empty() || versions.matches(version)
}

pub(super) fn exactly(version: &Version) -> VersionReq {
    format!("={version}").parse().expect("a version is a requirement")
}
