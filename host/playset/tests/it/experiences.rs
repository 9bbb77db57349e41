use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, OnceLock};

use playset::LoadState;

use crate::rig::*;

#[derive(serde::Deserialize)]
struct Say {
    text: String,
}

impl GameFeatureAction for Say {
    fn activating(&mut self, _: &mut Registrar<Self>) -> Result<()> {
        Ok(())
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        note(cx, &self.text)
    }

    fn deactivating(&mut self, cx: &mut Context) -> Result<()> {
        note(cx, format!("end of {}", self.text))
    }
}

fn say(text: &str) -> String {
    format!("[[actions]]\ntype = 'say'\ntext = '{text}'\n")
}

#[test]
fn a_load_runs_features_then_the_experience_then_its_sets_and_leaves_in_reverse() {
    let root = folder(&[
        ("features/base/feature.toml", &data("base", &(say("base 1") + &say("base 2")))),
        (
            "features/addon/feature.toml",
            &data("addon", &format!("dependencies.base = '1'\n{}", say("addon"))),
        ),
        ("experiences/sets/hud.toml", &say("set")),
        ("experiences/main.toml", &format!("features = ['addon']\naction_sets = ['hud']\n{}", say("mode"))),
        ("experiences/empty.toml", ""),
    ]);
    let mut rig = Rig::on(&Host::builder().root(root.path()).action::<Say>("say").build().unwrap(), "main");
    let story =
        |rig: &mut Rig| rig.take(&["experience", "feature", "note"], &["name", "state", "text"]).join(", ");
    assert_eq!(
        story(&mut rig),
        "main loading, main loading_features, base registered, base loaded, addon registered, addon loaded, \
         base 1, base 2, base active, addon, addon active, main executing_actions, mode, set, main loaded"
    );
    rig.apply(Change::switch("empty"));
    assert_eq!(
        story(&mut rig),
        "empty loading, empty loading_features, main deactivating, end of set, end of mode, end of addon, addon inactive, \
         end of base 2, end of base 1, base inactive, empty executing_actions, empty loaded"
    );
}

#[test]
fn an_action_passes_its_steps_and_their_reverse_even_if_the_change_is_refused() {
    static STEPS: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    fn step(name: &'static str) -> Result<()> {
        STEPS.lock().unwrap().push(name);
        Ok(())
    }
    #[derive(serde::Deserialize)]
    struct Steps {}
    impl GameFeatureAction for Steps {
        fn registering(&mut self, _: &mut Registrar<Self>) -> Result<()> {
            step("registering")
        }
        fn loading(&mut self, _: &mut Registrar<Self>) -> Result<()> {
            step("loading")
        }
        fn activating(&mut self, _: &mut Registrar<Self>) -> Result<()> {
            step("activating")
        }
        fn deactivating(&mut self, _: &mut Context) -> Result<()> {
            step("deactivating")
        }
        fn unloading(&mut self) {
            step("unloading").unwrap();
        }
        fn unregistering(&mut self) {
            step("unregistering").unwrap();
        }
    }
    let taken = || std::mem::take(&mut *STEPS.lock().unwrap()).join(" ");
    let broken = pack!("broken", "dependencies.steps = '1'", |registrar| Err(Error::new("no")));
    let builder = Host::builder()
        .action::<Steps>("steps")
        .manifest(data("steps", "actions = [{ type = 'steps' }]"))
        .link(broken);
    let mut rig = Rig::new(builder, "features = ['steps']");
    rig.apply(Change::disable("steps"));
    assert_eq!(taken(), "registering loading activating deactivating unloading unregistering");
    rig.refuse(Change::enable("broken"), &["broken", "no"]);
    assert_eq!(taken(), "registering loading activating unloading unregistering");
}

