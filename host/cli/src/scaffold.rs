//! The files that `playset new` writes, as paths and contents. Nothing here changes the disk.

mod embedded;
pub(crate) mod feature;
pub(crate) mod game;
mod name;
mod patch;
mod sdk;
pub(crate) mod services;
mod template;
mod workspace;

pub(crate) use self::name::FeatureName;
pub(crate) use self::patch::patch;
pub(crate) use self::sdk::{SDK, Sdk, copy_for};
