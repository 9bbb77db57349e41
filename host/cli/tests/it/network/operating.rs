//! A server as its operator meets it: `ctl`, metrics, logs and recordings.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{await_state, listening};
use crate::game::{Game, Live, Printed, Process, playset};

/// In the system's temporary folder, since a socket's path must be short.
struct Socket {
    path: String,
    folder: TempDir,
}

impl Socket {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("admin").to_str().unwrap().to_owned(), folder }
    }

    fn ctl(&self, words: &[&str]) -> Printed {
        Printed::of(
            playset().args(["ctl", "--admin", &self.path]).args(words).arg("--json").output().unwrap(),
        )
    }
}

fn join(game: &Game, address: &str, name: &str) -> Live {
    let mut client = game.live(&["join", address, "--name", name, "--script", "-"]);
    client.send("tick 5").ok();
    client
}

fn get(address: &str, request: &str) -> String {
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(format!("{request} HTTP/1.1\r\nHost: x\r\n\r\n").as_bytes()).unwrap();
    stream.read_to_string(&mut page).map(|_| page).unwrap()
}

#[test]
fn ctl_runs_commands_with_their_status_and_no_mistake_changes_the_servers() {
    let (game, socket) = (Game::with_jetpack(), Socket::new());
    let (mut server, address) = listening(&game, &["serve", "main", "--admin", &socket.path]);
    let (mut ann, mut bob) = (join(&game, &address, "ann"), join(&game, &address, "bob"));
    let players = socket.ctl(&["players"]).ok().events.remove(0);
    let first = &players["players"][0];
    assert_eq!((&first["name"], &first["kind"]), (&json!("ann"), &json!("remote")));
    assert!(first["address"].as_str().unwrap().starts_with("127.0.0.1:") && first["rtt_ms"].is_number());

    socket.ctl(&["trace ann on"]).ok();
    assert_eq!(socket.ctl(&["set", "ann", "Fuel", "-5"]).ok().all("attribute")[0]["new"], -5.0);
    let committed = socket.ctl(&["disable", "jetpack", "--keep"]).ok();
    assert_eq!(committed.all("committed")[0]["change"], "disable jetpack --keep");
    socket.ctl(&["switch", "main", "--fresh"]).ok();
    assert_eq!(socket.ctl(&["state"]).ok().features(), [""]);
    socket.ctl(&["disable", "nonesuch"]).refused(&["nonesuch"]);
    socket.ctl(&["block", "nonesuch"]).refused(&["nonesuch"]);
    socket.ctl(&["kick", "anne"]).refused(&["did you mean `ann`"]);
    socket.ctl(&["state\nquit"]).refused(&["one line"]);
    server.send("frobnicate; enable nonesuch").refused(&["frobnicate"]);

    socket.ctl(&["kick", "ann", "wall #2 is \"off limits\""]).ok();
    ann.until(|event| event["event"] == "error").refused(&["wall #2 is \"off limits\""]);
    socket.ctl(&["drain", "600"]).ok();
    assert_eq!(bob.until(|event| event["event"] == "drain").ok().all("drain")[0]["seconds"], 600.0);
    game.command(&["join", &address, "--script", &game.script("tick")]).refused(&[]);
    bob.send("tick 5").ok();
    drop(bob.process.0.stdin.take());
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));
    socket.ctl(&["players"]).refused(&["check that the server runs"]);
    assert!(!fs::exists(&socket.path).unwrap());

    let (mut server, _) = listening(&game, &["serve", "main", "--admin", &socket.path, "--script", "-"]);
    socket.ctl(&["disable", "nonesuch"]).refused(&["nonesuch"]);
    socket.ctl(&["quit"]).ok();
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));
    let (mut server, _) = listening(&game, &["serve", "main"]);
    writeln!(server.process.0.stdin.as_mut().unwrap(), "frobnicate\nenable nonesuch\nquit").unwrap();
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));
    let script = game.script("enable nonesuch; tick");
    game.command(&["serve", "main", "--listen", "127.0.0.1:0", "--script", &script]).refused(&["nonesuch"]);
}

