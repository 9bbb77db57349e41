//! The running features and actions, and who listens to what.

use std::sync::Arc;

use playset_abi::Instance;
use playset_abi::code::hook;
use playset_abilities::Owner;
use playset_core::Name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mode::Declared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UnitId {
    index: u32,
    generation: u32,
}

impl UnitId {
    /// The game itself, which is a world's first unit.
    pub(super) const GAME: Self = Self { index: 0, generation: 0 };

    pub(super) fn index(self) -> usize {
        self.index as usize
    }

    pub(super) fn owner(self) -> Owner {
        Owner(u64::from(self.generation) << 32 | u64::from(self.index))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Life {
    /// It answers service calls, and hears of no actor yet.
    Installed,
    Started,
    /// It can add nothing more, and gets only the calls of its own undo.
    Leaving,
    /// It gets no call at all.
    Failed,
}

pub(super) struct Unit {
    pub(super) declared: Arc<Declared>,
    /// Taken out for the length of each call, which is why no unit is ever re-entered.
    pub(super) instance: Option<Instance>,
    pub(super) has_code: bool,
    pub(super) life: Life,
    pub(super) told_loaded: bool,
    /// So that a handler which fails on every tick is reported once.
    pub(super) last_error: String,
}

#[derive(Default)]
pub(super) struct Units {
    slots: Vec<(u32, Option<Unit>)>,
    free: Vec<u32>,
}

impl Units {
    pub(super) fn insert(&mut self, declared: Arc<Declared>, instance: Option<Instance>) -> UnitId {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push((0, None));
            self.slots.len() as u32 - 1
        });
        let (generation, slot) = &mut self.slots[index as usize];
        let has_code = instance.is_some();
        *slot = Some(Unit {
            declared,
            instance,
            has_code,
            life: Life::Installed,
            told_loaded: false,
            last_error: String::new(),
        });
        UnitId { index, generation: *generation }
    }

    pub(super) fn remove(&mut self, id: UnitId) -> Option<Unit> {
        self.get(id)?;
        self.free.push(id.index);
        let (generation, slot) = &mut self.slots[id.index()];
        *generation = generation.wrapping_add(1);
        slot.take()
    }

    #[inline]
    pub(super) fn get(&self, id: UnitId) -> Option<&Unit> {
        self.slots.get(id.index()).filter(|slot| slot.0 == id.generation)?.1.as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: UnitId) -> Option<&mut Unit> {
        self.slots.get_mut(id.index()).filter(|slot| slot.0 == id.generation)?.1.as_mut()
    }

    /// A unit that is gone counts as failed.
    #[inline]
    pub(super) fn life(&self, id: UnitId) -> Life {
        self.get(id).map_or(Life::Failed, |unit| unit.life)
    }

    pub(super) fn advance(&mut self, id: UnitId, life: Life) {
        self.get_mut(id).into_iter().for_each(|unit| unit.life = unit.life.max(life));
    }
}

/// One callback of one unit.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) unit: UnitId,
    pub(super) callback: u32,
}

/// The hooks of a mode, each list in activation order. A commit replaces it whole.
#[derive(Default)]
pub(super) struct Hooks {
    pub(super) extensions: Vec<(Name, Target)>,
    pub(super) events: Vec<(Name, Target)>,
    pub(super) ticks: Vec<Target>,
    pub(super) hears_input: bool,
    named: FxHashMap<(u32, Name), SmallVec<[Target; 1]>>,
}

impl Hooks {
    pub(super) fn new(ids: &[UnitId], units: &[Arc<Declared>]) -> Self {
        let mut hooks = Self::default();
        for (&unit, declared) in ids.iter().zip(units) {
            for declared in &declared.hooks {
                let target = Target { unit, callback: declared.callback };
                hooks.hears_input |= declared.kind == hook::INPUT;
                match declared.kind {
                    hook::EXTENSION => hooks.extensions.push((declared.name, target)),
                    hook::GAMEPLAY_EVENT => hooks.events.push((declared.name, target)),
                    hook::TICK => hooks.ticks.push(target),
                    kind => hooks.named.entry((kind, declared.name)).or_default().push(target),
                }
            }
        }
        hooks
    }

    #[inline]
    pub(super) fn all(&self, kind: u32, name: Name) -> &[Target] {
        self.named.get(&(kind, name)).map_or(&[], |targets| targets)
    }

    #[inline]
    pub(super) fn one(&self, kind: u32, name: Name) -> Option<Target> {
        self.all(kind, name).first().copied()
    }
}
