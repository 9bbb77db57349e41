//! The numbers that stand for names and actors in packets.

use playset::Actor;

/// A place in the server's table of names.
pub(crate) type NameId = u32;
/// The ids from here on are of names that only some clients are told.
pub(crate) const PRIVATE_NAMES: NameId = 1 << 27;
/// An actor's index on the server, with the low bits of its generation.
pub(crate) type ActorId = u32;

/// The generation tells a late pose from one of the actor that has the index now.
pub(crate) fn id_of(actor: Actor) -> ActorId {
    (actor.index() as u32) << 4 | (actor.generation() & 15)
}

/// The ids that an actor with this index can have.
pub(crate) fn ids_at(index: u32) -> Option<std::ops::RangeInclusive<ActorId>> {
    index.checked_mul(16).map(|first| first..=first | 15)
}
