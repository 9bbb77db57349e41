//! Bots play through the packs' libraries and a sandboxed pack, while features are toggled, switched, patched,
//! reloaded and made to panic, and the match is saved and loaded.
//!
//! It weighs the whole process's heap, which needs glibc and a test program of its own.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

#[path = "soak/server.rs"]
mod server;

use std::collections::BTreeSet;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use playset::{Change, DeviceEvent, EventKind, Host, Key, Loading, PlayerKind, Save, World, WorldConfig};
use tempfile::TempDir;

const PACKS: [&str; 17] = [
    "bots",
    "control_point",
    "dash",
    "dodge",
    "double_speed",
    "elimination",
    "fast_cooldowns",
    "front_end",
    "gestures",
    "instagib",
    "lantern",
    "movement",
    "rocket_launcher",
    "saboteur",
    "shooter_core",
    "small_arms",
    "teams",
];
const PLACES: [&str; 10] =
    ["ability", "command", "drop", "handler", "restore", "save", "stop", "tick", "timer", "undo"];

/// One soak runs at a time, since each weighs the whole heap.
static ALONE: Mutex<()> = Mutex::new(());

/// The bytes that `malloc` has handed out, to the host and to every library.
#[allow(unsafe_code)]
fn heap() -> i64 {
    #[repr(C)]
    struct Info([usize; 10]);
    unsafe extern "C" {
        safe fn mallinfo2() -> Info;
    }
    // Small freed blocks stay in a cache, where they count as in use. A full cache is the same every time.
    drop(black_box(Vec::from_iter((1..=1032).map(Vec::<u8>::with_capacity))));
    let Info([_, _, _, _, mapped, _, _, in_use, ..]) = mallinfo2();
    (mapped + in_use) as i64
}

/// Waits for the other soaks. It also turns off the backtraces of packs, whose cache of symbols would be weighed.
#[allow(unsafe_code)]
fn alone() -> impl Sized {
    let turn = ALONE.lock();
    // SAFETY: the other tests wait for the lock, so no library is running that could read the environment.
    unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "0") };
    turn
}

/// The mappings of packs' libraries, and the open files.
fn handles() -> (usize, usize) {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    (maps.matches("playset-library-").count(), fs::read_dir("/proc/self/fd").unwrap().count())
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        from.read_dir().unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else if from.exists() {
        fs::create_dir_all(to.parent().unwrap()).and_then(|()| fs::copy(from, to)).unwrap();
    }
}

/// A copy, with the libraries that were built for this test.
fn sample_game() -> TempDir {
    let (game, here) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    copy(&here.join("../../experiences"), &game.path().join("experiences"));
    // It is built already, so this needs no wasm32 target.
    copy(&here.join("../fixtures/release-1.1/sandboxed/features"), &game.path().join("features"));
    for pack in PACKS {
        let source = here.join(if pack == "saboteur" { "." } else { "../../features" }).join(pack);
        let (folder, library) = (game.path().join("features").join(pack), format!("lib{pack}.so"));
        copy(&std::env::current_exe().unwrap().with_file_name(&library), &folder.join(library));
        ["feature.toml", "assets"].iter().for_each(|part| copy(&source.join(part), &folder.join(part)));
    }
    game
}

#[derive(Debug, Default)]
struct Tally {
    commits: u64,
    refusals: u64,
    builds: u64,
    shots: u64,
    loads: u64,
    /// Of the sandboxed pack.
    shines: u64,
    panics: u64,
    places: BTreeSet<&'static str>,
}

