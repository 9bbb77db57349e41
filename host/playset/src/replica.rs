//! What a network layer needs of a world. A game that uses `playset-net` needs none of it.
//!
//! An [`Outline`] says which mode a world runs, so that another machine can prepare the same. A
//! [`Replica`] reads what a server sends, and writes it into a client.

pub use crate::prepare::{Outline, OutlinedPack};
pub use crate::world::{Replica, Request, Revision};
