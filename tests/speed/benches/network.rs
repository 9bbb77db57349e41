//! What a server costs: `cargo bench -p playset-speed --bench network [-- CLIENTS…]`.

use std::time::{Duration, Instant};

use playset::services::vector;
use playset::{Change, DeviceEvent, EventKind, Host, Key, Loading, Role, World, WorldConfig};
use playset_arena::Arena;
use playset_net::{Access, Client, Server, ServerConfig, SimulatedLink, Status, UdpClient, UdpServer};

/// Elimination with no bots and no end.
const MODE: &str = r#"
    pawn = "Pawn.Hero"
    action_sets = ["hero"]
    features = { small_arms = "1", elimination = { version = "1", settings = { score_limit = 100000 } } }
"#;
const WARM_UP: u32 = 5 * 60;
const TICKS: u32 = 20 * 60;
/// With more clients than this a run is a fifth as long, since their worlds take far longer than the server.
const CROWD: u32 = 64;

struct Fighter {
    world: World,
    client: Client,
}

fn world(host: &Host, role: Role) -> World {
    host.world(WorldConfig::default().role(role).loading(Loading::Blocking))
}

fn start(host: &Host, clients: u32, view_distance: Option<f32>) -> (World, Server, Vec<Fighter>) {
    let mut here = world(host, Role::DedicatedServer);
    here.apply(Change::switch("brawl")).unwrap_or_else(|faults| panic!("{faults}"));
    let mut config = ServerConfig::default();
    (config.max_clients, config.view_distance) = (clients as usize, view_distance);
    let server = Server::new(&mut here, config).expect("it is a server's world");
    let fighters =
        (0..clients).map(|_| Fighter { world: world(host, Role::Client), client: Client::new(None) });
    (here, server, fighters.collect())
}

impl Fighter {
    /// Never stands still, aims at the nearest enemy, holds the trigger, and dashes every two seconds.
    fn fight(&mut self, number: u32) {
        self.client.tick(&mut self.world);
        let world = &mut self.world;
        world.drain_events();
        let (Some(player), Some(arena)) = (world.players().next(), world.state::<Arena>()) else { return };
        let Some(pawn) = world.pawn(player) else { return };
        let (here, red, time) = (arena.position(pawn), "Team.Red".into(), world.ticks() as u32 + number * 17);
        let is_red = |actor| world.abilities().has_tag(actor, red);
        let enemies =
            world.players().filter_map(|it| world.pawn(it)).filter(|&it| is_red(it) != is_red(pawn));
        let offsets = enemies.map(|enemy| vector::sub(arena.position(enemy), here));
        let aim =
            offsets.min_by(|a, b| vector::length(*a).total_cmp(&vector::length(*b))).unwrap_or([1.0; 3]);
        let way = vector::turn(vector::normalize(aim).unwrap_or(aim), (time as f32 / 50.0).sin() * 1.8);
        let dash = if time.is_multiple_of(120) { DeviceEvent::Press } else { DeviceEvent::Release };
        let sticks = [(Key::Pointer, aim), (Key::LeftStick, way)]
            .map(|(key, to)| DeviceEvent::Axis(key, [to[0], to[1]]));
        world.feed(player, sticks.into_iter().chain([DeviceEvent::Press(Key::MouseLeft), dash(Key::Space)]));
    }
}

/// Times the server's work, and counts the shots and kills in it.
#[derive(Default)]
struct Tally {
    times: Vec<Duration>,
    shots: u32,
    kills: u32,
}

impl Tally {
    fn measure(&mut self, is_first: bool, world: &mut World, work: impl FnOnce(&mut World)) {
        if is_first {
            *self = Self::default();
        }
        let start = Instant::now();
        work(world);
        for event in world.drain_events() {
            if let EventKind::Pack { name, fields, .. } = event.kind {
                self.shots += u32::from(fields.contains_key("seed"));
                self.kills += u32::from(name == "kill");
            }
        }
        self.times.push(start.elapsed());
    }

