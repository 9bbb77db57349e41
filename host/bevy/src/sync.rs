//! Copies what has changed in the world to the entities. An idle actor costs nothing.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use crate::driver::{self, Driver};
use crate::links::{self, Links};
use crate::{Attributes, Cooldown, Cooldowns, Effect, Effects, Tags};

/// The actors with a cooldown or an effect whose time is running.
#[derive(Resource, Default)]
pub(crate) struct CountingDown(Vec<playset::Actor>);

/// Gives new actors their entities, and returns the actors that have gone.
pub(crate) fn update(world: &mut playset::World, ecs: &mut World) -> Vec<playset::Actor> {
    let mut due = std::mem::take(&mut ecs.resource_mut::<CountingDown>().0);
    due.extend(world.drain_changed_actors());
    due.sort_unstable();
    due.dedup();
    let mut gone = Vec::new();
    due.retain(|&actor| {
        let Some(class) = world.class(actor) else {
            gone.push(actor);
            return false;
        };
        if driver::is_client(ecs) && ecs.resource::<Links>().entity(actor).is_none() {
            // An entity of the level may wait for it.
            _ = world.with(ecs).edit(|cx| links::entity_of(cx, actor));
        }
        let entity = links::find_or_spawn(ecs, actor, class);
        write_state(world, ecs, actor, entity);
        is_counting_down(ecs, entity)
    });
    #[cfg(feature = "components")]
    for (actor, name) in Vec::from_iter(world.drain_changed_components()) {
        crate::components::update(world, ecs, actor, name);
    }
    ecs.resource_mut::<CountingDown>().0 = due;
    gone
}

/// On a client, gives all that an actor has to its new entity, which is spawned if need be.
pub(crate) fn renew(world: &playset::World, ecs: &mut World, actor: playset::Actor) {
    let Some(class) = world.class(actor) else { return };
    let entity = links::find_or_spawn(ecs, actor, class);
    write_state(world, ecs, actor, entity);
    ecs.resource_mut::<CountingDown>().0.push(actor);
    #[cfg(feature = "components")]
    for kind in world.host().component_types() {
        crate::components::update(world, ecs, actor, kind.name());
    }
    if let Some(mut driver) = ecs.get_resource_mut::<Driver>() {
        driver.rebound.push(actor);
    }
}

fn write_state(world: &playset::World, ecs: &mut World, actor: playset::Actor, entity: Entity) {
    let (abilities, rate, links) = (world.abilities(), world.config().tick_rate, ecs.resource::<Links>());
    let attributes = abilities.attributes(actor).map(|(name, value)| (name, value.current));
    let cooldowns = abilities.abilities(actor).filter_map(|ability| {
        let ticks = abilities.cooldown(actor, ability)?;
        Some((ability, Cooldown { left: rate.seconds(ticks.left), total: rate.seconds(ticks.total) }))
    });
    let effects = abilities.effects(actor).map(|effect| Effect {
        name: effect.name,
        stacks: effect.stacks,
        left: effect.ticks_left.map(|ticks| rate.seconds(ticks)),
        instigator: effect.instigator.and_then(|actor| links.entity(actor)),
    });
    let effects = Effects(effects.collect());
    write(ecs, entity, Attributes(attributes.collect()));
    write(ecs, entity, Tags(abilities.tags(actor).collect()));
    write(ecs, entity, Cooldowns(cooldowns.collect()));
    write(ecs, entity, effects);
}

fn write<C: Component<Mutability = Mutable> + PartialEq>(ecs: &mut World, entity: Entity, value: C) {
    if let Some(mut old) = ecs.get_mut::<C>(entity) {
        old.set_if_neq(value);
    }
}

fn is_counting_down(ecs: &World, entity: Entity) -> bool {
    ecs.get::<Cooldowns>(entity).is_some_and(|all| all.iter().any(|(_, cooldown)| cooldown.left > 0.0))
        || ecs.get::<Effects>(entity).is_some_and(|all| all.iter().any(|effect| effect.left.is_some()))
}
