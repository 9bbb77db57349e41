//! Checks and opens Playset pack libraries.
//!
//! The loader reads a file once, inspects those bytes, asks the game's approval, and opens a private
//! copy of them. A library is never unmapped: safe Rust can leave threads, thread-locals and allocations
//! that point into it. Images are shared by content hash instead, so only a new build costs memory.
//!
//! Packs are native code with the game's rights. The checks catch accidents, not malice.

mod copy;
mod error;
mod image;
mod inspect;
mod layout;
mod loader;
mod log;
mod module;
mod platform;
mod probe;
mod structure;
mod system;

pub use blake3::Hash;
pub use loader::Candidate;
pub use probe::{Probe, probe_main};

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    error::LoadError,
    inspect::{Expected, Inspection, inspect},
    loader::images_mapped,
    loader::{Approve, Library, Loader, MAX_LIBRARY_SIZE, Options},
    log::ToTracing,
    platform::Platform,
};
