//! What `playset-net` needs of a world. It changes with the protocol, so it is not part of the public API.
//!
//! An [`Outline`] says which mode a world runs, so that another machine can prepare the same. A
//! [`Replica`] reads what a server sends, and writes it into a client.

pub use playset_catalog::Visibility;

pub use crate::prepare::{Outline, OutlinedPack};
pub use crate::world::{Counts, Deed, Outgoing, Replica, Request, Revision};
