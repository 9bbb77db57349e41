//! From what a world wants to the packs that it runs.

mod configure;
mod explain;
mod off;
mod order;
mod providers;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset_core::Name;
use rustc_hash::FxHashMap;
use semver::VersionReq;

use self::off::Off;
use crate::{Catalog, Diagnostics, Pack, Plan, Planned, Reason, Request};

/// One pack for each name.
type Chosen = BTreeMap<Name, Arc<Pack>>;

/// A feature that is asked for by the mode or by name.
struct Root {
    name: Name,
    version: VersionReq,
    reason: Reason,
}

/// Everything that a resolution may choose from.
struct Problem<'a> {
    catalog: &'a Catalog,
    request: &'a Request,
    roots: Vec<Root>,
    /// For each name that a root can lead to, its packs: the most preferred first.
    candidates: BTreeMap<Name, Vec<Arc<Pack>>>,
    /// Whether packs are checked outside any mode, so that any installed pack may serve them.
    alone: bool,
}

/// Chooses the features of a world, their versions, settings and order, and applies their patches.
/// It runs no pack code.
///
/// ```
/// use playset_catalog::{Catalog, Pack, Request, resolve};
///
/// let catalog = Catalog::empty()
///     .with_pack(Pack::parse("movement", "name = 'movement'\nversion = '1.4.0'")?)
///     .with_pack(Pack::parse("dash", "name = 'dash'\nversion = '1.0.0'\ndependencies.movement = '1'")?)
///     .with_experience("explore", "features = ['dash']");
/// let plan = resolve(&catalog, &Request::new(catalog.experience("explore")?))?;
/// assert_eq!(plan.tree(), "explore\n└── dash 1.0.0\n    └── movement 1.4.0\n");
/// # Ok::<(), playset_catalog::Diagnostics>(())
/// ```
///
/// # Errors
/// A feature is missing, no version fits, features conflict, share a slot or form a cycle, a service
/// has no provider or two, a setting or a patch is at fault, or a disabled feature is required.
pub fn resolve(catalog: &Catalog, request: &Request) -> Result<Plan, Diagnostics> {
    resolve_with(catalog, request, &[])
}

/// The first step of [`resolve()`] alone: one version of each feature, in activation order. Services, settings
/// and patches are not looked at, since they depend on the mode.
///
/// # Errors
/// A feature is missing, no version fits, or features conflict, share a slot or form a cycle.
pub fn choose_versions(catalog: &Catalog, request: &Request) -> Result<Vec<Arc<Pack>>, Diagnostics> {
    let problem = Problem::new(catalog, request, &[]);
    let off = Off::new(&problem);
    problem.missing_roots(&off).or(())?;
    let chosen = search::choose(&problem, &off).map_err(|failure| explain::failure(&problem, failure))?;
    Ok(order::activation(&chosen, &mut Vec::new())?.into_iter().cloned().collect())
}

/// `alone` has the packs that are checked outside any mode. No other version of theirs is chosen.
pub(crate) fn resolve_with(
    catalog: &Catalog,
    request: &Request,
    alone: &[&Arc<Pack>],
) -> Result<Plan, Diagnostics> {
    let problem = Problem::new(catalog, request, alone);
    problem.unreadable_reloads().or(())?;
    let mut off = Off::new(&problem);
    let chosen = loop {
        problem.missing_roots(&off).or(())?;
        let chosen = search::choose(&problem, &off).map_err(|failure| explain::failure(&problem, failure))?;
        if !off.spread(&chosen) {
            break chosen;
        }
    };
    let mut plan = Plan {
        experience: request.experience.clone(),
        catalog: catalog.clone(),
        game: request.game.clone(),
        ..Plan::default()
    };
    off.report(&mut plan)?;

    let mut faults = Diagnostics::new();
    faults.extend(chosen.values().filter_map(|pack| catalog.twins(pack).filter(|_| !problem.keeps(pack))));
    let mut providers = providers::check(&problem, &chosen, &mut faults, &mut plan.warnings);
    let order = order::activation(&chosen, &mut plan.warnings).unwrap_or_else(|cycle| {
        faults.push(cycle);
        chosen.values().collect()
    });
    let mut reasons = problem.reasons(&chosen);
    for pack in order {
        let wanted_by = reasons.remove(&pack.name).unwrap_or_default();
        let present = pack.dependencies.iter().filter(|d| d.optional && chosen.contains_key(&d.name));
        plan.features.push(Planned {
            pack: pack.clone(),
            settings: pack.settings.clone(),
            requires: pack.required().map(|dependency| dependency.name).collect(),
            optional_present: present.map(|dependency| dependency.name).collect(),
            service_providers: providers.remove(&pack.name).into_iter().flatten().collect(),
            wanted_by,
            given: Arc::default(),
            patched: None,
        });
    }
    configure::configure(&mut plan, request, &mut faults);
    if faults.has_errors() {
        return Err(faults);
    }
    plan.warnings.extend(faults);
    Ok(plan)
}

