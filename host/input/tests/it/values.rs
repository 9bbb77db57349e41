use playset_core::Vec3;

use crate::rig::{NEVER, Rig, play};

fn stick(modifiers: &str, script: &str) -> Rig {
    let file = format!(
        "input_actions.Move.value = 'axis3'
         input_contexts.main.mappings = [{{ action = 'Move', key = 'LeftStick', modifiers = [{modifiers}] }}]"
    );
    play(&file, script)
}

fn modified(modifiers: &str) -> Vec3 {
    stick(modifiers, "axis LeftStick 0.3 -0.4; tick").values("Move")[0]
}

#[test]
fn each_modifier_changes_the_value() {
    for (modifier, expected) in [
        ("type = 'negate'", [-0.3, 0.4, 0.0]),
        ("type = 'negate', axes = 'y'", [0.3, 0.4, 0.0]),
        ("type = 'swizzle'", [-0.4, 0.3, 0.0]),
        ("type = 'swizzle', order = 'zxy'", [0.0, 0.3, -0.4]),
        ("type = 'scale', by = 2", [0.6, -0.8, 0.0]),
        ("type = 'scale', by = [10]", [3.0, -0.4, 0.0]),
        ("type = 'dead_zone'", [0.225, -0.3, 0.0]),
        ("type = 'dead_zone', shape = 'axial'", [0.125, -0.25, 0.0]),
        ("type = 'dead_zone', lower = 0, upper = 0.25", [0.6, -0.8, 0.0]),
        ("type = 'response_curve'", [0.09, -0.16, 0.0]),
        ("type = 'response_curve', exponent = [1, 3]", [0.3, -0.064, 0.0]),
        ("type = 'scale_by_tick_time'", [0.005, -0.0067, 0.0]),
        ("type = 'smooth', time = 0", [0.3, -0.4, 0.0]),
    ] {
        assert_eq!(modified(&format!("{{ {modifier} }}")), expected, "{modifier}");
    }
}

#[test]
fn modifiers_apply_in_order() {
    assert_eq!(modified("{ type = 'swizzle' }, { type = 'scale', by = [2, 1] }"), [-0.8, 0.3, 0.0]);
    assert_eq!(modified("{ type = 'scale', by = [2, 1] }, { type = 'swizzle' }"), [-0.4, 0.6, 0.0]);
}

#[test]
fn nothing_triggers_inside_a_dead_zone() {
    let rig = stick("{ type = 'dead_zone' }", "axis LeftStick 0.1 0.1; tick; axis LeftStick 0.3 0.4; tick");
    assert_eq!(rig.triggered("Move"), [2]);
}

#[test]
fn a_smoothed_value_closes_in_on_its_target_and_comes_to_rest() {
    let rig =
        stick("{ type = 'smooth', time = 0.1 }", "axis LeftStick 1 0; tick 60; axis LeftStick 0 0; tick 60");
    let values = rig.values("Move");
    assert_eq!([5, 59, 65].map(|tick| values[tick][0]), [0.6321, 1.0, 0.3679]);
    assert!(rig.phases("Move").ends_with("completed") && rig.player.is_idle());
}

#[test]
fn a_value_is_always_finite_and_never_negative_zero() {
    let huge = "{ type = 'scale', by = [3e38, 1] }, { type = 'scale', by = [3e38, 1] }, { type = 'negate' }";
    let value = stick(huge, "axis LeftStick 1 1; tick").events[0].1.value;
    assert_eq!(format!("{value:?}"), "[0.0, -1.0, 0.0]");
}

fn wasd(action: &str, script: &str) -> Rig {
    let file = format!(
        "input_actions.Move = {{ {action} }}
         input_contexts.main.mappings = [
            {{ action = 'Move', key = 'D' }},
            {{ action = 'Move', key = 'W', modifiers = [{{ type = 'swizzle' }}] }},
            {{ action = 'Move', key = 'S', modifiers = [{{ type = 'swizzle' }}, {{ type = 'negate' }}] }},
            {{ action = 'Move', key = 'LeftStick' }},
         ]"
    );
    play(&file, script)
}

#[test]
fn keys_add_up_and_opposites_cancel() {
    let rig = wasd("value = 'axis2'", "press W; press D; tick; press S; tick; release D; tick");
    assert_eq!(rig.values("Move"), [[1.0, 1.0, 0.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn merging_by_max_takes_the_largest_size_for_each_axis() {
    let rig = wasd("value = 'axis2', merge = 'max'", "press S; axis LeftStick 0.5 0.5; tick");
    assert_eq!(rig.values("Move"), [[0.5, -1.0, 0.0]]);
}

#[test]
fn a_value_has_only_its_actions_axes() {
    assert_eq!(wasd("value = 'axis1'", "axis LeftStick 0.25 1; tick").values("Move"), [[0.25, 0.0, 0.0]]);
    assert_eq!(wasd("value = 'axis1'", "press W; tick").triggered("Move"), NEVER);
    assert_eq!(wasd("", "press D; axis LeftStick 1 1; tick").values("Move"), [[1.0, 0.0, 0.0]]);
}

#[test]
fn an_actions_modifiers_see_the_merged_value() {
    let rig = wasd(
        "value = 'axis2', modifiers = [{ type = 'dead_zone', lower = 0 }]",
        "press S; axis LeftStick 0.75 0; tick",
    );
    assert_eq!(rig.values("Move"), [[0.6, -0.8, 0.0]]);
}

#[test]
fn only_the_mappings_in_the_highest_state_give_the_value() {
    let file = "
        input_actions.Push.value = 'axis1'
        input_contexts.main.mappings = [
            { action = 'Push', key = 'A', modifiers = [{ type = 'scale', by = 5 }], triggers = [{ type = 'hold' }] },
            { action = 'Push', key = 'B' },
        ]";
    let values = play(file, "press A; press B; tick 60").values("Push");
    assert_eq!((values[58][0], values[59][0]), (1.0, 6.0));
}

#[test]
fn two_keys_do_not_run_a_timer_twice_as_fast() {
    let file = "
        input_actions.Use.triggers = [{ type = 'hold', time = 0.5, once = true }]
        input_contexts.main.mappings = [{ action = 'Use', key = 'E' }, { action = 'Use', key = 'PadSouth' }]";
    assert_eq!(play(file, "press E; press PadSouth; tick 40").triggered("Use"), [30]);
}

#[test]
fn mappings_with_triggers_cap_the_actions_state() {
    let file = "
        input_actions.Use.triggers = [{ type = 'down' }]
        input_contexts.main.mappings = [{ action = 'Use', key = 'E', triggers = [{ type = 'hold', time = 0.05 }] }]";
    assert_eq!(play(file, "press E; tick 3").phases("Use"), "1 started, 2 ongoing, 3 triggered");
}
