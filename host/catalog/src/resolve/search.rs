//! Chooses one version for each required name.
//!
//! The answer is the one that plain backtracking would find first: names in alphabetical order as they
//! become required, and each name's packs in order of preference. Two things make it fast, and skip
//! only branches that hold no answer. A dead end jumps back to the latest choice that it depends on.
//! And the choices that it depends on are remembered, so that they are never tried together again.

use std::collections::BTreeSet;
use std::sync::Arc;

use playset_core::Name;
use rustc_hash::FxHashMap;
use semver::Version;

use super::{Chosen, Off, Problem};
use crate::pack::accepts;
use crate::{Pack, Requirement};

/// How much work the search may do. Choosing versions is NP-complete, so some input would take for ever.
const BUDGET: usize = 10_000_000;

/// How many facts an explanation keeps.
const FACTS: usize = 12;

/// Something in the files that rules a pack out.
#[derive(Clone, Copy)]
pub(super) enum Fact<'a> {
    /// The root with this index accepts only some versions.
    Root(usize),
    Pin(Name),
    Needs(&'a Pack, &'a Requirement),
    /// The pack requires something that is not installed.
    Missing(&'a Pack),
    Conflict(&'a Pack, &'a Requirement, &'a Pack),
    Slot(Name, &'a Pack, &'a Pack),
}

impl PartialEq for Fact<'_> {
    fn eq(&self, other: &Self) -> bool {
        use std::ptr::eq;
        match (*self, *other) {
            (Self::Root(a), Self::Root(b)) => a == b,
            (Self::Pin(a), Self::Pin(b)) => a == b,
            (Self::Needs(_, a), Self::Needs(_, b)) | (Self::Conflict(_, a, _), Self::Conflict(_, b, _)) => {
                eq(a, b)
            }
            (Self::Missing(a), Self::Missing(b)) => eq(a, b),
            (Self::Slot(s, a, b), Self::Slot(t, c, d)) => (s, a.name, b.name) == (t, c.name, d.name),
            _ => false,
        }
    }
}

pub(super) enum Failure<'a> {
    Impossible(Vec<Fact<'a>>),
    /// The budget ran out while this name was being decided.
    TooHard(Name),
}

/// Candidates that cannot all be chosen, and why.
#[derive(Clone, Default)]
struct DeadEnd<'a> {
    choices: BTreeSet<usize>,
    facts: Vec<Fact<'a>>,
}

impl<'a> DeadEnd<'a> {
    fn add(&mut self, choices: impl IntoIterator<Item = usize>, facts: &[Fact<'a>]) {
        self.choices.extend(choices);
        for fact in facts {
            if self.facts.len() < FACTS && !self.facts.contains(fact) {
                self.facts.push(*fact);
            }
        }
    }
}

struct Candidate<'a> {
    pack: &'a Arc<Pack>,
    feature: usize,
    /// The earliest choice that rules it out (none, if the request itself does), and how.
    excluded: Option<(Option<usize>, Fact<'a>)>,
    /// Its position among the choices, while it is one.
    level: Option<usize>,
    dead_ends: Vec<usize>,
}

/// A name. Their indices are in alphabetical order.
struct Feature {
    name: Name,
    candidates: std::ops::Range<usize>,
    /// Whether it is required, and by which earliest choice (none, for a root).
    required: Option<Option<usize>>,
    chosen: Option<usize>,
}

enum Undo {
    Chose(usize),
    Excluded(usize),
    Required(usize),
}

#[derive(Default)]
struct Search<'a> {
    index: FxHashMap<Name, usize>,
    features: Vec<Feature>,
    candidates: Vec<Candidate<'a>>,
    pending: BTreeSet<usize>,
    slots: FxHashMap<Name, usize>,
    trail: Vec<Undo>,
    dead_ends: Vec<DeadEnd<'a>>,
    work: usize,
}

