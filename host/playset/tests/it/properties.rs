//! Seeded runs over random histories.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::{
    Change, Feature, GameFeatureAction, Host, HostBuilder, Key, Pack, Registrar, Result, Rig, data, grant,
    keys,
};

const FEATURES: [&str; 6] = ["base", "boots", "cloak", "wheels", "menu", "scribe"];
const MODES: [&str; 3] = ["[]", "['boots', 'menu']", "['cloak', 'wheels', 'scribe']"];
const CLASSES: [&str; 3] = ["Pawn.Hero", "Pawn.Car", "Crate"];

/// Packs whose grants overlap.
fn game() -> HostBuilder {
    let base =
        "[abilities.roll]\nduration = 1\n[effects.calm]\nduration = 'infinite'\ngrants_tags = ['Calm']\n";
    let shared = grant(
        "attributes.Stamina = 50\nabilities = [{ ability = 'roll' }]\neffects = ['calm']\ntags = ['Dressed']",
    );
    let needs = "dependencies.base = '1'\n";
    let scribe = pack!("scribe", "dependencies.base = '1'", |registrar| {
        step()?;
        registrar.on_extension("Pawn", |_, cx, pawn, event| {
            if !event.is_arrival() {
                return Ok(());
            }
            cx.add_tag(pawn, "Dressed")?;
            cx.apply(pawn, "calm", None)?;
            cx.add_component(pawn, "Ink", &1)
        })?;
        step()
    });
    let builder = Host::builder()
        .link(scribe)
        .action::<Fragile>("fragile")
        .manifest(data("base", &format!("{base}{}", keys("foot", "Walk", "W", "Pawn"))))
        .manifest(data("boots", &format!("{needs}{shared}{}", keys("foot", "Walk", "W", "Pawn.Hero"))))
        .manifest(data("cloak", &format!("{needs}{shared}[[actions]]\ntype = 'fragile'")))
        .manifest(data("wheels", &keys("driving", "Brake", "Space", "Pawn.Car")))
        .manifest(data("menu", &keys("menu", "Pause", "Escape", "Controller")));
    MODES.iter().enumerate().fold(builder, |builder, (index, features)| {
        builder.experience(
            &format!("mode{index}"),
            format!("features = {features}\nactions = [{{ type = 'fragile' }}]"),
        )
    })
}

thread_local! {
    /// How many more steps of staging succeed, and whether the next one then panics.
    static FUSE: Cell<Option<(u32, bool)>> = const { Cell::new(None) };
}

fn step() -> Result<()> {
    match FUSE.take() {
        Some((0, true)) => panic!("injected"),
        Some((0, false)) => return Err(playset::sdk::Error::new("injected")),
        fuse => FUSE.set(fuse.map(|(steps, panics)| (steps - 1, panics))),
    }
    Ok(())
}

#[derive(serde::Deserialize)]
struct Fragile {}

impl GameFeatureAction for Fragile {
    fn registering(&mut self, _: &mut Registrar<Self>) -> Result<()> {
        step()
    }

    fn loading(&mut self, _: &mut Registrar<Self>) -> Result<()> {
        step()
    }

    fn activating(&mut self, _: &mut Registrar<Self>) -> Result<()> {
        step()
    }
}

#[derive(Clone, Debug)]
enum Op {
    Change(Change),
    Spawn(usize),
    Despawn(usize),
    Possess(Option<usize>),
    Tick,
}

fn ops() -> impl Strategy<Value = Vec<Op>> {
    let feature = || prop::sample::select(&FEATURES[..]);
    let op = prop_oneof![
        3 => feature().prop_map(|name| Op::Change(Change::enable(name))),
        2 => (feature(), any::<bool>()).prop_map(|(name, cascade)| Op::Change(Change::Disable { feature: name.into(), cascade })),
        1 => feature().prop_map(|name| Op::Change(Change::reload(name))),
        1 => (0..MODES.len(), any::<bool>()).prop_map(|(mode, fresh)| Op::Change(Change::Switch { experience: format!("mode{mode}"), fresh })),
        3 => (0..6usize).prop_map(Op::Spawn),
        1 => (0..6usize).prop_map(Op::Despawn),
        3 => prop::option::weighted(0.8, 0..6usize).prop_map(Op::Possess),
        1 => Just(Op::Tick),
    ];
    prop::collection::vec(op, 0..30)
}

fn play(host: &Host, ops: &[Op]) -> Rig {
    let mut rig = Rig::on(host, "mode0");
    for op in ops {
        let find = |slot: usize| rig.world.find_actor(&format!("actor{slot}"));
        match *op {
            // A refusal, such as of disabling a dependency, is part of a history too.
            Op::Change(ref change) => _ = rig.world.apply(change.clone()),
            Op::Spawn(slot) if find(slot).is_none() => {
                _ = rig.spawn(&format!("actor{slot}"), CLASSES[slot % CLASSES.len()])
            }
            Op::Despawn(slot) => {
                find(slot).into_iter().for_each(|actor| rig.world.edit(|cx| cx.despawn(actor)).unwrap())
            }
            Op::Possess(slot) => rig.possess(slot.and_then(find)),
            Op::Spawn(_) | Op::Tick => rig.tick(1),
        }
    }
    rig
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_history_leaves_the_grants_of_a_fresh_load_of_its_final_set(ops in ops()) {
        let mut lived = play(&game().build().unwrap(), &ops);
        let mut fresh = Rig::new(game(), &format!("features = {:?}", lived.features()));
        for (name, actor) in lived.world.snapshot().actors.into_iter().filter(|(name, _)| name != "controller") {
            fresh.spawn(&name, actor.class.as_str());
        }
        let possessed = lived.world.pawn(lived.player).and_then(|pawn| lived.world.actor_name(pawn));
        fresh.possess(possessed.and_then(|name| fresh.world.find_actor(name)));

        prop_assert_eq!(lived.world.snapshot().actors, fresh.world.snapshot().actors);
        prop_assert_eq!(lived.world.ledger(), fresh.world.ledger());
        prop_assert_eq!(lived.world.input(lived.player).unwrap().contexts(), fresh.world.input(fresh.player).unwrap().contexts());
        prop_assert_eq!(lived.errors(), Vec::<String>::new());
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn a_failure_at_any_step_of_a_switch_changes_nothing(ops in ops(), panics: bool) {
        let host = game().build().unwrap();
        let (mut rig, mut twin) = (play(&host, &ops), play(&host, &ops));
        let switch = Change::Switch { experience: "mode2".into(), fresh: true };
        // Three steps for each of the two fragile actions, and two for the scribe.
        for steps in 0..8 {
            FUSE.set(Some((steps, panics)));
            rig.refuse(switch.clone(), &["injected"]);
        }
        // It also goes on as if nothing had been tried.
        let [after, untouched] = [&mut rig, &mut twin].map(|rig| {
            rig.forget_events();
            rig.press(Key::W);
            rig.tick(2);
            rig.world.drain_json()
        });
        prop_assert_eq!(after, untouched);
        FUSE.set(Some((8, panics)));
        rig.apply(switch);
        prop_assert_eq!(FUSE.take(), Some((0, panics)));
    }
}
