//! `list`, `plan`, `check` and `why`, and what all commands share.

use std::process::Stdio;

use serde_json::json;

use crate::game::{Game, Printed, playset};

fn with_addon() -> Game {
    let game = Game::with_jetpack();
    game.feature("addon", "1.0.0", "dependencies.jetpack = '1'");
    game.experience("more", &["addon"]);
    game
}

#[test]
fn list_says_who_uses_what_and_survives_a_broken_mode() {
    let game = with_addon();
    game.experience("broken", &["nowhere"]);
    let list = game.command(&["list"]).ok().events.remove(0);
    assert_eq!(list["packs"][1]["used_by"], json!(["main", "more"]));
    assert_eq!(list["packs"][1]["required_by"], json!(["addon"]));
    assert_eq!(list["experiences"][0], json!({ "name": "broken", "title": "broken", "features": null }));
}

#[test]
fn a_plan_is_also_a_tree_and_a_graph() {
    let game = with_addon();
    assert_eq!(game.text(&["plan", "more", "--tree"]), "more\n└── addon 1.0.0\n    └── jetpack 1.0.0\n");
    assert!(game.text(&["plan", "more", "--graphviz"]).contains("\"addon\" -> \"jetpack\";"));
}

#[test]
fn check_of_one_experience_ignores_the_faults_of_others() {
    let game = with_addon();
    game.experience("broken", &["nowhere"]);
    game.command(&["check", "more"]).ok();
    assert_eq!(game.command(&["check"]).refused(&["nowhere", "broken.toml:2"]).all("check")[0]["errors"], 1);
}

#[test]
fn why_works_without_a_console() {
    let game = with_addon();
    assert!(game.text(&["why", "jetpack", "more"]).contains("required by feature `addon`"));
    game.command(&["why", "fly", "--actor", "nobody"]).refused(&["nobody", "player"]);
}

#[test]
fn the_game_folder_is_found_from_inside_it() {
    let game = Game::with_jetpack();
    let output = playset().args(["plan", "main", "--json"]).current_dir(game.root.join("features")).output();
    assert_eq!(Printed::of(output.unwrap()).ok().events[0]["features"][0]["name"], "jetpack");
    Game::at(game.root.join("nowhere")).command(&["list"]).refused(&["nowhere", "--root"]);
}

#[test]
fn a_wrong_call_has_status_two_and_prints_no_result() {
    for call in [&["frobnicate"][..], &["plan"], &["run", "--tick-rate", "0"], &["run", "--ticks", "-1"]] {
        let printed = Game::new().command(call);
        assert_eq!((printed.status, printed.events.len()), (Some(2), 0), "{call:?}");
    }
}

#[test]
fn text_from_a_pack_cannot_drive_the_terminal() {
    let game = Game::new();
    game.feature("loud", "1.0.0", r#"description = "\u001b[2Jgone""#);
    let text = game.text(&["list"]);
    assert!(text.contains("\\u{1b}[2Jgone") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let game = Game::with_jetpack();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = game.playset(&["run", "main", "--headless", "--ticks", "100000000000"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = Game::new().playset(&["list"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}

#[test]
fn check_finds_each_fault_among_many_sound_packs() {
    let game = Game::new();
    for index in 0..64 {
        game.feature(&format!("pack{index}"), "1.0.0", &format!("effects.glow{index} = {{}}"));
    }
    game.command(&["check"]).ok();
    let stages_badly = "actions = [{ type = 'add_abilities', target = 'Pawn', effects = ['nothing'] }]";
    game.feature("pack1a", "1.0.0", stages_badly);
    game.feature("pack3a", "1.0.0", "abilities.shine.effects = ['glow30']");
    // These are sound in company, where `pack5b` holds `base` at its old version.
    game.feature("base", "1.0.0", "effects.old = {}");
    game.feature("base", "2.0.0", "");
    game.feature("pack5a", "1.0.0", "dependencies.base = '>=1'\nabilities.fade.effects = ['old']");
    game.feature("pack5b", "1.0.0", "dependencies.base = '1'");
    let printed = game.command(&["check"]).refused(&["`nothing`"]).refused(&["`glow30`"]).refused(&["`old`"]);
    assert_eq!(printed.messages("error").len(), 3);
}
