use playset_core::{Actor, Player};

use crate::RVec;

capability! {
    /// Who a remote player is, whether they are there, and what they see.
    Seats, SeatsV1, seats {
        /// Appends a player's account as JSON, and says whether there is one.
        fn account(player: Player, out: &mut RVec<u8>) -> bool;
        /// Whether a player's client is lost, and the server keeps their seat.
        fn is_away(player: Player) -> bool;
        /// On a client: whether an actor is being added or removed only because the view has changed.
        fn is_crossing_view(actor: Actor) -> bool;
    }
}
