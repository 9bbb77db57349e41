use playset_input::TriggerState;

use crate::rig::{define, play, use_on_e};

#[test]
fn an_injected_value_lasts_one_tick_and_passes_the_actions_own_stages() {
    let file = "
        [input_actions]
        Charge.triggers = [{ type = 'hold_and_release', time = 0.03 }]
        Move = { value = 'axis1', modifiers = [{ type = 'scale', by = 3 }] }";
    let mut rig = play(file, "inject Charge; inject Move; tick; inject Charge; tick 4");
    assert_eq!(rig.phases("Charge"), "1 started, 2 ongoing, 3 triggered, 4 completed");
    assert_eq!(rig.values("Move"), [[3.0, 0.0, 0.0]]);
    assert!(!rig.player.inject("Undefined".into(), [1.0; 3]));
    assert!(rig.player.is_idle());
}

#[test]
fn an_injected_value_skips_the_mappings_triggers() {
    assert_eq!(play(&use_on_e("{ type = 'hold' }"), "inject Use; tick 2").triggered("Use"), [1]);
}

#[test]
fn a_driven_action_keeps_its_state_and_ignores_keys_until_it_is_handed_back() {
    let file = use_on_e("{ type = 'pressed' }");
    let mut rig = play(&file, "tick");
    assert!(rig.player.drive("Use".into(), TriggerState::Triggered, [1.0; 3]));
    rig.run("tick 2").player.drive("Use".into(), TriggerState::None, [0.0; 3]);
    rig.run("tick").redefine(&define(&file)).run("tap E; tick 2");
    assert!(!rig.player.inject("Use".into(), [1.0; 3]));
    rig.player.stop_driving();
    rig.run("tap E; tick");
    assert_eq!(rig.phases("Use"), "2 started, 2 triggered, 3 triggered, 4 completed, 7 started, 7 triggered");
    assert_eq!(rig.values("Use")[0], [1.0, 0.0, 0.0]);
}
