use crate::rig::*;

/// Adds one of everything, and has no clean-up code.
pub fn everything() -> &'static Pack {
    pack!(
        "everything",
        r#"
        [input_actions.Fly]
        [input_contexts.air]
        mappings = [{ action = "Fly", key = "F" }]
        [effects.glow]
        duration = "infinite"
        grants_tags = ["Glowing"]
        modifiers = [{ attribute = "Health", op = "multiply", value = 2 }]
        [abilities.fly]
        duration = 10
        cooldown = 10
        "#,
        |registrar| {
            let set = registrar
                .ability_set(json!({ "attributes": { "Fuel": 5 }, "abilities": [{ "ability": "fly" }] }))?;
            registrar.command("boom", "panics", |_, _, _| panic!("boom"))?;
            registrar.every(0.1, |_, cx| note(cx, "pulse"))?;
            registrar.on_extension("Pawn", move |_, cx, pawn, event| {
                if !event.is_arrival() {
                    return Ok(());
                }
                cx.give(pawn, set)?;
                cx.activate(pawn, "fly")?;
                cx.add_context(pawn, "air")?;
                cx.add_tag(pawn, "Marked")?;
                cx.apply(pawn, "glow", None)?;
                cx.add_component(pawn, "Wings", &2)?;
                cx.block_input(pawn, "Fly", true)?;
                cx.set_component(pawn, "Wings", &3)?;
                // Once `fly` has started.
                cx.after(0.0, move |_: &mut Self, cx| cx.inhibit(pawn, true))?;
                cx.replicate("score", Some(pawn), &7)?;
                cx.after(1.0, |_: &mut Self, cx| note(cx, "late"))?;
                cx.spawn("Drone").map(drop)
            })
        },
        fn start(&mut self, cx: &mut Context) -> Result<()> {
            cx.add_bot("helper").map(drop)
        }
    )
}

#[test]
fn off_leaves_no_trace_but_what_has_happened_stays() {
    let mut rig = Rig::new(
        Host::builder().link(everything()),
        &format!("pawn = 'Pawn'\n{}", grant("attributes.Health = 100")),
    );
    let (pawn, before) = (rig.pawn(), (rig.world.snapshot(), rig.world.ledger()));
    rig.apply(Change::enable("everything"));
    rig.tick(6);
    assert_eq!(
        (rig.attribute(pawn, "Health"), rig.world.actors().count(), rig.notes().len()),
        (Some(200.0), 6, 1)
    );
    assert_eq!(rig.world.edit(|cx| cx.replicated("score", Some(pawn))).unwrap(), Some(7));
    assert!(rig.world.ledger_of(pawn).iter().any(|entry| entry.kind == "inhibition"));

    rig.apply(Change::disable("everything"));
    rig.tick(120);
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
    assert_eq!((rig.notes(), rig.errors(), rig.world.commands().count()), (vec![], vec![], 0));
    assert_eq!(rig.world.edit(|cx| cx.replicated::<i32>("score", Some(pawn))).unwrap(), None);
    assert!(rig.take(&["ability"], &["actor", "what"]).contains(&"player canceled".to_owned()));

    // The cooldown went too, so it flies again at once.
    rig.apply(Change::enable("everything"));
    assert!(rig.world.edit(|cx| cx.is_running(pawn, "fly")));
    rig.world.edit(|cx| cx.add_to_attribute(pawn, "Health", -30.0, None)).unwrap();
    rig.apply(Change::disable("everything"));
    assert_eq!(rig.attribute(pawn, "Health"), Some(70.0));
}

#[test]
fn a_lasting_effect_goes_with_its_definition_whoever_applied_it() {
    let mut rig = Rig::new(
        Host::builder().manifest(data("fire", "[effects.burn]\nduration = 9\ngrants_tags = ['Hot']")),
        "pawn = 'Pawn'",
    );
    let (pawn, before) = (rig.pawn(), (rig.world.snapshot(), rig.world.ledger()));
    rig.apply(Change::enable("fire"));
    rig.world.edit(|cx| cx.apply(pawn, "burn", None)).unwrap();
    assert!(rig.world.why("Hot", Some(pawn)).unwrap().contains("effect `burn` of feature `fire`"));
    rig.apply(Change::disable("fire"));
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
}

