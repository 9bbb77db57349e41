//! `serve --share` and `join --download`, as separate processes on loopback.

use std::fs;

use playset::{Host, Progress};
use playset_dev::Cargo;
use playset_packaging::Packer;
use serde_json::json;

use super::signing::keygen;
use super::web::WebServer;
use super::{Studio, noise, text};
use crate::archives::{install, pack, tree};
use crate::game::{Game, JETPACK, Live, Printed, repository};

fn serve(game: &Game, flags: &[&str]) -> (Live, String) {
    let mut server =
        game.live(&[&["serve", "main", "--listen", "127.0.0.1:0", "--script", "-"], flags].concat());
    let printed = server.until(|event| event["event"] == "listening").ok();
    (server, printed.all("listening")[0]["address"].as_str().unwrap().to_owned())
}

/// A folder with nothing at all in it.
fn empty() -> Game {
    let game = Game::new();
    fs::remove_dir_all(&game.root).and_then(|()| fs::create_dir(&game.root)).unwrap();
    game
}

fn visit(player: &Game, address: &str, flags: &[&str]) -> Printed {
    player.command(&[&["join", address, "--script", &player.script("tick 5; state")], flags].concat())
}

#[test]
fn native_code_travels_only_to_a_client_that_trusts_its_signer() {
    let (studio, own, player) = (Game::sample(), Game::new(), empty());
    let [secret, public] = keygen(&studio, "studio");
    install(&own, &pack(&studio, &["movement", "--sign", &secret])).ok();
    own.experience("main", &["movement"]);
    // The signature outlasts shipping, too.
    let shipped = Game::at(own.root.with_file_name("dist"));
    own.command(&["dist", &text(shipped.root.clone())]).ok();
    let (_server, address) = serve(&shipped, &["--share"]);

    let refused = visit(&player, &address, &[]).refused(&["`movement`", "does not have it"]);
    assert_eq!(refused.all("missing_packs")[0]["packs"][0]["name"], "movement");
    visit(&player, &address, &["--download"]).refused(&["movement", "native code", "not a trusted key"]);
    player.command(&["trust", &public]).ok();
    let played = visit(&player, &address, &["--download"]).ok();
    let announced = &played.all("downloading")[0]["packs"][0];
    assert_eq!((&announced["code"], &announced["signers"][0]["name"]), (&json!("native"), &json!("studio")));
    assert!(played.features()[0].starts_with("movement "));

    // The cache gives no way round it.
    player.command(&["trust", &public, "--remove"]).ok();
    visit(&player, &address, &["--download"]).refused(&["movement", "not a trusted key"]);
}

#[test]
fn a_server_points_at_an_index_behind_a_web_server() {
    let (studio, player) = (Studio::new(), empty());
    let web = WebServer::start(&studio.publish(&[("jetpack@1.0.0", JETPACK)]).index);
    studio.game.experience("main", &["jetpack"]);
    let game = "id = 'jets'\nversion = '1'\n";
    studio.game.write("playset.toml", game);
    let (_server, address) = serve(&studio.game, &["--share-from", &web.url("moved")]);

    player.write("playset.toml", game);
    visit(&player, &address, &["--download"]).refused(&["does not list", "playset.toml"]);
    assert!(web.requests.lock().unwrap().is_empty());
    player.write("playset.toml", format!("{game}indexes = ['{}/']", web.url("moved")));
    assert_eq!(visit(&player, &address, &["--download"]).ok().features(), ["jetpack 1.0.0"]);
}

/// A limit on a file's size kills it half way. With that signal ignored, the write fails as on a full disk.
#[test]
#[cfg(target_os = "linux")]
fn a_download_that_is_killed_or_cannot_be_written_is_never_played_and_goes_on_later() {
    let (own, player) = (Game::with_jetpack(), empty());
    own.write("features/jetpack-1.0.0/assets/roar.raw", noise(400_000));
    let (_server, address) = serve(&own, &["--share"]);
    let join = ["join", &address, "--download", "--script", &player.script("tick 5")];
    let limited = |first: &str| player.under(&format!("{first}; ulimit -f 200"), &join).output().unwrap();
    assert_eq!(limited("ulimit -c 0").status.code(), None);
    Printed::of(limited("trap '' XFSZ")).refused(&["jetpack", "cannot write"]);
    assert!(!tree(&player.root).keys().any(|path| path.ends_with("feature.toml")));

    let played = visit(&player, &address, &["--download"]).ok();
    assert_eq!(played.features(), ["jetpack 1.0.0"]);
    assert!((1..310_000).contains(&played.all("download")[0]["bytes"].as_u64().unwrap()));
}

#[test]
fn litter_makes_no_client_differ() {
    let (own, player) = (Game::with_jetpack(), Game::with_jetpack());
    own.write("assets/sky.txt", "");
    own.write("features/jetpack-1.0.0/assets/desktop.ini", "");
    for path in [
        "assets/sky.txt",
        "assets/Thumbs.db",
        "assets/__MACOSX/sky.txt",
        "features/jetpack-1.0.0/assets/.DS_Store",
    ] {
        player.write(path, "");
    }
    let (_server, address) = serve(&own, &[]);
    visit(&player, &address, &[]).ok();
}

#[test]
#[ignore = "needs the wasm32 target"]
fn an_empty_client_plays_sandboxed_packs_from_its_server_and_refuses_unsigned_native_code() {
    let (own, player) = (Game::new(), empty());
    let studio = playset_arena::install(Host::builder().root(repository())).prefer_sandbox();
    let studio = studio.sandbox_compiler(Cargo::new().sandboxed().compiler()).build().unwrap();
    for name in ["movement", "dash"] {
        let archive = text(own.root.join(format!("{name}.zip")));
        Packer::new(name.parse().unwrap()).out(&archive).write(&studio, &Progress::default()).unwrap();
        own.command(&["install", &archive]).ok();
    }
    install(&own, &pack(&Game::sample(), &["gestures"])).ok();
    own.experience("main", &["movement"]);
    let (mut server, address) = serve(&own, &["--share"]);
    let mut client = player.live(&["join", &address, "--name", "ann", "--download", "--script", "-"]);
    let joined = client.send("tick 5").ok();
    assert_eq!(joined.all("downloading")[0]["packs"][0]["code"], "sandboxed");
    assert_eq!(joined.features(), ["movement 1.0.0"]);
    // It is the pack's code that moves the pawn.
    let has_walked = |live: &mut Live, pawn: &str| {
        let state = live.send("tick 5").ok().events.pop().unwrap();
        state["actors"][pawn]["position"][1].as_f64().unwrap() > 1.0
    };
    client.send("press W").ok();
    assert!((0..600).any(|_| has_walked(&mut client, "player") && has_walked(&mut server, "ann")));

    server.send("enable dash").ok();
    client.until(|event| event["event"] == "committed").ok();
    client.send("press Space; tick 5").ok();
    server
        .until(|event| event["ability"] == "dash" && event["actor"] == "ann" && event["what"] == "committed")
        .ok();

    server.send("enable gestures").refused(&["`ann` cannot follow", "native code", "not signed"]);
    let refused = client.until(|event| event["event"] == "missing_packs");
    assert_eq!(refused.all("missing_packs")[0]["packs"][0]["name"], "gestures");
    assert!(!client.send("tick 5").ok().features()[0].contains("gestures"));
    let files = tree(&player.root);
    assert_eq!(files.keys().filter(|path| path.ends_with(".wasm")).count(), 2);
    assert!(
        files.keys().all(|path| path.starts_with(".playset") && !path.contains("gestures")),
        "{:?}",
        files.keys()
    );
}
