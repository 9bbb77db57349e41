//! The kind of action `add_cue`, which ties an appearance to a cue.

use bevy::prelude::*;
use playset::abilities::CueEvent as Step;
use playset::sdk::Seconds;
use serde::Deserialize;

use super::Appearance;
use crate::{CueEvent, TransformScene};

#[derive(Component, Deserialize)]
pub(super) struct AddCue {
    /// It also stands for the cues under it.
    cue: playset::Name,
    appearance: Appearance,
    /// How long a single cue is shown. A lasting one is shown until it is removed.
    #[serde(default = "one_second")]
    seconds: Seconds,
}

fn one_second() -> Seconds {
    Seconds::new(1.0)
}

/// What is being shown goes with the action, and so lets go of the pack's assets.
#[derive(Component)]
#[relationship(relationship_target = Showing)]
pub(super) struct ShownBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = ShownBy, linked_spawn)]
pub(super) struct Showing(Vec<Entity>);

/// On what a lasting cue shows.
#[derive(Component, PartialEq)]
pub(super) struct Lasting(playset::Name, Option<Entity>);

/// The seconds until the entity is despawned.
#[derive(Component)]
pub(super) struct Expires(pub f32);

pub(super) fn add_cue(In((action, table)): In<(Entity, AddCue)>, mut commands: Commands) {
    commands.entity(action).insert(table);
}

pub(super) fn play(
    event: On<CueEvent>,
    actions: Query<(Entity, &AddCue)>,
    shown: Query<(Entity, &Lasting)>,
    mut commands: Commands,
) {
    let lasting = || Lasting(event.cue.name, event.entity);
    if event.what == Step::Removed {
        for (entity, _) in shown.iter().filter(|(_, other)| **other == lasting()) {
            commands.entity(entity).try_despawn();
        }
        return;
    }
    for (action, table) in actions.iter().filter(|(_, table)| event.cue.name.is_a(table.cue)) {
        let at = event.cue.at.map(|at| TransformScene::y_up().to_bevy(at));
        let parent = event.entity.filter(|_| at.is_none());
        if let Some(parent) = parent {
            commands.entity(parent).try_insert_if_new(Visibility::default());
        }
        let mut entity =
            commands.spawn((ShownBy(action), Transform::from_translation(at.unwrap_or_default())));
        if let Some(parent) = parent {
            entity.insert(ChildOf(parent));
        }
        if event.what == Step::Executed {
            entity.insert(Expires(table.seconds.get() as f32));
        } else {
            entity.insert(lasting());
        }
        entity.insert(table.appearance.clone());
    }
}

pub(super) fn expire(time: Res<Time>, mut expiring: Query<(Entity, &mut Expires)>, mut commands: Commands) {
    for (entity, mut left) in &mut expiring {
        // Tested first, so that even the shortest is drawn once.
        if left.0 < 0.0 {
            commands.entity(entity).try_despawn();
        }
        left.0 -= time.delta_secs();
    }
}