pub(super) fn choose<'a>(problem: &'a Problem<'_>, off: &Off<'_>) -> Result<Chosen, Failure<'a>> {
    let mut search = Search::new(problem, off);
    let mut urgent = None;
    while let Some(feature) = urgent.take().or_else(|| search.pending.first().copied()) {
        if search.work > BUDGET {
            return Err(Failure::TooHard(search.features[feature].name));
        }
        match search.pick(feature) {
            Ok(candidate) => urgent = search.take(candidate),
            Err(dead_end) => search.retreat(dead_end)?,
        }
    }
    let chosen = search.features.iter().filter_map(|feature| feature.chosen);
    Ok(chosen.map(|at| search.candidates[at].pack).map(|pack| (pack.name, pack.clone())).collect())
}

/// A conflict also covers the pre-releases of the versions that it names.
fn clashes(conflict: &Requirement, version: &Version) -> bool {
    conflict.accepts(version) || conflict.accepts(&Version::new(version.major, version.minor, version.patch))
}

/// The ways in which a pack may rule out packs of other names: the entry, and whether it is a conflict.
fn limits(pack: &Pack) -> impl Iterator<Item = (&Requirement, bool)> {
    let all = pack.dependencies.iter().map(|d| (d, false)).chain(pack.conflicts.iter().map(|c| (c, true)));
    all.filter(|(limit, _)| limit.name != pack.name)
}

fn broken<'a>(
    pack: &'a Pack,
    (limit, conflict): (&'a Requirement, bool),
    other: &'a Pack,
) -> Option<Fact<'a>> {
    if conflict {
        clashes(limit, &other.version).then_some(Fact::Conflict(pack, limit, other))
    } else {
        (!limit.accepts(&other.version)).then_some(Fact::Needs(pack, limit))
    }
}

impl<'a> Search<'a> {
    /// Names that are off are left out, so that to require one is no obstacle here. A version that a
    /// block would take out is tried last.
    fn new(problem: &'a Problem<'_>, off: &Off<'_>) -> Self {
        let mut search = Self::default();
        for (&name, packs) in problem.candidates.iter().filter(|(name, _)| !off.has(**name)) {
            let (feature, start) = (search.features.len(), search.candidates.len());
            let mut packs = Vec::from_iter(packs);
            packs.sort_by_key(|pack| off.blocks_dependency_of(pack));
            for pack in packs {
                let excluded = if !problem.pin_allows(pack) {
                    Some((None, Fact::Pin(name)))
                } else {
                    let missing = |d: &Requirement| !off.has(d.name) && problem.packs(d.name).is_empty();
                    pack.required().any(missing).then_some((None, Fact::Missing(pack)))
                };
                search.candidates.push(Candidate {
                    pack,
                    feature,
                    excluded,
                    level: None,
                    dead_ends: Vec::new(),
                });
            }
            let candidates = start..search.candidates.len();
            search.features.push(Feature { name, candidates, required: None, chosen: None });
            search.index.insert(name, feature);
        }
        for (at, root) in problem.roots.iter().enumerate() {
            let Some(&feature) = search.index.get(&root.name) else { continue };
            search.features[feature].required = Some(None);
            search.pending.insert(feature);
            for candidate in &mut search.candidates[search.features[feature].candidates.clone()] {
                if !accepts(&root.version, &candidate.pack.version) {
                    candidate.excluded = Some((None, Fact::Root(at)));
                }
            }
        }
        search.apply_certain_limits();
        search
    }

    /// A root with one candidate is in every answer, so what it rules out need not be found by trial.
    fn apply_certain_limits(&mut self) {
        for &root in &self.pending {
            let all = &self.candidates[self.features[root].candidates.clone()];
            let mut left = all.iter().filter(|candidate| candidate.excluded.is_none());
            let (Some(&Candidate { pack, .. }), None) = (left.next(), left.next()) else { continue };
            for limit in limits(pack) {
                let Some(&target) = self.index.get(&limit.0.name) else { continue };
                for other in &mut self.candidates[self.features[target].candidates.clone()] {
                    other.excluded =
                        other.excluded.or_else(|| Some((None, broken(pack, limit, other.pack)?)));
                }
            }
        }
    }