#[test]
fn on_loaded_callbacks_run_once_by_priority_before_pawns_and_late_ones_at_once() {
    let early = pack!("early", "", |registrar| {
        [Priority::Low, Priority::High, Priority::Normal].into_iter().try_for_each(|priority| {
            registrar.on_loaded(priority, move |_, cx| {
                note(cx, format!("{} {:?}", priority.as_str(), cx.find("player").is_some()))
            })
        })
    });
    let late = pack!("late", "", |registrar| registrar.on_loaded(Priority::High, |_, cx| note(cx, "late")));
    let mut rig = Rig::new(Host::builder().link(early).link(late), "pawn = 'Pawn'\nfeatures = ['early']");
    assert_eq!(rig.notes(), ["high false", "normal false", "low false"]);
    rig.apply(Change::enable("late"));
    assert_eq!(rig.notes(), ["late"]);
    rig.apply(Change::switch("main"));
    assert_eq!(rig.notes(), NONE);
}

#[test]
fn a_switch_keeps_the_pawn_only_if_its_class_stays() {
    let builder = Host::builder()
        .experience("same", "pawn = 'Pawn.Hero'")
        .experience("car", "pawn = 'Pawn.Car'")
        .experience("menu", "");
    let mut rig = Rig::new(builder, "pawn = 'Pawn.Hero'");
    let hero = rig.pawn();
    rig.apply(Change::switch("same"));
    assert_eq!(rig.pawn(), hero);
    rig.apply(Change::switch("car"));
    assert_eq!((rig.world.class(hero), rig.world.class(rig.pawn()).unwrap().as_str()), (None, "Pawn.Car"));
    assert_eq!(rig.world.actor_name(rig.pawn()), Some("player"));
    rig.apply(Change::switch("menu"));
    assert_eq!((rig.world.pawn(rig.player), rig.world.actors().count()), (None, 1));
}

#[test]
fn players_join_and_leave_at_any_time_with_their_own_input() {
    let mut rig =
        Rig::new(Host::builder(), &format!("pawn = 'Pawn'\n{}", keys("foot", "Jump", "Space", "Pawn")));
    let before = (rig.world.snapshot(), rig.world.ledger());
    let second = rig.world.add_player(PlayerKind::Local);
    rig.tick(1);
    rig.world.feed(second, [DeviceEvent::Press(Key::Space)]);
    rig.tick(1);
    assert_eq!(rig.take(&["input"], &["actor", "phase"]), ["player2 started", "player2 triggered"]);
    assert!(
        rig.world.add_named_player("player2", PlayerKind::Remote).unwrap_err().message.contains("player2")
    );
    rig.world.remove_player(second);
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
}

#[test]
fn a_pack_changes_a_pawns_class_respawns_it_and_injects_its_actions() {
    let morph = pack!("morph", "", |registrar| {
        registrar.on_loaded(Priority::Normal, |_, cx| {
            let player = cx.player_of(cx.find("controller").unwrap()).unwrap();
            cx.set_pawn_class(player, "Pawn.Ghost")?;
            cx.inject(player, "Jump", [1.0, 0.0, 0.0])
        })
    });
    let mut rig = Rig::new(Host::builder().link(morph), "pawn = 'Pawn.Hero'\n[input_actions.Jump]");
    let class = |rig: &Rig| rig.world.class(rig.pawn()).unwrap().as_str();
    rig.apply(Change::enable("morph"));
    rig.tick(2);
    assert_eq!(class(&rig), "Pawn.Ghost");
    assert_eq!(rig.take(&["input"], &["tick", "phase"]), ["1 started", "1 triggered", "2 completed"]);
    let ghost = rig.pawn();
    rig.world.edit(|cx| cx.respawn(rig.player)).unwrap();
    assert!(rig.pawn() != ghost && class(&rig) == "Pawn.Ghost");
    rig.apply(Change::disable("morph"));
    assert_eq!(class(&rig), "Pawn.Hero");
}

