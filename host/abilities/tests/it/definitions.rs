use playset_abilities::*;
use playset_core::{DefinitionKind, Fault, Path, Step};
use serde_json::json;

use crate::rig::*;

fn spell(path: &Path) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => key.clone(),
        Step::Index(index) => index.to_string(),
    };
    path.iter().map(step).collect::<Vec<_>>().join(".")
}

fn places<T: std::fmt::Debug>(result: Result<T, Vec<Fault>>) -> Vec<String> {
    let mut places: Vec<_> = result.unwrap_err().iter().map(|fault| spell(&fault.path)).collect();
    places.sort();
    places
}

#[test]
fn every_fault_of_an_effect_is_reported_where_it_stands() {
    let effect = value(
        r#"duration = "forever"
        period = 0
        stack_limit = 0
        grants_tags = ["Fine", "not fine"]
        modifiers = [{ attribute = "A", op = "ad", value = 1 }, { value = { scale = 2 } }, 3]"#,
    );
    assert_eq!(
        places(EffectDefinition::parse(&effect)),
        [
            "duration",
            "grants_tags.1",
            "modifiers.0.op",
            "modifiers.1",
            "modifiers.1.value",
            "modifiers.2",
            "period",
            "stack_limit"
        ]
    );
}

#[test]
fn what_only_a_lasting_effect_can_do_is_refused_in_an_instant_one() {
    let effect = value("period = 1\ngrants_tags = [\"A\"]");
    assert_eq!(places(EffectDefinition::parse(&effect)), ["grants_tags", "period"]);
}

#[test]
fn negative_and_non_finite_numbers_are_refused() {
    let ability = value("cooldown = -1\nduration = nan\ncost = { Mana = -3 }\ntargeting = { radius = -1 }");
    assert_eq!(
        places(AbilityDefinition::parse(&ability)),
        ["cooldown", "cost.Mana", "duration", "targeting.radius"]
    );
}

#[test]
fn misspellings_get_a_suggestion() {
    let ability = value(r#"targeting = { radius = 1, confirm = "usr", efects = [] }"#);
    let help: Vec<_> =
        AbilityDefinition::parse(&ability).unwrap_err().into_iter().flat_map(|it| it.help).collect();
    assert_eq!(help, ["did you mean `effects`?", "did you mean `user`?"]);
}

#[test]
fn what_is_no_table_is_refused() {
    for bad in [json!(1), json!([]), json!("x"), json!(null)] {
        assert_eq!(places(EffectDefinition::parse(&bad)), [""]);
        assert_eq!(places(AbilityDefinition::parse(&bad)), [""]);
        assert_eq!(places(AbilitySetDefinition::parse(&bad)), [""]);
    }
}

#[test]
fn targeting_takes_exactly_one_targeter() {
    let read = |toml| AbilityDefinition::parse(&value(&format!("targeting = {{ {toml} }}")));
    let targeter = |toml| read(toml).unwrap().targeting.unwrap().targeter;
    assert_eq!(targeter("ray = 9"), Targeter::Ray { range: 9.0 });
    assert_eq!(targeter("ground = 9, radius = 2"), Targeter::Ground { range: 9.0, radius: 2.0 });
    assert_eq!(
        targeter(r#"custom = "cone", settings = { angle = 60 }"#),
        Targeter::Custom { name: n("cone"), settings: json!({ "angle": 60 }) }
    );
    assert_eq!(places(read("")), ["targeting"]);
    assert_eq!(places(read("ray = 1, radius = 1")), ["targeting"]);
    assert_eq!(places(read(r#"ray = 1, cancel_input = "Confirm""#)), ["targeting.cancel_input"]);
}

#[test]
fn references_leave_out_the_default_confirm_and_cancel_inputs() {
    let ability = value(
        r#"effects = ["a"]
        targeting = { radius = 1, effects = ["b"], confirm_input = "Confirm", cancel_input = "Back" }"#,
    );
    let set = set(r#"abilities = [{ ability = "c", input = "C" }]"#);
    let all = [AbilityDefinition::parse(&ability).unwrap().references(), set.references()].concat();
    assert_eq!(
        all.iter().map(|it| format!("{} {} at {}", it.kind, it.name, spell(&it.path))).collect::<Vec<_>>(),
        [
            "effect a at effects.0",
            "effect b at targeting.effects.0",
            "input action Back at targeting.cancel_input",
            "ability c at abilities.0.ability",
            "input action C at abilities.0.input"
        ]
    );
}

#[test]
fn crossed_limits_and_cycles_of_limits_are_refused() {
    let table = value(
        r#"[attributes]
        A = { value = 1, max = "B" }
        B = { value = 1, min = "A" }
        C = { value = 1, min = "C" }
        D = { value = 1, min = 2, max = 0 }"#,
    );
    let result = AbilitySetDefinition::parse(&table);
    assert!(result.as_ref().unwrap_err().iter().any(|fault| fault.message.ends_with("`A` → `B` → `A`")));
    assert_eq!(places(result), ["attributes.A.max", "attributes.C.min", "attributes.D.max"]);
}

#[test]
fn a_very_long_cycle_of_limits_does_not_overflow_the_stack() {
    let link = |at: u32| (format!("A{at}"), json!({ "value": 1, "max": format!("A{}", (at + 1) % 20_000) }));
    let attributes: serde_json::Map<_, _> = (0..20_000).map(link).collect();
    assert_eq!(
        places(AbilitySetDefinition::parse(&json!({ "attributes": attributes }))),
        ["attributes.A0.max"]
    );
}

#[test]
fn an_effect_that_suspends_itself_is_refused() {
    let effect = value("duration = 1\ngrants_tags = [\"A.B\"]\nongoing_blocked_by = [\"A\"]");
    assert_eq!(places(EffectDefinition::parse(&effect)), ["ongoing_blocked_by.0"]);
}

#[test]
fn an_effect_that_re_triggers_itself_is_found_across_definitions_unless_something_stops_it() {
    let faults = |brake: &str| {
        let toml = format!(
            r#"effects.ping.events = ["Ping.Loud"]
            effects.pong.events = ["Pong"]
            abilities.a = {{ start.event = "Ping", effects = ["unknown", "pong"] }}
            abilities.b = {{ start.event = "Pong", effects = ["ping"] {brake} }}"#
        );
        let effects = section(&toml, "effects", EffectDefinition::parse);
        let abilities = section(&toml, "abilities", AbilityDefinition::parse);
        check(effects.iter().map(|(name, it)| (*name, it)), abilities.iter().map(|(name, it)| (*name, it)))
    };
    let [(kind, name, fault)] = &faults("")[..] else { panic!("one fault") };
    assert_eq!((*kind, *name, spell(&fault.path)), (DefinitionKind::Ability, n("a"), "effects.1".into()));
    assert!(fault.message.ends_with("`a` → `b` → `a`"), "{fault}");
    assert_eq!(faults(", cooldown = 1"), []);
}