#[test]
fn the_admin_socket_replaces_only_a_dead_servers() {
    let (game, socket) = (Game::new(), Socket::new());
    let serve = ["serve", "main", "--admin", &socket.path];
    let refused =
        |words| game.command(&[&serve[..], &["--listen", "127.0.0.1:0"]].concat()).refused(&[words]);
    fs::write(&socket.path, "precious").unwrap();
    refused("no socket");
    fs::remove_file(&socket.path).unwrap();
    let first = listening(&game, &serve);
    refused("another server");
    drop(first);
    let _second = listening(&game, &serve);
    socket.ctl(&["players"]).ok();
}

/// Only root can be somebody else. Under another user, this checks the file's mode alone.
#[test]
#[cfg(target_os = "linux")]
fn the_admin_socket_refuses_another_user() {
    let (game, socket) = (Game::new(), Socket::new());
    let _server = listening(&game, &["serve", "main", "--admin", &socket.path]);
    let file = fs::metadata(&socket.path).unwrap();
    assert_eq!(file.mode() & 0o777, 0o600);
    if file.uid() != 0 {
        return;
    }
    fs::set_permissions(socket.folder.path(), Permissions::from_mode(0o755)).unwrap();
    for mode in [0o600, 0o666] {
        fs::set_permissions(&socket.path, Permissions::from_mode(mode)).unwrap();
        // The program comes as an open file, since that user may not see into the checkout.
        let mut nobody = Command::new("/proc/self/fd/0");
        nobody.stdin(File::open(env!("CARGO_BIN_EXE_playset")).unwrap()).uid(65534).gid(65534);
        let output = nobody.args(["ctl", "--json", "--admin", &socket.path, "quit"]).output().unwrap();
        Printed::of(output).refused(&["another user's"]);
        socket.ctl(&["tick", "2"]).ok();
    }
}

