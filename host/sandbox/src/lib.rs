//! Runs the WebAssembly builds of Playset packs, within limits. Games use it through `playset`.
//!
//! Each instance has a memory of its own, and reaches its host only through the functions of the
//! [wire](playset_abi::wire). To the host it is an [`Instance`](playset_abi::Instance) like any other, whose
//! traps and passed limits come back as panics.
#![forbid(unsafe_code)]

mod account;
mod imports;
mod instance;
mod limits;
mod names;
mod rules;
mod runtime;
mod state;
mod stop;

#[doc(hidden)]
pub use account::Rights;
pub use limits::Limits;
#[doc(hidden)]
pub use runtime::{Runtime, Sandboxed};
