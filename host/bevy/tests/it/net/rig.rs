//! Apps that are ticked in step, and a transport of the game's own between them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemIdMarker;
use bevy_math::Vec3;
use bevy_time::TimeUpdateStrategy;
use bevy_transform::components::Transform;
use playset::services::Scene;
use playset::{Host, Loading};
use playset_bevy::net::playset_net::{Client, Peer, Server};
use playset_bevy::net::*;
use playset_bevy::*;

use crate::game::Game;

impl Game {
    /// With the network and a plain scene, in no mode.
    pub fn online(set_up: impl FnOnce(&mut App)) -> Self {
        let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up());
        Self::with_plugins(host, Loading::Blocking, |app| set_up(app.add_plugins(NetPlugin::default())))
    }

    /// One frame with one fixed step, in which the world may be replaced.
    pub fn step(&mut self) {
        self.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        self.app.update();
    }

    pub fn queue(&mut self, command: impl Command<Out = ()>) {
        self.ecs().commands().queue(command);
        self.ecs().flush();
    }

    pub fn connection(&self) -> &Connection {
        self.app.world().resource()
    }

    pub fn is_in_match(&self) -> bool {
        matches!(self.connection(), Connection::Playing | Connection::Serving { .. })
    }

    /// The errors and warnings so far, apart from that this machine is busy.
    pub fn complaints(&mut self) -> Vec<String> {
        self.faults().into_iter().filter(|fault| !fault.contains("did not tick")).collect()
    }

    pub fn address(&self) -> String {
        let Connection::Serving { address, .. } = self.connection() else {
            panic!("{:?}", self.connection())
        };
        address.unwrap().to_string()
    }

    pub fn end(&self) -> String {
        let Connection::Ended(reasons) = self.connection() else { panic!("{:?}", self.connection()) };
        reasons.to_string()
    }

    pub fn players(&mut self) -> Vec<String> {
        let mut players = self.ecs().query::<&NetPlayer>();
        let mut names = Vec::from_iter(players.iter(self.ecs()).map(|player| player.name.clone()));
        names.sort();
        names
    }

    pub fn player_named(&mut self, name: &str) -> Entity {
        let mut players = self.ecs().query::<(Entity, &NetPlayer)>();
        players.iter(self.ecs()).find(|(_, player)| player.name == name).unwrap().0
    }

    pub fn pawn_of(&mut self, name: &str) -> Entity {
        let player = self.player_named(name);
        self.playset().pawn(player).unwrap()
    }

    pub fn place_of(&mut self, name: &str) -> Vec3 {
        let pawn = self.pawn_of(name);
        self.get::<Transform>(pawn).translation
    }

    /// All but those in which Bevy keeps a resource, or a system that it has run.
    pub fn entities(&mut self) -> BTreeSet<Entity> {
        self.ecs()
            .query_filtered::<Entity, (Allow<Disabled>, Without<IsResource>, Without<SystemIdMarker>)>()
            .iter(self.ecs())
            .collect()
    }
}

pub fn run(games: &mut [Game], frames: u32) {
    for _ in 0..frames {
        games.iter_mut().for_each(Game::step);
    }
}

/// In real time, as UDP needs it.
#[track_caller]
pub fn until(games: &mut [Game], mut done: impl FnMut(&mut [Game]) -> bool) {
    let start = Instant::now();
    while !done(games) {
        let states = Vec::from_iter(games.iter().map(Game::connection));
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened: {states:?}");
        std::thread::sleep(Duration::from_millis(8));
        run(games, 1);
    }
}

/// One direction of a connection, which takes three frames.
#[derive(Default)]
struct Lane(VecDeque<Vec<Vec<u8>>>);

impl Lane {
    fn take(&mut self) -> Vec<Vec<u8>> {
        if self.0.len() >= 3 { self.0.pop_front().unwrap() } else { Vec::new() }
    }
}

#[derive(Default)]
struct Pipe {
    peer: Option<Peer>,
    up: Lane,
    down: Lane,
}

/// A transport in memory.
#[derive(Clone, Default)]
pub struct Hub(Arc<Mutex<Vec<Pipe>>>);

struct Plug(Hub, usize);

impl Hub {
    pub fn dedicated(&self, experience: &str) -> Connect {
        Connect::dedicated_over(self.clone(), ServerConfig::default(), experience)
    }

    pub fn join(&self, name: &str) -> Connect {
        let mut pipes = self.0.lock().unwrap();
        pipes.push(Pipe::default());
        Connect::join_over(Plug(self.clone(), pipes.len() - 1)).name(name)
    }
}

impl ServerTransport for Hub {
    fn receive(&mut self, server: &mut Server) {
        for pipe in self.0.lock().unwrap().iter_mut() {
            let peer = *pipe.peer.get_or_insert_with(|| server.connect());
            pipe.up.take().iter().for_each(|bytes| server.receive(peer, bytes));
        }
    }

    fn send(&mut self, server: &mut Server) {
        for pipe in self.0.lock().unwrap().iter_mut() {
            let packets = pipe.peer.into_iter().flat_map(|peer| server.take_packets(peer));
            pipe.down.0.push_back(packets.map(|packet| packet.bytes).collect());
        }
    }
}

impl ClientTransport for Plug {
    fn receive(&mut self, client: &mut Client) {
        self.0.0.lock().unwrap()[self.1].down.take().iter().for_each(|bytes| client.receive(bytes));
    }

    fn send(&mut self, client: &mut Client) {
        let packets = client.take_packets().into_iter().map(|packet| packet.bytes).collect();
        self.0.0.lock().unwrap()[self.1].up.0.push_back(packets);
    }
}

/// Makes the first app a dedicated server of the mode `hero`, and the others ann and bob.
pub fn start(games: &mut [Game]) -> Hub {
    let hub = Hub::default();
    games[0].queue(hub.dedicated("hero"));
    for (game, name) in games[1..].iter_mut().zip(["ann", "bob"]) {
        game.queue(hub.join(name));
    }
    run(games, 40);
    for game in games {
        assert!(game.is_in_match(), "{:?}", game.connection());
        assert_eq!(game.complaints(), [""; 0]);
    }
    hub
}
