//! The transport that comes with Playset: renet's channels in netcode's encrypted UDP.

pub(crate) mod channels;
mod client;
mod screen;
mod seal;
mod server;
mod token;

use std::time::{Duration, SystemTime};

pub use client::UdpClient;
pub use server::{Access, UdpServer};
pub use token::{PrivateKey, Token};

/// It stays the same in every version, so that the two sides get far enough to compare theirs.
const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"playset\0");
/// So that a flood cannot hold up the tick.
const DATAGRAMS_A_CALL: usize = 4096;

fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
