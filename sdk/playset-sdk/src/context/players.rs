//! Players and their input.

use playset_abi::capability::{Actors, Options, Players};
use playset_abi::code::grant;
use playset_core::{Actor, Name, Player, Vec3};
use serde::de::DeserializeOwned;

use super::refill;
use crate::error::Crossed;
use crate::events::Coded;
use crate::service::with_buffer;
use crate::{Context, PlayerKind, Result, TriggerState};

/// # Players and input
impl Context {
    /// Adds a bot, which gets a pawn like anybody else and leaves with its owner.
    pub fn add_bot(&mut self, name: &str) -> Result<Player> {
        self.guest().add_bot(name.into()).crossed()
    }

    /// Refills `list` with the players, oldest first.
    pub fn players(&self, list: &mut Vec<Player>) {
        refill(list, |list| self.guest().list_players(list));
    }

    /// Where a player's input comes from, or `None` if the player has left.
    pub fn player_kind(&self, player: Player) -> Option<PlayerKind> {
        PlayerKind::from_code(self.guest().player_kind(player).ok()?)
    }

    /// The name of a player.
    pub fn player_name(&self, player: Player) -> Result<String> {
        self.guest().player_name(player).crossed().map(Into::into)
    }

    /// The pawn that a player possesses.
    #[doc(alias = "character")]
    pub fn pawn(&self, player: Player) -> Option<Actor> {
        self.guest().pawn(player).ok()?.into()
    }

    /// The player whose pawn or controller this is.
    pub fn player_of(&self, actor: Actor) -> Option<Player> {
        self.guest().player_of(actor).ok()?.into()
    }

    /// Queues a possession, or with `None` the end of one. A pawn's former player loses it.
    #[doc(alias = "control")]
    pub fn possess(&mut self, player: Player, pawn: Option<Actor>) -> Result<()> {
        self.guest().possess(player, pawn.into()).crossed()
    }

    /// Queues a new pawn in place of the player's own.
    pub fn respawn(&mut self, player: Player) -> Result<()> {
        self.guest().respawn(player).crossed()
    }

    /// Gives a player pawns of this class in place of the experience's, starting with a new one.
    pub fn set_pawn_class(&mut self, player: Player, class: impl Into<Name>) -> Result<()> {
        self.guest().grant(player.controller(), grant::PAWN_CLASS, class.into()).crossed()
    }

    /// Whether a pawn has had `bind_inputs_now`, and no `unbind_inputs_now` since.
    pub fn is_bound(&self, actor: Actor) -> bool {
        self.guest().is_bound(actor).unwrap_or(false)
    }

    /// Pushes an input context on a pawn or a controller.
    pub fn add_context(&mut self, actor: Actor, context: impl Into<Name>) -> Result<()> {
        self.guest().grant(actor, grant::CONTEXT, context.into()).crossed()
    }

    /// Takes back the caller's grant of a context, if it has one.
    pub fn remove_context(&mut self, actor: Actor, context: impl Into<Name>) -> Result<()> {
        self.guest().revoke(actor, grant::CONTEXT, context.into()).crossed().map(drop)
    }

    /// Gives an input action this value on the next tick, as if a key did.
    pub fn inject(&mut self, player: Player, action: impl Into<Name>, value: Vec3) -> Result<()> {
        self.guest().inject(player, action.into(), &value).crossed()
    }

    /// The state and value of an input action.
    pub fn input(&self, player: Player, action: impl Into<Name>) -> (TriggerState, Vec3) {
        let answer = self.guest().action(player, action.into()).unwrap_or_default();
        (TriggerState::from_code(answer.code).unwrap_or(TriggerState::None), answer.value)
    }

    /// A player's value of one of `[player_options]`, as a number, a `bool`, or for a choice a `String` or an enum.
    /// A bot has the defaults. A server has each client's values, within their ranges.
    ///
    /// # Errors
    /// The option is not defined, or is no `T`.
    pub fn player_option<T: DeserializeOwned>(&self, player: Player, name: impl Into<Name>) -> Result<T> {
        with_buffer(|json| {
            self.guest().player_option(player, name.into(), json).crossed()?;
            Ok(serde_json::from_slice(json)?)
        })
    }

    /// A number that changes whenever [`keys`](Self::keys) may give another answer. It is cheap to ask
    /// on every tick.
    pub fn keys_revision(&self, player: Player) -> u32 {
        self.guest().keys_revision(player).unwrap_or(0)
    }

    /// The keys that reach an input action now, after rebinding, for a prompt. A chord that the player chose is
    /// written as `LeftCtrl+K`.
    pub fn keys(&self, player: Player, action: impl Into<Name>) -> Vec<String> {
        self.guest()
            .keys(player, action.into())
            .unwrap_or_default()
            .split_whitespace()
            .map(str::to_owned)
            .collect()
    }
}
