//! Which entity stands for which actor.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use playset::sdk::Result;
use playset::{Context, Name};

use crate::{Actor, ActorId, Attributes, LocalPlayer, Tags};

#[derive(Resource, Default)]
pub(crate) struct Links(BTreeMap<playset::Actor, Link>);

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub entity: Entity,
    class: Name,
    pub is_local_player: bool,
}

impl Link {
    /// Whether the game still means this entity to be that actor.
    pub fn holds(&self, ecs: &World) -> bool {
        ecs.get::<Actor>(self.entity).is_some_and(|actor| actor.class() == self.class)
            && ecs.get::<LocalPlayer>(self.entity).is_some() == self.is_local_player
    }
}

impl Links {
    pub fn entity(&self, actor: playset::Actor) -> Option<Entity> {
        self.0.get(&actor).map(|link| link.entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = (playset::Actor, Link)> {
        self.0.iter().map(|(&actor, &link)| (actor, link))
    }
}

/// The entity of an actor, for a game's own services. They reach Bevy's `World` with
/// [`Context::with_game`].
///
/// An actor that was spawned in this very tick gets its entity now. While packs hear that the game has
/// despawned an actor, its entity is gone already.
///
/// # Errors
/// The actor is gone.
pub fn entity_of(cx: &mut Context, actor: playset::Actor) -> Result<Entity> {
    // Fails with the kind of error that callers test for.
    cx.init_state(actor)?;
    let class = cx.class(actor).unwrap_or_else(|| Name::new(""));
    cx.with_game(|ecs: &mut World| find_or_spawn(ecs, actor, class))
}

pub(crate) fn find_or_spawn(ecs: &mut World, actor: playset::Actor, class: Name) -> Entity {
    // The command line's world has no plugin to add the resource.
    ecs.get_resource_or_init::<Links>().entity(actor).unwrap_or_else(|| {
        let entity = ecs.spawn_empty().id();
        link(ecs, actor, class, entity);
        entity
    })
}

pub(crate) fn link(ecs: &mut World, actor: playset::Actor, class: Name, entity: Entity) {
    let is_local_player = ecs.get::<LocalPlayer>(entity).is_some();
    ecs.resource_mut::<Links>().0.insert(actor, Link { entity, class, is_local_player });
    let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
    let state = (ActorId(actor), Attributes::default(), Tags::default());
    if entity.get::<Actor>().is_some_and(|actor| actor.class() == class) {
        entity.insert(state);
    } else {
        entity.insert((Actor::new(class), state));
    }
}

/// Ends a link that the game has broken. The entity, if it is still there, stays the game's.
pub(crate) fn release(ecs: &mut World, actor: playset::Actor) {
    let Some(link) = ecs.resource_mut::<Links>().0.remove(&actor) else { return };
    let Ok(mut entity) = ecs.get_entity_mut(link.entity) else { return };
    if link.is_local_player {
        entity.remove::<(Actor, ActorId, Attributes, Tags)>();
    } else {
        entity.remove::<(ActorId, Attributes, Tags)>();
    }
}

/// Ends the link of an actor that has gone, and its entity.
pub(crate) fn despawn(ecs: &mut World, actor: playset::Actor) {
    if let Some(link) = ecs.resource_mut::<Links>().0.remove(&actor) {
        // An observer may have done so already.
        let _ = ecs.try_despawn(link.entity);
    }
}
