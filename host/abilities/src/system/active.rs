//! One application of an effect: what it comes to, and what it tells.

use std::sync::Arc;

use playset_core::arena::Key;
use playset_core::{Actor, Cadence, Cause, CauseKind, Name};
use smallvec::SmallVec;

use crate::outbox::{Outbox, Work};
use crate::state::{State, finite};
use crate::{
    CueEvent, EffectDefinition, EffectEvent, EffectHandle, GameplayEvent, Magnitude, Notice, Op, Owner,
    Subject,
};

/// The rank of every effect that is not part of its actor's set-up.
const FROM_PLAY: u32 = u32::MAX;

/// The value of each modifier, for one stack.
pub(super) type Amounts = SmallVec<[f64; 2]>;

/// What a period uses comes first, to lie in as few cache lines as it can.
#[repr(C)]
pub(super) struct ActiveEffect {
    pub period: Option<(Cadence, Key)>,
    pub definition: Arc<EffectDefinition>,
    pub actor: Actor,
    pub amounts: Amounts,
    /// That of its latest application.
    pub age: u64,
    /// Counted beyond the stack limit, so that each can be taken back.
    pub applications: u32,
    pub suspended: bool,
    /// That of its latest application, with the kind and the amount of what it did last.
    pub cause: Cause,
    pub name: Name,
    pub owner: Option<Owner>,
    /// The caller's numbers, if a formula may have to be worked out again.
    pub given: Box<[(Name, f64)]>,
    /// How many ticks it lasts in all, if it expires.
    pub length: Option<u64>,
    /// Its modifiers are in order of this, and then of age.
    pub rank: u32,
    pub expiry: Option<Key>,
}

impl ActiveEffect {
    /// One application by nobody, which is not in place yet.
    pub fn new(name: Name, definition: Arc<EffectDefinition>, actor: Actor, amounts: Amounts) -> Self {
        let mut cause = Cause::NONE;
        (cause.effect, cause.tag_lists[2]) = (Some(name), definition.derived.tag_list);
        Self {
            name,
            definition,
            actor,
            owner: None,
            cause,
            amounts,
            given: Box::default(),
            length: None,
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
        let modifiers = self.definition.modifiers.iter().zip(&self.amounts);
        modifiers.map(move |(it, &amount)| (it.attribute, it.op, stacked(it.op, amount, stacks)))
    }

    pub fn report(&self, handle: Option<EffectHandle>, what: EffectEvent, out: &mut Outbox) {
        let Self { actor, name: effect, owner, cause: Cause { instigator, .. }, .. } = *self;
        out.push_because(
            Notice::Effect { actor, effect, handle, owner, instigator, what },
            Some(&self.told()),
        );
    }

    #[inline]
    pub fn cue(&self, what: CueEvent, out: &mut Outbox) {
        for &cue in &self.definition.cues {
            let (actor, cause) = (self.actor, self.told());
            let (instigator, magnitude) = (cause.instigator, cause.amount);
            out.push_because(Notice::Cue { actor, cue, what, instigator, magnitude }, Some(&cause));
        }
    }

    /// Its cause, with the value of its first modifier as the amount.
    pub fn told(&self) -> Cause {
        let mut cause = self.cause;
        cause.amount = self.changes().next().map_or(0.0, |(.., value)| value);
        cause
    }

    #[inline]
    pub fn send_events(&self, out: &mut Outbox) {
        for &tag in &self.definition.events {
            let cause = self.told();
            out.later(Work::Deliver(
                self.actor,
                GameplayEvent::new(tag, cause.instigator, cause.amount),
                cause,
            ));
        }
    }

    /// Changes the base values, as an instant effect does once and a periodic one each period. `outdone` has
    /// the places of the modifiers that a stronger application stands in for.
    pub fn act(&mut self, outdone: &[usize], state: &mut State, out: &mut Outbox) {
        for (at, (modifier, amount)) in self.definition.modifiers.iter().zip(&mut self.amounts).enumerate() {
            if let Magnitude::Attribute { of: Subject::Target, .. } = modifier.value {
                *amount =
                    self.definition.formula(at).work_out(|name| state.current(name), &[]).unwrap_or(*amount);
            }
        }
        if !outdone.is_empty() && outdone.len() == self.amounts.len() {
            return;
        }
        let stacks = self.stacks();
        self.cause.kind =
            if self.definition.period.is_some() { CauseKind::Period } else { CauseKind::Instant };
        for (at, (modifier, &amount)) in self.definition.modifiers.iter().zip(&self.amounts).enumerate() {
            if !outdone.contains(&at) {
                let value = stacked(modifier.op, amount, stacks);
                state.ask_for_change(modifier.attribute, modifier.op, value, &mut self.cause, out);
            }
        }
        self.cue(CueEvent::Executed, out);
        self.send_events(out);
    }
}

/// The value of a modifier with all stacks counted in.
#[inline]
fn stacked(op: Op, amount: f64, stacks: u32) -> f64 {
    finite(match op {
        Op::Add => amount * f64::from(stacks),
        Op::Multiply => power(amount, stacks),
        Op::Override => amount,
    })
}

/// `powi` may round differently from one platform to the next, and this does not.
#[inline(never)]
fn power(base: f64, exponent: u32) -> f64 {
    (0..u32::BITS - exponent.leading_zeros())
        .rev()
        .fold(1.0, |result, bit| result * result * if exponent >> bit & 1 == 1 { base } else { 1.0 })
}
