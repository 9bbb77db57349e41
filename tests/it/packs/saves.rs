//! The sample game, saved in mid-match.

use playset::{Change, Host, Save, Value, WorldConfig};

use super::game::{Game, sample_game};

/// A low tick rate covers more of a match.
const HERTZ: u32 = 20;

fn new_host(seed: u64) -> Game {
    let host: Host = playset_arena::install(sample_game()).build().unwrap();
    Game::on(&host, WorldConfig::default().seed(seed).tick_rate(HERTZ))
}

fn end_abilities(game: &mut Game) {
    let world = &mut game.world;
    for running in Vec::from_iter(world.actors().flat_map(|actor| world.abilities().active_abilities(actor)))
    {
        world.edit(|cx| cx.cancel_ability(running.actor, running.name)).unwrap();
    }
}

fn go_on(game: &mut Game, ticks: u32) -> Vec<Value> {
    game.tick(0).events.clear();
    std::mem::take(&mut game.tick(ticks).events)
}

/// Gives the kinds of event that came after a load.
fn save_at_random_ticks(mode: &str, seed: u64) -> String {
    let (mut straight, mut chance, mut kinds) = (new_host(seed), seed, String::new());
    straight.apply(Change::switch(mode));
    for _ in 0..8 {
        chance = chance.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        straight.tick((chance >> 33) as u32 % (4 * HERTZ));
        let (tick, bytes) = (straight.world.ticks(), straight.world.save().unwrap().to_bytes().unwrap());
        let mut loaded = new_host(0);
        loaded.apply(Change::load(Save::from_bytes(&bytes).unwrap()));
        end_abilities(&mut straight);
        let [expected, found] = [&mut straight, &mut loaded].map(|game| go_on(game, 5 * HERTZ));
        let differs = (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at));
        if let Some(at) = differs {
            panic!("{mode}, saved on tick {tick}:\n{:?}\n{:?}", expected.get(at), found.get(at));
        }
        assert_eq!(straight.world.snapshot(), loaded.world.snapshot(), "{mode}, saved on tick {tick}");
        assert_eq!(straight.world.ledger(), loaded.world.ledger(), "{mode}, saved on tick {tick}");
        kinds.extend(
            found.iter().flat_map(|event| [&event["event"], &event["name"]]).filter_map(Value::as_str),
        );
    }
    kinds
}

#[test]
fn elimination_goes_on_from_a_save_as_if_it_had_only_ended_its_abilities() {
    let kinds = save_at_random_ticks("elimination", 1);
    assert!(kinds.contains("kill") && kinds.contains("Cue.Explosion"));
}

#[test]
fn control_goes_on_from_a_save_as_if_it_had_only_ended_its_abilities() {
    assert!(save_at_random_ticks("control", 2).contains("point"));
}

#[test]
fn dungeon_goes_on_from_a_save_as_if_it_had_only_ended_its_abilities() {
    assert!(save_at_random_ticks("dungeon", 3).contains("loot"));
}

/// A longer search: `cargo test -p playset-tests saves -- --ignored`.
#[test]
#[ignore = "takes a minute"]
fn so_does_each_with_many_seeds() {
    for seed in 10..22 {
        for mode in ["elimination", "control", "dungeon"] {
            assert!(!save_at_random_ticks(mode, seed).is_empty());
        }
    }
}

#[test]
fn a_finished_round_stays_finished_and_leads_to_the_next_mode() {
    let mut game = Game::new(
        "[features]\nsmall_arms = '1'\nelimination = { version = '1', settings = { score_limit = 1, result_time = 1 } }",
    );
    game.join("foe", [5.0, 0.0]).tick(2).kill("foe", "player").tick(2);
    let (board, save) = (game.slot("feed"), game.world.save().unwrap());
    game.apply(Change::load(save)).events.clear();
    game.tap(playset::Key::MouseLeft);
    assert_eq!((game.all("weapon", "fired").len(), game.all("round", "").len()), (0, 0));
    assert!(!board.is_empty() && game.slot("feed") == board);
    assert_eq!(game.tick(70).world.experience().unwrap().name, "front_end");
}
