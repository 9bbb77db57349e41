use playset_abilities::*;

use crate::rig::*;

const EFFECTS: &str = r#"[effects]
    rush = { duration = 1, modifiers = [{ attribute = "Speed", op = "add", value = 500 }] }
    slow = { duration = 2, modifiers = [{ attribute = "Speed", op = "multiply", value = 0.5 }] }
    moon = { duration = "infinite", modifiers = [{ attribute = "Speed", op = "override", value = 2 }] }
    jupiter = { duration = "infinite", modifiers = [{ attribute = "Speed", op = "override", value = 25 }] }
    heal = { modifiers = [{ attribute = "Health", value = 50 }] }
    hit = { modifiers = [{ attribute = "Nothing", value = 1 }, { attribute = "Health", value = -20 }] }
    giant = { duration = 1, modifiers = [{ attribute = "MaxHealth", value = 100 }] }
    huge = { duration = 1, modifiers = [{ attribute = "Speed", op = "multiply", value = 1e300 }] }"#;
const HEALTH: &str = r#"attributes = { MaxHealth = 100, Health = { value = 90, max = "MaxHealth" } }"#;

#[test]
fn tags_are_counted_and_a_child_satisfies_a_query_for_its_parent() {
    let mut rig = Rig::new("", "");
    ["+A.B", "+A.B", "+C", "-A.B"].into_iter().for_each(|change| rig.tag(change));
    assert_eq!(["A", "A.B", "A.B.C", "C.D"].map(|tag| rig.has_tag(HERO, n(tag))), [true, true, false, false]);
    assert_eq!(rig.hero_tags(), ["A.B", "C"]);
    assert!(!rig.remove_tag(HERO, n("A"), GAME) && !rig.remove_tag(HERO, n("A.B"), Owner(9)));
    rig.tag("-A.B");
    assert_eq!(rig.tag_count(HERO, n("A")), 0);
}

#[test]
fn only_watched_tags_are_reported_and_only_when_they_come_or_go() {
    let mut rig = Rig::new("", "");
    rig.watch_tag(n("A"));
    ["+A.B", "+A.C", "+D", "-A.B", "-A.C"].into_iter().for_each(|change| rig.tag(change));
    rig.unwatch_tag(n("A"));
    rig.tag("+A");
    let expected = [true, false].map(|present| Notice::Tag { actor: HERO, tag: n("A"), present });
    assert_eq!(rig.seen(|_, notice| Some(notice.clone())), expected);
}

#[test]
fn additions_come_before_multiplications_and_two_halves_make_a_quarter() {
    let mut rig = Rig::new(EFFECTS, "attributes.Speed = 100");
    for effect in ["slow", "rush", "slow"] {
        rig.apply(effect);
    }
    assert_eq!((rig.get("Speed"), rig.attribute(HERO, n("Speed")).unwrap().base), (150.0, 100.0));
}

#[test]
fn a_clamped_buff_gives_back_what_it_took() {
    let mut rig = Rig::new(EFFECTS, "attributes.Speed = { value = 100, min = 0, max = 300 }");
    rig.apply("rush");
    assert_eq!(rig.get("Speed"), 300.0);
    rig.ticks(60);
    assert_eq!(rig.get("Speed"), 100.0);
}

#[test]
fn overheal_is_not_banked_and_a_missing_attribute_is_skipped() {
    let mut rig = Rig::new(EFFECTS, HEALTH);
    rig.apply("heal");
    rig.apply("hit");
    assert_eq!((rig.get("Health"), rig.attribute(HERO, n("Nothing"))), (80.0, None));
}

#[test]
fn the_newest_override_wins_and_overrides_unwind_in_any_order() {
    for (first, between) in [(0, 25.0), (1, 2.0)] {
        let mut rig = Rig::new(EFFECTS, "attributes.Speed = 10");
        let handles = ["moon", "jupiter"].map(|effect| rig.apply(effect).unwrap());
        assert_eq!(rig.get("Speed"), 25.0);
        rig.remove_effect(handles[first]);
        assert_eq!(rig.get("Speed"), between);
        rig.remove_effect(handles[1 - first]);
        assert_eq!(rig.get("Speed"), 10.0);
    }
}

#[test]
fn a_limit_follows_the_current_value_of_the_attribute_that_it_names() {
    let mut rig = Rig::new(EFFECTS, HEALTH);
    rig.apply("giant");
    rig.apply("heal");
    assert_eq!(rig.get("Health"), 140.0);
    rig.ticks(60);
    rig.apply("hit");
    assert_eq!(rig.get("Health"), 80.0);
}

#[test]
fn a_chain_of_limits_holds_in_any_order_of_grants() {
    let [a, b, c] =
        [("A", 30.0), ("B", 20.0), ("C", 10.0)].map(|(name, at)| AttributeDefinition::new(name, at));
    let (a, b) = (a.max(b.name), b.max(c.name));
    for order in [[a, b, c], [c, b, a], [b, a, c], [a, c, b]] {
        let mut rig = Rig::new("", "");
        order.into_iter().for_each(|attribute| rig.grant_attribute(HERO, attribute, GAME).unwrap());
        assert_eq!(rig.get("A"), 10.0);
        rig.set_base(HERO, c.name, 4.0, None).unwrap();
        assert_eq!(rig.get("A"), 4.0);
    }
}

#[test]
fn a_lasting_modifier_reaches_an_attribute_that_is_granted_later() {
    let mut rig = Rig::new(EFFECTS, "");
    rig.apply("slow");
    rig.grant_attribute(HERO, AttributeDefinition::new("Speed", 8.0), GAME).unwrap();
    assert_eq!(rig.get("Speed"), 4.0);
}

#[test]
fn a_change_of_a_watched_attribute_says_who_caused_it() {
    let mut rig = Rig::new(EFFECTS, HEALTH);
    let enemy = Some(rig.spawn(1.0, ""));
    rig.watch_attribute(n("Health"));
    rig.apply_effect(HERO, n("hit"), Application { instigator: enemy, ..Application::default() }).unwrap();
    rig.add_to_base(HERO, n("MaxHealth"), -50.0, Some(HERO)).unwrap();
    rig.apply("heal");
    let changes = rig.seen(|_, notice| match notice {
        Notice::Attribute(change) => Some((change.old, change.new, change.instigator)),
        _ => None,
    });
    assert_eq!(changes, [(90.0, 70.0, enemy), (70.0, 50.0, Some(HERO))]);
}

#[test]
fn values_stay_finite() {
    let mut rig = Rig::new(EFFECTS, "attributes.Speed = 1");
    rig.apply("huge");
    rig.apply("huge");
    assert_eq!(rig.get("Speed"), f64::MAX);
    rig.set_base(HERO, n("Speed"), 0.0, None).unwrap();
    assert_eq!(rig.get("Speed"), 0.0);
    assert_eq!(rig.set_base(HERO, n("Speed"), f64::NAN, None), Err(Error::NotFinite(n("Speed"))));
    let endless = AttributeDefinition::new("A", f64::INFINITY);
    assert_eq!(rig.grant_attribute(HERO, endless, GAME), Err(Error::NotFinite(n("A"))));
}
