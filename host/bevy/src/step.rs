//! One exchange between Bevy's world and Playset's.

use bevy_ecs::prelude::*;
use playset::{Player, PlayerKind};

use crate::links::{self, Links};
use crate::{Actor, ActorId, Attributes, LocalPlayer, Playset, PlaysetWorld, Tags, events};

type Newcomers = QueryState<
    (Entity, Option<&'static Actor>, Has<LocalPlayer>),
    (Or<(With<Actor>, With<LocalPlayer>)>, Without<ActorId>),
>;

pub(crate) fn tick(ecs: &mut World, newcomers: &mut Newcomers) {
    exchange(ecs, newcomers, |world, ecs| {
        let players = ecs.resource::<Links>().iter().filter(|(_, link)| link.is_local_player);
        for (controller, link) in players.collect::<Vec<_>>() {
            if let Some(mut player) = ecs.get_mut::<LocalPlayer>(link.entity) {
                player.take_step(|event| world.feed(Player::from_controller(controller), [event]));
            }
        }
        world.with(ecs).tick();
    });
}

/// While time stands still there are no fixed steps, but a pause menu can still change the mode.
pub(crate) fn idle(ecs: &mut World, newcomers: &mut Newcomers) {
    exchange(ecs, newcomers, |world, ecs| world.with(ecs).commit_ready());
}

fn exchange(ecs: &mut World, newcomers: &mut Newcomers, run: impl FnOnce(&mut playset::World, &mut World)) {
    let (events, gone) = ecs.resource_scope(|ecs, mut world: Mut<PlaysetWorld>| {
        let world = world.get();
        dismiss(world, ecs);
        admit(world, ecs, newcomers);
        Playset::submit(world, ecs);
        run(world, ecs);
        world.actors().for_each(|actor| update(world, ecs, actor));
        Playset::refresh(world, ecs);
        let linked = ecs.resource::<Links>().iter().map(|(actor, _)| actor);
        let gone: Vec<_> = linked.filter(|&actor| world.class(actor).is_none()).collect();
        (world.drain_events().collect::<Vec<_>>(), gone)
    });
    // In this order, an observer of an actor's last event still finds its entity.
    events.into_iter().for_each(|event| events::send(ecs, event));
    gone.into_iter().for_each(|actor| links::despawn(ecs, actor));
}

/// Removes the actors whose entities the game has despawned or taken back.
fn dismiss(world: &mut playset::World, ecs: &mut World) {
    let broken = ecs.resource::<Links>().iter().filter(|(_, link)| !link.holds(ecs));
    for (actor, _) in broken.collect::<Vec<_>>() {
        // It fails only if the actor has gone already.
        let _ = world.with(ecs).edit(|cx| cx.despawn(actor));
        links::release(ecs, actor);
    }
}

fn admit(world: &mut playset::World, ecs: &mut World, newcomers: &mut Newcomers) {
    let found = newcomers.iter(ecs).map(|(entity, actor, is_player)| (entity, actor.copied(), is_player));
    let mut found: Vec<_> = found.collect();
    // Players first, and linked before any pack hears of them, which would give them a second entity.
    found.sort_by_key(|&(entity, _, is_player)| (!is_player, entity.index()));
    for (entity, actor, is_player) in found {
        if is_player {
            let controller = world.add_player(PlayerKind::Local).controller();
            world.class(controller).into_iter().for_each(|class| links::link(ecs, controller, class, entity));
        } else if let Some(class) = actor.map(|actor| actor.class()) {
            let spawned = world.with(ecs).edit(|cx| {
                let actor = cx.spawn(class)?;
                cx.with_game(|ecs: &mut World| links::link(ecs, actor, class, entity))
            });
            if let Err(error) = spawned {
                tracing::error!("{entity} cannot be an actor: {}", playset::printable(&error.to_string()));
                ecs.get_entity_mut(entity).into_iter().for_each(|mut entity| _ = entity.remove::<Actor>());
            }
        }
    }
}

/// Gives an actor its entity, and writes only what has changed.
fn update(world: &playset::World, ecs: &mut World, actor: playset::Actor) {
    let Some(class) = world.class(actor) else { return };
    let entity = links::find_or_spawn(ecs, actor, class);
    let abilities = world.abilities();
    let attributes = || abilities.attributes(actor).map(|(name, value)| (name, value.current));
    if let Some(mut old) = ecs.get_mut::<Attributes>(entity).filter(|old| !old.iter().eq(attributes())) {
        old.0.clear();
        old.0.extend(attributes());
    }
    if let Some(mut old) = ecs.get_mut::<Tags>(entity).filter(|old| !old.iter().eq(abilities.tags(actor))) {
        old.0.clear();
        old.0.extend(abilities.tags(actor));
    }
}
