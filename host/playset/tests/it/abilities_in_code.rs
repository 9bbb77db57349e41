use crate::rig::*;

/// A world whose pawn has 10 mana and the ability `spell` on Q, with this code.
macro_rules! caster {
    ($definition:literal, |$cx:ident, $pawn:ident| $body:expr) => {{
        struct Spell;
        impl Ability for Spell {
            fn can_activate(&self, cx: &mut Context, pawn: Actor) -> bool {
                !cx.has_tag(pawn, "Unlucky")
            }

            #[allow(unused_variables)]
            async fn activate(&self, $cx: &mut AbilityContext, $pawn: Actor) -> Result<()> {
                $body
            }

            fn finished(&self, cx: &mut Context, _: Actor, canceled: bool) -> Result<()> {
                note(cx, if canceled { "canceled" } else { "ended" })
            }
        }
        let magic = pack!(
            "magic",
            concat!(
                "provides.targeters = ['named']\n",
                "effects.hex.modifiers = [{ attribute = 'Mana', op = 'add', value = -1 }]\n",
                "actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Mana = 10, abilities = [{ ability = 'spell', input = 'Cast' }] }]\n",
                "[input_actions.Cast]\n[abilities.spell]\n",
                $definition
            ),
            |registrar| {
                registrar.targeter("named", |_, cx, _, settings: Value| {
                    Ok(settings["who"].as_str().and_then(|name| cx.find(name)).map(|actor| TargetData::new(vec![actor], None)))
                })?;
                registrar.ability("spell", Spell)
            }
        );
        Rig::new(Host::builder().link(magic), &format!("pawn = 'Pawn'\nfeatures = ['magic']\n{}", keys("spells", "Cast", "Q", "Pawn")))
    }};
}

#[test]
fn an_ability_waits_for_each_kind_of_task_from_top_to_bottom() {
    let mut rig = caster!("", |cx, pawn| {
        cx.input_released().await?;
        note(cx, "released")?;
        cx.delay(0.1).await?;
        note(cx, "delayed")?;
        cx.input_pressed().await?;
        note(cx, "pressed")?;
        let event = cx.gameplay_event("Event").await?;
        note(cx, format!("{} {} {}", event.tag, event.magnitude, event.instigator == Some(pawn)))?;
        cx.tag_added("Wet").await?;
        cx.tag_removed("Wet").await?;
        let change = cx.attribute_changed("Mana").await?;
        note(cx, format!("{} to {}", change.old, change.new))
    });
    let pawn = rig.pawn();
    rig.press(Key::Q);
    rig.tick(2);
    rig.release(Key::Q);
    rig.tick(10);
    rig.press(Key::Q);
    rig.tick(1);
    rig.world
        .edit(|cx| cx.send_event(GameplayEvent::new(pawn, "Event.Hit").by(pawn).magnitude(3.0)))
        .unwrap();
    rig.world.edit(|cx| cx.add_tag(pawn, "Wet.Soaked")).unwrap();
    rig.world.edit(|cx| cx.remove_tag(pawn, "Wet.Soaked")).unwrap();
    rig.world.edit(|cx| cx.set_attribute(pawn, "Mana", 4.0)).unwrap();
    assert_eq!(
        rig.timed_notes(),
        ["3 released", "9 delayed", "13 pressed", "13 Event.Hit 3 true", "13 10 to 4", "13 ended"]
    );
    assert_eq!(rig.errors(), NONE);
}

#[test]
fn a_race_goes_to_the_first_task() {
    let mut rig = caster!("", |cx, pawn| {
        let first = cx.input_released().or(cx.delay(0.1)).await?;
        note(cx, format!("{first:?}"))
    });
    for held in [2, 20] {
        rig.press(Key::Q);
        rig.tick(held);
        rig.release(Key::Q);
        rig.tick(10);
    }
    assert_eq!(rig.notes(), ["First(())", "ended", "Second(())", "ended"]);
}

#[test]
fn its_own_check_comes_last_and_a_failed_commit_cancels_it_without_an_error() {
    let mut rig = caster!("cost.Mana = 10", |cx, pawn| {
        cx.delay(0.1).await?;
        cx.commit()?;
        note(cx, "cast")
    });
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.add_tag(pawn, "Unlucky").and(cx.activate(pawn, "spell"))).unwrap();
    rig.world.edit(|cx| cx.remove_tag(pawn, "Unlucky").and(cx.activate(pawn, "spell"))).unwrap();
    rig.world.edit(|cx| cx.set_attribute(pawn, "Mana", 9.0)).unwrap();
    rig.tick(6);
    assert_eq!(
        rig.take(&["ability"], &["what", "reason"]),
        ["failed custom", "activated", "failed cost", "canceled"]
    );
    assert_eq!((rig.notes(), rig.errors()), (vec!["canceled".to_owned()], vec![]));
}

#[test]
fn its_duration_outlasts_its_code_and_its_tasks_end_with_it() {
    let mut rig = caster!("duration = 0.5", |cx, pawn| {
        cx.commit()?;
        if cx.has_tag(pawn, "Patient") {
            cx.delay(1.0).await?;
        }
        note(cx, "returned")
    });
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.activate(pawn, "spell")).unwrap();
    rig.tick(40);
    rig.world.edit(|cx| cx.add_tag(pawn, "Patient").and(cx.activate(pawn, "spell"))).unwrap();
    rig.tick(100);
    rig.world.edit(|cx| cx.activate(pawn, "spell")).unwrap();
    rig.apply(Change::Disable { feature: "magic".into(), cascade: true });
    assert_eq!(rig.timed_notes(), ["0 returned", "30 ended", "70 ended", "140 canceled"]);
}

#[test]
fn a_packs_targeter_can_refuse_and_code_confirms_again_and_again() {
    let mut rig = caster!(
        "targeting = { custom = 'named', settings.who = 'victim', confirm = 'custom_multi', effects = ['hex'] }",
        |cx, pawn| {
            for _ in 0..3 {
                let found = cx.target();
                cx.confirm()?;
                if let Either::First(data) = found.or(cx.delay(0.1)).await? {
                    let name = cx.name(data.actors[0])?;
                    note(cx, name)?;
                    cx.apply_to_targets()?;
                }
            }
            Ok(())
        }
    );
    rig.press(Key::Q);
    rig.tick(3);
    let victim = rig.spawn("victim", "Pawn");
    rig.tick(10);
    assert_eq!(
        (rig.timed_notes(), rig.errors()),
        (vec!["7 victim".to_owned(), "7 victim".into(), "7 ended".into()], vec![])
    );
    assert_eq!(rig.attribute(victim, "Mana"), Some(8.0));
}

#[test]
fn an_error_in_its_code_cancels_it_and_a_panic_fails_its_pack() {
    let mut rig = caster!("grants_tags = ['Casting']", |cx, pawn| {
        cx.next_tick().await?;
        assert!(!cx.has_tag(pawn, "Cursed"), "backfire");
        Err(Error::new("fizzle"))
    });
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.activate(pawn, "spell")).unwrap();
    rig.tick(1);
    rig.one_error(&["magic", "fizzle"]);
    assert_eq!(rig.notes(), ["canceled"]);
    rig.world.edit(|cx| cx.add_tag(pawn, "Cursed").and(cx.activate(pawn, "spell"))).unwrap();
    rig.tick(1);
    rig.one_error(&["magic", "backfire"]);
    assert!(rig.features().is_empty() && !rig.world.edit(|cx| cx.has_tag(pawn, "Casting")));
}
