//! The life of an actor, as extension handlers hear of it.

use std::sync::Arc;

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_core::{Actor, Fault, Name};
use playset_sdk::__private::Coded;
use playset_sdk::{Extension, InitState};

use super::actors::Presence;
use super::ledger::{Grant, Named};
use super::queue::Job;
use super::state::{Engine, State};
use super::units::{Life, Target, UnitId};
use crate::EventKind;

fn extension_message(actor: Actor, event: Extension) -> Message<'static> {
    let (detail, name) = event.to_code();
    Message { actor: RSome(actor), detail, name: name.into(), ..Message::new(message::HOOK) }
}

impl State {
    pub(super) fn spawn(&mut self, class: Name, name: &str) -> Result<Actor, Fault> {
        let actor = self.actors.insert(class, name)?;
        self.abilities.add_actor(actor).map_err(|error| Fault::new(error.to_string()))?;
        self.queue.push(Job::Announce(actor));
        Ok(actor)
    }

    /// The lowest step at which somebody holds an actor.
    fn ceiling(&self, actor: Actor) -> InitState {
        let holds = self.ledger.of_actor(actor).filter_map(|(_, entry)| match entry.grant {
            Grant::Named(Named::Hold(state)) => Some(state),
            _ => None,
        });
        holds.min().unwrap_or(InitState::GameplayReady)
    }
}

impl Engine<'_> {
    /// Tells the game, and then every handler of the actor's class.
    pub(super) fn dispatch(&mut self, actor: Actor, event: Extension) {
        let Some(class) = self.actors.get(actor).map(|record| record.class) else { return };
        self.emit(EventKind::Extension { actor, event });
        let message = extension_message(actor, event);
        for &(wanted, target) in &Arc::clone(&self.hooks).extensions {
            if class.is_a(wanted) {
                self.notify(target, message);
            }
        }
    }

    /// Tells one unit's handlers of every actor that they cover.
    pub(super) fn introduce(&mut self, unit: UnitId, event: Extension) {
        let Some(declared) = self.units.get(unit).map(|unit| Arc::clone(&unit.declared)) else { return };
        for handler in declared.hooks(hook::EXTENSION) {
            for index in 0..self.actors.end() {
                let covered = self.actors.at(index).filter(|(_, record)| {
                    record.presence == Presence::Announced && record.class.is_a(handler.name)
                });
                if let Some((actor, _)) = covered {
                    self.notify(Target { unit, callback: handler.callback }, extension_message(actor, event));
                }
            }
        }
    }

    /// Starts a unit that has been installed.
    pub(super) fn start(&mut self, unit: UnitId) {
        let Some(declared) = self.units.get(unit).map(|unit| Arc::clone(&unit.declared)) else { return };
        declared.hooks(hook::ATTRIBUTE).for_each(|watch| self.abilities.watch_attribute(watch.name));
        let (tick, rate) = (self.tick, self.config.tick_rate);
        for timer in declared.hooks(hook::TIMER) {
            self.timers.repeat(
                Target { unit, callback: timer.callback },
                playset_core::Cadence::new(tick, timer.number, rate),
            );
        }
        if let Err(failure) = self.call(unit, None, &Message::new(message::START), &mut Default::default()) {
            self.fail(unit, &failure, "could not start");
        }
        self.units.advance(unit, Life::Started);
        self.introduce(unit, Extension::Added);
    }

    pub(super) fn announce(&mut self, actor: Actor) {
        let Some(record) = self.actors.get_mut(actor).filter(|record| record.presence == Presence::New)
        else {
            return;
        };
        record.presence = Presence::Announced;
        self.dispatch(actor, Extension::ReceiverAdded);
        self.climb(actor);
    }

    /// Takes an actor up the init states, as far as its holds allow.
    pub(super) fn climb(&mut self, actor: Actor) {
        loop {
            let ceiling = self.ceiling(actor);
            let Some(record) =
                self.actors.get_mut(actor).filter(|record| record.presence == Presence::Announced)
            else {
                return;
            };
            let Some(next) = InitState::from_code(record.init as u32 + 1).filter(|&next| next <= ceiling)
            else {
                return;
            };
            record.init = next;
            self.dispatch(actor, Extension::Reached(next));
            self.bind(actor);
        }
    }

    pub(super) fn despawn(&mut self, actor: Actor) {
        let Some(record) = self.actors.get(actor).filter(|record| record.presence != Presence::Leaving)
        else {
            return;
        };
        let announced = record.presence == Presence::Announced;
        if let Some(player) = self.player_of(actor) {
            self.possess(player, None);
            let own_pawn =
                self.player(player).and_then(|state| state.own_pawn).filter(|_| player.controller() == actor);
            own_pawn.into_iter().for_each(|pawn| self.despawn(pawn));
        }
        if announced {
            self.dispatch(actor, Extension::ReceiverRemoved);
        }
        self.actors.get_mut(actor).into_iter().for_each(|record| record.presence = Presence::Leaving);
        loop {
            let Some((token, _)) = self.ledger.of_actor(actor).next() else { break };
            self.undo(token);
        }
        // Abilities that were cut short hear of it while their owner can still be asked about.
        self.hear_abilities();
        let removed = self.abilities.remove_actor(actor);
        self.check(removed);
        self.forget_player(actor);
        self.actors.remove(actor);
    }
}
