//! The test of the whole design: a new pack joins a running program, and leaves nothing behind.

use std::fs;

use crate::game::Game;

#[test]
fn a_library_that_is_copied_into_a_running_game_plays_and_leaves_no_trace() {
    let game = Game::sample();
    let (installed, aside) = (game.root.join("features/zodiac_menu"), game.root.join("zodiac_menu"));
    fs::rename(&installed, &aside).unwrap();
    game.experience("main", &["dash"]);
    let mut live = game.live(&["run", "main", "--script", "-"]);
    live.send("tick; enable zodiac_menu").refused(&["`zodiac_menu` is not installed"]);
    let look = |live: &mut crate::game::Live| {
        let printed = live.send("tick; ledger").ok();
        let state = printed.all("state")[0];
        [&printed.all("ledger")[0]["entries"], &state["features"], &state["actors"]].map(Clone::clone)
    };
    let before = look(&mut live);

    crate::game::copy(&aside, &installed);
    live.send("enable zodiac_menu; press Z; tick; release Z; expect zodiac what=opened").ok();
    let during = look(&mut live);
    assert!(before.iter().zip(&during).all(|(before, during)| before != during));

    live.send("disable zodiac_menu").ok();
    assert_eq!(look(&mut live), before);
    live.send("press Z; tick; expect no zodiac what=closed").ok();
}
