//! Worlds share code and nothing else.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::{Barrier, Mutex};
use std::thread;

use playset::{Change, DeviceEvent, Host, Key, Loading, Player, PlayerKind, Value, World, WorldConfig};

use super::{TALLY, built};

const WORLDS: usize = 100;
const THREADS: usize = 4;
const TURNS: usize = 12;

const MODES: [(&str, &str); 4] = [
    ("old", "features = { counter = '=1.0.0', new_caller = '1' }"),
    ("new", "features = { counter = '=1.1.0', old_caller = '1' }"),
    ("old_dash", "pawn = 'Pawn'\nfeatures = { counter = '=1.0.0', old_caller = '1', dash = '1' }"),
    ("new_walk", "pawn = 'Pawn'\nfeatures = { counter = '=1.1.0', new_caller = '1', movement = '1' }"),
];

fn host(game: &Path) -> Host {
    let builder = playset_arena::install(Host::builder()).root(game).link(&movement::PACK).link(&dash::PACK);
    MODES.iter().fold(builder, |builder, (name, text)| builder.experience(name, *text)).build().unwrap()
}

/// A world whose seed, modes and keys follow from its number.
struct Match {
    number: usize,
    world: World,
    player: Player,
    events: Vec<Value>,
}

impl Match {
    fn new(host: &Host, number: usize) -> Self {
        let mut world = host.world(WorldConfig::default().seed(number as u64).loading(Loading::Blocking));
        let player = world.add_player(PlayerKind::Local);
        world.switch(MODES[number % MODES.len()].0);
        Self { number, world, player, events: Vec::new() }
    }

    fn play(&mut self, turn: usize) {
        if turn == TURNS / 2 {
            self.world.request(Change::switch(MODES[self.number / MODES.len() % MODES.len()].0));
        }
        let key = [Key::W, Key::Space, Key::D, Key::LeftShift, Key::A][(self.number + turn) % 5];
        self.world.feed(self.player, [DeviceEvent::Press(key)]);
        (0..5).for_each(|_| self.world.tick());
        self.world.feed(self.player, [DeviceEvent::Release(key)]);
        self.events.push(self.world.run_command("add", &[]).unwrap().into());
        self.events.extend(self.world.drain_json());
        self.events.push(serde_json::to_value(self.world.snapshot()).unwrap());
    }
}

#[test]
fn a_hundred_worlds_on_a_thread_pool_give_the_same_events_as_each_alone() {
    let game = built::game(&TALLY);

    // A world goes to the back of the queue after each turn, so it moves from thread to thread.
    let shared = host(game.path());
    let queue = Mutex::new(VecDeque::from_iter((0..WORLDS).map(|number| (0, Match::new(&shared, number)))));
    let (start, finished) = (Barrier::new(THREADS), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop_front();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                start.wait();
                while let Some((turn, mut game)) = next() {
                    game.play(turn);
                    if turn + 1 < TURNS {
                        queue.lock().unwrap().push_back((turn + 1, game));
                    } else {
                        finished.lock().unwrap().push(game);
                    }
                }
            });
        }
    });

    let finished = finished.into_inner().unwrap();
    assert_eq!(finished.len(), WORLDS);
    for together in &finished {
        let mut alone = Match::new(&host(game.path()), together.number);
        (0..TURNS).for_each(|turn| alone.play(turn));
        assert_eq!(together.events, alone.events, "world {}", together.number);
    }

    let events = || finished.iter().flat_map(|game| &game.events);
    let builds: BTreeSet<_> = events().filter_map(|event| event["build"].as_u64()).collect();
    assert_eq!(builds, [0, 1].into(), "both versions of the pack ran");
    assert!(events().any(|event| event["ability"] == "dash"));
    assert_eq!(events().find(|event| event["event"] == "error"), None);
    let runs: BTreeSet<_> =
        finished.iter().map(|game| Value::from(game.events.clone()).to_string()).collect();
    assert_eq!(runs.len(), WORLDS, "no two worlds are alike");
}
