//! Saving a world, and loading it under the same files or others.

mod code;
mod files;
mod updates;

pub use playset::{Load, Save};

use crate::rig::*;

pub const HERO: &str = "pawn = 'Pawn.Hero'\nfeatures = ['kit']";

pub const KIT: &str = "
    [effects]
    poison = { duration = 5, period = 1, stack_limit = 3, modifiers = [{ attribute = 'Health', value = -3 }] }
    plate = { duration = 'infinite', modifiers = [{ attribute = 'Armor', value = 50 }] }
    wages = { modifiers = [{ attribute = 'Gold', value = 10 }] }
    grace = { duration = 1, grants_tags = ['State.Safe'] }
    aura = { duration = 'infinite', modifiers = [{ attribute = 'Armor', value = 1 }] }
    might = { duration = 9, modifiers = [{ attribute = 'Armor', value = { attribute = 'Health', of = 'instigator', scale = 0.1 } }] }
    [abilities]
    nova = { cooldown = 4, charges = 2 }
    gift = { start = 'grant', effects = ['wages'] }
    stance = { start = 'grant', duration = 'infinite', cost.Gold = 1, effects = ['aura'], grants_tags = ['State.Ready'] }
    [[actions]]
    type = 'add_abilities'
    target = 'Pawn'
    attributes = { Health = { value = 100, min = 0 }, Armor = 10, Gold = 5, Speed = 7 }
    abilities = [{ ability = 'nova' }, { ability = 'gift' }, { ability = 'stance' }]
    effects = ['plate', 'wages', 'grace']
";

pub fn with_kit(kit: &str) -> HostBuilder {
    Host::builder().manifest(data("kit", kit))
}

/// Through its bytes.
pub fn save(rig: &mut Rig) -> Save {
    Save::from_bytes(&rig.world.save().unwrap().to_bytes().unwrap()).unwrap()
}

/// A new host and world, which has played a little before it loads.
pub fn load(builder: HostBuilder, main: &str, save: &Save) -> Rig {
    let mut rig = Rig::new(builder, main);
    rig.spawn("bystander", "Pawn");
    rig.tick(7);
    rig.forget_events();
    rig.apply(Change::load(save.clone()));
    assert_eq!(rig.errors(), NONE);
    rig
}

pub fn warnings(rig: &mut Rig) -> String {
    rig.take(&["warning"], &["message"]).join("\n")
}

/// A hero and a rat, both hurt, at tick 100.
pub fn played(kit: &str) -> Rig {
    let mut rig = Rig::new(with_kit(kit), HERO);
    let (hero, rat) = (rig.pawn(), rig.spawn("rat", "Pawn.Rat"));
    let gone = rig.spawn("gone", "Pawn");
    let play = |cx: &mut Context| {
        cx.apply(rat, "poison", Some(hero))?;
        cx.apply(rat, "poison", Some(hero))?;
        cx.apply(hero, "might", Some(rat))?;
        cx.add_to_attribute(hero, "Health", -40.0, None)?;
        cx.add_tag(hero, "Blessed")?;
        cx.add_component(hero, "Note", &"first")?;
        cx.set_component(hero, "Note", &"second")?;
        cx.replicate("score", None, &3_u32)?;
        cx.activate(hero, "nova")?;
        cx.despawn(gone)
    };
    rig.world.edit(play).unwrap();
    rig.tick(100);
    rig
}

#[test]
fn a_loaded_world_goes_on_as_the_saved_one_does() {
    let mut straight = played(KIT);
    let mut loaded = load(with_kit(KIT), HERO, &save(&mut straight));
    assert_eq!(warnings(&mut loaded), "");
    let later = [&mut straight, &mut loaded].map(|rig| {
        let (mut states, hero) = (Vec::new(), rig.pawn());
        rig.forget_events();
        for _ in 0..30 {
            states.push((rig.world.ticks(), rig.world.snapshot(), rig.world.ledger()));
            rig.world.edit(|cx| cx.activate(hero, "nova")).unwrap();
            rig.tick(19);
        }
        let newcomer = rig.world.edit(|cx| {
            (cx.spawn("Pawn").unwrap(), cx.random(), cx.replicated::<u32>("score", None).unwrap())
        });
        (states, newcomer, rig.world.drain_json())
    });
    assert_eq!(later[0], later[1]);
    assert_eq!(later[1].1.2, Some(3));
}

