//! `--sandboxed`, on each command that takes it.

use std::process::Command;

use serde_json::json;

use crate::game::{Game, Live, Printed, repository, scratch};
use crate::source::{WORDS, studio};

/// Builds in the workspace's own target folder, where the other tests of the sandbox have the same modules.
fn sandboxed(game: &Game, arguments: &[&str]) -> Command {
    let mut command = game.playset(arguments);
    command.arg("--sandboxed").env("CARGO_TARGET_DIR", scratch("").parent().unwrap());
    command
}

fn run(mut command: Command) -> Printed {
    Printed::of(command.arg("--json").output().unwrap())
}

#[test]
fn without_the_target_it_says_how_to_add_it() {
    let mut command = sandboxed(&Game::at(repository()), &["check", "explore"]);
    command.env("PLAYSET_WASM_TOOLCHAIN", Game::new().root);
    run(command).refused(&["rustup target add wasm32-unknown-unknown"]);
}

#[test]
fn list_shows_permissions_and_an_unknown_one_is_refused() {
    let game = Game::new();
    game.feature("vote", "1.0.0", "permissions = ['change_mode']");
    assert_eq!(
        game.command(&["list"]).ok().all("list")[0]["packs"][0]["permissions"],
        json!(["change_mode"])
    );
    assert!(game.text(&["list"]).contains("(asks for change_mode)"));
    game.feature("vote", "1.0.0", "permissions = ['change_node']");
    game.command(&["check"]).refused(&["change_node", "did you mean `change_mode`?"]);
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_sandboxed_dist_has_only_modules_and_plays_with_no_flag() {
    let (source, shipped) = (Game::at(repository()), Game::new());
    let shipped = Game::at(shipped.root.with_file_name("dist"));
    run(sandboxed(&source, &["dist", shipped.root.to_str().unwrap()])).ok();
    let list = shipped.command(&["list"]).ok();
    let built =
        list.all("list")[0]["packs"].as_array().unwrap().iter().filter(|pack| pack["kind"] == "built");
    assert!(built.clone().count() > 15 && built.clone().all(|pack| pack["sandboxed"] == true));

    let script = shipped.script("press Space; tick 20");
    let from_source = run(sandboxed(&source, &["run", "explore", "--script", &script])).ok();
    let played = shipped.command(&["run", "explore", "--script", &script]).ok();
    assert!(played.all("cue").iter().any(|cue| cue["name"] == "Cue.Dash"));
    assert_eq!(played.all("cue"), from_source.all("cue"));
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_sandboxed_archive_installs_shows_its_permissions_and_runs_with_no_flag() {
    let game = Game::new();
    let archive = game.root.join("menu.zip");
    let packed =
        run(sandboxed(&Game::at(repository()), &["pack", "front_end", "--out", archive.to_str().unwrap()]));
    assert_eq!(packed.ok().all("pack")[0]["platforms"], json!(["wasm32"]));
    let zip = zip::ZipArchive::new(std::fs::File::open(&archive).unwrap()).unwrap();
    assert!(zip.index_for_name("lib/wasm32/front_end.wasm").is_some());
    assert!(game.text(&["install", archive.to_str().unwrap()]).contains("change_mode"));
    assert!(game.run("enable front_end; tick 2; state").ok().features()[0].starts_with("front_end "));
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_sandboxed_server_shares_the_modules_of_its_source_packs() {
    let (source, player) = (Game::at(repository()), Game::new());
    let serve = ["serve", "explore", "--share", "--listen", "127.0.0.1:0", "--script", "-"];
    let mut server = Live::start(&mut sandboxed(&source, &serve));
    let listening = server.until(|event| event["event"] == "listening").ok();
    let (address, script) =
        (listening.all("listening")[0]["address"].as_str().unwrap(), player.script("tick 5; state"));
    let joined = run(sandboxed(&player, &["join", address, "--download", "--script", &script])).ok();
    let packs = joined.all("downloading")[0]["packs"].as_array().unwrap();
    assert!(packs.iter().any(|pack| pack["name"] == "dash" && pack["code"] == "sandboxed"), "{packs:?}");
    assert!(joined.features()[0].contains("dash 1.0.0"));
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_saved_change_is_built_for_the_sandbox_and_keeps_the_state() {
    let (_turn, game) = studio();
    let greeting = |live: &mut Live| serde_json::to_string(&live.send("greet ann").ok().events).unwrap();
    let mut live = Live::start(&mut sandboxed(&game, &["run", "main", "--watch", "--script", "-"]));
    assert!(greeting(&mut live).contains("hello ann 1"));
    game.write(WORDS, "pub const HELLO: &str = std::env::consts::ARCH;");
    live.outcome().ok();
    assert!(greeting(&mut live).contains("wasm32 ann 2"));
}
