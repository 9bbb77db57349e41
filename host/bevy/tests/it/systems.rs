use bevy_ecs::prelude::*;
use playset::sdk::Result;
use playset::{Change, Context, Host, Service};
use playset_bevy::systems::{AppPackEvents, HostSystems, PackEvent, RunSystem};
use playset_bevy::*;
use serde::Deserialize;

use crate::game::{Game, listen};

#[derive(Component)]
struct Fuel(f32);

#[playset::sdk::service(name = "tanks", version = "1.0.0")]
trait Tanks {
    fn refuel(&mut self, cx: &mut Context, car: playset::Actor, litres: f32) -> Result<f32>;
}

#[derive(Clone)]
struct GameTanks;

impl Tanks for GameTanks {
    fn refuel(&mut self, cx: &mut Context, car: playset::Actor, litres: f32) -> Result<f32> {
        let car = entity_of(cx, car)?;
        cx.run_system(refuel, (car, litres))
    }
}

fn refuel(In((car, litres)): In<(Entity, f32)>, mut tanks: Query<&mut Fuel>) -> bevy_ecs::error::Result<f32> {
    let mut fuel = tanks.get_mut(car).map_err(|_| "it has no tank")?;
    fuel.0 += litres;
    Ok(fuel.0)
}

#[test]
fn a_service_method_is_a_system() {
    let mut game = Game::hero(Host::builder().service::<dyn Tanks, _>(GameTanks), |_| {});
    let (car, pawn) = (game.ecs().spawn((Actor::new("Car"), Fuel(1.0))).id(), game.pawn());
    let mut refuel =
        |entity| game.ecs().edit_actor(entity, |cx, car| Service::<dyn Tanks>::new().refuel(cx, car, 2.0));
    assert_eq!(refuel(car).unwrap(), 3.0);
    assert!(refuel(pawn).unwrap_err().to_string().contains("it has no tank"));
}

#[derive(Deserialize)]
struct Barrels {
    litres: Vec<f32>,
}

fn add_barrels(In((action, barrels)): In<(Entity, Barrels)>, mut commands: Commands) {
    for litres in barrels.litres {
        commands.spawn((ChildOf(action), Fuel(litres)));
    }
}

#[test]
fn a_kind_of_action_is_a_system_and_what_it_spawns_goes_with_the_pack() {
    let mut game = Game::hero(Host::builder().system_action("add_barrels", add_barrels), |_| {});
    game.write_pack("depot", "[[actions]]\ntype = 'add_barrels'\nliters = [1]");
    game.playset().enable("depot");
    game.frame(1);
    assert!(game.faults().concat().contains("feature.toml:5"));

    game.write_pack("depot", "[[actions]]\ntype = 'add_barrels'\nlitres = [1, 2]");
    game.change(Change::enable("depot"));
    assert_eq!(game.count::<Fuel>(), 2);
    game.change(Change::disable("depot"));
    assert_eq!(game.count::<Fuel>(), 0);
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Kill {
    killer: Option<String>,
}

#[test]
fn a_packs_event_comes_as_a_typed_message() {
    let mut game =
        Game::hero(Host::builder(), |app| listen::<PackEvent<Kill>>(app.add_pack_event::<Kill>("kill")));
    game.change(Change::enable("shooter_core"));
    let pawn = game.pawn();
    game.ecs().edit_actor(pawn, |cx, pawn| cx.add_to_attribute(pawn, "Health", -100.0, Some(pawn))).unwrap();
    game.frame(1);
    let kills = game.heard::<PackEvent<Kill>>().into_iter().map(|kill| (kill.entity, kill.fields.killer));
    assert_eq!(Vec::from_iter(kills), [(Some(pawn), Some("player".to_owned()))]);
}
