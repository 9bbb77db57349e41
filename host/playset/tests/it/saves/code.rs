//! What a load is to pack code.

use playset::testing::TestWorld;

use super::*;

const MAIN: &str = "pawn = 'Pawn.Hero'\nfeatures = ['kit', 'code']";

#[derive(Default)]
struct Keeper(Option<(Actor, Ticket, Ticket)>);

impl Feature for Keeper {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        let sword = registrar.ability_set(
            json!({ "attributes": { "Edge": { "value": 3, "max": "Armor" } }, "effects": ["wages"] }),
        )?;
        registrar.every(0.7, |_, cx| cx.roll("dice").and_then(|roll| note(cx, roll)))?;
        registrar.command("summon", "", move |this: &mut Self, cx, _| {
            let (hero, timer) = (cx.find("player").unwrap(), cx.after(99.0, |_: &mut Self, _| Ok(()))?);
            cx.add_tag(hero, "Fleeting")?;
            this.0 = Some(cx.as_play(|cx| {
                cx.give(hero, sword)?;
                Ok((cx.spawn("Pawn.Wolf")?, cx.apply(hero, "aura", None)?.unwrap(), timer))
            })?);
            Ok(String::new())
        })?;
        registrar.command("dismiss", "", |this: &mut Self, cx, _| {
            let (wolf, aura, timer) = this.0.take().unwrap();
            cx.after(0.1, |_: &mut Self, cx| note(cx, "due"))?;
            cx.despawn(wolf).and(cx.withdraw(aura)).and(cx.withdraw(timer)).map(|()| String::new())
        })?;
        Ok(Self::default())
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(1, &self.0).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        saved.read().map(|state| self.0 = state)
    }
}

static KEEPER: Pack =
    Pack::new::<Keeper>("name = 'code'\nversion = '1.0.0'\nlibrary = 'code'\ndependencies.kit = '1'");

#[test]
fn play_is_there_with_its_handles_and_tickets_and_timers_and_streams_go_on() {
    let mut straight = Rig::new(with_kit(KIT).link(&KEEPER), MAIN);
    straight.world.run_command("summon", &[]).unwrap();
    straight.tick(100);
    let mut loaded = load(with_kit(KIT).link(&KEEPER), MAIN, &save(&mut straight));
    straight.rebuild("code").unwrap();
    assert_eq!(loaded.world.snapshot().actors, straight.world.snapshot().actors);

    let hero = loaded.pawn();
    assert_eq!(
        ["Edge", "Gold", "Armor"].map(|name| loaded.attribute(hero, name).unwrap()),
        [3.0, 34.0, 62.0]
    );
    loaded.world.run_command("dismiss", &[]).unwrap();
    assert_eq!((loaded.attribute(hero, "Armor"), loaded.world.actors().count()), (Some(61.0), 2));
    loaded.tick(30);
    straight.forget_events();
    straight.tick(42);
    assert_eq!(loaded.timed_notes(), ["106 due".to_owned(), format!("126 {}", straight.notes()[0])]);
    loaded.apply(Change::disable("code"));
    assert_eq!(loaded.attribute(hero, "Edge"), None);
}

macro_rules! spawner {
    ($count:literal) => {
        pack!(
            "code",
            "",
            |registrar| registrar.on_extension("Pawn.Guard", |_, cx, actor, event| match event {
                Extension::Added | Extension::ReceiverAdded =>
                    note(cx, format!("{} {}", event.as_str(), cx.name(actor)?)),
                _ => Ok(()),
            }),
            fn start(&mut self, cx: &mut Context) -> Result<()> {
                let mut known = Vec::new();
                cx.actors("Pawn.Guard", &mut known);
                assert!(known.is_empty() && cx.find("ally").is_none());
                for _ in 0..$count {
                    let guard = cx.spawn("Pawn.Guard")?;
                    cx.add_tag(guard, "Sworn")?;
                }
                cx.add_bot("ally").map(drop)
            }
        )
    };
}

