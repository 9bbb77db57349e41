//! Stopping a unit, and undoing what it has added.

use std::sync::Arc;

use playset_abi::Message;
use playset_abi::code::{hook, message};
use playset_abilities::Definitions;
use playset_sdk::Extension;

use super::Engine;
use crate::mode::Declared;
use crate::world::call::Terms;
use crate::world::ledger::{Grant, Token};
use crate::world::state::Left;
use crate::world::units::{Life, UnitId};

/// How a unit leaves.
#[derive(Clone, Copy)]
pub(super) enum Departure<'a> {
    /// A new build of its file takes over, and may grant the same again.
    Restart,
    /// Nothing takes its place. These are the definitions of the next mode.
    ForGood(&'a Definitions),
    /// Nothing that it granted is to outlast it, whoever grants the same.
    Whole,
}

/// Which of a unit's entries to undo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    All,
    /// Those that no other owner could hold too.
    Unshared,
}

struct Stop<'a> {
    id: UnitId,
    unit: Arc<Declared>,
    departure: Departure<'a>,
}

impl Engine<'_> {
    /// Unless the unit goes whole, the grants that a newcomer may share stay until the end of the commit.
    pub(super) fn stop(&mut self, id: UnitId, departure: Departure<'_>) {
        let Some(unit) = self.units.declared(id).cloned() else { return };
        let stop = Stop { id, unit, departure };
        for step in [Stop::cancel_abilities, Stop::tell_and_undo, Stop::drop_instance] {
            step(&stop, self);
            self.settle();
        }
    }

    /// Undoes one entry, whatever it takes.
    pub(super) fn undo(&mut self, token: Token) {
        let message = |kind| Message { token: token.to_bits(), ..Message::new(kind) };
        match self.revoke(token) {
            Some(Left::Despawn(actor)) => self.despawn(actor),
            Some(Left::RunUndo(unit)) => _ = self.send(unit, &message(message::RUN_DEFERRED)),
            Some(Left::DropTimer(unit)) => _ = self.send(unit, &message(message::DROP_DEFERRED)),
            None => {}
        }
    }

    /// Newest first.
    pub(super) fn undo_all(&mut self, unit: UnitId, which: Which) {
        let entries = self.ledger.made_for_others(unit).chain(self.ledger.of_owner(unit));
        let entries = entries.filter(|(_, entry)| which == Which::All || !entry.grant.can_be_shared());
        for token in Vec::from_iter(entries.map(|(token, _)| token)) {
            self.undo(token);
        }
    }
}

impl Stop<'_> {
    fn cancel_abilities(&self, world: &mut Engine<'_>) {
        for code in self.unit.hooks(hook::ABILITY) {
            world.abilities.replace_code(code.name);
        }
    }

    fn tell_and_undo(&self, world: &mut Engine<'_>) {
        if let Err(failure) =
            world.call(self.id, Terms::SETUP, &Message::new(message::STOP), &mut Default::default())
        {
            world.blame(self.id, &failure);
        }
        world.introduce(self.id, Extension::Removed);
        world.units.advance(self.id, Life::Leaving);
        for watch in self.unit.hooks(hook::ATTRIBUTE) {
            world.abilities.unwatch_attribute(watch.name);
        }
        for watch in self.unit.hooks(hook::TAG) {
            world.abilities.unwatch_tag(watch.name);
        }
        world.undo_all(
            self.id,
            if matches!(self.departure, Departure::Whole) { Which::All } else { Which::Unshared },
        );
        if !self.unit.sets.is_empty() {
            self.retire_sets(world);
        }
    }

    fn retire_sets(&self, world: &mut Engine<'_>) {
        let state = &mut *world.state;
        for (_, entry) in state.ledger.of_owner(self.id) {
            let (&Grant::Set(_, id), Some(actor)) = (&entry.grant, entry.actor) else { continue };
            state.abilities.retire_set(id);
            let (Departure::ForGood(next), Some(set)) =
                (self.departure, state.abilities.given_set(id).cloned())
            else {
                continue;
            };
            for grant in set.abilities.iter().filter(|grant| next.ability(grant.ability).is_none()) {
                state.abilities.cancel_ability(actor, grant.ability);
            }
            state.abilities.take_effects_of_set(id);
        }
    }

    fn drop_instance(&self, world: &mut Engine<'_>) {
        let Some(unit) = world.units.get_mut(self.id) else { return };
        unit.has_code = false;
        if let Some(Err(failure)) = unit.instance.take().map(|mut instance| instance.destroy()) {
            world.fail(self.id, &failure, "panicked");
        }
    }
}
