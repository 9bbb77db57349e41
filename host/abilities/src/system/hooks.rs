//! Letting the game's hooks judge a change or an application before it happens.
//!
//! The system cannot call them, so what they cover waits as a [`Proposal`]. Until all are answered, no notice
//! is given out and no reaction runs.

use playset_core::{Cause, Name};

use crate::{AbilitySystem, EffectEvent, EffectHandle, Op, Proposal, Proposed};

impl AbilitySystem {
    /// Says which attributes have hooks, and which effects, by name or tag.
    #[doc(hidden)]
    pub fn set_hooks(&mut self, attributes: Vec<Name>, effects: Vec<Name>) {
        (self.out.proposals.attributes, self.out.proposals.effects) = (attributes, effects);
    }

    /// The proposal whose turn it is, unless another is with the hooks.
    #[doc(hidden)]
    #[inline]
    pub fn next_proposal(&self) -> Option<&Proposal> {
        self.out.proposals.waiting.front().filter(|_| self.out.proposals.nested.is_none())
    }

    /// Takes the key of the application that was last made to wait.
    #[doc(hidden)]
    pub fn take_waiting_application(&mut self) -> Option<Proposed> {
        self.last_waiting.take().map(Proposed::Effect)
    }

    /// Hands the [next proposal](Self::next_proposal) to the hooks, and gives its amount. No other has its turn
    /// until this is answered.
    #[doc(hidden)]
    #[inline]
    pub fn open_proposal(&mut self) -> Option<f64> {
        let proposal = self.out.proposals.waiting.front_mut()?;
        self.out.proposals.nested = Some(0);
        let depth = proposal.depth + 1;
        proposal.depth = std::mem::replace(&mut self.out.depth, depth);
        let state = || self.actors.view(proposal.actor);
        if let Proposed::Change(op @ (Op::Multiply | Op::Override), value) = proposal.what
            && let Some(base) = state().find_attribute(proposal.name).map(|at| state().attributes[at].base)
        {
            proposal.cause.amount = crate::state::finite(op.apply(base, value) - base);
        }
        Some(proposal.cause.amount)
    }

    /// Lets the open proposal happen with this amount, or stops it. Gives the handle of an effect that lasts.
    #[doc(hidden)]
    #[inline]
    pub fn answer_proposal(&mut self, amount: Option<f64>) -> Option<EffectHandle> {
        let Proposal { actor, name, what, cause, depth } = *self.out.proposals.waiting.front()?;
        let mut handle = None;
        match what {
            Proposed::Change(op, value) => {
                if let Some((amount, state)) = amount.zip(self.actors.get_mut(actor).ok()) {
                    let (op, value) = if amount == cause.amount { (op, value) } else { (Op::Add, amount) };
                    state.change_base(name, op, value, &cause, &mut self.out);
                }
            }
            Proposed::Effect(key) => {
                let effect = self.waiting.remove(key).filter(|_| self.actors.get(actor).is_ok());
                match effect {
                    Some(effect) if amount.is_none() => {
                        effect.report(None, EffectEvent::Blocked, &mut self.out)
                    }
                    Some(effect) if self.lets_in(&effect) => handle = self.put_in_place(effect),
                    _ => {}
                }
            }
        }
        self.out.proposals.nested = None;
        self.out.proposals.waiting.pop_front();
        self.settle();
        self.out.depth = depth;
        handle
    }

    /// The cause of the notice that was last polled.
    ///
    /// Changes of attributes, gameplay events, cues and the steps of effects have one, as have the checks,
    /// starts and tasks that an event or a change brings about.
    #[inline]
    pub fn cause(&self) -> &Cause {
        match self.out.proposals.nested.and(self.out.proposals.waiting.front()) {
            Some(open) => &open.cause,
            None => self.out.heard.as_ref().unwrap_or(&Cause::NONE),
        }
    }

    /// Gives a cause to the changes, applications and events that follow, until the next poll. Gives the old one.
    #[inline]
    pub fn because(&mut self, cause: Option<Cause>) -> Option<Cause> {
        std::mem::replace(&mut self.supplied, cause)
    }

    /// The cause of what the game does now. An instigator that it names here goes first.
    #[doc(hidden)]
    #[inline]
    pub fn supplied_cause(&self, instigator: Option<playset_core::Actor>) -> Cause {
        let mut cause = self.supplied.unwrap_or(Cause::NONE);
        cause.instigator = instigator.or(cause.instigator);
        cause
    }
}
