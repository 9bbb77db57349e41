//! Plays the pack in a world of its own. Run it with `cargo test`.

use playset::testing::TestWorld;
use playset::{Host, Key};

fn game() -> TestWorld {
    TestWorld::new(Host::builder().link(&{{crate}}::PACK))
}

#[test]
fn the_count_outlasts_a_reload() {
    let mut game = game();
    game.enable("{{name}}").tap(Key::{{key}});
    game.reload("{{name}}").tap(Key::{{key}});
    assert_eq!(game.texts(), ["{{name}}: 2"]);
}

#[test]
fn off_leaves_no_trace() {
    game().assert_leaves_no_trace("{{name}}", |game| {
        game.tap(Key::{{key}});
    });
}
