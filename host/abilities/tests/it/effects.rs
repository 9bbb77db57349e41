use playset_abilities::*;

use crate::rig::*;

const HEALTH: &str = "attributes = { Health = 100, Speed = 80 }";

fn burn(keys: &str) -> Rig {
    let toml = format!("[effects.burn]\nmodifiers = [{{ attribute = \"Health\", value = -5 }}]\n{keys}");
    Rig::new(&toml, HEALTH)
}

fn steps(rig: &mut Rig) -> Vec<(u64, EffectEvent)> {
    rig.seen(|tick, notice| match *notice {
        Notice::Effect { what, .. } => Some((tick, what)),
        _ => None,
    })
}

#[test]
fn a_periodic_effect_acts_at_both_ends() {
    let mut rig = burn("duration = 3\nperiod = 1\ngrants_tags = [\"State.Burning\"]");
    rig.apply("burn");
    for (ticks, health, burning) in [(0, 95.0, true), (179, 85.0, true), (1, 80.0, false), (120, 80.0, false)]
    {
        rig.ticks(ticks);
        assert_eq!((rig.get("Health"), rig.has_tag(HERO, n("State.Burning"))), (health, burning));
    }
}

#[test]
fn a_time_takes_its_whole_ticks_exactly_and_the_rest_rounds_up_at_any_age() {
    for (seconds, ticks) in [(0.0, 0), (0.1, 6), (0.101, 7), (256.0 / 60.0, 256), (20.0, 1200)] {
        let mut rig = burn(&format!("duration = {seconds}"));
        rig.ticks(1000);
        rig.apply("burn");
        rig.ticks(1300);
        assert_eq!(steps(&mut rig), [(1000, EffectEvent::Applied), (1000 + ticks, EffectEvent::Removed)]);
    }
}

#[test]
fn a_short_period_acts_several_times_in_a_tick_and_loses_no_remainder() {
    let mut rig = burn("duration = 0.7\nperiod = 0.007");
    rig.apply("burn");
    rig.ticks(60);
    assert_eq!(rig.get("Health"), 100.0 - 5.0 * 101.0);
}

#[test]
fn an_absurdly_long_time_never_comes() {
    let mut rig = burn("duration = 1e300\nperiod = 1e300");
    rig.ticks(1);
    rig.apply("burn");
    rig.ticks(600);
    assert_eq!((rig.get("Health"), rig.effects(HERO).count()), (95.0, 1));
}

#[test]
fn a_tick_runs_periods_then_expiries_then_durations_then_delays() {
    let mut rig = Rig::new(
        r#"effects.buff.duration = 1
        effects.pulse = { duration = 2, period = 1, cues = ["Pulse"] }
        abilities = { guard.duration = 1, coded = {} }"#,
        "",
    );
    let coded = rig.start("coded");
    rig.wait(coded, Task::Delay(1.0.into())).unwrap();
    rig.activate("guard");
    rig.apply("buff");
    rig.apply("pulse");
    rig.ticks(60);
    let last = rig.seen(|tick, notice| (tick == 60).then(|| notice.clone()));
    assert!(matches!(
        last[..],
        [Notice::Cue { .. }, Notice::Effect { .. }, Notice::Ability { .. }, Notice::Task { .. }]
    ));
}

#[test]
fn joining_a_stack_renews_its_duration_but_does_not_act_or_move_the_period() {
    let mut rig = burn("duration = 2\nperiod = 1\nstack_limit = 2");
    let handle = rig.apply("burn");
    rig.ticks(30);
    assert_eq!([rig.apply("burn"), rig.apply("burn")], [handle; 2]);
    let info = rig.effect(handle.unwrap()).unwrap();
    assert_eq!((rig.get("Health"), info.stacks, info.ticks_left), (95.0, 2, Some(120)));
    rig.ticks(30);
    assert_eq!(rig.get("Health"), 85.0);
    rig.ticks(200);
    assert_eq!((rig.get("Health"), steps(&mut rig)[3]), (75.0, (150, EffectEvent::Removed)));
}

#[test]
fn each_stack_applies_the_modifiers_once_and_can_be_taken_back() {
    let mut rig = Rig::new(
        r#"[effects.slow]
        duration = 1
        stack_limit = 3
        modifiers = [{ attribute = "Speed", op = "multiply", value = 0.5 }]"#,
        HEALTH,
    );
    let handle = rig.apply("slow").unwrap();
    let up = [(); 3].map(|()| (rig.apply("slow"), rig.get("Speed")).1);
    let down = [(); 4].map(|()| (rig.revoke_effect(handle), rig.get("Speed")).1);
    assert_eq!((up, down), ([20.0, 10.0, 10.0], [10.0, 20.0, 40.0, 80.0]));
}

#[test]
fn without_a_stack_limit_or_with_another_owner_an_application_stands_alone() {
    for (keys, count) in [("duration = 1", 3), ("duration = 1\nstack_limit = 5", 2)] {
        let mut rig = burn(keys);
        for owner in [1, 2, 1].map(Owner).map(Some) {
            rig.apply_effect(HERO, n("burn"), Application { owner, ..Application::default() }).unwrap();
        }
        assert_eq!(rig.get("Health"), 85.0);
        assert_eq!(rig.remove_effects(HERO, n("burn")), Ok(count));
    }
}

