//! Calls into units, and the host's side of what they ask in return. Each file below answers one capability.

mod abilities;
mod actors;
mod causes;
mod held;
mod holdings;
mod judging;
mod ledger;
mod net;
mod players;
mod services;
mod streams;
mod tasks;
mod world;

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use playset_abi::code::failure;
use playset_abi::wire::{Held, Standing};
use playset_abi::{Answer, Failure, Message, Outcome, RVec};
use playset_abilities::Timing;
use playset_core::{Actor, Name};
use playset_sdk::Context;

use super::actors::{Presence, Record};
use super::ledger::{Author, Entry, Grant};
use super::state::State;
use super::units::{Life, Target, UnitId};
use crate::mode::Identity;

/// A world that can call into its units, with whatever the game has lent. It can neither deliver what they
/// queue nor commit, so a unit may have one while it is called.
pub(super) struct Caller<'a> {
    pub(super) state: &'a mut State,
    pub(super) game: Option<&'a mut dyn Any>,
}

impl Deref for Caller<'_> {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        self.state
    }
}

impl DerefMut for Caller<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        self.state
    }
}

/// What a call is made for.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    timing: Timing,
    /// For a service method, whoever its caller charges its own changes to.
    caller: Option<UnitId>,
    /// Whether that caller adds things as play.
    caller_plays: bool,
}

impl Terms {
    pub(super) const PLAY: Self = Self { timing: Timing::Play, caller: None, caller_plays: false };
    pub(super) const SETUP: Self = Self { timing: Timing::Setup, ..Self::PLAY };
}

/// One call into a unit.
struct Call<'a> {
    world: Caller<'a>,
    unit: UnitId,
    terms: Terms,
    charge_caller: bool,
    as_play: bool,
    /// Whether its cues and events stay on this machine.
    local: bool,
}

