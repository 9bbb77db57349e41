//! Changes and applications that wait for the game's hooks.

use std::collections::VecDeque;

use playset_core::arena::Key;
use playset_core::{Actor, Cause, Name};

use crate::Op;

/// What is about to happen to an actor.
#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    /// The actor.
    pub actor: Actor,
    /// The attribute or the effect.
    pub name: Name,
    /// Which of the two.
    pub what: Proposed,
    /// With the amount that is asked for.
    pub cause: Cause,
    /// That of its cause, and once it is with the hooks, that to go back to.
    pub(crate) depth: u32,
}

/// The kinds of [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proposed {
    /// A change of a base value.
    Change(Op, f64),
    /// An application, which is known by this key.
    Effect(Key),
}

#[derive(Default)]
pub(crate) struct Proposals {
    /// The attributes that have hooks.
    pub attributes: Vec<Name>,
    /// The names and tags of the effects that have hooks.
    pub effects: Vec<Name>,
    pub waiting: VecDeque<Proposal>,
    /// While the first is with the hooks, how many they have caused. Those go before all others.
    pub nested: Option<usize>,
}

impl Proposals {
    /// Whether none waits, or is with the hooks.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    #[inline]
    pub fn push(&mut self, proposal: Proposal) {
        match &mut self.nested {
            Some(count) => {
                *count += 1;
                self.waiting.insert(*count, proposal);
            }
            None => self.waiting.push_back(proposal),
        }
    }

    /// What has been committed to pay, and is still with the hooks.
    pub fn owed(&self, actor: Actor, attribute: Name) -> f64 {
        let costs = self.waiting.iter().filter(|it| it.cause.kind == playset_core::CauseKind::Cost);
        costs.filter(|it| it.actor == actor && it.name == attribute).map(|it| -it.cause.amount).sum()
    }
}
