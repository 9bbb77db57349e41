use playset_core::TickRate;
use playset_input::Definitions;

use crate::rig::{NEVER, Rig, play, use_on_e};

fn trigger(settings: &str, script: &str) -> Rig {
    play(&use_on_e(&format!("{{ {settings} }}")), script)
}

#[test]
fn down_pressed_and_released_send_their_events() {
    let phases = |kind| trigger(kind, "press E; tick 2; release E; tick 3").phases("Use");
    assert_eq!(phases("type = 'down'"), "1 started, 1 triggered, 2 triggered, 3 completed");
    assert_eq!(phases("type = 'pressed'"), "1 started, 1 triggered, 2 completed");
    assert_eq!(phases("type = 'released'"), "1 started, 2 ongoing, 3 triggered, 4 completed");
}

#[test]
fn a_hold_takes_exactly_its_ticks() {
    assert_eq!(trigger("type = 'hold', time = 0.1", "press E; tick 8").triggered("Use"), [6, 7, 8]);
    assert_eq!(trigger("type = 'hold', time = 0.5, once = true", "press E; tick 90").triggered("Use"), [30]);
    assert_eq!(trigger("type = 'hold', time = 0, once = true", "press E; tick 3").triggered("Use"), [1]);
    let early = trigger("type = 'hold'", "press E; tick 59; release E; tick");
    assert!(early.phases("Use").ends_with("59 ongoing, 60 canceled"));
}

#[test]
fn times_follow_the_tick_rate() {
    let file = use_on_e("{ type = 'hold', time = 0.5, once = true }");
    for (hertz, tick) in [(30, 15), (144, 72), (25, 13)] {
        let definitions = Definitions::from_toml(&file, TickRate::new(hertz), &()).unwrap();
        assert_eq!(Rig::new(&definitions).run("press E; tick 99").triggered("Use"), [tick]);
    }
}

#[test]
fn hold_and_release_needs_its_time_and_accepts_more() {
    for (ticks, expected) in [(59, vec![]), (60, vec![61]), (90, vec![91])] {
        let rig = trigger(
            "type = 'hold_and_release', time = 1",
            &format!("press E; tick {ticks}; release E; tick 2"),
        );
        assert_eq!(rig.triggered("Use"), expected);
    }
}

#[test]
fn a_tap_must_end_before_its_time() {
    for (ticks, expected) in [(5, vec![6]), (11, vec![12]), (12, vec![]), (30, vec![])] {
        let rig = trigger("type = 'tap'", &format!("press E; tick {ticks}; release E; tick 2"));
        assert_eq!(rig.triggered("Use"), expected);
    }
    assert!(trigger("type = 'tap'", "press E; tick 30").phases("Use").ends_with("11 ongoing, 12 canceled"));
}

#[test]
fn a_pulse_starts_over_with_each_press() {
    let rig = trigger("type = 'pulse', interval = 0.5", "press E; tick 65; release E; tick; press E; tick 2");
    assert_eq!(rig.triggered("Use"), [1, 31, 61, 67]);
}

#[test]
fn a_pulse_can_skip_the_start_and_stop_at_a_limit() {
    let rig = trigger("type = 'pulse', interval = 0.1, on_start = false, limit = 2", "press E; tick 40");
    assert_eq!(rig.triggered("Use"), [7, 13]);
    assert!(rig.phases("Use").contains("7 triggered, 8 ongoing"));
    assert!(rig.phases("Use").ends_with("13 triggered, 14 completed"));
}

#[test]
fn a_pulse_keeps_its_remainder() {
    assert_eq!(trigger("type = 'pulse', interval = 0.025", "press E; tick 600").triggered("Use").len(), 400);
}

const CURSOR: &str = "
    input_actions.Next.triggers = [{ type = 'pressed' }, { type = 'hold_and_accelerate' }]
    input_contexts.main.mappings = [{ action = 'Next', key = 'Down' }]";

#[test]
fn a_menu_cursor_steps_once_waits_and_speeds_up() {
    let expected = [
        1, 30, 45, 58, 70, 81, 91, 100, 108, 115, 121, 127, 132, 137, 141, 145, 149, 152, 155, 158, 161, 164,
        167, 170, 173, 176, 179,
    ];
    assert_eq!(play(CURSOR, "press Down; tick 180").triggered("Next"), expected);
}

#[test]
fn release_resets_the_time_since_the_last_repeat() {
    let rig = trigger(
        "type = 'hold_and_accelerate', time = 0",
        "press E; tick 10; release E; tick; press E; tick 20",
    );
    assert_eq!(rig.triggered("Use"), [11 + 15]);
}

