//! Names, handles, time and configuration values that every Playset crate shares.
//!
//! Pack authors get these types through `playset-sdk`, and games through `playset`.

mod actor;
#[doc(hidden)]
pub mod arena;
mod cause;
mod fault;
mod name;
mod random;
mod read;
mod schema;
mod text;
mod time;

pub use actor::{Actor, Player};
pub use cause::{Cause, CauseKind};
pub use fault::{Fault, Path, Step};
pub use name::Name;
pub use read::from_value;
pub use serde_json::Value;
pub use text::printable;
pub use time::{Cadence, Seconds, TickRate};

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    name::{Interner, Names, own_name, replace_names_added, share_names, with_known_names, with_names},
    random::Random,
    read::{DefinitionKind, Reference, from_value_ignoring_unknown},
    schema::schema_of,
    text::{did_you_mean, nearest, one_line},
};

/// A point or a direction. The ground is the XY plane, and Z is up.
pub type Vec3 = [f32; 3];
