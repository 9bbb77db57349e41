use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_transform::components::Transform;
use playset::catalog::PackKind;
use playset::{Change, Entities, Host};
use playset_bevy::*;

use crate::game::Game;

#[derive(Resource, Default)]
struct Log(Vec<String>);

#[test]
fn the_arenas_movement_and_dash_libraries_move_a_transform() {
    let mut game = Game::new();
    let built = game.world().features().filter(|feature| matches!(feature.pack.kind, PackKind::Built { .. }));
    assert_eq!(built.count(), 2);
    let pawn = game.pawn();

    game.key(KeyCode::KeyW, true);
    game.run(60);
    game.key(KeyCode::KeyW, false);
    game.run(1);
    game.assert_at(pawn, [0.0, 50.0, 0.0]);

    game.tap(KeyCode::Space);
    game.run(20);
    game.assert_at(pawn, [40.0, 50.0, 0.0]);
    assert_eq!(game.faults(), [""; 0]);
}

#[test]
fn a_component_makes_an_entity_an_actor_until_it_is_despawned() {
    let mut game = Game::new();
    let entity = game.ecs().spawn(Actor::new("Pawn.Guard")).id();
    game.frame(1);
    let actor = game.get::<ActorId>(entity).get();
    assert_eq!(game.world().class(actor).unwrap(), "Pawn.Guard");
    assert_eq!(game.get::<Attributes>(entity).get("Speed"), Some(5.0));
    assert_eq!(game.entities_of("Pawn.Guard"), [entity]);

    game.ecs().despawn(entity);
    game.frame(1);
    assert_eq!((game.world().class(actor), game.entities_of("Pawn.Guard")), (None, vec![]));
}

#[test]
fn an_entity_that_loses_the_component_stays_and_one_that_changes_class_is_a_new_actor() {
    let mut game = Game::new();
    let entity = game.ecs().spawn(Actor::new("Pawn.Guard")).id();
    game.frame(1);
    let guard = game.get::<ActorId>(entity).get();

    game.ecs().entity_mut(entity).insert(Actor::new("Prop"));
    game.frame(1);
    let prop = game.get::<ActorId>(entity).get();
    assert_eq!([guard, prop].map(|actor| game.world().class(actor)), [None, Some("Prop".into())]);
    assert_eq!(game.get::<Attributes>(entity).get("Speed"), None);

    game.ecs().entity_mut(entity).remove::<Actor>();
    game.frame(1);
    assert_eq!(game.world().class(prop), None);
    assert!(!game.ecs().entity(entity).contains::<ActorId>());
}

#[test]
fn a_cloned_entity_is_an_actor_of_its_own() {
    let mut game = Game::new();
    let pawn = game.pawn();
    let twin = game.ecs().entity_mut(pawn).clone_and_spawn();
    game.frame(1);
    assert_ne!(game.get::<ActorId>(twin), game.get::<ActorId>(pawn));
}

#[test]
fn the_entities_that_a_feature_spawned_go_with_it() {
    let mut game = Game::new();
    game.playset().enable("target_dummies");
    game.frame(1);
    let dummies = game.entities_of("Dummy");
    assert_eq!(dummies.len(), 5);
    game.assert_at(dummies[0], [60.0, 20.0, 0.0]);
    let hat = game.ecs().spawn(ChildOf(dummies[0])).id();
    let own = game.ecs().spawn(Actor::new("Dummy.Target")).id();

    game.playset().disable("target_dummies");
    game.frame(1);
    assert_eq!(game.entities_of("Dummy"), [own]);
    assert!(dummies.iter().chain([&hat]).all(|&entity| game.ecs().get_entity(entity).is_err()));
}

#[test]
fn an_observer_can_dress_an_entity_that_is_spawned_in_the_middle_of_a_tick() {
    let mut game = Game::new();
    game.app.add_observer(|added: On<Add, Actor>, playset: Res<Playset>, mut commands: Commands| {
        assert!(playset.is_active("dash"));
        commands.entity(added.entity).insert(Body(2.0));
    });
    game.playset().enable("target_dummies");
    game.frame(1);
    let dummy = game.entities_of("Dummy")[0];
    assert_eq!((game.get::<Body>(dummy).0, game.faults()), (2.0, vec![]));
}

#[test]
fn a_player_can_possess_the_games_own_entity() {
    let mut game = Game::new();
    let (player, old) = (game.player, game.pawn());
    let car = game.ecs().spawn((Actor::new("Pawn.Car"), Transform::from_xyz(100.0, 0.0, 7.0))).id();
    game.playset().possess(player, Some(car));
    game.frame(1);
    game.key(KeyCode::KeyA, true);
    game.run(12);
    assert_eq!(game.pawn(), car);
    game.assert_at(car, [90.0, 0.0, 7.0]);
    game.assert_at(old, [0.0; 3]);
}

#[test]
fn despawning_a_player_removes_it_and_its_pawn() {
    let mut game = Game::new();
    let (player, pawn) = (game.player, game.pawn());
    game.ecs().despawn(player);
    game.frame(1);
    assert_eq!(game.world().actors().count(), 0);
    assert!(game.ecs().get_entity(pawn).is_err());
}

