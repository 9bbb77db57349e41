//! What a feature or an action declares while it is staged.

mod combat;
pub(crate) mod operating;
mod seats;

use std::path::PathBuf;

use playset_abi::capability::{Files, Net, Stage, World};
use playset_abi::code::hook;
use playset_abi::{Answer, Guest, Message, RVec};
use playset_core::{Actor, DefinitionKind, Name, Player, Seconds, TickRate, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::seats::Presence;
use crate::error::Crossed;
use crate::events::Coded;
use crate::instance::{AbilityCallback, Callback};
use crate::{
    Ability, AbilitySet, AttributeChange, Context, Extension, GameplayEvent, InputEvent, Interface, Phase,
    Priority, Result, Role, ServedBy, Service, TargetData,
};

/// Takes the declarations of a feature or an action `F`. They are checked against the final set of
/// features, and installed together or not at all.
///
/// Each handler gets `&mut F` first, so a method fits: `registrar.on_tick(Self::tick)`.
///
/// ```
/// use playset_sdk::prelude::*;
///
/// struct Jumps(u32);
///
/// impl Feature for Jumps {
///     type Settings = ();
///
///     fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
///         registrar.on_input("Jump", |jumps, _, input| {
///             jumps.0 += u32::from(input.phase == Phase::Started);
///             Ok(())
///         })?;
///         registrar.command("jumps", "says how many there were", |jumps, _, _| Ok(jumps.0.to_string()))?;
///         Ok(Self(0))
///     }
/// }
/// ```
pub struct Registrar<F> {
    pub(crate) callbacks: Vec<Callback<F>>,
    pub(crate) methods: Vec<(Name, usize)>,
    pub(crate) abilities: Vec<AbilityCallback>,
}

impl<F: Send + 'static> Registrar<F> {
    pub(crate) fn new() -> Self {
        Self { callbacks: Vec::new(), methods: Vec::new(), abilities: Vec::new() }
    }

    fn declare(
        &mut self,
        hook: u32,
        name: Name,
        number: f64,
        text: &str,
        callback: Callback<F>,
    ) -> Result<()> {
        Guest::here().declare(hook, name, number, text.into(), self.callbacks.len() as u32).crossed()?;
        self.callbacks.push(callback);
        Ok(())
    }

    /// Declares a hook that gives no reply. `handle` gives `None` for a message that this SDK cannot read.
    fn listen(
        &mut self,
        hook: u32,
        name: impl Into<Name>,
        number: f64,
        mut handle: impl FnMut(&mut F, &mut Context, &Message<'_>) -> Option<Result<()>> + Send + 'static,
    ) -> Result<()> {
        let callback = move |state: &mut F, cx: &mut Context, message: &Message<'_>, _: &mut RVec<u8>| {
            handle(state, cx, message).unwrap_or(Ok(())).map(|()| Answer::default())
        };
        self.declare(hook, name.into(), number, "", Box::new(callback))
    }

    /// Adds an extension handler, which hears of every actor of this class or a subclass, present and
    /// future. The class `""` covers all actors.
    #[doc(alias = "on_spawn", alias = "on_despawn", alias = "observer")]
    pub fn on_extension(
        &mut self,
        class: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, Actor, Extension) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::EXTENSION, class, 0.0, move |state, cx, message| {
            let event = Extension::from_code(message.detail, message.name.into())?;
            Some(handler(state, cx, message.actor.into_option()?, event))
        })
    }

    /// Runs at the end of every tick, in activation order.
    #[doc(alias = "update", alias = "fixed_update")]
    pub fn on_tick(
        &mut self,
        mut tick: impl FnMut(&mut F, &mut Context) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::TICK, "", 0.0, move |state, cx, _| Some(tick(state, cx)))
    }

    /// Runs after each `period`, counted from the commit.
    #[doc(alias = "timer", alias = "interval")]
    pub fn every(
        &mut self,
        period: impl Into<Seconds>,
        mut run: impl FnMut(&mut F, &mut Context) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::TIMER, "", period.into().get(), move |state, cx, _| Some(run(state, cx)))
    }

    /// Runs once, when the experience has loaded and before players get their pawns. If it has loaded
    /// already, this runs at once.
    pub fn on_loaded(
        &mut self,
        priority: Priority,
        mut run: impl FnMut(&mut F, &mut Context) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::LOADED, "", f64::from(priority as u32), move |state, cx, _| Some(run(state, cx)))
    }

    /// Runs at the end of every change of the mode, the one that brings this code included. A service that
    /// keeps things for its callers can wait until then to see which of them a new build gives again.
    ///
    /// In a game on Playset 1.0 it never runs.
    #[doc(alias = "on_reload")]
    pub fn on_committed(
        &mut self,
        mut run: impl FnMut(&mut F, &mut Context) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::COMMITTED, "", 0.0, move |state, cx, _| Some(run(state, cx)))
    }

    /// Hears when an optional dependency comes (`true`) or goes.
    pub fn on_dependency(
        &mut self,
        mut handler: impl FnMut(&mut F, &mut Context, Name, bool) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::DEPENDENCY, "", 0.0, move |state, cx, message| {
            Some(handler(state, cx, message.name.into_option()?, message.detail == 1))
        })
    }

    /// Hears each phase of an input action, for every player.
    pub fn on_input(
        &mut self,
        action: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, InputEvent) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let action = self.input_action(action)?;
        self.listen(hook::INPUT, action, 0.0, move |state, cx, message| {
            let [x, y, z, ..] = message.numbers;
            let event = InputEvent {
                player: Player::from_controller(message.other.into_option()?),
                actor: message.actor.into_option()?,
                phase: Phase::from_code(message.detail)?,
                value: [x as f32, y as f32, z as f32],
            };
            Some(handler(state, cx, event))
        })
    }

    /// Hears gameplay events with this tag or one under it, on every actor.
    pub fn on_event(
        &mut self,
        tag: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, GameplayEvent) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::GAMEPLAY_EVENT, tag, 0.0, move |state, cx, message| {
            Some(handler(state, cx, crate::task::gameplay_event(message)?))
        })
    }

    /// Hears each change of an attribute, on every actor.
    pub fn on_attribute(
        &mut self,
        attribute: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, AttributeChange) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::ATTRIBUTE, attribute, 0.0, move |state, cx, message| {
            Some(handler(state, cx, crate::task::attribute_change(message)?))
        })
    }

    /// Hears a network message. On the server it comes with the player who sent it, and cannot be
    /// trusted. One that does not read as a `T`, or that holds a [`Name`] which does not exist here, is dropped.
    #[doc(alias = "rpc")]
    pub fn on_message<T: DeserializeOwned>(
        &mut self,
        message: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, Option<Player>, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::MESSAGE, message, 0.0, move |state, cx, message| {
            let sender = message.other.into_option().map(Player::from_controller);
            let payload = playset_core::with_known_names(|| postcard::from_bytes(&message.bytes));
            Some(handler(state, cx, sender, payload.ok()?))
        })
    }

    /// Adds a console command. It gets the words after its name, and gives text to show.
    pub fn command(
        &mut self,
        name: &str,
        help: &str,
        mut run: impl FnMut(&mut F, &mut Context, &[String]) -> Result<String> + Send + 'static,
    ) -> Result<()> {
        let callback = move |state: &mut F, cx: &mut Context, message: &Message<'_>, reply: &mut RVec<u8>| {
            let words: Vec<String> = serde_json::from_slice(&message.bytes)?;
            reply.extend_from_copy_slice(run(state, cx, &words)?.as_bytes());
            Ok(Answer::default())
        };
        self.declare(hook::COMMAND, name.into(), 0.0, help, Box::new(callback))
    }

    /// Gives code to an ability that the files define.
    pub fn ability(&mut self, name: impl Into<Name>, ability: impl Ability) -> Result<()> {
        let name = require(DefinitionKind::Ability, name.into())?;
        Guest::here().declare(hook::ABILITY, name, 0.0, "".into(), self.abilities.len() as u32).crossed()?;
        self.abilities.push(crate::ability::callback(ability));
        Ok(())
    }

    /// Adds a targeter, which the manifest lists under `[provides]`. On each confirmation it gets the
    /// aiming actor and its settings from the ability, and gives targets, or `None` to go on waiting.
    pub fn targeter<S: DeserializeOwned>(
        &mut self,
        name: impl Into<Name>,
        mut aim: impl FnMut(&mut F, &mut Context, Actor, S) -> Result<Option<TargetData>> + Send + 'static,
    ) -> Result<()> {
        let callback = move |state: &mut F, cx: &mut Context, message: &Message<'_>, reply: &mut RVec<u8>| {
            let settings = playset_core::from_value(&serde_json::from_slice::<Value>(&message.bytes)?)?;
            let Some(actor) = message.actor.into_option() else { return Ok(Answer::default()) };
            let Some(data) = aim(state, cx, actor, settings)? else { return Ok(Answer::default()) };
            serde_json::to_writer(reply, &data)?;
            Ok(Answer::from(1))
        };
        self.declare(hook::TARGETER, name.into(), 0.0, "", Box::new(callback))
    }

    /// Provides a service that `F` implements, and that the manifest lists under `[provides]`.
    pub fn provide<S: ServedBy<F> + ?Sized>(&mut self) -> Result<()> {
        let keys = S::keys().checked()?;
        Guest::here().declare(hook::SERVICE, keys.service, 0.0, S::VERSION.into(), 0).crossed()?;
        keys.methods.iter().enumerate().try_for_each(|(index, &method)| {
            let callback =
                move |state: &mut F, cx: &mut Context, message: &Message<'_>, reply: &mut RVec<u8>| {
                    S::serve(state, cx, index, &message.bytes, reply).map(|()| Answer::default())
                };
            self.methods.push((method, self.callbacks.len()));
            self.declare(hook::METHOD, method, 0.0, "", Box::new(callback))
        })
    }

    /// A handle to a service that the manifest lists under `[uses]`. The change is refused if the
    /// provider has one of its methods with another signature.
    pub fn service<S: Interface + ?Sized>(&mut self) -> Result<Service<S>> {
        let keys = S::keys().checked()?;
        Guest::here().use_service(keys.service, keys.methods.as_slice().into()).crossed()?;
        Ok(Service::new())
    }

    /// The name of an ability, checked to be visible from here.
    pub fn ability_name(&mut self, name: impl Into<Name>) -> Result<Name> {
        require(DefinitionKind::Ability, name.into())
    }

    /// The name of an effect, checked to be visible from here.
    pub fn effect(&mut self, name: impl Into<Name>) -> Result<Name> {
        require(DefinitionKind::Effect, name.into())
    }

    /// The name of an input action, checked to be visible from here.
    pub fn input_action(&mut self, name: impl Into<Name>) -> Result<Name> {
        require(DefinitionKind::InputAction, name.into())
    }

    /// The name of an input context, checked to be visible from here.
    pub fn input_context(&mut self, name: impl Into<Name>) -> Result<Name> {
        require(DefinitionKind::InputContext, name.into())
    }

    /// An ability set for [`Context::give`]: the name of an `[ability_sets]` table, or such a table itself.
    pub fn ability_set(&mut self, set: impl Serialize) -> Result<AbilitySet> {
        Guest::here().ability_set(serde_json::to_string(&set)?.as_str().into()).crossed().map(AbilitySet)
    }

    /// The full path of a file in the `assets/` folder of the pack that is being staged. For an action,
    /// that is the pack whose manifest has the action, or else the game's folder.
    pub fn asset(&mut self, path: &str) -> Result<PathBuf> {
        Guest::here().asset(path.into()).crossed().map(|path| path.as_str().into())
    }

    /// The bytes of such a file. When it changes, a reload stages this code again.
    pub fn read_asset(&mut self, path: &str) -> Result<Vec<u8>> {
        let mut bytes = RVec::new();
        Guest::here().read_asset(path.into(), &mut bytes).crossed().map(|()| bytes.into_vec())
    }

    /// The paths of the assets in a folder and below it, sorted, without hidden files. `""` lists all.
    pub fn list_assets(&mut self, folder: &str) -> Result<Vec<String>> {
        Ok(serde_json::from_str(&Guest::here().list_assets(folder.into()).crossed()?)?)
    }

    /// The tick rate of the world that this is staged for.
    pub fn tick_rate(&self) -> TickRate {
        Guest::here().tick_rate().map(TickRate::new).unwrap_or_default()
    }

    /// The network role of that world.
    pub fn role(&self) -> Role {
        Guest::here().role().ok().and_then(Role::from_code).unwrap_or_default()
    }
}

fn require(kind: DefinitionKind, name: Name) -> Result<Name> {
    Guest::here().require(kind as u32, name).crossed().map(|()| name)
}
