//! Features that are blocked or disabled, and those that go with them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use playset_core::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Chosen, Problem};
use crate::diagnostic::listed;
use crate::{Diagnostic, Diagnostics, Origin, Pack, Plan};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Blocked(Name),
    Disabled(Name),
}

impl Cause {
    fn name(self) -> Name {
        let (Self::Blocked(name) | Self::Disabled(name)) = self;
        name
    }
}

struct Gone {
    cause: Cause,
    /// The pack that the name would have had.
    pack: Option<Arc<Pack>>,
    /// Where that pack requires what is off.
    through: Option<Origin>,
}

pub(super) struct Off<'a> {
    problem: &'a Problem<'a>,
    gone: FxHashMap<Name, Gone>,
    revived: BTreeSet<Name>,
}

/// For each name, the packs that cannot do without it, and where they say so.
type Users<'a> = FxHashMap<Name, Vec<(&'a Arc<Pack>, &'a Origin)>>;

impl<'a> Off<'a> {
    /// Starts with the names that are off themselves, and those whose every version requires one. These
    /// never enter the search, so whatever else is wrong with them stops nothing.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let request = problem.request;
        let mut off = Self { problem, gone: FxHashMap::default(), revived: BTreeSet::new() };
        if request.disabled.is_empty() && request.overrides.blocks.is_empty() {
            return off;
        }
        let needed = off.closure(request.just_enabled.map(|name| (name, ())));
        off.revived = needed.into_keys().filter(|name| request.disabled.contains(name)).collect();

