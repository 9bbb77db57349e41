//! What one player remembers from tick to tick, indexed like the [`Tables`].

use playset_core::Vec3;
use smallvec::SmallVec;

use crate::definitions::Tables;
use crate::device::KeySet;
use crate::event::announce;
use crate::pipeline::{Extra, Store, Timer};
use crate::vector::ZERO;
use crate::{InputEvent, Key, TriggerState};

#[derive(Clone, Copy, Default)]
pub(crate) struct ActionSlot {
    pub state: TriggerState,
    pub(super) previous: TriggerState,
    pub(super) value: Vec3,
    pub(super) source: Source,
    /// The value that was injected or is driven.
    pub(super) given: Vec3,
    /// Whether a mapping was taken away in the middle of a press.
    pub(super) cut: bool,
}

/// What feeds an action besides its keys.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Source {
    #[default]
    Keys,
    /// An injected value, which is zero after its tick, until the action has come to rest.
    Injected,
    Driven(TriggerState),
}

impl ActionSlot {
    #[inline]
    pub fn became_triggered(&self) -> bool {
        self.state == TriggerState::Triggered && self.previous != TriggerState::Triggered
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct MappingSlot {
    /// The source of the key that reaches it. `None` if its context is absent or its key is hidden.
    pub key: Option<Key>,
    /// Whether it waits for its key to come up.
    pub ignoring: bool,
    /// Whether it has anything under way. If not, its timers are at rest.
    pub busy: bool,
    /// Whether it had a value or a state on the last tick.
    pub engaged: bool,
    /// For an action that toggles: whether the key was down on the last tick,
    pub was_down: bool,
    /// and whether it counts as down.
    pub latched: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    pub actions: Vec<ActionSlot>,
    pub mappings: Vec<MappingSlot>,
    pub store: Store,
    /// The mask of the actions that must run on the next tick even if no key moves.
    pub busy: u64,
    /// The mask of the actions that need only [`Upkeep::Triggers`](crate::definitions::Upkeep::Triggers).
    pub timing: u64,
    /// The mask of the actions whose state is not none. Those in no other mask only repeat their event.
    pub active: u64,
    /// At least the keys that some mapping is ignoring.
    pub ignored: KeySet,
}

impl Memory {
    /// Makes room for `tables`. A player that never gets input never pays for it.
    pub fn grow(&mut self, tables: &Tables) {
        self.actions.resize(tables.actions.len(), ActionSlot::default());
        self.mappings.resize(tables.mappings.len(), MappingSlot::default());
        self.store.timers.resize(tables.timers, Timer::default());
        self.store.extras.resize_with(tables.extras, Extra::default);
    }

    /// Forgets everything, and keeps the room.
    #[inline]
    pub fn clear(&mut self) {
        self.actions.clear();
        self.mappings.clear();
        self.store.timers.clear();
        self.store.extras.clear();
    }

    /// Ends what a mapping was doing, in a way that no trigger takes for a release.
    pub fn interrupt(&mut self, tables: &Tables, index: usize) {
        let (mapping, slot) = (&tables.mappings[index], &mut self.mappings[index]);
        mapping.pipeline.reset(&mut self.store.timers, &mut self.store.extras);
        self.actions[mapping.action].cut |= slot.engaged;
        self.busy |= tables.bit(mapping.action);
        *slot = MappingSlot { key: slot.key, ..MappingSlot::default() };
    }

    /// A new press of `key` counts, even if no tick saw the release before it.
    #[inline]
    pub fn stop_ignoring(&mut self, key: Key) {
        if self.ignored.contains(key) {
            self.ignored.remove(key);
            self.mappings
                .iter_mut()
                .filter(|slot| slot.key == Some(key))
                .for_each(|slot| slot.ignoring = false);
        }
    }

    /// Moves to new tables. What is defined the same goes on, and `farewells` gets the last event of each
    /// action that is gone.
    pub fn migrate(&mut self, old: &Tables, new: &Tables, farewells: &mut Vec<InputEvent>) {
        let mut was = std::mem::take(self);
        self.grow(new);
        self.ignored = was.ignored;
        for (before, &slot) in old.actions.iter().zip(&was.actions) {
            let Some(&index) = new.action_index.get(&before.name) else {
                announce(before.name, slot.state, TriggerState::None, ZERO, &mut |event| {
                    farewells.push(event)
                });
                continue;
            };
            let action = &new.actions[index];
            let same = (action.kind, action.merge, action.toggles)
                == (before.kind, before.merge, before.toggles)
                && action.pipeline.inherit(&mut self.store, &before.pipeline, &mut was.store);
            self.actions[index] = slot;
            self.busy |= new.bit(index);

            let mut unclaimed: SmallVec<[usize; 8]> = action.mappings.clone().filter(|_| same).collect();
            for from in before.mappings.clone().filter(|&from| was.mappings[from].key.is_some()) {
                let theirs = &old.mappings[from];
                let heir = unclaimed.iter().position(|&to| {
                    let ours = &new.mappings[to];
                    ours.keys == theirs.keys
                        && new.contexts[ours.context].name == old.contexts[theirs.context].name
                        && ours.pipeline.inherit(&mut self.store, &theirs.pipeline, &mut was.store)
                });
                match heir {
                    Some(heir) => self.mappings[unclaimed.remove(heir)] = was.mappings[from],
                    None => self.actions[index].cut |= was.mappings[from].engaged,
                }
            }
        }
    }
}
