use playset_abilities::*;

use crate::rig::*;

const KIT: &str = r#"
    effects.glow = { duration = "infinite", grants_tags = ["Glowing"], cues = ["Glow"] }
    abilities.guard = { duration = 5, cooldown = 9, grants_tags = ["Guarding"] }"#;
const ONE: Owner = Owner(1);
const TWO: Owner = Owner(2);

#[test]
fn an_attribute_keeps_the_first_value_and_the_oldest_remaining_limits_until_the_last_owner_leaves() {
    let (mut rig, fuel) = (Rig::new("", ""), n("Fuel"));
    rig.grant_attribute(HERO, AttributeDefinition::new(fuel, 80.0).max(100.0), ONE).unwrap();
    rig.grant_attribute(HERO, AttributeDefinition::new(fuel, 5.0).max(50.0), TWO).unwrap();
    assert_eq!((rig.get("Fuel"), rig.attribute_owners(HERO, fuel).collect()), (80.0, vec![ONE, TWO]));
    assert!(rig.revoke_attribute(HERO, fuel, ONE) && !rig.revoke_attribute(HERO, fuel, ONE));
    assert_eq!(rig.get("Fuel"), 50.0);
    rig.revoke_attribute(HERO, fuel, TWO);
    assert_eq!(rig.attribute(HERO, fuel), None);
}

#[test]
fn a_cycle_of_limits_across_owners_is_refused_even_if_it_would_close_only_later() {
    let mut rig = Rig::new("", r#"attributes = { A = { value = 1, max = "B" }, B = 1 }"#);
    let batch = [AttributeDefinition::new("C", 1.0), AttributeDefinition::new("B", 1.0).min(n("A"))];
    assert_eq!(rig.grant_attributes(HERO, &batch, ONE), Err(Error::LimitCycle(vec![n("A"), n("B")])));
    assert_eq!(rig.attributes(HERO).count(), 2);
}

#[test]
fn an_ability_runs_on_until_its_last_owner_leaves_and_then_loses_its_cooldown() {
    let (mut rig, guard, key) = (Rig::new(KIT, ""), n("guard"), Some(n("G")));
    rig.grant_ability(HERO, guard, key, ONE).unwrap();
    rig.press("G");
    assert!(rig.revoke_ability(HERO, guard, key, ONE));
    assert_eq!((rig.hero_tags(), rig.abilities(HERO).count()), (vec![n("Guarding")], 1));
    rig.release("G");
    assert!(rig.revoke_ability(HERO, guard, None, GAME));
    assert_eq!((rig.life("guard"), rig.hero_tags()), (vec!["activated", "committed", "canceled"], vec![]));
    rig.grant_ability(HERO, guard, None, GAME).unwrap();
    assert_eq!(rig.activate("guard"), "activated");
}

#[test]
fn revoking_a_set_leaves_no_trace() {
    let mut rig = Rig::new(KIT, "");
    let actor = rig.spawn(0.0, "");
    let kit = set(r#"attributes.Fuel = 1
        abilities = [{ ability = "guard" }]
        effects = ["glow"]
        tags = ["Red"]"#);
    let counts = |it: &Rig| {
        [
            it.attributes(actor).count(),
            it.abilities(actor).count(),
            it.effects(actor).count(),
            it.tags(actor).count(),
        ]
    };
    let [first, second] = [ONE, TWO].map(|owner| rig.grant_set(actor, &kit, owner).unwrap());
    rig.try_activate(actor, n("guard")).unwrap();
    assert_eq!(counts(&rig), [1, 1, 2, 3]);
    rig.revoke_set(first);
    assert_eq!(counts(&rig), [1, 1, 1, 3]);
    rig.revoke_set(second);
    assert_eq!(counts(&rig), [0; 4]);
}

#[test]
fn a_set_that_cannot_be_granted_changes_nothing() {
    let mut rig = Rig::new(KIT, "");
    let bad = set("tags = [\"Red\"]\neffects = [\"glow\"]\nabilities = [{ ability = \"gaurd\" }]");
    let error = rig.grant_set(HERO, &bad, ONE).unwrap_err();
    assert_eq!(error, Error::UnknownAbility { name: n("gaurd"), nearest: Some(n("guard")) });
    assert_eq!((rig.hero_tags(), rig.poll()), (vec![], None));
}

#[test]
fn new_definitions_keep_what_is_unchanged_and_reset_what_changed() {
    let mut rig = Rig::new(KIT, "effects = [\"glow\"]");
    rig.activate("guard");
    rig.set_definitions(&definitions(&format!("{KIT}\nabilities.more = {{}}")));
    assert_eq!(rig.hero_tags(), ["Glowing", "Guarding"]);
    rig.set_definitions(&definitions(&KIT.replace("cooldown = 9", "cooldown = 8")));
    assert_eq!((rig.hero_tags(), rig.activate("guard")), (vec![n("Glowing")], "activated"));
    assert_eq!(rig.cooldown(HERO, n("guard")).unwrap().left, 480);
}

#[test]
fn a_definition_that_goes_takes_its_state_along_and_its_grants_return_with_it() {
    let mut rig = Rig::new(KIT, "effects = [\"glow\"]");
    rig.activate("guard");
    rig.set_definitions(&Definitions::default());
    assert_eq!((rig.hero_tags(), rig.effects(HERO).count(), rig.abilities(HERO).count()), (vec![], 0, 0));
    assert_eq!(rig.activate("guard"), "not_granted");
    rig.set_definitions(&definitions(KIT));
    assert_eq!(rig.activate("guard"), "activated");
}

#[test]
fn removing_an_actor_cancels_what_runs_and_stops_its_cues() {
    let mut rig = Rig::new(KIT, "effects = [\"glow\"]");
    rig.activate("guard");
    rig.log.clear();
    rig.remove_actor(HERO).unwrap();
    rig.ticks(400);
    assert!(matches!(
        rig.log[..],
        [
            (0, Notice::Ability { what: AbilityEvent::Canceled, .. }),
            (0, Notice::Cue { what: CueEvent::Removed, .. }),
            (0, Notice::Effect { what: EffectEvent::Removed, .. })
        ]
    ));
}

#[test]
fn stale_handles_answer_errors_and_never_reach_a_successor() {
    let mut rig = Rig::new(KIT, "");
    let (activation, effect) = (rig.start("guard"), rig.apply("glow").unwrap());
    let heir = Actor::from_parts(0, 1);
    assert_eq!(rig.add_actor(heir), Err(Error::BadIndex(heir)));
    rig.remove_actor(HERO).unwrap();
    rig.add_actor(heir).unwrap();
    rig.grant_ability(heir, n("guard"), None, GAME).unwrap();
    rig.try_activate(heir, n("guard")).unwrap();
    rig.apply_effect(heir, n("glow"), Application::default()).unwrap();

    assert_eq!(rig.add_tag(HERO, n("A"), GAME), Err(Error::NoSuchActor(HERO)));
    for stale in [activation, Activation::from_bits(0), Activation::from_bits(u64::MAX)] {
        assert_eq!(rig.cancel(stale), Err(Error::NotRunning));
    }
    assert!(!rig.remove_effect(effect) && rig.hero_tags().is_empty());
    assert_eq!(rig.tags(heir).count(), 2);
    assert!(rig.add_actor(Actor::from_parts(u32::MAX, 0)).is_err());
}

#[test]
fn a_system_moves_between_threads() {
    let mut rig = Rig::new(KIT, "");
    assert_eq!(std::thread::spawn(move || rig.activate("guard")).join().unwrap(), "activated");
}
