//! What a game or a pack has to build.

use std::collections::BTreeSet;
use std::process::Command;

use super::ROOT;

const WINDOW: &str =
    "playset-arena eframe egui winit glow glutin wgpu raw-window-handle x11 wayland gilrs bevy";
const NETWORK: &str = "playset-net renet ureq reqwest hyper http tokio mio socket2 rustls";
const COMMAND_LINE: &str =
    "playset-cli clap rustyline indicatif console crossterm ctrlc notify cargo_metadata";

/// Every crate that goes into a build of this package alone.
fn crates(package: &str) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=normal,build", "--prefix=none", "--package", package])
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .current_dir(ROOT)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8_lossy(&output.stdout);
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

/// Those that belong to one of these families, as `clap_builder` does to `clap`.
fn among(package: &str, families: &[&str]) -> Vec<String> {
    let belongs = |name: &String| {
        let mut families = families.iter().flat_map(|list| list.split(' '));
        families.any(|family| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
        })
    };
    crates(package).into_iter().filter(belongs).collect()
}

#[test]
fn the_library_and_the_sdk_pull_in_no_window_network_or_command_line_crate() {
    for package in ["playset", "playset-sdk"] {
        assert_eq!(among(package, &[WINDOW, NETWORK, COMMAND_LINE]), [""; 0], "in {package}");
    }
    for family in [WINDOW, NETWORK, COMMAND_LINE] {
        assert!(among("playset-cli", &[family]).len() > 2, "the same search finds them where they are");
    }
}

#[test]
fn the_tools_pull_in_nothing_that_prints_or_handles_signals() {
    for package in ["playset-dev", "playset-packaging"] {
        let mut found = among(package, &[WINDOW, NETWORK, "playset-cli clap rustyline indicatif ctrlc"]);
        // The file watcher waits for the system's notices with it.
        found.retain(|name| name != "mio");
        // Indexes are fetched with these.
        let fetching = if package == "playset-packaging" { &["http", "ureq", "ureq-proto"][..] } else { &[] };
        assert_eq!(found, fetching, "in {package}");
    }
}

#[test]
fn a_games_own_command_line_pulls_in_neither_the_arena_nor_a_window() {
    assert_eq!(among("ropeworks", &[WINDOW]), [""; 0]);
}

#[test]
fn a_pack_for_another_engine_builds_nothing_of_the_host() {
    let own = among("tether", &["playset", "ropes", "ropeworks"]);
    assert_eq!(own, ["playset-abi", "playset-core", "playset-macros", "playset-sdk", "ropes"]);
}
