//! What a world has said, until the game takes it.

use playset_core::{Name, Player};

use crate::{Event, EventKind};

/// A world whose events nobody takes keeps about this many, and then drops the older half.
const MAX_UNREAD: usize = 1 << 20;

/// A message that a pack has sent to another machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outgoing {
    /// What the pack calls it.
    pub name: Name,
    /// On a client, who sends it. On a server, whom it is for, or `None` for everybody.
    pub player: Option<Player>,
    /// Its content.
    pub payload: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Output {
    pub(super) events: Vec<Event>,
    pub(super) messages: Vec<Outgoing>,
}

impl Output {
    /// The event is made in its place. `push` would make it on the stack, and stall the processor in copying it.
    #[inline(always)]
    pub(super) fn emit(&mut self, tick: u64, kind: impl FnOnce() -> EventKind) {
        self.events.extend(std::iter::once_with(|| Event { tick, kind: kind(), cause: None }));
    }

    /// Keeps a world that nobody listens to from growing without end. Says whether events were dropped.
    #[inline]
    pub(super) fn limit(&mut self) -> bool {
        fn halve<T>(list: &mut Vec<T>) -> bool {
            list.len() > MAX_UNREAD && list.drain(..list.len() / 2).len() > 0
        }
        halve(&mut self.messages);
        halve(&mut self.events)
    }
}
