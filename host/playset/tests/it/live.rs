//! After a change, what the files decide is what a fresh load would give, and what play has done stays.

use std::cell::Cell;

use crate::rig::*;

const BODY: &str = "attributes = { Speed = 5, MaxHealth = 100, Health = { value = 100, max = 'MaxHealth' } }";

fn bonus(attribute: &str, op: &str, value: f64) -> String {
    format!(
        "[effects.bonus_{op}_{value}]\nduration = 'infinite'\nmodifiers = [{{ attribute = '{attribute}', op = '{op}', value = {value} }}]\n{}",
        grant(&format!("effects = ['bonus_{op}_{value}']"))
    )
}

/// A game folder whose mode has a pawn and all of these packs.
struct Studio {
    root: tempfile::TempDir,
    rig: Rig,
}

impl Studio {
    fn new(packs: &[(&str, &str)]) -> Self {
        let names = Vec::from_iter(packs.iter().map(|pack| pack.0));
        let root = folder(&[("experiences/main.toml", &format!("pawn = 'Pawn'\nfeatures = {names:?}"))]);
        packs.iter().for_each(|(name, body)| {
            write(&root, &format!("features/{name}/feature.toml"), &data(name, body))
        });
        let rig = Rig::on(&Host::builder().root(root.path()).build().unwrap(), "main");
        Self { root, rig }
    }

    fn save(&self, name: &str, body: &str) {
        write(&self.root, &format!("features/{name}/feature.toml"), &data(name, body));
    }

    fn edit(&mut self, name: &str, body: &str) {
        self.save(name, body);
        self.rig.apply(Change::reload(name));
    }

    fn get(&mut self, attribute: &str) -> f64 {
        self.rig.attribute(self.rig.pawn(), attribute).unwrap()
    }

    fn add(&mut self, attribute: &str, amount: f64) {
        let pawn = self.rig.pawn();
        self.rig.world.edit(|cx| cx.add_to_attribute(pawn, attribute, amount, None)).unwrap();
    }

    fn restarted(&mut self, change: Change) -> Vec<String> {
        self.rig.forget_events();
        self.rig.apply(change);
        let states = self.rig.take(&["feature"], &["state", "name"]);
        states.iter().filter_map(|state| state.strip_prefix("active ").map(str::to_owned)).collect()
    }
}

#[test]
fn a_new_starting_value_reaches_a_base_that_play_has_left_alone_and_no_other() {
    let mut studio = Studio::new(&[("body", &grant(BODY))]);
    studio.add("Health", -30.0);
    studio.add("Speed", 0.0);
    studio.edit("body", &grant(&BODY.replace("100", "200").replace('5', "12")));
    assert_eq!(["Speed", "MaxHealth", "Health"].map(|name| studio.get(name)), [12.0, 200.0, 70.0]);
    studio.edit("body", &grant(&BODY.replace("100", "50")));
    assert_eq!(["Speed", "MaxHealth", "Health"].map(|name| studio.get(name)), [5.0, 50.0, 50.0]);
}

#[test]
fn a_limit_that_a_pack_lowered_gives_back_what_play_had_not_touched() {
    let mut studio = Studio::new(&[("body", &grant(BODY)), ("curse", &bonus("MaxHealth", "add", -60.0))]);
    assert_eq!(studio.get("Health"), 40.0);
    studio.rig.apply(Change::disable("curse"));
    assert_eq!(studio.get("Health"), 100.0);
}

#[test]
fn a_bonus_that_both_builds_give_never_dips_and_nobody_hears_of_the_values_between() {
    let watcher =
        pack!("watcher", "", |registrar| ["Health", "MaxHealth"].into_iter().try_for_each(|name| {
            registrar.on_attribute(name, move |_, cx, change| {
                note(cx, format!("{name} {} {}", change.old, change.new))
            })
        }));
    let mode = |amount| {
        format!("pawn = 'Pawn'\nfeatures = ['watcher']\n{}{}", grant(BODY), bonus("MaxHealth", "add", amount))
    };
    let mut rig = Rig::new(Host::builder().link(watcher).experience("other", mode(70.0)), &mode(60.0));
    let pawn = rig.pawn();
    rig.world.edit(|cx| cx.set_attribute(pawn, "Health", 160.0)).unwrap();
    rig.forget_events();
    rig.apply(Change::switch("other"));
    assert_eq!(
        (rig.attribute(pawn, "Health"), rig.notes()),
        (Some(160.0), vec!["MaxHealth 160 170".to_owned()])
    );
}