#[test]
fn nothing_counts_twice_however_often_it_is_loaded() {
    let mut rig = played(KIT);
    let before = rig.world.snapshot();
    for _ in 0..3 {
        let save = save(&mut rig);
        rig.apply(Change::load(save));
    }
    let hero = rig.pawn();
    assert_eq!((rig.attribute(hero, "Gold"), rig.attribute(hero, "Armor")), (Some(24.0), Some(70.7)));
    assert_eq!(rig.world.snapshot(), before);
    assert!(before.actors["player"].active_abilities.contains(&"stance".into()));
}

#[test]
fn saving_changes_nothing_and_the_same_world_gives_the_same_bytes() {
    let mut rig = played(KIT);
    rig.forget_events();
    let before = (rig.world.snapshot(), rig.world.ledger());
    let bytes = rig.world.save().unwrap().to_bytes().unwrap();
    assert_eq!((rig.world.snapshot(), rig.world.ledger()), before);
    assert!(
        rig.world.drain_json().is_empty() && bytes == played(KIT).world.save().unwrap().to_bytes().unwrap()
    );
}

#[test]
fn the_mode_and_its_toggles_come_back() {
    let game =
        || with_kit(KIT).manifest(data("extra", "")).manifest(data("always", "")).experience("other", "");
    let mut rig = Rig::new(game(), HERO);
    rig.apply(Change::enable("extra"));
    rig.apply(Change::Keep { feature: "always".into(), enabled: true, cascade: false });
    rig.apply(Change::disable("kit"));
    let save = save(&mut rig);
    rig.apply(Change::switch("other"));
    rig.apply(Change::load(save));
    assert_eq!(
        (rig.world.experience().unwrap().name.as_str(), rig.features()),
        ("main", vec!["extra", "always"])
    );
    rig.apply(Change::switch("other"));
    assert_eq!(rig.features(), ["always"]);
}

#[test]
fn a_load_is_prepared_aside_while_the_old_world_ticks_on() {
    let save = save(&mut played(KIT));
    let mut rig = Rig::new(with_kit(KIT), HERO);
    rig.world.set_loading(Loading::Background);
    rig.world.request(Change::load(save));
    assert!(rig.world.is_loading() && rig.world.find_actor("rat").is_none());
    rig.world.finish_loading();
    assert_eq!((rig.world.ticks(), rig.world.load_state()), (100, Some(playset::LoadState::Loaded)));
}

#[test]
fn people_are_known_by_name_and_those_who_are_not_here_are_away() {
    let mut rig = Rig::new(with_kit(KIT), HERO);
    let bob = rig.world.add_named_player("bob", PlayerKind::Remote).unwrap();
    let save = save(&mut rig);
    let host = with_kit(KIT).experience("main", HERO).build().unwrap();

    let mut server = host.world(WorldConfig::default().role(Role::DedicatedServer));
    server.apply(Change::load(save.clone())).unwrap();
    assert!(server.players().all(|player| server.is_away(player)) && server.players().count() == 2);

    let mut world = host.world(WorldConfig::default());
    for name in ["carol", "bob"] {
        world.add_named_player(name, PlayerKind::Local).unwrap();
    }
    world.apply(Change::load(save)).unwrap();
    let names = Vec::from_iter(world.players().map(|it| world.actor_name(world.pawn(it).unwrap()).unwrap()));
    assert_eq!((names, world.player_kind(bob)), (vec!["player", "bob", "carol"], Some(PlayerKind::Local)));
}

