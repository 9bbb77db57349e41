//! A callback's way into its world: time, the mode, timers and undo.

mod abilities;
mod actors;
mod holdings;
mod net;
mod players;
mod seats;

use std::any::{Any, type_name};

pub(crate) use abilities::with_magnitudes;
pub use abilities::{AbilitySet, Cooldown};
pub use holdings::{HeldAbility, HeldEffect};
use playset_abi::capability::{Causes, Ledger, Streams, World};
use playset_abi::code::request;
use playset_abi::{Guest, RVec};
use playset_core::{Actor, Cause, Name, Seconds, TickRate};
pub use seats::Account;
use serde::{Deserialize, Serialize};

use crate::error::Crossed;
use crate::{Error, Result, deferred};

/// The world, for the length of a callback.
///
/// Whatever is added through it is written in the ledger, and goes when its owner does. Changes of data
/// take effect at once. What would call other code (events, activations, despawns, possession, changes of
/// mode) is queued, and happens after the callback has returned.
///
/// Methods that take a name accept a `&str`, which they must look up. Keep a [`Name`] for use on every tick.
///
/// ```
/// use playset_sdk::prelude::*;
///
/// struct Traps;
///
/// fn spring(cx: &mut Context, victim: Actor) -> Result<()> {
///     cx.add_to_attribute(victim, "Health", -15.0, None)?;
///     cx.add_tag(victim, "State.Stunned")?;
///     cx.after(2.0, move |_: &mut Traps, cx| cx.remove_tag(victim, "State.Stunned").map(drop))?;
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Context(Guest);

/// A timer, an undo or a lasting effect, for [`Context::withdraw`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[doc(alias = "handle")]
pub struct Ticket(pub(crate) u64);

/// A game mode that can be switched to.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
#[doc(alias = "game_mode")]
pub struct ExperienceInfo {
    /// Its name, for [`Context::switch`].
    pub name: String,
    /// Its title, or else its name.
    pub title: String,
    /// Its description, which may be empty.
    pub description: String,
    /// Whether this world runs it.
    pub current: bool,
}

/// Gives code in the host's binary a context.
#[cfg(not(target_arch = "wasm32"))]
pub fn with_context<T>(host: &mut dyn playset_abi::Host, body: impl FnOnce(&mut Context) -> T) -> T {
    let _posted = deferred::Posted::from_now();
    playset_abi::enter(host, || body(&mut Context::new()))
}

impl Context {
    /// For code that goes on in later calls, as an ability's does.
    pub(crate) const LASTING: Self = Self(Guest::INNERMOST);

