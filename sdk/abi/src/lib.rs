//! The binary boundary between a Playset host and its packs. Packs use `playset-sdk`, not this.
//!
//! | direction | what crosses | where |
//! |---|---|---|
//! | before loading | name, version, ABI version and panic strategy, readable without running code | [`Stamp`] |
//! | host to pack | one exported [`Entry`], which makes [`Instance`]s, which take [`Message`]s | `pack.rs`, `message.rs` |
//! | pack to host | tables of functions, each found by a versioned id | [`capability`] |
//!
//! Every struct and table here is frozen. The boundary grows by optional tables and new integer codes,
//! which raise [`MINOR`] but not what a pack needs of its host. Settings and other open-ended data cross as JSON text. A panic is caught
//! on the side where it happens, and crosses as a [`Failure`].
#![allow(unsafe_code)]
// The `StableAbi` derive puts its impls in anonymous constants.
#![allow(non_local_definitions)]

pub mod capability;
pub mod code;
mod current;
mod failure;
mod guard;
mod message;
mod pack;
mod process;
mod stamp;

pub use abi_stable::std_types::{RNone, ROption, RSlice, RSome, RStr, RString, RVec};
pub use current::{Guest, Host, HostHandle, enter};
pub use failure::{Failure, Outcome};
pub use guard::{guard, note_panic};
pub use message::{Answer, Message};
pub use pack::{Callee, Entry, Exports, Instance, PackTable, Requirement};
pub use process::{Log, Process};
pub use stamp::Stamp;

/// Changes only if old packs can no longer be loaded.
pub const MAJOR: u16 = 1;
/// Grows with each release that adds something. A host loads the packs that need no later minor version.
pub const MINOR: u16 = 1;
/// The minor version that a pack needs of its host. All that came later is optional.
pub const NEEDED_MINOR: u16 = 0;
