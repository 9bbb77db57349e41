//! Players, their pawns, and possession.

use playset_core::{Actor, Fault, Name, Player};
use playset_input::PlayerInput;
use playset_sdk::{Extension, InitState, PlayerKind};
use smallvec::SmallVec;

use super::actors::Presence;
use super::ledger::{Grant, Named};
use super::queue::Job;
use super::state::{Engine, State};

pub(super) struct PlayerState {
    pub(super) input: PlayerInput,
    pub(super) id: Player,
    pub(super) pawn: Option<Actor>,
    /// The pawn that the mode gave it, whichever it possesses now. It may have been despawned.
    pub(super) own_pawn: Option<Actor>,
    pub(super) kind: PlayerKind,
    pub(super) name: Box<str>,
}

impl State {
    pub(super) fn add_player(&mut self, name: &str, kind: PlayerKind) -> Result<Player, Fault> {
        let controller =
            if name == "player" { "controller".to_owned() } else { format!("{name}.controller") };
        if self.actors.find(&controller).is_some() {
            return Err(
                Fault::new(format!("there is a player named `{name}` already")).help("choose another name")
            );
        }
        self.actors.check_name(name)?;
        let class = if kind == PlayerKind::Bot { "Controller.Bot" } else { "Controller.Player" };
        let id = Player::from_controller(self.spawn(class.into(), &controller)?);
        self.seat(id.controller(), Some(self.players.len()));
        let input = PlayerInput::new(&self.mode.input);
        self.players.push(PlayerState { input, id, pawn: None, own_pawn: None, kind, name: name.into() });
        self.queue.push(Job::Pawn(id, false));
        Ok(id)
    }

    /// Takes the player off the list, if this is a controller.
    pub(super) fn forget_player(&mut self, controller: Actor) {
        let Some(place) = self.place(Player::from_controller(controller)) else { return };
        self.players.remove(place);
        for place in place..self.players.len() {
            let PlayerState { id, pawn, .. } = self.players[place];
            [id.controller()].into_iter().chain(pawn).for_each(|actor| self.seat(actor, Some(place)));
        }
    }

    fn seat(&mut self, actor: Actor, place: Option<usize>) {
        self.actors
            .get_mut(actor)
            .into_iter()
            .for_each(|record| record.player = place.map(|place| place as u32));
    }

    #[inline]
    fn place(&self, player: Player) -> Option<usize> {
        let place = self.actors.get(player.controller())?.player? as usize;
        (self.players.get(place)?.id == player).then_some(place)
    }

    #[inline]
    pub(super) fn player(&self, player: Player) -> Option<&PlayerState> {
        self.players.get(self.place(player)?)
    }

    #[inline]
    pub(super) fn player_mut(&mut self, player: Player) -> Option<&mut PlayerState> {
        self.place(player).map(|place| &mut self.players[place])
    }

    pub(super) fn player_of(&self, actor: Actor) -> Option<Player> {
        Some(self.players.get(self.actors.get(actor)?.player? as usize)?.id)
    }

    /// Makes a player's input have this context exactly if its controller or its pawn does.
    pub(super) fn sync_context(&mut self, place: usize, context: Name) {
        let Some(player) = self.players.get_mut(place) else { return };
        if player
            .pawn
            .into_iter()
            .chain([player.id.controller()])
            .any(|actor| self.ledger.has(actor, Named::Context(context)))
        {
            player.input.add_context(context);
        } else {
            player.input.remove_context(context);
        }
    }

    fn set_pawn(&mut self, place: usize, pawn: Actor, possessed: bool) {
        self.players[place].pawn = possessed.then_some(pawn);
        self.seat(pawn, possessed.then_some(place));
        let contexts = self.ledger.of_actor(pawn).filter_map(|(_, entry)| match entry.grant {
            Grant::Named(Named::Context(context)) => Some(context),
            _ => None,
        });
        contexts
            .collect::<SmallVec<[Name; 8]>>()
            .into_iter()
            .for_each(|context| self.sync_context(place, context));
    }

    fn pawn_class(&self, player: Player) -> Option<Name> {
        let chosen = self.ledger.of_actor(player.controller()).find_map(|(_, entry)| match entry.grant {
            Grant::Named(Named::PawnClass(class)) => Some(class),
            _ => None,
        });
        chosen.or(self.mode.wants.experience.as_ref()?.pawn)
    }
}

impl Engine<'_> {
    pub(super) fn possess(&mut self, player: Player, pawn: Option<Actor>) {
        let Some(place) = self.place(player) else { return };
        if pawn.is_some_and(|pawn| {
            self.actors.get(pawn).is_none_or(|record| record.presence == Presence::Leaving)
        }) {
            return;
        }
        if let Some(old) = self.players[place].pawn {
            if self.actors.get_mut(old).is_some_and(|record| std::mem::take(&mut record.bound)) {
                self.dispatch(old, Extension::UnbindInputsNow);
            }
            self.set_pawn(place, old, false);
            let released = self.abilities.release_inputs(old);
            self.check(released);
        }
        let Some(pawn) = pawn else { return };
        if let Some(former) = self.player_of(pawn) {
            self.possess(former, None);
        }
        self.set_pawn(place, pawn, true);
        self.bind(pawn);
    }

    /// Sends `bind_inputs_now` if this is a possessed pawn whose input has become ready.
    pub(super) fn bind(&mut self, pawn: Actor) {
        let Some(player) = self.player_of(pawn).filter(|player| player.controller() != pawn) else { return };
        let Some(record) = self
            .actors
            .get_mut(pawn)
            .filter(|record| !record.bound && record.init >= InitState::DataInitialized)
        else {
            return;
        };
        record.bound = true;
        self.dispatch(player.controller(), Extension::BindInputsNow);
        self.dispatch(pawn, Extension::BindInputsNow);
    }

    /// Gives a player a pawn of the class that is due, unless it has one.
    pub(super) fn provide_pawn(&mut self, player: Player, renew: bool) {
        if self.committing {
            return self.pawns_due.push((player, renew));
        }
        // A client gets its pawns from its server.
        if !self.config.role.has_authority() {
            return;
        }
        let Some((own, name)) = self.player(player).map(|state| (state.own_pawn, state.name.clone())) else {
            return;
        };
        let class = self.pawn_class(player);
        if !renew && own.and_then(|pawn| self.actors.get(pawn)).map(|record| record.class) == class {
            return;
        }
        own.into_iter().for_each(|pawn| self.despawn(pawn));
        let name = if self.actors.find(&name).is_none() { &*name } else { "" };
        let Some(pawn) = class.and_then(|class| self.spawn(class, name).ok()) else { return };
        self.player_mut(player).into_iter().for_each(|state| state.own_pawn = Some(pawn));
        self.queue.push(Job::Possess(player, Some(pawn)));
    }
}
