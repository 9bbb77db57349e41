//! Which build of a pack runs, and going from one to the other.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use playset::catalog::Permission;
use playset::{Change, Host, HostBuilder, Key};
use playset_net::Status;
use tempfile::TempDir;

use super::samples::assert_plays_the_same;
use super::{MODULES, assert_says, command, complaints, game, play};
use crate::network::rig::{Match, slow};

const MANIFEST: &str = include_str!("../../packs/rogue/feature.toml");

/// A game folder with both builds of the rogue.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(folder.file("")).unwrap();
        fs::write(folder.file("feature.toml"), MANIFEST).unwrap();
        fs::copy(&MODULES[&"rogue".into()], folder.file("rogue.wasm")).unwrap();
        folder.add_library();
        folder
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join("features/rogue").join(name)
    }

    fn library(&self) -> PathBuf {
        self.file(&format!("{DLL_PREFIX}rogue{DLL_SUFFIX}"))
    }

    fn add_library(&self) {
        let built = std::env::current_exe().unwrap().with_file_name(self.library().file_name().unwrap());
        fs::copy(built, self.library()).unwrap();
    }

    fn game(&self) -> HostBuilder {
        let game = Host::builder().root(self.0.path()).experience("lobby", "");
        game.experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['rogue']")
    }
}

/// What the rogue answers, or why it does not load.
fn attempt(game: HostBuilder, what: &str) -> String {
    play(&game.build().unwrap())
        .map_or_else(|faults| faults.to_string(), |mut world| command(&mut world, "try", what))
}

#[test]
#[ignore = "needs the wasm32 target"]
fn the_game_and_the_files_decide_which_build_runs() {
    let (folder, native) = (Folder::new(), format!("{ARCH} 0"));
    assert_eq!(attempt(folder.game(), "build"), native);
    assert_eq!(attempt(folder.game().native_packs(["rogue"]), "build"), native);
    assert_eq!(attempt(folder.game().native_packs(["dash"]), "build"), "wasm32 0");
    assert_eq!(attempt(folder.game().prefer_sandbox(), "build"), "wasm32 0");
    assert_says(
        attempt(folder.game().prefer_sandbox().approve(|_| Err("unknown".into())), "build"),
        "refused by the game",
    );
    assert_says(
        attempt(folder.game().prefer_sandbox().sandbox_limits(|it| it.module_size = 999), "build"),
        "limit of 999 bytes",
    );

    fs::rename(folder.file("rogue.wasm"), folder.file("kept")).unwrap();
    assert_eq!(attempt(folder.game().prefer_sandbox(), "build"), native);
    assert_says(
        attempt(folder.game().native_packs(["dash"]), "build"),
        "does not let it be native, and it has no `rogue.wasm`",
    );

    fs::rename(folder.library(), folder.file("rogue.wasm")).unwrap();
    assert_says(attempt(folder.game(), "build"), "is not a WebAssembly module");
    fs::rename(folder.file("kept"), folder.file("rogue.wasm")).unwrap();
    assert_eq!(attempt(folder.game(), "build"), "wasm32 0");
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_reload_goes_from_one_build_to_the_other_and_keeps_the_state() {
    let folder = Folder::new();
    let mut world = play(&folder.game().build().unwrap()).unwrap();
    world.tick();
    fs::remove_file(folder.library()).unwrap();
    world.apply(Change::reload("rogue")).unwrap();
    world.tick();
    assert_eq!(command(&mut world, "try", "build"), "wasm32 2");
    folder.add_library();
    world.apply(Change::ReloadChanged).unwrap();
    world.tick();
    assert_eq!(command(&mut world, "try", "build"), format!("{ARCH} 3"));
    assert_eq!(complaints(&mut world), "");
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_change_of_mode_needs_a_permission_that_the_game_can_refuse() {
    let folder = Folder::new();
    let mut world = play(&folder.game().prefer_sandbox().build().unwrap()).unwrap();
    assert_eq!(command(&mut world, "try", "switch"), "()");
    world.tick();
    assert_eq!(world.experience().unwrap().name, "lobby");

    let strict = folder.game().prefer_sandbox().permit(|_, permission| permission != Permission::ChangeMode);
    assert_says(attempt(strict, "switch"), "cannot ask for a change of mode");
    fs::write(folder.file("feature.toml"), MANIFEST.replace("permissions =", "# ")).unwrap();
    assert_says(attempt(folder.game().prefer_sandbox(), "switch"), "cannot ask for a change of mode");
    assert_eq!(attempt(folder.game(), "switch"), "()");
}

#[test]
#[ignore = "needs the wasm32 target"]
fn messages_names_and_logs_cross_as_they_do_from_a_dylib() {
    let (folder, log) = (Folder::new(), tempfile::NamedTempFile::new().unwrap());
    let subscriber = tracing_subscriber::fmt().without_time().with_writer(Mutex::new(log.reopen().unwrap()));
    let _logs = tracing::subscriber::set_default(subscriber.finish());
    for game in [folder.game(), folder.game().prefer_sandbox()] {
        let mut world = play(&game.build().unwrap()).unwrap();
        assert_eq!(command(&mut world, "try", "Controller.Player"), "Some(\"Controller.Player\")");
        assert_eq!(command(&mut world, "try", "Never.Heard.Of"), "None");
        assert_eq!(command(&mut world, "try", "log") + &command(&mut world, "try", "send"), "()()");
        assert!(
            world.drain_json().iter().any(|event| event["event"] == "letter" && event["Pawn.Hero"] == 5000)
        );
    }
    let log = fs::read_to_string(log).unwrap();
    let lines = Vec::from_iter(log.lines().filter(|line| line.contains("boo")));
    assert!(lines.len() == 2 && lines[0] == lines[1] && lines[0].contains("lair{depth=2}"), "{log}");
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_duel_gives_the_same_events_sandboxed_and_in_a_mix_of_builds() {
    for game in [game().prefer_sandbox(), game().native_packs(["shooter_core"])] {
        assert_plays_the_same(game, "duel", 360);
    }
}

#[test]
#[ignore = "needs the wasm32 target"]
fn a_server_and_its_clients_may_run_different_builds() {
    let hosts = [game(), game().prefer_sandbox()].map(|game| game.build().unwrap());
    for (server, client) in [(&hosts[0], &hosts[1]), (&hosts[1], &hosts[0])] {
        let mut game = Match::new(server, "duel");
        let guest = game.knock(client, "ann", slow);
        assert_eq!(*guest.client.status(), Status::Playing);
        guest.press(Key::Space);
        game.run(120).assert_converged();
        assert_eq!(game.guests[0].count("cue", "Cue.Dash"), 1);
    }
}
