//! The periods of a crowd mostly wait for memory: for the effect, then its actor, then the attributes. Reading each of
//! those for a batch first lets the waits overlap. It changes nothing.

use std::hint::black_box;

use smallvec::SmallVec;

use crate::AbilitySystem;
use crate::timers::Due;

const BATCH: usize = 32;
/// How many of an actor's attributes are read.
const ATTRIBUTES: usize = 4;

impl AbilitySystem {
    #[inline]
    pub(super) fn read_ahead(&self) {
        let left = self.timers.left();
        if left > 0 && left.is_multiple_of(BATCH) {
            self.read_batch();
        }
    }

    fn read_batch(&self) {
        let (mut actors, mut states) = (SmallVec::<[_; BATCH]>::new(), SmallVec::<[_; BATCH]>::new());
        for due in self.timers.coming().take(BATCH) {
            let Due::Period(handle) = due else { break };
            let Some(effect) = self.effects.get(handle.0) else { continue };
            black_box((
                effect.suspended,
                effect.age,
                effect.cause.kind,
                effect.amounts.len(),
                effect.period.is_some(),
            ));
            actors.push(effect.actor);
        }
        for &actor in &actors {
            let state = self.actors.view(actor);
            black_box((state.is_followed, state.modifiers.len(), state.waits.len()));
            states.push(&state.attributes[..]);
        }
        for attribute in states.iter().flat_map(|all| all.iter().take(ATTRIBUTES)) {
            black_box((attribute.name, attribute.played, attribute.current, attribute.bounds));
        }
    }
}
