//! What the benchmarks and the tests of cost share.

use playset::sdk::Cause;
use playset::{Actor, Change, Host, HostBuilder, Loading, Name, World, WorldConfig};

/// The sample game in the arena, with the packs of its two matches linked in.
pub fn linked_sample_game() -> HostBuilder {
    let packs = [
        &bots::PACK,
        &control_point::PACK,
        &dash::PACK,
        &dodge::PACK,
        &elimination::PACK,
        &front_end::PACK,
        &gestures::PACK,
        &movement::PACK,
        &rocket_launcher::PACK,
        &shooter_core::PACK,
        &teams::PACK,
    ];
    let builder = Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    packs.into_iter().fold(playset_arena::install(builder), HostBuilder::link)
}

/// A pawn whose `Health` is behind the three hooks of `combat_rules`, in a game that has that pack.
pub fn guarded_pawn(game: HostBuilder) -> (World, Actor) {
    let mode = "features = ['combat_rules']
        actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Health = 1e12 }]";
    let host = game.experience("guarded", mode).build().expect("the game loads");
    let mut world = host.world(WorldConfig::default().loading(Loading::Manual));
    world.apply(Change::switch("guarded")).unwrap_or_else(|faults| panic!("{faults}"));
    let pawn = world.edit(|cx| cx.spawn("Pawn")).expect("a pawn can be spawned");
    world.edit(|cx| cx.set_attribute(pawn, "Resistance.Bullet", 0.5)).expect("the pawn is there");
    (world, pawn)
}

/// Shoots it 10,000 times for 2, and gives the health that it has lost.
pub fn shoot(world: &mut World, pawn: Actor) -> f64 {
    let (health, cause) = (Name::new("Health"), Cause::NONE.tagged("Damage.Bullet"));
    world.edit(|cx| {
        let before = cx.attribute(pawn, health).unwrap_or(0.0);
        let shots = cx
            .because(cause, |cx| (0..10_000).try_for_each(|_| cx.add_to_attribute(pawn, health, -2.0, None)));
        shots.expect("the pawn is there");
        before - cx.attribute(pawn, health).unwrap_or(0.0)
    })
}
