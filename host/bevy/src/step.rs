//! One exchange between Bevy's world and Playset's.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use playset::{Entities, Name, Player, PlayerKind, Role};

use crate::driver::{self, Driver};
use crate::level::{self, LevelKey};
use crate::links::{self, Links};
use crate::saves::Loaded;
use crate::{Actor, ActorId, LocalPlayer, Playset, PlaysetWorld, console, events, saves, sync};

/// The entities that wait to become actors or players.
#[derive(Resource)]
struct Newcomers(QueryState<Entity, IsNew>);

type IsNew = (Or<(With<Actor>, With<LocalPlayer>)>, Without<ActorId>);

pub(crate) fn tick(ecs: &mut World, players: &mut QueryState<(&ActorId, &mut LocalPlayer)>) {
    exchange(ecs, |world, ecs| {
        for (controller, mut player) in players.iter_mut(ecs) {
            player.take_step(|event| world.feed(Player::from_controller(controller.get()), [event]));
        }
        match ecs.get_resource::<Driver>() {
            Some(driver) => (driver.tick)(world, ecs),
            None => world.with(ecs).tick(),
        }
    });
}

/// While time stands still there are no fixed steps, but a pause menu can still change the mode.
pub(crate) fn idle(ecs: &mut World) {
    exchange(ecs, |world, ecs| world.with(ecs).commit_ready());
}

/// Brings the world up to date with the entities, runs `run`, and then does the reverse.
pub(crate) fn exchange<T>(ecs: &mut World, run: impl FnOnce(&mut playset::World, &mut World) -> T) -> T {
    let (result, events, gone) = ecs.resource_scope(|ecs, mut world: Mut<PlaysetWorld>| {
        let world = world.get();
        dismiss(world, ecs);
        admit(world, ecs);
        Playset::submit(world, ecs);
        console::poll(world, ecs);
        let result = run(world, ecs);
        let events = Vec::from_iter(world.drain_events());
        console::hear(world, ecs, &events);
        #[cfg(feature = "assets")]
        crate::assets::follow(world, ecs, &events);
        if !ecs.resource::<Loaded>().vacant.is_empty() {
            admit(world, ecs);
        }
        let gone = sync::update(world, ecs);
        saves::insert_components(ecs);
        Playset::refresh(world, ecs);
        (result, events, gone)
    });
    // In this order, an observer of an actor's last event still finds its entity.
    for event in events {
        events::send(ecs, event);
    }
    for actor in gone {
        links::despawn(ecs, actor);
    }
    result
}

/// Makes this the app's world, with all that is kept for each world.
pub(crate) fn install(ecs: &mut World, mut world: playset::World) {
    ecs.remove_resource::<Driver>();
    level::enable_all(ecs);
    world.set_entity_store(links::store());
    console::attach(&mut world, ecs);
    saves::attach(&mut world, ecs);
    #[cfg(feature = "assets")]
    crate::assets::attach(&mut world, ecs);
    #[cfg(feature = "hot_reload")]
    crate::hot_reload::renew(ecs);
    let hertz = world.config().tick_rate.hertz();
    ecs.get_resource_or_init::<Time<Fixed>>().set_timestep_hz(hertz.into());
    let newcomers = Newcomers(QueryState::new(ecs));
    ecs.insert_resource(newcomers);
    ecs.insert_resource(sync::CountingDown::default());
    ecs.insert_resource(Playset::new());
    ecs.insert_resource(PlaysetWorld::new(world));
}

/// Undoes all that the app's world has added, and puts another in its place. The game's own actors and
/// players join that one in the next step.
#[cfg_attr(not(feature = "net"), allow(dead_code))]
pub(crate) fn replace_world(ecs: &mut World, world: playset::World) {
    let mut linked = Vec::new();
    exchange(ecs, |old, ecs| {
        old.with(ecs).unload();
        // The game's own are let go before the end of the exchange would despawn them with their actors.
        linked.extend(ecs.resource::<Links>().iter());
        old.with(ecs).edit(|cx| linked.iter().for_each(|&(actor, _)| _ = cx.despawn(actor)));
        for &(actor, _) in linked.iter().filter(|(_, link)| !link.is_spawned) {
            links::release(ecs, actor);
        }
    });
    for (actor, _) in Vec::from_iter(ecs.resource::<Links>().iter()) {
        links::despawn(ecs, actor);
    }
    install(ecs, world);
}