#[test]
fn limits_that_change_direction_close_no_cycle_with_the_old_ones() {
    let limits =
        |a: &str, b: &str| grant(&format!("attributes = {{ {a} = {{ value = 9, max = '{b}' }}, {b} = 4 }}"));
    let mut studio = Studio::new(&[("body", &limits("A", "B"))]);
    studio.edit("body", &limits("B", "A").replace('4', "6"));
    assert_eq!((studio.get("A"), studio.get("B"), studio.rig.errors()), (6.0, 6.0, vec![]));
}

#[test]
fn an_override_from_play_beats_one_that_is_granted_later() {
    let stun =
        "[effects.stun]\nduration = 1\nmodifiers = [{ attribute = 'Speed', op = 'override', value = 0 }]\n";
    let mut studio = Studio::new(&[
        ("body", &(stun.to_owned() + &grant(BODY))),
        ("zoom", &bonus("Speed", "override", 20.0)),
    ]);
    let pawn = studio.rig.pawn();
    studio.rig.world.edit(|cx| cx.apply(pawn, "stun", None)).unwrap();
    studio.edit("zoom", &bonus("Speed", "override", 30.0));
    assert_eq!(studio.get("Speed"), 0.0);
    studio.rig.tick(60);
    assert_eq!(studio.get("Speed"), 30.0);
}

#[test]
fn a_new_build_repeats_no_gift_and_renews_no_time() {
    let kit = |tag: &str| {
        let effects = "effects.purse.modifiers = [{ attribute = 'Gold', value = 50 }]
            effects.guard = { duration = 1, grants_tags = ['Safe'] }\n";
        effects.to_owned()
            + &grant(&format!("attributes.Gold = 0\neffects = ['purse', 'guard']\ntags = ['{tag}']"))
    };
    let mut studio = Studio::new(&[("kit", &kit("One"))]);
    let safe = |studio: &Studio| studio.rig.world.abilities().has_tag(studio.rig.pawn(), "Safe".into());
    studio.add("Gold", -20.0);
    studio.rig.tick(59);
    studio.edit("kit", &kit("Two"));
    assert_eq!((studio.get("Gold"), safe(&studio)), (30.0, true));
    studio.rig.tick(1);
    studio.edit("kit", &kit("Three"));
    assert_eq!((studio.get("Gold"), safe(&studio)), (30.0, false));
}

#[test]
fn cooldowns_and_effects_go_on_under_their_new_numbers() {
    let kit = |seconds: u32, scale: f64| {
        let definitions = format!(
            "abilities.nova.cooldown = {seconds}
            effects.slow = {{ duration = {seconds}, modifiers = [{{ attribute = 'Speed', value = {{ caller = 'By', scale = {scale} }} }}] }}\n"
        );
        definitions + &grant("attributes.Speed = 10\nabilities = [{ ability = 'nova' }]")
    };
    let mut studio = Studio::new(&[("kit", &kit(10, -1.0))]);
    let pawn = studio.rig.pawn();
    studio
        .rig
        .world
        .edit(|cx| cx.activate(pawn, "nova").and(cx.apply_with(pawn, "slow", None, [("By".into(), 2.0)])))
        .unwrap();
    studio.rig.tick(120);
    studio.edit("kit", &kit(5, -3.0));
    let left = studio.rig.world.abilities().effects(pawn).next().unwrap().ticks_left;
    assert_eq!(
        (studio.rig.world.edit(|cx| cx.cooldown(pawn, "nova").left), left, studio.get("Speed")),
        (3.0, Some(180), 4.0)
    );
    studio.edit("kit", &kit(1, -3.0));
    assert_eq!(
        (studio.rig.world.edit(|cx| cx.cooldown(pawn, "nova").left), studio.get("Speed")),
        (0.0, 10.0)
    );
}

