//! A server rotates its modes among bots, while its operator toggles, patches, reloads, saves and loads, and clients join, crash, lag and
//! return. It runs in memory, as fast as it goes.

use std::fs;
use std::time::Duration;

use playset::{
    Change, DeviceEvent, EventKind, Host, Key, Loading, PlayerKind, Role, Snapshot, World, WorldConfig,
};
use playset_net::{Client, Server, ServerConfig, SimulatedLink, Status};
use tempfile::TempDir;

use super::{alone, handles, heap, sample_game};

const HERTZ: u32 = 20;
/// Of disturbance. It is prime, so that any stride goes through them all.
const KINDS: usize = 7;
const TOGGLED: [&str; 7] =
    ["dash", "dodge", "double_speed", "fast_cooldowns", "gestures", "lantern", "rocket_launcher"];
const RELOADED: [&str; 5] = ["bots", "movement", "shooter_core", "small_arms", "teams"];
const KEYS: [Key; 8] = [Key::W, Key::A, Key::S, Key::D, Key::Space, Key::MouseLeft, Key::Q, Key::L];
/// The first never leaves, so that a client's memory is weighed too.
const NAMES: [&str; 4] = ["ann", "bob", "cat", "dan"];

#[derive(Debug, Default)]
struct Tally {
    rounds: u64,
    commits: u64,
    refusals: u64,
    joins: u64,
    crashes: u64,
    outages: u64,
    kicks: u64,
    loads: u64,
    seats_regained: u64,
    agreements: u64,
}

struct Guest {
    world: World,
    client: Client,
    link: SimulatedLink,
    /// The tick on which its outage ends.
    cut_until: u64,
}

struct Soak {
    world: World,
    server: Server,
    guests: [Option<Guest>; 4],
    random: u64,
    /// The most seconds between two disturbances.
    pause: usize,
    tally: Tally,
    _game: TempDir,
}

fn world(host: &Host, role: Role, seed: u64) -> World {
    host.world(WorldConfig::default().role(role).tick_rate(HERTZ).seed(seed).loading(Loading::Blocking))
}

impl Soak {
    fn new(seed: u64, pause: usize) -> Self {
        let (game, limit) = (sample_game(), 6 * pause);
        for (name, pack, next) in [("first", "elimination", "second"), ("second", "control_point", "first")] {
            let mode = format!(
                "pawn = 'Pawn.Hero'\naction_sets = ['hero', 'team_shooter']\n[features]\n\
                 bots = {{ version = '1', settings.count = 3 }}\n\
                 {pack} = {{ version = '1', settings = {{ time_limit = {limit}, result_time = 2, next = '{next}' }} }}"
            );
            fs::write(game.path().join(format!("experiences/{name}.toml")), mode).unwrap();
        }
        let host = playset_arena::install(Host::builder().root(game.path()).experience("nothing", ""));
        let (mut world, mut config) =
            (world(&host.build().unwrap(), Role::DedicatedServer, seed), ServerConfig::default());
        config.keep_seat = Duration::from_secs(45);
        let server = Server::new(&mut world, config).unwrap();
        world.set_profiling(true);
        Self {
            world,
            server,
            guests: Default::default(),
            random: seed,
            pause,
            tally: Tally::default(),
            _game: game,
        }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % end
    }

    fn join(&mut self, place: usize) {
        let (latency, loss) = (Duration::from_millis(self.below(150) as u64), self.below(3) as f64 * 0.04);
        let link =
            SimulatedLink::connect(&mut self.server, self.random).latency(latency, latency / 2).loss(loss);
        let mut world = world(self.world.host(), Role::Client, 0);
        world.add_player(PlayerKind::Local);
        self.guests[place] =
            Some(Guest { world, client: Client::new(Some(NAMES[place])), link, cut_until: 0 });
        self.tally.joins += 1;
    }

