use playset_abilities::*;

use crate::rig::*;

fn ran_away_once(rig: &mut Rig) -> bool {
    matches!(rig.errors()[..], [Error::Runaway { .. }])
}

#[test]
fn an_effect_that_re_triggers_itself_is_cut_off_however_it_branches() {
    for events in [r#""Echo""#, r#""Echo", "Echo", "Echo""#] {
        let mut rig = Rig::new(
            &format!(
                r#"effects.echo.events = [{events}]
                abilities = {{ echo = {{ start.event = "Echo", effects = ["echo"] }}, other = {{}} }}"#
            ),
            "",
        );
        rig.apply("echo");
        assert!(ran_away_once(&mut rig));
        assert_eq!(rig.activate("other"), "activated");
    }
}

#[test]
fn a_crowd_that_keeps_answering_each_other_is_cut_off() {
    let mut rig = Rig::new(
        r#"effects.prick.events = ["Hit"]
        abilities.thorns = { start.event = "Hit", targeting = { radius = 5, effects = ["prick"] } }"#,
        "attributes.Health = 1",
    );
    for _ in 0..30 {
        rig.spawn(0.0, "attributes.Health = 1\nabilities = [{ ability = \"thorns\" }]");
    }
    rig.apply("prick");
    assert!(ran_away_once(&mut rig));
}

#[test]
fn a_long_chain_that_ends_and_a_wide_one_are_no_runaway() {
    let mut rig = Rig::new(
        r#"effects.echo.events = ["Echo"]
        abilities.echo = { start.event = "Echo", effects = ["echo"], cost.Mana = 1 }"#,
        "",
    );
    let kit = "attributes.Mana = 20\nabilities = [{ ability = \"echo\" }]";
    let crowd: Vec<Actor> = (0..1000).map(|_| rig.spawn(0.0, kit)).collect();
    rig.set_base(crowd[0], n("Mana"), 100.0, None).unwrap();
    for &actor in &crowd {
        rig.send_event(actor, n("Echo"), None, 0.0).unwrap();
    }
    assert_eq!(rig.errors(), []);
    assert!(crowd.iter().all(|&actor| rig.of(actor, "Mana") == 0.0));
}

#[test]
fn code_that_waits_without_end_for_what_is_so_already_is_canceled() {
    let mut rig = Rig::new("[abilities.coded]", "");
    rig.try_activate(HERO, n("coded")).unwrap();
    rig.drain_with(|system, notice| {
        if let Notice::Started { activation, .. } | Notice::Task { activation, .. } = *notice {
            system.wait(activation, Task::TagRemoved(n("Absent"))).unwrap();
        }
    });
    assert!(ran_away_once(&mut rig));
    assert_eq!(rig.life("coded"), ["activated", "canceled"]);
}

#[test]
fn a_watcher_that_keeps_changing_what_it_watches_is_cut_off() {
    let mut rig = Rig::new("", "attributes.Count = 0");
    rig.set_watch_all(true);
    rig.add_to_base(HERO, n("Count"), 1.0, None).unwrap();
    rig.drain_with(|system, notice| {
        if let Notice::Attribute(change) = notice {
            system.add_to_base(HERO, change.attribute, 1.0, None).unwrap();
        }
    });
    assert!(ran_away_once(&mut rig));
}

#[test]
fn of_effects_that_switch_each_other_without_end_one_is_removed() {
    let mut rig = Rig::new(
        r#"[effects]
        bystander = { duration = "infinite", ongoing_requires = ["A"] }
        a = { duration = "infinite", grants_tags = ["A"], ongoing_blocked_by = ["B"] }
        b = { duration = "infinite", grants_tags = ["B"], ongoing_requires = ["A"] }"#,
        r#"effects = ["bystander", "a", "b"]"#,
    );
    assert!(ran_away_once(&mut rig));
    assert_eq!((rig.effects(HERO).count(), rig.effects(HERO).next().unwrap().name), (2, n("bystander")));
}

#[test]
fn a_periodic_effect_that_breeds_stops_piling_up() {
    let mut rig = Rig::new(
        r#"effects.spore = { duration = "infinite", period = 0.1, events = ["Spore"] }
        abilities.breed = { start.event = "Spore", effects = ["spore"] }"#,
        "",
    );
    rig.apply("spore");
    rig.ticks(12);
    assert_eq!(rig.effects(HERO).count(), 1024);
    assert!(rig.errors().contains(&Error::TooManyEffects(n("spore"))));
}