#[test]
fn metrics_tell_of_ticks_features_clients_and_changes() {
    let game = Game::sample();
    let flags = ["--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--max-clients", "1"];
    let mut server = game.live(&[&["serve", "elimination"], &flags[..]].concat());
    let event = server.until(|event| event["event"] == "listening").events.pop().unwrap();
    let [address, metrics] = ["address", "metrics"].map(|key| event[key].as_str().unwrap());
    let _silent = TcpStream::connect(metrics).unwrap();
    let _ann = join(&game, address, "ann");
    game.command(&["join", address]).refused(&["full"]);
    server.send("disable dash; enable nonesuch; tick 61");

    let page = get(metrics, "GET /metrics");
    let value = |name: &str| -> f64 {
        let line = page.lines().find_map(|line| line.strip_prefix(&format!("playset_{name} ")));
        line.unwrap_or_else(|| panic!("{name} in {page}")).parse().unwrap()
    };
    assert!(page.starts_with("HTTP/1.1 200 OK\r\n") && page.ends_with("# EOF\n"));
    let exact = [
        ("clients", 1.0),
        (r#"refusals_total{reason="full"}"#, 1.0),
        (r#"mode_changes_total{outcome="committed"}"#, 2.0),
        (r#"mode_changes_total{outcome="refused"}"#, 1.0),
        (r#"feature_failures_total{feature="bots"}"#, 0.0),
        (r#"tick_seconds_bucket{le="+Inf"}"#, value("tick_seconds_count")),
    ];
    assert_eq!(exact.map(|(name, _)| (name, value(name))), exact);
    let grown = "tick_seconds_sum sent_bytes_total received_bytes_total loss_ratio_count round_trip_seconds_count \
                 images_mapped feature_seconds_total{feature=\"bots\"} feature_calls_total{feature=\"movement\"}";
    grown.split(' ').for_each(|name| assert!(value(name) > 0.0, "{name}"));
    assert!(value("tick_seconds_count") > 61.0 && value("overruns_total") <= value("tick_seconds_count"));
    assert!(
        get(metrics, "GET /").starts_with("HTTP/1.1 404") && get(metrics, "\0").starts_with("HTTP/1.1 400")
    );
}

#[test]
fn a_log_has_the_time_and_only_the_chosen_kinds() {
    let game = Game::with_jetpack();
    let script = game.script("disable jetpack; players; frobnicate");
    let kinds = |flags: &[&str]| {
        let serve = ["serve", "main", "--listen", "127.0.0.1:0", "--timestamps", "--script", &script];
        let events = game.command(&[&serve, flags].concat()).events;
        assert!(events.iter().all(|event| event["time"].as_str().unwrap().ends_with('Z')));
        Value::from_iter(events.iter().map(|event| event["event"].clone()))
    };
    let expected = json!(["committed", "listening", "committed", "players", "error"]);
    assert_eq!(kinds(&["--events", "committed,kill"]), expected);
    assert_eq!(kinds(&["--skip-events", "experience,feature,overrun"]), expected);
}

#[test]
fn a_server_plays_on_while_nobody_reads_and_then_says_what_was_dropped() {
    let (game, socket) = (Game::with_jetpack(), Socket::new());
    let flags = ["--listen", "127.0.0.1:0", "--admin", &socket.path, "--log-buffer", "20000", "--json"];
    let mut command = game.playset(&[&["serve", "main"], &flags[..]].concat());
    let mut server = Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("listening")).unwrap();
    let flood = "help\n".repeat(300) + "spawn last Rock\n";
    server.0.stdin.as_mut().unwrap().write_all(flood.as_bytes()).unwrap();
    while !socket.ctl(&["state"]).ok().events[0]["actors"]["last"].is_object() {}
    socket.ctl(&["tick", "10"]).ok();
    let (mut printed, mut dropped) = (0, 0);
    while printed + dropped < 300 {
        let event: Value = serde_json::from_str(&lines.next().unwrap()).unwrap();
        printed += u64::from(event["event"] == "help");
        dropped += event["lines"].as_u64().unwrap_or(0);
    }
    assert!(printed > 0 && dropped > 200, "{printed} and {dropped}");

    server.0.stdin.as_mut().unwrap().write_all((flood + "quit\n").as_bytes()).unwrap();
    assert_eq!(server.0.wait().unwrap().code(), Some(0));
}

#[test]
fn a_match_with_remote_players_replays_to_the_same_events() {
    let game = Game::sample();
    let file = game.root.join("match.jsonl").to_str().unwrap().to_owned();
    let flags = ["--listen", "127.0.0.1:0", "--record", &file, "--seed", "3", "--keep-seat", "60"];
    let mut server = game.live(&[&["serve", "elimination", "--script", "-"], &flags[..]].concat());
    let mut recorded = server.until(|event| event["event"] == "listening").events;
    let address = recorded.pop().unwrap()["address"].as_str().unwrap().to_owned();
    let (mut ann, mut bob) = (join(&game, &address, "ann"), join(&game, &address, "bob"));
    recorded.extend(server.send("spawn a Dummy 0 0; set ann Health 1000; enable meteor").events);
    bob.send("press W; press MouseLeft").ok();
    let play = "press D; axis Pointer 3 0.1; press MouseLeft; tick 40; press Space; axis Pointer -2 1; tick 20; \
                release MouseLeft; press E; tick 3; press MouseLeft; tick 10; release D; activate player dash";
    ann.send(play).ok();
    drop(bob);
    let mut bob = join(&game, &address, "bob");
    recorded.extend(server.send("switch control").ok().events);
    await_state(&mut bob, |state| state["experience"] == "control");
    recorded.extend(server.send("tick 20; kick ann; drain; tick 20").ok().events);
    drop(server.process.0.stdin.take());
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));

    let did = |kind: &str, actor: &str| recorded.iter().any(|it| it["event"] == kind && it["actor"] == actor);
    assert!(did("weapon", "ann") && did("ability", "ann") && did("input", "bob"));
    let replayed = game.command(&["run", "--replay", &file]).ok().events;
    for (place, event) in recorded.iter().enumerate() {
        assert_eq!(replayed.get(place), Some(event), "event {place}");
    }
}
