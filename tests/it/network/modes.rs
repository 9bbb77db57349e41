//! Agreement on packs, and changes of mode.

use std::time::Duration;

use playset::{Change, Host, Key, Override, Role};
use playset_net::{Client, Server, ServerConfig, SimulatedLink, Status};

use super::rig::{ARENA, EXTRA, Guest, KIT, Machine, Match, bad, data_game, slow};

#[test]
fn a_client_that_differs_is_refused_with_the_difference() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    for (manifest, difference) in [
        (KIT.replace("Mana = 30", "Mana = 1"), "`kit` 1.0.0 differs from the server's in its manifest"),
        (KIT.replace("1.0.0", "1.1.0"), "the server runs `kit` 1.0.0, and the client has 1.1.0"),
        (EXTRA.to_owned(), "the server runs `kit` 1.0.0, and the client does not have it"),
    ] {
        let end = game.knock(&data_game(&[&manifest]), "ann", bad).end();
        assert!(end.contains(difference) && game.machine.complaints().contains(difference), "{end}");
    }
    assert_eq!(game.machine.world.players().count(), 0);
}

#[test]
fn assets_and_source_count_but_line_ends_do_not() {
    let folders = Vec::from_iter([("a\nb", '0'), ("a\r\nb", '0'), ("a", '1')].map(|(asset, digit)| {
        let folder = tempfile::tempdir().unwrap();
        let digest = format!("blake3 = '{}'", digit.to_string().repeat(64));
        for (file, text) in
            [("feature.toml", KIT), ("assets/notes.txt", asset), ("source-digest.toml", &digest)]
        {
            playset_catalog::write_atomically(folder.path().join("features/kit").join(file), text).unwrap();
        }
        folder
    }));
    let host = |at: usize| {
        Host::builder().root(folders[at].path()).experience("main", "features = ['kit']").build().unwrap()
    };
    let mut game = Match::new(&host(0), "main");
    assert_eq!(*game.knock(&host(1), "ann", slow).client.status(), Status::Playing);
    assert!(game.knock(&host(2), "bob", slow).end().contains("in its assets and source"));
}

#[test]
fn the_experience_and_its_settings_are_the_servers() {
    let tuned = KIT
        .replace("Mana = 100", "Mana = '$settings.mana'")
        .replace("input_actions.Cast", "settings.mana = 100\ninput_actions.Cast");
    let mode = "pawn = 'Pawn'\nfeatures.kit = { version = '1', settings = { mana = 40 } }";
    let mut game =
        Match::new(&Host::builder().manifest(&tuned).experience("private", mode).build().unwrap(), "private");
    let guest = game.knock(&data_game(&[&tuned]), "ann", slow);
    assert_eq!(guest.world.features().next().unwrap().settings["mana"], 40);
    game.assert_converged();
}

#[test]
fn a_change_fails_naming_the_client_that_cannot_follow_unless_it_is_forced() {
    let mut game = Match::new(&data_game(&[KIT, EXTRA]), "main");
    game.join("ann", bad).knock(&data_game(&[KIT]), "bob", bad);
    let complaints = game.change(Change::enable("extra")).machine.complaints();
    assert!(
        complaints.contains("client `bob` cannot follow: the server runs `extra`")
            && !complaints.contains("`ann`")
    );
    game.machine.events.clear();
    game.assert_converged();
    assert_eq!([game.machine.features(), game.guests[0].features()], [["kit"]; 2]);

    game.machine.world.request_forced(Change::enable("extra"));
    game.run(90);
    assert_eq!([game.machine.features(), game.guests[0].features()], [["extra", "kit"]; 2]);
    assert!(game.guests[1].end().contains("cannot follow `enable extra`"));
}

#[test]
fn a_client_that_does_not_answer_holds_up_a_change_only_so_long() {
    let mut config = ServerConfig::default();
    config.prepare_timeout = Duration::from_secs(1);
    let mut game = Match::with(&data_game(&[KIT, EXTRA]), "main", config);
    game.join("ann", slow).guests[0].pace = 0;
    assert!(
        game.change(Change::enable("extra"))
            .machine
            .complaints()
            .contains("`ann` cannot follow: it did not answer")
    );
    game.guests[0].pace = 1;
    assert_eq!(game.change(Change::enable("extra")).guests[0].features(), ["extra", "kit"]);
}

#[test]
fn blocks_and_pins_reach_every_client() {
    let newer = KIT.replace("1.0.0", "2.0.0");
    let (host, other) = (data_game(&[KIT, &newer]), data_game(&[KIT, &newer]));
    let mut game = Match::new(&host, "main");
    game.knock(&other, "ann", bad);
    for (step, versions) in [
        (Override::Pin("kit@1.0.0".into()), vec!["1.0.0"]),
        (Override::Block("kit".into()), vec![]),
        (Override::Unblock("kit".into()), vec!["1.0.0"]),
    ] {
        host.set_overrides(step.applied(&host).unwrap()).unwrap();
        let world = &game.change(Change::Refresh).guests[0].world;
        assert_eq!(
            Vec::from_iter(world.features().map(|feature| feature.pack.version.to_string())),
            versions
        );
    }
    assert_eq!(game.guests[0].attribute("player", "Mana"), 100.0);
}