impl<'a> Problem<'a> {
    fn new(catalog: &'a Catalog, request: &'a Request, alone: &[&Arc<Pack>]) -> Self {
        let mut roots = Vec::new();
        if let Some(experience) = &request.experience {
            let own = experience
                .features
                .iter()
                .map(|w| (w, Reason::Experience(experience.name, w.origin.clone())));
            let sets = experience.sets.iter();
            let shared = sets
                .flat_map(|set| set.features.iter().map(|w| (w, Reason::Set(set.name, w.origin.clone()))));
            let root = |(wanted, reason): (&crate::Wanted, _)| Root {
                name: wanted.name,
                version: wanted.version.clone(),
                reason,
            };
            roots.extend(own.chain(shared).map(root));
        }
        let enabled = BTreeSet::from_iter(request.enabled.iter().copied().chain(request.just_enabled));
        roots.extend(enabled.into_iter().map(|name| Root {
            name,
            version: VersionReq::STAR,
            reason: Reason::Enabled,
        }));

        let kept = request.active.iter().filter(|pack| !request.reload.contains(&pack.name));
        let active: FxHashMap<Name, &Arc<Pack>> = kept.map(|pack| (pack.name, pack)).collect();
        let alone = FxHashMap::from_iter(alone.iter().map(|&pack| (pack.name, pack)));
        let mut candidates = BTreeMap::new();
        let mut next =
            Vec::from_iter(roots.iter().map(|root| root.name).chain(request.disabled.iter().copied()));
        while let Some(name) = next.pop() {
            candidates.entry(name).or_insert_with(|| {
                let mut packs = catalog.versions(name).to_vec();
                packs.dedup_by(|a, b| a.version == b.version);
                packs.sort_by_key(|pack| !pack.version.pre.is_empty());
                if let Some(&active) = active.get(&name) {
                    packs.retain(|pack| pack.version != active.version);
                    packs.insert(0, active.clone());
                }
                if let Some(&alone) = alone.get(&name) {
                    packs = vec![alone.clone()];
                }
                next.extend(packs.iter().flat_map(|pack| pack.required()).map(|dependency| dependency.name));
                packs
            });
        }
        Self { catalog, request, roots, candidates, alone: !alone.is_empty() }
    }

    fn packs(&self, name: Name) -> &[Arc<Pack>] {
        self.candidates.get(&name).map_or(&[], Vec::as_slice)
    }

    fn pin_allows(&self, pack: &Pack) -> bool {
        self.request.overrides.pins.get(&pack.name).is_none_or(|pin| *pin == pack.version)
    }

    /// The pack that a name gets if nothing else has a say.
    fn preferred(&self, name: Name) -> Option<&Arc<Pack>> {
        self.packs(name).iter().find(|pack| self.pin_allows(pack))
    }

    fn keeps(&self, pack: &Arc<Pack>) -> bool {
        !self.request.reload.contains(&pack.name) && self.request.active.iter().any(|a| Arc::ptr_eq(a, pack))
    }

    /// A reload must not quietly fall back to another version because the edited manifest is broken.
    fn unreadable_reloads(&self) -> Diagnostics {
        let reloaded = self.request.active.iter().filter(|pack| self.request.reload.contains(&pack.name));
        let folders = Vec::from_iter(reloaded.filter_map(|pack| pack.folder.as_ref()));
        let skipped = self.catalog.skipped().iter().filter(|skipped| folders.contains(&&skipped.folder));
        skipped.flat_map(|skipped| skipped.faults.clone()).collect()
    }

    fn missing_roots(&self, off: &Off<'_>) -> Diagnostics {
        let missing =
            self.roots.iter().filter(|root| !off.has(root.name) && self.packs(root.name).is_empty());
        let error = |root: &Root| self.catalog.missing_feature(root.name).at_known(root.reason.origin(), "");
        missing.take(playset_reader::MAX_FAULTS).map(error).collect()
    }

    fn reasons(&self, chosen: &Chosen) -> FxHashMap<Name, Vec<Reason>> {
        let mut reasons = FxHashMap::<Name, Vec<Reason>>::default();
        for root in &self.roots {
            reasons.entry(root.name).or_default().push(root.reason.clone());
        }
        for pack in chosen.values() {
            for dependency in pack.required() {
                let reason = Reason::Feature(pack.name, dependency.origin.clone());
                reasons.entry(dependency.name).or_default().push(reason);
            }
        }
        reasons
    }
}
