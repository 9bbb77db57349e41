//! What a game records, and gets back.

use playset::DeviceEvent;

/// Something that the person at the controls did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// What a device did, for [`World::feed`](playset::World::feed).
    Device(DeviceEvent),
    /// Every key was let go, for [`World::release_keys`](playset::World::release_keys).
    ReleaseKeys,
    /// A console line that succeeded.
    Line(String),
}
