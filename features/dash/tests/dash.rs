//! Plays the pack in a world of its own.

use playset::testing::TestWorld;
use playset::{Host, Key};

fn game() -> TestWorld {
    TestWorld::new(Host::builder().link(&dash::PACK).link(&movement::PACK))
}

#[test]
fn space_dashes_four_metres_along_the_aim_for_stamina() {
    let mut game = game();
    game.enable("dash").tap(Key::Space);
    assert_eq!(game.attribute("player", "Stamina"), Some(75.0));
    assert!((game.tick(30).position("player")[0] - 4.0).abs() < 1e-4);
}

#[test]
fn a_second_dash_waits_for_the_cooldown() {
    let mut game = game();
    game.enable("dash").tap(Key::Space).tick(30).tap(Key::Space);
    assert_eq!(game.events("ability").with("what", "failed").column("reason"), ["cooldown"]);
}

#[test]
fn off_in_mid_dash_leaves_no_trace() {
    game().assert_leaves_no_trace("dash", |game| {
        assert!(game.tap(Key::Space).has_tag("player", "State.Dashing"));
    });
}

#[test]
fn a_save_in_mid_dash_keeps_the_stamina_and_the_cooldown() {
    game().enable("dash").tap(Key::Space).assert_survives_a_save(|game| _ = game.tap(Key::Space).tick(120));
}
