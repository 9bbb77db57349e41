//! The binary boundary between a Playset host and its packs. Packs use `playset-sdk`, not this.
//!
//! | direction | what crosses | where |
//! |---|---|---|
//! | before loading | name, version, ABI version and panic strategy, readable without running code | [`Stamp`] |
//! | host to pack | one exported [`Entry`], which makes [`Instance`]s, which take [`Message`]s | `pack.rs`, `message.rs` |
//! | pack to host | tables of functions, each found by a versioned id | [`capability`] |
//! | both, for a sandboxed pack | the same messages and functions, as words in its memory | [`wire`] |
//!
//! Every struct and table here is frozen. The boundary grows by optional tables and new integer codes,
//! which raise [`MINOR`] but not what a pack needs of its host. Settings and other open-ended data cross as JSON text. A panic is caught
//! on the side where it happens, and crosses as a [`Failure`].
#![allow(unsafe_code)]
// The `StableAbi` derive puts its impls in anonymous constants.
#![allow(non_local_definitions)]

/// Items that a module lacks. It has no host in its own binary, and abi_stable does not build for it.
macro_rules! native {
    ($($item:item)*) => { $( #[cfg(not(target_arch = "wasm32"))] $item )* };
}

mod callee;
pub mod capability;
pub mod code;
#[cfg(not(target_arch = "wasm32"))]
mod current;
mod failure;
#[cfg(not(target_arch = "wasm32"))]
mod guard;
mod message;
#[cfg(target_arch = "wasm32")]
mod module;
#[cfg(not(target_arch = "wasm32"))]
mod pack;
#[cfg(not(target_arch = "wasm32"))]
mod process;
mod stamp;
pub mod wire;

pub use callee::{Callee, Exports};
pub use failure::{Failure, Outcome};
pub use message::{Answer, Message};
#[cfg(target_arch = "wasm32")]
pub use module::*;
pub use stamp::Stamp;
native! {
    pub use abi_stable::std_types::{RBox, RNone, ROption, RSlice, RSome, RStr, RString, RVec};
    pub use current::{Guest, Host, HostHandle, enter};
    pub use guard::{guard, note_panic};
    pub use pack::{Entry, Instance, PackTable, Requirement};
    pub use process::{Log, Process};
}

/// Changes only if old packs can no longer be loaded.
pub const MAJOR: u16 = 1;
/// Grows with each release that adds something. A host loads the packs that need no later minor version.
pub const MINOR: u16 = 1;
/// The minor version that a pack needs of its host. All that came later is optional.
pub const NEEDED_MINOR: u16 = 0;
