//! Applying, stacking, repeating and removing effects.

use std::sync::Arc;

use playset_core::arena::Key;
use playset_core::{Actor, Cadence, Name};
use smallvec::SmallVec;

use crate::outbox::{Outbox, Work};
use crate::state::{State, finite, take_newest};
use crate::timers::Due;
use crate::{
    AbilitySystem, CueEvent, Duration, EffectDefinition, EffectEvent, EffectHandle, Error, GameplayEvent,
    Magnitude, Notice, Op, Owner, Result, Subject,
};

/// A periodic effect that causes more of itself multiplies from tick to tick, where no count of
/// reactions sees it.
const MAX_COPIES: usize = 1024;

/// The rank of every effect that is not part of its actor's set-up.
const FROM_PLAY: u32 = u32::MAX;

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

/// The value of each modifier, for one stack.
pub(super) type Amounts = SmallVec<[f64; 2]>;

pub(super) struct ActiveEffect {
    pub name: Name,
    pub definition: Arc<EffectDefinition>,
    pub actor: Actor,
    pub owner: Option<Owner>,
    pub instigator: Option<Actor>,
    pub amounts: Amounts,
    /// Counted beyond the stack limit, so that each can be taken back.
    pub applications: u32,
    /// That of its latest application.
    pub age: u64,
    /// Its modifiers are in order of this, and then of age.
    pub rank: u32,
    pub suspended: bool,
    pub expiry: Option<Key>,
    pub period: Option<(Cadence, Key)>,
}

impl ActiveEffect {
    /// One application by nobody, which is not in place yet.
    pub fn new(name: Name, definition: Arc<EffectDefinition>, actor: Actor, amounts: Amounts) -> Self {
        Self {
            name,
            definition,
            actor,
            owner: None,
            instigator: None,
            amounts,
            applications: 1,
            age: 0,
            rank: FROM_PLAY,
            suspended: true,
            expiry: None,
            period: None,
        }
    }

    pub fn stacks(&self) -> u32 {
        self.applications.min(self.definition.stack_limit.unwrap_or(1))
    }

    /// Each modifier's attribute, operation and value, with all stacks counted in.
    pub fn changes(&self) -> impl Iterator<Item = (Name, Op, f64)> {
        let stacks = self.stacks();
        self.definition.modifiers.iter().zip(&self.amounts).map(move |(modifier, &amount)| {
            let value = match modifier.op {
                Op::Add => amount * f64::from(stacks),
                Op::Multiply => power(amount, stacks),
                Op::Override => amount,
            };
            (modifier.attribute, modifier.op, finite(value))
        })
    }

    pub fn report(&self, handle: Option<EffectHandle>, what: EffectEvent, out: &mut Outbox) {
        let Self { actor, name: effect, owner, instigator, .. } = *self;
        out.push(Notice::Effect { actor, effect, handle, owner, instigator, what });
    }

    pub fn cue(&self, what: CueEvent, out: &mut Outbox) {
        let Self { actor, instigator, .. } = *self;
        for &cue in &self.definition.cues {
            out.push(Notice::Cue { actor, cue, what, instigator, magnitude: self.magnitude() });
        }
    }

    fn magnitude(&self) -> f64 {
        self.changes().next().map_or(0.0, |(.., value)| value)
    }

    fn send_events(&self, out: &mut Outbox) {
        for &tag in &self.definition.events {
            out.later(Work::Deliver(self.actor, GameplayEvent::new(tag, self.instigator, self.magnitude())));
        }
    }

    /// Changes the base values, as an instant effect does once and a periodic one each period.
    fn act(&mut self, state: &mut State, out: &mut Outbox) {
        for (modifier, amount) in self.definition.modifiers.iter().zip(&mut self.amounts) {
            if let Magnitude::Attribute { name, of: Subject::Target, scale, offset } = modifier.value {
                *amount = finite(state.current(name).unwrap_or(0.0) * scale + offset);
            }
        }
        for (attribute, op, value) in self.changes() {
            state.change_base(attribute, op, value, self.instigator, out);
        }
        self.cue(CueEvent::Executed, out);
        self.send_events(out);
    }
}

