//! Delivering what callbacks have queued, and the calls that the game itself makes.

use playset_abi::code::{failure, hook, message};
use playset_abi::{Message, RSome, RVec};
use playset_catalog::Diagnostic;
use playset_core::{Fault, Name, Player};
use playset_sdk::{Context, Extension};

use super::Engine;
use crate::world::call::Terms;
use crate::world::queue::Job;

impl Engine<'_> {
    /// Does all that is queued, and takes out what has failed.
    #[inline]
    pub(in crate::world) fn settle(&mut self) {
        self.hear_abilities();
        if !self.queue.is_empty() || self.units.has_failures() {
            self.drain();
        }
    }

    fn drain(&mut self) {
        while let Some(job) = self.queue.next() {
            self.run(job);
            self.hear_abilities();
        }
        if let Err(runaway) = self.queue.rest() {
            self.report(runaway.into());
        }
        if !self.queue.is_in_commit() {
            self.contain();
        }
    }

    fn run(&mut self, job: Job) {
        match job {
            Job::Start(unit) => self.start(unit),
            Job::Announce(actor) => self.announce(actor),
            Job::Return(actor, unit) => self.return_to(actor, unit),
            Job::Climb(actor) => self.climb(actor),
            Job::Despawn(actor) => self.despawn(actor),
            Job::Extension(actor, name) => self.dispatch(actor, Extension::Custom(name)),
            Job::Possess(player, pawn) => self.possess(player, pawn),
            Job::TakePawn(player, pawn) => self.possess(player, Some(pawn)),
            Job::Pawn(player) => self.provide_pawn(player),
            Job::Respawn(player) => self.respawn(player),
            Job::Activate(actor, ability) => {
                let attempt = self.abilities.try_activate(actor, ability);
                self.check(attempt);
            }
            Job::Targeted(actor, ability) => self.take_early_targets(actor, ability),
            Job::Message(name, sender, bytes) => {
                let (other, bytes) = (sender.map(Player::controller).into(), bytes[..].into());
                self.broadcast(
                    hook::MESSAGE,
                    name,
                    Message { name: RSome(name), other, bytes, ..Message::new(message::HOOK) },
                );
            }
            Job::Tell(unit, name, bytes) => {
                let hooks = std::sync::Arc::clone(self.units.hooks());
                for &target in hooks.all(hook::MESSAGE, name).iter().filter(|target| target.unit == unit) {
                    self.notify(target, Message { bytes: bytes[..].into(), ..Message::new(message::HOOK) });
                }
            }
            Job::Forget(unit, token) => {
                _ = self.send(unit, &Message { token, ..Message::new(message::DROP_DEFERRED) })
            }
        }
    }

    pub(in crate::world) fn edit<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        self.settle();
        let result = self.as_game(body);
        self.settle();
        self.start_loading();
        result
    }

    pub(in crate::world) fn run_command(
        &mut self,
        name: &str,
        words: &[String],
    ) -> Result<String, Diagnostic> {
        self.settle();
        let Some(target) = Name::find(name).and_then(|name| self.units.hooks().one(hook::COMMAND, name))
        else {
            let known =
                self.mode.units.iter().flat_map(|unit| unit.hooks(hook::COMMAND)).map(|command| command.name);
            return Err(Fault::new(format!("no active feature has the command `{name}`"))
                .suggest(name, known)
                .into());
        };
        let feature = self.units.declared(target.unit).and_then(|unit| unit.identity.blamed());
        let (words, mut reply) = (serde_json::to_vec(words).unwrap_or_default(), RVec::new());
        let message =
            Message { callback: target.callback, bytes: words[..].into(), ..Message::new(message::HOOK) };
        let answer = self.call(target.unit, Terms::PLAY, &message, &mut reply);
        if let Some(panic) = answer.as_ref().err().filter(|failure| failure.code() == failure::PANICKED) {
            self.blame(target.unit, panic);
        }
        self.settle();
        self.start_loading();
        match answer {
            Ok(_) => Ok(String::from_utf8_lossy(&reply).into_owned()),
            Err(failure) => Err(feature.into_iter().fold(failure.fault().into(), Diagnostic::about)),
        }
    }
}
