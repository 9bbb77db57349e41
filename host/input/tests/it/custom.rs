use std::sync::Arc;

use playset_core::{Fault, Name, Step, TickRate, Value, Vec3, from_value};
use playset_input::*;
use serde::Deserialize;

use crate::rig::{Rig, use_on_e};

/// Brings the triggers `nth`, `long` and `idle` and the modifier `offset`. It holds the build's identity.
struct Pack(u64);

/// Triggers from the `n`th press on.
#[derive(Clone, Copy, Deserialize)]
struct Nth {
    n: u32,
}

impl CustomTrigger for Nth {
    fn update(&mut self, sample: Sample) -> TriggerState {
        self.n = self.n.saturating_sub((sample.actuated && sample.held_before == 0.0).into());
        triggered(sample.actuated && self.n == 0)
    }
}

/// Triggers after a tenth of a second of holding.
#[derive(Clone, Copy)]
struct Long;

impl CustomTrigger for Long {
    fn update(&mut self, sample: Sample) -> TriggerState {
        triggered(sample.held >= 0.1)
    }
}

/// Triggers while the key is up.
#[derive(Clone, Copy)]
struct Idle;

impl CustomTrigger for Idle {
    fn update(&mut self, sample: Sample) -> TriggerState {
        triggered(!sample.actuated)
    }
}

fn triggered(condition: bool) -> TriggerState {
    if condition { TriggerState::Triggered } else { TriggerState::None }
}

struct Kind<T>(T, TriggerRole, u64);

impl<T: CustomTrigger + Copy + Sync + 'static> TriggerKind for Kind<T> {
    fn create(&self) -> Box<dyn CustomTrigger> {
        Box::new(self.0)
    }

    fn role(&self) -> TriggerRole {
        self.1
    }

    fn identity(&self) -> u64 {
        self.2
    }
}

/// Adds the length of a tick to Y.
struct Offset;

impl CustomModifier for Offset {
    fn modify(&mut self, [x, y, _]: Vec3, step: f32) -> Vec3 {
        [x, y + step, f32::NAN]
    }
}

impl ModifierKind for Offset {
    fn create(&self) -> Box<dyn CustomModifier> {
        Box::new(Offset)
    }
}

impl Kinds for Pack {
    fn trigger(&self, name: Name, config: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
        Ok(match name.as_str() {
            "nth" => Arc::new(Kind(from_value::<Nth>(config)?, TriggerRole::Explicit, self.0)),
            "idle" => Arc::new(Kind(Idle, TriggerRole::Explicit, self.0)),
            "long" => Arc::new(Kind(Long, TriggerRole::Implicit, self.0)),
            "not_long" => Arc::new(Kind(Long, TriggerRole::Blocker, self.0)),
            _ => return Err(CustomKind::Trigger.unknown(name, ["nth".into()])),
        })
    }

    fn modifier(&self, _: Name, _: &Value) -> Result<Arc<dyn ModifierKind>, Fault> {
        Ok(Arc::new(Offset))
    }
}

fn build(file: &str, identity: u64) -> Definitions {
    Definitions::from_toml(file, TickRate::new(60), &Pack(identity)).unwrap()
}

fn custom(triggers: &str) -> Rig {
    Rig::new(&build(&use_on_e(triggers), 1))
}

#[test]
fn a_custom_trigger_has_settings_and_state_and_starts_over_with_its_context() {
    let mut rig = custom("{ type = 'nth', n = 2, actuation = 0.9 }");
    rig.run("tap E; tick 2; tap E; tick 2; remove main; add main; tap E; tick 2; tap E; tick");
    assert_eq!(rig.triggered("Use"), [3, 7]);
}

#[test]
fn a_custom_trigger_gets_held_time_and_can_be_implicit_or_a_blocker() {
    assert_eq!(custom("{ type = 'long' }").run("press E; tick 7").triggered("Use"), [6, 7]);
    assert_eq!(custom("{ type = 'not_long' }").run("press E; tick 7").triggered("Use"), [1, 2, 3, 4, 5]);
}

#[test]
fn a_custom_trigger_runs_at_rest_for_as_long_as_it_is_reachable() {
    let mut rig = custom("{ type = 'idle' }");
    rig.run("tick 2; remove main; tick 2");
    assert!(rig.player.is_idle());
    assert_eq!(rig.run("press E; add main; tick 2; release E; tick").triggered("Use"), [1, 2, 7]);
}

#[test]
fn custom_state_outlives_new_definitions_only_with_the_same_table_and_build() {
    for (n, identity, expected) in [(2, 1, vec![3]), (2, 2, vec![]), (3, 1, vec![])] {
        let next = build(&use_on_e(&format!("{{ type = 'nth', n = {n} }}")), identity);
        let mut rig = custom("{ type = 'nth', n = 2 }");
        assert_eq!(rig.run("tap E; tick 2").redefine(&next).run("tap E; tick").triggered("Use"), expected);
    }
}

#[test]
fn a_custom_modifier_gets_the_tick_length_and_cannot_spoil_the_value() {
    let file = "
        input_actions.Move = { value = 'axis3', modifiers = [{ type = 'offset' }] }
        input_contexts.main.mappings = [{ action = 'Move', key = 'D' }]";
    let values = Rig::new(&build(file, 1)).run("tick; press D; tick").values("Move");
    assert_eq!(values, [[0.0, 0.0167, 0.0], [1.0, 0.0167, 0.0]]);
}

#[test]
fn a_fault_in_a_custom_table_is_located() {
    let file = use_on_e("{ type = 'nth', n = -1 }, { type = 'nht' }");
    let faults = Definitions::from_toml(&file, TickRate::new(60), &Pack(1)).unwrap_err();
    assert_eq!(faults[0].path[4..], [Step::from("triggers"), 0.into(), "n".into()]);
    assert_eq!(faults[1].to_string(), "unknown trigger `nht` (did you mean `nth`?)");
}

#[test]
fn a_definition_lists_its_custom_kinds() {
    let table =
        serde_json::json!({ "triggers": [{ "type": "tap" }, { "type": "nth", "n": 2, "actuation": 1 }] });
    let [found] = &ActionDefinition::parse(&table).unwrap().custom_kinds()[..] else {
        panic!("expected one")
    };
    assert_eq!((found.kind, found.name.as_str()), (CustomKind::Trigger, "nth"));
    assert_eq!(found.config, serde_json::json!({ "n": 2 }));
    assert_eq!(found.path, [Step::from("triggers"), 1.into()]);
}
