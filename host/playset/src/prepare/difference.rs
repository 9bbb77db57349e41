//! Decides what keeps running through a change. A unit restarts exactly if what it is made of differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset_catalog::{Linked, Plan, Planned, Reason, Side, SourceId};
use playset_core::Name;
use playset_sdk::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::reloaded;
use crate::mode::{Active, Declared, Identity, Mode, Off, Wants};
use crate::{Change, StopCause};

pub(super) fn runs_on(side: Side, role: Role) -> bool {
    !matches!((side, role), (Side::Server, Role::Client) | (Side::Client, Role::DedicatedServer))
}

/// What a reload does with a pack that it names, and that has not changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unchanged {
    Keep,
    Restart,
}

/// A mode, and the change that is made to it.
pub(super) struct Comparison<'a> {
    base: &'a Mode,
    change: Option<&'a Change>,
    unchanged: Unchanged,
    old: FxHashMap<Name, &'a Active>,
    reloaded: BTreeSet<Name>,
}

pub(super) struct Difference {
    /// The kept features in their old order, then the new ones in the plan's.
    pub(super) features: Vec<Active>,
    pub(super) kept_features: usize,
    /// The units that are kept.
    pub(super) units: Vec<Arc<Declared>>,
    /// Old features that are not kept.
    pub(super) changed: BTreeSet<Name>,
    /// For those of them that stop because of another feature: which, and why.
    pub(super) causes: BTreeMap<Name, StopCause>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(base: &'a Mode, change: Option<&'a Change>, unchanged: Unchanged) -> Self {
        let old = base.features.iter().map(|feature| (feature.name(), feature)).collect();
        Self { base, change, unchanged, old, reloaded: reloaded(change, base) }
    }

    /// A feature of the plan, with the code that it runs now unless that is to be loaded again.
    pub(super) fn feature(&self, planned: &Planned, role: Role) -> Active {
        let code = self.carried(planned).and_then(|old| old.code.clone());
        Active { planned: planned.clone(), code, inert: !runs_on(planned.pack.side, role) }
    }