struct Soak {
    world: World,
    game: TempDir,
    random: u64,
    tally: Tally,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let game = sample_game();
        let builder = playset_arena::install(Host::builder().root(game.path()).experience("nothing", ""));
        let mut world =
            builder.build().unwrap().world(WorldConfig::default().seed(seed).loading(Loading::Blocking));
        world.add_player(PlayerKind::Local);
        Self { world, game, random: seed, tally: Tally::default() }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % end
    }

    /// Only the saboteur may be at fault.
    fn blame(&mut self, message: &str) {
        let place = PLACES.iter().find(|place| message.contains(&format!("sabotage in {place}")));
        self.tally.places.insert(place.unwrap_or_else(|| panic!("tick {}: {message}", self.world.ticks())));
        self.tally.panics += 1;
    }

    fn apply(&mut self, change: Change) {
        let result = self.world.apply(change);
        self.count(result);
    }

    fn count(&mut self, result: Result<(), playset::Diagnostics>) {
        match result.map_err(|faults| faults.to_string()) {
            Ok(()) => self.tally.commits += 1,
            Err(message) if message.contains("panicked") || message.contains("sabotage") => {
                self.blame(&message)
            }
            Err(_) => self.tally.refusals += 1,
        }
    }

    fn tick(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.world.tick();
            for event in Vec::from_iter(self.world.drain_events()) {
                match event.kind {
                    EventKind::Diagnostic(fault)
                        if fault.is_error() || fault.message.contains("sabotage") =>
                    {
                        self.blame(&fault.message)
                    }
                    EventKind::Pack { name, fields, .. } if name == "weapon" && fields["what"] == "fired" => {
                        self.tally.shots += 1
                    }
                    EventKind::Pack { name, .. } if name == "lantern" => self.tally.shines += 1,
                    _ => {}
                }
            }
        }
    }

    fn library(&self, pack: &str) -> PathBuf {
        self.game.path().join(format!("features/{pack}/lib{pack}.so"))
    }

    /// A byte more at its end makes a library a new build.
    fn rebuild(&mut self, pack: &str) {
        let Ok(bytes) = fs::read(self.library(pack)) else { return };
        fs::write(self.library(pack), [&bytes[..], &[0]].concat()).unwrap();
        self.tally.builds += 1;
    }

    fn sabotage(&mut self, place: &str) {
        self.apply(Change::enable("saboteur"));
        self.tick(20);
        if let Err(fault) = self.world.run_command("sabotage", &[place.to_owned()]) {
            assert!(place == "command" || !self.world.is_active("saboteur"), "{fault}");
        }
        self.tick(20);
        if self.world.is_active("saboteur") {
            let prepared = self.world.prepare(Change::reload("saboteur")).as_new_builds().run();
            let result = prepared.and_then(|prepared| self.world.commit(prepared));
            self.count(result);
        }
    }

    fn save_and_load(&mut self) {
        match self.world.save().and_then(|save| Save::from_bytes(&save.to_bytes()?)) {
            Ok(save) => {
                let commits = self.tally.commits;
                self.apply(Change::load(save));
                self.tally.loads += self.tally.commits - commits;
            }
            Err(fault) => self.blame(&fault.message),
        }
    }

    fn shine(&mut self) {
        self.apply(Change::enable("lantern"));
        let player = self.world.players().find(|&it| self.world.player_kind(it) == Some(PlayerKind::Local));
        self.world.feed(player.unwrap(), [DeviceEvent::Press(Key::L), DeviceEvent::Release(Key::L)]);
    }

    /// Plays, then goes to a mode with nothing in it, and weighs the heap.
    fn round(&mut self, ticks: u64, with_new_builds: bool) -> i64 {
        let end = self.world.ticks() + ticks;
        self.apply(Change::switch("elimination"));
        while self.world.ticks() < end {
            let (pack, fresh) = (PACKS[self.below(PACKS.len())], self.below(2) == 0);
            match self.below(12) {
                0 | 1 => {
                    let experience = ["elimination", "control"][self.below(2)].to_owned();
                    self.apply(Change::Switch { experience, fresh })
                }
                2 | 3 => self.apply(Change::enable(pack)),
                4 | 5 => self.apply(Change::Disable { feature: pack.to_owned(), cascade: fresh }),
                6 | 7 => {
                    with_new_builds.then(|| self.rebuild(pack));
                    self.apply(Change::reload(pack))
                }
                8 => self.save_and_load(),
                9 => self.shine(),
                _ => {
                    let place = PLACES[self.below(PLACES.len())];
                    self.sabotage(place)
                }
            }
            let pause = self.below(200);
            self.tick(pause);
        }
        self.empty()
    }

    fn empty(&mut self) -> i64 {
        self.apply(Change::switch("nothing"));
        self.tick(1);
        assert_eq!(self.world.ledger(), []);
        let actors = Vec::from_iter(self.world.actors());
        assert_eq!(
            Vec::from_iter(actors.iter().map(|&actor| self.world.actor_name(actor))),
            [Some("controller")]
        );
        assert_eq!(self.world.ledger_of(actors[0]), []);
        heap()
    }
}

/// A round has a tenth of the ticks. The first has new builds, four more let buffers reach their size, and eight are weighed.
fn soak(ticks: u64) {
    let _alone = alone();
    let seed = std::env::var("SOAK_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut soak = Soak::new(seed);
    soak.round(ticks / 10, true);
    for (pack, place) in PACKS.iter().zip(PLACES.iter().cycle()) {
        soak.apply(Change::switch("control"));
        soak.apply(Change::enable(*pack));
        soak.apply(Change::reload(*pack));
        soak.shine();
        soak.tick(20);
        soak.save_and_load();
        soak.sabotage(place);
    }
    // The list of events gets room for the busiest tick, which may otherwise come late.
    soak.apply(Change::switch("elimination"));
    (0..100).for_each(|_| soak.world.tick());
    for _ in 0..3 {
        soak.round(ticks / 10, false);
    }
    let (start, before, commits) = (soak.round(ticks / 10, false), handles(), soak.tally.commits);
    let growth = Vec::from_iter((0..8).map(|_| soak.round(ticks / 10, false) - start));
    let (tally, commits) = (&soak.tally, soak.tally.commits - commits);
    println!("seed {seed}, {} ticks, {tally:?}", soak.world.ticks());
    println!("heap {start} bytes, then over {commits} commits {growth:?}");
    assert_eq!(handles(), before);
    assert_eq!(tally.places, PLACES.into());
    assert!(
        tally.shots > ticks / 100 && [tally.builds, tally.loads, tally.shines].iter().all(|&count| count > 0)
    );
    // In the long run, the smallest leak there can be, one 32-byte block a commit, is over ten times this.
    assert!(growth[7] < 16 << 10, "the heap grew by {growth:?}");
}

#[test]
fn twenty_thousand_ticks_of_changes_and_panics_leave_nothing() {
    soak(20_000);
}

#[test]
#[ignore = "takes long without optimisation, and needs the process to itself"]
fn a_million_ticks_of_changes_and_panics_leave_nothing() {
    soak(1_000_000);
}
