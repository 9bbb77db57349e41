//! Players taking and losing pawns, as packs hear of it.

use playset_core::{Actor, Player};
use playset_sdk::{Extension, InitState};

use super::Engine;
use crate::world::actors::Presence;
use crate::world::players::PlayerState;
use crate::world::queue::Job;

impl Engine<'_> {
    pub(super) fn possess(&mut self, player: Player, pawn: Option<Actor>) {
        let Some(old) = self.players.get(player).map(PlayerState::pawn) else { return };
        if pawn.is_some_and(|pawn| {
            self.actors.get(pawn).is_none_or(|record| record.presence == Presence::Leaving)
        }) {
            return;
        }
        if let Some(old) = old {
            if self.actors.get_mut(old).is_some_and(|record| std::mem::take(&mut record.bound)) {
                self.dispatch(old, Extension::UnbindInputsNow);
            }
            self.set_pawn(player, None);
            let released = self.abilities.release_inputs(old);
            self.check(released);
        }
        let Some(pawn) = pawn else { return };
        if let Some(former) = self.players.of(pawn).map(PlayerState::id) {
            self.possess(former, None);
        }
        self.set_pawn(player, Some(pawn));
        self.bind(pawn);
    }

    /// Sends `bind_inputs_now` if this is a possessed pawn whose input has become ready.
    pub(super) fn bind(&mut self, pawn: Actor) {
        let Some(controller) =
            self.players.of(pawn).map(|player| player.id().controller()).filter(|&it| it != pawn)
        else {
            return;
        };
        let Some(record) =
            self.actors.get_mut(pawn).filter(|it| !it.bound && it.init >= InitState::DataInitialized)
        else {
            return;
        };
        record.bound = true;
        self.dispatch(controller, Extension::BindInputsNow);
        self.dispatch(pawn, Extension::BindInputsNow);
    }

    /// Gives a player a pawn of the class that is due, unless it has one.
    pub(super) fn provide_pawn(&mut self, player: Player) {
        let own = self.players.get(player).and_then(|player| self.actors.get(player.own_pawn?));
        if own.map(|record| record.class) != self.pawn_class(player) {
            self.respawn(player);
        }
    }

    pub(super) fn respawn(&mut self, player: Player) {
        // A client gets its pawns from its server.
        let Some(state) = self.players.get(player).filter(|_| self.has_authority()) else { return };
        let (own, name, class) = (state.own_pawn, state.name.clone(), self.pawn_class(player));
        if let Some(pawn) = own {
            self.despawn(pawn);
        }
        let name = if self.actors.find(&name).is_none() { &*name } else { "" };
        let Some(pawn) = class.and_then(|class| self.spawn(class, name).ok()) else { return };
        if let Some(state) = self.players.get_mut(player) {
            state.own_pawn = Some(pawn);
        }
        self.queue.push(Job::TakePawn(player, pawn));
    }
}
