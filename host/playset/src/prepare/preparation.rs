//! The steps from a change to a mode that is ready to commit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset_abi::Instance;
use playset_abi::code::hook;
use playset_catalog::{Diagnostic, Diagnostics, Linked, Overrides, Severity, SourceId, link};
use playset_core::{Name, TickRate};
use rustc_hash::FxHashMap;

use super::difference::{Comparison, Difference, Unchanged};
use super::goal::Goal;
use super::input_kinds::{self, Panics};
use super::stage::Staged;
use super::units::{Depth, Staging};
use super::{libraries, verify};
use crate::mode::{Declared, Identity, Mode, Wants};
use crate::{Change, Host, Progress, StopCause, WorldConfig};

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
    pub(super) host: Host,
    pub(super) config: WorldConfig,
    pub(crate) base: Arc<Mode>,
    panics: Arc<Panics>,
    pub(super) change: Change,
    overrides: Option<Overrides>,
    unchanged: Unchanged,
    progress: Progress,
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
    /// For those of them that stop because of another feature: which, and why.
    pub(crate) causes: BTreeMap<Name, StopCause>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Whether the world has said already that it is loading.
    pub(crate) is_announced: bool,
    /// What a load puts into the world.
    pub(crate) save: Option<Box<crate::save::Body>>,
}

impl Prepared {
    /// How many units of the new mode, from its first on, run already.
    pub(crate) fn kept_units(&self) -> usize {
        self.mode.units.len() - self.incoming.len()
    }

    /// The packs of the mode that it leads to, in activation order.
    pub fn packs(&self) -> impl Iterator<Item = &Arc<playset_catalog::Pack>> {
        self.mode.features.iter().map(|feature| &feature.planned.pack)
    }
}

impl Preparation {
    pub(crate) fn new(
        host: Host,
        config: WorldConfig,
        base: Arc<Mode>,
        panics: Arc<Panics>,
        change: Change,
    ) -> Self {
        let (unchanged, progress) = (Unchanged::Keep, Progress::default());
        Self { host, config, base, panics, change, overrides: None, unchanged, progress }
    }

    /// A handle to watch or cancel it from another thread.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Uses these blocks and pins in place of the host's, to try them before they are saved.
    pub fn with_overrides(self, overrides: Overrides) -> Self {
        Self { overrides: Some(overrides), ..self }
    }

    /// Treats the packs that a reload names as new builds, whether they have changed or not. It is for tests.
    #[doc(hidden)]
    pub fn as_new_builds(self) -> Self {
        Self { unchanged: Unchanged::Restart, ..self }
    }

    /// Reads files, builds, loads and stages. This can take long.
    ///
    /// # Errors
    /// Every reason to refuse the change. The world was never touched.
    pub fn run(mut self) -> Result<Prepared, Diagnostics> {
        self.progress.report("resolving");
        let goal = Goal::of(&self.change, &self.base, &self.host, self.overrides.take());
        let prepared = goal.and_then(|goal| match &self.change {
            Change::Load(load) => self.resume(load, goal),
            change => self.reach(goal, Some(change)),
        });
        prepared.map_err(|faults| self.name_feature(faults))
    }

    /// An error that is in no pack's files is about the one installed feature that the change names.
    fn name_feature(&self, faults: Diagnostics) -> Diagnostics {
        let named = self.change.feature().and_then(Name::find);
        match named.filter(|&name| !self.host.catalog().versions(name).is_empty()) {
            Some(name) => faults.into_iter().map(|fault| fault.about(name)).collect(),
            None => faults,
        }
    }

    /// Takes out what has failed, with what requires it. It reads no file and stages nothing.
    pub(crate) fn contain(
        self,
        features: &[Name],
        actions: &[(SourceId, usize)],
    ) -> Result<Prepared, Diagnostics> {
        self.reach(Goal::without(&self.base, features, actions), None)
    }

    /// Goes to the mode that has nothing. It reads no file and stages nothing.
    pub(crate) fn unload(self) -> Result<Prepared, Diagnostics> {
        let mut goal = Goal::new(Wants::default(), self.base.catalog.clone());
        goal.request.overrides = self.base.overrides.clone();
        self.reach(goal, Some(&self.change))
    }

