//! A player's actions as a saved game holds them.

use std::collections::BTreeMap;

use playset_core::Vec3;
use serde::{Deserialize, Serialize};

use super::PlayerInput;
use super::memory::Source;
use crate::pipeline::Progress;
use crate::vector::{is_zero, tidy};
use crate::{DeviceEvent, TriggerState};

/// The actions that are not at rest, by name. Custom triggers and modifiers are not in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InputState(BTreeMap<String, SavedAction>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedAction {
    state: TriggerState,
    value: Vec3,
    progress: Progress,
    mappings: Vec<SavedMapping>,
    /// What code has given it for the next tick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    injected: Option<Vec3>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedMapping {
    context: String,
    keys: String,
    progress: Progress,
    engaged: bool,
    ignoring: bool,
    latched: bool,
}

impl PlayerInput {
    /// The events that put another player's keys and sticks where this one's are.
    #[doc(hidden)]
    pub fn held_keys(&self) -> Vec<DeviceEvent> {
        self.devices.held().collect()
    }

    /// How far each action's triggers have come, and which toggles are on.
    #[doc(hidden)]
    pub fn save_state(&self) -> InputState {
        let (tables, memory) = (self.definitions.tables(), &self.memory);
        let actions = tables.actions.iter().zip(&memory.actions).filter_map(|(action, slot)| {
            let stirring = |&index: &usize| memory.mappings[index].busy || memory.mappings[index].ignoring;
            let mappings = Vec::from_iter(action.mappings.clone().filter(stirring).map(|index| {
                let (mapping, slot) = (&tables.mappings[index], memory.mappings[index]);
                SavedMapping {
                    context: tables.contexts[mapping.context].name.to_string(),
                    keys: mapping.keys.to_string(),
                    progress: mapping.pipeline.progress(&memory.store),
                    engaged: slot.engaged,
                    ignoring: slot.ignoring,
                    latched: slot.latched,
                }
            }));
            let progress = action.pipeline.progress(&memory.store);
            let injected = (slot.source == Source::Injected).then_some(slot.given);
            let is_at_rest = injected.is_none()
                && slot.state == TriggerState::None
                && progress.is_at_rest()
                && mappings.is_empty();
            let saved = SavedAction { state: slot.state, value: slot.value, progress, mappings, injected };
            (!is_at_rest).then(|| (action.name.to_string(), saved))
        });
        InputState(actions.collect())
    }

    /// Puts [`save_state`](Self::save_state) back, once the player has its contexts and its keys that are down.
    /// A press whose key is up now is canceled, and what is no longer defined is passed over.
    #[doc(hidden)]
    pub fn restore_state(&mut self, saved: &InputState) {
        if saved.0.is_empty() {
            return;
        }
        self.settle();
        let (tables, memory) = (self.definitions.tables(), &mut self.memory);
        for (index, action) in tables.actions.iter().enumerate() {
            let Some(saved) = saved.0.get(action.name.as_str()) else { continue };
            (memory.actions[index].state, memory.actions[index].value) = (saved.state, saved.value.map(tidy));
            if let Some(value) = saved.injected {
                (memory.actions[index].source, memory.actions[index].given) =
                    (Source::Injected, value.map(tidy));
            }
            action.pipeline.resume(&mut memory.store, &saved.progress);
            memory.busy |= tables.bit(index);
            self.awake = true;
            let mut unclaimed = Vec::from_iter(action.mappings.clone());
            for saved in &saved.mappings {
                let place = unclaimed.iter().position(|&own| {
                    let mapping = &tables.mappings[own];
                    let key = self.devices.value_of_any(mapping.keys.key());
                    tables.contexts[mapping.context].name == saved.context.as_str()
                        && mapping.keys.to_string() == saved.keys
                        && memory.mappings[own].key.is_some()
                        && if saved.latched { action.toggles } else { !(saved.engaged && is_zero(key)) }
                });
                let Some(own) = place.map(|place| unclaimed.remove(place)) else {
                    memory.actions[index].cut |= saved.engaged;
                    continue;
                };
                let (mapping, slot) = (&tables.mappings[own], &mut memory.mappings[own]);
                let is_down = mapping.pipeline.is_actuated(self.devices.value_of_any(mapping.keys.key()));
                mapping.pipeline.resume(&mut memory.store, &saved.progress);
                (slot.busy, slot.engaged, slot.latched) = (true, saved.engaged, saved.latched);
                (slot.ignoring, slot.was_down) =
                    (saved.ignoring && is_down, action.toggles && is_down && !saved.ignoring);
                if slot.ignoring {
                    memory.ignored.insert(mapping.keys.key().source());
                }
            }
        }
    }
}
