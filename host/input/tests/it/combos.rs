use crate::rig::{NEVER, Rig, play};

/// Taps each key in turn, with a tick of rest after each.
fn combo(settings: &str, keys: &str) -> Rig {
    let file = format!(
        "input_actions = {{ A = {{}}, B = {{}}, C = {{}}, Special.triggers = [{{ type = 'combo', {settings} }}] }}
         input_contexts.main.mappings = [
            {{ action = 'A', key = 'A' }}, {{ action = 'B', key = 'B' }}, {{ action = 'C', key = 'C' }},
         ]"
    );
    let steps = keys.chars().map(|key| if key == '-' { "tick".into() } else { format!("tap {key}; tick 2") });
    play(&file, &steps.collect::<Vec<String>>().join(";"))
}

#[test]
fn a_combo_needs_no_key_and_triggers_with_its_last_step() {
    let rig = combo("actions = ['A', 'B']", "ABBAB");
    assert_eq!(rig.triggered("Special"), [3, 9]);
    assert_eq!(rig.values("Special")[0], [1.0, 0.0, 0.0]);
    assert!(rig.player.is_idle());
}

#[test]
fn each_step_must_come_within_the_timeout() {
    assert_eq!(combo("actions = ['A', 'B'], timeout = 0.1", "A----B").triggered("Special"), [7]);
    assert_eq!(combo("actions = ['A', 'B'], timeout = 0.1", "A-----B").triggered("Special"), NEVER);
}

#[test]
fn a_step_out_of_turn_keeps_only_what_still_begins_the_sequence() {
    assert_eq!(combo("actions = ['A', 'B', 'C']", "ACBC").triggered("Special"), NEVER);
    assert_eq!(combo("actions = ['A', 'A', 'B']", "AAAB").triggered("Special"), [7]);
}

#[test]
fn other_actions_break_a_combo_only_if_it_names_them() {
    assert_eq!(combo("actions = ['A', 'B']", "ACB").triggered("Special"), [5]);
    assert_eq!(combo("actions = ['A', 'B'], canceled_by = ['C']", "ACB").triggered("Special"), NEVER);
}

#[test]
fn a_combo_on_a_mapping_also_needs_its_key_and_holding_is_one_step() {
    let file = "
        input_actions = { A = {}, Special = {} }
        input_contexts.main.mappings = [
            { action = 'A', key = 'A' },
            { action = 'Special', key = 'E', triggers = [{ type = 'combo', actions = ['A', 'A'] }] },
        ]";
    assert_eq!(play(file, "tap A; tick 2; tap A; tick 2").triggered("Special"), NEVER);
    assert_eq!(play(file, "tap A; tick 2; press E; tap A; tick 2").triggered("Special"), [3]);
    assert_eq!(play(file, "press E; press A; tick 9").triggered("Special"), NEVER);
}
