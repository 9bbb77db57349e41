use playset_abilities::*;

use crate::rig::*;

const BOLT: &str = "abilities.bolt = { cost.Mana = 60, cooldown = 1 }";

#[test]
fn the_checks_run_in_order_and_the_first_failure_is_reported() {
    let mut rig = Rig::new(
        r#"abilities.coded = { cost.Mana = 60, cooldown = 1, requires = ["Wand"], blocked_by = ["Silenced"] }"#,
        r#"attributes.Mana = 60
        tags = ["Wand.Oak"]
        abilities = [{ ability = "coded", input = "Cast" }]"#,
    );
    let running = rig.start("coded");
    rig.commit(running).unwrap();
    assert_eq!(rig.get("Mana"), 0.0);
    rig.allow = false;
    rig.block_input(HERO, n("Cast"), GAME).unwrap();
    rig.tag("-Wand.Oak");
    rig.tag("+Silenced");
    rig.inhibit(HERO, GAME).unwrap();
    rig.set_may_act(HERO, false).unwrap();

    assert_eq!([rig.activate("other"), rig.activate("coded")], ["not_allowed"; 2]);
    rig.set_may_act(HERO, true).unwrap();
    assert_eq!([rig.activate("other"), rig.activate("coded")], ["not_granted", "already_active"]);
    rig.end(running).unwrap();
    assert_eq!(rig.activate("coded"), "inhibited");
    assert!(rig.uninhibit(HERO, GAME));
    assert_eq!(rig.activate("coded"), "cooldown");
    rig.ticks(60);
    assert_eq!(rig.activate("coded"), "cost");
    rig.add_to_base(HERO, n("Mana"), 60.0, None).unwrap();
    assert_eq!(rig.activate("coded"), "tags_blocked");
    rig.tag("-Silenced");
    assert_eq!(rig.activate("coded"), "tags_missing");
    rig.tag("+Wand");
    assert_eq!(rig.activate("coded"), "input_blocked");
    assert!(rig.unblock_input(HERO, n("Cast"), GAME));
    assert_eq!((rig.why_not(HERO, n("coded")), rig.activate("coded")), (None, "custom"));
    rig.allow = true;
    assert_eq!(rig.activate("coded"), "activated");
}

#[test]
fn a_cooldown_ends_on_its_tick() {
    let mut rig = Rig::new(BOLT, "attributes.Mana = 600");
    rig.activate("bolt");
    rig.ticks(59);
    let cooldown = rig.cooldown(HERO, n("bolt")).unwrap();
    assert_eq!((cooldown.left, cooldown.total, rig.activate("bolt")), (1, 60, "cooldown"));
    rig.ticks(1);
    assert_eq!(rig.activate("bolt"), "activated");
}

#[test]
fn paying_down_to_zero_survives_rounding_and_a_missing_attribute_cannot_pay() {
    let mut rig =
        Rig::new("abilities = { sip.cost.Mana = 0.1, free.cost.Rage = 0 }", "attributes.Mana = 0.3");
    assert_eq!([(); 4].map(|()| rig.activate("sip")), ["activated", "activated", "activated", "cost"]);
    assert_eq!((rig.get("Mana"), rig.activate("free")), (0.0, "cost"));
}

#[test]
fn cooldowns_and_costs_can_each_be_ignored() {
    let mut rig = Rig::new(BOLT, "attributes.Mana = 100");
    rig.set_ignore_cooldowns(true);
    assert_eq!([(); 2].map(|()| rig.activate("bolt")), ["activated", "cost"]);
    rig.set_ignore_cooldowns(false);
    rig.set_ignore_costs(true);
    assert_eq!([(); 2].map(|()| rig.activate("bolt")), ["activated", "cooldown"]);
    assert_eq!(rig.get("Mana"), 40.0);
}

#[test]
fn a_failure_carries_the_tag_that_the_game_set_for_its_reason() {
    let mut rig = Rig::new(BOLT, "");
    rig.set_failure_tag(Failure::Cost, Some(n("Fail.Mana")));
    rig.activate("bolt");
    let what = AbilityEvent::Failed { reason: Failure::Cost, tag: Some(n("Fail.Mana")) };
    assert_eq!(rig.log[0].1, Notice::Ability { actor: HERO, ability: n("bolt"), activation: None, what });
}

#[test]
fn dodging_blocks_attacking() {
    let mut rig = Rig::new(
        r#"abilities.dodge = { blocks = ["Ability.Attack"], duration = 0.5 }
        abilities.slash.tags = ["Ability.Attack.Melee"]"#,
        "",
    );
    rig.activate("dodge");
    rig.ticks(29);
    assert_eq!(rig.activate("slash"), "tags_blocked");
    rig.ticks(1);
    assert_eq!((rig.activate("slash"), rig.when("dodge", "ended")), ("activated", vec![30]));
}