    /// The most preferred candidate that the choices so far allow.
    fn pick(&mut self, feature: usize) -> Result<usize, DeadEnd<'a>> {
        let mut dead_end = DeadEnd::default();
        let candidates = self.features[feature].candidates.clone();
        for at in candidates {
            self.work +=
                1 + self.candidates[at].dead_ends.len() + self.candidates[at].pack.dependencies.len();
            if !self.ruled_out(at, &mut dead_end) {
                return Ok(at);
            }
        }
        dead_end.choices.extend(self.features[feature].required.flatten());
        Err(dead_end)
    }

    /// If the candidate cannot be chosen now, adds why to `dead_end`.
    fn ruled_out(&self, at: usize, dead_end: &mut DeadEnd<'a>) -> bool {
        let Candidate { pack, excluded, dead_ends, .. } = &self.candidates[at];
        let pack: &'a Pack = pack;
        let against_chosen = || {
            limits(pack).find_map(|limit| {
                let other = self.features[*self.index.get(&limit.0.name)?].chosen?;
                Some((Some(other), broken(pack, limit, self.candidates[other].pack)?))
            })
        };
        let slot_taken = || {
            pack.exclusive.iter().find_map(|slot| {
                let &holder = self.slots.get(slot)?;
                Some((Some(holder), Fact::Slot(*slot, self.candidates[holder].pack, pack)))
            })
        };
        if let Some((choice, fact)) = excluded.or_else(against_chosen).or_else(slot_taken) {
            dead_end.add(choice, &[fact]);
            return true;
        }
        let holds = |known: &&DeadEnd<'a>| {
            known.choices.iter().all(|&choice| choice == at || self.candidates[choice].level.is_some())
        };
        let known = dead_ends.iter().map(|&known| &self.dead_ends[known]).find(holds);
        if let Some(known) = known {
            dead_end.add(known.choices.iter().copied().filter(|&choice| choice != at), &known.facts);
        }
        known.is_some()
    }

    /// Makes a choice. Gives a required name that it leaves with no candidate, so that this fails at once.
    fn take(&mut self, at: usize) -> Option<usize> {
        let Candidate { pack, feature, .. } = self.candidates[at];
        self.candidates[at].level = Some(self.trail.len());
        self.features[feature].chosen = Some(at);
        self.pending.remove(&feature);
        self.slots.extend(pack.exclusive.iter().map(|slot| (*slot, at)));
        self.trail.push(Undo::Chose(at));
        let mut hopeless = None;
        for limit @ (entry, conflict) in limits(pack) {
            let Some(&target) = self.index.get(&entry.name) else { continue };
            let Feature { candidates, required, chosen: None, .. } = &mut self.features[target] else {
                continue;
            };
            if !conflict && !entry.optional && required.is_none() {
                *required = Some(Some(at));
                self.pending.insert(target);
                self.trail.push(Undo::Required(target));
            }
            let mut any_left = false;
            for other in candidates.clone() {
                let candidate = &mut self.candidates[other];
                if candidate.excluded.is_none()
                    && let Some(fact) = broken(pack, limit, candidate.pack)
                {
                    candidate.excluded = Some((Some(at), fact));
                    self.trail.push(Undo::Excluded(other));
                }
                any_left |= candidate.excluded.is_none();
            }
            if required.is_some() && !any_left {
                hopeless = hopeless.or(Some(target));
            }
        }
        hopeless
    }

    /// Remembers a dead end, and takes back the latest of its choices with all that came after.
    fn retreat(&mut self, dead_end: DeadEnd<'a>) -> Result<(), Failure<'a>> {
        let Some(level) = dead_end.choices.iter().filter_map(|&choice| self.candidates[choice].level).max()
        else {
            return Err(Failure::Impossible(dead_end.facts));
        };
        for undo in self.trail.drain(level..).rev() {
            match undo {
                Undo::Excluded(at) => self.candidates[at].excluded = None,
                Undo::Required(feature) => {
                    self.features[feature].required = None;
                    self.pending.remove(&feature);
                }
                Undo::Chose(at) => {
                    let candidate = &mut self.candidates[at];
                    candidate.level = None;
                    self.features[candidate.feature].chosen = None;
                    self.pending.insert(candidate.feature);
                    for slot in &candidate.pack.exclusive {
                        self.slots.remove(slot);
                    }
                }
            }
        }
        for &choice in &dead_end.choices {
            self.candidates[choice].dead_ends.push(self.dead_ends.len());
        }
        // Counted dearly, so that the budget also bounds the memory.
        self.work += 100 + dead_end.choices.len();
        self.dead_ends.push(dead_end);
        Ok(())
    }
}
