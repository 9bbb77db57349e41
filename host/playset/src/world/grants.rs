//! How each kind of ledger entry is put in place, and how it is undone.

use playset_abi::Message;
use playset_abi::code::message;
use playset_core::{Actor, Player};

use super::ledger::{Entry, Grant, Named, Token};
use super::queue::Job;
use super::state::{Engine, State};
use super::units::UnitId;

impl State {
    /// Adds something to a living actor.
    pub(super) fn grant(
        &mut self,
        actor: Actor,
        named: Named,
        owner: UnitId,
        maker: UnitId,
    ) -> playset_abilities::Result<()> {
        match named {
            Named::Tag(tag) => self.abilities.add_tag(actor, tag, owner.owner())?,
            Named::InputBlock(action) => self.abilities.block_input(actor, action, owner.owner())?,
            Named::Inhibition => self.abilities.inhibit(actor, owner.owner())?,
            Named::PawnClass(_) => self.queue.push(Job::Pawn(Player::from_controller(actor), false)),
            Named::Context(context) => {
                if let Some(place) = self.actors.get(actor).and_then(|record| record.player) {
                    self.players[place as usize].input.add_context(context);
                }
            }
            Named::Hold(_) | Named::Component(_) => {}
        }
        self.ledger.add(Entry { grant: Grant::Named(named), actor: Some(actor), owner, maker });
        Ok(())
    }

    /// Takes an entry out of the ledger and undoes it. What needs a call into a pack is given back undone.
    pub(super) fn revoke(&mut self, token: Token) -> Option<Entry> {
        let entry = self.ledger.remove(token)?;
        match (entry.grant, entry.actor) {
            (Grant::Named(named), Some(actor)) => self.revoke_named(actor, named, entry.owner),
            (Grant::Set(_, set), _) => self.abilities.revoke_set(*set),
            (Grant::Effect(_, handle), _) => _ = self.abilities.remove_effect(handle),
            (Grant::Replicated(key), actor) => _ = self.replicated.remove(&(key, actor)),
            (grant, _) => return Some(Entry { grant, ..entry }),
        }
        None
    }

    fn revoke_named(&mut self, actor: Actor, named: Named, owner: UnitId) {
        match named {
            Named::Tag(tag) => _ = self.abilities.remove_tag(actor, tag, owner.owner()),
            Named::InputBlock(action) => _ = self.abilities.unblock_input(actor, action, owner.owner()),
            Named::Inhibition => _ = self.abilities.uninhibit(actor, owner.owner()),
            Named::Hold(_) => self.queue.push(Job::Climb(actor)),
            Named::PawnClass(_) => self.queue.push(Job::Pawn(Player::from_controller(actor), false)),
            Named::Context(context) => {
                if let Some(place) = self.actors.get(actor).and_then(|record| record.player) {
                    self.sync_context(place as usize, context);
                }
            }
            Named::Component(name) => {
                if let Some(record) = self.actors.get_mut(actor).filter(|_| !self.ledger.has(actor, named)) {
                    record.components.retain(|(component, _)| *component != name);
                }
            }
        }
    }
}

impl Engine<'_> {
    /// Undoes one entry, whatever it takes. No callback may be in progress.
    pub(super) fn undo(&mut self, token: Token) {
        let Some(Entry { grant, actor, maker, .. }) = self.revoke(token) else { return };
        match (grant, actor) {
            (Grant::Spawned, Some(actor)) => self.despawn(actor),
            (Grant::Undo, _) => {
                _ = self.send(maker, &Message { token: token.0, ..Message::new(message::RUN_DEFERRED) })
            }
            (Grant::Timer, _) => {
                _ = self.send(maker, &Message { token: token.0, ..Message::new(message::DROP_DEFERRED) })
            }
            _ => {}
        }
    }

    /// Undoes a unit's entries, newest first, or only those that no other owner could share.
    pub(super) fn undo_all(&mut self, unit: UnitId, counted_too: bool) {
        let entries = self.ledger.made_for_others(unit).chain(self.ledger.of_owner(unit));
        let tokens: Vec<Token> = entries
            .filter(|(_, entry)| counted_too || !entry.grant.is_counted())
            .map(|(token, _)| token)
            .collect();
        tokens.into_iter().for_each(|token| self.undo(token));
    }
}
