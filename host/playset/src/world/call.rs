//! Calls into units, and the host's side of what they ask in return. Each file below answers one capability.

mod abilities;
mod actors;
mod net;
mod players;
mod services;
mod tasks;
mod world;

use std::any::{Any, TypeId};
use std::sync::Arc;

pub use net::Outgoing;
use playset_abi::code::{failure, hook, message};
use playset_abi::{Answer, Failure, Message, Outcome, RVec};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Fault, Name};
use playset_sdk::Context;

use super::actors::{Presence, Record};
use super::ledger::{Entry, Grant, Token};
use super::state::Engine;
use super::units::{Life, Target, UnitId};

/// One call into a unit.
struct Call<'a> {
    world: Engine<'a>,
    unit: UnitId,
    /// For a service method, whoever its caller charges its own changes to.
    caller: Option<UnitId>,
    charge_caller: bool,
    /// Whether its cues and events stay on this machine.
    local: bool,
}

impl Engine<'_> {
    /// Calls a unit, which is out of its slot until it returns. One with no code answers nothing.
    #[inline]
    pub(super) fn call(
        &mut self,
        id: UnitId,
        caller: Option<UnitId>,
        message: &Message<'_>,
        reply: &mut RVec<u8>,
    ) -> Outcome<Answer> {
        let Some(unit) = self.units.get_mut(id).filter(|unit| unit.has_code && unit.life != Life::Failed)
        else {
            return Ok(Answer::default());
        };
        let Some(mut instance) = unit.instance.take() else {
            return Err(Failure::text(
                failure::BUSY,
                format!("{} is busy: it is in the call that led to this one", unit.declared.identity),
            ));
        };
        let answer = instance.call(
            Some(&mut Call { world: self.reborrow(), unit: id, caller, charge_caller: false, local: false }),
            message,
            reply,
        );
        if let Some(unit) = self.units.get_mut(id) {
            unit.instance = Some(instance);
        }
        answer
    }

    /// Calls a unit, and deals with its failure.
    #[inline]
    pub(super) fn send(&mut self, unit: UnitId, message: &Message<'_>) -> Option<Answer> {
        self.call(unit, None, message, &mut RVec::new()).inspect_err(|failure| self.blame(unit, failure)).ok()
    }

    /// Fires a hook, if its unit is running.
    #[inline]
    pub(super) fn notify(&mut self, target: Target, message: Message<'_>) {
        if self.units.life(target.unit) == Life::Started {
            self.send(target.unit, &Message { callback: target.callback, ..message });
        }
    }

    /// Fires every hook of this kind and name.
    #[inline]
    pub(super) fn broadcast(&mut self, kind: u32, name: Name, message: Message<'_>) {
        match *self.hooks.all(kind, name) {
            [] => {}
            [target] => self.notify(target, message),
            _ => Arc::clone(&self.hooks)
                .all(kind, name)
                .iter()
                .for_each(|&target| self.notify(target, message)),
        }
    }

    pub(super) fn as_game<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        let mut call = Call {
            world: self.reborrow(),
            unit: UnitId::GAME,
            caller: None,
            charge_caller: false,
            local: false,
        };
        playset_sdk::__private::with_context(&mut call, body)
    }

    pub(super) fn run_command(&mut self, name: &str, words: &[String]) -> Result<String, Diagnostic> {
        self.settle();
        let Some(target) = Name::find(name).and_then(|name| self.hooks.one(hook::COMMAND, name)) else {
            let known =
                self.mode.units.iter().flat_map(|unit| unit.hooks(hook::COMMAND)).map(|command| command.name);
            return Err(Fault::new(format!("no active feature has the command `{name}`"))
                .suggest(name, known)
                .into());
        };
        let (words, mut reply) = (serde_json::to_vec(words).unwrap_or_default(), RVec::new());
        let message =
            Message { callback: target.callback, bytes: words[..].into(), ..Message::new(message::HOOK) };
        let answer = self.call(target.unit, None, &message, &mut reply);
        if let Some(panic) = answer.as_ref().err().filter(|failure| failure.code() == failure::PANICKED) {
            self.blame(target.unit, panic);
        }
        self.settle();
        self.start_loading();
        answer.map(|_| String::from_utf8_lossy(&reply).into_owned()).map_err(|failure| failure.fault().into())
    }
}

#[cold]
fn no_such_actor() -> Failure {
    Failure::text(failure::NO_SUCH_ACTOR, "that actor is gone")
}

/// An error of the ability system, as it crosses.
#[cold]
fn refused(error: playset_abilities::Error) -> Failure {
    use playset_abilities::Error;
    match error {
        Error::NoSuchActor(_) => no_such_actor(),
        Error::NotRunning | Error::Refused(_) => Failure::text(failure::ABILITY_OVER, error.to_string()),
        _ => Failure::text(failure::OTHER, error.to_string()),
    }
}

impl Call<'_> {
    /// Whom this call's changes are charged to.
    #[inline]
    fn owner(&self) -> UnitId {
        self.caller.filter(|_| self.charge_caller).unwrap_or(self.unit)
    }

    #[inline]
    fn record(&self, actor: Actor) -> Outcome<&Record> {
        self.world.actors.get(actor).ok_or_else(no_such_actor)
    }

    /// Checks that an entry may be written: nothing is added for an owner or an actor that is being undone.
    #[inline]
    fn may_add(&self, owner: UnitId, actor: Option<Actor>) -> Outcome<()> {
        if actor.is_some_and(|actor| {
            self.world.actors.get(actor).is_none_or(|record| record.presence == Presence::Leaving)
        }) {
            return Err(no_such_actor());
        }
        if self.world.units.life(owner).max(self.world.units.life(self.unit)) > Life::Started {
            return Err(Failure::text(
                failure::OTHER,
                "nothing can be added for a feature that is being undone",
            ));
        }
        Ok(())
    }

    fn write(&mut self, grant: Grant, actor: Option<Actor>) -> Token {
        let entry = Entry { grant, actor, owner: self.owner(), maker: self.unit };
        self.world.ledger.add(entry)
    }

    /// Takes back the newest entry on an actor that this call's unit made for its present owner.
    fn revoke_own(&mut self, actor: Actor, fits: impl Fn(&Grant) -> bool) -> Outcome<bool> {
        self.record(actor)?;
        let own = |(_, entry): &(Token, &Entry)| {
            entry.owner == self.owner() && entry.maker == self.unit && fits(&entry.grant)
        };
        let token = self.world.ledger.of_actor(actor).find(own).map(|(token, _)| token);
        Ok(token.map(|token| self.world.revoke(token)).is_some())
    }
}

impl playset_abi::capability::Stage for Call<'_> {}
impl playset_abi::capability::Ledger for Call<'_> {}

impl playset_abi::Host for Call<'_> {
    fn game(&mut self, wanted: TypeId) -> Option<&mut dyn Any> {
        let own = self.world.state.own_states.iter_mut().map(|state| &mut **state as &mut dyn Any);
        self.world.game.as_deref_mut().into_iter().chain(own).find(|state| (**state).type_id() == wanted)
    }

    fn world_name(&self) -> &str {
        &self.world.config.name
    }
}
