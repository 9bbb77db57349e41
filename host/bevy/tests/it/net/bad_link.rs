//! The sample game on a dedicated server and two clients, over UDP with 100 ms of delay each way and 5% loss.

use std::collections::{BTreeSet, VecDeque};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use playset::services::Scene;
use playset::{DeviceEvent, Host, Key, Loading, TickRate};
use playset_bevy::appearance::{Appearance, HostAppearances};
use playset_bevy::net::playset_net::Pace;
use playset_bevy::net::*;
use playset_bevy::physics::{CharacterState, PhysicsScene};
use playset_bevy::*;

use crate::assets::add_asset_plugins;
use crate::game::Game;
use crate::physics::add_physics;

/// In frames, so that a slow machine has the same link in the game's time.
const DELAY: u32 = 6;
const SERVER: usize = 0;
const ANN: usize = 1;
const BOB: usize = 2;

/// Stands between the server and one client on loopback.
struct Relay {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    /// Each with the frame in which it arrives, and where.
    flying: VecDeque<(u32, SocketAddr, Vec<u8>)>,
    random: u32,
    /// How many datagrams it has had, and how many it has lost.
    tally: [u32; 2],
}

impl Relay {
    fn new(server: SocketAddr, seed: u32) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        Self { socket, server, client: None, flying: VecDeque::new(), random: seed, tally: [0; 2] }
    }

    fn carry(&mut self, frame: u32) {
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let client = *self.client.get_or_insert(from);
            self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            self.tally[0] += 1;
            if self.random < u32::MAX / 20 {
                self.tally[1] += 1;
            } else {
                let to = if from == client { self.server } else { client };
                self.flying.push_back((frame + DELAY, to, buffer[..length].to_vec()));
            }
        }
        while let Some((_, to, datagram)) = self.flying.pop_front_if(|it| it.0 <= frame) {
            self.socket.send_to(&datagram, to).unwrap();
        }
    }
}

/// The entities of each app, and how many assets it has.
type Holdings = [(BTreeSet<Entity>, [usize; 4]); 3];

struct Match {
    games: [Game; 3],
    relays: Vec<Relay>,
    frame: u32,
    pace: Pace,
}

impl Match {
    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.pace.wait();
            self.frame += 1;
            self.relays.iter_mut().for_each(|relay| relay.carry(self.frame));
            for game in &mut self.games {
                game.step();
                assert_eq!(game.complaints(), [""; 0]);
            }
            self.relays.iter_mut().for_each(|relay| relay.carry(self.frame));
        }
    }

    #[track_caller]
    fn until_all(&mut self, mut holds: impl FnMut(usize, &mut Game) -> bool) {
        let start = Instant::now();
        while !self.games.iter_mut().enumerate().all(|(at, game)| holds(at, game)) {
            let states = self.games.each_ref().map(Game::connection);
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened: {states:?}");
            self.run(1);
        }
    }

    fn holdings(&mut self) -> Holdings {
        self.games.each_mut().map(|game| (game.entities(), assets(game)))
    }

    #[track_caller]
    fn assert_back_to(&mut self, before: &Holdings) {
        let end = self.frame + 600;
        while self.holdings() != *before && self.frame < end {
            self.run(1);
        }
        for (at, ((entities, assets), before)) in self.holdings().into_iter().zip(before).enumerate() {
            let differing = Vec::from_iter(entities.symmetric_difference(&before.0).copied());
            assert_eq!((differing, assets), (vec![], before.1), "in app {at}");
        }
    }

    fn feed(&mut self, at: usize, event: DeviceEvent) {
        let game = &mut self.games[at];
        let player = game.player;
        game.ecs().get_mut::<LocalPlayer>(player).unwrap().feed(event);
    }

    fn hold(&mut self, at: usize, key: Key, frames: u32) {
        self.feed(at, DeviceEvent::Press(key));
        self.run(frames);
        self.feed(at, DeviceEvent::Release(key));
    }

    fn places(&mut self, name: &str) -> [Vec3; 3] {
        self.games.each_mut().map(|game| game.place_of(name))
    }

    /// Where all three have a player, once it is at rest.
    #[track_caller]
    fn settle(&mut self, name: &str) -> Vec3 {
        self.run(45);
        let places = self.places(name);
        assert!(places.iter().all(|place| place.distance(places[SERVER]) < 0.01), "{places:?}");
        places[SERVER]
    }
}

