//! `playset dist`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::process::Command;

use crate::archives::tree;
use crate::game::{Game, Printed, scratch};

fn dist(game: &Game, to: &Game) -> Printed {
    game.command(&["dist", to.root.to_str().unwrap()])
}

#[test]
fn a_dist_runs_from_anywhere_with_no_toolchain() {
    let script = Game::sample();
    let shipped = scratch("sample");
    assert!(shipped.join(format!("features/dash/{DLL_PREFIX}dash{DLL_SUFFIX}")).is_file());
    assert!(
        !shipped.join("features/dash/Cargo.toml").exists() && !shipped.join("features/dash/src").exists()
    );
    let mut command = Command::new(shipped.join(format!("playset{EXE_SUFFIX}")));
    let script = script.script("press Space; tick; expect ability ability=dash what=committed");
    command
        .args(["run", "explore", "--json", "--script", &script])
        .env_clear()
        .current_dir(std::env::temp_dir());
    Printed::of(command.output().unwrap()).ok();
}

#[test]
fn a_folder_that_is_no_dist_is_never_touched() {
    let (game, other) = (Game::with_jetpack(), Game::new());
    dist(&game, &other).refused(&["did not make it"]);
    assert_eq!(fs::read_dir(&other.root).unwrap().count(), 2);
    dist(&game, &game).refused(&["own files"]);
    dist(&game, &Game::at(game.root.join("features/out"))).refused(&["own files"]);
    other.write(".playset-dist", r#"{ "format": 2 }"#);
    dist(&game, &other).refused(&["upgrade"]);
}

#[test]
fn an_earlier_dist_is_replaced_but_what_people_added_stays() {
    let game = Game::with_jetpack();
    let out = Game::at(game.root.join("dist"));
    game.feature("old", "1.0.0", "");
    game.write("features/jetpack-1.0.0/assets/sounds/hiss.txt", "hiss");
    dist(&game, &out).ok();
    out.feature("installed", "1.0.0", "");
    out.run("rebind Fly J").ok();

    game.experience("broken", &["nowhere"]);
    dist(&game, &out).refused(&["nowhere"]);
    out.run("enable old").ok();

    game.experience("broken", &[]);
    fs::remove_dir_all(game.root.join("features/old-1.0.0")).unwrap();
    dist(&game, &out).ok();
    out.run("enable installed; press J; tick; expect input action=Fly").ok();
    out.run("enable old").refused(&["not installed"]);
    assert_eq!(out.read("features/jetpack-1.0.0/assets/sounds/hiss.txt"), "hiss");
    assert_eq!(fs::read_dir(&game.root).unwrap().count(), 3, "something was left aside");
}

#[test]
fn a_dist_for_one_side_leaves_out_the_others_code_and_still_plays_with_it() {
    let game = Game::sample();
    game.write("features/bots/assets/names.txt", "secret");
    game.feature("confetti", "1.0.0", "side = 'client'");
    game.write("features/confetti-1.0.0/assets/paper.txt", "red");
    let [client, server] = ["client", "server"].map(|side| {
        let out = Game::at(game.root.join(side));
        let printed = game.command(&["dist", out.root.to_str().unwrap(), "--side", side]).ok();
        let other = if side == "client" { &["bots", "tactics"][..] } else { &["confetti"] };
        assert_eq!(printed.all("dist")[0]["left_out"], serde_json::json!(other));
        out
    });
    let files = |game: &Game, pack| Vec::from_iter(tree(&game.root.join("features").join(pack)).into_keys());
    assert_eq!(
        [files(&client, "bots"), files(&server, "confetti-1.0.0")],
        [[".playset-left-out", "feature.toml"]; 2]
    );
    assert_eq!(files(&server, "bots"), files(&game, "bots"));
    assert_eq!(files(&client, "confetti-1.0.0"), files(&game, "confetti-1.0.0"));

    let mut serving = server.live(&["serve", "elimination", "--listen", "127.0.0.1:0"]);
    let listening = serving.until(|event| event["event"] == "listening").ok();
    let address = listening.all("listening")[0]["address"].as_str().unwrap();
    let joined = client.command(&["join", address, "--script", &client.script("tick 5; state")]).ok();
    assert!(joined.features()[0].contains("shooter_core"));
    client.command(&["run", "elimination", "--ticks", "1"]).refused(&["bots", "--side"]);
}
