//! One tick of one action.

use playset_core::Vec3;

use super::memory::{Memory, Source};
use crate::definitions::{Action, Tables, Upkeep};
use crate::device::Devices;
use crate::pipeline::Frame;
use crate::schema::{ACTUATION, Merge};
use crate::vector::{DOWN, ZERO, is_zero, tidy, zip};
use crate::{Key, TriggerState, ValueKind};

/// The mappings in the highest state so far.
struct Leaders {
    state: TriggerState,
    value: Vec3,
    any: bool,
    all_have_triggers: bool,
}

impl Leaders {
    #[inline]
    fn offer(&mut self, state: TriggerState, value: Vec3, has_triggers: bool, merge: Merge) {
        self.any = true;
        if state > self.state {
            (self.state, self.value, self.all_have_triggers) = (state, value, has_triggers);
        } else if state == self.state {
            self.all_have_triggers &= has_triggers;
            if state != TriggerState::None {
                self.value = match merge {
                    Merge::Sum => zip(self.value, value, |a, b| a + b),
                    Merge::Max => zip(self.value, value, |a, b| if b.abs() > a.abs() { b } else { a }),
                };
            }
        }
    }
}

/// Keeps the axes that an action of this kind has.
#[inline]
fn conform(kind: ValueKind, [x, y, z]: Vec3) -> Vec3 {
    match kind {
        ValueKind::Button => [f32::from(u8::from(!is_zero([x, y, z]))), 0.0, 0.0],
        ValueKind::Axis1 => [tidy(x), 0.0, 0.0],
        ValueKind::Axis2 => [tidy(x), tidy(y), 0.0],
        ValueKind::Axis3 => [tidy(x), tidy(y), tidy(z)],
    }
}

impl Memory {
    /// Sets the action's state and value, and says what the next tick needs if no key moves.
    #[inline(never)]
    pub(super) fn evaluate(&mut self, tables: &Tables, devices: &Devices, index: usize) -> Upkeep {
        let action = &tables.actions[index];
        let (state, value, busy) = match self.actions[index].source {
            Source::Driven(state) => (state, conform(action.kind, self.actions[index].given), false),
            _ => self.run(tables, devices, index),
        };
        if action.toggles && state == TriggerState::None {
            self.unlatch(tables, action);
        }
        let slot = &mut self.actions[index];
        (slot.state, slot.value) = (state, value);
        let busy = busy || state != TriggerState::None;
        if slot.source == Source::Injected {
            slot.given = ZERO;
            slot.source = if busy { Source::Injected } else { Source::Keys };
        }
        match slot.source {
            Source::Keys if busy => action.upkeep,
            Source::Injected => Upkeep::Everything,
            _ => Upkeep::Nothing,
        }
    }

    /// [`Memory::evaluate`] for an action that needs only [`Upkeep::Triggers`].
    #[inline]
    pub(super) fn run_triggers(&mut self, tables: &Tables, index: usize) -> Upkeep {
        let value = self.actions[index].value;
        let moving = !is_zero(value);
        let state = tables.actions[index].pipeline.trigger(value, moving, &mut self.frame(tables));
        self.actions[index].state = state;
        if moving || state != TriggerState::None { Upkeep::Triggers } else { Upkeep::Nothing }
    }

