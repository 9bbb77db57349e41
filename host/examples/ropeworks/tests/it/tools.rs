//! Hot reload, the console, recordings and the dedicated server, in the engine's own loops.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use playset::services::Scene;
use playset::{DeviceEvent, Key, PlayerKind, Role, WorldConfig};
use playset_dev::Cargo;
use playset_net::{Network, Pace};
use ropeworks::engine::Engine;
use ropeworks::scene::Yard;

use crate::GAME;

const DEV: &str = env!("CARGO_BIN_EXE_ropeworks-dev");

/// A program that ends with its test.
struct Running(Child, Lines<BufReader<ChildStdout>>);

impl Running {
    fn start(program: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(program);
        let mut child = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn send(&mut self, lines: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{lines}").unwrap();
    }

    #[track_caller]
    fn line_with(&mut self, words: &str) -> String {
        self.1.by_ref().map(Result::unwrap).find(|line| line.contains(words)).expect(words)
    }

    /// Ends its input, and gives the last line that it prints, which shows the engine.
    fn finish(mut self) -> String {
        self.0.stdin = None;
        let last = self.1.by_ref().last().unwrap().unwrap();
        assert!(self.0.wait().unwrap().success());
        last
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn console_commands_reach_the_engine_and_a_replay_repeats_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kite.jsonl");
    let mut game = Running::start(DEV, &["play", GAME, file.to_str().unwrap()]);
    game.send("press T\ntick 5\nrelease T\ndisable tether\nfly\nenable tether\ntick 5\npress T\ntick 20");
    game.line_with("tether 1.0.0 inactive");
    game.line_with("`fly`");
    let played = game.finish();
    assert!(played.ends_with("ropes: 1"), "{played}");
    assert_eq!(Running::start(DEV, &["replay", GAME, file.to_str().unwrap()]).finish(), played);
}

#[test]
fn a_saved_pack_changes_the_running_engine() {
    let folder = tempfile::tempdir().unwrap();
    let save = |file: &str, text: &str| {
        let (path, aside) = (folder.path().join(file), folder.path().join("aside"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&aside, text).and_then(|()| fs::rename(aside, path)).unwrap();
    };
    let fence = |at: &str| {
        let action = format!("actions = [{{ type = 'spawn_table', class = 'Post', at = {at} }}]");
        save("features/fence/feature.toml", &format!("name = 'fence'\nversion = '1.0.0'\n{action}"));
    };
    save("experiences/yard.toml", "features = ['fence']");
    fence("[[1, 1]]");
    let file = folder.path().join("fence.jsonl");
    let mut game = Running::start(DEV, &["play", folder.path().to_str().unwrap(), file.to_str().unwrap()]);
    game.line_with("yard loaded");
    fence("'north'");
    game.line_with("feature.toml:3");
    fence("[[2, 2], [3, 3]]");
    game.line_with("fence 1.0.0 active");
    assert_eq!(game.finish(), "Post (2.0, 2.0), Post (3.0, 3.0), ropes: 0");
}

#[test]
fn a_client_sees_the_physics_that_the_server_steps() {
    let mut server = Running::start(env!("CARGO_BIN_EXE_ropeworks-server"), &[GAME, "127.0.0.1:0"]);
    let address = server.line_with("listening on ").replace("listening on ", "");
    let builder = ropeworks::builder().service::<dyn Scene, _>(Yard);
    let host = builder.root(GAME).compiler(Cargo::new().compiler()).build().unwrap();
    let mut world = host.world(WorldConfig::default().role(Role::Client));
    let player = world.add_player(PlayerKind::Local);
    let mut network = Network::join(&address, Some("ann"), None).unwrap();

    // This engine is never stepped, so only the server's wind and rope can move the kite.
    let (mut engine, mut pace) = (Engine::default(), Pace::new(world.config().tick_rate));
    let mut is_tied = false;
    for _ in 0..60 * 600 {
        pace.wait();
        network.tick_with(&mut world, &mut engine);
        assert_eq!(network.ended(), None);
        let kite = engine.bodies().find(|body| body.kind == "Pawn.Kite");
        let [x, y] = kite.map(|kite| kite.position).unwrap_or_default();
        if x > 0.5 && !std::mem::replace(&mut is_tied, true) {
            world.feed(player, [DeviceEvent::Press(Key::T)]);
        }
        if y > 0.5 && (x.hypot(y - 2.0) - 3.0).abs() < 0.05 {
            return;
        }
    }
    panic!("the kite never swung on its rope: {engine}");
}
