//! Hooks before changes and effects, and the causes that they go by.

use crate::rig::*;

const RULES: &str = "pawn = 'Pawn'
    effects.hit = { tags = ['Damage.Fire', 'Magic'], modifiers = [{ attribute = 'Health', value = -10 }] }
    effects.halve.modifiers = [{ attribute = 'Health', op = 'multiply', value = 0.5 }]
    effects.rot = { tags = ['Debuff'], duration = 1, period = 1, act_on_apply = false, stack_limit = 2, modifiers = [{ attribute = 'Health', value = -3 }] }
    effects.frail = { duration = 1, modifiers = [{ attribute = 'Most', value = -50 }] }
    abilities.blood = { tags = ['Spell'], cost.Health = 4, effects = ['hit'] }
    [[actions]]
    type = 'add_abilities'
    target = 'Pawn'
    attributes = { Most = 100, Health = { value = 100, min = 0, max = 'Most' }, Shield = 0 }
    abilities = [{ ability = 'blood' }]";

fn rig(packs: &[&'static Pack], enabled: &[&str]) -> (Rig, Actor) {
    let mut rig = Rig::new(packs.iter().fold(Host::builder(), |host, pack| host.link(pack)), RULES);
    enabled.iter().for_each(|name| rig.apply(Change::enable(*name)));
    let pawn = rig.pawn();
    (rig, pawn)
}

fn spell(cause: Cause) -> String {
    let names = [cause.ability, cause.effect].map(|name| name.map_or("-", Name::as_str)).join(" ");
    format!("{:?} {} {names} {:?}", cause.kind, cause.amount, Vec::from_iter(cause.tags()))
}

fn apply(rig: &mut Rig, effect: &str) -> Option<Ticket> {
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.apply(pawn, effect, None)).unwrap()
}

/// Halves all damage. Its command deals 10, and says what it reads back.
fn armor() -> &'static Pack {
    pack!("armor", "", |registrar| {
        registrar.command("stab", "", |_, cx, _| {
            let pawn = cx.find("player").unwrap();
            cx.add_to_attribute(pawn, "Health", -10.0, None)?;
            Ok(cx.attribute(pawn, "Health").unwrap().to_string())
        })?;
        registrar.before_change("Health", 0, |_, cx, change| {
            change.amount /= 2.0;
            note(cx, spell(change.cause))
        })
    })
}

#[test]
fn a_hook_alters_every_source_and_knows_each() {
    let (mut rig, pawn) = rig(&[armor()], &["armor"]);
    rig.world.edit(|cx| cx.activate(pawn, "blood")).unwrap();
    apply(&mut rig, "rot");
    rig.tick(60);
    let read_back = rig.world.edit(|cx| {
        cx.because(Cause::NONE.tagged("Bullet"), |cx| cx.add_to_attribute(pawn, "Health", -3.0, None))?;
        Ok::<_, Error>(cx.attribute(pawn, "Health"))
    });
    assert_eq!(read_back.unwrap(), Some(90.0));
    apply(&mut rig, "halve");
    rig.world.edit(|cx| cx.add_to_attribute(pawn, "Health", 1000.0, None)).unwrap();
    assert_eq!(
        rig.notes(),
        [
            r#"Cost -4 blood - ["Spell"]"#,
            r#"Instant -10 blood hit ["Spell", "Damage.Fire", "Magic"]"#,
            r#"Period -3 - rot ["Debuff"]"#,
            r#"Instant -3 - - ["Bullet"]"#,
            "Instant -45 - halve []",
            "Instant 1000 - - []",
        ]
    );
}

#[test]
fn a_packs_own_change_waits_for_its_return_and_then_passes_its_hook() {
    let (mut rig, pawn) = rig(&[armor()], &["armor"]);
    assert_eq!(rig.world.run_command("stab", &[]).unwrap(), "100");
    assert_eq!(rig.attribute(pawn, "Health"), Some(95.0));
    rig.apply(Change::disable("armor"));
    apply(&mut rig, "hit");
    assert_eq!(rig.attribute(pawn, "Health"), Some(85.0));
}

