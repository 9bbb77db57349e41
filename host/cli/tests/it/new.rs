//! `playset new`, `schema` and `completions`, as far as nothing is compiled.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::archives::tree;
use crate::game::{Game, Printed, playset, repository};
use crate::studio::cargo;

fn new_game(folder: &Path, more: &[&str]) -> Printed {
    Printed::of(playset().args(["new", "game", "--json"]).arg(folder).args(more).output().unwrap())
}

/// Cargo can resolve this crate, and finds the SDK in the game's own folder.
#[track_caller]
fn assert_has_the_sdk(game: &Game, pack: &str) {
    let crates = cargo(&game.root.join("features").join(pack), &["tree", "--offline"]);
    let sdk = game.root.join(".playset").join("sdk").join("playset-sdk");
    assert!(crates.contains(sdk.to_str().unwrap()), "{crates}");
}

#[test]
fn the_sample_is_the_whole_game_and_points_at_no_checkout() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Game::at(dunce::canonicalize(folder.path()).unwrap().join("deep/demo"));
    new_game(&demo.root, &["--sample"]).ok();
    for (path, bytes) in tree(&demo.root) {
        assert!(!String::from_utf8_lossy(&bytes).contains(env!("CARGO_MANIFEST_DIR")), "{path}");
    }
    assert!(tree(&demo.root.join("experiences")) == tree(&repository().join("experiences")));
    let plan = ["plan", "elimination"];
    assert_eq!(demo.command(&plan).ok().events, Game::at(repository()).command(&plan).events);
    demo.command(&["new", "feature", "grapple"]).ok();
    demo.command(&["new", "feature", "teams-api"]).refused(&["taken"]);
    for pack in ["dash", "bots", "grapple"] {
        assert_has_the_sdk(&demo, pack);
    }
}

/// `tests/outside` builds it.
#[test]
fn the_bevy_game_is_the_one_that_ci_checks_with_its_packs_and_the_hosts_crates() {
    let folder = tempfile::tempdir().unwrap();
    for (name, package) in [("skirmish", "skirmish"), ("bevy", "yard"), ("My Game", "yard")] {
        let game = Game::at(folder.path().join(name));
        new_game(&game.root, &["--bevy"]).ok();
        let manifest = game.read("Cargo.toml").parse::<toml::Table>().unwrap();
        assert_eq!(manifest["package"]["name"].as_str(), Some(package));
        assert!(manifest["dependencies"]["playset-bevy"].get("path").is_none());
    }
    let game = Game::at(folder.path().join("skirmish"));
    assert!(tree(&game.root.join("src")) == tree(&repository().join("host/bevy/game/src")));
    assert!(tree(&game.root.join("features/dash")) == tree(&repository().join("features/dash")));
    assert!(game.command(&["list"]).ok().all("warning").is_empty());
    for name in ["playset-bevy", "playset-net", "playset-ui", "playset-dev", "playset-cli"] {
        assert!(game.root.join(".playset/sdk").join(name).join("src/lib.rs").is_file(), "{name}");
    }
    assert!(!game.root.join(".playset/sdk/playset-bevy/game").exists());

    let before = tree(&game.root);
    fs::remove_dir_all(game.root.join(".playset/sdk")).unwrap();
    game.command(&["new", "sdk"]).ok();
    assert!(tree(&game.root) == before);
}

#[test]
fn a_game_can_take_playset_from_a_checkout() {
    let folder = tempfile::tempdir().unwrap();
    let game = Game::at(folder.path().join("game"));
    new_game(&game.root, &["--from-path", folder.path().to_str().unwrap()]).refused(&["no checkout"]);
    new_game(&game.root, &["--from-git", "git@example.com:playset"]).refused(&["ssh://"]);
    assert!(!game.root.exists());

    new_game(&game.root, &["--from-path", repository().to_str().unwrap()]).ok();
    game.command(&["new", "feature", "grapple"]).ok();
    let crates = cargo(&game.root.join("features/grapple"), &["tree", "--offline"]);
    assert!(crates.contains(repository().join("sdk").join("playset-sdk").to_str().unwrap()), "{crates}");
    assert!(!game.root.join(".playset/sdk").exists());
}

