//! Taking what a server has done to a world, and doing it again with no server.

use std::any::Any;

use playset_catalog::Diagnostic;
use playset_sdk::{PlayerKind, Service};
use playset_services::Scene;

use super::driver::World;
use super::operations::Deed;
use super::replica::Replica;
use crate::{EventKind, LoadState};

impl Deed {
    /// Errors are left out, as a replay does not try what was refused.
    pub(super) fn of_event(kind: &EventKind) -> Option<Self> {
        match kind {
            EventKind::Pack { name, actor: None, fields } => Some(Self::Event(*name, (**fields).clone())),
            EventKind::Diagnostic(it) if !it.is_error() => {
                Some(Self::Warning(it.message.clone(), it.help.clone()))
            }
            _ => None,
        }
    }
}

impl World {
    /// Takes the deeds since the last call, each with its tick. The first call starts the journal.
    #[doc(hidden)]
    pub fn take_journal(&mut self) -> Vec<(u64, Deed)> {
        self.0.operations.journal.replace(Vec::new()).unwrap_or_default()
    }

    /// Does a deed again. A commit is the caller's to make, and what a player who is gone did is passed over.
    #[doc(hidden)]
    pub fn redo(&mut self, game: &mut dyn Any, deed: &Deed) {
        let player =
            |world: &Self, name: &str| world.players().find(|&it| world.player_name(it) == Some(name));
        self.0.output.messages.clear();
        match deed {
            Deed::Join(name) => {
                // A player who has had to give up this name has only been queued to go.
                if player(self, name).is_some() {
                    self.with(game).edit(|_| ());
                }
                _ = self.add_named_player(name, PlayerKind::Remote);
            }
            Deed::Remember(keep, sight) => {
                let (actors, scene) = (Vec::from_iter(self.actors()), Service::<dyn Scene>::new());
                let places = self.with(game).edit(|cx| {
                    Vec::from_iter(
                        actors.into_iter().map(|it| (it, scene.position(cx, it).unwrap_or_default())),
                    )
                });
                Replica(&mut self.0).remember(places, *keep, *sight);
            }
            Deed::Event(name, fields) => {
                self.0.emit(EventKind::Pack { name: *name, actor: None, fields: Box::new(fields.clone()) });
            }
            Deed::Warning(message, help) => {
                self.0.report(help.iter().fold(Diagnostic::warning(message), Diagnostic::help));
            }
            Deed::Refused(change, why) => {
                self.0.emit_load(change, LoadState::Failed);
                self.0.answer(change, Some(why));
            }
            Deed::Committed(_) => {}
            Deed::Leave(name)
            | Deed::Account(name, _)
            | Deed::Away(name, _)
            | Deed::Drive(name, ..)
            | Deed::Lag(name, _)
            | Deed::Request(name, _)
            | Deed::Message(name, ..) => {
                let Some(player) = player(self, name) else { return };
                let (now, mut replica) = (self.ticks(), Replica(&mut self.0));
                match *deed {
                    Deed::Drive(_, action, state, value) => replica.drive(player, action, state, value),
                    Deed::Account(_, ref account) => replica.set_account(player, account.clone()),
                    Deed::Away(_, is_away) => replica.set_away(player, is_away),
                    Deed::Lag(_, ticks) => replica.set_view(player, Some(now.saturating_sub(ticks))),
                    Deed::Request(_, request) => replica.request(player, request),
                    Deed::Message(_, name, ref payload) => {
                        replica.deliver(name, Some(player), payload.clone())
                    }
                    _ => {
                        replica.set_view(player, None);
                        self.remove_player(player);
                    }
                }
            }
        }
    }
}
