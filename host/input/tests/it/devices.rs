use playset_input::Key;

use crate::rig::{NEVER, Rig, define, play, use_on_e};

fn axis(key: &str, script: &str) -> Rig {
    let mappings = format!("input_contexts.main.mappings = [{{ action = 'Look', key = '{key}' }}]");
    play(&format!("input_actions.Look.value = 'axis2'\n{mappings}"), script)
}

#[test]
fn every_key_reads_back_in_any_case_and_reaches_its_action() {
    for &key in Key::ALL {
        assert_eq!(key.to_string().to_uppercase().parse(), Ok(key));
        assert_eq!(
            axis(key.name(), &format!("tap {key}; tick 2")).values("Look"),
            [[1.0, 0.0, 0.0]],
            "{key}"
        );
    }
}

#[test]
fn a_tap_between_two_ticks_counts_for_one() {
    assert_eq!(play(&use_on_e(""), "tick; press E; release E; tick 3").triggered("Use"), [2]);
}

#[test]
fn mouse_motion_adds_up_and_lasts_one_tick() {
    let script = "axis MouseMotion 3 1; axis MouseMotion 0 0; axis MouseMotion 2 -4; tick 2; axis MouseMotion 1 0; tick";
    let rig = axis("MouseMotion", script);
    assert_eq!(rig.triggered("Look"), [1, 3]);
    assert_eq!(rig.values("Look"), [[5.0, -3.0, 0.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn the_wheel_also_taps_a_key_for_its_direction() {
    let script = "axis MouseWheel 1 0; tick 2; axis MouseWheel -2 0; tick 2";
    assert_eq!(["WheelUp", "WheelDown"].map(|key| axis(key, script).triggered("Look")), [[1], [3]]);
}

#[test]
fn an_absolute_axis_keeps_its_last_value() {
    let rig = axis("Pointer", "axis Pointer 1 0; axis Pointer 0 2; tick 2; axis Pointer 0 0; tick");
    assert_eq!(rig.values("Look"), [[0.0, 2.0, 0.0]; 2]);
}

#[test]
fn an_axis_value_that_is_not_finite_counts_as_zero() {
    assert_eq!(axis("LeftStick", "axis LeftStick NaN inf; tick").triggered("Look"), NEVER);
    assert_eq!(axis("LeftStick", "axis LeftStick NaN 1; tick").values("Look"), [[0.0, 1.0, 0.0]]);
}

#[test]
fn players_share_definitions_across_threads_and_nothing_else() {
    let definitions = define(&use_on_e("{ type = 'hold', time = 0.1, once = true }"));
    let (mut first, mut second) = (Rig::new(&definitions), Rig::new(&definitions));
    std::thread::scope(|scope| {
        scope.spawn(|| first.run("press E; tick 20"));
        scope.spawn(|| second.run("tick 3; press E; tick 20"));
    });
    assert_eq!([first.triggered("Use"), second.triggered("Use")], [[6], [9]]);
}

#[test]
fn every_notch_is_a_press_however_fast_or_smooth_the_wheel() {
    let file = use_on_e("{ type = 'pressed' }").replace("'E'", "'WheelUp'");
    let presses = |script: &str| play(&file, &format!("{script}tick 300")).triggered("Use");
    assert_eq!(presses("axis MouseWheel 3 0;"), [1, 3, 5]);
    assert_eq!(presses(&"axis MouseWheel 1 0; tick;".repeat(3)), [1, 3, 5]);
    assert_eq!(presses(&"axis MouseWheel 0.1 0; tick;".repeat(20)), [1, 11]);
    assert_eq!(presses("axis MouseWheel 3 0; tick; unfocus;"), [1]);
    assert_eq!(presses("axis MouseWheel 1e30 0;").len(), 120);
}

#[test]
fn a_direction_of_a_stick_is_a_key_that_drift_does_not_move() {
    let script = "axis LeftStick 0.9 0.15; tick; axis LeftStick 0 0.6; tick; axis LeftStick 0 -1; tick";
    assert_eq!(axis("LeftStickUp", script).values("Look"), [[0.5, 0.0, 0.0]]);
}

#[test]
fn a_trigger_stays_actuated_down_to_release_below() {
    let script =
        [0.4, 0.6, 0.4, 0.6, 0.1, 0.4, 0.6].map(|x| format!("axis LeftTrigger {x} 0; tick")).join(";");
    for (trigger, ticks) in [("pressed'", vec![2, 7]), ("blocked_by', action = 'Other'", vec![2, 3, 4, 7])] {
        let file =
            use_on_e(&format!("{{ type = '{trigger}, release_below = 0.2 }}")) + "input_actions.Other = {}";
        assert_eq!(play(&file.replace("'E'", "'LeftTrigger'"), &script).triggered("Use"), ticks);
    }
}