#[test]
fn a_reload_restarts_only_what_has_changed_on_disk() {
    let icon = "[[actions]]\ntype = 'add_widgets'\ntarget = 'Pawn'\nwidgets = [{ slot = 'a', text = 'b', icon = 'i.png' }]";
    let mut studio = Studio::new(&[("base", ""), ("addon", "dependencies.base = '1'"), ("skin", "")]);
    write(&studio.root, "features/skin/assets/i.png", "old");
    studio.edit("skin", icon);
    let both = |fresh| Change::ReloadTogether { features: vec!["addon".into(), "skin".into()], fresh };
    assert_eq!(
        [Change::reload("base"), both(false), Change::ReloadChanged]
            .map(|change| studio.restarted(change).len()),
        [0; 3]
    );
    assert_eq!(studio.restarted(both(true)), ["addon", "skin"]);
    studio.save("base", "description = 'new'");
    assert_eq!(studio.restarted(Change::ReloadChanged), ["base", "addon"]);
    write(&studio.root, "features/skin/assets/i.png", "newer");
    assert_eq!(studio.restarted(Change::ReloadChanged), ["skin"]);
    write(&studio.root, "experiences/main.toml", "features = ['skin']");
    studio.rig.apply(Change::ReloadChanged);
    assert_eq!(studio.rig.features(), ["skin"]);
}

#[test]
fn a_rename_in_two_packs_reloads_as_one_change() {
    let upper = |effect: &str| format!("dependencies.lower = '1'\nabilities.use.effects = ['{effect}']");
    let mut studio = Studio::new(&[("lower", "[effects.old]"), ("upper", &upper("old"))]);
    studio.save("lower", "[effects.new]");
    studio.save("upper", &upper("new"));
    studio.rig.refuse(Change::reload("lower"), &["old"]);
    let both = Change::ReloadTogether { features: vec!["lower".into(), "upper".into()], fresh: false };
    assert_eq!(studio.restarted(both), ["lower", "upper"]);
}

#[test]
fn a_fresh_switch_takes_the_manifests_as_they_are_now() {
    let mut studio = Studio::new(&[("body", &grant(BODY))]);
    studio.save("body", &grant("attributes.Speed = 8"));
    studio.rig.apply(Change::Switch { experience: "main".into(), fresh: true });
    assert_eq!(studio.get("Speed"), 8.0);
}

#[test]
fn an_action_of_the_mode_that_uses_a_sets_definition_runs_on_through_other_changes() {
    let root = folder(&[
        ("features/extra/feature.toml", &data("extra", "")),
        ("experiences/sets/shared.toml", "effects.glow = { duration = 'infinite', cues = ['Glow'] }"),
        (
            "experiences/main.toml",
            &format!("pawn = 'Pawn'\naction_sets = ['shared']\n{}", grant("effects = ['glow']")),
        ),
    ]);
    let mut rig = Rig::on(&Host::builder().root(root.path()).build().unwrap(), "main");
    rig.apply(Change::enable("extra"));
    assert_eq!(rig.take(&["cue"], &["what"]), ["added"]);
}

#[test]
fn a_cascade_says_why_each_feature_stops_and_can_be_taken_back() {
    let needs = |name: &str, other: &str| data(name, &format!("dependencies.{other} = '1'"));
    let builder = Host::builder().manifest(data("core", "")).manifest(data("library", ""));
    let builder = builder.manifest(needs("listed", "core")).manifest(needs("unwanted", "core"));
    let builder = builder.manifest(data("toggled", "dependencies = { core = '1', library = '1' }"));
    let mut rig = Rig::new(builder, "features = ['listed', 'unwanted']");
    rig.apply(Change::enable("toggled"));
    rig.apply(Change::disable("unwanted"));
    rig.forget_events();
    rig.apply(Change::Disable { feature: "core".into(), cascade: true });
    assert_eq!(
        rig.take(&["feature"], &["because", "message"]),
        [
            "core `toggled` stops: it needs `core`, which was disabled",
            "toggled `library` stops: it was here for `toggled`, and nothing needs it now",
            "core `listed` stops: it needs `core`, which was disabled",
            "",
        ]
    );
    assert!(rig.world.why("listed", None).unwrap().contains("`enable core --cascade`"));
    rig.apply(Change::EnableCascade("core".into()));
    assert_eq!(rig.features(), ["core", "library", "listed", "toggled"]);
}

