use crate::rig::*;

#[test]
fn a_panic_undoes_the_feature_and_its_dependants_and_the_rest_ticks_on() {
    let steady = pack!("steady", "", |registrar| registrar.on_tick(|_, cx| note(cx, "alive")));
    let builder = Host::builder()
        .link(crate::undo::everything())
        .link(steady)
        .manifest(data("addon", "dependencies.everything = '1'"));
    let mut rig = Rig::new(builder, "pawn = 'Pawn'\nfeatures = ['steady']");
    let before = (rig.world.snapshot(), rig.world.ledger());
    rig.apply(Change::enable("addon"));
    rig.forget_events();

    assert!(rig.world.run_command("boom", &[]).is_err());
    rig.one_error(&["`everything` panicked: boom", "enable everything"]);
    assert_eq!(rig.take(&["feature"], &["name", "state"]), ["addon failed", "everything failed"]);
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
    rig.tick(1);
    assert_eq!(rig.notes(), ["alive"]);
    rig.apply(Change::enable("addon"));
    assert_eq!(rig.features(), ["steady", "everything", "addon"]);
}

#[test]
fn a_panic_in_mid_tick_costs_the_later_features_nothing_and_other_worlds_nothing() {
    let bomb = pack!("bomb", "", |registrar| registrar.on_tick(|_, cx| if cx.find("fuse").is_some() {
        panic!("bang")
    } else {
        Ok(())
    }));
    let steady = pack!("steady", "", |registrar| registrar.on_tick(|_, cx| note(cx, "alive")));
    let mut rig = Rig::new(Host::builder().link(bomb).link(steady), "features = ['bomb', 'steady']");
    let mut other = Rig::on(rig.world.host(), "main");
    rig.spawn("fuse", "Fuse");
    rig.tick(2);
    other.tick(2);
    assert_eq!(rig.timed_notes(), ["1 alive", "2 alive"]);
    assert_eq!((rig.features(), other.features()), (vec!["steady"], vec!["bomb", "steady"]));
}

#[test]
fn the_modes_actions_that_use_a_failed_feature_go_with_it() {
    let bomb = pack!("bomb", "[abilities.roll]", |registrar| registrar.on_tick(|_, _| panic!("bang")));
    let main = format!(
        "pawn = 'Pawn'\nfeatures = ['bomb']\n{}",
        grant("abilities = [{ ability = 'roll' }]\ntags = ['Rolls']")
    );
    let mut rig = Rig::new(Host::builder().link(bomb).manifest(data("extra", "")), &main);
    rig.tick(1);
    rig.one_error(&["bang"]);
    assert_eq!(rig.world.ledger(), []);
    rig.apply(Change::enable("extra"));
}

#[test]
fn an_error_in_a_callback_is_reported_once_and_the_feature_plays_on() {
    let grumpy = pack!("grumpy", "", |registrar| registrar
        .on_tick(|_, _| Err(Error::new("not today").help("try tomorrow"))));
    let mut rig = Rig::new(Host::builder().link(grumpy), "features = ['grumpy']");
    rig.tick(5);
    rig.one_error(&["grumpy", "not today", "try tomorrow"]);
    assert_eq!(rig.features(), ["grumpy"]);
}

#[test]
fn a_feature_that_cannot_start_is_undone() {
    let stalled = pack!(
        "stalled",
        "",
        |registrar| Ok(()),
        fn start(&mut self, cx: &mut Context) -> Result<()> {
            cx.spawn("Half")?;
            Err(Error::new("no fuel"))
        }
    );
    let mut rig = Rig::new(Host::builder().link(stalled), "features = ['stalled']");
    rig.one_error(&["stalled", "could not start", "no fuel"]);
    assert_eq!((rig.features(), rig.world.actors().count()), (vec![], 1));
}

#[test]
fn panics_on_the_way_out_are_reported_and_the_feature_still_goes() {
    struct Fuse;
    impl Drop for Fuse {
        fn drop(&mut self) {
            panic!("in drop");
        }
    }
    let messy = pack!("messy", "", |registrar| {
        let fuse = Fuse;
        registrar.on_tick(move |_, _| {
            let _kept = &fuse;
            Ok(())
        })
    });
    let mut rig = Rig::new(Host::builder().link(messy), "features = ['messy']");
    rig.apply(Change::disable("messy"));
    rig.one_error(&["messy", "in drop"]);
    assert_eq!((rig.features(), rig.world.ledger()), (vec![], vec![]));
}

#[test]
fn a_panic_in_a_packs_trigger_or_action_fails_that_pack() {
    #[derive(serde::Deserialize)]
    struct Touchy {}
    impl Trigger for Touchy {
        fn update(&mut self, sample: Sample) -> TriggerState {
            assert!(!sample.actuated, "touched");
            TriggerState::None
        }
    }
    impl GameFeatureAction for Touchy {
        fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
            registrar.on_extension("Mine", |_, _, _, _| panic!("touched"))
        }
    }
    let kinds = pack!(
        "kinds",
        "provides = { triggers = ['touchy'], actions = ['touchy'] }",
        |registrar| Ok(()),
        fn kinds(kinds: &mut Kinds) {
            kinds.trigger::<Touchy>("touchy").action::<Touchy>("touchy");
        }
    );
    let keys = keys("foot", "Poke", "P", "Pawn").replace("'P' }", "'P', triggers = [{ type = 'touchy' }] }");
    let mut rig = Rig::new(
        Host::builder().link(kinds),
        &format!("pawn = 'Pawn'\nfeatures = ['kinds']\n{keys}[[actions]]\ntype = 'touchy'"),
    );
    rig.press(Key::P);
    rig.tick(2);
    rig.one_error(&["kinds", "touchy", "touched"]);
    assert_eq!(rig.world.ledger(), []);

    rig.apply(Change::enable("kinds"));
    rig.spawn("mine", "Mine");
    rig.one_error(&["feature `kinds`, in action `touchy`", "touched"]);
    assert_eq!(rig.features(), NONE);
}
