//! One player's devices, contexts and actions.

mod evaluate;
mod memory;
mod profile;
mod reach;
mod saved;

use std::fmt;

use playset_core::{Name, Vec3};
use smallvec::SmallVec;

pub(crate) use self::memory::ActionSlot;
use self::memory::{Memory, Source};
use self::reach::{Added, walk};
pub use self::saved::InputState;
use crate::definitions::Upkeep;
use crate::device::Devices;
use crate::event::announce;
use crate::vector::{ZERO, tidy};
use crate::{Bindings, Definitions, DeviceEvent, InputEvent, Key, Shortcut, TriggerState};

/// Turns one player's device events into actions, one fixed tick at a time.
///
/// ```
/// use playset_core::TickRate;
/// use playset_input::{Definitions, DeviceEvent, Key, PlayerInput, TriggerState};
///
/// let file = r#"
///     input_actions.Open.triggers = [{ type = "hold", time = 0.1 }]
///     input_contexts.door.mappings = [{ action = "Open", key = "E" }]
/// "#;
/// let mut player = PlayerInput::new(&Definitions::from_toml(file, TickRate::new(60), &()).unwrap());
/// player.add_context("door".into());
/// player.feed(DeviceEvent::Press(Key::E));
/// for _ in 0..5 {
///     player.tick(|_| {});
/// }
/// assert_eq!(player.state("Open".into()), TriggerState::Ongoing);
/// player.tick(|event| assert!(event.is_press()));
/// ```
#[derive(Default)]
pub struct PlayerInput {
    /// Whether the next tick has anything to do. While it has not, every action is at rest.
    awake: bool,
    /// Whether `memory` lags behind the contexts, bindings or definitions.
    unsettled: bool,
    revision: u32,
    /// Whether an action was ever driven, which `memory` must remember even at rest.
    drives: bool,
    /// Whether the options may have changed since a network layer asked.
    has_new_options: bool,
    /// With `bindings` written into them.
    definitions: Definitions,
    devices: Devices,
    memory: Memory,
    contexts: SmallVec<[Added; 3]>,
    bindings: Bindings,
    farewells: Vec<InputEvent>,
}

impl PlayerInput {
    /// A player with no contexts.
    pub fn new(definitions: &Definitions) -> Self {
        Self {
            awake: false,
            unsettled: true,
            revision: 0,
            drives: false,
            has_new_options: true,
            definitions: definitions.clone(),
            devices: Devices::default(),
            memory: Memory::default(),
            contexts: SmallVec::new(),
            bindings: Bindings::default(),
            farewells: Vec::new(),
        }
    }

    /// Takes in what a device did. The next tick acts on it.
    #[inline]
    pub fn feed(&mut self, event: DeviceEvent) {
        self.settle();
        self.devices.feed(event, |key| self.memory.stop_ignoring(key));
        self.awake = true;
    }

    /// Lets go of every key and axis, as when the window loses focus. What was under way is canceled:
    /// triggers that wait for a release do not fire.
    pub fn release_all(&mut self) {
        if !self.awake {
            return;
        }
        self.settle();
        self.devices.release_all();
        for index in 0..self.memory.mappings.len() {
            if self.memory.mappings[index].engaged {
                self.memory.interrupt(self.definitions.tables(), index);
            }
        }
    }

    /// Adds a context, and says whether it was absent. One that is not defined does nothing until it is.
    #[inline]
    pub fn add_context(&mut self, context: Name) -> bool {
        let absent = !self.has_context(context);
        if absent {
            self.contexts.push(Added { name: context, fresh: true });
            self.unsettle();
        }
        absent
    }

    /// Removes a context, however often it was added, and says whether it was there.
    #[inline]
    pub fn remove_context(&mut self, context: Name) -> bool {
        let Some(index) = self.contexts.iter().position(|added| added.name == context) else { return false };
        self.contexts.swap_remove(index);
        self.unsettle();
        true
    }

    /// Whether the player has this context.
    #[inline]
    pub fn has_context(&self, context: Name) -> bool {
        self.contexts.iter().any(|added| added.name == context)
    }