#[test]
fn a_switch_restarts_what_has_other_settings_with_its_dependants_and_forgets_toggles() {
    let builder = Host::builder()
        .manifest(data("tuned", "settings.size = 1"))
        .manifest(data("user", "dependencies.tuned = '1'"))
        .manifest(data("steady", ""))
        .manifest(data("extra", ""))
        .experience(
            "other",
            "features = { user = '1', steady = '1', tuned = { version = '1', settings.size = 2 } }",
        );
    let mut rig = Rig::new(builder, "features = ['user', 'steady']");
    rig.apply(Change::enable("extra"));
    rig.forget_events();
    rig.apply(Change::switch("other"));
    let states = rig.take(&["feature"], &["name", "state"]);
    let changes: Vec<_> = states.iter().filter(|state| state.ends_with("active")).collect();
    assert_eq!(changes, ["extra inactive", "user inactive", "tuned inactive", "tuned active", "user active"]);
    assert_eq!(rig.features(), ["steady", "tuned", "user"]);
}

#[test]
fn a_shared_action_set_keeps_running_unless_the_switch_is_fresh() {
    let mode = "action_sets = ['shared']";
    let root = folder(&[
        ("experiences/sets/shared.toml", &say("set")),
        ("experiences/main.toml", mode),
        ("experiences/other.toml", mode),
    ]);
    let mut rig = Rig::on(&Host::builder().root(root.path()).action::<Say>("say").build().unwrap(), "main");
    rig.apply(Change::switch("other"));
    assert_eq!(rig.notes(), ["set"]);
    rig.apply(Change::Switch { experience: "main".into(), fresh: true });
    assert_eq!(rig.notes(), ["end of set", "set"]);
}

#[test]
fn enabling_what_is_on_and_disabling_what_is_off_are_no_errors_but_an_unknown_name_is() {
    let mut rig = Rig::new(
        Host::builder().manifest(data("dash", "")).manifest(data("idle", "")),
        "features = ['dash']",
    );
    rig.forget_events();
    rig.apply(Change::enable("dash"));
    rig.apply(Change::disable("idle"));
    assert_eq!(rig.take(&["feature"], &["name"]), NONE);
    rig.refuse(Change::disable("dahs"), &["dahs", "dash"]);
    rig.refuse(Change::reload("idle"), &["idle", "enable"]);
}

#[test]
fn a_dependency_leaves_with_its_last_user_unless_it_was_enabled_by_name() {
    let mut rig = Rig::new(
        Host::builder().manifest(data("base", "")).manifest(data("addon", "dependencies.base = '1'")),
        "",
    );
    for by_name in [false, true] {
        rig.apply(Change::enable("addon"));
        if by_name {
            rig.apply(Change::enable("base"));
        }
        rig.apply(Change::disable("addon"));
        assert_eq!(rig.world.is_active("base"), by_name);
    }
}

#[test]
fn a_cascade_takes_out_the_modes_actions_that_use_a_feature_until_it_returns() {
    let main = format!(
        "pawn = 'Pawn'\nfeatures = ['kit']\n{}{}",
        grant("abilities = [{ ability = 'roll' }]"),
        grant("tags = ['Stays']")
    );
    let mut rig = Rig::new(
        Host::builder().manifest(data("kit", "[abilities.roll]")).manifest(data("extra", "")),
        &main,
    );
    let before = rig.world.snapshot().actors;
    rig.refuse(Change::disable("kit"), &["kit", "roll", "main.toml:6", "--cascade"]);
    rig.apply(Change::Disable { feature: "kit".into(), cascade: true });
    let player = rig.world.snapshot().actors.remove("player").unwrap();
    assert!(player.abilities.is_empty() && player.tags.len() == 1);
    rig.apply(Change::enable("extra"));
    rig.apply(Change::enable("kit"));
    assert_eq!(rig.world.snapshot().actors, before);
}

#[test]
fn an_optional_dependant_stays_and_is_told() {
    let fan = pack!("fan", "dependencies.star = { version = '1', optional = true }", |registrar| {
        registrar.on_dependency(|_, cx, name, present| note(cx, format!("{name} {present}")))
    });
    let mut rig = Rig::new(Host::builder().link(fan).manifest(data("star", "")), "features = ['fan']");
    rig.apply(Change::enable("star"));
    rig.rebuild("star").unwrap();
    rig.apply(Change::disable("star"));
    assert_eq!(rig.notes(), ["star true", "star false", "star true", "star false"]);
    assert_eq!(
        rig.take(&["feature"], &["name", "state"]).iter().filter(|state| *state == "fan active").count(),
        1
    );
}

