use playset_input::{Definitions, Key, TriggerState};

use crate::rig::{NEVER, Rig, define, play, use_on_e};

fn game_and_menu(accept: &str, menu: &str) -> String {
    format!(
        "input_actions = {{ Jump = {{}}, Use = {{}}, Accept = {{ {accept} }} }}
         input_contexts.main.mappings = [
            {{ action = 'Jump', key = 'Space', triggers = [{{ type = 'pressed' }}] }},
            {{ action = 'Use', key = 'E', triggers = [{{ type = 'hold', time = 0.5, once = true }}] }},
         ]
         [input_contexts.menu]
         mappings = [{{ action = 'Accept', key = 'Space', triggers = [{{ type = 'pressed' }}] }}]
         {menu}"
    )
}

fn menu(script: &str) -> Rig {
    play(&game_and_menu("", "priority = 10"), script)
}

#[test]
fn a_higher_context_hides_only_its_own_keys() {
    let rig = menu("add menu; press Space; press E; tick 30");
    assert_eq!(["Accept", "Jump", "Use"].map(|action| rig.triggered(action)), [vec![1], vec![], vec![30]]);
}

#[test]
fn equal_priorities_and_actions_that_do_not_consume_share_a_key() {
    for file in [game_and_menu("", ""), game_and_menu("consume = false", "priority = 10")] {
        let rig = play(&file, "add menu; press Space; tick");
        assert_eq!(["Accept", "Jump"].map(|action| rig.triggered(action)), [[1], [1]]);
    }
}

#[test]
fn one_key_opens_and_closes_a_menu_without_looping() {
    let rig = menu(
        "press Space; tick; add menu; tick 3; release Space; tick;
         press Space; tick; remove menu; tick 3; release Space; tick; press Space; tick",
    );
    assert_eq!((rig.triggered("Jump"), rig.triggered("Accept")), (vec![1, 11], vec![6]));
}

#[test]
fn what_counts_as_held_is_noted_when_the_context_is_added() {
    assert_eq!(menu("add menu; press Space; tick").triggered("Accept"), [1]);
    assert_eq!(menu("press Space; add menu; tick").triggered("Accept"), NEVER);
    assert_eq!(menu("tap Space; add menu; tick").triggered("Accept"), NEVER);
    assert_eq!(menu("add menu; press Space; add other; tick").triggered("Accept"), [1]);
    assert_eq!(
        menu("press Space; add menu; tick; release Space; press Space; tick").triggered("Accept"),
        [2]
    );
    assert_eq!(menu("press Space; add menu; tick; press Space; tick").triggered("Accept"), NEVER);
}

#[test]
fn a_context_can_accept_held_keys() {
    let file = game_and_menu("", "ignore_held_keys = false");
    assert_eq!(play(&file, "press Space; tick; add menu; tick").triggered("Accept"), [2]);
}

#[test]
fn an_axis_takes_a_held_key_and_a_button_waits_for_an_analog_trigger_to_relax() {
    let file = "
        input_actions = { Throttle.value = 'axis1', Fire = {} }
        input_contexts.car.mappings = [
            { action = 'Throttle', key = 'RightTrigger' }, { action = 'Fire', key = 'RightTrigger' },
        ]";
    let rig = play(
        file,
        "axis RightTrigger 1 0; add car; tick; axis RightTrigger 0.1 0; tick; axis RightTrigger 1 0; tick",
    );
    assert_eq!((rig.triggered("Throttle"), rig.triggered("Fire")), (vec![1, 2, 3], vec![3]));
}

#[test]
fn an_unrelated_context_does_not_restart_a_hold() {
    assert_eq!(
        menu("press E; tick 10; add menu; tick 5; remove menu; add main; tick 30").triggered("Use"),
        [30]
    );
}

#[test]
fn a_context_that_leaves_and_returns_between_two_ticks_starts_over() {
    let rig = menu("press E; tick 2; remove main; add main; tick 40");
    assert_eq!(rig.phases("Use"), "1 started, 2 ongoing, 3 canceled");
}

#[test]
fn an_action_that_loses_its_mappings_goes_to_none_on_the_next_tick() {
    let rig = play(&use_on_e(""), "press E; tick; remove main; tick 2");
    assert_eq!(rig.phases("Use"), "1 started, 1 triggered, 2 completed");
}

#[test]
fn losing_a_key_or_the_focus_is_no_release() {
    let on_action = "
        input_actions.Use.triggers = [{ type = 'released' }]
        input_contexts.main.mappings = [{ action = 'Use', key = 'E' }]
        input_contexts.pad.mappings = [{ action = 'Use', key = 'PadSouth' }]";
    for file in [on_action, &use_on_e("{ type = 'released' }")] {
        for loss in ["remove main", "unfocus"] {
            let rig = play(file, &format!("add pad; press E; tick; {loss}; tick; release E; tick 2"));
            assert_eq!(rig.phases("Use"), "1 started, 2 canceled", "{loss}");
        }
    }
}

#[test]
fn a_context_may_come_before_its_definition() {
    let mut rig = Rig::new(&Definitions::default());
    rig.run("press E; tick").redefine(&define(&use_on_e(""))).run("tick; release E; tick; press E; tick");
    assert_eq!(rig.triggered("Use"), [4]);
}

#[test]
fn unchanged_definitions_keep_their_timers_and_changed_ones_start_over() {
    let more = define(&game_and_menu("triggers = [{ type = 'tap' }]", "priority = 3"));
    assert_eq!(menu("press E; tick 10").redefine(&more).run("tick 30").triggered("Use"), [30]);
    let changed = define(&use_on_e("{ type = 'hold', time = 0.25 }"));
    assert_eq!(
        menu("press E; tick").redefine(&changed).run("tick 40").phases("Use"),
        "1 started, 2 canceled"
    );
}

#[test]
fn an_action_whose_definition_is_gone_sends_its_last_event() {
    let mut rig = menu("press Space; press E; tick");
    rig.redefine(&Definitions::default()).run("tick 2");
    assert_eq!(rig.phases("Jump"), "1 started, 1 triggered, 2 completed");
    assert_eq!(rig.phases("Use"), "1 started, 2 canceled");
}

#[test]
fn queries_tell_states_values_and_the_keys_that_reach_an_action() {
    let mut rig = menu("press Space; press E; tick");
    let actions: Vec<_> =
        rig.player.actions().map(|(name, state, value)| (name.as_str(), state, value[0])).collect();
    assert_eq!(
        actions,
        [
            ("Accept", TriggerState::None, 0.0),
            ("Jump", TriggerState::Triggered, 1.0),
            ("Use", TriggerState::Ongoing, 1.0)
        ]
    );
    assert_eq!(rig.player.keys("Jump".into()), [Key::Space]);
    rig.run("add menu");
    assert_eq!(["Jump", "Accept"].map(|action| rig.player.keys(action.into())), [vec![], vec![Key::Space]]);
    assert_eq!(rig.player.contexts(), ["main", "menu"]);
}