    /// The player's contexts, by name.
    pub fn contexts(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.contexts.iter().map(|added| added.name).collect();
        names.sort_unstable();
        names
    }

    /// The definitions in use.
    pub fn definitions(&self) -> &Definitions {
        self.definitions.shared()
    }

    /// Changes the definitions. Actions and mappings that stay the same keep their timers. An action that
    /// is gone sends its completed or canceled event on the next tick.
    pub fn set_definitions(&mut self, definitions: &Definitions) {
        if !self.definitions.shared().is(definitions) {
            self.run(definitions.for_player(&self.bindings));
        }
    }

    /// This player's profile.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// Replaces this player's profile. A mapping whose key changes starts over, and so does an action whose
    /// options do.
    pub fn set_bindings(&mut self, bindings: Bindings) {
        if bindings != self.bindings {
            self.bindings = bindings;
            self.run(self.definitions.for_player(&self.bindings));
        }
    }

    fn run(&mut self, definitions: Definitions) {
        if definitions.has_tables_of(&self.definitions) {
            (self.definitions, self.has_new_options) = (definitions, true);
            return;
        }
        if self.awake || self.drives {
            self.settle();
            self.memory.migrate(self.definitions.tables(), definitions.tables(), &mut self.farewells);
            self.awake = true;
        } else {
            self.memory.clear();
        }
        self.definitions = definitions;
        self.has_new_options = true;
        self.unsettle();
    }

    /// Gives an action a value for the next tick, as a mapping without triggers would. It goes through
    /// the action's own modifiers and triggers, and needs no context. A second value replaces the first.
    ///
    /// Returns `false`, and does nothing, if the action is not defined or is [driven](Self::drive).
    pub fn inject(&mut self, action: Name, value: Vec3) -> bool {
        let slot = self.wake(action).filter(|slot| !matches!(slot.source, Source::Driven(_)));
        slot.map(|slot| (slot.source, slot.given) = (Source::Injected, value.map(tidy))).is_some()
    }

    /// Sets an action's state and value from the next tick on, past all keys, modifiers and triggers:
    /// for a player whose input is evaluated elsewhere. Each tick sees the last call before it.
    ///
    /// Returns `false`, and does nothing, if the action is not defined.
    pub fn drive(&mut self, action: Name, state: TriggerState, value: Vec3) -> bool {
        self.drives = true;
        let slot = self.wake(action);
        slot.map(|slot| (slot.source, slot.given) = (Source::Driven(state), value.map(tidy))).is_some()
    }

    /// Hands every [driven](Self::drive) action back to its keys.
    pub fn stop_driving(&mut self) {
        if !std::mem::take(&mut self.drives) {
            return;
        }
        self.settle();
        let (tables, memory) = (self.definitions.tables(), &mut self.memory);
        for (index, action) in tables.actions.iter().enumerate() {
            if let Source::Driven(_) = memory.actions[index].source {
                memory.actions[index].source = Source::Keys;
                memory.busy |= tables.bit(index);
                action.pipeline.reset(&mut memory.store.timers, &mut memory.store.extras);
                action.mappings.clone().for_each(|mapping| memory.interrupt(tables, mapping));
                self.awake = true;
            }
        }
    }

    /// Advances one tick, and tells `emit` what each action did.
    ///
    /// An action comes after those that its triggers read, and otherwise names decide the order.
    #[inline]
    pub fn tick(&mut self, mut emit: impl FnMut(InputEvent)) {
        if self.awake {
            self.advance(&mut emit);
        }
    }