#[test]
fn a_reload_carries_saved_state_and_a_failed_restore_keeps_the_old_build() {
    let counter = pack!(
        "counter",
        "",
        |registrar| registrar.on_tick(|this, cx| {
            this.count += 1;
            note(cx, this.count)
        }),
        fn save(&self) -> Result<Option<Saved>> {
            Saved::new(1, &self.count).map(Some)
        },
        fn restore(&mut self, saved: Saved) -> Result<()> {
            self.count = saved.read()?;
            if self.count == 2 { Err(Error::new("two is unreadable")) } else { Ok(()) }
        }
    );
    let mut rig = Rig::new(Host::builder().link(counter), "features = ['counter']");
    rig.tick(1);
    rig.rebuild("counter").unwrap();
    rig.tick(1);
    let before = (rig.world.snapshot(), rig.world.ledger());
    let refusal = rig.rebuild("counter").unwrap_err().to_string();
    assert!(["counter", "two is unreadable", "old build goes on"].iter().all(|word| refusal.contains(word)));
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
    rig.tick(1);
    rig.apply(Change::Switch { experience: "main".into(), fresh: true });
    rig.tick(1);
    assert_eq!(rig.notes(), ["1", "2", "3", "1"]);
}

#[test]
fn edits_on_disk_wait_for_a_reload_or_a_refresh() {
    let tagged = |tag: &str| grant(&format!("tags = ['{tag}']"));
    let main = |tag: &str| format!("pawn = 'Pawn'\nfeatures = ['kit']\n{}", tagged(tag));
    let root = folder(&[
        ("features/kit/feature.toml", &data("kit", &tagged("Kit.Old"))),
        ("features/extra/feature.toml", &data("extra", "")),
        ("experiences/main.toml", &main("Mode.Old")),
    ]);
    let mut rig = Rig::on(&Host::builder().root(root.path()).build().unwrap(), "main");
    write(&root, "features/kit/feature.toml", &data("kit", &tagged("Kit.New")));
    write(&root, "experiences/main.toml", &main("Mode.New"));
    let tags = [Change::enable("extra"), Change::reload("kit"), Change::Refresh].map(|change| {
        rig.apply(change);
        format!("{:?}", rig.world.snapshot().actors["player"].tags)
    });
    assert_eq!(
        tags,
        [r#"{"Kit.Old", "Mode.Old"}"#, r#"{"Kit.New", "Mode.Old"}"#, r#"{"Kit.New", "Mode.New"}"#]
    );
    assert!(rig.world.is_active("extra"));
}

#[test]
fn loading_runs_beside_the_ticks_and_a_second_request_builds_on_the_first() {
    type Gate = (Sender<()>, Mutex<Receiver<()>>);
    static GATES: OnceLock<[Gate; 2]> = OnceLock::new();
    let [entered, open] =
        GATES.get_or_init(|| [channel(), channel()].map(|(sender, receiver)| (sender, Mutex::new(receiver))));
    let slow = pack!("slow", "", |registrar| {
        let [entered, open] = GATES.get().unwrap();
        entered.0.send(()).unwrap();
        Ok(open.1.lock().unwrap().recv()?)
    });
    let mut rig = Rig::new(
        Host::builder().link(slow).manifest(data("extra", "")).experience("other", "features = ['slow']"),
        "",
    );
    rig.world.set_loading(Loading::Background);

    rig.world.switch("other");
    entered.1.lock().unwrap().recv().unwrap();
    rig.world.cancel_loading();
    open.0.send(()).unwrap();
    rig.world.finish_loading();
    assert_eq!((rig.features(), rig.world.load_state()), (vec![], Some(LoadState::Failed)));

    rig.world.switch("other");
    rig.world.enable("extra");
    entered.1.lock().unwrap().recv().unwrap();
    rig.tick(10);
    assert_eq!((rig.features(), rig.world.load_state()), (vec![], Some(LoadState::LoadingFeatures)));
    assert_eq!(rig.world.progress().unwrap().1.text(), "staging slow");
    open.0.send(()).unwrap();
    while rig.world.is_loading() {
        rig.tick(1);
    }
    assert_eq!((rig.features(), rig.world.load_state()), (vec!["slow", "extra"], Some(LoadState::Loaded)));
}

#[test]
fn a_change_prepared_for_an_older_state_is_not_committed() {
    let mut rig = Rig::new(Host::builder().manifest(data("one", "")).manifest(data("two", "")), "");
    let [one, two] = ["one", "two"].map(|name| rig.world.prepare(Change::enable(name)));
    let [one, two] =
        [one, two].map(|preparation| std::thread::spawn(|| preparation.run().unwrap()).join().unwrap());
    rig.world.commit(one).unwrap();
    assert!(rig.world.commit(two).unwrap_err().to_string().contains("prepare it again"));
    assert_eq!(rig.features(), ["one"]);
}

#[test]
fn a_feature_that_disables_itself_finishes_its_callback_first() {
    let quitter = pack!("quitter", "", |registrar| registrar.on_tick(|_, cx| {
        cx.disable("quitter")?;
        note(cx, cx.is_active("quitter"))
    }));
    let mut rig = Rig::new(Host::builder().link(quitter), "features = ['quitter']");
    rig.tick(3);
    assert_eq!((rig.notes(), rig.features(), rig.errors()), (vec!["true".to_owned()], vec![], vec![]));
}

#[test]
fn worlds_run_different_versions_of_one_pack_on_different_threads() {
    let version = |major: u32| {
        format!("name = 'kit'\nversion = '{major}.0.0'\n{}", grant(&format!("attributes.Major = {major}")))
    };
    let mode = |major: u32| format!("pawn = 'Pawn'\nfeatures.kit = '{major}'");
    let host = Host::builder()
        .manifest(version(1))
        .manifest(version(2))
        .experience("one", mode(1))
        .experience("two", mode(2))
        .build()
        .unwrap();
    let threads = ["one", "two"]
        .map(|name| Rig::on(&host, name))
        .map(|mut rig| std::thread::spawn(move || rig.attribute(rig.pawn(), "Major")));
    assert_eq!(threads.map(|thread| thread.join().unwrap()), [Some(1.0), Some(2.0)]);
}

#[test]
fn packs_and_actions_for_the_other_side_do_not_run() {
    let main = format!("features = ['brain', 'skin']\n{}side = 'client'\n", say("cosmetic"));
    let builder = Host::builder()
        .action::<Say>("say")
        .manifest(data("brain", "side = 'server'"))
        .manifest(data("skin", "side = 'client'"));
    let host = builder.experience("main", main).build().unwrap();
    let run = |role| {
        let mut world = host.world(WorldConfig::default().role(role));
        world.apply(Change::switch("main")).unwrap();
        (
            world.is_active("brain"),
            world.is_active("skin"),
            world.drain_json().iter().any(|event| event["event"] == "note"),
        )
    };
    assert_eq!(
        [Role::Standalone, Role::DedicatedServer, Role::Client].map(run),
        [(true, true, true), (true, false, false), (false, true, true)]
    );
}

#[test]
fn a_fault_in_the_files_is_found_and_located_before_any_pack_code_runs() {
    let code = pack!("code", "", |registrar| panic!("pack code ran"));
    let typo = data("typo", "[[actions]]\ntype = 'add_components'\ntraget = 'Pawn'");
    let builder = Host::builder().link(code).manifest(typo).experience("bad", "features = ['code', 'typo']");
    let mut rig = Rig::new(builder, "");
    let message = rig.world.apply(Change::switch("bad")).unwrap_err().to_string();
    assert!(
        message.contains("typo/feature.toml:5")
            && message.contains("`target`")
            && !message.contains("pack code ran"),
        "{message}"
    );
    assert_eq!(rig.world.host().plan("bad").unwrap_err().to_string(), message);
}
