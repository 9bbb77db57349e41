//! The service through which packs reach the ropes of Ropeworks.

use playset_sdk::prelude::*;

/// Ropes in the engine's physics.
#[playset_sdk::service(name = "ropes", version = "1.0.0")]
pub trait Ropes {
    /// Keeps an actor within `length` metres of an anchor, and gives the rope's number. The rope goes when
    /// the caller does, or either end.
    fn tie(&mut self, cx: &mut Context, actor: Actor, anchor: Actor, length: f32) -> Result<u64>;

    /// Takes a rope away. One that has gone is no error.
    fn cut(&mut self, cx: &mut Context, rope: u64) -> Result<()>;
}