/// `powi` may round differently from one platform to the next, and this does not.
fn power(base: f64, exponent: u32) -> f64 {
    (0..u32::BITS - exponent.leading_zeros())
        .rev()
        .fold(1.0, |result, bit| result * result * if exponent >> bit & 1 == 1 { base } else { 1.0 })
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
        let handle = self.apply(target, effect, application)?;
        self.settle();
        Ok(handle)
    }

    /// Removes a lasting effect with all its stacks, and says whether it was still there.
    pub fn remove_effect(&mut self, handle: EffectHandle) -> bool {
        let found = self.end_effect(handle);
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
        let amounts = definition.modifiers.iter().map(|it| self.amount(actor, name, it.value, by));
        let effect = ActiveEffect::new(name, Arc::clone(definition), actor, amounts.collect::<Result<_>>()?);
        Ok(ActiveEffect { owner: by.owner, instigator: by.instigator, ..effect })
    }

    /// The value of one modifier of an effect that is applied now.
    #[inline]
    pub(super) fn amount(
        &self,
        target: Actor,
        effect: Name,
        magnitude: Magnitude,
        by: Application<'_>,
    ) -> Result<f64> {
        let (value, scale, offset) = match magnitude {
            Magnitude::Fixed(value) => (value, 1.0, 0.0),
            Magnitude::Caller { name: key, default, scale, offset } => {
                let given = by.magnitudes.iter().find(|given| given.0 == key).map(|given| given.1);
                match given.or(default) {
                    Some(value) if value.is_finite() => (value, scale, offset),
                    Some(_) => return Err(Error::NotFinite(key)),
                    None => return Err(Error::MissingMagnitude { effect, magnitude: key }),
                }
            }
            Magnitude::Attribute { name, of, scale, offset } => {
                let actor = match of {
                    Subject::Target => Some(target),
                    Subject::Instigator => by.instigator,
                };
                (actor.and_then(|actor| self.actors.view(actor).current(name)).unwrap_or(0.0), scale, offset)
            }
        };
        Ok(finite(value * scale + offset))
    }

    pub(super) fn apply(
        &mut self,
        actor: Actor,
        name: Name,
        application: Application<'_>,
    ) -> Result<Option<EffectHandle>> {
        let effect = self.prepare(actor, name, application)?;
        Ok(if !self.only_follows(actor) && self.lets_in(&effect) { self.put_in_place(effect) } else { None })
    }

    /// Whether the target meets an effect's tag requirements. If not, that is reported.
    pub(super) fn lets_in(&mut self, effect: &ActiveEffect) -> bool {
        let meets = self.actors.view(effect.actor).meets(&effect.definition.application);
        if !meets {
            effect.report(None, EffectEvent::Blocked, &mut self.out);
        }
        meets
    }

    /// Gives its handle if it lasts.
    pub(super) fn put_in_place(&mut self, mut effect: ActiveEffect) -> Option<EffectHandle> {
        let ActiveEffect { actor, name, owner, .. } = effect;
        let stacks = effect.definition.stack_limit.is_some();
        let joins = |other: &ActiveEffect| stacks && other.name == name && other.owner == owner;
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
            effect.act(self.actors.living(actor), &mut self.out);
            return None;
        }
        effect.age = self.next_age();
        let stack = self.actors.view(actor).effects.iter().copied().find(|it| joins(&self.effects[it.0]));
        let handle = match stack {
            Some(handle) => self.join(handle, effect),
            None => self.begin(effect),
        };
        self.renew(handle);
        self.update_suspensions(actor);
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
        if effect.period.is_some() {
            effect.act(state, out);
        } else {
            effect.send_events(out);
        }
        handle
    }

    /// The newest application's instigator and magnitudes hold for the whole stack.
    fn join(&mut self, handle: EffectHandle, new: ActiveEffect) -> EffectHandle {
        let effect = &mut self.effects[handle.0];
        let old_age = std::mem::replace(&mut effect.age, new.age);
        (effect.instigator, effect.amounts) = (new.instigator, new.amounts);
        effect.applications = effect.applications.saturating_add(1);
        effect.report(Some(handle), EffectEvent::Stacked, &mut self.out);
        effect.replace_modifiers(old_age, self.actors.living(effect.actor), &mut self.out);
        handle
    }

    fn renew(&mut self, handle: EffectHandle) {
        let effect = &mut self.effects[handle.0];
        let Duration::For(time) = effect.definition.duration else { return };
        self.timers.cancel(effect.expiry);
        match self.definitions.rate().ticks(time) {
            0 => self.drop_effect(handle),
            ticks => {
                let end = self.now.saturating_add(ticks);
                effect.expiry = Some(self.timers.set(end, effect.age, Due::Expiry(handle)));
            }
        }
    }

    pub(super) fn run_periods(&mut self, handle: EffectHandle) {
        let effect = &mut self.effects[handle.0];
        let Some((mut cadence, _)) = effect.period else { return };
        let state = self.actors.living(effect.actor);
        while cadence.take(self.now) {
            if !effect.suspended {
                effect.act(state, &mut self.out);
            }
        }
        effect.period = Some((cadence, self.timers.set(cadence.due(), effect.age, Due::Period(handle))));
    }

    pub(super) fn take_back(&mut self, handle: EffectHandle) -> bool {
        match self.effects.get_mut(handle.0) {
            Some(effect) if effect.applications > 1 => {
                effect.applications -= 1;
                effect.replace_modifiers(effect.age, self.actors.living(effect.actor), &mut self.out);
                true
            }
            _ => self.end_effect(handle),
        }
    }

    pub(super) fn end_effect(&mut self, handle: EffectHandle) -> bool {
        let Some(actor) = self.effects.get(handle.0).map(|effect| effect.actor) else { return false };
        self.drop_effect(handle);
        self.update_suspensions(actor);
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
        let Some(mut effect) = self.effects.remove(handle.0) else { return };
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