#[test]
fn one_sided_packs_and_actions_run_on_their_side_alone() {
    let on_server = KIT.replace("version =", "side = 'server'\nversion =");
    let paint = |name: &str, side: &str| {
        format!("[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.{name} = 1\n{side}\n")
    };
    let skin = format!("name = 'skin'\nversion = '1.0.0'\nside = 'client'\n{}", paint("Skin", ""));
    let mode = format!("pawn = 'Pawn'\nfeatures = ['kit', 'skin']\n{}", paint("Glow", "side = 'client'"));
    let host = Host::builder().manifest(on_server).manifest(&skin).experience("main", mode).build().unwrap();
    let mut game = Match::new(&host, "main");
    game.knock(&data_game(&[&skin]), "ann", slow).press(Key::Q);
    game.knock(&data_game(&[]), "bob", slow);

    let components = |world: &mut playset::World, name: &str| {
        Vec::from_iter(world.snapshot().actors[name].components.keys().map(|name| name.as_str()))
    };
    assert_eq!(
        (game.machine.features(), game.guests[0].features()),
        (vec!["kit".into()], vec!["skin".into()])
    );
    assert_eq!(components(&mut game.machine.world, "ann"), [""; 0]);
    assert_eq!(components(&mut game.guests[0].world, "player"), ["Glow", "Skin"]);
    assert_eq!(components(&mut game.guests[1].world, "player"), ["Glow"]);
    assert_eq!([game.machine.attribute("ann", "Mana"), game.guests[1].attribute("ann", "Mana")], [70.0; 2]);
}

#[test]
fn a_client_cannot_change_the_mode() {
    let mut game = Match::new(&data_game(&[KIT, EXTRA]), "main");
    game.join("ann", slow).guests[0].world.enable("extra");
    assert_eq!([game.run(60).machine.features(), game.guests[0].features()], [["kit"]; 2]);
}

#[test]
fn what_the_server_commits_by_itself_reaches_its_clients() {
    let mut game = Match::new(&data_game(&[KIT, EXTRA]), "main");
    game.join("ann", bad).machine.world.apply(Change::disable("kit")).unwrap();
    game.run(90).assert_converged();
    assert!(game.guests[0].features().is_empty());
}

#[test]
fn a_dedicated_server_plays_the_next_round_by_itself() {
    let mut game = Match::new(&ARENA, "elimination");
    game.change(Change::disable("bots")).join("ann", slow).join("bob", slow);
    let (ann, bob) = (game.machine.actor("ann"), game.machine.actor("bob"));
    for _ in 0..25 {
        game.machine
            .world
            .edit(|cx| cx.send_event(playset::sdk::GameplayEvent::new(bob, "Event.Kill").by(ann)))
            .unwrap();
    }
    let guest = &game.run(400).guests[0];
    assert_eq!((guest.count("round", "finished"), guest.count("round", "started")), (1, 1));
    assert!(guest.world.is_active("elimination") && guest.slot("menu").is_empty());
}

#[test]
fn a_full_server_says_so() {
    let mut config = ServerConfig::default();
    config.max_clients = 1;
    let host = data_game(&[KIT]);
    let mut game = Match::with(&host, "main", config);
    assert!(game.join("ann", slow).knock(&host, "bob", slow).end().contains("the server is full"));
    assert!(game.machine.complaints().contains("a client was dropped: the server is full"));
}

#[test]
fn a_client_joins_a_server_that_commits_more_often_than_it_can_answer() {
    let host = data_game(&[KIT, EXTRA]);
    let mut game = Match::new(&host, "main");
    let link =
        SimulatedLink::connect(&mut game.server, 1).latency(Duration::from_millis(150), Duration::ZERO);
    game.guests.push(Guest {
        machine: Machine::new(&host, Role::Client),
        client: Client::new(None),
        link,
        pace: 1,
    });
    for change in [Change::enable("extra"), Change::disable("extra")].iter().cycle().take(19) {
        game.run(5).machine.world.apply(change.clone()).unwrap();
    }
    assert_eq!(*game.guests[0].client.status(), Status::Playing);
    game.run(30).assert_converged();
    assert_eq!(game.guests[0].features(), ["extra", "kit"]);
}

#[test]
fn a_silent_client_holds_up_a_block_for_only_a_second_and_follows_if_it_comes_back() {
    let host = data_game(&[KIT]);
    let mut game = Match::new(&host, "main");
    game.knock(&data_game(&[KIT]), "ann", slow).pace = 0;
    host.set_overrides(Override::Block("kit".into()).applied(&host).unwrap()).unwrap();
    assert!(game.change(Change::Refresh).machine.features().is_empty());
    game.guests[0].pace = 1;
    let guest = &game.run(30).guests[0];
    assert_eq!((guest.client.status(), guest.features()), (&Status::Playing, vec![]));
}

#[test]
#[cfg(unix)]
fn links_that_loop_among_a_packs_assets_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let kit = folder.path().join("features/kit");
    playset_catalog::write_atomically(kit.join("feature.toml"), KIT).unwrap();
    std::fs::create_dir(kit.join("assets")).unwrap();
    for link in ["assets/a", "assets/b"] {
        std::os::unix::fs::symlink(".", kit.join(link)).unwrap();
    }
    let host = Host::builder().root(folder.path()).experience("main", "features = ['kit']").build().unwrap();
    let mut world = Machine::new(&host, Role::DedicatedServer).world;
    world.apply(Change::switch("main")).unwrap();
    let refusal = Server::new(&mut world, ServerConfig::default()).unwrap_err().to_string();
    assert!(refusal.contains("the assets of `kit`") && refusal.contains("assets/a"), "{refusal}");
}
