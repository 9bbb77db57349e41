//! Remote players, as the game and a network layer see them: who they are, whether they are there, and what they
//! may hear of.

use std::sync::Arc;

use playset_abi::code::{hook, message, presence};
use playset_abi::{Message, RSome, RVec};
use playset_catalog::Side;
use playset_core::{Actor, Name, Player};
use playset_sdk::Account;

use super::call::Terms;
use super::driver::{Lent, World};
use super::operations::Deed;
use super::queue::Job;
use super::replica::Replica;
use super::units::Life;
use crate::Change;

/// # Remote players
impl World {
    /// On a server: the account in a remote player's token.
    pub fn account(&self, player: Player) -> Option<&Account> {
        self.0.players.get(player)?.seat.account.as_ref()
    }

    /// Whether a player's client is lost, while the server keeps their seat and their pawn.
    pub fn is_away(&self, player: Player) -> bool {
        self.0.players.get(player).is_some_and(|player| player.seat.is_away)
    }

    /// Whether this is a client, and the change only enables or disables a client-only pack.
    #[doc(hidden)]
    pub fn is_own_pack_change(&self, change: &Change) -> bool {
        let (Change::Enable(name) | Change::EnableCascade(name) | Change::Disable { feature: name, .. }) =
            change
        else {
            return false;
        };
        let Some(name) = Name::find(name).filter(|_| !self.0.has_authority()) else { return false };
        let (running, catalog) = (self.0.mode.feature(name), self.host().catalog());
        let pack = running.map(|it| &it.planned.pack).or(catalog.versions(name).first());
        pack.is_some_and(|pack| pack.side == Side::Client)
    }
}

/// # Seats
impl Replica<'_> {
    /// Says who a player is.
    pub fn set_account(&mut self, player: Player, account: Option<Account>) {
        self.0.note_of(player, |player| Deed::Account(player, account.clone()));
        if let Some(player) = self.0.players.get_mut(player) {
            player.seat.account = account;
        }
    }

    /// Says whether a player is away. If that is news, packs hear of it.
    pub fn set_away(&mut self, player: Player, is_away: bool) {
        let Some(state) = self.0.players.get_mut(player) else { return };
        if std::mem::replace(&mut state.seat.is_away, is_away) != is_away {
            let event = if is_away { presence::AWAY } else { presence::BACK };
            self.0.queue.push(Job::Extension(player.controller(), event.into()));
            self.0.note_of(player, |player| Deed::Away(player, is_away));
        }
    }

    /// Goes up whenever all actors and players have been replaced.
    pub fn loads(&self) -> u32 {
        self.0.link.loads
    }

    /// Forgets where actors stood, since their handles or the tick mean something else now.
    pub fn forget_past(&mut self) {
        self.0.link.past.clear();
        self.0.link.views.clear();
    }

    /// Whether any unit has a relevancy rule.
    pub fn has_relevancy_rules(&self) -> bool {
        !self.0.units.hooks().all(hook::RELEVANCY, "".into()).is_empty()
    }

    /// On a client: the server has given it a seat.
    pub fn note_seating(&mut self) {
        self.0.link.seatings = self.0.link.seatings.wrapping_add(1);
    }

    /// On a client: says which actors are being added or removed only because its view has changed.
    pub fn set_crossing(&mut self, actors: impl IntoIterator<Item = Actor>) {
        self.0.link.crossing.clear();
        self.0.link.crossing.extend(actors);
        self.0.link.crossing.sort_unstable();
    }
}

impl Lent<'_> {
    /// Puts each answer of whether a player hears of an actor to the relevancy rules, in activation order. What
    /// the rules queue waits for the next call that runs pack code.
    #[doc(hidden)]
    pub fn judge_relevancy(&mut self, player: Player, answers: &mut [(Actor, bool)]) {
        let (mut asked, mut reply) =
            (Vec::with_capacity(9 * answers.len()), RVec::with_capacity(answers.len()));
        for target in Arc::clone(self.0.units.hooks()).all(hook::RELEVANCY, "".into()) {
            if self.0.units.life(target.unit) != Life::Started {
                continue;
            }
            asked.clear();
            reply.clear();
            for &(actor, so_far) in &*answers {
                asked.extend(u64::from(actor).to_le_bytes());
                asked.push(so_far.into());
            }
            let (callback, other) = (target.callback, RSome(player.controller()));
            let message = Message { callback, other, bytes: asked[..].into(), ..Message::new(message::HOOK) };
            if let Err(failure) = self.0.call(target.unit, Terms::PLAY, &message, &mut reply) {
                self.0.blame(target.unit, &failure);
                reply.clear();
            }
            for (at, (_, answer)) in answers.iter_mut().enumerate() {
                *answer = reply.get(at) == Some(&1);
            }
        }
    }
}
