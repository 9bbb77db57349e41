//! Everything that can refuse a change, done where it cannot touch the world.

mod difference;
mod input_kinds;
mod libraries;
mod outline;
mod progress;
mod stage;
mod units;
mod verify;

use std::collections::BTreeSet;
use std::sync::Arc;

use difference::Difference;
pub(crate) use input_kinds::Panics;
pub(crate) use libraries::compile;
pub use outline::{Outline, OutlinedPack};
use playset_abi::Instance;
use playset_abi::code::hook;
use playset_catalog::{
    Catalog, Diagnostic, Diagnostics, Linked, Overrides, Plan, Request, Severity, SourceId, link, resolve,
};
use playset_core::Name;
pub use progress::Progress;
pub(crate) use stage::{Staged, stage_game};
use units::Staging;

use crate::mode::{Active, Mode, Wants};
use crate::{Change, Host, WorldConfig};

/// A change that is yet to be prepared. It holds no borrow, so [`run`](Self::run) it on any thread.
///
/// ```
/// use playset::{Change, Host, WorldConfig};
///
/// let mut world = Host::builder().experience("lobby", "").build()?.world(WorldConfig::default());
/// let preparation = world.prepare(Change::switch("lobby"));
/// let thread = std::thread::spawn(|| preparation.run());
/// world.tick();
/// world.commit(thread.join().unwrap()?)?;
/// assert_eq!(world.experience().unwrap().name, "lobby");
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[must_use = "nothing happens until it is run and committed"]
pub struct Preparation {
    pub(crate) host: Host,
    pub(crate) config: WorldConfig,
    pub(crate) base: Arc<Mode>,
    pub(crate) panics: Arc<Panics>,
    pub(crate) change: Change,
    pub(crate) overrides: Option<Overrides>,
    pub(crate) progress: Progress,
}

/// A change that has been resolved, loaded and staged. Dropping it leaves no trace.
#[must_use = "nothing happens until it is committed"]
pub struct Prepared {
    pub(crate) base: Arc<Mode>,
    pub(crate) mode: Arc<Mode>,
    /// `None` when failed features are taken out.
    pub(crate) change: Option<Change>,
    /// The instances of the last units of `mode`, which are the new ones.
    pub(crate) incoming: Vec<Option<Instance>>,
    /// Features whose code or definitions are new or gone.
    pub(crate) changed: BTreeSet<Name>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Prepared {
    /// The packs of the mode that it leads to, in activation order.
    pub fn packs(&self) -> impl Iterator<Item = &Arc<playset_catalog::Pack>> {
        self.mode.features.iter().map(|feature| &feature.planned.pack)
    }
}

/// What to resolve, and how to treat what is active.
struct Goal {
    wants: Wants,
    request: Request,
    catalog: Catalog,
    /// Whether parts of the experience may go dormant because a feature is off.
    may_drop: bool,
    warnings: Vec<Diagnostic>,
}

impl Preparation {
    /// A handle to watch or cancel it from another thread.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Uses these blocks and pins in place of the host's, to try them before they are saved.
    pub fn with_overrides(self, overrides: Overrides) -> Self {
        Self { overrides: Some(overrides), ..self }
    }

    /// Reads files, builds, loads and stages. This can take long.
    ///
    /// # Errors
    /// Every reason to refuse the change. The world was never touched.
    pub fn run(self) -> Result<Prepared, Diagnostics> {
        self.progress.report("resolving");
        let goal = self.goal()?;
        let change = self.change.clone();
        self.reach(goal, Some(change))
    }

    /// Takes out what has failed, with what requires it. It reads no file and stages nothing.
    pub(crate) fn contain(
        self,
        features: &[Name],
        actions: &[(SourceId, usize)],
    ) -> Result<Prepared, Diagnostics> {
        let mut wants = self.base.wants.clone();
        wants.enabled.retain(|name| !features.contains(name));
        wants.disabled.extend(features);
        wants.broken.extend(actions);
        let mut request = Request::default();
        (request.cascade, request.overrides) = (true, self.base.overrides.clone());
        let goal =
            Goal { wants, request, catalog: self.base.catalog.clone(), may_drop: true, warnings: Vec::new() };
        self.reach(goal, None)
    }

