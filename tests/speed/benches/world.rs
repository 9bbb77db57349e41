//! What a world costs: `cargo bench -p playset-speed`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hint::black_box;
use std::time::{Duration, Instant};

use playset::{Change, Host, HostBuilder, Loading, PlayerKind, World, WorldConfig};

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The median and the 99th percentile.
fn spread(samples: impl Iterator<Item = Duration>) -> String {
    let mut samples: Vec<Duration> = samples.collect();
    samples.sort();
    format!(
        "median {:.2?}, 99th percentile {:.2?}",
        samples[samples.len() / 2],
        samples[samples.len() * 99 / 100]
    )
}

fn tick(world: &mut World) {
    world.tick();
    world.drain_events().for_each(|event| _ = black_box(&event));
}

fn start(builder: HostBuilder, main: &str) -> World {
    let host = builder.experience("main", main).build().expect("the files are valid");
    load(&host, "main")
}

fn load(host: &Host, experience: &str) -> World {
    let mut world = host.world(WorldConfig::default().loading(Loading::Manual));
    world.apply(Change::switch(experience)).unwrap_or_else(|faults| panic!("{faults}"));
    world
}

/// The time of `work`, and the heap that its result holds.
fn cost<T>(work: impl Fn() -> T) -> (Duration, i64) {
    let mut kept = None;
    let bytes = allocation_counter::measure(|| kept = Some(work())).bytes_current;
    let mut times = [(); 5].map(|()| {
        kept = None;
        time(|| kept = Some(work()))
    });
    times.sort();
    (times[2], bytes)
}

fn switch_with_64_players() {
    let host = playset_speed::linked_sample_game().build().expect("the sample game loads");
    let mut world = load(&host, "elimination");
    while world.players().count() < 64 {
        world.add_player(PlayerKind::Local);
    }
    let commits = ["control", "elimination"].into_iter().cycle().take(200).map(|mode| {
        (0..30).for_each(|_| tick(&mut world));
        let prepared = world.prepare(Change::switch(mode)).run().expect("both modes load");
        time(|| world.commit(prepared).expect("nothing has changed since"))
    });
    println!("commit of a switch, 64 players: {}", spread(commits));
}

const BUSY: &str = r#"
[effects]
burn = { duration = "infinite", period = 1.0, modifiers = [{ attribute = "Health", op = "add", value = -1 }] }
regain = { duration = "infinite", period = 0.5, modifiers = [{ attribute = "Health", op = "add", value = 0.5 }] }
focus = { duration = "infinite", period = 0.25, modifiers = [{ attribute = "Mana", op = "add", value = 1 }] }

[abilities.stance]
start = "grant"
duration = "infinite"
grants_tags = ["State.Ready"]

[[actions]]
type = "add_abilities"
target = "Pawn"
attributes = { Health = { value = 100, min = 0, max = 200 }, Mana = { value = 0, max = 1e6 } }
effects = ["burn", "regain", "focus"]
abilities = [{ ability = "stance" }]
"#;

/// Spawns the actors evenly over this many ticks.
fn crowd(class: &str, actors: usize, ticks: usize) -> World {
    let mut world = start(Host::builder(), BUSY);
    for step in 0..ticks {
        world
            .edit(|cx| (step..actors).step_by(ticks).try_for_each(|_| cx.spawn(class).map(drop)))
            .expect("spawning works");
        tick(&mut world);
    }
    world
}

fn ten_thousand_actors() {
    for (label, class, ticks) in
        [("busy, spawned over a second", "Pawn", 60), ("busy, all in step", "Pawn", 1), ("idle", "Prop", 60)]
    {
        let mut world = crowd(class, 10_000, ticks);
        println!("tick of 10,000 actors, {label}: {}", spread((0..1200).map(|_| time(|| tick(&mut world)))));
    }
    println!("heap of an idle actor: {} bytes", cost(|| crowd("Prop", 10_000, 60)).1 / 10_000);
}

fn write(root: &tempfile::TempDir, path: String, text: String) {
    let path = root.path().join(path);
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, text))
        .expect("it can be written");
}

/// One pack, and packs that each patch it with a little of everything.
fn patches(count: usize) -> tempfile::TempDir {
    let root = tempfile::tempdir().expect("there is a temporary folder");
    let pack = |name: &str, body: &str| {
        write(
            &root,
            format!("features/{name}/feature.toml"),
            format!("name = '{name}'\nversion = '1.0.0'\n{body}"),
        );
    };
    pack(
        "kit",
        "settings.cost = 10.0
        input_actions.Cast = {}
        input_contexts.keys.mappings = []
        abilities.bolt = { cost.Mana = '$settings.cost', cooldown = 1 }",
    );
    let names = Vec::from_iter((0..count).map(|index| format!("patch{index}")));
    for name in &names {
        let body = format!(
            "dependencies.kit = '1'
            [[patches]]
            pack = 'kit'
            set = {{ 'abilities.bolt.duration' = 2, 'effects.{name}' = {{ duration = 1 }} }}
            multiply = {{ 'settings.cost' = 1.001, 'abilities.bolt.cooldown' = 0.999 }}
            append.'input_contexts.keys.mappings' = [{{ action = 'Cast', key = 'Q' }}]"
        );
        pack(name, &body);
    }
    write(&root, "experiences/main.toml".to_owned(), format!("features = {names:?}"));
    root
}

