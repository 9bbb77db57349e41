//! Generational handles to what lives in a world.

use serde::{Deserialize, Serialize};

/// An actor of one world. The handle of a despawned actor never names another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "abi", derive(abi_stable::StableAbi))]
#[serde(from = "u64", into = "u64")]
#[repr(C)]
pub struct Actor {
    index: u32,
    generation: u32,
}

impl Actor {
    /// Builds a handle, for whoever keeps the table of actors.
    pub const fn from_parts(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// A small number that no other living actor has, fit to index a `Vec`.
    pub const fn index(self) -> usize {
        self.index as usize
    }

    /// Tells apart the actors that have had this index.
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

impl From<Actor> for u64 {
    fn from(actor: Actor) -> Self {
        Self::from(actor.generation) << 32 | Self::from(actor.index)
    }
}

impl From<u64> for Actor {
    fn from(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// A person or a bot in one world, known by its controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "abi", derive(abi_stable::StableAbi))]
#[repr(transparent)]
pub struct Player(Actor);

impl Player {
    /// The player that has this controller, if the actor is one.
    pub const fn from_controller(controller: Actor) -> Self {
        Self(controller)
    }

    /// The actor that stands for this player through every change of pawn.
    pub const fn controller(self) -> Actor {
        self.0
    }
}
