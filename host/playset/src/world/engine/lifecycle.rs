//! The life of an actor, as extension handlers hear of it.

use std::sync::Arc;

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_core::{Actor, Cadence, Player};
use playset_sdk::__private::Coded;
use playset_sdk::{Extension, InitState};

use super::Engine;
use crate::EventKind;
use crate::world::actors::Presence;
use crate::world::call::Terms;
use crate::world::units::{Life, Target, UnitId};

fn extension_message(actor: Actor, event: Extension) -> Message<'static> {
    let (detail, name) = event.to_code();
    Message { actor: RSome(actor), detail, name: name.into(), ..Message::new(message::HOOK) }
}

impl Engine<'_> {
    /// Tells the game, and then every handler of the actor's class.
    pub(super) fn dispatch(&mut self, actor: Actor, event: Extension) {
        let Some(class) = self.actors.get(actor).map(|record| record.class) else { return };
        self.emit(EventKind::Extension { actor, event });
        let message = extension_message(actor, event);
        let sets_up =
            matches!(event, Extension::ReceiverAdded | Extension::Reached(_) | Extension::BindInputsNow);
        let terms = if sets_up { Terms::SETUP } else { Terms::PLAY };
        if sets_up {
            self.begin_grants();
        }
        for &(wanted, target) in &Arc::clone(self.units.hooks()).extensions {
            if class.is_a(wanted) {
                self.notify_on(terms, target, message);
            }
        }
        if sets_up {
            self.end_grants();
        }
    }

    /// Tells one unit's handlers of every actor that they cover.
    pub(super) fn introduce(&mut self, unit: UnitId, event: Extension) {
        let Some(declared) = self.units.declared(unit).cloned() else { return };
        for handler in declared.hooks(hook::EXTENSION) {
            for index in 0..self.actors.end() {
                let covered = self.actors.at(index).filter(|(_, record)| {
                    record.presence == Presence::Announced && record.class.is_a(handler.name)
                });
                if let Some((actor, _)) = covered.filter(|it| !self.saves.hides(it.0, unit)) {
                    self.notify_setup(
                        Target { unit, callback: handler.callback },
                        extension_message(actor, event),
                    );
                }
            }
        }
    }

    /// Starts a unit that has been installed.
    pub(super) fn start(&mut self, unit: UnitId) {
        self.start_code(unit);
        self.introduce(unit, Extension::Added);
    }

    /// Starts one of the game's own features in a loaded world. Such a one has always heard of every actor from
    /// its spawn on, so it does now.
    pub(super) fn start_with_arrivals(&mut self, unit: UnitId) {
        self.start_code(unit);
        let known = self.actors.iter().filter(|(_, record)| record.presence == Presence::Announced);
        for actor in Vec::from_iter(known.map(|it| it.0).filter(|&actor| !self.saves.hides(actor, unit))) {
            self.tell_arrival(actor, unit);
        }
    }

    pub(super) fn return_to(&mut self, actor: Actor, unit: UnitId) {
        if let Some(record) = self.actors.get_mut(actor).filter(|record| record.presence == Presence::New) {
            record.presence = Presence::Announced;
            self.tell_arrival(actor, unit);
        }
    }

    /// Tells one unit all that the others have heard of an actor so far.
    pub(super) fn tell_arrival(&mut self, actor: Actor, unit: UnitId) {
        let Some((record, declared)) = self.actors.get(actor).zip(self.units.declared(unit).cloned()) else {
            return;
        };
        let (init, player) = (record.init, self.players.of(actor).filter(|_| record.bound));
        let steps =
            (1..).map_while(InitState::from_code).take_while(|&step| step <= init).map(Extension::Reached);
        let binding = player.map(|player| [player.id().controller(), actor]).into_iter().flatten();
        let events = [Extension::ReceiverAdded].into_iter().chain(steps).map(|event| (actor, event));
        for (actor, event) in events.chain(binding.map(|actor| (actor, Extension::BindInputsNow))) {
            let Some(class) = self.actors.get(actor).map(|record| record.class) else { continue };
            for handler in declared.hooks(hook::EXTENSION).filter(|handler| class.is_a(handler.name)) {
                self.notify_setup(
                    Target { unit, callback: handler.callback },
                    extension_message(actor, event),
                );
            }
        }
    }

    fn start_code(&mut self, unit: UnitId) {
        let Some(declared) = self.units.declared(unit).cloned() else { return };
        for watch in declared.hooks(hook::ATTRIBUTE) {
            self.abilities.watch_attribute(watch.name);
        }
        for watch in declared.hooks(hook::TAG) {
            self.abilities.watch_tag(watch.name);
        }
        for (timer, place) in declared.hooks(hook::TIMER).zip(0..) {
            let ran = self.saves.timer_ran(unit, place);
            let cadence = Cadence::resumed(self.clock.now(), ran, timer.number, self.config().tick_rate);
            self.timers.repeat(Target { unit, callback: timer.callback }, cadence);
        }
        if let Err(failure) =
            self.call(unit, Terms::SETUP, &Message::new(message::START), &mut Default::default())
        {
            self.fail(unit, &failure, "could not start");
        }
        self.units.advance(unit, Life::Started);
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
        if let Some((player, own_pawn)) = self.players.of(actor).map(|player| (player.id(), player.own_pawn))
        {
            self.possess(player, None);
            if let Some(pawn) = own_pawn.filter(|_| player.controller() == actor) {
                self.despawn(pawn);
            }
        }
        if announced {
            self.dispatch(actor, Extension::ReceiverRemoved);
        }
        if let Some(record) = self.actors.get_mut(actor) {
            record.presence = Presence::Leaving;
        }
        self.abilities.release_followers(actor);
        loop {
            let Some((token, _)) = self.ledger.of_actor(actor).next() else { break };
            self.undo(token);
        }
        // Abilities that were cut short hear of it while their owner can still be asked about.
        self.hear_abilities();
        let removed = self.abilities.remove_actor(actor);
        self.check(removed);
        self.players.remove(Player::from_controller(actor));
        self.actors.remove(actor);
    }
}
