//! `serve --agones`, against a stand-in for the sidecar that follows Agones' `sdk.swagger.json`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::game::{Game, Live, PATIENCE};

#[derive(Default)]
struct Records {
    /// Each as its method, path and body.
    calls: Vec<String>,
    game_server: Value,
}

struct Sidecar {
    port: u16,
    /// The port that it says clients connect to.
    game_port: u16,
    records: Arc<Mutex<Records>>,
}

impl Sidecar {
    /// It fails its first two calls, like one that starts late.
    fn start() -> Self {
        Self::with_game_port(7042)
    }

    fn with_game_port(game_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let sidecar =
            Self { port: listener.local_addr().unwrap().port(), game_port, records: Arc::default() };
        sidecar.set("Ready", json!({}));
        let records = Arc::clone(&sidecar.records);
        thread::spawn(move || {
            listener.incoming().flatten().skip(2).for_each(|stream| _ = answer(&stream, &records))
        });
        sidecar
    }

    fn set(&self, state: &str, annotations: Value) {
        let status = json!({
            "state": state,
            "address": "localhost",
            "addresses": [{ "type": "ExternalIP", "address": "127.0.0.2" }],
            "ports": [{ "name": "default", "port": self.game_port }],
        });
        self.records.lock().unwrap().game_server =
            json!({ "object_meta": { "annotations": annotations }, "status": status });
    }

    fn serve(&self, game: &Game, more: &[&str]) -> (Live, String) {
        let mut command =
            game.playset(&[&["serve", "main", "--agones", "--listen", "127.0.0.1:0"], more].concat());
        let mut server = Live::start(command.env("AGONES_SDK_HTTP_PORT", self.port.to_string()));
        let printed = server.until(|event| event["event"] == "listening").ok();
        (server, printed.all("listening")[0]["address"].as_str().unwrap().to_owned())
    }

    fn count(&self, call: &str) -> usize {
        self.records.lock().unwrap().calls.iter().filter(|made| *made == call).count()
    }

    fn await_calls(&self, call: &str, count: usize) {
        let start = Instant::now();
        while self.count(call) < count {
            assert!(start.elapsed() < PATIENCE, "no {call}");
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn answer(mut stream: &TcpStream, records: &Mutex<Records>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head =
        Vec::from_iter(reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    let call = format!("{} {body}", head.first()?.strip_suffix(" HTTP/1.1")?);
    let mut records = records.lock().unwrap();
    let reply =
        if call.starts_with("GET /gameserver") { records.game_server.to_string() } else { "{}".to_owned() };
    records.calls.push(call);
    write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{reply}", reply.len())
        .ok()
}

#[test]
fn a_server_reports_its_life_and_plays_what_its_allocation_names() {
    let (game, sidecar) = (Game::with_jetpack(), Sidecar::start());
    game.experience("other", &[]);
    let (mut server, address) = sidecar.serve(&game, &[]);
    sidecar.await_calls("POST /ready {}", 1);
    sidecar.await_calls("POST /health {}", 3);

    sidecar.set("Allocated", json!({ "playset/experience": "other" }));
    server.until(|event| event["change"] == "switch other --fresh").ok();
    assert_eq!(sidecar.count("POST /shutdown {}"), 0);
    let played = game.command(&["join", &address, "--script", &game.script("tick 5; state")]).ok();
    assert_eq!(played.all("state")[0]["experience"], "other");

    // Its only player has left.
    assert_eq!(server.process.0.wait().unwrap().code(), Some(0));
    assert_eq!(sidecar.count("POST /shutdown {}"), 1);
}

#[test]
fn an_allocation_that_names_no_experience_ends_the_server() {
    let (game, sidecar) = (Game::with_jetpack(), Sidecar::start());
    let key = game.root.join("key").to_str().unwrap().to_owned();
    game.command(&["token", "--new-key", &key]).ok();
    let (mut server, _) = sidecar.serve(&game, &["--key", &key]);
    sidecar.set("Allocated", json!({ "playset/experience": "experiences/main.toml" }));
    server
        .until(|event| event["event"] == "error")
        .refused(&["which is no experience", "playset/experience"]);
    assert_eq!(server.process.0.wait().unwrap().code(), Some(1));
    assert_eq!(sidecar.count("POST /shutdown {}"), 1);
}

/// On AWS the status has a name that means a private address in the pod, and clients use the external one.
#[test]
#[cfg(target_os = "linux")]
fn a_token_may_name_any_address_of_the_node() {
    let external = UdpSocket::bind("127.0.0.2:0").unwrap().local_addr().unwrap();
    let (game, sidecar) = (Game::with_jetpack(), Sidecar::with_game_port(external.port()));
    let [key, token] = ["key", "token"].map(|file| game.root.join(file).to_str().unwrap().to_owned());
    let address = external.to_string();
    game.command(&["token", "--new-key", &key]).ok();
    game.write("token", game.text(&["token", &address, "--key", &key]));

    let mut command = game.playset(&["serve", "main", "--agones", "--listen", &address, "--key", &key]);
    let mut server = Live::start(command.env("AGONES_SDK_HTTP_PORT", sidecar.port.to_string()));
    server.until(|event| event["event"] == "listening").ok();
    game.live(&["join", &address, "--token", &token, "--script", "-"]).send("tick").ok();
}

#[test]
fn with_no_sidecar_it_says_what_is_missing() {
    let mut command = Game::with_jetpack().playset(&["serve", "main", "--agones", "--json"]);
    crate::game::Printed::of(command.env_remove("AGONES_SDK_HTTP_PORT").output().unwrap())
        .refused(&["AGONES_SDK_HTTP_PORT"]);
}
