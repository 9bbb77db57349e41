//! What the benchmarks and the tests of cost share.

use playset::{Host, HostBuilder};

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
