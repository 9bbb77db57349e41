//! Telling packs how their requests came out, and noting what a recording needs.

use playset_catalog::Diagnostics;
use playset_core::{Name, Player};
use playset_sdk::__private::OUTCOME_MESSAGE;

use super::State;
use crate::Change;
use crate::world::operations::Deed;
use crate::world::queue::Job;

impl State {
    pub(in crate::world) fn note_commit(&mut self, change: &Change) {
        self.operations.commits += 1;
        self.note(|_| Some(Deed::Committed(change.clone())));
        self.answer(change, None);
    }

    pub(in crate::world) fn note_refusal(&mut self, change: &Change, faults: &Diagnostics) {
        let why = faults.iter().find(|fault| fault.is_error()).map_or("", |fault| &fault.message);
        self.operations.refusals += 1;
        if self.link.is_on || self.requests.is_asked_by_pack(change) {
            self.note(|_| Some(Deed::Refused(change.clone(), why.to_owned())));
        }
        self.answer(change, Some(why));
    }

    pub(in crate::world) fn answer(&mut self, change: &Change, refusal: Option<&str>) {
        for unit in self.requests.take_askers(change) {
            let outcome = serde_json::to_vec(&(change.to_string(), refusal)).unwrap_or_default();
            self.queue.push(Job::Tell(unit, Name::new(OUTCOME_MESSAGE), outcome));
        }
    }

    /// Adds to the journal, if one is kept.
    #[inline]
    pub(in crate::world) fn note(&mut self, deed: impl FnOnce(&Self) -> Option<Deed>) {
        if self.operations.journal.is_some()
            && let (Some(deed), Some(journal)) = (deed(self), &mut self.operations.journal)
        {
            journal.push((self.clock.now(), deed));
        }
    }

    /// The same, for what a remote player does. `deed` gets the player's name.
    #[inline]
    pub(in crate::world) fn note_of(&mut self, player: Player, deed: impl FnOnce(String) -> Deed) {
        self.note(|world| {
            let player = world.players.get(player).filter(|it| it.kind == playset_sdk::PlayerKind::Remote)?;
            Some(deed(player.name.to_string()))
        });
    }
}