#[test]
fn attributes_and_tags_can_be_queried_and_change_only_when_they_do() {
    let mut game = Game::new();
    let pawn = game.pawn();
    game.app.init_resource::<Log>().add_systems(
        Update,
        move |tags: Query<&Tags, Changed<Tags>>, mut log: ResMut<Log>| {
            log.0.extend(
                tags.get(pawn).map(|tags| format!("{} {}", tags.has("State"), tags.has("State.Dash"))),
            );
        },
    );
    game.run(3);
    game.tap(KeyCode::Space);
    game.frame(1);
    assert_eq!(game.get::<Attributes>(pawn).get("Stamina"), Some(75.0));
    assert!(game.get::<Tags>(pawn).has("State.Dashing"));
    game.run(30);
    assert_eq!(game.ecs().resource::<Log>().0, ["false false", "true false", "false false"]);
}

#[test]
fn a_system_can_edit_an_actor() {
    let mut game = Game::new();
    let (pawn, nobody) = (game.pawn(), game.ecs().spawn_empty().id());
    game.playset().edit(nobody, |_, _| panic!("it is no actor"));
    game.playset().edit(pawn, |cx, actor| cx.set_attribute(actor, "Speed", 1.0));
    game.frame(1);
    assert_eq!(game.get::<Attributes>(pawn).get("Speed"), Some(1.0));
}

#[test]
fn input_ability_and_cue_events_come_as_messages_and_to_observers() {
    let mut game = Game::new();
    let pawn = game.pawn();
    game.app.init_resource::<Log>();
    game.app.add_observer(|event: On<CueEvent>, mut log: ResMut<Log>| log.0.push(event.cue.name.to_string()));
    game.ecs()
        .entity_mut(pawn)
        .observe(|event: On<InputEvent>, mut log: ResMut<Log>| log.0.push(event.phase.as_str().into()))
        .observe(|event: On<AbilityEvent>, mut log: ResMut<Log>| log.0.push(event.what.as_str().into()));
    game.key(KeyCode::Space, true);
    game.frame(1);
    let log = &game.ecs().resource::<Log>().0;
    assert_eq!(log, &["started", "triggered", "activated", "Cue.Dash", "committed"]);

    let inputs: Vec<_> =
        game.heard::<InputEvent>().iter().map(|event| (event.entity, event.action)).collect();
    assert_eq!(inputs, [(pawn, "Dash".into()); 2]);
    let steps: Vec<_> =
        game.heard::<AbilityEvent>().iter().map(|event| (event.entity, event.ability)).collect();
    assert_eq!(steps, [(pawn, "dash".into()); 2]);
    assert_eq!(game.heard::<CueEvent>().iter().map(|event| event.entity).collect::<Vec<_>>(), [Some(pawn)]);
}

#[test]
fn a_pawn_that_the_game_despawns_is_replaced() {
    let mut game = Game::new();
    let old = game.pawn();
    game.ecs().despawn(old);
    game.frame(1);
    assert_ne!(game.pawn(), old);
    assert_eq!((game.entities_of("Pawn"), game.faults()), (vec![game.pawn()], vec![]));
}

#[test]
fn despawning_a_possessed_car_leaves_the_players_own_pawn_alone() {
    let mut game = Game::new();
    let (player, own) = (game.player, game.pawn());
    let car = game.ecs().edit_playset(|cx| cx.spawn("Pawn.Car").and_then(|car| entity_of(cx, car))).unwrap();
    game.playset().possess(player, Some(car));
    game.frame(1);
    game.ecs().despawn(car);
    game.frame(1);
    assert_eq!(game.entities_of("Pawn"), [own]);
}

#[test]
fn spawn_for_makes_an_actor_of_an_entity_that_the_game_has() {
    let mut game = Game::new();
    let entity = game.ecs().spawn(Body(2.0)).id();
    let actor = game.ecs().edit_playset(|cx| cx.spawn_for("Prop", entity)).unwrap();
    assert_eq!(game.ecs().edit_playset(|cx| cx.entity(actor)).ok(), Some(entity));
    assert_eq!((game.entities_of("Prop"), game.get::<ActorId>(entity).get()), (vec![entity], actor));
    game.ecs().edit_playset(|cx| cx.despawn(actor)).unwrap();
    assert!(game.ecs().get_entity(entity).is_err());
}

#[test]
fn with_a_mirror_each_actor_has_one_entity_which_the_game_made() {
    let spawn = |ecs: &mut World, _: &str| ecs.spawn(Body(2.0)).id();
    let mut game =
        Game::hero(Host::builder().mirror(spawn, |ecs, entity| _ = ecs.try_despawn(entity)), |_| {});
    let own = game.ecs().spawn(Actor::new("Prop")).id();
    game.change(Change::enable("target_dummies"));
    let dummies = game.entities_of("Dummy");
    assert_eq!((dummies.len(), game.count::<Body>(), game.entities_of("Prop")), (5, 6, vec![own]));
    assert_eq!(game.get::<Body>(dummies[0]).0, 2.0);
    game.assert_at(dummies[0], [6.0, 0.0, -2.0]);

    game.change(Change::disable("target_dummies"));
    assert_eq!((game.entities_of("Dummy"), game.count::<Body>()), (vec![], 1));
}