#[test]
fn two_modes_that_grant_one_attribute_do_not_reset_it_unless_the_switch_is_fresh() {
    let mode = |max: u32| {
        format!("pawn = 'Pawn'\n{}", grant(&format!("attributes.Health = {{ value = {max}, max = {max} }}")))
    };
    let mut rig = Rig::new(Host::builder().experience("tough", mode(200)), &mode(100));
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.set_attribute(pawn, "Health", 40.0)).unwrap();
    rig.apply(Change::switch("tough"));
    assert_eq!(rig.attribute(pawn, "Health"), Some(40.0));
    rig.world.edit(|cx| cx.set_attribute(pawn, "Health", 999.0)).unwrap();
    assert_eq!(rig.attribute(pawn, "Health"), Some(200.0));
    rig.apply(Change::Switch { experience: "main".into(), fresh: true });
    assert_eq!(rig.attribute(pawn, "Health"), Some(100.0));
}

#[test]
fn a_hold_of_a_key_outlives_a_switch_between_modes_that_share_its_context() {
    let mode = format!("pawn = 'Pawn'\n{}", keys("foot", "Run", "W", "Pawn"));
    let mut rig = Rig::new(Host::builder().experience("other", &mode), &mode);
    rig.press(Key::W);
    rig.tick(1);
    rig.apply(Change::switch("other"));
    rig.tick(1);
    assert_eq!(rig.take(&["input"], &["tick", "phase"]), ["1 started", "1 triggered", "2 triggered"]);
}

#[test]
fn a_component_with_two_owners_has_the_value_of_the_first_that_is_left() {
    let bag = |name: &str, slots: u32| {
        data(
            name,
            &format!("[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.Bag = {slots}"),
        )
    };
    let mut rig = Rig::new(
        Host::builder().manifest(bag("one", 1)).manifest(bag("two", 2)),
        "pawn = 'Pawn'\nfeatures = ['one', 'two']",
    );
    assert_eq!(rig.world.component::<u32>(rig.pawn(), "Bag"), Some(1));
    let values = ["one", "two"].map(|name| {
        rig.apply(Change::disable(name));
        rig.world.component::<u32>(rig.pawn(), "Bag")
    });
    assert_eq!(values, [Some(2), None]);
}

#[test]
fn an_ability_that_starts_on_grant_starts_again_only_if_its_code_or_definition_is_new() {
    struct Hum;
    impl Ability for Hum {
        async fn activate(&self, cx: &mut AbilityContext, _: Actor) -> Result<()> {
            cx.commit()
        }
    }
    let auras = pack!(
        "auras",
        "settings.cooldown = 9
        abilities.glow = { start = 'grant', duration = 'infinite', cooldown = '$settings.cooldown' }
        abilities.hum = { start = 'grant', duration = 'infinite', cooldown = 9 }
        actions = [{ type = 'add_abilities', target = 'Pawn', abilities = [{ ability = 'glow' }, { ability = 'hum' }] }]",
        |registrar| registrar.ability("hum", Hum)
    );
    let other = "pawn = 'Pawn'\nfeatures.auras = { version = '1', settings.cooldown = 5 }";
    let mut rig = Rig::new(
        Host::builder().link(auras).experience("other", other),
        "pawn = 'Pawn'\nfeatures = ['auras']",
    );
    rig.forget_events();
    rig.rebuild("auras").unwrap();
    assert_eq!(
        rig.take(&["ability"], &["ability", "what"]),
        ["hum canceled", "hum activated", "hum committed"]
    );
    rig.apply(Change::switch("other"));
    let mut glow = rig.take(&["ability"], &["ability", "what"]);
    glow.retain(|event| event.starts_with("glow"));
    assert_eq!(glow, ["glow canceled", "glow activated", "glow committed"]);
}