    fn run(&mut self, seconds: usize) {
        for _ in 0..seconds * HERTZ as usize {
            self.server.tick(&mut self.world);
            for event in self.world.drain_events() {
                match event.kind {
                    EventKind::Committed(_) => self.tally.commits += 1,
                    EventKind::Diagnostic(fault) if fault.is_error() => {
                        assert!(
                            fault.message.contains("did not answer in time"),
                            "tick {}: {fault}",
                            event.tick
                        );
                        self.tally.refusals += 1;
                    }
                    EventKind::Pack { name, fields, .. } if name == "round" || name == "client" => {
                        self.tally.rounds += u64::from(fields["what"] == "finished");
                        self.tally.seats_regained += u64::from(fields["what"] == "back");
                    }
                    _ => {}
                }
            }
            let now = self.world.ticks();
            for Guest { world, client, link, cut_until } in self.guests.iter_mut().flatten() {
                link.cut(now < *cut_until);
                client.tick(world);
                link.carry(&mut self.server, client);
                let fault =
                    world.drain_events().filter_map(|it| it.into_diagnostic()).find(|it| it.is_error());
                assert_eq!(fault, None, "on a client, at tick {now}");
            }
        }
    }

    fn press(&mut self, place: usize, event: DeviceEvent) {
        if let Some(Guest { world, .. }) = &mut self.guests[place] {
            world.feed(local(world), [event]);
        }
    }

    /// Lets a guest in, unless it is there, and gives its place.
    fn some_guest(&mut self) -> usize {
        let place = 1 + self.below(NAMES.len() - 1);
        if self.guests[place].is_none() {
            self.join(place);
            self.run(2);
        }
        place
    }

    fn save_and_load(&mut self) {
        self.some_guest();
        let save = self.world.save().unwrap();
        self.world.request(Change::load(save));
        while self.world.is_loading() || self.server.is_loading() {
            self.run(1);
        }
        // A saved player who is not connected is waited for without limit, so the operator sends them off.
        let absent = NAMES.iter().zip(&self.guests).filter(|(_, guest)| guest.is_none());
        let absent = Vec::from_iter(absent.map(|(&name, _)| Some(name)));
        for player in Vec::from_iter(self.world.players()) {
            if self.world.is_away(player) && absent.contains(&self.world.player_name(player)) {
                self.world.kick(player, "it is a soak").unwrap();
            }
        }
        self.tally.loads += 1;
    }

    fn disturb(&mut self, kind: usize) {
        let (pack, is_on) = (self.below(TOGGLED.len()), self.below(2) == 0);
        let feature = TOGGLED[pack].to_owned();
        match kind {
            0 if is_on => self.world.request(Change::Enable(feature)),
            0 => self.world.request(Change::Disable { feature, cascade: true }),
            1 => self.world.request(Change::Keep { feature, enabled: is_on, cascade: true }),
            2 => self.world.request(Change::ReloadTogether {
                features: vec![RELOADED[pack % RELOADED.len()].into()],
                fresh: is_on,
            }),
            3 => {
                let place = self.some_guest();
                (self.guests[place], self.tally.crashes) = (None, self.tally.crashes + 1);
            }
            4 => {
                let (place, seconds) = (self.some_guest(), 1 + self.below(2 * self.pause));
                let until = self.world.ticks() + seconds as u64 * u64::from(HERTZ);
                self.guests[place].iter_mut().for_each(|guest| guest.cut_until = until);
                self.tally.outages += 1;
                self.run(seconds);
            }
            5 => {
                let place = self.some_guest();
                let player =
                    self.world.players().find(|&it| self.world.player_name(it) == Some(NAMES[place]));
                player.into_iter().for_each(|player| self.world.kick(player, "it is a soak").unwrap());
                self.run(1);
                (self.guests[place], self.tally.kicks) = (None, self.tally.kicks + 1);
            }
            _ => self.save_and_load(),
        }
        for place in 0..NAMES.len() {
            let (key, aim) = (KEYS[self.below(KEYS.len())], [0, 1].map(|_| self.below(9) as f32 - 4.0));
            self.press(place, if is_on { DeviceEvent::Press(key) } else { DeviceEvent::Release(key) });
            self.press(place, DeviceEvent::Axis(Key::Pointer, aim));
        }
    }

    /// A client shows the past, so everybody stands still until all must have the server's state.
    fn agree(&mut self) {
        self.world.request(Change::disable("bots"));
        self.guests.iter_mut().flatten().for_each(|guest| guest.world.release_keys(local(&guest.world)));
        let mut difference = None;
        for _ in 0..90 {
            self.run(1);
            if self.world.is_active("bots") {
                self.world.request(Change::disable("bots"));
            }
            let truth = self.world.snapshot();
            let mut guests =
                self.guests.iter_mut().zip(NAMES).filter_map(|(guest, name)| Some((guest.as_mut()?, name)));
            difference = guests.find_map(|(guest, name)| guest.difference(name, &truth));
            if difference.is_none() {
                self.tally.agreements += self.guests.iter().flatten().count() as u64;
                return self.world.request(Change::enable("bots"));
            }
        }
        panic!("at tick {}, {}", self.world.ticks(), difference.unwrap_or_default());
    }

