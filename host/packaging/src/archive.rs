//! One pack in one file.
//!
//! An archive is a zip of the manifest, assets, licences and service crate, a library under `lib/<platform>/`
//! for each platform, and a [`FileList`] of their sizes and hashes, which may be signed.

mod contents;
mod list;
mod paths;
mod read;
mod target;
#[cfg(test)]
mod tests;
mod unzip;

pub use self::contents::{Archive, Files};
pub(crate) use self::contents::{LIST, Libraries, SIGNED, within_limits};
pub(crate) use self::list::FileList;
pub use self::paths::is_device;
pub(crate) use self::paths::{SERVICE_CRATE, is_licence};
pub(crate) use self::target::Target;
