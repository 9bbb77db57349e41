use playset_core::{Name, Player};

use crate::RVec;

capability! {
    /// What players have set for themselves.
    Options, OptionsV1, options {
        /// Appends a player's value of an option, as JSON.
        fn player_option(player: Player, name: Name, out: &mut RVec<u8>) -> ();
    }
}
