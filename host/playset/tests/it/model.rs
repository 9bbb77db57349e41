//! The rule of live changes, over seeded histories of packs that compete.

mod packs;

use playset::catalog::Version;
use playset::sdk::Value;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use self::packs::{FUSE, KEYS, Manifest, PACKS, Place, Script, body, fan, manifest};
use crate::rig::{Change, Host, HostBuilder, Key, Rig, World, folder, json, write};

const FAN: &str = "bfan";

#[derive(Clone, Debug)]
struct Mode {
    features: Vec<&'static str>,
    size: u32,
    body: String,
}

#[derive(Clone, Debug)]
enum Op {
    Change(Change),
    Block(&'static str),
    Pin(&'static str, Option<u64>),
    /// Saves one version of a pack, and reloads it by name or with a bare reload.
    Edit(usize, u64, Manifest, bool),
    EditMode(usize, Mode),
    Spawn(&'static str),
    /// Makes a pack panic at the next chance.
    Arm(&'static str, Place),
}

fn feature() -> impl Strategy<Value = &'static str> {
    select([&PACKS[..], &[FAN]].concat())
}

fn mode() -> impl Strategy<Value = Mode> {
    (subsequence([&PACKS[..], &[FAN]].concat(), 1..5), select(&[100, 130][..]), body())
        .prop_map(|(features, size, body)| Mode { features, size, body })
}

fn op(panics: u32) -> impl Strategy<Value = Op> {
    let place =
        select(&[Place::Staging, Place::Start, Place::Loaded, Place::Arrival, Place::Tick, Place::Stop][..]);
    let change = prop_oneof![
        3 => feature().prop_map(Change::enable),
        1 => feature().prop_map(|name| Change::EnableCascade(name.into())),
        3 => (feature(), any::<bool>()).prop_map(|(name, cascade)| Change::Disable { feature: name.into(), cascade }),
        2 => (0..2, prop::bool::weighted(0.2)).prop_map(|(mode, fresh)| Change::Switch { experience: format!("mode{mode}"), fresh }),
        2 => (feature(), any::<bool>()).prop_map(|(name, fresh)| Change::ReloadTogether { features: vec![name.into()], fresh }),
    ];
    prop_oneof![
        22 => change.prop_map(Op::Change),
        2 => feature().prop_map(Op::Block),
        3 => (select(&PACKS[..]), prop::option::of(1..=2u64)).prop_map(|(name, major)| Op::Pin(name, major)),
        8 => (0..PACKS.len(), 1..=2u64, manifest(), any::<bool>()).prop_map(|(pack, major, text, named)| Op::Edit(pack, major, text, named)),
        2 => (0..2usize, mode()).prop_map(|(number, mode)| Op::EditMode(number, mode)),
        2 => select(&["Pawn.Hero", "Pawn.Guard"][..]).prop_map(Op::Spawn),
        panics + 1 => (select(&PACKS[..]), place).prop_map(move |(name, place)| if panics == 0 { Op::Block(name) } else { Op::Arm(name, place) }),
    ]
}

/// The first files: two versions of each pack, and two modes.
type Files = (Vec<Manifest>, Vec<Mode>);

fn files() -> impl Strategy<Value = Files> {
    (prop::collection::vec(manifest(), 2 * PACKS.len()), prop::collection::vec(mode(), 2))
}

fn builder() -> HostBuilder {
    Host::builder().action::<Script>("script").link(fan())
}

struct Game {
    root: tempfile::TempDir,
    rig: Rig,
}

impl Game {
    fn new((manifests, modes): &Files) -> Self {
        let root = folder(&[]);
        for (at, manifest) in manifests.iter().enumerate() {
            save_pack(&root, at / 2, at as u64 % 2 + 1, manifest);
        }
        modes.iter().enumerate().for_each(|(number, mode)| save_mode(&root, number, mode));
        FUSE.set(None);
        Self { rig: Rig::on(&builder().root(root.path()).build().unwrap(), "mode0"), root }
    }

    /// A refusal, such as of disabling a dependency, is part of a history too.
    fn step(&mut self, op: &Op) {
        let (host, world) = (self.rig.world.host().clone(), &mut self.rig.world);
        let mut overrides = host.overrides();
        let change = match *op {
            Op::Change(ref change) => change.clone(),
            Op::Block(name) => {
                _ = overrides.blocks.remove(&name.into()) || overrides.blocks.insert(name.into());
                Change::Refresh
            }
            Op::Pin(name, major) => {
                overrides.pins.remove(&name.into());
                overrides.pins.extend(major.map(|major| (name.into(), Version::new(major, 0, 0))));
                Change::Refresh
            }
            Op::Edit(pack, major, ref manifest, named) => {
                save_pack(&self.root, pack, major, manifest);
                if named { Change::reload(PACKS[pack]) } else { Change::ReloadChanged }
            }
            Op::EditMode(number, ref mode) => {
                save_mode(&self.root, number, mode);
                Change::ReloadChanged
            }
            Op::Spawn(class) => return world.edit(|cx| cx.spawn(class).map(drop)).unwrap(),
            Op::Arm(name, place) => return FUSE.set(Some((name, place))),
        };
        host.set_overrides(overrides).unwrap();
        _ = world.apply(change);
    }

    /// A new host and world that load what this one runs, with the same actors.
    fn fresh_load(&self) -> Rig {
        let (world, fuse) = (&self.rig.world, FUSE.take());
        let (mut builder, mut features) = (builder(), String::new());
        for planned in world.features() {
            let (name, size) = (planned.pack.name, planned.settings.get("size"));
            builder = if name == FAN { builder } else { builder.manifest(planned.pack.text()) };
            let settings = size.map(|size| format!(", settings.size = {size}")).unwrap_or_default();
            features += &format!("features.{name} = {{ version = '*'{settings} }}\n");
        }
        let experience = world.experience().unwrap();
        let rest = experience.text().lines().filter(|line| !line.starts_with("features."));
        let host = builder
            .experience(experience.name.as_str(), features + &Vec::from_iter(rest).join("\n"))
            .build()
            .unwrap();
        let mut fresh = Rig::on(&host, experience.name.as_str());
        for actor in world.actors().filter(|&actor| world.player_of(actor).is_none()) {
            fresh.spawn(world.actor_name(actor).unwrap(), world.class(actor).unwrap().as_str());
        }
        FUSE.set(fuse);
        fresh
    }

    /// Casts, hurts, and lets time pass. Gives all that happened, but for the commits themselves.
    fn play(&mut self, ticks: u32) -> Vec<Value> {
        let (rig, key) = (&mut self.rig, [Key::E, Key::F][ticks as usize % 2]);
        let pawn = rig.pawn();
        rig.world.edit(|cx| cx.add_to_attribute(pawn, "Health", -f64::from(ticks % 3), None)).unwrap();
        rig.press(key);
        rig.tick(1);
        rig.release(key);
        rig.tick(ticks);
        let events = rig.world.drain_json().into_iter().filter(|event| event["event"] != "committed");
        events.chain([everything(&mut rig.world)]).collect()
    }
}

fn save_pack(root: &tempfile::TempDir, pack: usize, major: u64, manifest: &Manifest) {
    write(root, &format!("features/{}-{major}/feature.toml", PACKS[pack]), &manifest.text(pack, major));
}

fn save_mode(root: &tempfile::TempDir, number: usize, Mode { features, size, body }: &Mode) {
    let settings = |name: &str| if name == FAN { String::new() } else { format!(", settings.size = {size}") };
    let features = String::from_iter(
        features.iter().map(|name| format!("features.{name} = {{ version = '*'{} }}\n", settings(name))),
    );
    write(
        root,
        &format!("experiences/mode{number}.toml"),
        &format!("{features}pawn = 'Pawn.Hero'\n{}", body.replace("NAME", "mode")),
    );
}

/// Every actor with its bases, times and replicated values; the world's values; the keys; and the ledger.
fn everything(world: &mut World) -> Value {
    let mut all = json!({ "actors": world.snapshot().actors });
    for actor in world.actors().map(Some).chain([None]).collect::<Vec<_>>() {
        let replicated = KEYS.map(|key| world.edit(|cx| cx.replicated::<u32>(key, actor)).unwrap());
        let Some(actor) = actor else {
            all["replicated"] = json!(replicated);
            break;
        };
        let (system, name) = (world.abilities(), world.actor_name(actor).unwrap());
        let mut times =
            Vec::from_iter(system.effects(actor).map(|it| (it.name, it.stacks, it.ticks_left, it.suspended)));
        times.sort();
        let cooldowns =
            Vec::from_iter(system.abilities(actor).map(|name| system.cooldown(actor, name).unwrap().left));
        let bases = Vec::from_iter(system.attributes(actor).map(|(_, value)| value.base));
        all["actors"][name]["more"] =
            json!({ "replicated": replicated, "bases": bases, "effects": times, "cooldowns": cooldowns });
    }
    let mut ledger =
        Vec::from_iter(world.ledger().into_iter().map(|it| (it.owner, it.actor, it.kind, it.name)));
    ledger.sort();
    all["ledger"] = json!(ledger);
    all["contexts"] = json!(world.input(world.players().next().unwrap()).unwrap().contexts());
    all
}

/// The first place where two values differ.
fn difference(path: String, a: &Value, b: &Value) -> Option<String> {
    match (a, b) {
        _ if a == b => None,
        (Value::Object(left), Value::Object(right)) => left
            .keys()
            .chain(right.keys())
            .find_map(|key| difference(format!("{path}.{key}"), &a[key], &b[key])),
        (Value::Array(left), Value::Array(right)) if left.len() > 8 => {
            (0..left.len().max(right.len())).find_map(|at| difference(format!("{path}.{at}"), &a[at], &b[at]))
        }
        _ => Some(format!("{path}: {a} is not {b}")),
    }
}

fn ends_as_a_fresh_load(files: &Files, ops: &[Op]) -> Result<(), TestCaseError> {
    let mut game = Game::new(files);
    for (at, op) in ops.iter().enumerate() {
        game.step(op);
        game.rig.tick(1);
        let (lived, fresh) = (everything(&mut game.rig.world), everything(&mut game.fresh_load().world));
        prop_assert_eq!(difference(format!("after step {at}"), &lived, &fresh), None);
        prop_assert_eq!(game.rig.errors().into_iter().find(|error| !error.contains("panicked")), None);
    }
    Ok(())
}

/// `PROPTEST_CASES` asks for a longer run.
fn config(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        max_shrink_iters: 400,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn after_each_change_every_actor_is_as_after_a_fresh_load(files in files(), ops in prop::collection::vec(op(0), 1..16)) {
        ends_as_a_fresh_load(&files, &ops)?;
    }

    #[test]
    fn that_also_holds_when_packs_panic(files in files(), ops in prop::collection::vec(op(10), 1..16)) {
        ends_as_a_fresh_load(&files, &ops)?;
    }

    #[test]
    fn reloading_unchanged_packs_alters_no_later_event(
        files in files(),
        steps in prop::collection::vec((op(0), 1..40u32, subsequence([&PACKS[..], &[FAN]].concat(), 0..4)), 1..8),
    ) {
        let (mut plain, mut reloaded) = (Game::new(&files), Game::new(&files));
        for (op, ticks, packs) in steps {
            // The bare reload takes whatever an earlier step left on disk, so that nothing there is new.
            let [first, second] = [&mut plain, &mut reloaded].map(|game| {
                game.step(&op);
                game.step(&Op::Change(Change::ReloadChanged));
                game.play(ticks)
            });
            prop_assert_eq!(difference("before".into(), &json!(first), &json!(second)), None);

            let features = packs.into_iter().filter(|name| reloaded.rig.world.is_active(name)).map(str::to_owned);
            let features = Vec::from_iter(features);
            let change = if features.is_empty() { Change::ReloadChanged } else { Change::ReloadTogether { features, fresh: false } };
            reloaded.rig.apply(change);
            let [first, second] = [&mut plain, &mut reloaded].map(|game| {
                json!(Vec::from_iter(game.play(ticks).into_iter().filter(|event| event["event"] != "warning")))
            });
            prop_assert_eq!(difference("after".into(), &first, &second), None);
        }
    }

    #[test]
    fn a_new_build_of_the_same_files_keeps_what_play_has_done(files in files(), ticks in 1..100u32, pack in feature()) {
        let mut game = Game::new(&files);
        game.step(&Op::Change(Change::enable(pack)));
        let before = game.play(ticks).pop().unwrap();
        game.rig.rebuild(pack).unwrap();
        prop_assert_eq!(difference("after".into(), &before, &everything(&mut game.rig.world)), None);
    }
}
