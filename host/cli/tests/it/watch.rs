//! `run --watch`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use crate::game::{Game, JETPACK, Live};
use crate::source::{GREETER, LIB, WORDS, studio};

fn watching(game: &Game, mode: &str) -> Live {
    let mut live = game.live(&["run", mode, "--watch", "--script", "-"]);
    live.send("tick").ok();
    live
}

#[test]
fn a_saved_manifest_applies_and_a_broken_one_leaves_the_old_running() {
    let game = Game::with_jetpack();
    let mut live = watching(&game, "main");
    game.feature("jetpack", "1.0.0", "actions = [");
    live.outcome().refused(&["feature.toml:3"]);
    live.send("press Space; tick; release Space; tick; expect ability what=committed").ok();
    game.feature("jetpack", "1.0.0", &JETPACK.replace("Space", "J"));
    live.outcome().ok();
    live.send("press J; tick; expect input action=Fly phase=started").ok();
}

#[test]
fn a_saved_asset_restarts_its_pack() {
    let game = Game::with_jetpack();
    let mut live = watching(&game, "main");
    game.write("features/jetpack-1.0.0/assets/flame.txt", "hot");
    assert_eq!(live.outcome().ok().all("committed")[0]["change"], "reload jetpack");
}

#[test]
fn in_real_time_a_saved_experience_applies_once_its_pack_has_arrived() {
    let game = Game::new();
    let mut live = game.live(&["run", "main", "--watch"]);
    live.outcome().ok();
    game.experience("main", &["jetpack"]);
    live.outcome().refused(&["`jetpack` is not installed"]);
    game.feature("jetpack", "1.0.0", JETPACK);
    let printed = live.until(|event| event["name"] == "jetpack" && event["state"] == "active");
    assert!(printed.events.last().unwrap()["tick"].as_u64() > Some(0));
}

#[test]
fn a_mode_that_is_broken_at_the_start_loads_when_it_is_mended() {
    let game = Game::with_jetpack();
    game.experience("main", &["jetpak"]);
    let mut live = game.live(&["run", "main", "--watch", "--script", "-"]);
    live.send("tick").refused(&["jetpak"]);
    game.experience("main", &["jetpack"]);
    live.outcome().ok();
    assert_eq!(live.send("tick").ok().features(), ["jetpack 1.0.0"]);
}

#[test]
fn a_half_written_library_leaves_the_old_one_running_until_it_is_whole() {
    let game = Game::sample();
    let mut live = watching(&game, "explore");
    let library = format!("features/dash/{DLL_PREFIX}dash{DLL_SUFFIX}");
    let whole = std::fs::read(game.root.join(&library)).unwrap();
    game.write(&library, &whole[..whole.len() / 2]);
    live.outcome().refused(&["dash"]);
    live.send("press Space; tick; expect ability ability=dash what=committed").ok();
    game.write(&library, whole);
    assert_eq!(live.outcome().ok().all("committed")[0]["change"], "reload dash");
}

#[test]
fn saved_source_is_rebuilt_and_swapped_with_its_state_and_errors_leave_the_old_build() {
    let (_turn, game) = studio();
    let mut live = watching(&game, "main");
    let greet = |live: &mut Live| live.send("greet you").ok().messages("answer").concat();
    assert_eq!(greet(&mut live), "hello you 1");

    game.write(LIB, GREETER.replace("+= 1", "+= one"));
    live.outcome().refused(&["does not compile", "`one`"]);
    assert_eq!(greet(&mut live), "hello you 2");

    game.write(
        LIB,
        GREETER.replace("saved.read().map(|count| self.0 = count)", "saved.read::<String>().map(drop)"),
    );
    live.outcome().refused(&["restoring"]);
    assert_eq!(greet(&mut live), "hello you 3");

    game.write(LIB, GREETER.replace("+= 1", "+= 10"));
    live.outcome().ok();
    assert_eq!(greet(&mut live), "hello you 13");

    game.write(WORDS, "pub const HELLO: &str = \"hail\";");
    live.outcome().ok();
    assert_eq!(greet(&mut live), "hail you 23");
}

#[test]
fn a_pack_that_panicked_comes_back_with_the_next_save() {
    let (_turn, game) = studio();
    let mut live = watching(&game, "main");
    assert_eq!(live.send("greet").refused(&["greeter", "out of bounds"]).features(), [""]);
    game.write(LIB, GREETER.replace("names[0]", "names.concat()"));
    live.outcome().ok();
    assert_eq!(live.send("greet").ok().messages("answer"), ["hello  1"]);
}