#[test]
fn what_is_unblocked_stays_off_while_its_dependency_is_disabled() {
    let mut studio = Studio::new(&[("core", ""), ("addon", "dependencies.core = '1'")]);
    studio.save("spare", "");
    let host = studio.rig.world.host().clone();
    let mut overrides = host.overrides();
    overrides.blocks.insert("addon".into());
    host.set_overrides(overrides).unwrap();
    studio.rig.apply(Change::disable("core"));
    host.set_overrides(Default::default()).unwrap();
    studio.rig.apply(Change::enable("spare"));
    assert_eq!(studio.rig.features(), ["spare"]);
    studio.rig.apply(Change::EnableCascade("core".into()));
    assert_eq!(studio.rig.features(), ["spare", "core", "addon"]);
}

thread_local!(static PANIC_IN: Cell<&'static str> = const { Cell::new("") });

fn trip(place: &str) {
    if PANIC_IN.get() == place {
        PANIC_IN.set("");
        panic!("in {place}");
    }
}

/// Counts its ticks, and says how many after each.
fn counter() -> Rig {
    let counter = pack!(
        "counter",
        "",
        |registrar| registrar.on_tick(|this, cx| {
            this.count += 1;
            note(cx, this.count)
        }),
        fn stop(&mut self, _: &mut Context) -> Result<()> {
            trip("stop");
            Ok(())
        },
        fn save(&self) -> Result<Option<Saved>> {
            trip("save");
            Saved::new(1, &self.count).map(Some)
        },
        fn restore(&mut self, saved: Saved) -> Result<()> {
            saved.read().map(|count| self.count = count)
        }
    );
    let mut rig = Rig::new(Host::builder().link(counter), "features = ['counter']");
    rig.tick(1);
    rig
}

#[test]
fn a_new_build_is_not_failed_for_a_panic_of_the_old_one() {
    let mut rig = counter();
    PANIC_IN.set("stop");
    rig.rebuild("counter").unwrap();
    rig.tick(1);
    let errors = rig.take(&["error"], &["feature", "message"]);
    assert!(
        errors.len() == 1 && errors[0].starts_with("counter ") && !errors[0].contains("it is off"),
        "{errors:?}"
    );
    assert_eq!(rig.notes(), ["1", "2"]);
}

#[test]
fn a_build_that_panics_while_saving_is_replaced_without_its_state() {
    let mut rig = counter();
    PANIC_IN.set("save");
    rig.rebuild("counter").unwrap();
    rig.tick(1);
    assert!(rig.take(&["warning"], &["message"])[0].contains("panicked while saving its state"));
    assert_eq!((rig.notes(), rig.errors()), (vec!["1".to_owned(); 2], vec![]));
}

#[test]
fn a_fresh_reload_drops_the_saved_state() {
    let mut rig = counter();
    rig.apply(Change::ReloadTogether { features: vec!["counter".into()], fresh: true });
    rig.tick(1);
    assert_eq!(rig.notes(), ["1", "1"]);
}

#[test]
fn a_value_goes_back_to_its_newest_remaining_writer_and_outlasts_a_reload() {
    macro_rules! writer {
        ($name:literal) => {
            pack!($name, "", |registrar| registrar.command($name, "", |_, cx, _| {
                let pawn = cx.find("player").unwrap();
                cx.set_component(pawn, "Sign", &$name)?;
                cx.replicate("sign", Some(pawn), &$name).map(|()| String::new())
            }))
        };
    }
    let builder = Host::builder().link(writer!("a")).link(writer!("b")).link(writer!("c"));
    let sign = "[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.Sign = 'none'";
    let mut rig = Rig::new(builder, &format!("pawn = 'Pawn'\nfeatures = ['a', 'b', 'c']\n{sign}"));
    let pawn = rig.pawn();
    ["b", "c", "a", "b"].iter().for_each(|name| drop(rig.world.run_command(name, &[]).unwrap()));
    rig.rebuild("b").unwrap();
    assert_eq!(rig.world.component::<String>(pawn, "Sign").unwrap(), "b");
    let signs = ["b", "a", "c"].map(|name| {
        rig.apply(Change::disable(name));
        let replicated: Option<String> = rig.world.edit(|cx| cx.replicated("sign", Some(pawn))).unwrap();
        format!("{} {replicated:?}", rig.world.component::<String>(pawn, "Sign").unwrap())
    });
    assert_eq!(signs, [r#"a Some("a")"#, r#"c Some("c")"#, "none None"]);
}

#[test]
fn a_context_reaches_its_own_world_and_has_no_authority_on_another_thread() {
    let [mut a, mut b] = [(); 2].map(|()| Rig::new(Host::builder(), ""));
    let (rock, twin) = (a.spawn("rock", "Rock"), b.spawn("twin", "Rock"));
    assert_eq!(rock, twin);
    let names = a
        .world
        .edit(|ca| b.world.edit(|cb| [ca.name(rock), cb.name(twin), ca.despawn(rock).and(cb.name(twin))]));
    assert_eq!(names.map(Result::unwrap), ["rock", "twin", "twin"]);
    assert_eq!((a.world.find_actor("rock"), b.world.find_actor("twin")), (None, Some(twin)));
    let away = a.world.edit(|cx| std::thread::scope(|scope| scope.spawn(|| cx.role()).join().unwrap()));
    assert!(!away.has_authority());
}

#[test]
fn a_chain_that_is_cut_off_still_announces_and_despawns() {
    let breeder =
        pack!("breeder", "", |registrar| registrar.on_extension("Rabbit", |_, cx, rabbit, event| {
            if event != Extension::ReceiverAdded {
                return Ok(());
            }
            cx.despawn(rabbit)?;
            cx.spawn("Rabbit").map(drop)
        }));
    let mut rig = Rig::new(Host::builder().link(breeder), "features = ['breeder']");
    rig.forget_events();
    rig.spawn("first", "Rabbit");
    rig.one_error(&["breeder", "cut off"]);
    let events = rig.take(&["extension"], &["name"]);
    let count = |name: &str| events.iter().filter(|event| *event == name).count();
    assert_eq!((count("receiver_added"), count("receiver_removed"), rig.world.actors().count()), (65, 65, 1));
}

#[test]
fn a_game_hears_which_actors_and_components_have_changed() {
    let hat = data("hat", "[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.Hat = 1");
    let mut rig = Rig::new(
        Host::builder().manifest(hat),
        &format!("pawn = 'Pawn'\nfeatures = ['hat']\n{}", grant(BODY)),
    );
    let (pawn, hat) = (rig.pawn(), Name::new("Hat"));
    let changes = |rig: &mut Rig| {
        (rig.world.drain_changed_actors().count(), Vec::from_iter(rig.world.drain_changed_components()))
    };
    assert_eq!(changes(&mut rig), (2, vec![(pawn, hat)]));
    rig.world.edit(|cx| cx.set_component(pawn, hat, &1)).unwrap();
    rig.tick(1);
    assert_eq!(changes(&mut rig), (0, vec![]));
    rig.world.edit(|cx| cx.set_component(pawn, hat, &2).and(cx.set_attribute(pawn, "Speed", 1.0))).unwrap();
    assert_eq!(changes(&mut rig), (1, vec![(pawn, hat)]));
    rig.world.unload();
    assert_eq!(
        (changes(&mut rig), rig.world.ledger(), rig.features()),
        ((1, vec![(pawn, hat)]), vec![], vec![])
    );
}