    /// Whether the next tick has nothing to do.
    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.awake
    }

    /// The action's state on the last tick. One that is not defined is in state none.
    pub fn state(&self, action: Name) -> TriggerState {
        self.slot(action).map_or(TriggerState::None, |slot| slot.state)
    }

    /// The action's value on the last tick.
    pub fn value(&self, action: Name) -> Vec3 {
        self.slot(action).map_or(ZERO, |slot| slot.value)
    }

    /// The state and value of every defined action, by name.
    pub fn actions(&self) -> impl Iterator<Item = (Name, TriggerState, Vec3)> {
        self.definitions.actions().map(|(name, _)| (name, self.state(name), self.value(name)))
    }

    /// The keys that reach this action now, after rebinding: highest priority first, then in file order.
    /// Of a chord that the player chose, it has the last key: see [`shortcuts`](Self::shortcuts).
    pub fn keys(&self, action: Name) -> Vec<Key> {
        let mut keys = Vec::new();
        for key in self.shortcuts(action).into_iter().map(Shortcut::key) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// Like [`keys`](Self::keys), with the keys that must be held for each.
    pub fn shortcuts(&self, action: Name) -> Vec<Shortcut> {
        let (tables, mut found) = (self.definitions.tables(), Vec::new());
        walk(tables, &self.contexts, |index, _, _| {
            let mapping = &tables.mappings[index];
            if tables.actions[mapping.action].name == action && !found.contains(&mapping.keys) {
                found.push(mapping.keys);
            }
        });
        found
    }

    /// A number that changes whenever [`keys`](Self::keys) may give another answer.
    pub fn keys_revision(&self) -> u32 {
        self.revision
    }

    #[inline]
    fn slot(&self, action: Name) -> Option<&ActionSlot> {
        self.memory.actions.get(*self.definitions.tables().action_index.get(&action)?)
    }

    fn wake(&mut self, action: Name) -> Option<&mut ActionSlot> {
        let index = *self.definitions.tables().action_index.get(&action)?;
        self.settle();
        self.awake = true;
        self.memory.busy |= self.definitions.tables().bit(index);
        self.memory.actions.get_mut(index)
    }

    /// With built-in triggers alone, a change cannot move a player at rest, so the work can wait for input.
    #[inline]
    fn unsettle(&mut self) {
        self.revision = self.revision.wrapping_add(1);
        self.unsettled = true;
        self.awake |= self.definitions.tables().has_custom;
    }

    fn advance(&mut self, emit: &mut impl FnMut(InputEvent)) {
        self.settle();
        if !self.farewells.is_empty() {
            self.farewells.drain(..).for_each(&mut *emit);
        }
        let (tables, memory, moved) = (self.definitions.tables(), &mut self.memory, self.devices.moved());
        let mut stale = std::mem::take(&mut memory.busy) | tables.watchers;
        if !moved.is_empty() {
            stale |= moved.gather(&tables.by_key);
        }
        if tables.shift > 0 {
            // A bit stands for several actions, and does not say which of them the shortcut is right for.
            stale |= memory.timing;
        }
        let mut due = stale | memory.timing | memory.active;
        let (mut busy, mut timing, mut active) = (0, 0, 0);
        while due != 0 {
            let (run, bit) = (due.trailing_zeros() as usize, due & due.wrapping_neg());
            due ^= bit;
            for index in run << tables.shift..tables.actions.len().min((run + 1) << tables.shift) {
                let previous = memory.actions[index].state;
                let upkeep = if stale & bit != 0 {
                    memory.evaluate(tables, &self.devices, index)
                } else if memory.timing & bit != 0 {
                    memory.run_triggers(tables, index)
                } else {
                    Upkeep::Nothing
                };
                match upkeep {
                    Upkeep::Nothing => {}
                    Upkeep::Triggers => timing |= bit,
                    Upkeep::Everything => busy |= bit,
                }
                let slot = &mut memory.actions[index];
                slot.previous = previous;
                active |= if slot.state == TriggerState::None { 0 } else { bit };
                announce(tables.actions[index].name, previous, slot.state, slot.value, emit);
            }
        }
        memory.busy |= busy;
        (memory.timing, memory.active) = (timing, active);
        self.devices.end_tick(|key| memory.stop_ignoring(key));
        self.awake = memory.busy | timing | active != 0 || !self.devices.is_at_rest();
    }
}

impl fmt::Debug for PlayerInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlayerInput")
            .field("contexts", &self.contexts())
            .field("actions", &self.actions().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
