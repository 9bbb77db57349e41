//! Switching lasting effects on and off as their ongoing tag requirements come and go.

use playset_core::{Actor, CauseKind};
use smallvec::SmallVec;

use super::active::ActiveEffect;
use crate::definition::Combine;
use crate::outbox::Outbox;
use crate::state::{LastingModifier, State};
use crate::{AbilitySystem, CueEvent, EffectEvent, Error, Notice};

/// Effects that still suspend each other after this many switches apiece never settle.
const SWITCHES: u32 = 8;

impl ActiveEffect {
    /// Puts its tags, modifiers and cues in place, or takes them away.
    pub fn switch(&mut self, on: bool, state: &mut State, out: &mut Outbox) {
        self.suspended = !on;
        if on {
            state.add_tags(&self.definition.grants_tags, || self.told(), out);
        } else {
            state.remove_tags(&self.definition.grants_tags, || self.told(), out);
        }
        if !self.definition.grants_abilities.is_empty() {
            out.mark_stale(self.actor);
        }
        self.replace_modifiers(self.age, state, out);
        self.cue(if on { CueEvent::Added } else { CueEvent::Removed }, out);
    }

    /// Swaps the modifiers that it put in place at `old_age` for those that it has now, in one step.
    pub fn replace_modifiers(&self, old_age: u64, state: &mut State, out: &mut Outbox) {
        if self.definition.period.is_some() || self.definition.modifiers.is_empty() {
            return;
        }
        let Self { age, rank, .. } = *self;
        state.modifiers.retain(|modifier| modifier.age != old_age);
        if !self.suspended {
            let first =
                state.modifiers.partition_point(|modifier| (modifier.rank, modifier.age) < (rank, age));
            for (at, (attribute, op, value)) in (first..).zip(self.changes()) {
                let rivalry = (self.definition.combine == Combine::Strongest)
                    .then_some((self.name, (at - first) as u32));
                state.modifiers.insert(at, LastingModifier { rank, age, attribute, op, value, rivalry });
            }
        }
        // Limits first, or an attribute would be clamped to a limit that is about to move.
        let changed = self.definition.modifiers.iter().filter_map(|it| state.find_attribute(it.attribute));
        let mut changed: SmallVec<[usize; 8]> = changed.collect();
        changed.sort_unstable();
        let cause = self.told();
        for at in changed {
            state.recompute(at, &cause, out);
        }
    }
}

impl AbilitySystem {
    /// Follows every change to an actor's tags. One switch may call for the next, so it goes on until all
    /// is still, and removes an effect that keeps that from happening.
    pub(super) fn update_suspensions(&mut self, actor: Actor) {
        // The effects before `first` are as they should be.
        let (mut switches, mut first) = (0, 0);
        while self.actors.view(actor).conditional_effects > 0 {
            let state = self.actors.living(actor);
            let Some(at) = (first..state.effects.len()).find(|&at| {
                let effect = &self.effects[state.effects[at].0];
                effect.suspended == state.meets(&effect.definition.ongoing)
            }) else {
                return;
            };
            let handle = state.effects[at];
            let effect = &mut self.effects[handle.0];
            // One that grants no tag is only swept along.
            let grants_tags = !effect.definition.grants_tags.is_empty();
            switches += u32::from(grants_tags);
            first = if grants_tags { 0 } else { at };
            if switches > SWITCHES * state.conditional_effects {
                self.out.push(Notice::Error { actor, error: Error::Runaway { actor, name: effect.name } });
                self.drop_effect(handle);
                switches = 0;
            } else {
                let what = if effect.suspended { EffectEvent::Resumed } else { EffectEvent::Suspended };
                effect.cause.kind = CauseKind::Lasting;
                effect.report(Some(handle), what, &mut self.out);
                effect.switch(effect.suspended, state, &mut self.out);
            }
        }
    }
}
