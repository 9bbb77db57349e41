//! The console, blocks, pins and bindings in a game that owns its world.

use std::fs;
use std::time::{Duration, Instant};

use playset::{EventKind, Follower, Shell, Step};
use tempfile::TempDir;

use crate::rig::*;

fn jetpack() -> HostBuilder {
    Host::builder().manifest(data("jetpack", &keys("flight", "Fly", "Space", "Pawn")))
}

/// A game in this folder, as another process would start it.
fn game_in(folder: &TempDir) -> Rig {
    Rig::new(jetpack().root(folder.path()), "pawn = 'Pawn'\nfeatures = ['jetpack']")
}

fn said(shell: &mut Shell) -> String {
    Vec::from_iter(shell.drain_reports().iter().map(playset::Report::text)).join("\n")
}

#[test]
fn the_game_keeps_its_events_and_expect_sees_those_that_it_passes_on() {
    let mut world = Rig::new(jetpack(), "pawn = 'Pawn'").world;
    let mut shell = Shell::new(&mut world);
    world.drain_events();
    assert_eq!(shell.execute(&mut world, "enable jetpack"), Step::Done);
    assert_eq!(shell.execute(&mut world, "tick 3"), Step::Tick(3));
    assert_eq!(shell.execute(&mut world, "expect committed"), Step::Failed);
    let events = Vec::from_iter(world.drain_events());
    assert!(events.iter().any(|event| matches!(event.kind, EventKind::Committed(_))));
    for event in &events {
        shell.hear(&world, event);
    }
    assert_eq!(shell.execute(&mut world, "expect feature name=jetpack state=active"), Step::Done);
    assert_eq!(shell.execute(&mut world, "world lobby main"), Step::Failed);
    assert!(said(&mut shell).contains("makes its own worlds"));
}

#[test]
fn a_command_that_is_not_allowed_is_neither_run_nor_listed_nor_completed() {
    let pack = pack!("chat", "", |registrar| {
        registrar.command("say", "talks", |_, _, words| Ok(words.join(" ")))?;
        registrar.command("slay", "cheats", |_, cx, _| note(cx, "slain").map(|()| String::new()))
    });
    let mut rig = Rig::new(Host::builder().link(pack), "pawn = 'Pawn'\nfeatures = ['chat']");
    let mut shell = Shell::new(&mut rig.world).allow_only(["say", "rebind"]);
    for line in ["slay", "\"despawn\" player", "help despawn"] {
        assert_eq!(shell.execute(&mut rig.world, line), Step::Failed, "{line}");
        assert!(said(&mut shell).contains("does not allow"), "{line}");
    }
    assert!(rig.notes().is_empty() && rig.world.pawn(rig.player).is_some());
    shell.execute(&mut rig.world, "say good game");
    assert_eq!(said(&mut shell), "good game");
    shell.execute(&mut rig.world, "help");
    let help = said(&mut shell);
    assert!(help.lines().map(|line| line.split(' ').next().unwrap()).eq(["rebind", "help", "say"]), "{help}");
    assert_eq!(shell.view(&rig.world).complete("").candidates, ["help", "rebind", "say"]);
    assert!(shell.view(&rig.world).complete("despawn ").candidates.is_empty());
}

