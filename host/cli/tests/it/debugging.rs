//! Debuggers, backtraces and profilers find a pack's code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::game::{Game, Printed};
use crate::source::studio;

fn copies(folder: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = folders.filter(|folder| folder.to_str().unwrap().contains("playset-library-"));
    folders.flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_source_packs_panic_has_a_backtrace_and_its_library_outlasts_the_run() {
    let (_turn, game) = studio();
    let user = tempfile::tempdir().unwrap();
    let run = |backtrace| {
        let mut command = game.playset(&["run", "main", "--json", "--script", &game.script("greet")]);
        command
            .arg("--user")
            .arg(user.path())
            .env("RUST_BACKTRACE", backtrace)
            .env_remove("RUST_LIB_BACKTRACE");
        Printed::of(command.output().unwrap()).refused(&["out of bounds"]).stderr
    };
    let stderr = run("1");
    assert!(stderr.contains("features/greeter/src/lib.rs:16"), "{stderr}");
    let first = copies(&user.path().join("cache"));
    assert!(!run("0").contains("backtrace"));
    let second = copies(&user.path().join("cache"));
    assert!(first.len() == 1 && second.len() == 1 && first != second, "{first:?} {second:?}");
}

#[test]
fn a_built_packs_library_is_kept_only_on_request() {
    let (game, temporary) = (Game::sample(), tempfile::tempdir().unwrap());
    let kept = |keep| {
        let mut command = game.playset(&["run", "explore", "--json", "--ticks", "1"]);
        Printed::of(
            command.env("TMPDIR", temporary.path()).env("PLAYSET_KEEP_LIBRARIES", keep).output().unwrap(),
        )
        .ok();
        copies(temporary.path())
    };
    let all = kept("1");
    assert!(all.len() > 1 && all.iter().all(|copy| copy.parent() == all[0].parent()), "{all:?}");
    assert_eq!(kept("").len(), 0);
}