#[test]
fn actuation_is_a_length_that_each_trigger_can_set() {
    let file = "
        input_actions = { Soft = {}, Plain = {} }
        input_contexts.main.mappings = [
            { action = 'Soft', key = 'LeftStick', triggers = [{ type = 'down', actuation = 0.1 }] },
            { action = 'Plain', key = 'LeftStick' },
        ]";
    let rig =
        play(file, "axis LeftStick 0.05 0; tick; axis LeftStick 0 0.1; tick; axis LeftStick 0.3 0.4; tick");
    assert_eq!((rig.triggered("Soft"), rig.triggered("Plain")), (vec![2, 3], vec![3]));
    assert_eq!(rig.values("Soft"), [[1.0, 0.0, 0.0]; 2]);
}

fn with_shift(triggers: &str) -> String {
    format!(
        "input_actions = {{ Use = {{}}, Attack = {{}}, Shift = {{}} }}
         input_contexts.main.mappings = [
            {{ action = 'Use', key = 'E', triggers = [{{ type = 'pressed' }}] }},
            {{ action = 'Attack', key = 'E', triggers = [{triggers}] }},
            {{ action = 'Shift', key = 'LeftShift' }},
         ]"
    )
}

#[test]
fn a_chord_needs_both_and_hides_the_plain_key() {
    let file = with_shift("{ type = 'pressed' }, { type = 'chord', action = 'Shift' }");
    let rig = play(&file, "press E; tick; release E; tick; press LeftShift; tick; press E; tick");
    assert_eq!((rig.triggered("Use"), rig.triggered("Attack")), (vec![1], vec![4]));
}

#[test]
fn a_chord_counts_on_the_tick_of_its_press_and_its_end_does_not_fire_the_plain_key() {
    let file = with_shift("{ type = 'chord', action = 'Shift' }");
    let rig =
        play(&file, "press E; press LeftShift; tick; release LeftShift; tick 2; release E; press E; tick");
    assert_eq!((rig.triggered("Attack"), rig.triggered("Use")), (vec![1], vec![4]));
    assert_eq!(play(&file, "press LeftShift; tick 2").triggered("Attack"), NEVER);
}

#[test]
fn a_chord_on_an_action_hides_a_key_that_is_itself_a_chord() {
    let file = "
        [input_actions]
        Aim = {}
        Shift = {}
        Snipe.triggers = [{ type = 'chord', action = 'Aim' }]
        Zoom.triggers = [{ type = 'chord', action = 'Shift' }]
        [input_contexts.main]
        mappings = [
            { action = 'Aim', key = 'MouseRight' },
            { action = 'Zoom', key = 'MouseRight' },
            { action = 'Shift', key = 'LeftShift' },
        ]";
    let rig = play(file, "press LeftShift; press MouseRight; tick");
    assert_eq!((rig.triggered("Zoom"), rig.triggered("Aim")), (vec![1], vec![]));
}

#[test]
fn a_blocker_forbids_while_the_other_triggers_keep_counting() {
    let file = with_shift("{ type = 'hold', time = 0.1 }, { type = 'blocked_by', action = 'Shift' }");
    let rig = play(&file, "press LeftShift; press E; tick 7; release LeftShift; tick");
    assert_eq!(rig.phases("Attack"), "8 started, 8 triggered");
    assert_eq!(rig.triggered("Use"), [1]);
}

#[test]
fn each_press_and_release_is_told_by_one_event() {
    let rig = trigger("type = 'pulse', interval = 0.05", "press E; tick 4; release E; tick 2");
    let ticks = |edge: fn(&playset_input::InputEvent) -> bool| {
        rig.events.iter().filter(|(_, event)| edge(event)).map(|&(tick, _)| tick).collect::<Vec<_>>()
    };
    assert_eq!((ticks(|it| it.is_press()), ticks(|it| it.is_release())), (vec![1, 4], vec![2, 5]));
}

#[test]
fn events_come_by_name_whatever_the_order_of_the_file() {
    let file = "
        input_actions = { Zig = {}, Mid = {}, Abe = {} }
        input_contexts.main.mappings = [
            { action = 'Mid', key = 'E' }, { action = 'Zig', key = 'E' }, { action = 'Abe', key = 'E' },
        ]";
    let rig = play(file, "press E; tick");
    let names: Vec<_> = rig.events.iter().map(|(_, event)| event.action.as_str()).collect();
    assert_eq!(names, ["Abe", "Abe", "Mid", "Mid", "Zig", "Zig"]);
}
