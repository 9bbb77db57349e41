//! What `playset new` and the tutorial write, compiled and played.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::archives::{foreign, install, pack, repack, tree};
use crate::game::{Game, Printed, playset, repository, scratch};

/// A new game after the tutorial, with a new pack of each kind beside `blink`. All tests share it, so the SDK
/// is built once.
static STUDIO: LazyLock<Game> = LazyLock::new(|| {
    let (studio, earlier) = (Game::at(scratch("first game")), scratch("first game, earlier"));
    let _ = fs::remove_dir_all(&earlier);
    let _ = fs::rename(&studio.root, &earlier);
    Printed::of(playset().args(["new", "game", "--json"]).arg(&studio.root).output().unwrap()).ok();
    for name in ["double-jump", "alpha", "blink"] {
        studio.command(&["new", "feature", name]).ok();
    }
    studio.command(&["new", "feature", "shield", "--data"]).ok();
    // The version of the libraries for other platforms among the fixtures.
    let alpha = "features/alpha/feature.toml";
    studio.write(alpha, studio.read(alpha).replace("0.1.0", "1.0.0"));
    follow_the_tutorial(&studio);
    keep_times(&earlier, &studio.root);
    studio
});

/// Writes each code block that comes after a line such as "`features/blink/src/lib.rs`:".
fn follow_the_tutorial(game: &Game) {
    let page = fs::read_to_string(repository().join("docs/first-pack.md")).unwrap().replace('\r', "");
    for pair in Vec::from_iter(page.split("```")).chunks_exact(2) {
        let (language, code) = pair[1].split_once('\n').unwrap();
        if language != "sh" {
            let label = pair[0].trim_end().lines().last().unwrap();
            game.write(label.strip_suffix(':').expect("a block with no path").trim_matches('`'), code);
        }
    }
}

/// Lets cargo reuse the last run's build of what has not changed.
fn keep_times(earlier: &Path, now: &Path) {
    for (path, bytes) in tree(now) {
        if fs::read(earlier.join(&path)).is_ok_and(|old| old == bytes) {
            let time = fs::metadata(earlier.join(&path)).unwrap().modified().unwrap();
            File::options().write(true).open(now.join(path)).unwrap().set_modified(time).unwrap();
        }
    }
}

/// Runs cargo in a game, and gives its standard output. A warning fails the test.
#[track_caller]
pub fn cargo(folder: &Path, arguments: &[&str]) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).current_dir(folder).env("CARGO_TARGET_DIR", scratch("packs"));
    let output = cargo.env("CARGO_TERM_COLOR", "never").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let mut warnings = stderr.lines().filter(|line| line.starts_with("warning") && !line.contains("network"));
    assert!(output.status.success() && warnings.next().is_none(), "{stdout}\n{stderr}");
    stdout
}

#[test]
fn the_new_packs_and_the_tutorial_pass_their_own_tests() {
    let report = cargo(&STUDIO.root, &["test", "--test", "play"]);
    for test in
        ["w_walks_five_metres_a_second", "the_count_outlasts_a_reload", "e_jumps_three_metres_for_energy"]
    {
        assert!(report.contains(&format!("{test} ... ok")), "{report}");
    }
    for pack in ["blink", "shield"] {
        let script = STUDIO.root.join(format!("features/{pack}/test.txt"));
        STUDIO.command(&["run", "--script", script.to_str().unwrap()]).ok();
    }
    assert_eq!(STUDIO.command(&["check"]).ok().messages("warning"), [""; 0]);
}

#[test]
fn a_new_pack_plays_in_the_program() {
    let played =
        STUDIO.run("enable double-jump; press G; tick; reload double-jump; release G; tick; press G; tick");
    let log = played.ok().stderr;
    assert!(log.contains("double-jump: 2"), "{log}");
}