#[test]
fn a_key_that_stays_down_is_no_new_press_and_one_that_is_up_does_not_stick() {
    let main = format!("pawn = 'Pawn'\n{}", keys("hands", "Use", "E", "Pawn"));
    let mut rig = Rig::new(Host::builder(), &main);
    rig.press(Key::E);
    rig.tick(2);
    let save = save(&mut rig);
    let mut other = load(Host::builder(), &main, &save);
    rig.apply(Change::load(save));
    let phases = [&mut rig, &mut other].map(|rig| {
        rig.forget_events();
        rig.tick(2);
        rig.take(&["input"], &["phase"])
    });
    assert_eq!(phases[0], ["triggered", "triggered"]);
    assert!(phases[1].len() == 1 && phases[1][0] != "triggered", "{phases:?}");
}

#[test]
fn one_actor_travels_to_a_world_with_another_tick_rate_and_becomes_a_players_pawn() {
    let mut rig = played(KIT);
    let (hero, before) = (rig.pawn(), rig.world.snapshot().actors["player"].clone());
    let bytes = rig.world.save_actor(hero).unwrap().to_bytes().unwrap();
    let traveller = Save::from_bytes(&bytes).unwrap();
    rig.refuse(Change::load(traveller.clone()), &["one actor"]);

    let host = with_kit(KIT).experience("main", HERO).build().unwrap();
    let mut world = host.world(WorldConfig::default().tick_rate(30));
    let ann = world.add_named_player("ann", PlayerKind::Remote).unwrap();
    world.apply(Change::switch("main")).unwrap();
    let pawn = world.load_actor(&traveller, Some(ann)).unwrap();
    assert_eq!((world.pawn(ann), &world.snapshot().actors["ann"]), (Some(pawn), &before));
    assert_eq!(world.abilities().cooldown(pawn, "nova".into()).unwrap().next, 70);

    let copy = world.load_actor(&traveller, None).unwrap();
    assert_eq!(world.edit(|cx| cx.attribute(copy, "Health")), Some(60.0));
    assert!(world.load_actor(&save(&mut rig), None).unwrap_err().to_string().contains("save of a world"));
}

#[test]
fn the_game_gets_its_section_and_an_entity_for_each_actor() {
    type Store = Vec<Option<String>>;
    let spawn = |store: &mut Store, class: &str| {
        store.push(Some(class.to_owned()));
        store.len() - 1
    };
    let game = || {
        Host::builder().state(Store::new).state(|| 0_u32).mirror(spawn, |store, entity| store[entity] = None)
    };
    let with_section = || {
        game().save_section(
            "weather",
            |cx| cx.with_game(|wind: &mut u32| *wind),
            |cx, saved| cx.with_game(|wind: &mut u32| *wind = saved.unwrap_or(99)),
        )
    };
    let mut rig = Rig::new(with_section(), "");
    let barrel = rig.spawn("barrel", "Prop");
    *rig.world.state_mut::<u32>().unwrap() = 7;
    let first = save(&mut rig);
    assert_eq!(first.section::<u32>("weather").unwrap(), Some(7));

    // A game that lacks the section hands it on.
    let mut lacking = load(game(), "", &first);
    assert!(warnings(&mut lacking).contains("section `weather`"));
    let rig = load(with_section(), "", &save(&mut lacking));
    let (store, entity) = (rig.world.state::<Store>().unwrap(), rig.world.entity::<usize>(barrel).unwrap());
    assert_eq!((store.iter().flatten().count(), store[entity].as_deref()), (1, Some("Prop")));
    assert_eq!(rig.world.state::<u32>(), Some(&7));

    let mut other = Rig::new(game().save_section("weather", |_| Ok(String::new()), |_, _| Ok(())), "");
    other.refuse(Change::load(first.clone()), &["`weather`", "--fresh weather"]);
    other.apply(Load::of(first).fresh("weather").into());
}