    fn goal(&self) -> Result<Goal, Diagnostics> {
        let base = &self.base;
        let catalog = if matches!(self.change, Change::Disable { .. }) {
            self.host.catalog()
        } else {
            self.host.rescan()
        };
        let mut warnings = Vec::new();
        let mut request = Request::default();
        request.overrides =
            self.overrides.clone().map_or_else(|| self.host.reread_overrides(), Ok).unwrap_or_else(
                |damage| {
                    warnings.extend(damage.into_iter().map(|fault| fault.with_severity(Severity::Warning)));
                    self.host.overrides()
                },
            );
        let known = |feature: &str| {
            let name = Name::parse(feature).map_err(Diagnostic::error)?;
            let is_known = base.feature(name).is_some() || !catalog.versions(name).is_empty();
            if is_known { Ok(name) } else { Err(catalog.missing_feature(name)) }
        };

        let mut wants = base.wants.clone();
        let mut may_drop = request.overrides.blocks != base.overrides.blocks;
        match &self.change {
            Change::Switch { experience, .. } => {
                wants = Wants {
                    experience: Some(catalog.experience(experience)?),
                    asked_as: experience.clone(),
                    ..Wants::default()
                };
                may_drop = false;
            }
            Change::Enable(feature) | Change::EnableCascade(feature) => {
                let name = known(feature)?;
                wants.disabled.remove(&name);
                wants.enabled.insert(name);
                request.just_enabled = Some(name);
            }
            Change::Disable { feature, cascade } => {
                let name = known(feature)?;
                wants.enabled.remove(&name);
                wants.disabled.insert(name);
                request.cascade = *cascade;
                may_drop |= *cascade;
            }
            Change::Reload(_) | Change::ReloadTogether { .. } => {
                for feature in self.change.reloaded_by_name() {
                    let name = known(feature)?;
                    if base.feature(name).is_none() {
                        let error =
                            Diagnostic::error(format!("`{name}` is not active, so it cannot be reloaded"));
                        return Err(error.help(format!("`enable {name}` loads its newest build")).into());
                    }
                    request.reload.insert(name);
                }
            }
            Change::Refresh | Change::ReloadChanged => {
                request.reload.extend(
                    base.features.iter().map(Active::name).filter(|name| self.change.reloads(name.as_str())),
                );
                wants.experience =
                    wants.experience.map(|_| catalog.experience(&wants.asked_as)).transpose()?;
                may_drop |= !wants.disabled.is_empty();
            }
        }
        let seen = |warning: &&Diagnostic| base.linked.is_some() && base.catalog.warnings().contains(warning);
        warnings.extend(catalog.warnings().iter().filter(|warning| !seen(warning)).cloned());
        Ok(Goal { wants, request, catalog, may_drop, warnings })
    }

