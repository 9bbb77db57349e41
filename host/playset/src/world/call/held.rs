//! Counts what a world holds for a pack, for the sandbox's limits.

use playset_abi::wire::Held;
use playset_core::{Name, Player};

use crate::mode::Identity;
use crate::world::ledger::{Author, Grant};
use crate::world::state::State;
use crate::world::units::UnitId;

/// What a bot counts as. It brings a pawn, and input that is worked out on every tick.
const ACTORS_A_BOT: usize = 50;

/// For the pack whose code this unit runs.
pub(super) fn for_pack_of(world: &State, unit: UnitId) -> Held {
    let pack_of = |unit: UnitId| match &world.units.declared(unit)?.identity {
        keeper @ Identity::Play(_) => keeper.feature(),
        identity => identity.code(),
    };
    let is_sandboxed = |pack: Name| {
        world.mode.feature(pack).and_then(|it| it.code.as_ref()).is_some_and(|code| code.is_sandboxed())
    };
    let pack = pack_of(unit);
    // What a provider makes for a sandboxed caller counts for that caller.
    let counts = |by: Author| {
        let owner = pack_of(by.owner);
        owner == pack || by.maker != by.owner && pack_of(by.maker) == pack && !owner.is_some_and(is_sandboxed)
    };

    let mut held = Held::default();
    for (_, entry) in world.ledger.iter().inspect(|_| held.looked_at += 1).filter(|(_, it)| counts(it.by)) {
        let is_bot =
            || entry.actor.is_some_and(|it| world.players.get(Player::from_controller(it)).is_some());
        match entry.grant {
            Grant::Spawned => held.actors += if is_bot() { ACTORS_A_BOT } else { 1 },
            Grant::Timer | Grant::Undo => held.timers += 1,
            _ => held.grants += 1,
        }
    }
    for (token, bytes) in world.values.sizes().filter(|&(_, bytes)| bytes >= 1024) {
        if world.ledger.get(token).is_some_and(|entry| counts(entry.by)) {
            held.grants += bytes / 1024;
        }
    }
    let on = |(actor, _)| world.ledger.of_actor(actor).filter(|(_, entry)| counts(entry.by)).count();
    held.on_one_actor = world.actors.iter().map(on).max().unwrap_or(0);
    held
}
