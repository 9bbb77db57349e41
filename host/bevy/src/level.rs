//! The actors that are part of a level, which each machine loads for itself.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use crate::actor::Actor;

/// Beside an [`Actor`], says which of the level's actors it is. A key is the same on every machine, and no two
/// have the same. The actor's name is `level:KEY`.
///
/// On a client the entity stands for the server's actor with this key, so that no second one is spawned. While
/// the server has no such actor, the entity and its children are `Disabled`.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(immutable)]
pub struct LevelKey(String);

impl LevelKey {
    /// Any short text, such as the name of a node in the level's file.
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// On an entity that was disabled here, and not by the game.
#[derive(Component)]
struct Waiting;

/// Takes an entity out of play. An actor among its children is left to its own key.
pub(crate) fn disable(ecs: &mut World, entity: Entity) {
    for child in parts(ecs, entity) {
        disable(ecs, child);
    }
    if let Ok(mut entity) = ecs.get_entity_mut(entity)
        && !entity.contains::<Disabled>()
    {
        entity.insert((Waiting, Disabled));
    }
}

/// Undoes [`disable`].
pub(crate) fn enable(ecs: &mut World, entity: Entity) {
    if ecs.get::<Waiting>(entity).is_some() {
        ecs.entity_mut(entity).remove::<(Waiting, Disabled)>();
        for child in parts(ecs, entity) {
            enable(ecs, child);
        }
    }
}

pub(crate) fn enable_all(ecs: &mut World) {
    let mut waiting = ecs.query_filtered::<Entity, (With<Waiting>, With<Disabled>)>();
    for entity in Vec::from_iter(waiting.iter(ecs)) {
        enable(ecs, entity);
    }
}

fn parts(ecs: &World, entity: Entity) -> Vec<Entity> {
    let children = ecs.get::<Children>(entity).into_iter().flatten().copied();
    children.filter(|&child| ecs.get::<Actor>(child).is_none()).collect()
}
