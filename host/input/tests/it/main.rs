//! The crate as a game uses it.

mod bindings;
mod capture;
mod chords;
mod combos;
mod contexts;
mod controls;
mod custom;
mod devices;
mod faults;
mod options;
mod properties;
mod rig;
mod saved;
mod sources;
mod toggles;
mod triggers;
mod values;
