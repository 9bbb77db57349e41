//! The ability system through its public API.

mod activation;
mod attributes;
mod definitions;
mod effects;
mod grants;
mod input;
mod memory;
mod random;
mod rig;
mod runaway;
mod targeting;
mod tasks;