#[test]
fn a_game_with_no_console_follows_the_blocks_and_bindings_that_another_has_saved() {
    let folder = TempDir::new().unwrap();
    let mut other = game_in(&folder).world;
    let mut shell = Shell::new(&mut other);
    assert_eq!(shell.execute(&mut other, "rebind Fly J"), Step::Done);

    let mut rig = game_in(&folder);
    let mut follower = Follower::new(&mut rig.world);
    rig.press(Key::J);
    rig.tick(1);
    assert!(rig.take(&["input"], &["action"]).contains(&"Fly".to_owned()));

    assert_eq!(shell.execute(&mut other, "block jetpack"), Step::Done);
    assert!(follower.poll(&mut rig.world).is_empty());
    assert_eq!(rig.features(), NONE);

    assert_eq!(shell.execute(&mut other, "unblock jetpack"), Step::Done);
    let start = Instant::now();
    while rig.features().is_empty() && start.elapsed() < Duration::from_secs(60) {
        assert!(follower.poll(&mut rig.world).is_empty());
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(rig.features(), ["jetpack"]);
}

#[test]
fn a_follower_warns_once_of_a_damaged_file() {
    let folder = TempDir::new().unwrap();
    let mut world = game_in(&folder).world;
    fs::write(folder.path().join("bindings.toml"), "version = [").unwrap();
    fs::write(folder.path().join("overrides.toml"), "blocks = [").unwrap();
    let mut follower = Follower::new(&mut world);
    let warnings = follower.poll(&mut world);
    assert!(warnings.len() == 2 && !warnings.has_errors(), "{warnings}");
    assert!(follower.poll(&mut world).is_empty() && world.is_active("jetpack"));
}

#[test]
fn the_words_of_reload_and_enable_make_one_change() {
    let mut world = Rig::new(jetpack(), "").world;
    world.set_loading(Loading::Manual);
    let mut shell = Shell::new(&mut world);
    let names = |names: &[&str]| Vec::from_iter(names.iter().map(ToString::to_string));
    for (line, change) in [
        ("reload", Change::ReloadChanged),
        ("reload a", Change::reload("a")),
        ("reload a b", Change::ReloadTogether { features: names(&["a", "b"]), fresh: false }),
        ("reload a --fresh", Change::ReloadTogether { features: names(&["a"]), fresh: true }),
        ("enable a", Change::enable("a")),
        ("enable a --cascade", Change::EnableCascade("a".into())),
    ] {
        assert_eq!(shell.execute(&mut world, line), Step::Done);
        assert_eq!(change.to_string(), line);
        assert_eq!((world.take_request(), world.take_request()), (Some(change), None));
    }
    assert_eq!(shell.execute(&mut world, "reload --fresh"), Step::Failed);
}

#[test]
fn a_later_built_in_gives_way_to_a_packs_command_and_a_first_one_does_not() {
    let pack = pack!("old", "", |registrar| {
        registrar.command("describe", "looks round", |_, _, words| Ok(format!("a {}", words.join(" "))))?;
        registrar.command("state", "was always hidden", |_, _, _| Ok("Ohio".to_owned()))
    });
    let mut world = Rig::new(Host::builder().link(pack), "features = ['old']").world;
    let mut shell = Shell::new(&mut world);
    let mut answer = |line: &str| {
        assert_eq!(shell.execute(&mut world, line), Step::Done, "{line}");
        said(&mut shell)
    };
    assert_eq!(answer("describe dark --cave"), "a dark --cave");
    assert!(answer("help describe").ends_with("looks round"));
    assert_eq!(answer("help").lines().filter(|line| line.starts_with("describe")).count(), 1);
    assert!(answer("state").starts_with("world main"));
    answer("disable old");
    assert!(answer("describe").contains("add_abilities"));
}

#[test]
fn a_feature_that_stops_for_another_says_why() {
    let addon = data("addon", "dependencies.jetpack = '1'");
    let mut console =
        playset::Console::new(Rig::new(jetpack().manifest(addon), "features = ['addon']").world);
    console.execute("disable jetpack --cascade");
    let texts = Vec::from_iter(console.drain_reports().iter().map(playset::Report::text));
    assert!(
        texts.iter().any(|text| text.starts_with("feature addon 1.0.0 inactive: it needs `jetpack`")),
        "{texts:?}"
    );
}

#[test]
fn a_game_keeps_each_players_profile_in_its_own_store() {
    use std::sync::{Arc, Mutex};

    use playset::input::ProfileEdit;

    /// `None` is offline.
    #[derive(Clone)]
    struct Cloud(Arc<Mutex<Option<std::collections::BTreeMap<String, String>>>>);

    impl playset::ProfileStore for Cloud {
        fn load(&self, player: &str) -> std::io::Result<Option<String>> {
            Ok(self.0.lock().unwrap().as_ref().ok_or(std::io::ErrorKind::NetworkDown)?.get(player).cloned())
        }

        fn save(&self, player: &str, profile: &str) -> std::io::Result<()> {
            self.0.lock().unwrap().as_mut().unwrap().insert(player.to_owned(), profile.to_owned());
            Ok(())
        }
    }

    let (folder, cloud) = (TempDir::new().unwrap(), Cloud(Arc::new(Mutex::new(Some(Default::default())))));
    let start = || {
        let mut world =
            Rig::new(jetpack().root(folder.path()).profiles(cloud.clone()), "features = ['jetpack']").world;
        let mut follower = Follower::new(&mut world);
        let ann = world.add_named_player("ann", playset::PlayerKind::Local).unwrap();
        assert!(follower.poll(&mut world).is_empty());
        (world, follower, ann)
    };
    let (mut world, mut follower, ann) = start();
    let fly = world.input(ann).unwrap().controls().remove(0);
    assert_eq!((fly.owner, fly.group.as_str()), (Some("jetpack".into()), "Jetpack"));
    follower.edit_profile(&mut world, ann, &ProfileEdit::add(fly.id, Key::J)).unwrap();

    let (mut world, mut follower, ann) = start();
    *cloud.0.lock().unwrap() = None;
    let refusal = follower.edit_profile(&mut world, ann, &ProfileEdit::ResetAll).unwrap_err();
    assert!(refusal.to_string().contains("cannot load the profile of `ann`"));
    let has_j = world
        .players()
        .map(|player| world.input(player).unwrap().controls()[0].keys.contains(&Key::J.into()));
    assert!(has_j.eq([false, true]) && !folder.path().join("bindings.toml").exists());
}
