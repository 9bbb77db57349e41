//! How each kind of ledger entry is put in place, and how it is undone.

use playset_abilities::EffectHandle;
use playset_core::{Actor, Name, Player};
use smallvec::SmallVec;

use super::State;
use crate::mode::AbilitySet;
use crate::world::ledger::{Author, Entry, Grant, Named, Token};
use crate::world::queue::Job;
use crate::world::timers::Timer;
use crate::world::units::{Life, UnitId};

/// What is left to do for an entry that has been revoked, because it takes a call into a pack.
pub(in crate::world) enum Left {
    Despawn(Actor),
    RunUndo(UnitId),
    DropTimer(UnitId),
}

/// Each actor here must be alive.
impl State {
    pub(in crate::world) fn grant(
        &mut self,
        actor: Actor,
        named: Named,
        by: Author,
    ) -> playset_abilities::Result<()> {
        let owner = by.owner.owner();
        match named {
            Named::Tag(tag) => {
                self.abilities.add_tag(actor, tag, owner)?;
                self.abilities.set_up_with_tag(actor, tag, owner, by.timing);
            }
            Named::InputBlock(action) => self.abilities.block_input(actor, action, owner)?,
            Named::Move(ability, input) => _ = self.abilities.move_ability(actor, ability, input, owner),
            Named::Inhibition => self.abilities.inhibit(actor, owner)?,
            Named::PawnClass(_) => self.queue.push(Job::Pawn(Player::from_controller(actor))),
            Named::Context(context) => {
                if let Some(player) = self.players.of_mut(actor) {
                    player.input.add_context(context);
                }
            }
            Named::Component(name) => {
                self.add_component(actor, name, "null", by);
                return Ok(());
            }
            Named::Hold(_) => {}
        }
        self.ledger.add(Grant::Named(named), Some(actor), by);
        Ok(())
    }

    pub(in crate::world) fn add_component(&mut self, actor: Actor, name: Name, json: &str, by: Author) {
        let token = self.ledger.add(Grant::Named(Named::Component(name)), Some(actor), by);
        self.values.add_component((actor, name), json, by, token, &self.units);
    }

    /// The actor must have the component.
    pub(in crate::world) fn write_component(&mut self, actor: Actor, name: Name, json: &str, by: Author) {
        let enter = || self.ledger.add(Grant::ComponentValue(name), Some(actor), by);
        self.values.write_component((actor, name), json, by, &self.units, enter);
    }

    #[inline]
    pub(in crate::world) fn replicate(&mut self, key: Name, actor: Option<Actor>, bytes: &[u8], by: Author) {
        let enter = || self.ledger.add(Grant::Replicated(key), actor, by);
        self.values.replicate((key, actor), bytes, by, &self.units, enter);
    }

    /// Takes back those values of a replicated key that this is true of.
    pub(in crate::world) fn unreplicate(
        &mut self,
        key: Name,
        actor: Option<Actor>,
        goes: impl Fn(&Self, &Entry) -> bool,
    ) {
        let goes = |&token: &Token| self.ledger.get(token).is_some_and(|entry| goes(self, entry));
        for token in Vec::from_iter(self.values.writers(key, actor).filter(goes)) {
            self.revoke(token);
        }
    }

    /// What an earlier build of the same file gave is taken over, and not applied again.
    pub(in crate::world) fn give(
        &mut self,
        actor: Actor,
        set: &AbilitySet,
        by: Author,
    ) -> playset_abilities::Result<()> {
        let is_predecessor =
            |owner| self.units.source(UnitId::of_owner(owner)) == self.units.source(by.owner);
        let id =
            self.abilities.give_set(actor, &set.definition, by.owner.owner(), by.timing, is_predecessor)?;
        if let Some(record) = self.actors.get_mut(actor) {
            record.equipped = true;
        }
        self.ledger.add(Grant::Set(set.name, id), Some(actor), by);
        Ok(())
    }

