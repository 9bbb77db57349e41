//! What may happen only while no call into a pack is in progress.

mod commit;
mod containment;
mod handover;
mod lifecycle;
mod loading;
mod notices;
mod possession;
mod resuming;
mod saving;
mod settle;
mod stopping;
mod targeting;
mod tick;

use std::any::Any;
use std::ops::{Deref, DerefMut};

use playset_core::{Actor, Player};
use playset_input::InputEvent;

use super::call::Caller;
use super::state::State;

/// A world that no call is in. A call gets only the [`State`], so it has no way to an [`Engine`].
pub(super) struct Idle {
    state: State,
    /// The input of this tick that abilities or handlers have yet to hear.
    inputs: Vec<(Player, Actor, InputEvent)>,
}

impl Idle {
    pub(super) fn new(state: State) -> Self {
        Self { state, inputs: Vec::new() }
    }

    #[inline]
    pub(super) fn engine<'a>(&'a mut self, game: Option<&'a mut dyn Any>) -> Engine<'a> {
        Engine { caller: Caller { state: &mut self.state, game }, inputs: &mut self.inputs }
    }
}

impl Deref for Idle {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Idle {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

/// Runs a world between calls: it delivers what they have queued, ticks, and commits.
pub(super) struct Engine<'a> {
    caller: Caller<'a>,
    inputs: &'a mut Vec<(Player, Actor, InputEvent)>,
}

impl<'a> Deref for Engine<'a> {
    type Target = Caller<'a>;

    #[inline]
    fn deref(&self) -> &Caller<'a> {
        &self.caller
    }
}

impl DerefMut for Engine<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.caller
    }
}