#[test]
fn a_new_game_takes_only_an_empty_folder() {
    let game = Game::with_jetpack();
    let before = tree(&game.root);
    new_game(&game.root, &[]).refused(&["not an empty folder"]);
    new_game(&game.root.join("experiences/main.toml"), &[]).refused(&["not an empty folder"]);
    assert!(tree(&game.root) == before);

    game.write("cloned/.git/HEAD", "");
    new_game(&game.root.join("cloned"), &[]).ok();
    Game::at(game.root.join("cloned")).command(&["plan", "main"]).ok();
}

#[test]
fn a_bad_or_taken_name_changes_nothing() {
    let game = Game::with_jetpack();
    let before = tree(&game.root);
    for (name, words) in [
        ("../up", "plain name"),
        ("a\"b", "plain name"),
        ("", "plain name"),
        ("Dash", "small letters"),
        ("move", "keyword"),
        ("serde", "taken"),
        ("nul", "Windows"),
        ("jetpack", "taken by"),
    ] {
        game.command(&["new", "feature", name]).refused(&[words]);
    }
    assert!(tree(&game.root) == before);
}

#[test]
fn new_data_packs_pass_their_tests_and_get_keys_of_their_own() {
    let game = Game::new();
    let keys = ["shield", "war-cry"].map(|name| {
        let made = game.command(&["new", "feature", name, "--data"]).ok();
        let script = game.root.join(format!("features/{name}/test.txt"));
        game.command(&["run", "--script", script.to_str().unwrap()]).ok();
        made.all("new")[0]["key"].clone()
    });
    assert_ne!(keys[0], keys[1]);
    assert!(!game.root.join("Cargo.toml").exists());
}

#[test]
fn a_new_crate_finds_the_sdk_in_any_game_folder() {
    let bare = Game::new();
    bare.command(&["new", "feature", "first"]).ok();
    bare.command(&["new", "feature", "second"]).ok();
    assert_has_the_sdk(&bare, "second");

    let (engine, manifest) = (Game::new(), "[package]\nname = 'engine'\nedition = '2024'\n");
    engine.write("Cargo.toml", manifest);
    engine.command(&["new", "feature", "first"]).ok();
    assert_eq!(engine.read("Cargo.toml"), manifest);
    assert_has_the_sdk(&engine, "first");
}

#[test]
fn the_sdk_is_written_again_only_where_it_is_missing() {
    let game = Game::new();
    game.command(&["new", "feature", "first"]).ok();
    let before = tree(&game.root);
    game.command(&["new", "sdk"]).refused(&["exists already"]);
    fs::remove_dir_all(game.root.join(".playset/sdk")).unwrap();
    game.command(&["new", "sdk"]).ok();
    assert!(tree(&game.root) == before);
}

#[test]
fn schemas_replace_only_schemas() {
    let (game, file) = (Game::new(), ".playset/schemas/feature.json");
    game.command(&["schema"]).ok();
    game.command(&["schema"]).ok();
    let schema: Value = serde_json::from_str(&game.read(file)).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["name", "version"]));
    game.write(file, "{}");
    game.command(&["schema"]).refused(&["did not write it"]);
    assert_eq!(game.read(file), "{}");
}

#[test]
#[cfg(unix)]
fn bash_completes_commands_and_options() {
    let script = Game::new().text(&["completions", "bash"]);
    for (line, expected) in [("playset unin", "uninstall"), ("playset new game --sa", "--sample --sandboxed")]
    {
        let ask = format!(
            "COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _playset playset ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        let game = Game::new();
        game.write("ask.bash", format!("{script}\n{ask}"));
        let output = std::process::Command::new("bash").arg(game.root.join("ask.bash")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), expected, "{output:?}");
    }
}