    /// Plays, then goes to a mode with nothing in it and one client, and weighs the heap.
    fn shift(&mut self, seconds: u64) -> i64 {
        let end = self.world.ticks() + seconds * u64::from(HERTZ);
        self.world.request(Change::switch("first"));
        while self.world.ticks() < end {
            let (first, stride) = (self.below(KINDS), 1 + self.below(KINDS - 1));
            for step in 0..KINDS {
                let pause = 1 + self.below(self.pause);
                self.run(pause);
                self.disturb((first + step * stride) % KINDS);
            }
            self.agree();
        }
        TOGGLED.into_iter().for_each(|pack| self.world.request(Change::enable(pack)));
        // A round may end, and ask for the next, while the switch waits.
        while self.world.experience().unwrap().name != "nothing"
            || self.world.is_loading()
            || self.server.is_loading()
        {
            if !self.world.is_loading() && !self.server.is_loading() {
                self.world.request(Change::switch("nothing"));
            }
            self.run(1);
        }
        self.guests[1..].fill_with(|| None);
        self.run(60);
        assert_eq!((self.world.ledger(), self.world.actors().count()), (vec![], 1));
        heap()
    }
}

fn local(world: &World) -> playset::Player {
    world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local)).unwrap()
}

impl Guest {
    fn difference(&mut self, own: &str, truth: &Snapshot) -> Option<String> {
        assert!(!matches!(self.client.status(), Status::Ended(_)), "{own}: {:?}", self.client.status());
        let mut seen = self.world.snapshot();
        let mode = |it: &Snapshot| {
            let features = it.features.iter().map(|feature| feature.name);
            (it.experience, std::collections::BTreeSet::from_iter(features), it.actors.len())
        };
        if *self.client.status() != Status::Playing || mode(&seen) != mode(truth) {
            return Some(format!(
                "{own} is {:?} in {:?}, not {:?}",
                self.client.status(),
                mode(&seen),
                mode(truth)
            ));
        }
        truth.actors.iter().find_map(|(name, actor)| {
            let local = match name.strip_prefix(own) {
                Some("") => "player",
                Some(".controller") => "controller",
                _ => name,
            };
            let Some(copy) = seen.actors.get_mut(local) else { return Some(format!("{own} lacks `{name}`")) };
            let (here, there) = (copy.position.unwrap_or_default(), actor.position.unwrap_or_default());
            if (0..3).all(|axis| (here[axis] - there[axis]).abs() < 0.002) {
                copy.position = actor.position;
            }
            (copy != actor).then(|| format!("{own} has `{name}` as {copy:?}, and the server as {actor:?}"))
        })
    }
}

/// The first third of the shifts lets buffers reach their size.
fn soak(shifts: usize, seconds: u64, pause: usize) {
    let _alone = alone();
    let seed = std::env::var("SOAK_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut soak, mut heaps) = (Soak::new(seed, pause), Vec::with_capacity(shifts));
    soak.join(0);
    heaps.push(soak.shift(seconds));
    let before = handles();
    heaps.extend((1..shifts).map(|_| soak.shift(seconds)));
    let (tally, hours) = (&soak.tally, soak.world.ticks() as f64 / f64::from(HERTZ) / 3600.0);
    println!("seed {seed}, {hours:.1} hours, {tally:?}\nheap after each shift {heaps:?}");
    assert_eq!(handles(), before);
    assert!(
        [tally.rounds, tally.crashes, tally.outages, tally.loads, tally.seats_regained]
            .iter()
            .all(|&count| count > 0)
    );
    let growth = heaps[shifts - 1] - heaps[shifts / 3];
    assert!(growth < 64 << 10, "the heap grew by {growth} bytes");
}

#[test]
fn a_server_ends_its_shifts_as_it_began_and_its_clients_agree() {
    soak(3, 1, 2);
}

#[test]
#[ignore = "takes long without optimisation"]
fn a_day_of_a_server_leaves_its_memory_flat_and_its_clients_agreeing() {
    soak(24, 3600, 20);
}
