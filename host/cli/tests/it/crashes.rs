//! Killed half-way, out of disk, or interrupted: no file is damaged, and nothing piles up.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use crate::game::{Game, Printed, Process};

/// The system kills the program in the write that takes a file past 512 bytes.
const KILLED_IN_A_WRITE: &str = "ulimit -c 0; ulimit -f 1";
/// That write fails instead, as on a full disk.
const DISK_FULL: &str = "trap '' XFSZ; ulimit -f 1";

const SAVES: [(&str, &str); 3] = [
    ("overrides.toml", "block jetpack"),
    ("bindings.toml", "rebind Fly J"),
    ("world.save", "save world.save"),
];

/// A game whose saved files are some kilobytes long.
fn with_long_files() -> Game {
    let game = Game::with_jetpack();
    game.run("tick 7; save world.save").ok();
    game.write(
        "overrides.toml",
        format!("blocks = {:?}", Vec::from_iter((0..300).map(|n| format!("gone{n}")))),
    );
    let binding = |n| {
        format!("[[bindings]]\nplayer = 'p{n}'\ncontext = 'c'\naction = 'A'\ndefault = 'E'\nkey = \"F\"\n")
    };
    game.write("bindings.toml", format!("version = 1\n{}", String::from_iter((0..50).map(binding))));
    game
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Apart from the lock, which is empty and stays.
fn hidden(game: &Game) -> Vec<PathBuf> {
    let is_hidden = |path: &PathBuf| path.file_name().unwrap().as_encoded_bytes().starts_with(b".");
    entries(&game.root)
        .into_iter()
        .filter(|path| is_hidden(path) && !path.ends_with(".playset-lock"))
        .collect()
}

#[test]
fn a_save_that_is_killed_half_way_leaves_the_old_file_and_a_later_one_clears_up() {
    for (file, command) in SAVES {
        let game = with_long_files();
        let before = game.read(file);
        let output = game.under(KILLED_IN_A_WRITE, &["run", "--script", &game.script(command)]).output();
        assert_eq!((output.unwrap().status.code(), game.read(file)), (None, before.clone()));

        let [half] = &hidden(&game)[..] else { panic!("expected one unfinished file") };
        game.run(command).ok();
        assert!(game.read(file) != before && half.exists(), "another process may still be writing it");
        File::open(half).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
        game.command(&["unblock", "gone0"]).ok();
        assert!(hidden(&game).is_empty());
    }
}

#[test]
fn on_a_full_disk_a_save_fails_and_changes_neither_the_file_nor_the_game() {
    for (file, command) in SAVES {
        let game = with_long_files();
        let before = game.read(file);
        let script = game.script(&format!("{command}; press Space; tick; expect input action=Fly"));
        let output = game.under(DISK_FULL, &["run", "--script", &script]).output().unwrap();
        assert_eq!(Printed::of(output).refused(&["cannot write", file, "room"]).all("error").len(), 1);
        assert_eq!((game.read(file), hidden(&game)), (before, vec![]));
    }
}

#[test]
fn a_signal_in_a_stream_of_saves_loses_no_entry() {
    let game = with_long_files();
    let saves = "rebind Fly J; unbind Fly; block jetpack; unblock jetpack; ".repeat(1000);
    for (round, signal) in ["KILL", "INT"].into_iter().cycle().take(12).enumerate() {
        let mut live = game.live(&["run", "--script", &game.script(&saves)]);
        live.outcome();
        std::thread::sleep(Duration::from_millis(7 * round as u64));
        assert_eq!(live.process.signal(signal), (signal == "INT").then_some(0));
        assert_eq!(game.read("overrides.toml").matches("gone").count(), 300);
        assert_eq!(game.read("bindings.toml").matches("\"F\"").count(), 50);
        game.command(&["unblock", "jetpack"]).ok();
        assert_eq!(game.run("tick").ok().messages("warning"), [""; 0]);
    }
}

/// Leaves the program this one place for its copies of libraries.
fn copying_to<'a>(folder: &Path, command: &'a mut Command) -> &'a mut Command {
    command
        .env("TMPDIR", folder)
        .env("HOME", folder)
        .env_remove("XDG_RUNTIME_DIR")
        .env_remove("XDG_CACHE_HOME")
}

#[test]
fn private_copies_of_libraries_do_not_pile_up() {
    let (game, copies) = (Game::sample(), tempfile::tempdir().unwrap());
    let run = |shell: &str| {
        copying_to(copies.path(), &mut game.under(shell, &["run", "explore", "--ticks", "1"]))
            .output()
            .unwrap()
    };
    let mut earlier = Vec::new();
    for _ in 0..3 {
        assert_eq!(run(KILLED_IN_A_WRITE).status.code(), None);
        let left = entries(copies.path());
        assert!(!left.is_empty() && !left.iter().any(|copy| earlier.contains(copy)), "{left:?}");
        earlier = left;
    }
    Printed::of(run(DISK_FULL)).refused(&["private folder", "TMPDIR"]);
    assert!(entries(copies.path()).is_empty());

    let mut command = game.playset(&["run", "explore", "--json", "--ticks", "100000000"]);
    let mut process = Process(copying_to(copies.path(), &mut command).stdout(Stdio::null()).spawn().unwrap());
    // A busy machine may show no copy in the moment that it exists.
    let start = Instant::now();
    while entries(copies.path()).is_empty() && start.elapsed() < Duration::from_secs(10) {}
    process.signal("INT");
    Printed::of(run("true")).ok();
    assert!(entries(copies.path()).is_empty());
}

#[test]
fn under_nohup_the_loss_of_the_terminal_ends_nothing() {
    let game = Game::new();
    let mut command = game.under("trap '' HUP", &["run", "--script", "-"]);
    let mut process = Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    for _ in 0..10 {
        writeln!(process.0.stdin.as_mut().unwrap(), "tick 100\nstate").unwrap();
        assert!(lines.any(|line| line.contains(r#""event":"state""#)));
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -HUP {}", process.0.id()))
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(process.signal("TERM"), Some(0));
}
