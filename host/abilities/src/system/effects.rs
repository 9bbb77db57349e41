//! Applying, stacking, repeating and removing effects.

use std::sync::Arc;

use playset_core::{Actor, Cadence, Cause, CauseKind, Name};
use smallvec::SmallVec;

use super::activation::overlaps;
use super::active::ActiveEffect;
use crate::definition::{Combine, Formula, Slot, Source, StackBy};
use crate::state::take_newest;
use crate::timers::Due;
use crate::{
    AbilitySystem, Duration, EffectDefinition, EffectEvent, EffectHandle, Error, Owner, Proposed, Result,
    Subject,
};

/// A periodic effect that causes more of itself multiplies from tick to tick, where no count of
/// reactions sees it.
const MAX_COPIES: usize = 1024;

/// Who applies an effect, and with what numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Application<'a> {
    /// Whose grant it is. Only applications with the same owner stack; those of abilities have none.
    pub owner: Option<Owner>,
    /// Who caused it.
    pub instigator: Option<Actor>,
    /// The numbers for modifiers whose value is `{ caller = "NAME" }`.
    pub magnitudes: &'a [(Name, f64)],
}

impl AbilitySystem {
    /// Applies an effect, and gives its handle if it lasts. An application that joins a stack gives that
    /// stack's handle. There is none for an instant effect, or one that the target's tags keep off.
    ///
    /// # Errors
    /// If the target or the definition is missing, a magnitude is missing or not finite, or the effect
    /// [runs away](Error::Runaway) or [piles up](Error::TooManyEffects).
    pub fn apply_effect(
        &mut self,
        target: Actor,
        effect: Name,
        application: Application<'_>,
    ) -> Result<Option<EffectHandle>> {
        self.out.guard(target, effect)?;
        self.last_waiting = None;
        let handle = self.apply(target, effect, application, &self.supplied_cause(application.instigator))?;
        let waiting = self.last_waiting;
        self.settle();
        self.last_waiting = waiting;
        Ok(handle)
    }

    /// Removes a lasting effect with all its stacks, and says whether it was still there.
    pub fn remove_effect(&mut self, handle: EffectHandle) -> bool {
        let found = self.end_effect(handle, CauseKind::Removal);
        self.settle();
        found
    }

    /// Takes back one application of a lasting effect, which goes with its last. Says whether it was still
    /// there.
    pub fn revoke_effect(&mut self, handle: EffectHandle) -> bool {
        let found = self.take_back(handle);
        self.settle();
        found
    }