#[test]
fn hooks_chain_by_priority_and_then_by_name_whichever_came_first() {
    let zinc = pack!("zinc", "", |registrar| {
        registrar.before_change("Health", 0, |_, cx, change| note(cx, format!("zinc {}", change.amount)))?;
        registrar.before_change("Health", -1, |_, cx, change| {
            change.amount -= 2.0;
            if change.cause.has_tag("Debuff") {
                change.stop();
            }
            note(cx, "first")
        })
    });
    let (mut rig, pawn) = rig(&[zinc, armor()], &["zinc", "armor"]);
    apply(&mut rig, "hit");
    apply(&mut rig, "rot");
    rig.tick(60);
    assert_eq!(rig.notes(), ["first", r#"Instant -10 - hit ["Damage.Fire", "Magic"]"#, "zinc -6", "first"]);
    assert_eq!(rig.attribute(pawn, "Health"), Some(94.0));
}

#[test]
fn what_a_hook_changes_is_done_before_the_next_blow() {
    let shield = pack!("shield", "", |registrar| {
        registrar.before_change("Shield", 0, |_, _, _| Ok(()))?;
        registrar.before_change("Health", 0, |_, cx, change| {
            let absorbed = cx.attribute(change.actor, "Shield").unwrap().min(-change.amount);
            change.amount += absorbed;
            cx.add_to_attribute(change.actor, "Shield", -absorbed, None)
        })
    });
    let (mut rig, pawn) = rig(&[shield], &["shield"]);
    rig.world
        .edit(|cx| cx.set_attribute(pawn, "Shield", 12.0).and_then(|()| cx.activate(pawn, "blood")))
        .unwrap();
    assert_eq!((rig.attribute(pawn, "Shield"), rig.attribute(pawn, "Health")), (Some(0.0), Some(98.0)));
}

#[test]
fn a_loop_through_a_hook_is_cut_off_even_if_it_branches() {
    let echo = pack!("echo", "", |registrar| registrar.before_change("Shield", 0, |_, cx, change| {
        (0..2).try_for_each(|_| cx.add_to_attribute(change.actor, "Shield", 1.0, None))
    }));
    let (mut rig, pawn) = rig(&[echo], &["echo"]);
    rig.world.edit(|cx| cx.add_to_attribute(pawn, "Shield", 1.0, None)).unwrap();
    rig.one_error(&["`Shield` re-triggers itself without end"]);
    apply(&mut rig, "hit");
    assert_eq!(rig.attribute(pawn, "Health"), Some(90.0));
}

#[test]
fn a_hook_that_panics_or_leaves_no_number_changes_nothing() {
    let wild = pack!("wild", "", |registrar| registrar.before_change("Health", 0, |_, _, change| {
        assert!(change.cause.effect.is_some(), "no effect");
        change.amount = f64::NAN;
        Ok(())
    }));
    let (mut rig, pawn) = rig(&[wild], &["wild"]);
    apply(&mut rig, "hit");
    rig.one_error(&["feature `wild`", "NaN", "finite"]);
    rig.world.edit(|cx| cx.add_to_attribute(pawn, "Health", -1.0, None)).unwrap();
    rig.one_error(&["panicked", "no effect"]);
    assert_eq!((rig.attribute(pawn, "Health"), rig.features().len()), (Some(89.0), 0));
}

#[test]
fn a_hook_keeps_an_effect_off_and_one_that_it_lets_in_is_its_owners() {
    let saint =
        pack!("saint", "effects.bless = { tags = ['Debuff.Not'], duration = 'infinite' }", |registrar| {
            registrar.command("bless", "", |_, cx, _| {
                Ok(format!("{:?}", cx.apply(cx.find("player").unwrap(), "bless", None)?))
            })?;
            registrar.on_effect("Debuff", |_, cx, event| {
                note(cx, format!("{} {}", event.effect, event.what.as_str()))
            })?;
            registrar.before_effect("Debuff", 0, |_, cx, actor, _| Ok(!cx.has_tag(actor, "Immune")))
        });
    let (mut rig, pawn) = rig(&[saint], &[]);
    let before = rig.world.ledger();
    rig.apply(Change::enable("saint"));
    assert_eq!(rig.world.run_command("bless", &[]).unwrap(), "None");
    let ticket = apply(&mut rig, "rot").unwrap();
    rig.world.edit(|cx| cx.withdraw(ticket)).unwrap();
    _ = (apply(&mut rig, "rot"), apply(&mut rig, "rot"));
    rig.tick(60);
    rig.world.edit(|cx| cx.add_tag(pawn, "Immune")).unwrap();
    assert_eq!(apply(&mut rig, "rot"), None);
    let steps = ["applied", "dispelled", "applied", "stacked", "expired", "blocked"]
        .map(|step| format!("rot {step}"));
    assert_eq!(rig.notes(), [&["bless applied".to_owned()], &steps[..]].concat());

    rig.world.edit(|cx| cx.remove_tag(pawn, "Immune")).unwrap();
    rig.apply(Change::disable("saint"));
    assert_eq!((rig.world.abilities().effects(pawn).count(), rig.world.ledger()), (0, before));
}

#[test]
fn a_listener_can_tell_a_blow_from_a_limit_and_an_expiry() {
    let ear = pack!("ear", "", |registrar| {
        for name in ["Health", "Most"] {
            registrar
                .on_attribute(name, move |_, cx, _| note(cx, format!("{name} {:?}", cx.cause().kind)))?;
        }
        Ok(())
    });
    let (mut rig, _) = rig(&[ear], &["ear"]);
    _ = (apply(&mut rig, "hit"), apply(&mut rig, "frail"));
    rig.tick(60);
    assert_eq!(rig.notes(), ["Health Instant", "Most Lasting", "Health Limit", "Most Expiry"]);
}

struct Riposte;

impl Ability for Riposte {
    fn can_activate(&self, cx: &mut Context, _: Actor) -> bool {
        !cx.cause().has_tag("Poison")
    }

    async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
        let cause = cx.cause();
        note(cx, spell(cause))?;
        cx.next_tick().await?;
        cx.cue(Cue::new("Cue.Clang"))?;
        cx.add_to_attribute(pawn, "Health", -2.0, None)
    }
}

#[test]
fn an_ability_knows_the_cause_of_its_event_and_is_the_cause_of_what_its_code_does() {
    let fencer = pack!(
        "fencer",
        "abilities.riposte = { tags = ['Blade'], start.event = 'Hit' }
        actions = [{ type = 'add_abilities', target = 'Pawn', abilities = [{ ability = 'riposte' }] }]",
        |registrar| registrar.ability("riposte", Riposte)
    );
    let (mut rig, pawn) = rig(&[fencer, armor()], &["fencer", "armor"]);
    for tag in ["Poison", "Axe"] {
        let hit = GameplayEvent::new(pawn, "Hit").magnitude(7.0);
        rig.world.edit(|cx| cx.because(Cause::NONE.tagged(tag), |cx| cx.send_event(hit))).unwrap();
    }
    assert_eq!(rig.notes(), [r#"Instant 7 - - ["Axe"]"#]);
    rig.world.tick();
    let events = Vec::from_iter(rig.world.drain_events());
    let cue = events.iter().find_map(|event| match &event.kind {
        playset::EventKind::Cue { cue, .. } => Some(**cue),
        _ => None,
    });
    assert_eq!(spell(*cue.unwrap().cause()), r#"Instant 0 riposte - ["Blade"]"#);
    assert_eq!((cue, rig.attribute(pawn, "Health")), (Some(Cue::new("Cue.Clang")), Some(99.0)));
}

#[test]
fn tags_and_strangers_abilities_are_heard_and_a_misspelling_is_refused() {
    let ear = pack!("ear", "", |registrar| {
        registrar.on_tag("State", |_, cx, _, present| note(cx, present))?;
        for kind in ["Spell", "blood", "absent"] {
            registrar.on_ability(kind, move |_, cx, event| match event.what {
                AbilityStep::Committed => note(cx, format!("{kind} {}", event.ability)),
                _ => Ok(()),
            })?;
        }
        Ok(())
    });
    let deaf =
        pack!("deaf", "abilities.frost = {}", |registrar| registrar.on_ability("frots", |_, _, _| Ok(())));
    let (mut rig, pawn) = rig(&[ear, deaf], &["ear"]);
    rig.world.edit(|cx| cx.add_tag(pawn, "State.A").and_then(|()| cx.activate(pawn, "blood"))).unwrap();
    rig.world.edit(|cx| cx.remove_tag(pawn, "State.A")).unwrap();
    assert_eq!(rig.notes(), ["true", "Spell blood", "blood blood", "false"]);
    rig.refuse(Change::enable("deaf"), &["did you mean `frost`?"]);
}
