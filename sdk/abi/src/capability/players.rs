use playset_core::{Actor, Name, Player};

use crate::{Answer, ROption, RStr, RString, RVec};

capability! {
    /// Players and their input.
    Players, PlayersV1, players {
        /// Adds a bot, which leaves with its owner.
        fn add_bot(name: RStr<'_>) -> Player;
        /// Appends the players, oldest first.
        fn list_players(out: &mut RVec<Player>) -> ();
        /// 0 for a local player, 1 for a remote one, 2 for a bot.
        fn player_kind(player: Player) -> u32;
        /// The player's name.
        fn player_name(player: Player) -> RString;
        /// The pawn that the player possesses.
        fn pawn(player: Player) -> ROption<Actor>;
        /// The player whose pawn or controller this is.
        fn player_of(actor: Actor) -> ROption<Player>;
        /// Queues a possession, or the end of one.
        fn possess(player: Player, pawn: ROption<Actor>) -> ();
        /// Queues a new pawn in place of the player's own.
        fn respawn(player: Player) -> ();
        /// Whether the actor has had `bind_inputs_now`, and no `unbind_inputs_now` since.
        fn is_bound(actor: Actor) -> bool;
        /// Gives an input action this value on the next tick.
        fn inject(player: Player, action: Name, value: &[f32; 3]) -> ();
        /// The state (0 none, 1 ongoing, 2 triggered) and value of an input action.
        fn action(player: Player, action: Name) -> Answer;
        /// The keys that reach an input action now, with a space between them.
        fn keys(player: Player, action: Name) -> RString;
        /// A number that changes whenever `keys` may give another answer.
        fn keys_revision(player: Player) -> u32;
    }
}
