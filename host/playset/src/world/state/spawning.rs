//! Adding actors and players, and giving players their pawns. Packs hear of it through the queue.

use playset_core::{Actor, Fault, Name, Player};
use playset_input::PlayerInput;
use playset_sdk::{InitState, PlayerKind};
use smallvec::SmallVec;

use super::State;
use crate::world::ledger::{Author, Named};
use crate::world::operations::Deed;
use crate::world::queue::Job;

impl State {
    pub(in crate::world) fn spawn(&mut self, class: Name, name: &str) -> Result<Actor, Fault> {
        let actor = self.actors.insert(class, name)?;
        self.abilities.add_actor(actor).map_err(|error| Fault::new(error.to_string()))?;
        self.queue.push(Job::Announce(actor));
        Ok(actor)
    }

    pub(in crate::world) fn add_player(&mut self, name: &str, kind: PlayerKind) -> Result<Player, Fault> {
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
        self.players.add(id, name, kind, PlayerInput::new(&self.mode.input));
        self.note_of(id, Deed::Join);
        self.queue.push(Job::Pawn(id));
        Ok(id)
    }

    /// Names it `player`, or `player2` and so on.
    pub(in crate::world) fn add_unnamed_player(&mut self, kind: PlayerKind) -> Player {
        let mut names = (self.players.iter().len() + 1..)
            .map(|n| if n == 1 { "player".to_owned() } else { format!("player{n}") });
        loop {
            if let Some(Ok(player)) = names.next().map(|name| self.add_player(&name, kind)) {
                return player;
            }
        }
    }

    /// Gives a player another pawn, or none, and with it that pawn's input contexts.
    pub(in crate::world) fn set_pawn(&mut self, player: Player, pawn: Option<Actor>) {
        let old = self.players.get(player).and_then(|player| player.pawn());
        self.players.set_pawn(player, pawn);
        let contexts = old.into_iter().chain(pawn).flat_map(|pawn| self.ledger.contexts(pawn));
        for context in contexts.collect::<SmallVec<[Name; 8]>>() {
            self.sync_context(player.controller(), context);
        }
    }

    /// The class of the pawn that a player is due.
    pub(in crate::world) fn pawn_class(&self, player: Player) -> Option<Name> {
        Author::newest(self.ledger.pawn_classes(player), &self.units).or(self
            .mode
            .wants
            .experience
            .as_ref()?
            .pawn)
    }

    /// The lowest init state at which somebody holds an actor.
    pub(in crate::world) fn ceiling(&self, actor: Actor) -> InitState {
        let holds = self.ledger.named(actor).filter_map(|(named, _)| match named {
            Named::Hold(state) => Some(state),
            _ => None,
        });
        holds.min().unwrap_or(InitState::GameplayReady)
    }
}