impl Caller<'_> {
    #[inline]
    fn enter(&mut self, unit: UnitId, terms: Terms) -> Call<'_> {
        let world = Caller { state: self.state, game: self.game.as_deref_mut() };
        Call { world, unit, terms, charge_caller: false, as_play: false, local: false }
    }

    /// Calls a unit, which is out of its slot until it returns. One with no code answers nothing.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        id: UnitId,
        terms: Terms,
        message: &Message<'_>,
        reply: &mut RVec<u8>,
    ) -> Outcome<Answer> {
        let Some(unit) = self.units.get_mut(id).filter(|unit| unit.takes_calls()) else {
            return Ok(Answer::default());
        };
        let Some(mut instance) = unit.instance.take() else {
            let message =
                format!("{} is busy: it is in the call that led to this one", unit.declared.identity);
            return Err(Failure::text(failure::BUSY, message));
        };
        // What the game's services do for a pack counts as the pack's time.
        let is_charged = terms.caller.is_none() || !matches!(unit.declared.identity, Identity::Game(_));
        let profiler = &mut self.operations.profiler;
        let timed = (profiler.is_timing() && is_charged).then(|| profiler.begin_call());
        let answer = instance.call(Some(&mut self.enter(id, terms)), message, reply);
        let took = timed.map(|timed| self.operations.profiler.end_call(timed));
        if let Some(unit) = self.units.get_mut(id) {
            unit.cost.calls += u64::from(is_charged);
            if let Some(took) = took {
                unit.cost.time += took;
            }
            unit.instance = Some(instance);
        }
        answer
    }

    /// Calls a unit in play, and deals with its failure.
    #[inline]
    pub(super) fn send(&mut self, unit: UnitId, message: &Message<'_>) -> Option<Answer> {
        self.call(unit, Terms::PLAY, message, &mut RVec::new())
            .inspect_err(|failure| self.blame(unit, failure))
            .ok()
    }

    /// Fires a hook, if its unit is running.
    #[inline]
    pub(super) fn notify_on(
        &mut self,
        terms: Terms,
        Target { unit, callback }: Target,
        message: Message<'_>,
    ) {
        if self.units.life(unit) == Life::Started
            && let Err(failure) = self.call(unit, terms, &Message { callback, ..message }, &mut RVec::new())
        {
            self.blame(unit, &failure);
        }
    }

    #[inline]
    pub(super) fn notify(&mut self, target: Target, message: Message<'_>) {
        self.notify_on(Terms::PLAY, target, message);
    }

    #[inline]
    pub(super) fn notify_setup(&mut self, target: Target, message: Message<'_>) {
        self.notify_on(Terms::SETUP, target, message);
    }

    /// Fires every hook of this kind and name.
    #[inline]
    pub(super) fn broadcast(&mut self, kind: u32, name: Name, message: Message<'_>) {
        match *self.units.hooks().all(kind, name) {
            [] => {}
            [target] => self.notify(target, message),
            _ => {
                for &target in Arc::clone(self.units.hooks()).all(kind, name) {
                    self.notify(target, message);
                }
            }
        }
    }

    pub(super) fn as_game<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        playset_sdk::__private::with_context(&mut self.enter(UnitId::GAME, Terms::PLAY), body)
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
        self.terms.caller.filter(|_| self.charge_caller).unwrap_or(self.unit)
    }

    #[inline]
    fn record(&self, actor: Actor) -> Outcome<&Record> {
        self.world.actors.get(actor).ok_or_else(no_such_actor)
    }

    /// During a load, as after a reload, the actors that its last build spawned are gone until it spawns them.
    #[inline]
    fn sees(&self, actor: Actor) -> bool {
        !self.world.saves.hides(actor, self.unit)
    }

    /// Whether what it adds now is play.
    #[inline]
    fn plays(&self) -> bool {
        self.as_play || self.charge_caller && self.terms.caller_plays
    }

    /// The author of an entry that goes with this build. Nothing is added for an owner or an actor that is
    /// being undone.
    #[inline]
    fn author_for(&self, owner: UnitId, actor: Option<Actor>) -> Outcome<Author> {
        let timing = match actor.map(|actor| self.record(actor).map(|record| record.presence)).transpose()? {
            Some(Presence::Leaving) => return Err(no_such_actor()),
            Some(Presence::New) => Timing::Spawn,
            _ if self.plays() => Timing::Play,
            _ => self.terms.timing,
        };
        if self.world.units.life(owner).max(self.world.units.life(self.unit)) > Life::Started {
            return Err(Failure::text(
                failure::OTHER,
                "nothing can be added for a feature that is being undone",
            ));
        }
        Ok(Author { owner, maker: self.unit, timing })
    }

    /// The author of what this call adds now.
    #[inline]
    fn author(&mut self, actor: Option<Actor>) -> Outcome<Author> {
        let by = self.author_for(self.owner(), actor)?;
        Ok(if self.plays() { self.outlasting_builds(by) } else { by })
    }

    fn outlasting_builds(&mut self, by: Author) -> Author {
        let units = &mut self.world.units;
        Author { owner: units.keeper_of(by.owner), maker: units.keeper_of_code(by.maker), ..by }
    }

    /// Tells the entries that this call's unit made for its present owner, as play or not.
    fn own_entries(&self) -> impl Fn(&State, &Entry) -> bool + use<> {
        let (owner, maker) = (self.owner(), self.unit);
        move |world, entry| {
            world.units.stands_for(entry.by.owner, owner) && world.units.stands_for(entry.by.maker, maker)
        }
    }

    /// Takes back the newest such entry on an actor that fits.
    fn revoke_own(&mut self, actor: Actor, fits: impl Fn(&State, &Grant) -> bool) -> Outcome<bool> {
        self.record(actor)?;
        let (is_own, world) = (self.own_entries(), &*self.world);
        let found =
            world.ledger.of_actor(actor).find(|(_, entry)| fits(world, &entry.grant) && is_own(world, entry));
        Ok(found.map(|(token, _)| token).map(|token| self.world.revoke(token)).is_some())
    }
}

impl playset_abi::capability::Files for Call<'_> {}
impl playset_abi::capability::Hooks for Call<'_> {}
impl playset_abi::capability::Stage for Call<'_> {}

impl playset_abi::Host for Call<'_> {
    fn game(&mut self, wanted: TypeId) -> Option<&mut dyn Any> {
        let own = self.world.state.setup.game_states.iter_mut().map(|state| &mut **state as &mut dyn Any);
        self.world.game.as_deref_mut().into_iter().chain(own).find(|state| (**state).type_id() == wanted)
    }

    fn world_name(&self) -> &str {
        &self.world.config().name
    }

    fn standing(&self) -> Option<Standing> {
        let (tick, actors) = (self.world.clock.now(), self.world.actors.end());
        Some(Standing { tick, actors, is_serving: self.terms.caller.is_some() })
    }

    fn held(&self) -> Held {
        held::for_pack_of(&self.world, self.unit)
    }
}