/// Removes the actors whose entities the game has despawned or taken back.
fn dismiss(world: &mut playset::World, ecs: &mut World) {
    for actor in links::take_broken(ecs) {
        // Only the server can remove it.
        if driver::is_client(ecs) {
            world.release_keys(Player::from_controller(actor));
            links::release(ecs, actor);
            sync::renew(world, ecs, actor);
            continue;
        }
        // A pawn that nobody has spawned is from the mode, which gives another.
        let is_from_mode = || world.ledger_of(actor).iter().all(|entry| entry.kind != "actor");
        let bereft = world.player_of(actor).filter(|_| world.config().role.has_authority() && is_from_mode());
        // It fails only if the actor or the player has gone already.
        let _ = world.with(ecs).edit(|cx| {
            cx.despawn(actor)?;
            bereft.map_or(Ok(()), |player| cx.respawn(player))
        });
        links::release(ecs, actor);
    }
}

fn admit(world: &mut playset::World, ecs: &mut World) {
    let found =
        ecs.resource_scope(|ecs, mut newcomers: Mut<Newcomers>| Vec::from_iter(newcomers.0.iter(ecs)));
    let found = found
        .into_iter()
        .map(|entity| (entity, ecs.get::<Actor>(entity).copied(), ecs.get::<LocalPlayer>(entity).is_some()));
    let mut found: Vec<_> = found.collect();
    // Players first, and linked before any pack hears of them, which would give them a second entity.
    found.sort_by_key(|&(entity, _, is_player)| (!is_player, entity.index()));
    for (entity, actor, is_player) in found {
        if is_player {
            admit_player(world, ecs, entity);
        } else if let Some(actor) = actor
            && let Err(error) = admit_actor(world, ecs, entity, actor.class())
        {
            tracing::error!("{entity} cannot be an actor: {}", playset::printable(&error.to_string()));
            ecs.get_entity_mut(entity).into_iter().for_each(|mut entity| _ = entity.remove::<Actor>());
        }
    }
}

/// In a match, a dedicated server takes no local player and a client takes one. The others wait for its end.
fn admit_player(world: &mut playset::World, ecs: &mut World, entity: Entity) {
    let role = ecs.get_resource::<Driver>().map(|_| world.config().role);
    let first = world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local));
    let controller = match (role, first) {
        (Some(Role::DedicatedServer), _) => return,
        (Some(Role::Client), Some(first)) => first.controller(),
        _ => {
            let name = ecs.get::<LocalPlayer>(entity).and_then(|player| player.name.clone());
            let known = saves::take_vacant(world, ecs, name.as_deref());
            let named = known.or_else(|| world.add_named_player(name.as_deref()?, PlayerKind::Local).ok());
            named.unwrap_or_else(|| world.add_player(PlayerKind::Local)).controller()
        }
    };
    let stand_in = ecs.resource::<Links>().entity(controller);
    if stand_in.is_some_and(|taken| ecs.get::<LocalPlayer>(taken).is_some()) {
        return;
    }
    world.class(controller).into_iter().for_each(|class| links::link(ecs, controller, class, entity));
    if let Some(stand_in) = stand_in {
        _ = ecs.try_despawn(stand_in);
        sync::renew(world, ecs, controller);
    }
}

fn admit_actor(
    world: &mut playset::World,
    ecs: &mut World,
    entity: Entity,
    class: Name,
) -> playset::sdk::Result<()> {
    if let Some(key) = ecs.get::<LevelKey>(entity).cloned() {
        if world.with(ecs).edit(|cx| saves::rebind(cx, entity, &key))? {
            if let Some(actor) = ecs.get::<ActorId>(entity).map(ActorId::get) {
                sync::renew(world, ecs, actor);
            }
            return Ok(());
        }
        ecs.resource_mut::<Loaded>().keys.insert(key.as_str().to_owned());
        match world.with(ecs).edit(|cx| cx.spawn_keyed(class, key.as_str(), entity))? {
            Some(actor) if driver::is_client(ecs) => sync::renew(world, ecs, actor),
            Some(_) => {}
            None => level::disable(ecs, entity),
        }
        Ok(())
    } else if driver::is_client(ecs) {
        tracing::warn!(
            "{entity} is disabled in this match: on a client, an `Actor` of your own needs a `LevelKey`"
        );
        level::disable(ecs, entity);
        Ok(())
    } else {
        world.with(ecs).edit(|cx| {
            let actor = cx.spawn(class)?;
            cx.with_game(|ecs: &mut World| links::link(ecs, actor, class, entity))
        })
    }
}