fn packs(count: usize, chained: bool) -> tempfile::TempDir {
    let root = tempfile::tempdir().expect("there is a temporary folder");
    for index in 0..count {
        let needs = if chained && index > 0 {
            format!("dependencies.pack{} = '1'", index - 1)
        } else {
            String::new()
        };
        let body = format!(
            "[abilities.skill{index}]\n[[actions]]\ntype = 'add_abilities'\ntarget = 'Pawn'\nabilities = [{{ ability = 'skill{index}' }}]"
        );
        write(
            &root,
            format!("features/pack{index}/feature.toml"),
            format!("name = 'pack{index}'\nversion = '1.0.0'\n{needs}\n{body}"),
        );
    }
    let wanted: Vec<String> =
        (if chained { count - 1 } else { 0 }..count).map(|index| format!("pack{index}")).collect();
    write(&root, "experiences/main.toml".to_owned(), format!("features = {wanted:?}"));
    root
}

/// Ticks once a millisecond. The last tick commits, and is left out.
fn ticks_during_a_load() {
    let root = packs(5000, false);
    let host = Host::builder().root(root.path()).build().expect("the folder exists");
    let (mut world, mut times) = (host.world(WorldConfig::default()), Vec::new());
    world.switch("main");
    while world.is_loading() {
        times.push(time(|| tick(&mut world)));
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(world.experience().is_some(), "the packs did not load");
    times.pop();
    let longest = times.iter().max().expect("the load took some ticks");
    println!("longest of {} ticks while 5,000 packs load: {longest:.2?}", times.len());
}

fn tenfold(label: &str, small: usize, cost_of: impl Fn(usize) -> (Duration, i64)) {
    let [(time, bytes), (more_time, more_bytes)] = [small, 10 * small].map(cost_of);
    let factors = (more_time.as_secs_f64() / time.as_secs_f64(), more_bytes as f64 / bytes as f64);
    println!(
        "{small} to {} {label}: {time:.1?} to {more_time:.1?}, {:.1} times the time and {:.1} times the heap",
        10 * small,
        factors.0,
        factors.1
    );
}

fn scaling() {
    for (label, chained) in [("packs", false), ("packs in one chain", true)] {
        tenfold(label, 500, |count| {
            let root = packs(count, chained);
            cost(|| load(&Host::builder().root(root.path()).build().expect("the folder exists"), "main"))
        });
    }
    tenfold("patches of one pack", 50, |count| {
        let root = patches(count);
        cost(|| load(&Host::builder().root(root.path()).build().expect("the folder exists"), "main"))
    });
    let play = |mut world: World| {
        (0..60).for_each(|_| tick(&mut world));
        world
    };
    tenfold("actors", 2000, |count| cost(|| play(crowd("Pawn", count, 60))));
    let host = playset_speed::linked_sample_game().build().expect("the sample game loads");
    tenfold("worlds", 20, |count| {
        cost(|| (0..count).map(|_| play(load(&host, "elimination"))).collect::<Vec<_>>())
    });
}

fn changes_through_hooks() {
    let game = Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).compiler(|_, _| {
        let bench = std::env::current_exe().expect("the benchmark has a path");
        Ok(vec![bench.with_file_name(format!("{DLL_PREFIX}combat_rules{DLL_SUFFIX}"))])
    });
    let (mut world, pawn) = playset_speed::guarded_pawn(game);
    let rounds = (0..200).map(|_| time(|| assert_eq!(playset_speed::shoot(&mut world, pawn), 10_000.0)));
    println!("10,000 changes through three hooks in a dylib: {}", spread(rounds));
}

fn saves() {
    let host = playset_speed::linked_sample_game().build().expect("the sample game loads");
    let mut world = load(&host, "elimination");
    while world.players().count() < 64 {
        world.add_player(PlayerKind::Local);
    }
    // All are kept, so that each needs new memory as a game's does. Otherwise only a large one would.
    let mut kept = Vec::new();
    let mut take = |world: &mut World| {
        (0..10).for_each(|_| tick(world));
        time(|| kept.push(world.save().expect("it can be saved")))
    };
    println!("taking a save, 64 players: {}", spread((0..200).map(|_| take(&mut world))));
    // Few of the largest, since each holds 100 MB.
    for (actors, samples) in [(1000, 9), (10_000, 9), (100_000, 3)] {
        let mut world = crowd("Pawn", actors, 60);
        println!("taking a save, {actors} busy actors: {}", spread((0..samples).map(|_| take(&mut world))));
        let (save, mut bytes) = (world.save().expect("it can be saved"), Vec::new());
        let writing = spread((0..9).map(|_| time(|| bytes = save.to_bytes().expect("it is small enough"))));
        println!("  its {} bytes, on another thread: {writing}", bytes.len());
        let commits = (0..9).map(|_| {
            let prepared = world.prepare(Change::load(save.clone())).run().expect("it loads");
            time(|| world.commit(prepared).expect("nothing has changed since"))
        });
        println!("  the commit of its load: {}", spread(commits));
    }
}

/// Words after `--` choose some parts.
fn main() {
    let parts: [(&str, fn()); 6] = [
        ("switch", switch_with_64_players),
        ("loading", ticks_during_a_load),
        ("actors", ten_thousand_actors),
        ("hooks", changes_through_hooks),
        ("saves", saves),
        ("scaling", scaling),
    ];
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag.
    if flags.iter().any(|flag| flag == "--bench") {
        for (name, part) in parts {
            if words.is_empty() || words.iter().any(|word| word == name) {
                part();
            }
        }
    }
}
