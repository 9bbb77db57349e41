use crate::rig::*;

#[test]
fn a_tick_runs_commits_then_timers_then_input_then_abilities_then_features_in_activation_order() {
    let first = pack!("zebra", "[input_actions.Go]\n[abilities.go]", |registrar| {
        registrar.on_tick(|_, cx| note(cx, "zebra"))?;
        registrar.on_ability("go", |_, cx, event| {
            if event.what == AbilityStep::Activated { note(cx, "ability") } else { Ok(()) }
        })?;
        registrar.every(1.0 / 60.0, |_, cx| note(cx, "timer"))
    });
    let second = pack!("aardvark", "", |registrar| registrar.on_tick(|_, cx| note(cx, "aardvark")));
    let main = format!(
        "pawn = 'Pawn'\nfeatures = ['zebra']\n{}{}",
        keys("foot", "Go", "G", "Pawn"),
        grant("abilities = [{ ability = 'go', input = 'Go' }]")
    );
    let mut rig = Rig::new(Host::builder().link(first).link(second), &main);
    rig.forget_events();
    rig.world.enable("aardvark");
    rig.press(Key::G);
    rig.tick(1);
    assert_eq!(
        rig.take(&["committed", "note", "input"], &["change", "text", "phase"]),
        ["enable aardvark", "timer", "started", "triggered", "ability", "zebra", "aardvark"]
    );
}

#[test]
fn timers_end_on_the_tick_that_their_time_rounds_up_to_and_keep_their_remainder() {
    let timers = pack!(
        "timers",
        "",
        |registrar| registrar.every(0.007, |this, _| {
            this.count += 1;
            Ok(())
        }),
        fn start(&mut self, cx: &mut Context) -> Result<()> {
            cx.after(0.101, |_: &mut Self, cx| note(cx, "rounded"))?;
            cx.after(0.1, |_: &mut Self, cx| note(cx, "exact"))?;
            let stopped = cx.after(0.05, |_: &mut Self, cx| note(cx, "stopped"))?;
            cx.after(7.0 + 1.0 / 60.0, |this: &mut Self, cx| note(cx, this.count))?;
            cx.withdraw(stopped)
        }
    );
    let mut rig = Rig::new(Host::builder().link(timers), "");
    rig.tick(1000);
    rig.apply(Change::enable("timers"));
    rig.tick(421);
    assert_eq!(rig.timed_notes(), ["1006 exact", "1007 rounded", "1421 1002"]);
}

#[test]
fn the_same_seed_gives_the_same_events_on_any_thread_and_another_seed_others() {
    let dice = pack!("dice", "", |registrar| registrar.on_tick(|_, cx| {
        let roll = cx.random() % 6;
        cx.spawn(format!("Face.F{roll}").as_str()).map(drop)
    }));
    let host = Host::builder().link(dice).experience("main", "features = ['dice']").build().unwrap();
    let play = move |seed: u64| {
        let mut world = host.world(WorldConfig::default().seed(seed));
        world.apply(Change::switch("main")).unwrap();
        (0..20).for_each(|_| world.tick());
        world.drain_json()
    };
    let (here, other) = (play(7), play(8));
    assert_eq!(here, std::thread::spawn(move || play(7)).join().unwrap());
    assert_ne!(here, other);
}
