//! Which entity stands for which actor.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use playset::sdk::Result;
use playset::{Context, Entities, EntityStore, Name};

use crate::driver;
use crate::level::{self, LevelKey};
use crate::{Actor, ActorId, Attributes, Cooldowns, Effects, LocalPlayer, Tags};

/// What the plugin adds to the entity of each actor.
type State = (ActorId, Attributes, Tags, Cooldowns, Effects);

#[derive(Resource, Default)]
pub(crate) struct Links {
    all: BTreeMap<playset::Actor, Link>,
    /// The actors whose entities the game may have despawned or taken back.
    doubtful: Vec<playset::Actor>,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub entity: Entity,
    class: Name,
    pub is_local_player: bool,
    /// Whether the entity was made for the actor, and not the other way round.
    pub is_spawned: bool,
}

impl Link {
    /// Whether the game still means this entity to be that actor.
    fn holds(&self, ecs: &World) -> bool {
        ecs.get::<Actor>(self.entity).is_some_and(|actor| actor.class() == self.class)
            && ecs.get::<LocalPlayer>(self.entity).is_some() == self.is_local_player
    }
}

impl Links {
    pub fn entity(&self, actor: playset::Actor) -> Option<Entity> {
        self.all.get(&actor).map(|link| link.entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = (playset::Actor, Link)> {
        self.all.iter().map(|(&actor, &link)| (actor, link))
    }
}

/// Hears what the game does to linked entities, so that no step has to look at all of them.
pub(crate) fn watch(app: &mut App) {
    fn doubt<E: EntityEvent, B: Bundle>(event: On<E, B>, ids: Query<&ActorId>, mut links: ResMut<Links>) {
        links.doubtful.extend(ids.get(event.event_target()).map(ActorId::get));
    }
    app.init_resource::<Links>()
        .add_observer(doubt::<Discard, (Actor, LocalPlayer)>)
        .add_observer(doubt::<Add, LocalPlayer>);
}

/// Takes the actors whose links the game has broken since the last call.
pub(crate) fn take_broken(ecs: &mut World) -> Vec<playset::Actor> {
    let mut doubtful = std::mem::take(&mut ecs.resource_mut::<Links>().doubtful);
    doubtful.sort_unstable();
    doubtful.dedup();
    let links = ecs.resource::<Links>();
    doubtful.retain(|actor| links.all.get(actor).is_some_and(|link| !link.holds(ecs)));
    doubtful
}

/// Makes `cx.entity`, `cx.spawn_for` and `HostBuilder::mirror` work on these links.
pub(crate) fn store() -> EntityStore<Entity> {
    EntityStore::new(
        |ecs: &mut World, actor| ecs.resource::<Links>().entity(actor),
        link_spawned,
        |ecs, _| ecs.spawn_empty().id(),
        |ecs, entity| _ = ecs.try_despawn(entity),
    )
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
    let linked = cx.with_game(|ecs: &mut World| ecs.get_resource::<Links>()?.entity(actor))?;
    // The command line's world has no plugin, and so no store.
    linked.map_or_else(|| cx.entity(actor), Ok).or_else(|_| {
        let class = cx.class(actor).unwrap_or_else(|| Name::new(""));
        cx.with_game(|ecs: &mut World| find_or_spawn(ecs, actor, class))
    })
}

pub(crate) fn find_or_spawn(ecs: &mut World, actor: playset::Actor, class: Name) -> Entity {
    ecs.get_resource_or_init::<Links>().entity(actor).unwrap_or_else(|| {
        let entity = ecs.spawn_empty().id();
        link_spawned(ecs, actor, class, entity);
        entity
    })
}

fn link_spawned(ecs: &mut World, actor: playset::Actor, class: Name, entity: Entity) {
    link(ecs, actor, class, entity);
    let is_spawned = ecs.get::<LevelKey>(entity).is_none();
    ecs.resource_mut::<Links>().all.entry(actor).and_modify(|link| link.is_spawned = is_spawned);
}

/// Links an entity of the game's own.
pub(crate) fn link(ecs: &mut World, actor: playset::Actor, class: Name, entity: Entity) {
    level::enable(ecs, entity);
    let is_local_player = ecs.get::<LocalPlayer>(entity).is_some();
    ecs.resource_mut::<Links>().all.insert(actor, Link { entity, class, is_local_player, is_spawned: false });
    let Ok(mut entity) = ecs.get_entity_mut(entity) else {
        return ecs.resource_mut::<Links>().doubtful.push(actor);
    };
    let state: State =
        (ActorId(actor), Attributes::default(), Tags::default(), Cooldowns::default(), Effects::default());
    if entity.get::<Actor>().is_some_and(|actor| actor.class() == class) {
        entity.insert(state);
    } else {
        entity.insert((Actor::new(class), state));
    }
}

/// Makes an entity of the game's an actor's, at the place of any that stood in for it.
pub(crate) fn move_to(ecs: &mut World, actor: playset::Actor, class: Name, entity: Entity) {
    let stand_in = ecs.resource::<Links>().entity(actor);
    link(ecs, actor, class, entity);
    if let Some(stand_in) = stand_in {
        let place = ecs.get::<bevy_transform::components::Transform>(stand_in).copied();
        if let Some((place, mut entity)) =
            place.zip(ecs.get_entity_mut(entity).ok().filter(|it| !it.contains::<ChildOf>()))
        {
            entity.insert(place);
        }
        _ = ecs.try_despawn(stand_in);
    }
}

/// Ends a link. The entity, if it is still there, stays the game's.
pub(crate) fn release(ecs: &mut World, actor: playset::Actor) {
    let Some(link) = ecs.resource_mut::<Links>().all.remove(&actor) else { return };
    let Ok(mut entity) = ecs.get_entity_mut(link.entity) else { return };
    if link.is_local_player {
        entity.remove::<(Actor, State)>();
    } else {
        entity.remove::<State>();
    }
    #[cfg(feature = "components")]
    crate::components::remove_all(ecs, link.entity);
}

/// Ends the link of an actor that has gone, and its entity. A client keeps a level's entity, since the server may
/// only be loading the level again.
pub(crate) fn despawn(ecs: &mut World, actor: playset::Actor) {
    if driver::is_client(ecs) && ecs.resource::<Links>().all.get(&actor).is_some_and(|link| !link.is_spawned)
    {
        return release(ecs, actor);
    }
    if let Some(link) = ecs.resource_mut::<Links>().all.remove(&actor) {
        // An observer may have done so already.
        let _ = ecs.try_despawn(link.entity);
    }
}