    /// For the call in progress.
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Guest::here())
    }

    #[inline]
    pub(crate) fn guest(&self) -> Guest {
        self.0
    }

    /// How many ticks the world has begun.
    pub fn tick(&self) -> u64 {
        self.guest().tick().unwrap_or(0)
    }

    /// How many ticks the world runs in a second.
    pub fn tick_rate(&self) -> TickRate {
        self.guest().tick_rate().map(TickRate::new).unwrap_or_default()
    }

    /// The next number from the world's seeded generator.
    pub fn random(&mut self) -> u64 {
        self.guest().random().unwrap_or(0)
    }

    /// The same, from 0 up to but not including 1.
    pub fn random_fraction(&mut self) -> f32 {
        (self.random() >> 40) as f32 / (1u32 << 24) as f32
    }

    /// The next number, from 0 up to but not including 1, of a stream that only this feature draws from. It
    /// depends on the world's seed and the two names, so no other pack changes its rolls. It goes on through a reload.
    #[doc(alias = "rng", alias = "random")]
    pub fn roll(&mut self, stream: impl Into<Name>) -> Result<f64> {
        Ok((self.guest().draw(stream.into()).crossed()? >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Why this handler is called: the cause of the change, gameplay event or effect that it hears of. In an
    /// ability's code, it is that of the event which started it, or of the event or change that it last awaited.
    #[inline]
    pub fn cause(&self) -> Cause {
        let mut reason = Cause::NONE.into();
        _ = self.guest().cause(&mut reason);
        reason.into()
    }

    /// Gives a cause to the changes, effects, gameplay events and cues of `body`, and of the services that it
    /// calls. What it leaves out comes from any cause around it. An ability's code has that ability as its cause.
    ///
    /// ```
    /// # use playset_sdk::{prelude::*, Cause};
    /// fn stab(cx: &mut Context, rogue: Actor, victim: Actor) -> Result<()> {
    ///     cx.because(Cause::NONE.by(rogue).tagged("Damage.Blade"), |cx| cx.add_to_attribute(victim, "Health", -9.0, None))
    /// }
    /// ```
    ///
    /// In a game on Playset 1.0, where nobody could ask for a cause, it only runs `body`.
    #[doc(alias = "with_cause")]
    pub fn because<T>(&mut self, cause: Cause, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.guest().because(Some(cause.into()).into(), true);
        let result = body(self);
        _ = before.and_then(|before| self.guest().because(before, false));
        result
    }

    /// For an ability's code: runs `body` on the feature or action that registered the ability, as in
    /// `cx.with_feature(|this: &mut Spells, cx| …)`.
    pub fn with_feature<F: 'static, T>(
        &mut self,
        body: impl FnOnce(&mut F, &mut Self) -> Result<T>,
    ) -> Result<T> {
        crate::lent::with_state(|state| body(state, self))
    }

    /// Whether a feature is active in this world.
    pub fn is_active(&self, feature: impl Into<Name>) -> bool {
        self.guest().is_active(feature.into()).unwrap_or(false)
    }

    /// The game's experiences by name, as of the last change of this world.
    pub fn experiences(&self) -> Result<Vec<ExperienceInfo>> {
        Ok(serde_json::from_str(&self.guest().experiences().crossed()?)?)
    }

    /// Asks for a feature to be enabled.
    pub fn enable(&mut self, feature: &str) -> Result<()> {
        self.guest().request(request::ENABLE, feature.into()).crossed()
    }

    /// Asks for a feature to be disabled. It may be the caller's own.
    pub fn disable(&mut self, feature: &str) -> Result<()> {
        self.guest().request(request::DISABLE, feature.into()).crossed()
    }

    /// Asks for another game mode.
    pub fn switch(&mut self, experience: &str) -> Result<()> {
        self.guest().request(request::SWITCH, experience.into()).crossed()
    }

    /// Asks for another game mode, and restarts what both modes share.
    pub fn switch_fresh(&mut self, experience: &str) -> Result<()> {
        self.guest().request(request::SWITCH_FRESH, experience.into()).crossed()
    }

    /// Sends the game an event of the pack's own. `fields` is a struct or a map.
    pub fn emit(
        &mut self,
        event: impl Into<Name>,
        actor: Option<Actor>,
        fields: &impl Serialize,
    ) -> Result<()> {
        with_json(fields, |fields| self.guest().emit(event.into(), actor.into(), fields.into()).crossed())
    }

    /// Runs a closure after this long, with the feature or action that asks: `|this: &mut Self, cx| …`.
    #[doc(alias = "timer", alias = "delay", alias = "timeout")]
    pub fn after<F: 'static>(
        &mut self,
        time: impl Into<Seconds>,
        run: impl FnOnce(&mut F, &mut Self) -> Result<()> + Send + 'static,
    ) -> Result<Ticket> {
        let token = self.guest().after(time.into().get(), None.into()).crossed()?;
        deferred::post(token, run);
        Ok(Ticket(token))
    }

    /// For a service method: runs a closure when the caller is undone, or when `actor` despawns. This is
    /// how something that the provider keeps for the caller, such as a widget or a joint, goes away.
    #[doc(alias = "cleanup")]
    pub fn on_undo<F: 'static>(
        &mut self,
        actor: Option<Actor>,
        undo: impl FnOnce(&mut F, &mut Self) -> Result<()> + Send + 'static,
    ) -> Result<Ticket> {
        let token = self.guest().on_undo(actor.into()).crossed()?;
        deferred::post(token, undo);
        Ok(Ticket(token))
    }

    /// Stops a timer, forgets an undo without running it, or takes back one application of an effect. One
    /// that is over already is no error.
    #[doc(alias = "cancel_timer", alias = "remove_effect")]
    pub fn withdraw(&mut self, ticket: Ticket) -> Result<()> {
        self.guest().cancel(ticket.0).crossed()
    }

    /// For a service method: what `body` adds goes when either the provider or its caller does.
    pub fn for_caller<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.guest().charge_caller(true).crossed()?;
        let result = body(self);
        self.guest().charge_caller(before).crossed()?;
        result
    }

    /// What `body` adds is play, not set-up: a slow on an enemy, a looted sword, a summoned wolf.
    ///
    /// It outlasts the feature's reloads, with its handles and tickets still valid, and goes when the
    /// feature is disabled. An effect stacks with those that abilities apply. A timer or an undo holds code,
    /// so it still goes with its build.
    ///
    /// ```
    /// # use playset_sdk::prelude::*;
    /// fn summon(cx: &mut Context, enemy: Actor) -> Result<Actor> {
    ///     cx.as_play(|cx| {
    ///         cx.apply(enemy, "frightened", None)?;
    ///         cx.spawn("Pawn.Wolf")
    ///     })
    /// }
    /// ```
    ///
    /// # Errors
    /// That of `body`, or [`Unsupported`](crate::ErrorKind::Unsupported) in a game on Playset 1.0.
    #[doc(alias = "persistent")]
    pub fn as_play<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.guest().as_play(true).crossed()?;
        let result = body(self);
        self.guest().as_play(before).crossed()?;
        result
    }

    /// For the game's own services and actions: runs `body` on the state that the game has lent to this
    /// call, or given to the world. A dylib pack has no such access.
    pub fn with_game<G: Any + Send, T>(&mut self, body: impl FnOnce(&mut G) -> T) -> Result<T> {
        self.guest().with_game(body).ok_or_else(|| {
            Error::new(format!("the game's `{}` is out of reach in this call", type_name::<G>())).help(
                "lend it with `world.with(&mut game)`, or give each world one with `HostBuilder::state`",
            )
        })
    }
}

fn with_json<T>(value: &impl Serialize, body: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    crate::service::with_buffer(|buffer| {
        serde_json::to_writer(&mut *buffer, value)?;
        body(str::from_utf8(buffer)?)
    })
}

/// Lets the host refill a vector in place.
fn refill<T>(list: &mut Vec<T>, fill: impl FnOnce(&mut RVec<T>) -> playset_abi::Outcome<()>) {
    list.clear();
    let mut lent = RVec::from(std::mem::take(list));
    // Outside a callback there is nothing to list.
    let _ = fill(&mut lent);
    *list = lent.into_vec();
}