    #[inline]
    fn frame(&mut self, tables: &Tables) -> Frame<'_> {
        let store = &mut self.store;
        Frame {
            timers: &mut store.timers,
            extras: &mut store.extras,
            actions: &self.actions,
            rate: tables.rate,
            busy: false,
        }
    }

    #[inline]
    fn run(&mut self, tables: &Tables, devices: &Devices, index: usize) -> (TriggerState, Vec3, bool) {
        let action = &tables.actions[index];
        let (mut leaders, mut busy) = self.poll(tables, devices, action);
        let slot = &mut self.actions[index];
        if slot.source == Source::Injected {
            let counts = if action.kind == ValueKind::Button {
                action.pipeline.is_actuated(slot.given)
            } else {
                !is_zero(slot.given)
            };
            let state = if counts { TriggerState::Triggered } else { TriggerState::None };
            leaders.offer(state, slot.given, false, action.merge);
        }

        let cut = std::mem::take(&mut slot.cut) && leaders.state == TriggerState::None;
        if cut || !(leaders.any || action.keyless) {
            action.pipeline.reset(&mut self.store.timers, &mut self.store.extras);
            slot.source = Source::Keys;
            return (TriggerState::None, ZERO, cut);
        }

        let merged = conform(action.kind, leaders.value);
        let (mut seen, mut value) = (merged, merged);
        let mut frame = self.frame(tables);
        if action.pipeline.has_modifiers() {
            seen = action.pipeline.modify(merged, &mut frame);
            value = conform(action.kind, seen);
            seen = if action.kind == ValueKind::Button { seen } else { value };
        }
        let counts =
            if action.kind == ValueKind::Button { action.pipeline.is_actuated(seen) } else { !is_zero(seen) };
        let own = action.pipeline.trigger(seen, counts || action.keyless, &mut frame);
        busy |= frame.busy || !is_zero(merged);

        let state = match (leaders.any && leaders.all_have_triggers, action.pipeline.has_triggers()) {
            (true, true) => own.min(leaders.state),
            (true, false) => leaders.state,
            (false, _) => own,
        };
        if action.keyless && state == TriggerState::Triggered && is_zero(value) {
            value = DOWN;
        }
        (state, value, busy)
    }

    /// Runs the action's mappings, and says whether any is busy.
    #[inline]
    fn poll(&mut self, tables: &Tables, devices: &Devices, action: &Action) -> (Leaders, bool) {
        let mut leaders =
            Leaders { state: TriggerState::None, value: ZERO, any: false, all_have_triggers: true };
        let mut busy = false;
        for index in action.mappings.clone() {
            let (mapping, slot) = (&tables.mappings[index], self.mappings[index]);
            let Some(key) = slot.key else { continue };
            let pipeline = &mapping.pipeline;
            let awake = devices.live().contains(key) || slot.busy || pipeline.runs_at_rest;
            let raw = if !awake {
                None
            } else if slot.ignoring || mapping.is_indirect {
                self.admit(tables, devices, index, key)
            } else {
                Some(devices.value(key))
            };
            let Some(raw) = raw else {
                leaders.offer(TriggerState::None, ZERO, pipeline.has_triggers(), action.merge);
                busy |= pipeline.runs_at_rest;
                continue;
            };

            let mut frame = self.frame(tables);
            let value = pipeline.modify(raw, &mut frame);
            let counts =
                if action.kind == ValueKind::Button { pipeline.is_actuated(value) } else { !is_zero(value) };
            let state = pipeline.trigger(value, counts, &mut frame);
            leaders.offer(state, value, pipeline.has_triggers(), action.merge);

            let engaged = state != TriggerState::None || !is_zero(value);
            let stirring = engaged || frame.busy;
            let slot = &mut self.mappings[index];
            let stirring = stirring || slot.was_down;
            (slot.engaged, slot.busy) = (engaged, stirring);
            busy |= stirring;
        }
        (leaders, busy)
    }

    /// What a reachable mapping gets from its keys on this tick. It is `None` while a chord hides them, and until
    /// a key that it ignores is released.
    #[inline(never)]
    fn admit(&mut self, tables: &Tables, devices: &Devices, index: usize, source: Key) -> Option<Vec3> {
        let mapping = &tables.mappings[index];
        let raw = devices.value_of_any(mapping.keys.key());
        if mapping.yields_to_chords && !is_zero(raw) && self.is_hidden_by_chord(tables, devices, index) {
            let latched = self.mappings[index].latched;
            if !latched {
                self.interrupt(tables, index);
            }
            if mapping.ignores_held && mapping.pipeline.is_actuated(raw) && !latched {
                self.mappings[index].ignoring = true;
                self.ignored.insert(source);
            }
            // The chord's press is not the one that ends a toggle.
            self.mappings[index].was_down = latched;
            return latched.then_some(DOWN);
        }
        self.mappings[index].ignoring &= mapping.pipeline.stays_actuated(raw);
        if self.mappings[index].ignoring {
            return None;
        }
        let raw = if holds(devices, mapping.keys.held()) { raw } else { ZERO };
        let action = &tables.actions[mapping.action];
        if !action.toggles {
            return Some(raw);
        }
        let slot = self.mappings[index];
        let pipeline = &mapping.pipeline;
        let down = if slot.was_down { pipeline.stays_actuated(raw) } else { pipeline.is_actuated(raw) };
        // While one of the action's keys is down, another is the same press.
        let is_new = self.mappings[action.mappings.clone()].iter().all(|slot| !slot.was_down);
        if down && is_new {
            let slots = &mut self.mappings[action.mappings.clone()];
            let was_on = slots.iter().any(|slot| slot.latched);
            slots.iter_mut().for_each(|slot| slot.latched = false);
            self.mappings[index].latched = !was_on;
        }
        self.mappings[index].was_down = down;
        let mut later = index + 1..action.mappings.end;
        let ends = slot.latched && is_new && later.any(|other| self.is_pressed(tables, devices, other));
        Some(if self.mappings[index].latched && !ends { DOWN } else { ZERO })
    }

    /// Whether a mapping that has yet to run on this tick will find its keys down.
    fn is_pressed(&self, tables: &Tables, devices: &Devices, index: usize) -> bool {
        let (mapping, slot) = (&tables.mappings[index], self.mappings[index]);
        slot.key.is_some()
            && !slot.ignoring
            && mapping.pipeline.is_actuated(devices.value_of_any(mapping.keys.key()))
            && holds(devices, mapping.keys.held())
            && !self.is_hidden_by_chord(tables, devices, index)
    }

    /// Ends the toggle of an action that has come to rest by itself, so that the next press starts it again.
    #[inline(never)]
    fn unlatch(&mut self, tables: &Tables, action: &Action) {
        for index in action.mappings.clone() {
            if self.mappings[index].latched && !self.mappings[index].was_down {
                self.mappings[index].engaged = false;
                self.interrupt(tables, index);
                action.pipeline.reset(&mut self.store.timers, &mut self.store.extras);
            }
        }
    }

    fn is_hidden_by_chord(&self, tables: &Tables, devices: &Devices, index: usize) -> bool {
        let own = &tables.mappings[index];
        // An action that hid its own key would flicker.
        let is_met =
            |&chord: &usize| chord != own.action && self.actions[chord].state == TriggerState::Triggered;
        tables.chorded.get(&own.keys.key().source()).into_iter().flatten().any(|&index| {
            let rival = &tables.mappings[index];
            rival.rank > own.rank
                && (rival.rank.0 == own.rank.0 || tables.actions[rival.action].consume)
                && self.mappings[index].key.is_some()
                && !is_zero(devices.value_of_any(rival.keys.key()))
                && holds(devices, rival.keys.held())
                && rival.chords.iter().all(is_met)
        })
    }
}

fn holds(devices: &Devices, mut keys: impl Iterator<Item = Key>) -> bool {
    keys.all(|key| devices.value_of_any(key)[0] >= ACTUATION)
}
