//! `dungeon` and its rules.

use std::sync::LazyLock;

use playset::{Change, Host, Key, WorldConfig};

use super::game::{Game, sample_game};

static ARENA: LazyLock<Host> = LazyLock::new(|| playset_arena::install(sample_game()).build().unwrap());

/// No critical blurs its numbers.
const PLAIN_RULES: &str = "combat_rules = { version = '1', settings.crit_chance = 0 }";

fn set(game: &mut Game, actor: &str, attribute: &str, value: f64) {
    let actor = game.actor(actor);
    game.world.edit(|cx| cx.set_attribute(actor, attribute, value)).unwrap();
}

fn apply(game: &mut Game, actor: &str, effect: &str, by: &str) {
    let (actor, by) = (game.actor(actor), game.actor(by));
    game.world.edit(|cx| cx.apply(actor, effect, Some(by))).unwrap();
}

/// The player stands aside, and three bots do the work.
fn run(seed: u64) -> Game {
    let mut game = Game::on(&ARENA, WorldConfig::default().seed(seed));
    game.world.remove_player(game.player);
    game.apply(Change::switch("dungeon"));
    while game.all("dungeon", "won").len() + game.all("dungeon", "lost").len() == 0
        && game.world.ticks() < 20_000
    {
        game.tick(120).events.retain(|event| ["dungeon", "loot"].iter().any(|kind| event["event"] == *kind));
    }
    game
}

#[test]
fn bots_clear_the_dungeon_the_same_way_for_a_seed() {
    let (mut game, again, other) = (run(1), run(1), run(2));
    let ends = [&game, &other].map(|game| game.all("dungeon", "").last().unwrap()["what"].clone());
    assert_eq!(ends, ["won", "won"], "{:?}", game.events);
    assert!(game.events == again.events && game.events != other.events);
    assert!(game.all("dungeon", "wave").len() == 4 && !game.all("loot", "").is_empty());
    assert_eq!(
        (game.attribute("companion1", "Rank"), game.attribute("companion1", "MaxHealth")),
        (5.0, 180.0)
    );
}

#[test]
fn a_reload_in_mid_wave_keeps_the_monsters_and_the_classes() {
    let mut game = Game::on(&ARENA, WorldConfig::default());
    game.apply(Change::switch("dungeon")).tap(Key::C).tick(400);
    let before = game.world.snapshot();
    assert_eq!((before.actors["player"].class.as_str(), game.count("Pawn.Monster")), ("Pawn.Hero.Mystic", 5));
    assert_eq!(game.rebuild("dungeon").world.snapshot().actors, before.actors);
    assert_eq!(game.apply(Change::switch("explore")).tick(1).count("Pawn.Monster"), 0);
}

#[test]
fn a_strangers_spell_meets_resistance_and_then_the_shield() {
    let mut game = Game::new(&format!("[features]\n{PLAIN_RULES}\nmonsters = '1'\nfire_ring = '1'"));
    game.spawn("ogre", "Pawn.Monster.Ogre", [2.0, 0.0]).spawn("ghoul", "Pawn.Monster.Ghoul", [0.0, 2.0]);
    set(&mut game, "ogre", "Shield", 4.0);
    game.tap(Key::F);
    assert_eq!(
        [game.health("ghoul"), game.health("ogre"), game.attribute("ogre", "Shield")],
        [50.0, 1394.0, 0.0]
    );
}

#[test]
fn the_rules_apply_to_rifles_in_elimination() {
    let mut game = Game::empty();
    game.apply(Change::switch("elimination")).apply(Change::disable("bots")).join("foe", [0.0, 0.0]);
    game.apply(Change::enable("combat_rules"))
        .tick(60)
        .place("player", [-3.0, 0.0])
        .place("foe", [0.0, 0.0])
        .aim([1.0, 0.0]);
    let mut lost = |changes: &[(&str, &str, f64)]| {
        changes.iter().for_each(|&(actor, attribute, value)| set(&mut game, actor, attribute, value));
        set(&mut game, "foe", "Health", 100.0);
        100.0 - game.tap(Key::MouseLeft).tick(60).health("foe")
    };
    let plain = lost(&[("player", "CritChance", 0.0)]);
    assert!(plain > 2.0);
    assert_eq!(lost(&[("foe", "Resistance.Bullet", 0.5), ("foe", "Shield", 1.0)]), plain / 2.0 - 1.0);
    assert_eq!(lost(&[("player", "CritChance", 1.0)]), plain);
}

#[test]
fn blows_steal_life_and_raise_thorns_and_poison_does_neither() {
    let mut game = Game::new(&format!("[features]\n{PLAIN_RULES}\nmonsters = '1'\nwarrior = '1'"));
    game.spawn("knight", "Pawn.Hero.Warrior", [9.0, 0.0]).spawn("ogre", "Pawn.Monster.Ogre", [9.0, 9.0]);
    for _ in 0..10 {
        apply(&mut game, "knight", "poisoned", "ogre");
        set(&mut game, "knight", "Health", 100.0);
        game.tick(120);
    }
    assert_eq!(game.health("ogre"), 1400.0);
    for _ in 0..30 {
        set(&mut game, "knight", "Health", 100.0);
        apply(&mut game, "knight", "clawed", "ogre");
    }
    assert!(game.health("ogre") < 1400.0);
    set(&mut game, "knight", "Health", 50.0);
    apply(&mut game, "ogre", "cut", "knight");
    assert!((game.health("knight") - (50.0 + 14.0 * 0.15)).abs() < 1e-9);
}

#[test]
fn a_stun_ends_the_channel_and_a_cleanse_ends_the_stun() {
    let mut game = Game::new(&format!("[features]\n{PLAIN_RULES}\nmonsters = '1'\nmystic = '1'"));
    game.spawn("seer", "Pawn.Hero.Mystic", [9.0, 0.0]).spawn("ghoul", "Pawn.Monster.Ghoul", [9.0, 2.0]);
    let seer = game.actor("seer");
    game.world.edit(|cx| cx.activate(seer, "storm")).unwrap();
    assert_eq!(game.tick(60).health("ghoul"), 54.0);
    apply(&mut game, "seer", "shaken", "ghoul");
    assert!(game.tick(30).has_tag("seer", "State.Stunned"));
    game.world.edit(|cx| cx.activate(seer, "cleanse")).unwrap();
    apply(&mut game, "seer", "shaken", "ghoul");
    assert_eq!((game.has_tag("seer", "State.Stunned"), game.tick(120).health("ghoul")), (false, 54.0));
}

#[test]
fn a_pawn_that_dies_burning_does_not_come_back_burning() {
    let mut game =
        Game::new("[features]\nmeteor = '1'\nshooter_core = { version = '1', settings.respawn_time = 0.5 }");
    apply(&mut game, "player", "burn", "player");
    set(&mut game, "player", "Health", 0.0);
    assert_eq!((game.tick(90).has_tag("player", "State"), game.health("player")), (false, 100.0));
}

#[test]
fn a_radius_in_the_arena_finds_whatever_has_attributes() {
    let mut game = Game::on(&ARENA, WorldConfig::default());
    game.load("features = ['fire_ring']\nactions = [{ type = 'add_abilities', target = 'Barrel', attributes.Health = 30 }]");
    assert_eq!(game.spawn("barrel", "Barrel", [1.0, 0.0]).tap(Key::F).health("barrel"), 10.0);
}