    /// Removes every lasting effect with this name from an actor, and counts them.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn remove_effects(&mut self, actor: Actor, effect: Name) -> Result<usize> {
        let before = self.actors.get(actor)?.effects.len();
        self.remove_effects_where(actor, |other| other.name == effect);
        let count = before - self.actors.view(actor).effects.len();
        self.update_suspensions(actor);
        self.settle();
        Ok(count)
    }

    /// Takes up to `count` stacks off the effects of an actor that have this name or tag, oldest first, and
    /// counts them. An effect goes with its last.
    pub fn remove_stacks(&mut self, actor: Actor, kind: Name, count: u32) -> u32 {
        let mut left = count;
        for handle in SmallVec::<[_; 8]>::from_slice(&self.actors.view(actor).effects) {
            let fits = |it: &&mut ActiveEffect| left > 0 && it.definition.is_of_kind(it.name, kind);
            let Some(effect) = self.effects.get_mut(handle.0).filter(fits) else { continue };
            let taken = effect.stacks().min(left);
            effect.applications = effect.stacks() - taken + 1;
            left -= taken;
            self.take_back(handle);
        }
        self.settle();
        count - left
    }

    /// Works out an application without changing anything.
    pub(super) fn prepare(&self, actor: Actor, name: Name, by: Application<'_>) -> Result<ActiveEffect> {
        let target = self.actors.get(actor)?;
        let definition = self.definitions.find_effect(name)?;
        let copies = target.effects.iter().map(|handle| &self.effects[handle.0]);
        if target.effects.len() >= MAX_COPIES
            && copies.filter(|other| other.name == name && other.owner == by.owner).count() >= MAX_COPIES
        {
            return Err(Error::TooManyEffects(name));
        }
        let amounts =
            (0..definition.modifiers.len()).map(|at| self.amount(actor, name, &definition.formula(at), by));
        let mut effect =
            ActiveEffect::new(name, Arc::clone(definition), actor, amounts.collect::<Result<_>>()?);
        (effect.owner, effect.cause.instigator) = (by.owner, by.instigator);
        if definition.duration != Duration::Instant {
            (effect.cause.kind, effect.length) =
                (CauseKind::Lasting, self.length(actor, name, definition, by)?);
            if definition.formulas.iter().any(|(_, formula)| matches!(formula.source, Source::Caller(..))) {
                effect.given = by.magnitudes.into();
            }
        }
        Ok(effect)
    }

    /// How many ticks an effect lasts that is applied now, if it expires.
    pub(super) fn length(
        &self,
        target: Actor,
        effect: Name,
        definition: &EffectDefinition,
        by: Application<'_>,
    ) -> Result<Option<u64>> {
        let Duration::For(plain) = definition.duration else { return Ok(None) };
        let computed = definition.formulas.get(Slot::Duration).map(|it| self.amount(target, effect, it, by));
        Ok(Some(self.definitions.rate().ticks(computed.transpose()?.unwrap_or(plain.get()))))
    }

    /// One number of an effect that is applied now.
    #[inline]
    pub(super) fn amount(
        &self,
        target: Actor,
        effect: Name,
        formula: &Formula,
        by: Application<'_>,
    ) -> Result<f64> {
        if let Source::Caller(key, _) = formula.source
            && by.magnitudes.iter().find(|given| given.0 == key).is_some_and(|given| !given.1.is_finite())
        {
            return Err(Error::NotFinite(key));
        }
        let actor = match formula.of {
            Subject::Target => Some(target),
            Subject::Instigator => by.instigator,
        };
        formula
            .work_out(|name| self.actors.view(actor?).current(name), by.magnitudes)
            .map_err(|magnitude| Error::MissingMagnitude { effect, magnitude })
    }

    /// One that has to wait for the hooks gives no handle.
    pub(super) fn apply(
        &mut self,
        actor: Actor,
        name: Name,
        by: Application<'_>,
        cause: &Cause,
    ) -> Result<Option<EffectHandle>> {
        let mut effect = self.prepare(actor, name, Application { instigator: cause.instigator, ..by })?;
        effect.cause.ability = cause.ability;
        effect.cause.tag_lists[..2].copy_from_slice(&cause.tag_lists[..2]);
        if self.only_follows(actor) || !self.lets_in(&effect) {
            return Ok(None);
        }
        if !self.out.proposals.effects.iter().any(|&kind| effect.definition.is_of_kind(name, kind)) {
            return Ok(self.put_in_place(effect));
        }
        let cause = effect.told();
        let key = self.waiting.insert(effect);
        if self.out.propose(actor, name, Proposed::Effect(key), cause) {
            self.last_waiting = Some(key);
        } else {
            self.waiting.remove(key);
        }
        Ok(None)
    }

    /// Whether the target meets an effect's tag requirements, and has no effect that blocks it. If not, that
    /// is reported.
    pub(super) fn lets_in(&mut self, effect: &ActiveEffect) -> bool {
        let (target, tags) = (self.actors.view(effect.actor), &effect.definition.tags);
        let blocks = |handle: &EffectHandle| {
            let other = &self.effects[handle.0];
            !other.suspended && overlaps(tags, &other.definition.blocks_effects)
        };
        let meets = target.meets(&effect.definition.application)
            && (tags.is_empty() || !target.effects.iter().any(blocks));
        if !meets {
            effect.report(None, EffectEvent::Blocked, &mut self.out);
        }
        meets
    }

    /// Gives its handle if it lasts.
    pub(super) fn put_in_place(&mut self, mut effect: ActiveEffect) -> Option<EffectHandle> {
        let ActiveEffect { actor, name, owner, .. } = effect;
        let stacks = effect.definition.stack_limit.is_some();
        let source = (effect.definition.stack_by == StackBy::Source).then_some(effect.cause.instigator);
        let joins = |other: &ActiveEffect| {
            stacks
                && other.name == name
                && other.owner == owner
                && source.is_none_or(|it| it == other.cause.instigator)
        };
        if !effect.definition.removes.is_empty() {
            let removed = |tag: &Name| effect.definition.removes.iter().any(|&kind| tag.is_a(kind));
            self.remove_effects_where(actor, |other| {
                !joins(other)
                    && other.definition.tags.iter().chain(&other.definition.grants_tags).any(removed)
            });
            self.update_suspensions(actor);
        }
        if effect.definition.duration == Duration::Instant {
            effect.report(None, EffectEvent::Applied, &mut self.out);
            effect.act(&[], self.actors.living(actor), &mut self.out);
            return None;
        }
        effect.age = self.next_age();
        let others = self.actors.view(actor).effects.iter().copied();
        let stack = others.take_while(|_| stacks).find(|it| joins(&self.effects[it.0]));
        let grants_tags = !effect.definition.grants_tags.is_empty();
        let handle = match stack {
            Some(handle) => self.join(handle, effect),
            None => self.begin(effect),
        };
        self.follow(handle);
        self.renew(handle);
        if grants_tags {
            self.update_suspensions(actor);
        }
        self.effects.get(handle.0).map(|_| handle)
    }

    fn begin(&mut self, effect: ActiveEffect) -> EffectHandle {
        let handle = EffectHandle(self.effects.insert(effect));
        let (effect, out) = (&mut self.effects[handle.0], &mut self.out);
        let state = self.actors.living(effect.actor);
        state.effects.push(handle);
        state.conditional_effects += u32::from(!effect.definition.ongoing.is_empty());
        effect.report(Some(handle), EffectEvent::Applied, out);
        if let Some(period) = effect.definition.period {
            let cadence = Cadence::new(self.now, period, self.definitions.rate());
            effect.period = Some((cadence, self.timers.set(cadence.due(), effect.age, Due::Period(handle))));
        }
        if !state.meets(&effect.definition.ongoing) {
            effect.report(Some(handle), EffectEvent::Suspended, out);
            return handle;
        }
        effect.switch(true, state, out);
        if effect.period.is_none() {
            effect.send_events(out);
        } else if !effect.definition.waits_a_period {
            let outdone = self.outdone(handle);
            let effect = &mut self.effects[handle.0];
            effect.act(&outdone, self.actors.living(effect.actor), &mut self.out);
        }
        handle
    }

    /// The places of the modifiers of a periodic effect for which a stronger application stands in.
    #[inline(always)]
    fn outdone(&self, handle: EffectHandle) -> SmallVec<[usize; 4]> {
        let effect = &self.effects[handle.0];
        if effect.definition.combine == Combine::All {
            SmallVec::new()
        } else {
            self.outdone_by_rivals(effect)
        }
    }

    #[cold]
    fn outdone_by_rivals(&self, effect: &ActiveEffect) -> SmallVec<[usize; 4]> {
        let state = self.actors.view(effect.actor);
        let strength = |it: &ActiveEffect, at| {
            let (attribute, op, value) = it.changes().nth(at)?;
            Some((op.strength(state.current(attribute).unwrap_or(0.0), value), it.age))
        };
        let others = || state.effects.iter().rev().map(|other| &self.effects[other.0]);
        let rivals = || others().filter(|other| other.name == effect.name && !other.suspended);
        (0..effect.amounts.len())
            .filter(|&at| rivals().any(|rival| strength(rival, at) > strength(effect, at)))
            .collect()
    }

    /// The newest application's instigator and magnitudes hold for the whole stack.
    fn join(&mut self, handle: EffectHandle, new: ActiveEffect) -> EffectHandle {
        let effect = &mut self.effects[handle.0];
        let old_age = std::mem::replace(&mut effect.age, new.age);
        (effect.cause, effect.amounts, effect.given, effect.length) =
            (new.cause, new.amounts, new.given, new.length);
        effect.applications = effect.applications.saturating_add(1);
        effect.report(Some(handle), EffectEvent::Stacked, &mut self.out);
        effect.replace_modifiers(old_age, self.actors.living(effect.actor), &mut self.out);
        handle
    }

    fn renew(&mut self, handle: EffectHandle) {
        let effect = &mut self.effects[handle.0];
        let Some(length) = effect.length else { return };
        self.timers.cancel(effect.expiry);
        match length {
            0 => self.drop_effect_as(handle, CauseKind::Expiry),
            ticks => {
                let end = self.now.saturating_add(ticks);
                effect.expiry = Some(self.timers.set(end, effect.age, Due::Expiry(handle)));
            }
        }
    }

    pub(super) fn run_periods(&mut self, handle: EffectHandle) {
        let outdone = self.outdone(handle);
        let effect = &mut self.effects[handle.0];
        let Some((mut cadence, timer)) = effect.period else { return };
        let state = self.actors.living(effect.actor);
        while cadence.take(self.now) {
            if !effect.suspended {
                effect.act(&outdone, state, &mut self.out);
            }
        }
        effect.period = Some((cadence, timer));
        self.timers.repeat(timer, cadence.due(), effect.age);
    }

    pub(super) fn take_back(&mut self, handle: EffectHandle) -> bool {
        match self.effects.get_mut(handle.0) {
            Some(effect) if effect.applications > 1 => {
                effect.applications -= 1;
                effect.cause.kind = CauseKind::Removal;
                effect.replace_modifiers(effect.age, self.actors.living(effect.actor), &mut self.out);
                true
            }
            _ => self.end_effect(handle, CauseKind::Removal),
        }
    }

    pub(super) fn end_effect(&mut self, handle: EffectHandle, how: CauseKind) -> bool {
        let Some(effect) = self.effects.get(handle.0) else { return false };
        let (actor, grants_tags) = (effect.actor, !effect.definition.grants_tags.is_empty());
        self.drop_effect_as(handle, how);
        if grants_tags {
            self.update_suspensions(actor);
        }
        true
    }

    /// Newest first. The caller updates the suspensions.
    pub(super) fn remove_effects_where(&mut self, actor: Actor, remove: impl Fn(&ActiveEffect) -> bool) {
        for at in (0..self.actors.view(actor).effects.len()).rev() {
            let handle = self.actors.view(actor).effects[at];
            if remove(&self.effects[handle.0]) {
                self.drop_effect(handle);
            }
        }
    }

    /// The caller updates the suspensions.
    pub(super) fn drop_effect(&mut self, handle: EffectHandle) {
        self.drop_effect_as(handle, CauseKind::Removal);
    }

    fn drop_effect_as(&mut self, handle: EffectHandle, how: CauseKind) {
        let Some(mut effect) = self.effects.remove(handle.0) else { return };
        effect.cause.kind = how;
        self.timers.cancel(effect.expiry);
        self.timers.cancel(effect.period.map(|(_, timer)| timer));
        let state = self.actors.living(effect.actor);
        take_newest(&mut state.effects, &handle);
        if !effect.definition.ongoing.is_empty() {
            state.conditional_effects = state.conditional_effects.saturating_sub(1);
        }
        if !effect.suspended {
            effect.switch(false, state, &mut self.out);
        }
        effect.report(Some(handle), EffectEvent::Removed, &mut self.out);
    }
}