#[test]
fn tags_can_keep_an_effect_from_being_applied() {
    let mut rig = burn("requires = [\"Wood\"]\nblocked_by = [\"Wet\"]");
    let health = ["+Dry", "+Wood.Oak", "+Wet"].map(|change| {
        rig.tag(change);
        rig.apply("burn");
        rig.get("Health")
    });
    assert_eq!(health, [100.0, 95.0, 95.0]);
    assert_eq!(steps(&mut rig)[2].1, EffectEvent::Blocked);
}

#[test]
fn an_effect_is_suspended_while_its_ongoing_requirements_are_unmet_and_its_time_runs_on() {
    let mut rig = burn("duration = 1\nongoing_blocked_by = [\"Wet\"]\ngrants_tags = [\"Hot\"]");
    rig.apply("burn");
    rig.tag("+Wet");
    assert_eq!((rig.get("Health"), rig.hero_tags()), (100.0, vec![n("Wet")]));
    rig.ticks(59);
    rig.tag("-Wet");
    assert_eq!((rig.get("Health"), rig.hero_tags()), (95.0, vec![n("Hot")]));
    rig.ticks(1);
    assert_eq!(rig.get("Health"), 100.0);
}

#[test]
fn a_suspended_effect_skips_its_periods() {
    let mut rig = burn("duration = 3\nperiod = 1\nongoing_requires = [\"Dry\"]");
    rig.apply("burn");
    rig.ticks(150);
    rig.tag("+Dry");
    assert_eq!(rig.get("Health"), 100.0);
    rig.ticks(30);
    assert_eq!(rig.get("Health"), 95.0);
}

#[test]
fn an_effect_can_remove_others_by_tag() {
    let mut rig = Rig::new(
        r#"[effects]
        poison = { duration = 9, tags = ["Debuff.Poison"] }
        stun = { duration = 9, grants_tags = ["Debuff.Stun"] }
        haste = { duration = 9 }
        cleanse = { removes = ["Debuff"] }"#,
        r#"effects = ["poison", "haste", "stun"]"#,
    );
    rig.apply("cleanse");
    assert_eq!(rig.effects(HERO).map(|effect| effect.name).collect::<Vec<_>>(), ["haste"]);
}

#[test]
fn the_caller_can_set_a_magnitude() {
    let mut rig = Rig::new(
        r#"effects.hit.modifiers = [
          { attribute = "Speed", value = { caller = "Slow", default = -1 } },
          { attribute = "Health", value = { caller = "Damage", scale = -2, offset = -1 } },
        ]"#,
        HEALTH,
    );
    let mut hit =
        |magnitudes: &[_]| rig.apply_effect(HERO, n("hit"), Application { magnitudes, ..<_>::default() });
    assert_eq!(hit(&[]), Err(Error::MissingMagnitude { effect: n("hit"), magnitude: n("Damage") }));
    assert_eq!(hit(&[(n("Damage"), f64::NAN)]), Err(Error::NotFinite(n("Damage"))));
    assert_eq!(hit(&[(n("Damage"), 10.0)]), Ok(None));
    assert_eq!((rig.get("Health"), rig.get("Speed")), (79.0, 79.0));
}

#[test]
fn an_instigators_attribute_is_read_once_and_the_targets_each_period() {
    let mut rig = Rig::new(
        r#"[effects.drain]
        duration = 1
        period = 1
        modifiers = [
          { attribute = "Health", value = { attribute = "Power", of = "instigator", scale = -1 } },
          { attribute = "Speed", value = { attribute = "Speed", scale = -0.5 } },
        ]"#,
        HEALTH,
    );
    let witch = rig.spawn(1.0, "attributes.Power = 7");
    rig.apply_effect(HERO, n("drain"), Application { instigator: Some(witch), ..<_>::default() }).unwrap();
    rig.remove_actor(witch).unwrap();
    rig.ticks(60);
    assert_eq!((rig.get("Health"), rig.get("Speed")), (86.0, 20.0));
}

#[test]
fn cues_are_added_and_removed_with_a_lasting_effect_and_executed_when_one_acts() {
    use CueEvent::{Added, Executed, Removed};
    let cases: [(&str, &[_]); 3] = [
        ("", &[Executed]),
        ("duration = 1", &[Added, Removed]),
        ("duration = 1\nperiod = 1", &[Added, Executed, Executed, Removed]),
    ];
    for (keys, expected) in cases {
        let mut rig = burn(&format!("cues = [\"Flames\"]\n{keys}"));
        rig.apply("burn");
        rig.ticks(60);
        let cues = rig.seen(|_, notice| match *notice {
            Notice::Cue { cue, what, magnitude: -5.0, .. } if cue == "Flames" => Some(what),
            _ => None,
        });
        assert_eq!(cues, expected);
    }
}

#[test]
fn an_unknown_effect_is_an_error_with_the_nearest_name() {
    let error = burn("").apply_effect(HERO, n("brun"), Application::default()).unwrap_err();
    assert_eq!(error.to_string(), "there is no effect `brun`: did you mean `burn`?");
}
