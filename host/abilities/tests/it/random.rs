//! Any sequence of operations, with stale handles and late polls among them.

use playset_abilities::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::*;

const ALL: &str = r#"
    [effects]
    a = { duration = 0.1, period = 0.03, stack_limit = 2, events = ["Hit"], cues = ["A"], grants_tags = ["T.A"] }
    b = { duration = "infinite", ongoing_blocked_by = ["T.A"], cues = ["B"], grants_tags = ["T.B"], modifiers = [{ attribute = "Max", value = -30 }] }
    c = { duration = 0.2, stack_limit = 3, ongoing_requires = ["T"], modifiers = [{ attribute = "Mana", op = "multiply", value = 2 }] }
    d = { removes = ["T.B"], modifiers = [{ attribute = "Mana", value = 20 }] }
    [abilities]
    aim = { tags = ["X"], cost.Mana = 5, targeting = { radius = 1, confirm = "user", effects = ["a", "b"] } }
    coded = { tags = ["X"], duration = 0.2, grants_tags = ["T.C"], targeting = { ray = 1, confirm = "custom_multi", effects = ["c"] } }
    coded_aura = { start = "grant", end_on_release = true, effects = ["b"] }
    fire = { start = "held", cooldown = 0.05, cancels = ["X"], effects = ["c"] }
    react = { start.event = "Hit", duration = 0.05, blocks = ["X"], grants_tags = ["T.A"], effects = ["d"] }"#;
const KIT: &str = r#"
    attributes = { Max = 100, Mana = { value = 50, min = 0, max = "Max" } }
    abilities = [{ ability = "aim", input = "A" }, { ability = "coded", input = "B" }, { ability = "coded_aura", input = "B" }, { ability = "fire", input = "Confirm" }, { ability = "react" }]
    effects = ["c"]
    tags = ["Kit"]"#;

/// Plays the steps, takes everything back, and gives the log.
fn play(steps: &[(u8, usize, usize)]) -> Vec<(u64, Notice)> {
    let (mut rig, kit) = (Rig::new(ALL, ""), set(KIT));
    let versions = [ALL.to_owned(), ALL.replace("0.2", "0.3"), String::new()].map(|toml| definitions(&toml));
    let actors = [rig.spawn(0.0, ""), rig.spawn(0.0, "")];
    let mut sets = Vec::from(actors.map(|actor| rig.grant_set(actor, &kit, GAME).unwrap()));
    let inputs = ["A", "B", "Confirm", "Cancel"].map(n);
    let tasks = [
        Task::Delay(0.05.into()),
        Task::InputPress(None),
        Task::InputRelease(None),
        Task::Event(n("Hit")),
        Task::TagAdded(n("T.A")),
        Task::AttributeChange(n("Mana")),
        Task::TargetData,
    ];
    for &(step, who, pick) in steps {
        let actor = actors[who];
        let running: Vec<_> = rig.active_abilities(actor).map(|it| it.activation).collect();
        let run = running.get(pick % 3).copied().unwrap_or(Activation::from_bits(1 << 32));
        // Errors are as welcome as successes here.
        match step {
            0 => sets.extend(rig.grant_set(actor, &kit, Owner(pick as u64 % 2))),
            1 if !sets.is_empty() => rig.revoke_set(sets.remove(pick % sets.len())),
            2 | 3 => drop(rig.apply_effect(actor, n(["a", "b", "c", "d"][pick % 4]), Application::default())),
            4..=7 => drop(rig.input_pressed(actor, inputs[pick % 4])),
            8 => drop(rig.input_released(actor, inputs[pick % 4])),
            9 | 10 => drop(rig.wait(run, tasks[pick % 7])),
            11 => drop(rig.commit(run)),
            12 => drop(rig.confirm(run)),
            13 => drop(rig.apply_to_targets(run, &[])),
            14 => rig.finish_code(run),
            15 => drop(rig.cancel_targeting(actor)),
            16 => rig.set_definitions(&versions[[0, 0, 0, 1, 2][pick % 5]]),
            17 if pick < 20 => drop((rig.remove_actor(actor), rig.add_actor(actor))),
            18 => rig.tick(),
            19 | 20 => rig.ticks(pick as u64 % 8),
            _ => rig.drain(),
        }
        if let (Some(mana), Some(max)) = (rig.attribute(actor, n("Mana")), rig.attribute(actor, n("Max"))) {
            assert!([mana.base, mana.current].iter().all(|it| (0.0..=max.current.max(0.0)).contains(it)));
        }
    }
    sets.into_iter().for_each(|granted| rig.revoke_set(granted));
    rig.set_definitions(&Definitions::default());
    rig.ticks(20);
    for actor in actors {
        assert_eq!(rig.tag_count(actor, n("T")) + rig.tag_count(actor, n("Kit")), 0);
        assert_eq!(rig.attributes(actor).count() + rig.effects(actor).count(), 0);
    }
    std::mem::take(&mut rig.log)
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_starts_finishes_once_nothing_remains_and_a_replay_is_the_same(
        steps in prop::collection::vec((0..26u8, 0..2usize, 0..84usize), 0..300),
    ) {
        let log = play(&steps);
        let (mut open, mut cues) = (Vec::new(), 0);
        for (_, notice) in &log {
            match *notice {
                Notice::Ability { activation, what: AbilityEvent::Activated, .. } => open.push(activation),
                Notice::Ability { activation, what: AbilityEvent::Ended | AbilityEvent::Canceled, .. } => {
                    prop_assert!(open.contains(&activation));
                    open.retain(|other| *other != activation);
                }
                Notice::Cue { what: CueEvent::Added, .. } => cues += 1,
                Notice::Cue { what: CueEvent::Removed, .. } => cues -= 1,
                _ => {}
            }
        }
        prop_assert_eq!((open, cues), (vec![], 0));
        prop_assert_eq!(log, play(&steps));
    }
}