    /// Writes an application of an effect into the ledger. An owner has no more of them than the effect has
    /// stacks: a further one only renews it, and shares the newest ticket.
    pub(in crate::world) fn enter_application(
        &mut self,
        target: Actor,
        effect: Name,
        handle: EffectHandle,
        by: Author,
    ) -> Token {
        let limit =
            self.abilities.definitions().effect(effect).and_then(|effect| effect.stack_limit).unwrap_or(1);
        let own = self.ledger.applications(target, handle).filter(|(_, entry)| entry.by.owner == by.owner);
        let own: SmallVec<[Token; 8]> = own.map(|(token, _)| token).collect();
        match own.first().copied().filter(|_| own.len() >= limit as usize) {
            Some(newest) => {
                self.abilities.revoke_effect(handle);
                newest
            }
            None => {
                self.abilities.set_up_with_effect(handle, by.timing);
                self.ledger.add(Grant::Effect(effect, handle), Some(target), by)
            }
        }
    }

    /// Takes an entry out of the ledger and undoes it, as far as that takes no call into a pack.
    pub(in crate::world) fn revoke(&mut self, token: Token) -> Option<Left> {
        let Entry { grant, actor, by } = self.ledger.remove(token)?;
        match (grant, actor) {
            (Grant::Named(Named::Component(name)) | Grant::ComponentValue(name), Some(actor)) => {
                for written in self.values.remove_from_component((actor, name), token, &self.units) {
                    self.ledger.remove(written);
                }
            }
            (Grant::Named(named), Some(actor)) => self.revoke_named(actor, named, by.owner),
            (Grant::Set(_, set), _) => self.abilities.take_set(set),
            (Grant::Effect(_, handle), _) => _ = self.abilities.revoke_effect(handle),
            (Grant::Replicated(key), actor) => {
                self.values.remove_replicated((key, actor), token, &self.units)
            }
            (Grant::Spawned, actor) => return actor.map(Left::Despawn),
            (Grant::Undo, _) => return Some(Left::RunUndo(by.maker)),
            (Grant::Timer, _) => return Some(Left::DropTimer(by.maker)),
            (Grant::Named(_) | Grant::ComponentValue(_), None) => {}
        }
        None
    }

    fn revoke_named(&mut self, actor: Actor, named: Named, owner: UnitId) {
        match named {
            Named::Tag(tag) => _ = self.abilities.remove_tag(actor, tag, owner.owner()),
            Named::InputBlock(action) => _ = self.abilities.unblock_input(actor, action, owner.owner()),
            Named::Move(ability, _) => _ = self.abilities.unmove_ability(actor, ability, owner.owner()),
            Named::Inhibition => _ = self.abilities.uninhibit(actor, owner.owner()),
            Named::Hold(_) => self.queue.push(Job::Climb(actor)),
            Named::PawnClass(_) => self.queue.push(Job::Pawn(Player::from_controller(actor))),
            Named::Context(context) => self.sync_context(actor, context),
            Named::Component(_) => {}
        }
    }

    /// Makes the input of an actor's player have this context exactly if its controller or its pawn does.
    pub(in crate::world) fn sync_context(&mut self, actor: Actor, context: Name) {
        let Some(player) = self.players.of_mut(actor) else { return };
        let mut actors = player.pawn().into_iter().chain([player.id().controller()]);
        if actors.any(|actor| self.ledger.has(actor, Named::Context(context))) {
            player.input.add_context(context);
        } else {
            player.input.remove_context(context);
        }
    }

    /// From here to [`Self::end_grants`], no limit takes anything from a base.
    #[inline]
    pub(in crate::world) fn begin_grants(&mut self) {
        self.abilities.begin_change();
    }

    /// Gives each actor whose grants have changed what a fresh load would, and applies its limits.
    #[inline]
    pub(in crate::world) fn end_grants(&mut self) {
        self.abilities.end_change(|owner| self.units.rank(UnitId::of_owner(owner)).unwrap_or(u32::MAX));
    }

    /// Decides every competition of grants again, after the order of their owners has changed.
    pub(in crate::world) fn rank_again(&mut self) {
        self.abilities.rank_again();
        self.values.rank_again(self.actors.iter().map(|(actor, _)| actor), &self.units);
        for player in self.players.iter() {
            if self.ledger.pawn_classes(player.id()).nth(1).is_some() {
                self.queue.push(Job::Pawn(player.id()));
            }
        }
    }

    /// Drops the timers that were stopped, or whose unit has gone.
    pub(in crate::world) fn sweep_timers(&mut self) {
        self.timers.retain(|timer| match *timer {
            Timer::Once(token) => self.ledger.get(token).is_some(),
            Timer::Repeating(target, _) => self.units.life(target.unit) < Life::Leaving,
        });
    }
}
