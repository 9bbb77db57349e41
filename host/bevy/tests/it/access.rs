use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use playset::Change;
use playset_bevy::*;

use crate::game::Game;

#[test]
fn an_edit_gives_its_result_and_shows_at_once() {
    let mut game = Game::new();
    let guard = game.ecs().spawn(Actor::new("Pawn.Guard")).id();
    let old = game.ecs().edit_actor(guard, |cx, guard| {
        let old = cx.attribute(guard, "Speed");
        cx.set_attribute(guard, "Speed", 1.0).map(|()| old)
    });
    assert_eq!((old.unwrap(), game.get::<Attributes>(guard).get("Speed")), (Some(5.0), Some(1.0)));

    let nobody = game.ecs().spawn_empty().id();
    assert!(game.ecs().edit_actor(nobody, |_, _| Ok(())).unwrap_err().to_string().contains("no actor"));
}

#[test]
fn an_edit_while_packs_run_is_an_error() {
    let mut game = Game::new();
    let inner = game.ecs().edit_playset(|cx| cx.with_game(|ecs: &mut World| ecs.edit_playset(|_| Ok(()))));
    assert!(inner.unwrap().unwrap_err().to_string().contains("busy"));
}

#[test]
fn a_system_runs_a_console_line() {
    let mut game = Game::new();
    game.ecs().run_console("disable dash").unwrap();
    assert!(!game.playset().is_active("dash"));
    assert!(game.ecs().run_console("dance").unwrap()[0].diagnostic().is_some());
}

#[test]
fn a_cooldown_counts_down_in_a_component() {
    let mut game = Game::new();
    let pawn = game.pawn();
    let dash = |game: &Game| game.get::<Cooldowns>(pawn).get("dash").map(|dash| (dash.left, dash.total));
    assert_eq!(dash(&game), Some((0.0, 1.0)));
    game.tap(KeyCode::Space);
    game.run(31);
    assert_eq!(dash(&game), Some((0.5, 1.0)));
    game.run(40);
    assert_eq!(dash(&game), Some((0.0, 1.0)));
    game.change(Change::disable("dash"));
    assert_eq!(dash(&game), None);
}

#[test]
fn an_effect_shows_its_stacks_its_time_and_its_instigator() {
    let mut game = Game::new();
    game.write_pack("frost", "effects.chill = { duration = 2, stack_limit = 3 }");
    game.change(Change::enable("frost"));
    let (pawn, rock) = (game.pawn(), game.ecs().spawn(Actor::new("Rock")).id());
    let by = game.get::<ActorId>(pawn).get();
    for _ in 0..2 {
        game.ecs().edit_actor(rock, |cx, rock| cx.apply(rock, "chill", Some(by))).unwrap();
    }
    game.run(30);
    let chill = game.get::<Effects>(rock).get("chill").unwrap();
    assert_eq!((chill.stacks, chill.left, chill.instigator), (2, Some(1.5), Some(pawn)));
    game.run(90);
    assert_eq!(game.get::<Effects>(rock).get("chill"), None);
}
