use std::net::UdpSocket;
use std::time::Duration;

use bevy_input::keyboard::KeyCode;
use bevy_time::{Fixed, Time, Virtual};
use playset::{Change, LoadState, PlayerKind, Role, WorldConfig};
use playset_bevy::net::playset_net::{Network, Refusal, RefusalKind};
use playset_bevy::net::*;
use playset_bevy::*;

use super::rig::{Hub, run, start, until};
use crate::game::Game;

fn any_port() -> Listen {
    Listen::new("127.0.0.1:0").unwrap()
}

/// In its menu, which is the mode `empty`.
fn game() -> Game {
    let mut game = Game::online(|_| {});
    game.change(Change::switch("empty"));
    game
}

fn role(game: &mut Game) -> Role {
    game.ecs().resource::<WorldRole>().get()
}

#[track_caller]
fn assert_in_menu(game: &mut Game) {
    assert_eq!((role(game), game.playset().experience()), (Role::Standalone, Some("empty".into())));
    assert_eq!((game.players(), game.entities_of("Pawn")), (vec!["player".to_owned()], vec![]));
}

#[test]
fn one_app_goes_from_its_menu_into_a_match_out_and_into_another() {
    let mut games = [game(), game()];
    let before = games.each_mut().map(Game::entities);
    for (host, guest) in [(0, 1), (1, 0)] {
        games[host].queue(Connect::listen(any_port(), "hero"));
        until(&mut games, |games| games[host].is_in_match());
        let address = games[host].address();
        games[guest].queue(Connect::join(&address).name("ann"));
        games[guest].step();
        assert_eq!(*games[guest].connection(), Connection::Connecting);
        until(&mut games, |games| games[guest].is_in_match());

        assert_eq!([role(&mut games[host]), role(&mut games[guest])], [Role::ListenServer, Role::Client]);
        assert_eq!(games.each_mut().map(Game::players), [["ann", "player"]; 2]);
        let mut kind_and_role = |at: usize, name| {
            let (player, pawn) = (games[at].player_named(name), games[at].pawn_of(name));
            (games[at].get::<NetPlayer>(player).kind, *games[at].get::<NetRole>(pawn))
        };
        assert_eq!(kind_and_role(host, "ann"), (PlayerKind::Remote, NetRole::Authority));
        assert_eq!(kind_and_role(guest, "ann"), (PlayerKind::Local, NetRole::Predicted));
        assert_eq!(kind_and_role(guest, "player"), (PlayerKind::Remote, NetRole::Simulated));

        games.iter_mut().for_each(|game| game.key(KeyCode::KeyD, true));
        until(&mut games, |games| {
            games[host].place_of("ann").x > 1.0 && games[guest].place_of("player").x > 1.0
        });
        games.iter_mut().for_each(|game| game.key(KeyCode::KeyD, false));

        if host == 0 {
            games[guest].queue(Disconnect);
            until(&mut games, |games| games[host].players() == ["player"]);
        }
        games[host].queue(Disconnect);
        until(&mut games, |games| !games.iter().any(Game::is_in_match));
        run(&mut games, 2);
        games.iter_mut().for_each(assert_in_menu);
        assert_eq!(games.each_mut().map(Game::entities), before);
    }
    assert_eq!(*games[1].connection(), Connection::Offline);
    assert!(games[0].end().contains("the server is shutting down"));
}

#[test]
fn a_client_goes_straight_to_another_server_and_takes_over_its_tick_rate() {
    let mut games = [game(), game()];
    start(&mut games);
    let config = WorldConfig::default().role(Role::DedicatedServer).tick_rate(30);
    let mut world = games[0].world().host().world(config);
    world.apply(Change::switch("empty")).unwrap();
    let key = PrivateKey::generate();
    let mut other = Network::serve(&mut world, any_port().key(key.clone())).unwrap();
    let address = other.address().unwrap();
    let token = key.issue(address, Duration::from_secs(300)).unwrap();

    games[1].queue(Connect::join(&address.to_string()).name("cid").token(token));
    until(&mut games[1..], |games| {
        other.tick(&mut world);
        games[0].players() == ["cid"] && games[0].is_in_match()
    });
    let hertz =
        |game: &mut Game| game.ecs().resource::<Time<Fixed>>().timestep().as_secs_f64().recip().round();
    assert_eq!(hertz(&mut games[1]), 30.0);

    games[1].queue(Disconnect);
    run(&mut games[1..], 2);
    assert_in_menu(&mut games[1]);
    assert_eq!(hertz(&mut games[1]), 60.0);
}

#[test]
fn a_match_that_cannot_be_had_leaves_the_app_in_its_menu_with_the_reason() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = Listen::new(&taken.local_addr().unwrap().to_string()).unwrap();
    let mut games = [game()];
    for (connect, reason) in [
        (Connect::listen(taken, "hero"), "cannot listen on 127.0.0.1"),
        (Connect::dedicated(Listen::new("0.0.0.0:0").unwrap(), "hero"), "so anybody could join"),
        (Connect::listen(any_port(), "heor"), "`heor`"),
        (Connect::join("no port"), "`no port` is not an address"),
    ] {
        games[0].queue(connect);
        run(&mut games, 6);
        assert!(games[0].end().contains(reason), "{}", games[0].end());
        assert_in_menu(&mut games[0]);
    }
}

