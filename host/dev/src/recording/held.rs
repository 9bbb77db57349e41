//! What a server does again on every tick, such as holding a player's key. A recording has only the changes.

use std::collections::BTreeMap;

use playset::replica::Deed;

use super::file::Slot;

pub(super) type Held = BTreeMap<Slot, Deed>;

/// `None` for what happens once.
pub(super) fn slot_of(deed: &Deed) -> Option<Slot> {
    match deed {
        Deed::Drive(player, action, ..) => Some((player.clone(), Some(*action))),
        Deed::Lag(player, _) => Some((player.clone(), None)),
        _ => None,
    }
}
