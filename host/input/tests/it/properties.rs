use std::collections::BTreeMap;

use playset_input::{Phase, TriggerState};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::{Rig, define};

const FILE: &str = "
    [input_contexts.main]
    mappings = [
        { action = 'Move', key = 'A', modifiers = [{ type = 'smooth', time = 0.03 }, { type = 'dead_zone' }] },
        { action = 'Move', key = 'LeftStick' },
        { action = 'Use', key = 'B' },
        { action = 'Use', key = 'LeftStick', triggers = [{ type = 'tap', time = 0.05 }] },
        { action = 'Shift', key = 'C' },
        { action = 'Charge', key = 'A' },
        { action = 'Charge', key = 'LeftStick' },
        { action = 'Steer', key = 'LeftStick' },
        { action = 'Steer', key = 'C' },
        { action = 'Look', key = 'MouseMotion' },
        { action = 'Throw', key = 'B', triggers = [{ type = 'pressed' }, { type = 'chord', action = 'Shift' }] },
    ]
    [input_contexts.menu]
    priority = 1
    mappings = [{ action = 'Next', key = 'A' }, { action = 'Use', key = 'C', triggers = [{ type = 'released' }] }]
    [input_actions]
    Move = { value = 'axis2', modifiers = [{ type = 'smooth', time = 0.02 }] }
    Use.triggers = [{ type = 'hold_and_release', time = 0.03 }, { type = 'hold', time = 0.08, once = true }]
    Next.triggers = [{ type = 'pulse', interval = 0.03, limit = 3 }, { type = 'blocked_by', action = 'Throw' }]
    Special.triggers = [{ type = 'combo', actions = ['Shift', 'Use'], timeout = 0.2 }]
    Charge.triggers = [{ type = 'released' }, { type = 'pulse', interval = 0.04, limit = 2 }]
    Steer = { value = 'axis2', modifiers = [{ type = 'dead_zone' }], triggers = [{ type = 'blocked_by', action = 'Charge' }] }
    Look.value = 'axis2'
    Shift = {}
    Throw = {}
";

const COMMANDS: &[&str] = &[
    "tick",
    "tick",
    "tick",
    "tick 4",
    "press A",
    "press B",
    "press C",
    "release A",
    "release B",
    "release C",
    "axis LeftStick 1 0",
    "axis LeftStick 0 0.2",
    "axis LeftStick 0 0",
    "axis MouseMotion 2 1",
    "inject Charge",
    "inject Shift",
    "add menu",
    "remove menu",
    "add main",
    "remove main",
    "inject Use",
    "unfocus",
];

fn scripts() -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(COMMANDS), 1..80)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// New definitions make a busy player run every action, so this also checks the skipping of those at rest.
    #[test]
    fn unrelated_definitions_coming_and_going_change_no_event(script in scripts()) {
        let padding: String = (0..70).map(|n| format!("Pad{n} = {{}}\n")).collect();
        let sets = [define(FILE), define(&format!("{FILE}{padding}"))];
        let (mut steady, mut churned) = (Rig::new(&sets[0]), Rig::new(&sets[1]));
        let mut wide = Rig::new(&sets[1]);
        let mut sets = sets.iter().cycle();
        for command in script {
            steady.run(command);
            wide.run(command);
            if let Some(count) = command.strip_prefix("tick") {
                for _ in 0..count.trim().parse().unwrap_or(1) {
                    churned.redefine(sets.next().unwrap()).run("tick");
                }
            } else {
                churned.run(command);
            }
        }
        prop_assert_eq!(&steady.events, &churned.events);
        prop_assert_eq!(&wide.events, &churned.events);
    }

    #[test]
    fn whatever_starts_ends_once_and_the_player_comes_to_rest(script in scripts()) {
        let mut rig = Rig::new(&define(FILE));
        rig.run(&script.join(";")).run("release A; release B; release C; release LeftStick; tick 60");
        let mut states = BTreeMap::new();
        for (_, event) in &rig.events {
            let running = states.insert(event.action, event.state).is_some_and(|state| state != TriggerState::None);
            prop_assert_eq!(running, event.phase != Phase::Started);
        }
        prop_assert!(states.values().all(|&state| state == TriggerState::None));
        prop_assert!(rig.player.is_idle());
    }
}
