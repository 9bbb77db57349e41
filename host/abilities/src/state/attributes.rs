//! Base values, limits, and the current values that are computed from them.

use playset_core::{Cause, CauseKind, Name};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::State;
use crate::definition::cycles;
use crate::outbox::Outbox;
use crate::{
    AttributeChange, AttributeDefinition, Error, Limit, Notice, Op, Outcome, Owner, Proposed, Result,
    SavedAttribute, Task,
};

/// What a change uses comes first, to lie in as few cache lines as it can.
#[repr(C)]
pub(crate) struct Attribute {
    pub name: Name,
    pub base: f64,
    /// Not a number until it is first computed.
    pub current: f64,
    /// The current value as it was last told, which differs only during a change.
    told: f64,
    /// The lower and upper limit of the first grant, where they are numbers.
    bounds: [f64; 2],
    /// The places of the attributes that those limits follow, or [`FIXED`].
    follows: [u32; 2],
    /// Whether play has ever changed its base.
    pub played: bool,
    /// The one that counts is first, and the rest are oldest first.
    pub grants: SmallVec<[(Owner, AttributeDefinition); 1]>,
}

/// The place of no attribute.
const FIXED: u32 = u32::MAX;
const UNBOUNDED: [f64; 2] = [f64::MIN, f64::MAX];

pub(crate) struct LastingModifier {
    /// That of its effect.
    pub rank: u32,
    /// That of its effect's latest application.
    pub age: u64,
    pub attribute: Name,
    pub op: Op,
    /// With all stacks counted in.
    pub value: f64,
    /// Its effect and its place there, if only the strongest application counts.
    pub rivalry: Option<(Name, u32)>,
}

const SET_UP: Cause = Cause::NONE.of_kind(CauseKind::Lasting);

/// Keeps an overflow from becoming infinite, and then not a number.
#[inline]
pub(crate) fn finite(value: f64) -> f64 {
    value.clamp(f64::MIN, f64::MAX)
}

