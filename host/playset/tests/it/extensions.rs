use crate::rig::*;

fn listener() -> &'static Pack {
    pack!("listener", "", |registrar| registrar.on_extension("Pawn", |_, cx, actor, event| match event {
        Extension::Reached(_) => Ok(()),
        event => note(cx, format!("{} {}", cx.name(actor)?, event.as_str())),
    }))
}

#[test]
fn a_handler_hears_of_its_class_and_subclasses_whichever_came_first() {
    let mut rig = Rig::new(Host::builder().link(listener()), "");
    rig.spawn("old", "Pawn");
    rig.spawn("shop", "PawnShop");
    rig.apply(Change::enable("listener"));
    let new = rig.spawn("new", "Pawn.Hero");
    rig.world.edit(|cx| cx.send_extension(new, "honk").and(cx.despawn(new))).unwrap();
    rig.apply(Change::disable("listener"));
    assert_eq!(
        rig.notes(),
        [
            "old extension_added",
            "new receiver_added",
            "new honk",
            "new receiver_removed",
            "old extension_removed"
        ]
    );
}

#[test]
fn an_actor_spawned_during_a_commit_is_heard_of_once() {
    let spawner = pack!(
        "a_spawner",
        "",
        |registrar| Ok(()),
        fn start(&mut self, cx: &mut Context) -> Result<()> {
            cx.spawn_named("Pawn", "early").map(drop)
        }
    );
    let mut rig =
        Rig::new(Host::builder().link(spawner).link(listener()), "features = ['a_spawner', 'listener']");
    assert_eq!(rig.notes(), ["early receiver_added"]);
}

#[test]
fn a_handler_whose_feature_fails_during_a_dispatch_is_skipped() {
    let twice = pack!("twice", "", |registrar| {
        registrar.on_extension("Pawn", |_, _, _, _| panic!("first"))?;
        registrar.on_extension("Pawn", |_, cx, _, _| note(cx, "second"))
    });
    let mut rig = Rig::new(Host::builder().link(twice), "features = ['twice']");
    rig.spawn("hero", "Pawn");
    assert_eq!(rig.notes(), NONE);
    rig.one_error(&["twice", "first"]);
}

#[test]
fn a_held_actor_waits_unbound_and_why_names_the_holder() {
    let holder = pack!("holder", "", |registrar| registrar.on_extension("Pawn", |_, cx, actor, event| {
        if event == Extension::ReceiverAdded { cx.hold(actor, InitState::DataAvailable) } else { Ok(()) }
    }));
    let mut rig = Rig::new(Host::builder().link(holder), "pawn = 'Pawn'\nfeatures = ['holder']");
    assert_eq!(rig.world.init_state(rig.pawn()), Some(InitState::DataAvailable));
    assert!(rig.world.why("player", None).unwrap().contains("held at data_available by feature `holder`"));
    rig.forget_events();
    rig.apply(Change::disable("holder"));
    assert_eq!(
        rig.take(&["extension", "init_state"], &["actor", "name", "state"]),
        [
            "player data_initialized",
            "controller bind_inputs_now",
            "player bind_inputs_now",
            "player gameplay_ready"
        ]
    );
}

#[test]
fn every_possession_binds_and_every_loss_unbinds() {
    let mut rig = Rig::new(Host::builder(), "");
    let (hero, car) = (rig.spawn("hero", "Pawn"), rig.spawn("car", "Pawn"));
    let thief = rig.world.add_named_player("thief", PlayerKind::Bot).unwrap();
    rig.possess(Some(hero));
    rig.forget_events();
    rig.possess(Some(car));
    rig.world.edit(|cx| cx.possess(thief, Some(car)).and(cx.despawn(car))).unwrap();
    assert_eq!(
        rig.take(&["extension"], &["actor", "name"]).join(", "),
        "hero unbind_inputs_now, controller bind_inputs_now, car bind_inputs_now, car unbind_inputs_now, \
         thief.controller bind_inputs_now, car bind_inputs_now, car unbind_inputs_now, car receiver_removed"
    );
    assert_eq!(rig.world.pawn(rig.player), None);
    assert!(rig.world.edit(|cx| cx.possess(rig.player, Some(thief.controller()))).is_err());
}

#[test]
fn a_controllers_context_is_there_at_once_and_through_changes_of_pawn() {
    let mut rig = Rig::new(
        Host::builder(),
        &(keys("menu", "Pause", "Escape", "Controller") + &keys("foot", "Jump", "Space", "Pawn")),
    );
    let contexts = |rig: &Rig| format!("{:?}", rig.world.input(rig.player).unwrap().contexts());
    assert_eq!(contexts(&rig), r#"["menu"]"#);
    let hero = rig.spawn("hero", "Pawn");
    rig.possess(Some(hero));
    assert_eq!(contexts(&rig), r#"["foot", "menu"]"#);
    rig.possess(None);
    assert_eq!(contexts(&rig), r#"["menu"]"#);
    assert!(rig.world.ledger_of(hero).iter().all(|entry| entry.kind == "actor"));
}

#[test]
fn a_key_that_is_held_through_a_possession_is_ignored_until_released() {
    let mut rig =
        Rig::new(Host::builder(), &format!("pawn = 'Pawn'\n{}", keys("foot", "Jump", "Space", "Pawn")));
    let other = rig.spawn("other", "Pawn");
    rig.press(Key::Space);
    rig.tick(1);
    rig.possess(Some(other));
    rig.tick(2);
    rig.release(Key::Space);
    rig.tick(1);
    rig.press(Key::Space);
    rig.tick(1);
    let triggered: Vec<_> = rig
        .take(&["input"], &["phase", "tick", "actor"])
        .into_iter()
        .filter(|line| line.starts_with("triggered"))
        .collect();
    assert_eq!(triggered, ["triggered 1 player", "triggered 5 other"]);
}

#[test]
fn stock_actions_reach_unpossessed_actors_present_and_future() {
    let kit = "[abilities.roll]\n[ability_sets.basic]\nabilities = [{ ability = 'roll' }]\n\
               [[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.Bag = { slots = 3 }\n";
    let mut rig = Rig::new(
        Host::builder().manifest(data("kit", &(kit.to_owned() + &grant("ability_sets = ['basic']")))),
        "",
    );
    let old = rig.spawn("old", "Pawn");
    rig.apply(Change::enable("kit"));
    for actor in [old, rig.spawn("new", "Pawn.Bot")] {
        assert!(rig.world.edit(|cx| cx.has_ability(actor, "roll")));
        assert_eq!(rig.world.component(actor, "Bag"), Some(json!({ "slots": 3 })));
    }
}

#[test]
fn events_that_cause_events_without_end_are_cut_off() {
    let echo = pack!("echo", "", |registrar| registrar.on_extension("Pawn", |_, cx, actor, _| {
        cx.send_extension(actor, "again").and(cx.send_extension(actor, "again"))
    }));
    let mut rig = Rig::new(Host::builder().link(echo), "features = ['echo']");
    rig.spawn("hero", "Pawn");
    let errors = rig.world.drain_events().filter_map(|event| match event.kind {
        playset::EventKind::Diagnostic(error) => Some(error.message),
        _ => None,
    });
    assert_eq!(errors.collect::<Vec<_>>(), ["events keep causing events, and were cut off at `again`"]);
}
