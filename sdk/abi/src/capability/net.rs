use playset_core::{Actor, Name, Player};

use crate::{ROption, RSlice, RVec};

/// Where a player saw an actor.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Sighting {
    /// The actor.
    pub actor: Actor,
    /// The place.
    pub position: [f32; 3],
}

capability! {
    /// Roles, replicated values and messages. All of it also works in a world with no network.
    Net, NetV1, net {
        /// 0 standalone, 1 dedicated server, 2 listen server, 3 client. It also works while staging.
        fn role() -> u32;
        /// 0 if the actor has authority here, 1 if it is autonomous, 2 if it is simulated.
        fn actor_role(actor: Actor) -> u32;
        /// Sets a value of the world or of an actor, for clients to see. It goes with its owner.
        fn replicate(key: Name, actor: ROption<Actor>, value: RSlice<'_, u8>) -> ();
        /// Appends such a value, and says whether there is one.
        fn replicated(key: Name, actor: ROption<Actor>, out: &mut RVec<u8>) -> bool;
        /// Queues a message for the server from a local player, or else for one client or all.
        fn send(message: Name, to_server: bool, player: ROption<Player>, payload: RSlice<'_, u8>) -> ();
        /// The server's tick, as well as this world knows it.
        fn server_tick() -> u64;
        /// How many finished ticks of this client's input the server's newest state does not reflect.
        fn unconfirmed_ticks() -> u32;
        /// Appends where a remote player saw the other actors as it gave this tick's input.
        fn sightings(player: Player, out: &mut RVec<Sighting>) -> ();
        /// Sets whether this call's cues and events stay on this machine, and says how it was before.
        fn keep_local(local: bool) -> bool;
    }
}