impl State {
    #[inline]
    pub fn find_attribute(&self, name: Name) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.name == name)
    }

    pub fn current(&self, name: Name) -> Option<f64> {
        self.find_attribute(name).map(|at| self.attributes[at].current)
    }

    /// Every owner's limits count, not only those in force, so that no revocation can close a cycle.
    pub fn check_attributes(&self, new: &[AttributeDefinition]) -> Result<()> {
        for it in new {
            let bad = |limit| matches!(limit, Some(Limit::Fixed(number)) if !f64::is_finite(number));
            if !it.value.is_finite() || bad(it.min) || bad(it.max) {
                return Err(Error::NotFinite(it.name));
            }
        }
        let old = self.attributes.iter().flat_map(|attribute| &attribute.grants).map(|(_, grant)| grant);
        let links = new.iter().chain(old).flat_map(|it| it.follows().map(|limit| (it.name, limit)));
        let mut links: Vec<(Name, Name)> = links.collect();
        links.sort_unstable();
        let onward = |at: usize| {
            let first = links.partition_point(|link| link.0 < links[at].1);
            (first..links.len()).take_while(|&next| links[next].0 == links[at].1).collect()
        };
        match cycles(links.len(), onward).first() {
            Some(cycle) => Err(Error::LimitCycle(cycle.iter().map(|&at| links[at].0).collect())),
            None => Ok(()),
        }
    }

    /// They must have passed [`Self::check_attributes`].
    pub fn grant_attributes(&mut self, new: &[AttributeDefinition], owner: Owner, out: &mut Outbox) {
        if self.attributes.is_empty() {
            self.attributes.reserve_exact(new.len());
        }
        for &grant in new {
            match self.find_attribute(grant.name) {
                Some(at) => self.attributes[at].grants.push((owner, grant)),
                None => self.attributes.push(Attribute {
                    name: grant.name,
                    base: grant.value,
                    current: f64::NAN,
                    told: f64::NAN,
                    played: false,
                    bounds: UNBOUNDED,
                    follows: [FIXED; 2],
                    grants: smallvec![(owner, grant)],
                }),
            }
        }
        self.arrange(out);
    }

    /// Takes back this owner's newest grant of each, and says whether there was any.
    pub fn revoke_attributes(
        &mut self,
        names: impl IntoIterator<Item = Name>,
        owner: Owner,
        out: &mut Outbox,
    ) -> bool {
        let mut any = false;
        for name in names {
            let Some(at) = self.find_attribute(name) else { continue };
            let grants = &mut self.attributes[at].grants;
            any |= grants.iter().rposition(|grant| grant.0 == owner).map(|at| grants.remove(at)).is_some();
        }
        self.attributes.retain(|attribute| !attribute.grants.is_empty());
        self.arrange(out);
        any
    }

    /// Takes the limits off these grants of an owner, so that they close no cycle with those of its successor.
    pub fn drop_limits(&mut self, granted: &[AttributeDefinition], owner: Owner) {
        for grant in granted.iter().filter(|grant| grant.follows().next().is_some()) {
            let Some(at) = self.find_attribute(grant.name) else { continue };
            if let Some((_, held)) =
                self.attributes[at].grants.iter_mut().find(|held| **held == (owner, *grant))
            {
                (held.min, held.max) = (None, None);
            }
        }
    }

    /// Makes these grants the ones that count, and gives these bases to the attributes that play has left alone.
    pub fn match_attributes(&mut self, fresh: &[(AttributeDefinition, f64)], out: &mut Outbox) {
        let mut has_new_limits = false;
        for (guess, &(winner, base)) in fresh.iter().enumerate() {
            let is_there = self.attributes.get(guess).is_some_and(|attribute| attribute.name == winner.name);
            let Some(at) = is_there.then_some(guess).or_else(|| self.find_attribute(winner.name)) else {
                continue;
            };
            let attribute = &mut self.attributes[at];
            if let Some(place @ 1..) = attribute.grants.iter().position(|grant| grant.1 == winner) {
                attribute.grants[..=place].rotate_right(1);
                has_new_limits = true;
            }
            if !attribute.played {
                attribute.base = base;
            }
        }
        if has_new_limits {
            self.arrange(out);
        }
    }

    /// Gives an attribute its saved base, unless play has changed this one. Nobody is told of a change but from
    /// the saved value.
    pub fn restore_attribute(&mut self, saved: &SavedAttribute, out: &mut Outbox) {
        let Some(at) = self.find_attribute(saved.name).filter(|&at| !self.attributes[at].played) else {
            return;
        };
        let attribute = &mut self.attributes[at];
        (attribute.base, attribute.played) = (saved.base, saved.played);
        attribute.told = saved.current.unwrap_or(saved.base);
        self.recompute(at, &SET_UP, out);
    }

    /// Ends a change for this actor.
    pub fn apply_limits(&mut self, out: &mut Outbox) {
        self.unsettled = false;
        for at in 0..self.attributes.len() {
            self.compute(at, &SET_UP, out);
        }
    }

    /// Puts each attribute after those that its limits name, ties the limits to them, and recomputes all.
    fn arrange(&mut self, out: &mut Outbox) {
        if self.is_followed {
            out.mark_stale(self.actor);
        }
        let mut places = FxHashMap::default();
        self.has_moving_limits = self.attributes.iter().any(|it| it.grants[0].1.follows().next().is_some());
        if self.has_moving_limits {
            places.extend(self.attributes.iter().enumerate().map(|(at, attribute)| (attribute.name, at)));
            let ranks = self.ranks(&places);
            self.attributes.sort_by_key(|attribute| ranks[places[&attribute.name]]);
            places.extend(self.attributes.iter().enumerate().map(|(at, attribute)| (attribute.name, at)));
        }
        for at in 0..self.attributes.len() {
            let attribute = &mut self.attributes[at];
            let AttributeDefinition { min, max, .. } = attribute.grants[0].1;
            (attribute.bounds, attribute.follows) = (UNBOUNDED, [FIXED; 2]);
            for (side, limit) in [min, max].into_iter().enumerate() {
                match limit {
                    Some(Limit::Fixed(number)) => attribute.bounds[side] = number,
                    Some(Limit::Attribute(name)) => {
                        attribute.follows[side] = places.get(&name).map_or(FIXED, |&place| place as u32);
                    }
                    None => {}
                }
            }
            self.compute(at, &SET_UP, out);
        }
    }

    /// For each attribute, the length of the longest chain of limits that starts at it.
    fn ranks(&self, places: &FxHashMap<Name, usize>) -> Vec<usize> {
        let mut ranks = vec![0; self.attributes.len()];
        let mut open: Vec<usize> = (0..ranks.len()).collect();
        while let Some(&at) = open.last() {
            let limits = || self.attributes[at].grants[0].1.follows().filter_map(|name| places.get(&name));
            if let Some(&unranked) = limits().find(|&&limit| ranks[limit] == 0) {
                open.push(unranked);
            } else {
                ranks[at] = 1 + limits().map(|&limit| ranks[limit]).max().unwrap_or(0);
                open.pop();
            }
        }
        ranks
    }

    /// Changes a base value, or leaves that to the hooks. It sets the amount of the cause.
    #[inline]
    pub fn ask_for_change(&mut self, name: Name, op: Op, value: f64, cause: &mut Cause, out: &mut Outbox) {
        let Some(at) = self.find_attribute(name) else { return };
        let base = self.attributes[at].base;
        cause.amount = if op == Op::Add { value } else { finite(op.apply(base, value) - base) };
        if out.proposals.attributes.contains(&name) && !out.is_granting {
            out.propose(self.actor, name, Proposed::Change(op, value), *cause);
        } else {
            self.change_base_at(at, op, value, cause, out);
        }
    }

    /// Changes a base value, with no hook. An attribute that the actor lacks is skipped.
    #[inline]
    pub fn change_base(&mut self, name: Name, op: Op, value: f64, by: &Cause, out: &mut Outbox) {
        if let Some(at) = self.find_attribute(name) {
            self.change_base_at(at, op, value, by, out);
        }
    }

    #[inline]
    fn change_base_at(&mut self, at: usize, op: Op, value: f64, by: &Cause, out: &mut Outbox) {
        let Attribute { base: before, played, .. } = self.attributes[at];
        let mut base = op.apply(before, value);
        if out.open_changes > 0 {
            // The limits of the moment keep it from going further, and take nothing that it had.
            let [min, max] = self.limits(at);
            base = base.min(max.max(before)).max(self.floor(at, min).min(before));
        }
        self.attributes[at].base = base;
        self.recompute(at, by, out);
        let attribute = &mut self.attributes[at];
        attribute.played = played || attribute.base != before && !out.is_granting;
        if out.open_changes > 0 && !out.is_granting {
            self.tell(at, by, out);
        }
    }

    /// Brings an attribute up to date, and those whose limits follow it.
    #[inline]
    pub fn recompute(&mut self, at: usize, by: &Cause, out: &mut Outbox) {
        if self.compute(at, by, out) && self.has_moving_limits {
            for later in at + 1..self.attributes.len() {
                if self.attributes[later].follows != [FIXED; 2] {
                    self.compute(later, &by.of_kind(CauseKind::Limit), out);
                }
            }
        }
    }

    #[inline]
    fn limits(&self, at: usize) -> [f64; 2] {
        let Attribute { bounds, follows, .. } = &self.attributes[at];
        [0, 1].map(|side| self.attributes.get(follows[side] as usize).map_or(bounds[side], |it| it.current))
    }

    /// How low the base may go. What lasting effects add can be spent, so it lies that far below the limit.
    #[cold]
    fn floor(&self, at: usize, min: f64) -> f64 {
        let adds = self.modifiers_of(at).filter(|modifier| modifier.op == Op::Add);
        finite(min - adds.fold(0.0, |sum, modifier| finite(sum + modifier.value)).max(0.0))
    }

    /// Those that count.
    #[inline]
    fn modifiers_of(&self, at: usize) -> impl Iterator<Item = &LastingModifier> {
        let Attribute { name, base, .. } = self.attributes[at];
        self.modifiers
            .iter()
            .filter(move |it| it.attribute == name && (it.rivalry.is_none() || !self.is_outdone(it, base)))
    }

    fn is_outdone(&self, modifier: &LastingModifier, base: f64) -> bool {
        let strength = |it: &LastingModifier| (it.op.strength(base, it.value), it.age);
        self.modifiers
            .iter()
            .rev()
            .any(|rival| rival.rivalry == modifier.rivalry && strength(rival) > strength(modifier))
    }

    /// What the lasting modifiers make of an attribute's base.
    #[inline(never)]
    fn modified(&self, at: usize, mut sum: f64) -> f64 {
        let (mut factor, mut newest) = (1.0, None);
        for modifier in self.modifiers_of(at) {
            match modifier.op {
                Op::Add => sum = finite(sum + modifier.value),
                Op::Multiply => factor = finite(factor * modifier.value),
                Op::Override => newest = Some(modifier.value),
            }
        }
        newest.unwrap_or(sum * factor)
    }

    /// Says whether the current value changed.
    fn compute(&mut self, at: usize, by: &Cause, out: &mut Outbox) -> bool {
        let [min, max] = self.limits(at);
        // Limits that follow attributes may cross, and then the lower wins. Adding 0 turns -0 into 0.
        let clamp = |value: f64| value.min(max).max(min) + 0.0;
        let mut sum = self.attributes[at].base;
        if out.open_changes == 0 {
            let base = if sum < min { sum.max(self.floor(at, min)) + 0.0 } else { clamp(sum) };
            let attribute = &mut self.attributes[at];
            attribute.played |= base != sum && !out.is_granting;
            (attribute.base, sum) = (base, base);
        }
        let new = clamp(if self.modifiers.is_empty() { sum } else { self.modified(at, sum) });
        let attribute = &mut self.attributes[at];
        let old = std::mem::replace(&mut attribute.current, new);
        if old.is_nan() {
            attribute.told = new;
        }
        if self.is_followed && old != new {
            out.mark_stale(self.actor);
        }
        if out.open_changes == 0 {
            self.tell(at, by, out);
        } else {
            self.mark_unsettled(out);
        }
        old != new && !old.is_nan()
    }

    /// Tells those who watch or wait of a new current value.
    #[inline]
    fn tell(&mut self, at: usize, by: &Cause, out: &mut Outbox) {
        let Attribute { name, current: new, ref mut told, .. } = self.attributes[at];
        let old = std::mem::replace(told, new);
        if old == new {
            return;
        }
        let change =
            AttributeChange { actor: self.actor, attribute: name, old, new, instigator: by.instigator };
        if out.attributes.has(name) && out.guard(self.actor, name).is_ok() {
            out.push_because(Notice::Attribute(change), Some(by));
        }
        if !self.waits.is_empty() {
            let task = Task::AttributeChange(name);
            self.wake_because(out, Some(by), |wait, _| {
                (wait.task == task).then_some(Outcome::Attribute(change))
            });
        }
    }
}
