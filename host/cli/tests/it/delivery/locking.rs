//! `playset lock` and `--locked`

use std::fs;

use super::{folders, text};
use crate::game::{Game, Printed};

fn game() -> Game {
    let game = Game::new();
    game.feature("core", "1.0.0", "");
    game.feature("core", "2.0.0", "");
    game.feature("tools", "1.0.0", "dependencies.core = '1'");
    game.feature("extra", "1.0.0", "");
    game.write("features/tools-1.0.0/assets/note.txt", "a\nb\n");
    game.experience("main", &["tools"]);
    game.experience("other", &["core"]);
    game.command(&["lock"]).ok();
    game
}

fn locked(game: &Game, commands: &str) -> Printed {
    game.command(&["run", "main", "--locked", "--script", &game.script(commands)])
}

#[test]
fn every_mode_takes_its_locked_versions_and_no_other_pack() {
    let game = game();
    let first = game.read("playset.lock");
    game.command(&["lock"]).ok();
    assert_eq!(game.read("playset.lock"), first);
    game.feature("core", "1.1.0", "");
    game.feature("core", "2.1.0", "");
    let printed = locked(&game, "state; switch other --fresh; state").ok();
    assert_eq!(printed.features(), ["core 1.0.0, tools 1.0.0", "core 2.0.0"]);
    locked(&game, "enable extra").refused(&["`extra` is not in playset.lock"]);
    game.command(&["lock", "--all"]).ok();
    assert_eq!(
        locked(&game, "enable extra; state").ok().features(),
        ["core 1.1.0, tools 1.0.0, extra 1.0.0"]
    );
}

#[test]
fn a_pack_that_is_missing_or_differs_is_refused_by_name() {
    let game = game();
    // None of this is a difference.
    game.write("features/tools-1.0.0/assets/note.txt", "a\r\nb\r\n");
    game.write("features/tools-1.0.0/assets/Thumbs.db", "");
    game.write("playset.lock", format!("\u{feff}{}", game.read("playset.lock").replace('\n', "\r\n")));
    let mut running = game.live(&["run", "main", "--locked", "--script", "-"]);
    running.send("reload tools").ok();

    game.write("features/tools-1.0.0/assets/note.txt", "edited");
    running.send("reload tools").refused(&["tools 1.0.0 differs"]);
    fs::remove_dir_all(game.root.join("features/core-2.0.0")).unwrap();
    let dist = text(game.root.with_file_name("dist"));
    for command in
        [&["run", "main"][..], &["serve", "main", "--listen", "127.0.0.1:0"], &["check"], &["dist", &dist]]
    {
        let printed = game.command(&[command, &["--locked"]].concat());
        printed.refused(&["tools 1.0.0 differs"]).refused(&["core 2.0.0", "missing"]);
    }
}

#[test]
fn a_built_library_is_locked_too() {
    let game = Game::new();
    game.feature("alpha", "1.0.0", "library = 'alpha'");
    game.write("features/alpha-1.0.0/alpha.dll", "one build");
    game.command(&["lock", "--all"]).ok();
    game.write("features/alpha-1.0.0/alpha.dll", "another");
    locked(&game, "tick").refused(&["alpha 1.0.0 differs", "alpha.dll"]);
}

#[test]
fn a_lock_file_that_cannot_be_used_says_why() {
    let game = game();
    let good = game.read("playset.lock");
    game.write("playset.lock", good.replace("format = 1", "format = 2"));
    locked(&game, "tick").refused(&["playset.lock", "upgrade"]);
    game.write("playset.lock", good.replace("hash = \"", "hash = \"x"));
    locked(&game, "tick").refused(&["playset.lock:7", "not a hash"]);
    game.experience("broken", &["nothing"]);
    let before = game.read("playset.lock");
    game.command(&["lock"]).refused(&["`nothing`"]);
    assert_eq!(game.read("playset.lock"), before);
    locked(&Game::new(), "tick").refused(&["no playset.lock", "playset lock"]);
}

#[test]
fn a_locked_dist_has_the_locked_packs_and_a_lock_that_holds_there() {
    let game = game();
    let dist = Game::at(game.root.with_file_name("dist"));
    let shipped = game.command(&["dist", &text(dist.root.clone()), "--locked"]).ok();
    assert!(shipped.messages("warning")[0].contains("extra 1.0.0 is not shipped"));
    assert_eq!(folders(&dist), ["core-1.0.0", "core-2.0.0", "tools-1.0.0"]);
    assert_eq!(dist.read("playset.lock"), game.read("playset.lock"));
    locked(&dist, "tick").ok();
}
