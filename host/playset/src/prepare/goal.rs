//! What a change asks for: the request to resolve, and what may be left out on the way.

use std::collections::BTreeSet;
use std::sync::Arc;

use playset_catalog::{
    Catalog, Diagnostic, Diagnostics, Overrides, Plan, Provided, Request, Severity, SourceId, resolve,
};
use playset_core::Name;

use crate::mode::{Active, Mode, Off, Wants};
use crate::{Change, Host};

pub(super) struct Goal {
    pub(super) wants: Wants,
    pub(super) request: Request,
    pub(super) catalog: Catalog,
    /// Whether the mode's own actions may be skipped because a feature is off.
    pub(super) may_skip: bool,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Goal {
    /// Reads what the change needs from the disk. `overrides` stand in for the host's.
    pub(super) fn of(
        change: &Change,
        base: &Mode,
        host: &Host,
        overrides: Option<Overrides>,
    ) -> Result<Self, Diagnostics> {
        let catalog =
            if matches!(change.unkept(), Change::Disable { .. }) { host.catalog() } else { host.rescan() };
        let mut goal = Self::new(base.wants.clone(), catalog);
        goal.request.overrides =
            overrides.map_or_else(|| host.reread_overrides(), Ok).unwrap_or_else(|damage| {
                goal.warnings.extend(damage.into_iter().map(|fault| fault.with_severity(Severity::Warning)));
                host.overrides()
            });
        goal.may_skip = goal.request.overrides.blocks != base.overrides.blocks;
        goal.ask(change, base)?;
        // What an unblock or an edit brings in stays off if it needs a feature that is disabled here.
        goal.request.cascade |= change.reads_mode() || goal.request.overrides != base.overrides;

        let seen = |warning: &&Diagnostic| base.linked.is_some() && base.catalog.warnings().contains(warning);
        goal.warnings.extend(goal.catalog.warnings().iter().filter(|warning| !seen(warning)).cloned());
        Ok(goal)
    }

    /// Does without what has failed, and without what requires it. It reads no file, and restarts
    /// nothing, so the patches of a failed feature stay until the next change.
    pub(super) fn without(base: &Mode, features: &[Name], actions: &[(SourceId, usize)]) -> Self {
        let mut goal = Self::new(base.wants.clone(), base.catalog.clone());
        for &feature in features {
            goal.wants.switch_off(feature, Off::Failed);
        }
        goal.wants.broken.extend(actions);
        goal.request.overrides = base.overrides.clone();
        goal.request.keep_as_configured = Some(base.features.iter().map(|it| it.planned.clone()).collect());
        (goal.request.cascade, goal.may_skip) = (true, true);
        goal
    }

    pub(super) fn new(wants: Wants, catalog: Catalog) -> Self {
        Self { wants, request: Request::default(), catalog, may_skip: false, warnings: Vec::new() }
    }

    fn ask(&mut self, change: &Change, base: &Mode) -> Result<(), Diagnostics> {
        match change {
            Change::Switch { experience, .. } => {
                self.wants = Wants {
                    experience: Some(self.catalog.experience(experience)?),
                    asked_as: experience.clone(),
                    ..Wants::default()
                };
                self.may_skip = false;
                self.repeat_kept_toggles(base);
            }
            Change::Keep { feature, enabled, .. } => {
                self.ask(&change.unkept(), base)?;
                self.wants.kept.insert(self.known(feature, base)?, *enabled);
            }
            Change::Enable(feature) | Change::EnableCascade(feature) => {
                let name = self.known(feature, base)?;
                self.wants.disabled.remove(&name);
                self.wants.enabled.insert(name);
                self.wants.kept.remove(&name);
                self.request.just_enabled = Some(name);
                if matches!(change, Change::EnableCascade(_)) {
                    self.wants.bring_back_with(name);
                    self.request.cascade = true;
                }
            }
            Change::Disable { feature, cascade } => {
                let name = self.known(feature, base)?;
                self.wants.switch_off(name, Off::Disabled);
                self.wants.kept.remove(&name);
                self.request.cascade = *cascade;
                self.may_skip |= *cascade;
            }
            Change::Reload(_) | Change::ReloadTogether { .. } => {
                for feature in change.reloaded_by_name() {
                    let name = self.known(feature, base)?;
                    if base.feature(name).is_none() {
                        let error = format!("`{name}` is not active, so it cannot be reloaded");
                        let help = format!("`enable {name}` loads its newest build");
                        return Err(Diagnostic::error(error).help(help).into());
                    }
                }
            }
            // The save says what is wanted, once it has been read.
            Change::Load(_) => self.may_skip = false,
            Change::Refresh | Change::ReloadChanged => {
                if self.wants.experience.is_some() {
                    self.wants.experience = Some(self.catalog.experience(&self.wants.asked_as)?);
                }
                self.may_skip |= !self.wants.disabled.is_empty();
            }
        }
        Ok(())
    }

    /// A feature that has been uninstalled must not hold up every switch.
    fn repeat_kept_toggles(&mut self, base: &Mode) {
        self.wants.kept.clone_from(&base.wants.kept);
        for (&name, &enabled) in &base.wants.kept {
            if !enabled {
                self.wants.switch_off(name, Off::Disabled);
                self.may_skip = true;
            } else if self.catalog.versions(name).is_empty() {
                let warning =
                    Diagnostic::warning(format!("`{name}` was kept on, but is no longer installed"));
                self.warnings.push(warning.help("install it again before the next switch"));
            } else {
                self.wants.enabled.insert(name);
            }
        }
    }

    fn known(&self, feature: &str, base: &Mode) -> Result<Name, Diagnostic> {
        let name = Name::parse(feature).map_err(Diagnostic::error)?;
        let is_known = base.feature(name).is_some() || !self.catalog.versions(name).is_empty();
        if is_known { Ok(name) } else { Err(self.catalog.missing_feature(name)) }
    }

    /// Chooses the features, and notes in the wants which of them a cascade took out or brought back.
    pub(super) fn resolve(
        &mut self,
        change: Option<&Change>,
        base: &Mode,
        game: &Provided,
    ) -> Result<Plan, Diagnostics> {
        let Self { wants, request, .. } = self;
        request.experience.clone_from(&wants.experience);
        request.enabled.clone_from(&wants.enabled);
        request.disabled = wants.disabled.keys().copied().collect();
        request.game = game.clone();
        if !change.is_some_and(Change::is_fresh) {
            request.active = base.features.iter().map(|feature| Arc::clone(&feature.planned.pack)).collect();
            request.reload = reloaded(change, base);
        }
        let plan = resolve(&self.catalog, request)?;

        for name in &plan.revived {
            wants.disabled.remove(name);
            wants.kept.retain(|kept, enabled| kept != name || *enabled);
        }
        for &name in &plan.dropped {
            let off = Off::With { cause: plan.left_with[&name], was_enabled: wants.enabled.contains(&name) };
            wants.switch_off(name, off);
        }
        self.may_skip |= change.is_some_and(Change::reads_mode) && !plan.blocked.is_empty();
        Ok(plan)
    }
}

/// The active features that a change takes from the disk again.
pub(super) fn reloaded(change: Option<&Change>, base: &Mode) -> BTreeSet<Name> {
    let reloads = |name: &Name| change.is_some_and(|change| change.reloads(name.as_str()));
    base.features.iter().map(Active::name).filter(reloads).collect()
}
