use playset_core::{Actor, Name};

use crate::ROption;

capability! {
    /// More ways for an owner to add to the ledger, and to take back.
    Ledger, LedgerV1, ledger {
        /// While set, what this call adds outlasts the builds of its feature. Gives the old setting.
        fn as_play(play: bool) -> bool;
        /// Takes back what the owner has replicated under this key.
        fn unreplicate(key: Name, actor: ROption<Actor>) -> ();
    }
}
