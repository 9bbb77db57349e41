use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use playset_bevy::net::*;
use playset_bevy::*;

use super::rig::{run, start};
use crate::game::Game;

/// A door with a handle, as the level's file has it.
fn load_door(game: &mut Game, key: &str) -> Entity {
    let door = (Actor::new("Prop.Door"), LevelKey::new(key), Transform::from_xyz(1.0, 0.0, 0.0));
    game.ecs().spawn(door).with_child(Transform::IDENTITY).id()
}

fn is_disabled(game: &mut Game, door: Entity) -> bool {
    let handle = game.get::<Children>(door)[0];
    let [door, handle] = [door, handle].map(|entity| game.ecs().entity(entity).contains::<Disabled>());
    assert_eq!(door, handle);
    door
}

#[derive(Resource, Default)]
struct DoorsMade(u32);

fn games() -> [Game; 2] {
    [(); 2].map(|()| {
        Game::online(|app| {
            app.init_resource::<DoorsMade>();
            app.add_observer(|added: On<Add, Actor>, actors: Query<&Actor>, mut made: ResMut<DoorsMade>| {
                made.0 += u32::from(actors.get(added.entity).unwrap().is_a("Prop.Door"));
            });
        })
    })
}

#[test]
fn a_levels_entity_is_the_only_one_of_its_actor() {
    let mut games = games();
    let doors = games.each_mut().map(|game| ["front", "back"].map(|key| load_door(game, key)));
    games[0].ecs().get_mut::<Transform>(doors[0][1]).unwrap().translation.x = 7.0;
    start(&mut games);
    assert_eq!(games[1].ecs().resource::<DoorsMade>().0, 2);
    games[1].assert_at(doors[1][0], [1.0, 0.0, 0.0]);
    games[1].assert_at(doors[1][1], [7.0, 0.0, 0.0]);

    games[0].playset().edit(doors[0][1], |cx, door| cx.add_tag(door, "State.Open"));
    run(&mut games, 10);
    assert_eq!(doors[1].map(|door| games[1].get::<Tags>(door).has("State.Open")), [false, true]);
}

#[test]
fn a_level_that_a_client_loads_late_takes_the_place_of_the_stand_ins() {
    let mut games = games();
    let door = load_door(&mut games[0], "front");
    games[0].ecs().get_mut::<Transform>(door).unwrap().translation.x = 7.0;
    start(&mut games);
    games[0].playset().edit(door, |cx, door| cx.add_tag(door, "State.Open"));
    run(&mut games, 20);

    let late = load_door(&mut games[1], "front");
    run(&mut games, 1);
    assert_eq!(games[1].entities_of("Prop.Door"), [late]);
    games[1].assert_at(late, [7.0, 0.0, 0.0]);
    assert!(games[1].get::<Tags>(late).has("State.Open"));
}

#[test]
fn a_levels_entity_is_disabled_while_the_server_has_no_such_actor() {
    let mut games = games();
    let door = load_door(&mut games[1], "front");
    start(&mut games);
    for _ in 0..2 {
        assert!(is_disabled(&mut games[1], door));
        let original = load_door(&mut games[0], "front");
        run(&mut games, 10);
        assert_eq!(
            (is_disabled(&mut games[1], door), games[1].entities_of("Prop.Door")),
            (false, vec![door])
        );
        games[0].ecs().despawn(original);
        run(&mut games, 10);
    }
    games[1].queue(Disconnect);
    run(&mut games, 1);
    assert!(!is_disabled(&mut games[1], door));
    assert_eq!(*games[1].get::<NetRole>(door), NetRole::Authority);
}

#[test]
fn a_level_can_be_loaded_again_on_either_side_first() {
    let mut games = games();
    let mut doors = games.each_mut().map(|game| load_door(game, "front"));
    start(&mut games);
    for (side, frames) in [(0, 0), (1, 20), (1, 20), (0, 20), (0, 20), (1, 20)] {
        games[side].ecs().despawn(doors[side]);
        doors[side] = load_door(&mut games[side], "front");
        run(&mut games, frames);
        assert_eq!(games[1].entities_of("Prop.Door"), [doors[1]]);
    }
    assert!(games[1].ecs().entity(doors[1]).contains::<ActorId>());
}

#[test]
fn an_actor_with_no_key_gives_way_to_the_servers() {
    let mut games = games();
    let own = games.each_mut().map(|game| game.ecs().spawn(Actor::new("Prop.Door")).id());
    start(&mut games);
    let shown = games[1].entities_of("Prop.Door");
    assert!(shown.len() == 1 && shown[0] != own[1]);
}

#[test]
fn the_second_entity_with_a_key_is_no_actor() {
    let [mut game, _] = games();
    let doors = [(); 2].map(|()| load_door(&mut game, "front"));
    game.step();
    assert_eq!(game.entities_of("Prop.Door").len(), 1);
    assert!(doors.iter().all(|&door| game.ecs().get_entity(door).is_ok()));
}
