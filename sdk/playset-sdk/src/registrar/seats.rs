//! Remote players: whether they are there, and what they hear of.

use playset_abi::code::{hook, presence};
use playset_abi::{Answer, Message, RVec};
use playset_core::{Actor, Player};

use crate::{Context, Extension, Registrar, Result};

/// What has become of a player whose seat the server keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// Their client is lost. The pawn stays, with no key held.
    Away,
    /// They have a client again.
    Back,
}

/// # Remote players
///
/// A game on Playset 1.0 never runs these handlers.
impl<F: Send + 'static> Registrar<F> {
    /// Hears that a player is away, and back: on the server, and on the other players' clients.
    #[doc(alias = "on_disconnect", alias = "on_reconnect")]
    pub fn on_presence(
        &mut self,
        mut handler: impl FnMut(&mut F, &mut Context, Player, Presence) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.on_extension("Controller", move |state, cx, controller, event| {
            let what = match event {
                Extension::Custom(name) if name == presence::AWAY => Presence::Away,
                Extension::Custom(name) if name == presence::BACK => Presence::Back,
                _ => return Ok(()),
            };
            handler(state, cx, Player::from_controller(controller), what)
        })
    }

    /// On a server: decides whether a player's client hears of an actor. The last argument is the answer so far,
    /// from the server's view distance and then from the rules of earlier features. A client always hears of its
    /// own pawn and of every controller.
    ///
    /// It runs for each client and each actor on every update, so keep it short, and only read the world. If it
    /// gives an error, that client hears of none of the other actors in that update.
    ///
    /// ```
    /// # use playset_sdk::prelude::*;
    /// fn hide_the_cloaked<F: Send + 'static>(registrar: &mut Registrar<F>) -> Result<()> {
    ///     let cloaked = Name::new("State.Cloaked");
    ///     registrar.relevancy(move |_, cx, _player, actor, is_near| Ok(is_near && !cx.has_tag(actor, cloaked)))
    /// }
    /// ```
    #[doc(alias = "interest")]
    pub fn relevancy(
        &mut self,
        mut rule: impl FnMut(&mut F, &mut Context, Player, Actor, bool) -> Result<bool> + Send + 'static,
    ) -> Result<()> {
        let judge = move |state: &mut F, cx: &mut Context, message: &Message<'_>, reply: &mut RVec<u8>| {
            let Some(controller) = message.other.into_option() else { return Ok(Answer::default()) };
            for &[handle @ .., so_far] in message.bytes.as_slice().as_chunks::<9>().0 {
                let (player, actor) =
                    (Player::from_controller(controller), u64::from_le_bytes(handle).into());
                reply.push(rule(state, cx, player, actor, so_far == 1)?.into());
            }
            Ok(Answer::default())
        };
        self.declare(hook::RELEVANCY, "".into(), 0.0, "", Box::new(judge))
    }
}
