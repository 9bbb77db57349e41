use playset_core::{Actor, Name};

use crate::{ROption, RStr, RString};

capability! {
    /// Time, the mode, and the caller's entries in the ledger.
    World, WorldV1, world {
        /// How many ticks have begun.
        fn tick() -> u64;
        /// Ticks a second. It also works while staging.
        fn tick_rate() -> u32;
        /// The next number from the world's seeded generator.
        fn random() -> u64;
        /// Whether a feature is active.
        fn is_active(feature: Name) -> bool;
        /// The game's experiences as JSON: a list of `name`, `title`, `description` and `current`.
        fn experiences() -> RString;
        /// Queues one of [`code::request`](crate::code::request).
        fn request(what: u32, name: RStr<'_>) -> ();
        /// Sends the game an event of the pack's own, with a JSON table of fields.
        fn emit(event: Name, actor: ROption<Actor>, fields: RStr<'_>) -> ();
        /// Starts a timer, which goes with the actor if there is one. Gives its token.
        fn after(seconds: f64, actor: ROption<Actor>) -> u64;
        /// Asks to be called when the service's caller (or else this instance), or the actor, goes.
        fn on_undo(actor: ROption<Actor>) -> u64;
        /// Takes a timer, an undo or an effect out of the ledger. Only an effect is undone by that.
        fn cancel(token: u64) -> ();
        /// While set, what a service method adds also goes when its caller does. Gives the old setting.
        fn charge_caller(charge: bool) -> bool;
    }
}