    fn reach(self, goal: Goal, change: Option<Change>) -> Result<Prepared, Diagnostics> {
        let Goal { mut wants, mut request, catalog, may_drop, mut warnings } = goal;
        let base = &self.base;
        request.experience.clone_from(&wants.experience);
        (request.enabled, request.disabled) = (wants.enabled.clone(), wants.disabled.clone());
        request.active = base.features.iter().map(|feature| Arc::clone(&feature.planned.pack)).collect();
        request.game = self.host.provided().clone();
        let plan = resolve(&catalog, &request)?;
        wants.enabled.retain(|name| !plan.dropped.contains(name));
        wants.disabled.retain(|name| !plan.revived.contains(name));
        wants.disabled.extend(&plan.dropped);

        let rereads = change.as_ref().is_some_and(Change::reads_mode);
        let may_drop = may_drop || (rereads && !plan.blocked.is_empty());
        let was_dormant = if change.as_ref().is_some_and(|change| change.experience().is_some()) {
            &BTreeSet::new()
        } else {
            &base.dormant
        };
        let linked =
            link(&plan, may_drop || !was_dormant.is_empty()).map_err(|faults| self.advise(faults))?;
        let mut difference = Difference::new(base, &plan, &linked, change.as_ref(), &wants, self.config.role);

        self.progress.start_features(difference.features.len() - difference.kept_features);
        libraries::load(&self.host, &mut difference.features, &self.progress)?;
        let mut staging =
            Staging::new(&self.host, &self.config, &linked, &difference.features, &self.progress);
        staging.prune(&linked);
        if change.is_some() {
            staging.stage(&difference.units, difference.kept_features, &wants.broken, Depth::Code)?;
        } else {
            staging.set_aside(&difference.units, &wants.broken);
        }
        let (staged, dangling) = (staging.staged, staging.dangling);

        let dormant = dangling.iter().map(|(place, _)| place.clone()).collect();
        let newly =
            dangling.into_iter().filter(|(place, _)| !was_dormant.contains(place)).map(|(_, fault)| fault);
        let severity = if may_drop { Severity::Warning } else { Severity::Error };
        let newly: Diagnostics = newly.map(|fault| fault.with_severity(severity)).collect();
        if newly.has_errors() {
            return Err(self.advise(newly));
        }
        warnings.extend(newly);
        if rereads || plan.features.len() > difference.kept_features {
            let fresh: Vec<_> = plan
                .warnings
                .iter()
                .filter(|warning| !catalog.warnings().contains(warning))
                .cloned()
                .collect();
            warnings.extend(fresh);
        }

        let Difference { features, mut units, changed, .. } = difference;
        let mut incoming = Vec::with_capacity(staged.len());
        for Staged { declared, instance } in staged {
            units.push(Arc::new(declared));
            incoming.push(instance);
        }
        verify::declarations(&units, &features)?;
        let input =
            input_kinds::definitions(&self.host, &linked, &features, self.config.tick_rate, &self.panics)?;
        let abilities = playset_abilities::Definitions::new(
            linked.effects.iter().map(|(&name, effect)| (name, (*effect.definition).clone())),
            linked.abilities.iter().map(|(&name, ability)| (name, (*ability.definition).clone())),
            self.config.tick_rate,
        )
        .with_code(units.iter().flat_map(|unit| unit.hooks(hook::ABILITY)).map(|code| code.name));
        self.progress.check()?;

        let (overrides, linked) = (request.overrides, Some(linked));
        let mode =
            Arc::new(Mode { wants, catalog, overrides, features, units, dormant, linked, input, abilities });
        Ok(Prepared { base: self.base, mode, change, incoming, changed, warnings })
    }

    /// Names that dangle after a disable were fine before it, so the disable is the cause.
    fn advise(&self, faults: Diagnostics) -> Diagnostics {
        let Change::Disable { feature, cascade: false } = &self.change else { return faults };
        let advised = faults.into_iter().map(|mut fault| {
            fault.message = format!(
                "`{feature}` cannot be disabled while the mode uses it: without it, {}",
                fault.message
            );
            fault.help(format!("`disable {feature} --cascade` takes this out too"))
        });
        advised.collect()
    }
}

/// How far a rehearsal goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Only the actions whose code is the game's.
    Files,
    /// Every pack's code too.
    Code,
}

/// Loads and stages a plan for no world, and drops the result.
pub(crate) fn rehearse(
    host: &Host,
    plan: &Plan,
    linked: &Linked,
    depth: Depth,
    progress: &Progress,
) -> Result<(), Diagnostics> {
    let config = WorldConfig::default();
    let mut features: Vec<_> = plan
        .features
        .iter()
        .map(|planned| Active { planned: planned.clone(), entry: None, inert: false })
        .collect();
    let unloadable =
        if depth == Depth::Code { libraries::load(host, &mut features, progress).err() } else { None };
    let mut staging = Staging::new(host, &config, linked, &features, progress);
    let staged = staging.stage(&[], 0, &[], if unloadable.is_some() { Depth::Files } else { depth });
    let dangling = staging.dangling.into_iter().filter(|_| plan.blocked.is_empty()).map(|(_, fault)| fault);
    unloadable.into_iter().chain(staged.err()).flatten().chain(dangling).collect::<Diagnostics>().or(())?;
    if depth == Depth::Code {
        let game = host
            .0
            .features
            .iter()
            .filter_map(|(name, feature)| stage_game(name, feature, &config, host.root()).ok());
        let units: Vec<_> = game.chain(staging.staged).map(|staged| Arc::new(staged.declared)).collect();
        verify::declarations(&units, &features)?;
        input_kinds::definitions(host, linked, &features, config.tick_rate, &Arc::default())?;
    }
    Ok(())
}
