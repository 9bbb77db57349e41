//! Roles, replicated values and messages.

use playset_abi::Guest;
use playset_abi::capability::Net;
use playset_core::{Actor, Name, Player};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Crossed;
use crate::events::Coded;
use crate::service::{decode, encode, with_buffer};
use crate::{ActorRole, Context, Result, Role};

/// # Network
///
/// All of this also works with no network, where the world is its own server and client.
impl Context {
    /// What this world is to the network.
    pub fn role(&self) -> Role {
        Guest.role().ok().and_then(Role::from_code).unwrap_or_default()
    }

    /// What this world may decide about an actor.
    pub fn actor_role(&self, actor: Actor) -> ActorRole {
        Guest.actor_role(actor).ok().and_then(ActorRole::from_code).unwrap_or(ActorRole::Simulated)
    }

    /// With authority: sets a value of the world or of an actor, which every client sees, however late
    /// it joins. Handles differ between machines, so put names in it, not actors.
    pub fn replicate(
        &mut self,
        key: impl Into<Name>,
        actor: Option<Actor>,
        value: &impl Serialize,
    ) -> Result<()> {
        with_buffer(|bytes| {
            encode(value, bytes)?;
            Guest.replicate(key.into(), actor.into(), bytes.as_rslice()).crossed()
        })
    }

    /// Reads such a value, on any side.
    pub fn replicated<T: DeserializeOwned>(
        &self,
        key: impl Into<Name>,
        actor: Option<Actor>,
    ) -> Result<Option<T>> {
        with_buffer(|bytes| {
            let found = Guest.replicated(key.into(), actor.into(), bytes).crossed()?;
            found.then(|| decode(bytes)).transpose()
        })
    }

    /// Sends a message to the server, from a local player.
    pub fn send_to_server(
        &mut self,
        from: Player,
        message: impl Into<Name>,
        payload: &impl Serialize,
    ) -> Result<()> {
        send(message.into(), true, Some(from), payload)
    }

    /// With authority: sends a message to one player's machine, or to everybody's.
    pub fn send_to_clients(
        &mut self,
        to: Option<Player>,
        message: impl Into<Name>,
        payload: &impl Serialize,
    ) -> Result<()> {
        send(message.into(), false, to, payload)
    }
}

fn send(message: Name, to_server: bool, player: Option<Player>, payload: &impl Serialize) -> Result<()> {
    with_buffer(|bytes| {
        encode(payload, bytes)?;
        Guest.send(message, to_server, player.into(), bytes.as_rslice()).crossed()
    })
}
