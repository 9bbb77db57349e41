//! The numbers that stand for names and actors in packets.

use playset::Actor;

/// A place in the server's table of names.
pub(crate) type NameId = u32;
/// An actor's index on the server, with the low bits of its generation.
pub(crate) type ActorId = u32;

/// The generation tells a late pose from one of the actor that has the index now.
pub(crate) fn id_of(actor: Actor) -> ActorId {
    (actor.index() as u32) << 4 | (actor.generation() & 15)
}
