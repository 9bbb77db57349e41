use allocation_counter::measure;
use playset_abilities::*;

use crate::rig::*;

const BUSY: &str = r#"
    [effects]
    burn = { duration = "infinite", period = 0.05, cues = ["Burn"], modifiers = [{ attribute = "Health", value = -1 }] }
    mend = { duration = "infinite", period = 0.2, events = ["Mend"], modifiers = [{ attribute = "Health", value = 4 }] }
    rush = { duration = 0.05, grants_tags = ["State.Fast"], modifiers = [{ attribute = "MaxHealth", value = 9 }] }
    [abilities]
    fire = { start = "held", cooldown = 0.1, duration = 0.05, cost.Health = 1, effects = ["rush"] }
    sigh = { start.event = "Mend" }"#;
const KIT: &str = r#"
    attributes = { MaxHealth = 900, Health = { value = 900, max = "MaxHealth" } }
    abilities = [{ ability = "fire", input = "Fire" }, { ability = "sigh" }]
    effects = ["burn", "mend"]"#;

#[test]
fn a_steady_tick_allocates_nothing() {
    let (mut system, kit, fire) = (AbilitySystem::new(&definitions(BUSY)), set(KIT), n("Fire"));
    system.set_watch_all(true);
    for actor in (0..20).map(|index| Actor::from_parts(index, 0)) {
        system.add_actor(actor).unwrap();
        let _ = system.grant_set(actor, &kit, GAME).unwrap();
        system.input_pressed(actor, fire).unwrap();
    }
    let mut notices = 0;
    let mut run = |ticks| {
        for _ in 0..ticks {
            system.tick();
            system.input_released(HERO, fire).unwrap();
            system.input_pressed(HERO, fire).unwrap();
            system.retry_held();
            notices += std::iter::from_fn(|| system.poll()).count();
        }
    };
    run(24);
    assert_eq!(measure(|| run(600)).count_total, 0);
    assert!(notices > 20_000);
}

#[test]
fn an_actor_without_state_takes_sixteen_bytes_and_one_with_attributes_under_a_kilobyte() {
    let mut system = AbilitySystem::default();
    let actors = || (0..1024).map(|index| Actor::from_parts(index, 0));
    let bare = measure(|| actors().for_each(|actor| system.add_actor(actor).unwrap()));
    assert!(bare.bytes_current <= 16 * 1024, "{bare:?}");
    let attributes = set(KIT).attributes;
    let granted = measure(|| actors().for_each(|it| system.grant_attributes(it, &attributes, GAME).unwrap()));
    assert!(granted.bytes_current < 1024 * 1024, "{granted:?}");
}

#[test]
fn granting_and_revoking_again_and_again_keeps_no_memory() {
    let (mut system, kit) = (AbilitySystem::new(&definitions(BUSY)), set(KIT));
    system.add_actor(HERO).unwrap();
    let mut toggle = |times| {
        for _ in 0..times {
            let granted = system.grant_set(HERO, &kit, GAME).unwrap();
            assert!(matches!(system.try_activate(HERO, n("fire")), Ok(Attempt::Started(_))));
            system.revoke_set(granted);
            system.remove_effects(HERO, n("rush")).unwrap();
            while system.poll().is_some() {}
        }
    };
    toggle(3);
    assert_eq!(measure(|| toggle(1000)).bytes_current, 0);
}