    pub(super) fn reach(&self, mut goal: Goal, change: Option<&Change>) -> Result<Prepared, Diagnostics> {
        let (base, rate) = (&*self.base, self.config.tick_rate);
        let plan = goal.resolve(change, base, self.host.provided())?;
        let switches = change.is_some_and(Change::enters_mode);
        let was_skipped = if switches { &BTreeSet::new() } else { &base.skipped };
        let linked =
            link(&plan, goal.may_skip || !was_skipped.is_empty()).map_err(|faults| self.advise(faults))?;

        let comparison = Comparison::new(base, change, self.unchanged);
        let from_disk = plan.features.iter().filter(|it| comparison.carried(it).is_none());
        goal.catalog.verify_locked(from_disk.map(|it| &it.pack))?;
        self.progress
            .start_features(plan.features.iter().filter(|it| comparison.carried(it).is_none()).count());
        let mut features =
            Vec::from_iter(plan.features.iter().map(|it| comparison.feature(it, self.config.role)));
        libraries::load(&self.host, &mut features, &self.progress)?;
        let Difference { features, kept_features, mut units, changed, causes } =
            comparison.finish(features, &plan, &linked, &goal.wants);

        let mut staging = Staging::new(&self.host, &self.config, &linked, &features, &self.progress);
        staging.prune(&linked);
        match change {
            Some(_) => staging.stage(&units, kept_features, &goal.wants.broken, Depth::Code)?,
            None => staging.set_aside(&units, &goal.wants.broken),
        }
        let (staged, dangling) = (staging.staged, staging.dangling);
        let skipped = self.skip(dangling, was_skipped, &mut goal)?;
        if change.is_some_and(Change::reads_mode) || features.len() > kept_features {
            goal.warnings
                .extend(plan.warnings.into_iter().filter(|it| !goal.catalog.warnings().contains(it)));
        }

        let mut incoming = Vec::with_capacity(staged.len());
        for Staged { declared, instance } in staged {
            units.push(Arc::new(declared));
            incoming.push(instance);
        }
        verify::declarations(&units, &features)?;
        let input = input_kinds::definitions(&self.host, &linked, &features, rate, &self.panics)?;
        let input = input.succeeding(&self.base.input);
        let icons = super::icons::find(&linked, &features, self.host.root())?;
        self.progress.check()?;

        let Goal { wants, request, catalog, warnings, .. } = goal;
        let mode = Arc::new(Mode {
            wants,
            catalog,
            overrides: request.overrides,
            features,
            ranks: ranks(&units, &linked),
            abilities: ability_definitions(&units, &linked, rate),
            units,
            skipped,
            linked: Some(linked),
            icons,
            input,
        });
        Ok(Prepared {
            base: Arc::clone(&self.base),
            mode,
            change: change.cloned(),
            incoming,
            changed,
            causes,
            warnings,
            is_announced: false,
            save: None,
        })
    }

    /// Gives the places of what dangles. What does so for the first time is a warning, or refuses the change.
    fn skip(
        &self,
        dangling: Vec<(String, Diagnostic)>,
        was_skipped: &BTreeSet<String>,
        goal: &mut Goal,
    ) -> Result<BTreeSet<String>, Diagnostics> {
        let skipped = dangling.iter().map(|(place, _)| place.clone()).collect();
        let new =
            dangling.into_iter().filter(|(place, _)| !was_skipped.contains(place)).map(|(_, fault)| fault);
        if goal.may_skip {
            goal.warnings.extend(new.map(as_left_out));
        } else {
            let errors: Diagnostics = new.map(|fault| fault.with_severity(Severity::Error)).collect();
            errors.or(()).map_err(|errors| self.advise(errors))?;
        }
        Ok(skipped)
    }

    /// Names that dangle after a disable were fine before it, so the disable is the cause.
    fn advise(&self, faults: Diagnostics) -> Diagnostics {
        let Change::Disable { feature, cascade: false } = self.change.unkept() else { return faults };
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

/// The error of an action that lacks a definition, as the warning that the mode goes on without the action.
fn as_left_out(mut fault: Diagnostic) -> Diagnostic {
    if fault.is_error() {
        (fault.message, fault.help) = (format!("{}, so the action is left out", fault.message), None);
    }
    fault.with_severity(Severity::Warning)
}

fn ability_definitions(
    units: &[Arc<Declared>],
    linked: &Linked,
    rate: TickRate,
) -> playset_abilities::Definitions {
    let effects = linked.effects.iter().map(|(&name, effect)| (name, (*effect.definition).clone()));
    let abilities = linked.abilities.iter().map(|(&name, ability)| (name, (*ability.definition).clone()));
    let with_code = units.iter().flat_map(|unit| unit.hooks(hook::ABILITY)).map(|code| code.name);
    playset_abilities::Definitions::new(effects, abilities, rate).with_code(with_code)
}

/// The place of each unit in the order in which a fresh load would start them.
pub(super) fn ranks(units: &[Arc<Declared>], linked: &Linked) -> Vec<u32> {
    let files: FxHashMap<SourceId, usize> = linked.sources.iter().map(|source| source.id).zip(0..).collect();
    let mut order = Vec::from_iter(0..units.len());
    order.sort_by_cached_key(|&at| {
        let identity = &units[at].identity;
        let action = if let Identity::Action { index, .. } = *identity { Some(index) } else { None };
        (identity.source().and_then(|source| files.get(&source)), action)
    });
    let mut ranks = vec![0; units.len()];
    for (rank, at) in (0..).zip(order) {
        ranks[at] = rank;
    }
    ranks
}
