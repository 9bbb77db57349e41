//! Names, handles, time and configuration values that every Playset crate shares.
//!
//! Pack authors get these types through `playset-sdk`, and games through `playset`.

mod actor;
mod fault;
mod name;
mod read;
mod text;
mod time;

pub use actor::{Actor, Player};
pub use fault::{Fault, Path, Step};
pub use name::Name;
#[doc(hidden)]
pub use name::{Interner, share_names, with_known_names};
pub use read::{DefinitionKind, Reference, from_value, from_value_ignoring_unknown};
pub use serde_json::Value;
pub use text::{did_you_mean, nearest, printable};
pub use time::{Cadence, Seconds, TickRate};

/// A point or a direction. The ground is the XY plane, and Z is up.
pub type Vec3 = [f32; 3];
