//! Roles, replicated values and messages.

use playset_abi::RVec;
use playset_abi::capability::{Ledger, Net};
use playset_core::{Actor, Name, Player, Vec3};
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
    /// What this world is to the network. Out of its callback, as on another thread, a context has no
    /// authority and says [`Role::Client`].
    pub fn role(&self) -> Role {
        self.guest().role().ok().and_then(Role::from_code).unwrap_or(Role::Client)
    }

    /// What this world may decide about an actor.
    pub fn actor_role(&self, actor: Actor) -> ActorRole {
        self.guest().actor_role(actor).ok().and_then(ActorRole::from_code).unwrap_or(ActorRole::Simulated)
    }

    /// With authority: sets a value of the world or of an actor, which every client sees, however late
    /// it joins. Handles differ between machines, so put names in it, not actors. When the owner goes, the
    /// value goes back to that of the newest other owner that wrote it.
    pub fn replicate(
        &mut self,
        key: impl Into<Name>,
        actor: Option<Actor>,
        value: &impl Serialize,
    ) -> Result<()> {
        with_buffer(|bytes| {
            encode(value, bytes)?;
            self.guest().replicate(key.into(), actor.into(), bytes.as_rslice()).crossed()
        })
    }

    /// Takes back the caller's value, as if it had never written it.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) in a game on Playset 1.0.
    pub fn unreplicate(&mut self, key: impl Into<Name>, actor: Option<Actor>) -> Result<()> {
        self.guest().unreplicate(key.into(), actor.into()).crossed()
    }

    /// Reads such a value, on any side.
    pub fn replicated<T: DeserializeOwned>(
        &self,
        key: impl Into<Name>,
        actor: Option<Actor>,
    ) -> Result<Option<T>> {
        with_buffer(|bytes| {
            let found = self.guest().replicated(key.into(), actor.into(), bytes).crossed()?;
            found.then(|| decode(bytes)).transpose()
        })
    }

    /// Sends a message to the server, from a local player.
    #[doc(alias = "rpc")]
    pub fn send_to_server(
        &mut self,
        from: Player,
        message: impl Into<Name>,
        payload: &impl Serialize,
    ) -> Result<()> {
        self.send(message.into(), true, Some(from), payload)
    }

    /// With authority: sends a message to one player's machine, or to everybody's.
    #[doc(alias = "rpc", alias = "broadcast")]
    pub fn send_to_clients(
        &mut self,
        to: Option<Player>,
        message: impl Into<Name>,
        payload: &impl Serialize,
    ) -> Result<()> {
        self.send(message.into(), false, to, payload)
    }

    /// The server's tick, as well as this machine knows it. Use it with a tick that was replicated, since
    /// a client's own [`tick`](Self::tick) counts from when it started.
    pub fn server_tick(&self) -> u64 {
        self.guest().server_tick().unwrap_or(0)
    }

    /// On a client: how many of its finished ticks the replicated state does not reflect yet. A pack that
    /// predicts compares that state with its own of so many ticks ago. With authority it is 0.
    pub fn unconfirmed_ticks(&self) -> u32 {
        self.guest().unconfirmed_ticks().unwrap_or(0)
    }

    /// On a server: where a remote player saw the other actors as it gave this tick's input, within the
    /// server's limit on looking back. It is empty for anybody else, who sees things as they are.
    #[doc(alias = "lag_compensation")]
    pub fn sightings(&self, player: Player) -> impl Iterator<Item = (Actor, Vec3)> + use<> {
        let mut seen = RVec::new();
        // Outside a callback nothing has been seen.
        let _ = self.guest().sightings(player, &mut seen);
        seen.into_iter().map(|sighting| (sighting.actor, sighting.position))
    }

    /// The cues and events that `body` makes stay on this machine. Otherwise a server sends them to its
    /// clients. Use it for what each machine works out for itself.
    pub fn locally<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.guest().keep_local(true).crossed()?;
        let result = body(self);
        self.guest().keep_local(before).crossed()?;
        result
    }

    fn send(
        &mut self,
        message: Name,
        to_server: bool,
        player: Option<Player>,
        payload: &impl Serialize,
    ) -> Result<()> {
        with_buffer(|bytes| {
            encode(payload, bytes)?;
            self.guest().send(message, to_server, player.into(), bytes.as_rslice()).crossed()
        })
    }
}