    /// The running feature whose files the plan goes on with, without a look at the disk.
    pub(super) fn carried(&self, planned: &Planned) -> Option<&'a Active> {
        let old = self.old.get(&planned.pack.name).filter(|_| !self.reloaded.contains(&planned.pack.name))?;
        (old.planned.pack.version == planned.pack.version).then_some(old)
    }

    /// `features` are those of the plan, with their code.
    pub(super) fn finish(
        self,
        features: Vec<Active>,
        plan: &Plan,
        linked: &Linked,
        wants: &Wants,
    ) -> Difference {
        let edited = self.with_edited_assets();
        let is_same =
            |feature: &&Active| self.is_same(feature) && !edited.contains(&SourceId::Feature(feature.name()));
        let mut kept: FxHashSet<Name> = features.iter().filter(is_same).map(Active::name).collect();
        let mut causes = self.restart_dependants(plan, &mut kept);

        let (staying, new): (Vec<Active>, _) = features.into_iter().partition(|it| kept.contains(&it.name()));
        let mut staying: FxHashMap<Name, Active> = staying.into_iter().map(|it| (it.name(), it)).collect();
        let features =
            self.base.features.iter().filter_map(|old| staying.remove(&old.name())).chain(new).collect();

        let changed: BTreeSet<Name> = self.old.keys().copied().filter(|name| !kept.contains(name)).collect();
        for name in changed.iter().filter(|&&name| linked.source(SourceId::Feature(name)).is_none()) {
            causes.extend(self.why_gone(self.old[name], plan, wants).map(|cause| (*name, cause)));
        }
        let is_kept = |source: SourceId| match source {
            SourceId::Feature(name) => kept.contains(&name),
            _ => !edited.contains(&source) && self.is_same_file(source, linked),
        };
        let units = self.base.units.iter().filter(|unit| self.keeps(unit, linked, wants, is_kept));
        Difference { features, kept_features: kept.len(), units: units.cloned().collect(), changed, causes }
    }

    fn is_same(&self, new: &Active) -> bool {
        let Some(old) = self.old.get(&new.name()) else { return false };
        let build = |feature: &Active| feature.code.as_ref().map(|code| code.build());
        let (before, now) = (&old.planned.pack, &new.planned.pack);
        let same_pack =
            Arc::ptr_eq(before, now) || (before.text(), &before.folder) == (now.text(), &now.folder);
        same_pack
            && old.planned.settings == new.planned.settings
            && old.planned.is_patched_like(&new.planned)
            && build(old) == build(new)
            && !self.must_restart(old)
    }

    fn must_restart(&self, feature: &Active) -> bool {
        let Some(change) = self.change else { return false };
        let is_named = change.reloaded_by_name().iter().any(|name| feature.name() == name.as_str());
        let always = feature.code.as_ref().is_some_and(|code| code.always_restarts());
        let is_forced = matches!(change, Change::ReloadTogether { fresh: true, .. })
            || self.unchanged == Unchanged::Restart;
        change.is_fresh() || is_named && (is_forced || always)
    }

    /// Those of the files that are read again whose units use an asset that has been saved since.
    fn with_edited_assets(&self) -> FxHashSet<SourceId> {
        let is_read = |source: &SourceId| match source {
            SourceId::Feature(name) => self.reloaded.contains(name),
            _ => self.change.is_some_and(Change::reads_mode),
        };
        // A patch may have put a file of its own in the place of a feature's.
        let reads_patcher = |source: &SourceId| match source {
            SourceId::Feature(name) => self
                .old
                .get(name)
                .is_some_and(|old| old.planned.edits().iter().any(|edit| is_read(&edit.source))),
            _ => false,
        };
        let edited = |unit: &Declared| {
            let source = unit.identity.source().filter(|_| !unit.assets.is_empty());
            let source = source.filter(|source| is_read(source) || reads_patcher(source))?;
            unit.assets.iter().any(|asset| asset.has_changed()).then_some(source)
        };
        self.base.units.iter().filter_map(|unit| edited(unit)).collect()
    }

    /// Takes out of `kept` what needs a feature that is not in it.
    fn restart_dependants(&self, plan: &Plan, kept: &mut FxHashSet<Name>) -> BTreeMap<Name, StopCause> {
        let mut causes = BTreeMap::new();
        // Dependencies come first in a plan, so one pass settles them. A service's provider may come later.
        loop {
            let before = kept.len();
            for planned in &plan.features {
                let providers = planned.service_providers.iter().filter(|name| self.old.contains_key(name));
                if let Some(&needed) = planned.requires.iter().chain(providers).find(|it| !kept.contains(it))
                    && kept.remove(&planned.pack.name)
                {
                    let why = format!("it needs `{needed}`, which restarts");
                    causes.insert(planned.pack.name, StopCause { feature: needed, why });
                }
            }
            if kept.len() == before {
                return causes;
            }
        }
    }

    fn why_gone(&self, old: &Active, plan: &Plan, wants: &Wants) -> Option<StopCause> {
        if let Some(&feature) = plan.left_with.get(&old.name()) {
            let what = wants.disabled.get(&feature).map_or("is blocked", Off::as_verb);
            return Some(StopCause { feature, why: format!("it needs `{feature}`, which {what}") });
        }
        let users = old.planned.wanted_by.iter().map(|reason| match reason {
            Reason::Feature(user, _) => Some(*user),
            _ => None,
        });
        let is_off = wants.disabled.contains_key(&old.name()) || plan.blocked.contains(&old.name());
        let feature = *users.collect::<Option<Vec<_>>>()?.first().filter(|_| !is_off)?;
        Some(StopCause { feature, why: format!("it was here for `{feature}`, and nothing needs it now") })
    }

    fn is_same_file(&self, source: SourceId, linked: &Linked) -> bool {
        let before = self.base.linked.as_ref().and_then(|linked| linked.source(source));
        before
            .zip(linked.source(source))
            .is_some_and(|(before, now)| before.origin.text() == now.origin.text())
    }

    fn keeps(
        &self,
        unit: &Declared,
        linked: &Linked,
        wants: &Wants,
        is_kept: impl Fn(SourceId) -> bool,
    ) -> bool {
        match unit.identity {
            Identity::Game(_) | Identity::Play(_) => true,
            Identity::Feature(name) | Identity::Action { source: SourceId::Feature(name), .. } => {
                is_kept(SourceId::Feature(name))
            }
            Identity::Action { source, index, provider, .. } => {
                let restarts = self.change.is_some_and(|change| {
                    change.is_fresh()
                        || change.experience().is_some() && matches!(source, SourceId::Experience(_))
                });
                let is_linked =
                    linked.source(source).is_some_and(|now| now.actions.iter().any(|it| it.index == index));
                let stays =
                    |&(kind, name)| linked.definers(kind, name).iter().any(|(definer, _)| is_kept(*definer));
                !restarts
                    && is_kept(source)
                    && is_linked
                    && !wants.broken.contains(&(source, index))
                    && provider.is_none_or(|name| is_kept(SourceId::Feature(name)))
                    && unit.definitions.iter().all(stays)
            }
        }
    }
}
