//! Decides what keeps running through a change.

use std::collections::BTreeSet;
use std::sync::Arc;

use playset_catalog::{Linked, Plan, Planned, Side, SourceId};
use playset_core::Name;
use playset_sdk::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Change;
use crate::mode::{Active, Declared, Identity, Mode, Wants};

pub(super) struct Difference {
    /// The kept features in their old order, then the new ones in the plan's.
    pub(super) features: Vec<Active>,
    pub(super) kept_features: usize,
    /// The units that are kept.
    pub(super) units: Vec<Arc<Declared>>,
    /// Old features that are not kept.
    pub(super) changed: BTreeSet<Name>,
}

pub(super) fn runs_on(side: Side, role: Role) -> bool {
    !matches!((side, role), (Side::Server, Role::Client) | (Side::Client, Role::DedicatedServer))
}

impl Difference {
    pub(super) fn new(
        base: &Mode,
        plan: &Plan,
        linked: &Linked,
        change: Option<&Change>,
        wants: &Wants,
        role: Role,
    ) -> Self {
        let old: FxHashMap<Name, &Active> =
            base.features.iter().map(|feature| (feature.name(), feature)).collect();
        let planned: FxHashMap<Name, &Planned> =
            plan.features.iter().map(|planned| (planned.pack.name, planned)).collect();
        let same_build = |planned: &Planned| {
            let reloads = change.is_some_and(|change| change.reloads(planned.pack.name.as_str()));
            old.get(&planned.pack.name)
                .filter(|old| !reloads && old.planned.pack.version == planned.pack.version)
        };

        let fresh = change.is_some_and(Change::is_fresh);
        let unchanged = |planned: &&Planned| {
            !fresh && same_build(planned).is_some_and(|old| old.planned.settings == planned.settings)
        };
        let mut kept: FxHashSet<Name> =
            plan.features.iter().filter(unchanged).map(|planned| planned.pack.name).collect();
        // Dependencies come first in a plan, so one pass settles them. A service's provider may come later.
        let mut settled = false;
        while !std::mem::replace(&mut settled, true) {
            for planned in &plan.features {
                let mut needs = planned
                    .requires
                    .iter()
                    .chain(planned.service_providers.iter().filter(|name| old.contains_key(name)));
                if needs.any(|name| !kept.contains(name)) && kept.remove(&planned.pack.name) {
                    settled = false;
                }
            }
        }

        let staying = base
            .features
            .iter()
            .filter(|feature| kept.contains(&feature.name()))
            .map(|feature| planned[&feature.name()]);
        let features = staying
            .chain(plan.features.iter().filter(|planned| !kept.contains(&planned.pack.name)))
            .map(|planned| Active {
                planned: planned.clone(),
                entry: same_build(planned).and_then(|old| old.entry),
                inert: !runs_on(planned.pack.side, role),
            });

        let switches = change.is_some_and(|change| change.experience().is_some());
        let keeps = |unit: &&Arc<Declared>| match unit.identity {
            Identity::Game(_) => true,
            Identity::Feature(name) | Identity::Action { source: SourceId::Feature(name), .. } => {
                kept.contains(&name)
            }
            Identity::Action { source, index, provider, .. } => {
                let restarts = fresh || (switches && matches!(source, SourceId::Experience(_)));
                let same_file =
                    linked.source(source).zip(unit.origin.as_ref()).is_some_and(|(now, before)| {
                        now.origin.text() == before.text()
                            && now.actions.iter().any(|action| action.index == index)
                    });
                let stays = |(definer, _): &(SourceId, _)| match definer {
                    SourceId::Feature(name) => kept.contains(name),
                    other => *other == source,
                };
                !restarts
                    && same_file
                    && !wants.broken.contains(&(source, index))
                    && provider.is_none_or(|name| kept.contains(&name))
                    && unit
                        .definitions
                        .iter()
                        .all(|&(kind, name)| linked.definers(kind, name).iter().any(stays))
            }
        };

        Self {
            features: features.collect(),
            kept_features: kept.len(),
            units: base.units.iter().filter(keeps).cloned().collect(),
            changed: old.keys().copied().filter(|name| !kept.contains(name)).collect(),
        }
    }
}
