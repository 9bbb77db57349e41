//! Everything that can refuse a change, done where it cannot touch the world.

mod data;
mod difference;
mod goal;
mod icons;
mod input_kinds;
mod input_owners;
mod libraries;
mod outline;
mod preparation;
mod rehearsal;
mod resuming;
mod stage;
mod units;
mod verify;

pub(crate) use input_kinds::Panics;
pub(crate) use libraries::compile;
pub use outline::{Outline, OutlinedPack};
pub use preparation::{Preparation, Prepared};
pub(crate) use rehearsal::rehearse;
pub(crate) use stage::{Staged, stage_game};
pub(crate) use units::Depth;