#[test]
fn an_ability_cancels_others_by_tag_but_not_itself_and_nothing_is_refunded() {
    let mut rig = Rig::new(
        r#"[abilities]
        channel = { tags = ["Ability.Channel"], grants_tags = ["Busy"], duration = 5, cost.Mana = 1, cooldown = 9 }
        roll = { tags = ["Ability.Roll"], cancels = ["Ability"] }"#,
        "attributes.Mana = 10",
    );
    rig.activate("channel");
    assert_eq!(rig.hero_tags(), ["Busy"]);
    rig.activate("roll");
    assert!(rig.hero_tags().is_empty());
    rig.ticks(400);
    assert_eq!(rig.life("channel"), ["activated", "committed", "canceled"]);
    assert_eq!(rig.life("roll"), ["activated", "committed", "ended"]);
    assert_eq!((rig.get("Mana"), rig.activate("channel")), (9.0, "cooldown"));
}

#[test]
fn the_source_and_the_target_of_an_event_are_checked_and_blocked_comes_before_missing() {
    let mut rig = Rig::new(
        r#"[abilities.avenge]
        start.event = "Hit"
        source_requires = ["Enemy"]
        source_blocked_by = ["Hidden"]
        target_requires = ["Friend"]
        target_blocked_by = ["Dead"]"#,
        "",
    );
    let [enemy, hidden, friend, dead] =
        ["Enemy", "Hidden", "Friend", "Dead"].map(|tag| rig.spawn(1.0, &format!("tags = [\"{tag}\"]")));
    let cases =
        [(Some(hidden), HERO), (None, dead), (None, friend), (Some(enemy), HERO), (Some(enemy), friend)];
    for (source, target) in cases {
        rig.send(HERO, GameplayEvent::new(n("Hit"), source, 0.0).about(target)).unwrap();
    }
    assert_eq!(
        rig.tries("avenge"),
        ["tags_blocked", "tags_blocked", "tags_missing", "tags_missing", "activated"]
    );
}

#[test]
fn inhibition_does_not_stop_starts_on_grant_or_on_an_event() {
    let mut rig = Rig::new(r#"abilities = { aura.start = "grant", flinch.start.event = "Hit" }"#, "");
    rig.inhibit(HERO, GAME).unwrap();
    rig.revoke_ability(HERO, n("aura"), None, GAME);
    rig.grant_ability(HERO, n("aura"), None, GAME).unwrap();
    rig.grant_ability(HERO, n("aura"), None, Owner(1)).unwrap();
    for tag in ["Hit.Fire", "Hitch"] {
        rig.send_event(HERO, n(tag), None, 0.0).unwrap();
    }
    assert_eq!((rig.tries("aura"), rig.tries("flinch")), (vec!["activated"; 2], vec!["activated"]));
}

#[test]
fn an_effects_event_starts_an_ability_whose_effects_get_its_magnitude() {
    let mut rig = Rig::new(
        r#"effects.hit = { events = ["Hit.Blunt"], modifiers = [{ attribute = "Health", value = -8 }] }
        effects.anger.modifiers = [{ attribute = "Rage", value = { caller = "Hit", scale = -0.5 } }]
        abilities.rage = { start.event = "Hit", effects = ["anger"] }"#,
        "attributes = { Health = 100, Rage = 0 }",
    );
    rig.apply("hit");
    assert_eq!(rig.get("Rage"), 4.0);
    rig.activate("rage");
    assert_eq!(rig.errors(), [Error::MissingMagnitude { effect: n("anger"), magnitude: n("Hit") }]);
}

#[test]
fn a_commit_checks_again_and_a_failure_cancels() {
    let mut rig = Rig::new("abilities.coded.cost.Mana = 60", "attributes.Mana = 100");
    let activation = rig.start("coded");
    assert_eq!(rig.get("Mana"), 100.0);
    rig.set_base(HERO, n("Mana"), 59.0, None).unwrap();
    assert_eq!(rig.commit(activation), Err(Error::Refused(Failure::Cost)));
    assert_eq!(rig.end(activation), Err(Error::NotRunning));
    assert_eq!((rig.life("coded"), rig.get("Mana")), (vec!["activated", "cost", "canceled"], 59.0));
}

#[test]
fn an_ability_ends_when_its_code_returns_unless_its_duration_is_running() {
    for (keys, commit, end) in [("", true, 10), ("duration = 1", false, 10), ("duration = 1", true, 70)] {
        let mut rig = Rig::new(&format!("[abilities.coded]\n{keys}"), "");
        let activation = rig.start("coded");
        rig.ticks(10);
        if commit {
            rig.commit(activation).unwrap();
        }
        rig.finish_code(activation);
        rig.ticks(100);
        assert_eq!(rig.when("coded", "ended"), [end]);
    }
}

#[test]
fn code_is_not_started_for_an_ability_that_is_over_already() {
    let mut rig = Rig::new("[abilities.coded]", "");
    assert_eq!(rig.try_activate(HERO, n("coded")), Ok(Attempt::Checking));
    let Some(Notice::Check(check)) = rig.poll() else { panic!("a check") };
    rig.answer_check(check, true).unwrap();
    assert!(rig.cancel_ability(HERO, n("coded")));
    assert_eq!(rig.life("coded"), ["activated", "canceled"]);
    assert_eq!(rig.log.len(), 2);
}