        let mut users = Users::default();
        let mut left = FxHashMap::<Name, usize>::default();
        for pack in problem.candidates.values().flatten().filter(|pack| problem.pin_allows(pack)) {
            *left.entry(pack.name).or_default() += 1;
            pack.required().for_each(|d| users.entry(d.name).or_default().push((pack, &d.origin)));
        }
        let mut hit = FxHashSet::default();
        let blocked = request.overrides.blocks.iter().map(|name| Cause::Blocked(*name));
        let disabled = request.disabled.difference(&off.revived).map(|name| Cause::Disabled(*name));
        // Blocks go first: what a block has taken out is no reason to refuse a `disable`.
        for causes in [Vec::from_iter(blocked), Vec::from_iter(disabled)] {
            for &cause in &causes {
                let pack = problem.preferred(cause.name()).cloned();
                off.gone.entry(cause.name()).or_insert(Gone { cause, pack, through: None });
            }
            off.follow(causes.iter().map(|cause| cause.name()).collect(), &users, |pack| {
                let left = left.entry(pack.name).or_default();
                *left -= usize::from(hit.insert(Arc::as_ptr(pack)));
                *left == 0
            });
        }
        off
    }

    pub fn has(&self, name: Name) -> bool {
        self.gone.contains_key(&name)
    }

    /// Whether this version requires what a block has taken out.
    pub fn blocks_dependency_of(&self, pack: &Pack) -> bool {
        pack.required()
            .filter_map(|d| self.gone.get(&d.name))
            .any(|gone| matches!(gone.cause, Cause::Blocked(_)))
    }

    /// Adds the chosen packs that cannot do without something that is off. Says whether there were any.
    pub fn spread(&mut self, chosen: &Chosen) -> bool {
        let before = self.gone.len();
        if before == 0 {
            return false;
        }
        let mut providers = FxHashMap::default();
        for (name, blame) in self.absent() {
            let services = self.pack(name).into_iter().flat_map(|pack| pack.provides.services.keys());
            providers
                .extend(services.filter(|_| !chosen.contains_key(&name)).map(|service| (*service, blame)));
        }
        for pack in chosen.values() {
            providers.extend(pack.provides.services.keys().map(|service| (*service, pack.name)));
        }
        providers.retain(|service, _| !self.problem.request.game.services.contains_key(service));
        let mut users = Users::default();
        for pack in chosen.values() {
            let uses = pack.uses.iter().filter(|service| !service.optional);
            let served = uses.filter_map(|service| Some((*providers.get(&service.name)?, &service.origin)));
            for (name, origin) in pack.required().map(|d| (d.name, &d.origin)).chain(served) {
                users.entry(name).or_default().push((pack, origin));
            }
        }
        let mut seeds = Vec::from_iter(self.gone.iter().map(|(name, gone)| (gone.cause, *name)));
        seeds.sort();
        for seeds in seeds.chunk_by(|a, b| a.0 == b.0) {
            self.follow(seeds.iter().map(|(_, name)| *name).collect(), &users, |_| true);
        }
        self.gone.len() > before
    }

    fn follow(
        &mut self,
        mut next: VecDeque<Name>,
        users: &Users<'_>,
        mut goes: impl FnMut(&Arc<Pack>) -> bool,
    ) {
        while let Some(name) = next.pop_front() {
            let cause = self.gone[&name].cause;
            for &(pack, origin) in users.get(&name).into_iter().flatten() {
                if !self.has(pack.name) && goes(pack) {
                    let gone = Gone { cause, pack: Some(pack.clone()), through: Some(origin.clone()) };
                    self.gone.insert(pack.name, gone);
                    next.push_back(pack.name);
                }
            }
        }
    }

    fn pack(&self, name: Name) -> Option<&Arc<Pack>> {
        self.gone.get(&name).map_or_else(|| self.problem.preferred(name), |gone| gone.pack.as_ref())
    }

    /// These names and all that they require, each with the mark of the start that led to it.
    fn closure<T: Copy>(&self, starts: impl IntoIterator<Item = (Name, T)>) -> BTreeMap<Name, T> {
        let mut next = VecDeque::from_iter(starts);
        let mut all = BTreeMap::new();
        while let Some((name, mark)) = next.pop_front() {
            all.entry(name).or_insert_with(|| {
                next.extend(
                    self.pack(name).into_iter().flat_map(|pack| pack.required()).map(|d| (d.name, mark)),
                );
                mark
            });
        }
        all
    }

    /// The names that would be in the world if nothing were off, each with the name that it left with.
    fn absent(&self) -> BTreeMap<Name, Name> {
        let asked = self.problem.roots.iter().map(|root| root.name);
        let starts =
            asked.chain(self.problem.request.disabled.iter().copied()).filter(|name| self.has(*name));
        self.closure(starts.map(|name| (name, name)))
    }

    /// Lists in the plan what was left out, or refuses to leave it out.
    pub fn report(&self, plan: &mut Plan) -> Result<(), Diagnostics> {
        let request = self.problem.request;
        plan.revived = self.revived.iter().copied().collect();
        plan.absent = self.absent().into_keys().filter_map(|name| self.pack(name).cloned()).collect();
        let roots = self.problem.roots.iter().map(|root| root.name);
        let mut next =
            Vec::from_iter(roots.filter(|name| !request.disabled.contains(name)).chain(request.just_enabled));
        let mut groups = BTreeMap::<Cause, BTreeSet<Name>>::new();
        while let Some(name) = next.pop() {
            let Some(gone) = self.gone.get(&name) else { continue };
            if groups.entry(gone.cause).or_default().insert(name) && gone.through.is_some() {
                next.extend(gone.pack.iter().flat_map(|pack| pack.required()).map(|d| d.name));
            }
        }
        let mut errors = Diagnostics::new();
        for (cause, mut dependants) in groups {
            let name = cause.name();
            let enabled = request.just_enabled.filter(|enabled| dependants.contains(enabled));
            dependants.remove(&name);
            plan.left_with.extend(dependants.iter().map(|&dependant| (dependant, name)));
            let names = listed(&dependants);
            let places = |diagnostic: Diagnostic| {
                dependants.iter().take(5).fold(diagnostic, |diagnostic, dependant| {
                    diagnostic
                        .at_known(self.gone[dependant].through.as_ref(), format!("`{dependant}` needs this"))
                })
            };
            let unblock = format!("run `unblock {name}` to have it back");
            match (cause, enabled) {
                (Cause::Blocked(_), Some(enabled)) if enabled == name => {
                    errors.push(
                        Diagnostic::error(format!("cannot enable `{name}`: it is blocked")).help(unblock),
                    );
                }
                (Cause::Blocked(_), Some(enabled)) => {
                    let message =
                        format!("cannot enable `{enabled}`: it requires `{name}`, which is blocked");
                    errors.push(places(Diagnostic::error(message)).help(unblock));
                }
                (Cause::Blocked(_), None) => {
                    let also = if names.is_empty() { names } else { format!(", along with {names}") };
                    let message = format!("`{name}` is blocked, so it is left out{also}");
                    plan.warnings.push(places(Diagnostic::warning(message)).help(unblock));
                    plan.blocked.extend(dependants.iter().chain([&name]));
                }
                (Cause::Disabled(_), Some(enabled)) => {
                    let message =
                        format!("cannot enable `{enabled}`: it requires `{name}`, which is disabled");
                    errors
                        .push(places(Diagnostic::error(message)).help(format!("run `enable {name}` first")));
                }
                (Cause::Disabled(_), None) if request.cascade || names.is_empty() => {
                    plan.dropped.extend(&dependants)
                }
                (Cause::Disabled(_), None) => errors.push(
                    places(Diagnostic::error(format!("cannot disable `{name}`: it is required by {names}")))
                        .help(format!("run `disable {name} --cascade` to take those out too")),
                ),
            }
        }
        plan.blocked.sort();
        plan.dropped.sort();
        errors.or(())
    }
}