fn game() -> Game {
    let host = Host::builder().service::<dyn Scene, _>(PhysicsScene::default()).appearances();
    let game = Game::with_plugins(host, Loading::Background, |app| {
        add_asset_plugins(app);
        add_physics(app.add_plugins(NetPlugin::default()));
    });
    let mode = std::fs::read_to_string(game.path("experiences/yard.toml")).unwrap();
    let plain = mode.replace(r#", "target_dummies", "hats""#, "");
    std::fs::write(game.path("experiences/yard.toml"), plain).unwrap();
    game
}

/// How many models, meshes, images and sounds there are.
fn assets(game: &mut Game) -> [usize; 4] {
    fn len<A: Asset>(game: &mut Game) -> usize {
        game.ecs().resource::<Assets<A>>().len()
    }
    [len::<WorldAsset>(game), len::<Mesh>(game), len::<Image>(game), len::<AudioSource>(game)]
}

fn health(game: &mut Game, name: &str) -> f64 {
    let pawn = game.pawn_of(name);
    game.get::<Attributes>(pawn).get("Health").unwrap()
}

#[test]
fn two_clients_move_jump_and_shoot_while_a_pack_comes_and_goes_and_nothing_is_left() {
    let games = [game(), game(), game()];
    let mut all = Match { games, relays: Vec::new(), frame: 0, pace: Pace::new(TickRate::new(60)) };
    all.run(2);
    let in_menu = all.holdings();

    all.games[SERVER].queue(Connect::dedicated(Listen::new("127.0.0.1:0").unwrap(), "yard"));
    all.until_all(|at, game| at != SERVER || game.is_in_match());
    for (at, name) in [(ANN, "ann"), (BOB, "bob")] {
        let relay = Relay::new(all.games[SERVER].address().parse().unwrap(), at as u32);
        all.games[at].queue(Connect::join(&relay.socket.local_addr().unwrap().to_string()).name(name));
        all.relays.push(relay);
    }
    all.until_all(|_, game| game.entities_of("Pawn").len() == 2);
    for game in &mut all.games {
        let is_active = |pack| game.playset().is_active(pack);
        assert_eq!(["movement", "dash", "shooter_core", "small_arms"].map(is_active), [true; 4]);
    }

    // Bob walks and dashes: at once on his own machine, and later on the others.
    let start = all.settle("bob");
    all.feed(BOB, DeviceEvent::Press(Key::D));
    all.run(3);
    assert_eq!(all.places("bob").map(|place| place.x > start.x + 0.2), [false, false, true]);
    all.hold(BOB, Key::Space, 21);
    all.feed(BOB, DeviceEvent::Release(Key::D));
    let walked = all.settle("bob").x - start.x;
    assert!((5.5..6.5).contains(&walked), "two metres on foot and four in a dash are not {walked}");

    // Ann jumps, and is never pulled back to the ground by an old state.
    all.hold(ANN, Key::E, 1);
    let mut arcs = [const { Vec::new() }; 3];
    for _ in 0..90 {
        for (arc, place) in arcs.iter_mut().zip(all.places("ann")) {
            arc.push(place.y - start.y);
        }
        all.run(1);
    }
    assert!(arcs[ANN][..50].iter().all(|&height| height > 0.05) && arcs[SERVER][4] < 0.01, "{arcs:?}");
    for arc in &arcs {
        assert!((1.15..1.3).contains(&arc.iter().copied().fold(0.0, f32::max)), "{arc:?}");
    }
    all.settle("ann");
    for game in &mut all.games {
        let ann = game.pawn_of("ann");
        assert!(CharacterState::read(game.ecs(), ann).unwrap().grounded);
    }

    let hatless = all.holdings();
    all.games[SERVER].playset().enable("hats");
    all.until_all(|_, game| game.count::<Appearance>() == 2 && game.count::<Mesh3d>() == 2);
    for (game, (_, before)) in all.games.iter_mut().zip(&hatless) {
        assert_eq!(assets(game), before.map(|count| count + 1));
    }

    // Ann shoots bob, and he shoots back.
    for (shooter, own, other) in [(ANN, "ann", "bob"), (BOB, "bob", "ann")] {
        let full = health(&mut all.games[SERVER], other);
        let offset = all.places(other)[shooter] - all.places(own)[shooter];
        all.feed(shooter, DeviceEvent::Axis(Key::Pointer, [offset.x, -offset.z]));
        all.hold(shooter, Key::MouseLeft, 3);
        all.until_all(|_, game| health(game, other) < full);
    }

    all.games[SERVER].playset().disable("hats");
    all.assert_back_to(&hatless);
    for game in &mut all.games {
        assert_eq!((game.count::<Appearance>(), game.is_in_match()), (0, true));
    }

    // The match ends with the pack in it.
    all.games[SERVER].playset().enable("hats");
    all.until_all(|_, game| game.count::<Mesh3d>() == 2);
    all.games.iter_mut().for_each(|game| game.queue(Disconnect));
    all.assert_back_to(&in_menu);
    for Relay { tally: [carried, lost], .. } in all.relays {
        assert!((3..=7).contains(&(100 * lost / carried)), "{lost} of {carried} were lost");
    }
}
