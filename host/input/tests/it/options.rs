use playset_core::TickRate;
use playset_input::{Definitions, ProfileEdit};
use serde_json::{Value, json};

use crate::rig::{Rig, define};

const FILE: &str = "
    [player_options]
    speed = { default = 1.0, min = 0.1, max = 10.0, label = 'Look speed' }
    invert = { default = false }
    manner = { default = 'pressed', choices = ['pressed', 'released'] }
    inner = { default = 0.0, min = 0.0, max = 0.8 }
    outer = { default = 1.0, min = 0.2, max = 1.0 }
    [input_actions]
    Use.triggers = [{ type = '$player.manner' }]
    Look.value = 'axis2'
    Look.modifiers = [{ type = 'scale', by = [1, '$player.speed'] }, { type = 'negate', axes = 'y', when = '$player.invert' }]
    [input_contexts.main]
    mappings = [
        { action = 'Look', key = 'RightStick', modifiers = [{ type = 'dead_zone', lower = '$player.inner', upper = '$player.outer' }] },
        { action = 'Use', key = 'E' },
    ]";

fn set(name: &str, value: Value) -> ProfileEdit {
    ProfileEdit::Option(name.into(), value)
}

#[test]
fn a_number_a_flag_and_a_choice_hold_for_one_player_at_once() {
    let definitions = define(FILE);
    let (mut own, mut other) = (Rig::new(&definitions), Rig::new(&definitions));
    own.run("axis RightStick 0 0.5; tick").edit(set("speed", json!(4))).run("tick");
    own.edit(set("invert", json!(true)))
        .run("tick")
        .edit(ProfileEdit::ResetOption("speed".into()))
        .run("tick");
    assert_eq!(Vec::from_iter(own.values("Look").iter().map(|value| value[1])), [0.5, 2.0, -2.0, -0.5]);
    assert_eq!(own.edit(set("manner", json!("released"))).run("tap E; tick 2").triggered("Use"), [6]);
    assert_eq!(other.run("tap E; tick 2").triggered("Use"), [1]);
}

#[test]
fn a_value_out_of_range_or_against_another_is_refused() {
    let mut rig = Rig::new(&define(FILE));
    rig.edit(set("inner", json!(0.6)));
    for (edit, expected) in [
        (set("speed", json!(99)), "from 0.1 to 10"),
        (set("invert", json!(1)), "true or false"),
        (set("manner", json!("hold")), "choose from \"pressed\""),
        (set("outer", json!(0.5)), "must be above its `lower`"),
        (set("sped", json!(1)), "did you mean `speed`?"),
    ] {
        assert!(rig.refusal(edit).contains(expected), "{expected}");
    }
}

#[test]
fn a_saved_value_outlives_its_pack_and_yields_to_a_narrower_range() {
    let mut rig = Rig::new(&define(FILE));
    rig.edit(set("speed", json!(8))).redefine(&Definitions::default());
    assert_eq!((rig.player.option("speed".into()), rig.player.profile_warnings()), (None, vec![]));
    rig.redefine(&define(&FILE.replace("max = 10.0", "max = 5.0")));
    assert_eq!(rig.player.option("speed".into()), Some(json!(1.0)));
    assert!(rig.player.profile_warnings()[0].message.contains("`speed` cannot be 8"));
    assert_eq!(rig.redefine(&define(FILE)).player.option("speed".into()), Some(json!(8.0)));
}

#[test]
fn a_wrong_option_or_use_of_one_is_refused_at_its_key() {
    for (old, new, expected, key) in [
        ("'$player.speed'", "'$player.sped'", "did you mean `speed`?", "1"),
        ("'$player.speed'", "'$player.'", "$player.NAME", "1"),
        ("'$player.speed'", "'$player.invert'", "expected a number", "1"),
        ("max = 0.8", "max = 1.0", "with the option `inner` at 1", "upper"),
        ("default = 1.0, min = 0.1", "default = 0.0, min = 0.1", "from 0.1 to 10", "default"),
        ("default = false", "default = false, max = 1", "only a number", "max"),
        ("'released']", "'relesed']", "unknown trigger `relesed`", "type"),
        (", choices = ['pressed', 'released']", "", "needs `choices`", "default"),
        ("'$player.manner'", "'down', release_below = 0.9", "above `actuation`", "release_below"),
    ] {
        let faults = Definitions::from_toml(&FILE.replace(old, new), TickRate::new(60), &()).unwrap_err();
        assert!(faults[0].to_string().contains(expected), "{}", faults[0]);
        assert_eq!(json!(faults[0].path.last()).to_string().trim_matches('"'), key);
    }
}
