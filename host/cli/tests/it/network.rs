//! `serve`, `join` and `run --listen`, as separate processes on loopback.

mod agones;
#[cfg(unix)]
mod operating;

use std::net::UdpSocket;

use serde_json::Value;

use crate::game::{Game, Live};

/// Starts a server on a free port, and gives its address.
fn listening(game: &Game, arguments: &[&str]) -> (Live, String) {
    let mut server = game.live(&[arguments, &["--listen", "127.0.0.1:0"]].concat());
    let printed = server.until(|event| event["event"] == "listening").ok();
    (server, printed.all("listening")[0]["address"].as_str().unwrap().to_owned())
}

/// Lets time pass until the state is as wanted.
#[track_caller]
fn await_state(live: &mut Live, wanted: impl Fn(&Value) -> bool) {
    let mut state = Value::Null;
    for _ in 0..600 {
        state = live.send("tick 5").ok().events.pop().unwrap();
        if wanted(&state) {
            return;
        }
    }
    panic!("it never came to that: {state:#}");
}

fn has(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|list| list.contains(&name.into()))
}

#[test]
fn clients_play_through_a_switch_and_a_toggle_with_nobody_disconnected() {
    let game = Game::sample();
    let (mut server, address) = listening(&game, &["serve", "elimination"]);
    let mut clients =
        ["ann", "bob"].map(|name| game.live(&["join", &address, "--name", name, "--script", "-"]));
    for client in &mut clients {
        await_state(client, |state| {
            state["experience"] == "elimination" && state["actors"]["Anvil"].is_object()
        });
    }
    clients[0].send("press MouseLeft").ok();
    server.until(|event| event["event"] == "weapon" && event["actor"] == "ann").ok();

    for (command, experience, dashes) in [
        ("switch control", "control", true),
        ("disable dash", "control", false),
        ("enable dash", "control", true),
    ] {
        server.send(command).ok();
        for client in &mut clients {
            await_state(client, |state| {
                state["experience"] == experience
                    && has(&state["actors"]["player"]["abilities"], "dash") == dashes
            });
        }
    }
    server.send("disable bots").ok();
    await_state(&mut clients[1], |state| {
        state["actors"]["Anvil"].is_null() && !has(&state["actors"]["player"]["tags"], "State.Dead")
    });
    clients[1].send("press Space").ok();
    server
        .until(|event| event["ability"] == "dash" && event["actor"] == "bob" && event["what"] == "committed")
        .ok();
    await_state(&mut server, |state| {
        state["actors"]["ann"].is_object() && state["actors"]["bob"].is_object()
    });
}

#[test]
fn a_change_that_a_client_cannot_follow_needs_force_and_clients_have_no_say() {
    let (game, other) = (Game::with_jetpack(), Game::with_jetpack());
    game.feature("extra", "1.0.0", "");
    let (mut server, address) = listening(&game, &["serve", "main"]);
    let mut client = other.live(&["join", &address, "--name", "ann", "--script", "-"]);
    client.send("disable jetpack").refused(&["server"]);

    assert_eq!(
        server.send("enable extra").refused(&["`ann`", "`extra`", "--force"]).features(),
        ["jetpack 1.0.0"]
    );
    assert_eq!(server.send("enable extra --force").ok().features(), ["jetpack 1.0.0, extra 1.0.0"]);
    client.until(|event| event["event"] == "error").refused(&["cannot follow `enable extra`"]);
    assert_eq!(client.process.0.wait().unwrap().code(), Some(1));
}

#[test]
fn a_listen_server_plays_and_its_client_takes_over_its_tick_rate_and_its_blocks() {
    let game = Game::with_jetpack();
    let (mut host, address) = listening(&game, &["run", "main", "--tick-rate", "30", "--script", "-"]);
    let other = Game::with_jetpack();
    let mut client = other.live(&["join", &address, "--script", "-"]);
    host.send("press Space").ok();
    await_state(&mut client, |state| {
        let fuel = |name: &str| state["actors"][name]["attributes"]["Fuel"].as_f64();
        (fuel("player"), fuel("player1")) == (Some(100.0), Some(90.0))
    });
    host.send("block jetpack").ok();
    await_state(&mut client, |state| state["features"][0].is_null());
    assert!(!other.root.join("overrides.toml").exists());
}

