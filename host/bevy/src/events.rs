//! The world's events, each as a message and for observers.

use bevy_ecs::prelude::*;
use playset::sdk::{Cue, Phase};
use playset::{EventKind, Name, abilities};

use crate::links::Links;

/// An input action did something.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputEvent {
    /// The pawn, or the player if it has none.
    pub entity: Entity,
    /// The action.
    pub action: Name,
    /// What it did.
    pub phase: Phase,
    /// Its value.
    pub value: bevy_math::Vec3,
}

/// A step in the life of an ability.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityEvent {
    /// Its owner.
    pub entity: Entity,
    /// The ability.
    pub ability: Name,
    /// The step.
    pub what: abilities::AbilityEvent,
}

/// Something to show or play.
#[derive(Message, Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueEvent {
    /// Whom it is on.
    pub entity: Option<Entity>,
    /// What and where. [`TransformScene::to_bevy`](crate::TransformScene::to_bevy) converts its points.
    pub cue: Cue,
    /// Once, from now on, or no longer.
    pub what: abilities::CueEvent,
}

/// Every event as the world gave it, such as a pack's own or an error. Errors and warnings are logged too.
#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct WorldEvent(pub playset::Event);

pub(crate) fn send(ecs: &mut World, event: playset::Event) {
    let links = ecs.resource::<Links>();
    match event.kind {
        EventKind::Input { actor, action, phase, value } => {
            if let Some(entity) = links.entity(actor) {
                both(ecs, InputEvent { entity, action, phase, value: value.into() });
            }
        }
        EventKind::Ability { actor, ability, what } => {
            if let Some(entity) = links.entity(actor) {
                both(ecs, AbilityEvent { entity, ability, what });
            }
        }
        EventKind::Cue { ref cue, what } => {
            let entity = cue.actor.and_then(|actor| links.entity(actor));
            both(ecs, CueEvent { entity, cue: **cue, what });
        }
        EventKind::Diagnostic(ref fault) if fault.is_error() => tracing::error!("{fault}"),
        EventKind::Diagnostic(ref fault) => tracing::warn!("{fault}"),
        _ => {}
    }
    both(ecs, WorldEvent(event));
}

pub(crate) fn both<'a, E: Message + Event<Trigger<'a>: Default> + Clone>(ecs: &mut World, event: E) {
    ecs.write_message(event.clone());
    ecs.trigger(event);
    // What an observer has commanded is done before the next event.
    ecs.flush();
}
