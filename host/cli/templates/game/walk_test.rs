//! Plays the pack in a world of its own. Run it with `cargo test`.

use playset::testing::TestWorld;
use playset::{Host, Key};

#[test]
fn w_walks_five_metres_a_second() {
    let mut game = TestWorld::new(Host::builder().link(&walk::PACK));
    game.enable("walk").press(Key::W).tick(60);
    assert!((game.position("player")[1] - 5.0).abs() < 0.01);
}