#[cfg(unix)]
#[test]
fn a_server_outlasts_its_standard_input_and_ends_cleanly_on_a_signal() {
    let game = Game::with_jetpack();
    let (mut server, address) = listening(&game, &["serve", "main"]);
    drop(server.process.0.stdin.take());
    let mut client = game.live(&["join", &address, "--script", "-"]);
    client.send("tick 10").ok();
    assert_eq!(server.process.signal("TERM"), Some(0));
    client.until(|event| event["event"] == "error").refused(&["the server is shutting down"]);
}

#[test]
fn a_client_says_when_its_server_is_absent_or_gone() {
    let game = Game::with_jetpack();
    let (mut server, address) = listening(&game, &["serve", "main"]);
    let mut client = game.live(&["join", &address, "--script", "-"]);
    client.send("tick").ok();
    server.process.0.kill().unwrap();

    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    game.command(&["join", &silent.local_addr().unwrap().to_string()]).refused(&["no server answers at"]);
    client.until(|event| event["event"] == "error").refused(&["has not answered"]);
}

#[test]
fn any_address_but_loopback_needs_a_key_or_consent() {
    let game = Game::with_jetpack();
    let [key, token] = ["server.key", "token"].map(|name| game.root.join(name).to_str().unwrap().to_owned());
    for command in ["serve", "run"] {
        game.command(&[command, "main", "--listen", "0.0.0.0:0"]).refused(&[
            "not loopback",
            "--key",
            "--insecure",
        ]);
    }
    game.command(&["token", "--new-key", &key]).ok();
    let first = game.read("server.key");
    game.command(&["token", "--new-key", &key]).refused(&["never overwritten"]);
    assert_eq!(game.read("server.key"), first);
    game.command(&["serve", "main", "--listen", "0.0.0.0:0", "--key", &key]).refused(&["--public"]);

    let (_server, address) = listening(&game, &["serve", "main", "--key", &key]);
    game.write("token", game.text(&["token", &address, "--key", &key]));
    game.command(&["join", &address, "--token", &key]).refused(&["server.key", "not a whole token"]);
    let joined = game.command(&["join", &address, "--token", &token, "--script", &game.script("state")]).ok();
    assert_eq!(joined.features(), ["jetpack 1.0.0"]);
}

#[test]
fn an_account_gets_its_seat_back_with_another_key_and_anybody_can_ask_for_the_status() {
    let game = Game::with_jetpack();
    game.write("playset.toml", "id = 'jetpack-joust'\nversion = '1.4'");
    game.feature("skin", "1.0.0", "side = 'client'");
    let keys = ["old.key", "new.key"].map(|name| game.root.join(name).to_str().unwrap().to_owned());
    keys.iter().for_each(|key| _ = game.command(&["token", "--new-key", key]).ok());
    let flags = ["--key", &keys[0], "--key", &keys[1], "--keep-seat", "60", "--allow-own-packs"];
    let (mut server, address) = listening(&game, &[&["serve", "main"], &flags[..]].concat());
    let join = |key: &str, name: &str| {
        let token = game.text(&["token", &address, "--key", key, "--account", "1044", "--claim", "name=ann"]);
        game.write(name, token);
        game.live(&[
            "join",
            &address,
            "--name",
            name,
            "--token",
            game.root.join(name).to_str().unwrap(),
            "--script",
            "-",
        ])
    };
    let has_flown = |state: &Value| state["actors"]["player"]["attributes"]["Fuel"] == 90.0;

    let mut first = join(&keys[0], "admin");
    let joined = server.until(|event| event["what"] == "joined").ok().events.pop().unwrap();
    assert_eq!([&joined["player"], &joined["account"]], ["ann", "1044"]);
    first.send("press Space").ok();
    await_state(&mut server, |state| state["actors"]["ann"]["attributes"]["Fuel"] == 90.0);
    drop(first);
    let mut second = join(&keys[1], "other");
    await_state(&mut second, has_flown);
    assert_eq!(second.send("enable skin").ok().features(), ["jetpack 1.0.0, skin 1.0.0"]);

    assert_eq!(
        game.text(&["status", &address]),
        "game     jetpack-joust 1.4\nmode     main\nclients  1 of 64\nplayers  ann\npacks    jetpack 1.0.0\n"
    );
}
