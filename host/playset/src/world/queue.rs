//! What waits until the callback that asked for it has returned.

use std::collections::VecDeque;

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Player};
use playset_sdk::Extension;

use super::state::Engine;
use super::units::UnitId;

/// How long a chain of events that cause events may get within one call. The rest is dropped, with an error.
const MAX_EVENT_DEPTH: u32 = 64;
/// A chain that forks could do 2⁶⁴ things within that depth, so those past this depth are also counted.
const SHALLOW: u32 = 8;
const MOST_DEEP_JOBS: u32 = 100_000;

pub(super) enum Job {
    Start(UnitId),
    Announce(Actor),
    Climb(Actor),
    Despawn(Actor),
    Extension(Actor, Name),
    Possess(Player, Option<Actor>),
    /// Gives a player the pawn that is due, and with `true` a new one in any case.
    Pawn(Player, bool),
    Activate(Actor, Name),
    /// A client says that it has confirmed the targeting of this ability.
    Targeted(Actor, Name),
    Message(Name, Option<Player>, Vec<u8>),
    /// Tells a unit that a timer or an undo of its will never run.
    Forget(UnitId, u64),
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: VecDeque<(Job, u32)>,
    /// That of the job being done.
    depth: u32,
}

impl Queue {
    pub(super) fn push(&mut self, job: Job) {
        self.jobs.push_back((job, self.depth + 1));
    }
}

impl Engine<'_> {
    /// Does all that is queued, and takes out what has failed. No callback may be in progress.
    #[inline]
    pub(super) fn settle(&mut self) {
        self.hear_abilities();
        if !self.queue.jobs.is_empty() || !self.casualties.is_empty() {
            self.work_off();
        }
    }

    fn work_off(&mut self) {
        let (mut deep, mut dropped) = (0, false);
        while let Some((job, depth)) = self.queue.jobs.pop_front() {
            deep += u32::from(depth > SHALLOW);
            if depth > MAX_EVENT_DEPTH || (depth > SHALLOW && deep > MOST_DEEP_JOBS) {
                if !std::mem::replace(&mut dropped, true) {
                    self.report_runaway(&job);
                }
                continue;
            }
            self.queue.depth = depth;
            self.run(job);
            self.hear_abilities();
        }
        self.queue.depth = 0;
        if !self.committing {
            self.contain();
        }
    }

    fn run(&mut self, job: Job) {
        match job {
            Job::Start(unit) => self.start(unit),
            Job::Announce(actor) => self.announce(actor),
            Job::Climb(actor) => self.climb(actor),
            Job::Despawn(actor) => self.despawn(actor),
            Job::Extension(actor, name) => self.dispatch(actor, Extension::Custom(name)),
            Job::Possess(player, pawn) => self.possess(player, pawn),
            Job::Pawn(player, renew) => self.provide_pawn(player, renew),
            Job::Activate(actor, ability) => {
                let attempt = self.abilities.try_activate(actor, ability);
                self.check(attempt);
            }
            Job::Targeted(actor, ability) => self.take_early_targets(actor, ability),
            Job::Message(name, sender, bytes) => {
                let other = sender.map(Player::controller).into();
                self.broadcast(
                    hook::MESSAGE,
                    name,
                    Message {
                        name: RSome(name),
                        other,
                        bytes: bytes[..].into(),
                        ..Message::new(message::HOOK)
                    },
                );
            }
            Job::Forget(unit, token) => {
                _ = self.send(unit, &Message { token, ..Message::new(message::DROP_DEFERRED) })
            }
        }
    }

    #[cold]
    fn report_runaway(&mut self, job: &Job) {
        let last = match job {
            Job::Extension(_, name) | Job::Activate(_, name) | Job::Message(name, ..) => format!("`{name}`"),
            _ => "a spawn, despawn or possession".to_owned(),
        };
        let error = Diagnostic::error(format!("events keep causing events, and were cut off at {last}"));
        self.report(error.help(format!(
            "a chain may be {MAX_EVENT_DEPTH} events long: look for a handler that sends what it hears"
        )));
    }
}
