//! What both ends of netcode go by.

use std::time::{Duration, SystemTime};

/// It stays the same in every version, so that the two sides get far enough to compare theirs.
pub(super) const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"playset\0");
/// So that a flood cannot hold up the tick.
pub(super) const DATAGRAMS_A_CALL: usize = 4096;

pub(super) fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
