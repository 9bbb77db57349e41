//! The crate as a game uses it.

mod bindings;
mod combos;
mod contexts;
mod custom;
mod devices;
mod faults;
mod properties;
mod rig;
mod sources;
mod triggers;
mod values;
