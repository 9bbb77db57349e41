//! One pack in one file.
//!
//! An archive is a zip of the manifest, assets, licences and service crate, a library under `lib/<platform>/`
//! for each platform, and an [`Index`] of their sizes and hashes.

mod contents;
mod index;
mod paths;
mod read;
#[cfg(test)]
mod tests;

pub use self::contents::{Archive, Files};
pub(crate) use self::contents::{verify_library, within_limits};
pub(crate) use self::index::Index;
pub use self::paths::is_device;
pub(crate) use self::paths::{SERVICE_CRATE, is_licence};
