//! What a server costs: `cargo bench -p playset-speed --bench network [-- CLIENTS… download]`.

use std::time::{Duration, Instant};
use std::{fs, thread};

use playset::services::vector;
use playset::{Change, DeviceEvent, EventKind, Host, HostBuilder, Key, Loading, Role, World, WorldConfig};
use playset_arena::Arena;
use playset_net::{Access, Client, Server, ServerConfig, SimulatedLink, Status, UdpClient, UdpServer};
use playset_packaging::{Downloads, Sharing};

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

fn start(host: &Host, loading: Loading, config: ServerConfig) -> (World, Server) {
    let mut here = world(host, Role::DedicatedServer);
    here.apply(Change::switch("brawl")).unwrap_or_else(|faults| panic!("{faults}"));
    here.set_loading(loading);
    let server = Server::new(&mut here, config).expect("it is a server's world");
    (here, server)
}

impl Fighter {
    fn new(host: &Host) -> Self {
        Self { world: world(host, Role::Client), client: Client::new(None) }
    }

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
    fn measure(&mut self, world: &mut World, work: impl FnOnce(&mut World)) {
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
        let mean = self.times.iter().sum::<Duration>() / self.times.len() as u32;
        let pawns = |it: &Fighter| it.world.players().filter_map(|player| it.world.pawn(player)).count();
        format!(
            "tick median {median:.2?}, mean {mean:.2?}, with an update {:.2?}, 99th percentile {high:.2?}, longest {:.2?}; \
             {} shots, {} kills, {} pawns in view",
            pairs[pairs.len() / 2],
            self.times[self.times.len() - 1],
            self.shots,
            self.kills,
            fighters.iter().map(pawns).sum::<usize>() / fighters.len(),
        )
    }
}

fn simulated(host: &Host, clients: u32) {
    let (mut here, mut server) = start(host, Loading::Blocking, ServerConfig::default());
    let mut fighters = Vec::from_iter((0..clients).map(|_| Fighter::new(host)));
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
            (tally, before) = (Tally::default(), total(&links));
        }
        tally.measure(&mut here, |world| server.tick(world));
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

/// A match over UDP, with the server's system calls and encryption inside its tick.
struct Loopback {
    here: World,
    server: Server,
    udp: UdpServer,
    fighters: Vec<Fighter>,
    ends: Vec<UdpClient>,
}

impl Loopback {
    fn new((here, server): (World, Server), fighters: Vec<Fighter>) -> Self {
        let udp =
            UdpServer::bind(&server, ([127, 0, 0, 1], 0).into(), Access::Open).expect("loopback is there");
        let connect = |_| UdpClient::connect(udp.address(), None).expect("a socket is free");
        let ends = fighters.iter().map(connect).collect();
        Self { here, server, udp, fighters, ends }
    }

    /// It runs in real time, unless the clients take longer. They play between the server's ticks, on two other threads.
    /// On the server's, it would tidy up their heap, and they would answer so late that it sent all updates twice.
    fn play(&mut self, mut goes_on: impl FnMut(u32, &Server) -> bool) -> Tally {
        let (mut tally, begun, mut tick) = (Tally::default(), Instant::now(), 0);
        while goes_on(tick, &self.server) {
            tally.measure(&mut self.here, |world| {
                self.udp.receive(&mut self.server);
                self.server.tick(world);
                self.udp.send(&mut self.server);
            });
            let half = self.fighters.len().div_ceil(2);
            let halves = self.fighters.chunks_mut(half).zip(self.ends.chunks_mut(half));
            thread::scope(|scope| {
                for (first, (fighters, ends)) in (0..).step_by(half).zip(halves) {
                    let clients = move || {
                        for (number, (fighter, end)) in (first..).zip(fighters.iter_mut().zip(ends)) {
                            end.receive(&mut fighter.client);
                            fighter.fight(number);
                            end.send(&mut fighter.client);
                        }
                    };
                    let thread = thread::Builder::new().name("clients".to_owned());
                    thread.spawn_scoped(scope, clients).expect("a thread can be had");
                }
            });
            tick += 1;
            thread::sleep((Duration::from_secs(1) * tick / 60).saturating_sub(begun.elapsed()));
        }
        tally
    }
}

fn loopback(host: &Host, clients: u32, view_distance: Option<f32>) {
    let mut config = ServerConfig::default();
    (config.max_clients, config.view_distance) = (clients as usize, view_distance);
    let fighters = (0..clients).map(|_| Fighter::new(host)).collect();
    let mut game = Loopback::new(start(host, Loading::Blocking, config), fighters);
    let [_, tally] = [WARM_UP, TICKS]
        .map(|ticks| game.play(|tick, _| tick < if clients > CROWD { ticks / 5 } else { ticks }));
    let view = view_distance.map_or(String::new(), |metres| format!(", view distance {metres} m"));
    println!("{clients} clients, UDP on loopback{view}: {}", tally.summary(&game.fighters));
}

/// The server enables a pack of 20 MB, which one of its 16 clients lacks. It times the ticks from the request to the
/// commit, and five seconds before and after.
fn download() {
    let [packs, player] = [(); 2].map(|()| tempfile::tempdir().expect("there is a temporary folder"));
    let mut random = 1_u64;
    let noise = (0..20_000_000).map(|_| {
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (random >> 56) as u8
    });
    let maps = packs.path().join("maps");
    fs::create_dir_all(maps.join("assets"))
        .and_then(|()| fs::write(maps.join("feature.toml"), "name = 'maps'\nversion = '1.0.0'"))
        .and_then(|()| fs::write(maps.join("assets/map.png"), Vec::from_iter(noise)))
        .expect("the pack can be written");
    let [host, lacking] = [game().pack_folder(packs.path()), game().user_folder(player.path())]
        .map(|game| game.build().expect("the sample game loads"));
    let mut fighters = Vec::from_iter((0..15).map(|_| Fighter::new(&host)));
    fighters.push_mut(Fighter::new(&lacking)).client.download(Downloads::new());
    let server = start(&host, Loading::Background, ServerConfig::default().share(Sharing::new()));
    let mut game = Loopback::new(server, fighters);

    let [_, before] = [WARM_UP; 2].map(|ticks| game.play(|tick, _| tick < ticks));
    game.here.request(Change::enable("maps"));
    let during = game.play(|tick, server| tick == 0 || server.is_loading());
    let after = game.play(|tick, _| tick < WARM_UP);
    assert!(game.fighters.iter().all(|it| it.world.is_active("maps")), "a client lacks the pack");
    let seconds = during.times.len() as f64 / 60.0;
    println!("16 clients, UDP on loopback, 20 MB to one of them in {seconds:.1} s");
    for (when, tally) in [("before", before), ("during", during), ("after", after)] {
        println!("  {when}: {}", tally.summary(&game.fighters));
    }
}

fn game() -> HostBuilder {
    playset_speed::linked_sample_game().experience("brawl", MODE)
}

fn main() {
    let host = game().build().expect("the sample game loads");
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    for clients in [16, 64, 256].into_iter().filter(|clients| is_chosen(&clients.to_string())) {
        if clients <= CROWD {
            simulated(&host, clients);
        }
        loopback(&host, clients, (clients > CROWD).then_some(8.0));
    }
    if is_chosen("download") {
        download();
    }
}
