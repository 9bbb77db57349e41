use bevy_ecs::prelude::*;
use playset::{Change, Host};
use playset_bevy::components::HostComponents;
use playset_bevy::*;
use serde::Deserialize;

use crate::game::Game;

#[derive(Component, Debug, PartialEq, Deserialize)]
struct Glow {
    lumens: u32,
}

#[derive(Resource, Default)]
struct Inserts(usize);

fn glowing(value: &str) -> String {
    format!("[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.Glow = {value}")
}

fn game() -> Game {
    let mut game = Game::hero(Host::builder().bevy_component::<Glow>("Glow"), |app| {
        app.init_resource::<Inserts>()
            .add_observer(|_: On<Insert, Glow>, mut count: ResMut<Inserts>| count.0 += 1);
    });
    game.write_pack("glow", &glowing("{ lumens = 80.0 }"));
    game.change(Change::enable("glow"));
    game
}

#[test]
fn a_component_comes_changes_and_goes_with_its_pack() {
    let mut game = game();
    let pawn = game.pawn();
    game.run(5);
    assert_eq!((game.get::<Glow>(pawn).lumens, game.ecs().resource::<Inserts>().0), (80, 1));

    game.write_pack("glow", &glowing("{ lumens = 20 }"));
    game.change(Change::reload("glow"));
    assert_eq!(game.get::<Glow>(pawn).lumens, 20);

    game.ecs()
        .edit_actor(pawn, |cx, pawn| cx.set_component(pawn, "Glow", &serde_json::json!({ "lumens": 5 })))
        .unwrap();
    assert_eq!(game.get::<Glow>(pawn).lumens, 5);

    game.change(Change::disable("glow"));
    assert_eq!(game.count::<Glow>(), 0);
}

#[test]
fn wrong_data_is_refused_with_its_line_and_the_old_value_stays() {
    let mut game = game();
    game.write_pack("glow", &glowing("{ lumen = 20 }"));
    game.playset().request(Change::reload("glow"));
    game.frame(1);
    let faults = game.faults().concat();
    assert!(faults.contains("feature.toml:6") && faults.contains("did you mean `lumens`?"), "{faults}");
    assert_eq!(game.get::<Glow>(game.pawn()).lumens, 80);
}

#[test]
fn an_entity_that_stops_being_an_actor_loses_the_packs_components_and_keeps_its_own() {
    let mut game = game();
    let guard = game.ecs().spawn(Actor::new("Pawn.Guard")).id();
    let lamp = game.ecs().spawn((Actor::new("Lamp"), Glow { lumens: 1 })).id();
    game.frame(1);
    assert_eq!(game.get::<Glow>(guard).lumens, 80);
    for entity in [guard, lamp] {
        game.ecs().entity_mut(entity).remove::<Actor>();
    }
    game.frame(1);
    assert_eq!([guard, lamp].map(|entity| game.ecs().entity(entity).contains::<Glow>()), [false, true]);
}