#[test]
fn a_pack_goes_into_a_running_game_and_out_again() {
    let player = Game::new();
    let archive = pack(&STUDIO, &["blink", "--profile", "dev"]);
    let mut running = player.live(&["run", "main", "--script", "-"]);
    running.send("enable blink").refused(&["blink"]);
    install(&player, &archive).ok();
    running.send("enable blink; press E; tick; expect ability ability=blink what=committed").ok();
    player.command(&["uninstall", "blink"]).ok();
    running.send("release E; tick 60; press E; tick; expect ability ability=blink what=committed").ok();
    assert_eq!(running.send("disable blink").ok().features(), [""]);
    assert!(tree(&player.root.join("features")).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn of_several_platforms_only_this_one_is_installed() {
    let [dll, dylib] = ["alpha.dll", "libalpha.dylib"].map(foreign);
    let archive = pack(&STUDIO, &["alpha", "--profile", "dev", "--library", &dll, "--library", &dylib]);
    assert_eq!(playset_packaging::Archive::read(io::Cursor::new(&archive)).unwrap().platforms().count(), 3);
    let player = Game::new();
    install(&player, &archive).ok();
    assert_eq!(
        Vec::from_iter(tree(&player.root.join("features/alpha-1.0.0")).into_keys()),
        [".playset-install", "feature.toml", "libalpha.so", "source-digest.toml"]
    );
    assert_eq!(player.run("enable alpha; state").ok().features(), ["alpha 1.0.0"]);
}

#[test]
fn an_archive_for_a_newer_abi_is_refused() {
    let newer = repack(&pack(&STUDIO, &["blink", "--profile", "dev"]), |files| {
        let (_, library) = files.iter_mut().find(|(path, _)| path.starts_with("lib/")).unwrap();
        // The stamp: a magic word, the major and minor version, a flag and the name.
        let is_stamp = |bytes: &[u8]| bytes.starts_with(b"PLAYSET\0") && bytes.ends_with(b"blink");
        let stamp = library.windows(18).position(is_stamp).unwrap();
        library[stamp + 10] = u8::MAX;
    });
    let player = Game::new();
    install(&player, &newer).refused(&["pack.zip", "newer Playset"]);
    assert!(tree(&player.root.join("features")).is_empty());
}

/// A program's output, or `None` if it is missing or fails.
fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let output =
        Command::new(program).args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

/// The path and version of another compiler that is new enough for the SDK.
fn second_compiler() -> Option<(String, String)> {
    let minor = |version: &str| version.split('.').nth(1)?.parse::<u32>().ok();
    let own = ask("rustc", &["--version"])?;
    ask("rustup", &["toolchain", "list"])?.lines().find_map(|line| {
        let path = ask("rustup", &["which", "rustc", "--toolchain", line.split(' ').next()?])?;
        let version = ask(&path, &["--version"])?;
        (version != own && minor(&version) >= minor(env!("CARGO_PKG_RUST_VERSION")))
            .then_some((path, version))
    })
}

#[test]
fn a_pack_from_another_workspace_profile_and_compiler_loads() {
    let player = Game::new();
    let archive = player.root.join("blink.zip");
    let profile = if cfg!(debug_assertions) { "release" } else { "dev" };
    let mut command = STUDIO.playset(&["pack", "blink", "--json", "--profile", profile]);
    command.arg("--out").arg(&archive).env("CARGO_TARGET_DIR", scratch("second compiler"));
    let second = second_compiler();
    match &second {
        Some((rustc, _)) => _ = command.env("RUSTC", rustc),
        // Not `eprintln!`, which the harness would hide.
        None => {
            writeln!(io::stderr(), "note: no second compiler is installed, so this used the first").unwrap()
        }
    }
    Printed::of(command.output().unwrap()).ok();
    install(&player, &fs::read(archive).unwrap()).ok();
    player.run("enable blink; press E; tick; state; expect state actors.player.attributes.Energy=75").ok();

    let library = fs::read(player.root.join(format!("features/blink-0.1.0/{DLL_PREFIX}blink{DLL_SUFFIX}")));
    if let Some((_, version)) = second {
        // The standard library's panic locations hold the compiler's commit.
        let commit = version.split(['(', ' ']).nth(3).unwrap();
        assert!(
            String::from_utf8_lossy(&library.unwrap()).contains(&format!("/rustc/{commit}")),
            "{version}"
        );
    }
}