#[test]
fn an_actor_that_start_spawns_again_is_the_saved_one() {
    let mut rig = Rig::new(with_kit(KIT).link(spawner!(3)), MAIN);
    let [first, second, ally] =
        ["guard_1", "guard_2", "ally"].map(|name| rig.world.find_actor(name).unwrap());
    let play = |cx: &mut Context| {
        cx.despawn(first)
            .and(cx.set_attribute(second, "Health", 2.0))
            .and(cx.set_attribute(ally, "Health", 3.0))
    };
    rig.world.edit(play).unwrap();
    let save = save(&mut rig);

    let mut rig = load(with_kit(KIT).link(spawner!(3)), MAIN, &save);
    assert_eq!([second, ally].map(|actor| rig.attribute(actor, "Health")), [Some(2.0), Some(3.0)]);
    assert_eq!(rig.notes(), ["guard_4", "guard_2", "guard_3"].map(|name| format!("receiver_added {name}")));
    assert_eq!(
        (rig.world.abilities().tag_count(second, "Sworn".into()), warnings(&mut rig)),
        (1, String::new())
    );

    let mut rig = load(with_kit(KIT).link(spawner!(2)), MAIN, &save);
    assert!(warnings(&mut rig).contains("so they go: `guard_3`") && rig.world.class(second).is_some());
    rig.apply(Change::disable("code"));
    assert_eq!(rig.world.actors().count(), 2);
}

#[test]
fn a_state_that_cannot_be_read_refuses_the_load_by_name_unless_it_is_left_out() {
    let mut rig = Rig::new(with_kit(KIT).link(&KEEPER), MAIN);
    rig.spawn("rat", "Pawn");
    let save = save(&mut rig);
    let failing = pack!(
        "code",
        "",
        |registrar| Ok(()),
        fn restore(&mut self, _: Saved) -> Result<()> {
            Err(Error::new("too old"))
        }
    );
    let panicking = pack!(
        "code",
        "",
        |registrar| Ok(()),
        fn restore(&mut self, _: Saved) -> Result<()> {
            panic!("too old")
        }
    );
    for update in [failing, panicking] {
        let mut rig = Rig::new(with_kit(KIT).link(update), MAIN);
        rig.refuse(Change::load(save.clone()), &["`code`", "too old", "--fresh code"]);
        rig.refuse(Load::of(save.clone()).fresh("cod").into(), &["did you mean `code`?"]);
        rig.apply(Load::of(save.clone()).fresh("code").into());
        assert!(rig.world.find_actor("rat").is_some() && rig.world.is_active("code"));
    }
}

#[test]
fn there_is_no_save_without_the_state_of_a_pack() {
    let failing = pack!(
        "code",
        "",
        |registrar| Ok(()),
        fn save(&self) -> Result<Option<Saved>> {
            Err(Error::new("no ink"))
        }
    );
    let mut rig = Rig::new(with_kit(KIT).link(failing), MAIN);
    let message = rig.world.save().unwrap_err().to_string();
    assert!(
        message.contains("`code`") && message.contains("no ink") && rig.world.is_active("code"),
        "{message}"
    );
}

#[test]
#[should_panic = "goes on otherwise after a save"]
fn the_test_kit_finds_a_pack_that_forgets() {
    let forgetful = pack!("code", "", |registrar| registrar.on_tick(|this: &mut Self, cx| {
        this.count += 1;
        note(cx, this.count)
    }));
    TestWorld::new(Host::builder().link(forgetful))
        .enable("code")
        .assert_survives_a_save(|game| _ = game.tick(1));
}

#[test]
fn the_test_kit_passes_a_pack_that_keeps_all() {
    let mut game = TestWorld::new(with_kit(KIT).link(&KEEPER));
    game.spawn("rat", "Pawn", [1.0, 2.0, 3.0]);
    game.enable("code").tick(50).assert_survives_a_save(|game| _ = game.tick(200));
}
