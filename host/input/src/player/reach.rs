//! Which key reaches which mapping.

use playset_core::Name;
use smallvec::{SmallVec, smallvec};

use super::PlayerInput;
use crate::Key;
use crate::definitions::Tables;
use crate::device::KeySet;

/// A context that a player has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Added {
    pub name: Name,
    /// Whether it came since reach was last worked out. If it was there before, it left in between.
    pub fresh: bool,
}

/// Visits each reachable mapping with its key's source and whether its context is fresh, highest priority first.
pub(super) fn walk(tables: &Tables, added: &[Added], mut visit: impl FnMut(usize, Key, bool)) {
    let mut contexts = SmallVec::<[(usize, bool); 8]>::new();
    for added in added {
        if let Some(&index) = tables.context_index.get(&added.name) {
            contexts.push((index, added.fresh));
        }
    }
    contexts.sort_unstable();
    let (mut hidden, mut consumed) = (KeySet::default(), KeySet::default());
    let mut priority = i32::MAX;
    for (context, fresh) in contexts {
        let context = &tables.contexts[context];
        if context.priority < priority {
            (priority, hidden) = (context.priority, consumed);
        }
        for &index in &context.mappings {
            let mapping = &tables.mappings[index];
            let action = &tables.actions[mapping.action];
            let key = mapping.keys.key().source();
            if !hidden.contains(key) {
                visit(index, key, fresh);
                // A chord hides its key only while it is met, which each tick finds out.
                if action.consume && mapping.rank.1 == 0 {
                    consumed.insert(key);
                }
            }
        }
    }
}

impl PlayerInput {
    /// Brings the mappings up to date with the contexts, bindings and definitions.
    ///
    /// It runs before any key moves, so the keys that are down are those that were down at the change.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.unsettled {
            self.rebuild();
        }
    }

    #[inline(never)]
    fn rebuild(&mut self) {
        let (tables, memory) = (self.definitions.tables(), &mut self.memory);
        memory.grow(tables);
        let mut reach: SmallVec<[(Option<Key>, bool); 128]> = smallvec![(None, false); tables.mappings.len()];
        walk(tables, &self.contexts, |index, key, fresh| reach[index] = (Some(key), fresh));

        for (index, (mapping, &(key, fresh))) in tables.mappings.iter().zip(&reach).enumerate() {
            if key == memory.mappings[index].key && !fresh {
                continue;
            }
            if memory.mappings[index].busy {
                memory.interrupt(tables, index);
            }
            let slot = &mut memory.mappings[index];
            (slot.key, slot.ignoring) = (key, false);
            let Some(key) = key else { continue };
            if tables.has_custom || self.devices.live().contains(key) {
                memory.busy |= tables.bit(mapping.action);
            }
            if mapping.ignores_held
                && mapping.pipeline.is_actuated(self.devices.value_of_any(mapping.keys.key()))
            {
                slot.ignoring = true;
                memory.ignored.insert(key);
            }
        }
        self.contexts.iter_mut().for_each(|added| added.fresh = false);
        self.unsettled = false;
    }
}