#[test]
fn a_switch_beside_a_disconnect_says_where_to_go() {
    let mut games = [game(), game()];
    start(&mut games);
    games[1].queue(Disconnect);
    games[1].playset().switch("hero");
    run(&mut games, 2);
    assert_eq!(
        (role(&mut games[1]), games[1].playset().experience()),
        (Role::Standalone, Some("hero".into()))
    );
}

#[test]
fn a_dedicated_server_has_no_player_of_its_own_and_can_drop_one() {
    let mut games = [game(), game(), game()];
    start(&mut games);
    assert_eq!(games.each_mut().map(Game::players), [["ann", "bob"]; 3]);
    let bob = games[0].player_named("bob");
    games[0].ecs().despawn(bob);
    run(&mut games, 20);
    assert_eq!((games[1].players(), games[1].entities_of("Pawn").len()), (vec!["ann".to_owned()], 1));
    assert!(games[2].end().contains("the server removed its player"));
    assert_in_menu(&mut games[2]);
}

#[test]
fn both_sides_show_a_switch_as_loading_until_it_is_committed() {
    let mut games = [game(), game()];
    start(&mut games);
    games[0].playset().switch("empty");
    let mut was_loading = [false; 2];
    for _ in 0..20 {
        run(&mut games, 1);
        for (game, was_loading) in games.iter_mut().zip(&mut was_loading) {
            let playset = game.playset();
            *was_loading |= playset.is_loading() && playset.progress().is_some();
            assert!(!playset.is_loading() || playset.load_state() != Some(LoadState::Loaded));
        }
    }
    assert_eq!(was_loading, [true; 2]);
    for game in &mut games {
        assert_eq!((game.playset().is_loading(), game.playset().experience()), (false, Some("empty".into())));
    }
}

#[test]
fn a_local_player_can_come_after_the_client_has_joined() {
    let mut games = [game(), game()];
    let early = games[1].player;
    games[1].ecs().despawn(early);
    start(&mut games);
    games[1].player = games[1].ecs().spawn(LocalPlayer::default()).id();
    games[1].key(KeyCode::KeyD, true);
    run(&mut games, 30);
    assert_eq!((games[1].players(), games[1].player_named("ann")), (vec!["ann".to_owned()], games[1].player));
    assert!(games[0].place_of("ann").x > 1.0);
}

#[test]
fn an_entity_that_a_client_despawns_comes_back_as_the_server_has_it() {
    let mut games = [game(), game(), game()];
    start(&mut games);
    games[2].key(KeyCode::KeyD, true);
    run(&mut games, 20);
    games[2].key(KeyCode::KeyD, false);
    run(&mut games, 30);
    let bob = games[1].pawn_of("bob");
    games[1].ecs().despawn(bob);
    run(&mut games, 2);
    let bob = games[1].pawn_of("bob");
    let place = games[0].place_of("bob");
    games[1].assert_at(bob, place.into());
    assert_eq!(games[1].get::<Attributes>(bob).get("Speed"), Some(5.0));
}

#[test]
fn a_pause_menu_does_not_stop_a_match() {
    let (mut games, hub) = ([game(), game()], Hub::default());
    games[0].queue(Connect::listen_over(hub.clone(), ServerConfig::default(), "hero"));
    run(&mut games, 5);
    games[0].ecs().resource_mut::<Time<Virtual>>().pause();
    games[1].queue(hub.join("ann"));
    run(&mut games, 40);
    assert_eq!(games[1].players(), ["ann", "player"]);
}

#[test]
fn a_client_waits_for_a_server_that_keeps_its_seat_and_hears_why_it_is_sent_away() {
    let (mut games, hub, mut config) = ([game(), game()], Hub::default(), ServerConfig::default());
    (config.keep_seat, config.client_timeout) = (Duration::from_secs(60), Duration::from_millis(500));
    games[0].queue(Connect::dedicated_over(hub.clone(), config, "hero"));
    games[1].queue(hub.join("ann"));
    run(&mut games, 40);
    run(&mut games[1..], 50);
    assert_eq!(*games[1].connection(), Connection::Reconnecting);
    run(&mut games, 10);
    assert_eq!(*games[1].connection(), Connection::Playing);

    let ban = Refusal::new(RefusalKind::Banned, "until Friday");
    let server = games[0].ecs().resource_mut::<PlaysetNetwork>().into_inner().get().server_mut().unwrap();
    let peer = server.clients().next().unwrap().peer;
    server.refuse(peer, ban.clone());
    run(&mut games, 10);
    assert_eq!(games[1].ecs().get_resource(), Some(&Refused(ban)));
    assert_in_menu(&mut games[1]);
}
