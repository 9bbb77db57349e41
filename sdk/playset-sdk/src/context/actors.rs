//! Actors, their init states and their components.

use playset_abi::capability::Actors;
use playset_abi::code::grant;
use playset_core::{Actor, Name};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{refill, with_json};
use crate::error::Crossed;
use crate::service::with_buffer;
use crate::{Context, InitState, Result};

/// # Actors
impl Context {
    /// Makes an actor, with a name made up from its class. It goes when its owner does.
    pub fn spawn(&mut self, class: impl Into<Name>) -> Result<Actor> {
        self.spawn_named(class, "")
    }

    /// Makes an actor with a name that no other has.
    pub fn spawn_named(&mut self, class: impl Into<Name>, name: &str) -> Result<Actor> {
        self.guest().spawn(class.into(), name.into()).crossed()
    }

    /// Queues the end of an actor. Despawning a controller removes its player.
    pub fn despawn(&mut self, actor: Actor) -> Result<()> {
        self.guest().despawn(actor).crossed()
    }

    /// The class of an actor, or `None` if it is gone.
    pub fn class(&self, actor: Actor) -> Option<Name> {
        self.guest().class(actor).ok()?.into()
    }

    /// The name of an actor.
    pub fn name(&self, actor: Actor) -> Result<String> {
        self.guest().actor_name(actor).crossed().map(Into::into)
    }

    /// The actor of this name.
    pub fn find(&self, name: &str) -> Option<Actor> {
        self.guest().find_actor(name.into()).ok()?.into()
    }

    /// Refills `list` with the actors of this class and its subclasses.
    #[doc(alias = "query")]
    pub fn actors(&self, class: impl Into<Name>, list: &mut Vec<Actor>) {
        refill(list, |list| self.guest().list_actors(class.into(), list));
    }

    /// Queues an extension event of the pack's own, for the handlers of this actor's class.
    pub fn send_extension(&mut self, actor: Actor, event: impl Into<Name>) -> Result<()> {
        self.guest().send_extension(actor, event.into()).crossed()
    }

    /// The init state that an actor has reached.
    pub fn init_state(&self, actor: Actor) -> Result<InitState> {
        let name = self.guest().init_state(actor).crossed()?;
        let states = [InitState::Spawned, InitState::DataAvailable, InitState::DataInitialized];
        Ok(states.into_iter().find(|state| name == state.as_str()).unwrap_or(InitState::GameplayReady))
    }

    /// Keeps an actor from moving past this init state.
    #[doc(alias = "delay_init")]
    pub fn hold(&mut self, actor: Actor, state: InitState) -> Result<()> {
        self.guest().grant(actor, grant::HOLD, state.as_str().into()).crossed()
    }

    /// Lets go of a hold.
    pub fn release(&mut self, actor: Actor, state: InitState) -> Result<()> {
        self.guest().revoke(actor, grant::HOLD, state.as_str().into()).crossed().map(drop)
    }

    /// Adds a component: named data on an actor, for packs and the game to read. It stays until its last
    /// owner leaves. Of several owners' values, the one that a fresh load would add first counts.
    pub fn add_component(
        &mut self,
        actor: Actor,
        name: impl Into<Name>,
        value: &impl Serialize,
    ) -> Result<()> {
        with_json(value, |value| self.guest().add_component(actor, name.into(), value.into()).crossed())
    }

    /// Changes a component that the actor has. The value outlasts reloads. When the feature that wrote it
    /// goes, it goes back to that of the newest other writer, or else to the one that it was added with.
    pub fn set_component(
        &mut self,
        actor: Actor,
        name: impl Into<Name>,
        value: &impl Serialize,
    ) -> Result<()> {
        with_json(value, |value| self.guest().set_component(actor, name.into(), value.into()).crossed())
    }

    /// Takes back the caller's grant of a component.
    pub fn remove_component(&mut self, actor: Actor, name: impl Into<Name>) -> Result<()> {
        self.guest().revoke(actor, grant::COMPONENT, name.into()).crossed().map(drop)
    }

    /// Reads a component, if the actor has it.
    pub fn component<T: DeserializeOwned>(&self, actor: Actor, name: impl Into<Name>) -> Result<Option<T>> {
        with_buffer(|json| {
            let found = self.guest().component(actor, name.into(), json).crossed()?;
            Ok(found.then(|| serde_json::from_slice(json)).transpose()?)
        })
    }
}
