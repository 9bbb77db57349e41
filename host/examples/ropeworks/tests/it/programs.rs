use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::GAME;

/// Whether it succeeded, and what it printed.
fn run(program: &str, args: &[&str], input: &str) -> (bool, String) {
    let mut command = Command::new(program);
    let mut child = command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn tool(args: &[&str], input: &str) -> (bool, Vec<Value>) {
    let args = [args, &["--root", GAME, "--json"]].concat();
    let (succeeded, output) = run(env!("CARGO_BIN_EXE_ropeworks-tool"), &args, input);
    (succeeded, output.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn the_game_plays_in_its_own_loop() {
    let (succeeded, output) = run(env!("CARGO_BIN_EXE_ropeworks"), &[], "\nT\nT\n");
    let kites: Vec<_> = output.lines().filter_map(|line| Some(line.split_once("Pawn.Kite ")?.1)).collect();
    assert_eq!(kites, ["(2.0, 0.0), ropes: 0", "(2.7, 0.8), ropes: 1", "(4.7, 0.8), ropes: 0"]);
    assert!(succeeded);
}

#[test]
fn a_new_process_goes_on_from_a_save_with_its_rope() {
    let (game, folder) = (env!("CARGO_BIN_EXE_ropeworks"), tempfile::tempdir().unwrap());
    let file = folder.path().join("yard.save");
    let parts = ["\nT\n", "\nT\n"].map(|input| run(game, &[file.to_str().unwrap()], input).1).concat();
    // Bodies are listed by age, which a load does not keep.
    let sorted = |text: &str| {
        Vec::from_iter(text.lines().map(|line| BTreeSet::from_iter(line.split("), ").map(str::to_owned))))
    };
    assert_eq!(sorted(&parts), sorted(&run(game, &[], "\nT\n\nT\n").1));
    assert!(parts.lines().nth(2).unwrap().ends_with("ropes: 1"), "{parts}");
}

#[test]
fn check_knows_the_games_service_and_action() {
    let (succeeded, events) = tool(&["check"], "");
    assert!(succeeded, "{events:?}");
}

#[test]
fn check_points_at_a_fault_in_the_games_own_action() {
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/ropeworks_fault.toml");
    std::fs::write(file, "[[actions]]\ntype = 'spawn_table'\nclass = 'Post'\nat = 'here'\n").unwrap();
    let (succeeded, events) = tool(&["check", file], "");
    assert!(!succeeded);
    assert!(events.iter().any(|event| event["message"].to_string().contains("fault.toml:4")), "{events:?}");
}

#[test]
fn run_plays_a_script_against_the_games_services() {
    let script = "press T\ntick\nexpect cue name=Cue.Tied\ndisable tether\nstate\n";
    let (succeeded, events) = tool(&["run", "yard", "--script", "-"], script);
    assert!(succeeded, "{events:?}");
    let actors = events.last().unwrap()["actors"].as_object().unwrap();
    assert_eq!(actors.values().filter(|actor| actor["class"] == "Post").count(), 2);
}