    fn summary(mut self, fighters: &[Fighter]) -> String {
        assert!(fighters.iter().all(|it| *it.client.status() == Status::Playing), "a client was dropped");
        // Only every other tick sends an update, so the median of all lies between two kinds of tick.
        let mut pairs = Vec::from_iter(self.times.chunks_exact(2).map(|pair| pair[0].max(pair[1])));
        pairs.sort();
        self.times.sort();
        let [median, high] = [50, 99].map(|percent| self.times[self.times.len() * percent / 100]);
        let pawns = |it: &Fighter| it.world.players().filter_map(|player| it.world.pawn(player)).count();
        format!(
            "tick median {median:.2?}, with an update {:.2?}, 99th percentile {high:.2?}; {} shots, {} kills, {} pawns in view",
            pairs[pairs.len() / 2],
            self.shots,
            self.kills,
            fighters.iter().map(pawns).sum::<usize>() / fighters.len(),
        )
    }
}

fn simulated(host: &Host, clients: u32) {
    let (mut here, mut server, mut fighters) = start(host, clients, None);
    let (latency, jitter) = (Duration::from_millis(50), Duration::from_millis(25));
    let connect =
        |seed: u32| SimulatedLink::connect(&mut server, seed.into()).latency(latency, jitter).loss(0.05);
    let mut links = Vec::from_iter((0..clients).map(connect));
    let total = |links: &[SimulatedLink]| {
        links.iter().map(SimulatedLink::bytes).fold([0; 2], |sum, it| [sum[0] + it.0, sum[1] + it.1])
    };
    let (mut tally, mut before) = (Tally::default(), [0; 2]);
    for tick in 0..WARM_UP + TICKS {
        if tick == WARM_UP {
            before = total(&links);
        }
        tally.measure(tick == WARM_UP, &mut here, |world| server.tick(world));
        for (number, (fighter, link)) in (0..).zip(fighters.iter_mut().zip(&mut links)) {
            fighter.fight(number);
            link.carry(&mut server, &mut fighter.client);
        }
    }
    let [up, down] = [0, 1]
        .map(|way| (total(&links)[way] - before[way]) as f64 / f64::from(clients * TICKS / 60) / 1000.0);
    println!(
        "{clients} clients, simulated link: {}; a client gets {down:.1} KB/s and sends {up:.1}",
        tally.summary(&fighters)
    );
}

/// With the server's system calls and encryption inside its tick. It runs in real time, unless the clients, which
/// share its thread, take longer.
fn loopback(host: &Host, clients: u32, view_distance: Option<f32>) {
    let (mut here, mut server, mut fighters) = start(host, clients, view_distance);
    let mut udp =
        UdpServer::bind(&server, ([127, 0, 0, 1], 0).into(), Access::Open).expect("loopback is there");
    let mut ends = Vec::from_iter(
        (0..clients).map(|_| UdpClient::connect(udp.address(), None).expect("a socket is free")),
    );
    let (mut tally, begun) = (Tally::default(), Instant::now());
    let [warm_up, ticks] = [WARM_UP, TICKS].map(|ticks| if clients > CROWD { ticks / 5 } else { ticks });
    for tick in 0..warm_up + ticks {
        tally.measure(tick == warm_up, &mut here, |world| {
            udp.receive(&mut server);
            server.tick(world);
            udp.send(&mut server);
        });
        for (number, (fighter, end)) in (0..).zip(fighters.iter_mut().zip(&mut ends)) {
            end.receive(&mut fighter.client);
            fighter.fight(number);
            end.send(&mut fighter.client);
        }
        std::thread::sleep((Duration::from_secs(1) * tick / 60).saturating_sub(begun.elapsed()));
    }
    let view = view_distance.map_or(String::new(), |metres| format!(", view distance {metres} m"));
    println!("{clients} clients, UDP on loopback{view}: {}", tally.summary(&fighters));
}

fn main() {
    let host =
        playset_speed::linked_sample_game().experience("brawl", MODE).build().expect("the sample game loads");
    let chosen = Vec::from_iter(std::env::args().filter_map(|argument| argument.parse::<u32>().ok()));
    for clients in [16, 64, 256].into_iter().filter(|clients| chosen.is_empty() || chosen.contains(clients)) {
        if clients <= CROWD {
            simulated(&host, clients);
        }
        loopback(&host, clients, (clients > CROWD).then_some(8.0));
    }
}
