//! The running features and actions, their order, and who listens to what.

mod hooks;

use std::collections::BTreeMap;
use std::sync::Arc;

use playset_abi::Instance;
use playset_abilities::Owner;
use playset_catalog::SourceId;
use playset_core::arena::{Arena, Key};
use playset_core::{Name, Random};
use rustc_hash::FxHashMap;

pub(super) use self::hooks::{Hooks, Target};
use super::profiler::Cost;
use crate::mode::{Declared, Identity, Mode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct UnitId(Key);

impl UnitId {
    /// The game itself, which is a world's first unit.
    pub(super) const GAME: Self = Self(Key::FIRST);

    pub(super) fn index(self) -> usize {
        self.0.index as usize
    }

    pub(super) fn owner(self) -> Owner {
        Owner(u64::from(self.0.generation) << 32 | u64::from(self.0.index))
    }

    pub(super) fn of_owner(Owner(bits): Owner) -> Self {
        Self(Key { index: bits as u32, generation: (bits >> 32) as u32 })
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
    pub(super) told_loaded: bool,
    /// Whether the commit in progress takes it out.
    pub(super) is_outgoing: bool,
    /// So that a handler which fails on every tick is reported once.
    pub(super) last_error: String,
    pub(super) streams: FxHashMap<Name, Random>,
    /// How many actors of each class its set-up has spawned.
    pub(super) spawned: FxHashMap<Name, u32>,
    pub(super) cost: Cost,
    life: Life,
    /// Its place in the order of a fresh load.
    rank: u32,
}

impl Unit {
    fn charge(&self, costs: &mut BTreeMap<&'static str, Cost>) {
        let identity = &self.declared.identity;
        *costs.entry(identity.blamed().map_or(identity.name(), Name::as_str)).or_default() += self.cost;
    }

    pub(super) fn life(&self) -> Life {
        self.life
    }

    #[inline]
    pub(super) fn takes_calls(&self) -> bool {
        self.has_code && self.life != Life::Failed
    }
}

/// Whether the units that a commit keeps are in the same order of rank as before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ranks {
    Same,
    Reordered,
}

#[derive(Default)]
pub(super) struct Units {
    all: Arena<Unit>,
    /// The id of each of the mode's units.
    order: Vec<UnitId>,
    hooks: Arc<Hooks>,
    /// For each file, the unit with no code that owns what its units have added as play.
    keepers: BTreeMap<SourceId, UnitId>,
    /// Those that have failed, and wait to be taken out.
    failed: Vec<UnitId>,
    /// What those that are gone have cost.
    spent: BTreeMap<&'static str, Cost>,
}

impl Units {
    /// Makes the units those of a mode: the `kept` ones, then a new one for each instance. Those that are
    /// left out stay, unheard, until they are removed.
    pub(super) fn install(
        &mut self,
        mode: &Mode,
        kept: Vec<UnitId>,
        instances: Vec<Option<Instance>>,
    ) -> Ranks {
        let mut moves = Vec::from_iter(kept.iter().map(|&id| self.all[id.0].rank).zip(&mode.ranks));
        moves.sort_unstable();
        self.order = kept;
        for (declared, instance) in mode.units[self.order.len()..].iter().zip(instances) {
            let id = self.insert(Arc::clone(declared), instance);
            self.order.push(id);
        }
        for (id, &rank) in self.order.iter().zip(&mode.ranks) {
            self.all[id.0].rank = rank;
        }
        self.hooks = Arc::new(Hooks::new(&self.order, mode));
        if moves.is_sorted_by_key(|&(_, new)| new) { Ranks::Same } else { Ranks::Reordered }
    }

    fn insert(&mut self, declared: Arc<Declared>, instance: Option<Instance>) -> UnitId {
        UnitId(self.all.insert(Unit {
            declared,
            has_code: instance.is_some(),
            instance,
            told_loaded: false,
            is_outgoing: false,
            last_error: String::new(),
            streams: FxHashMap::default(),
            spawned: FxHashMap::default(),
            cost: Cost::default(),
            life: Life::Installed,
            rank: 0,
        }))
    }

    pub(super) fn remove(&mut self, id: UnitId) {
        if let Some(unit) = self.all.remove(id.0) {
            unit.charge(&mut self.spent);
        }
    }

    /// What each feature has cost so far.
    pub(super) fn costs(&self) -> BTreeMap<&'static str, Cost> {
        let mut costs = self.spent.clone();
        self.order.iter().filter_map(|&id| self.get(id)).for_each(|unit| unit.charge(&mut costs));
        costs
    }

    #[inline]
    pub(super) fn get(&self, id: UnitId) -> Option<&Unit> {
        self.all.get(id.0)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: UnitId) -> Option<&mut Unit> {
        self.all.get_mut(id.0)
    }

    pub(super) fn declared(&self, id: UnitId) -> Option<&Arc<Declared>> {
        self.get(id).map(|unit| &unit.declared)
    }

    /// The file that a unit comes from.
    pub(super) fn source(&self, id: UnitId) -> Option<SourceId> {
        self.get(id)?.declared.identity.source()
    }

    pub(super) fn order(&self) -> &[UnitId] {
        &self.order
    }

    #[inline]
    pub(super) fn hooks(&self) -> &Arc<Hooks> {
        &self.hooks
    }

    /// A unit that is gone counts as failed.
    #[inline]
    pub(super) fn life(&self, id: UnitId) -> Life {
        self.get(id).map_or(Life::Failed, |unit| unit.life)
    }

    /// A life never goes back.
    pub(super) fn advance(&mut self, id: UnitId, life: Life) {
        if let Some(unit) = self.get_mut(id) {
            unit.life = unit.life.max(life);
        }
    }

    /// A unit's place in the order of a fresh load. One that is leaving has none.
    #[inline]
    pub(super) fn rank(&self, id: UnitId) -> Option<u32> {
        self.get(id).filter(|unit| unit.life <= Life::Started).map(|unit| unit.rank)
    }

    /// The keeper of the file that a unit comes from. The game's own units never restart, and keep their own.
    pub(super) fn keeper_of(&mut self, id: UnitId) -> UnitId {
        self.source(id).map_or(id, |source| self.keeper(source))
    }

    /// The keeper of the pack whose code a unit runs, or else of its file.
    pub(super) fn keeper_of_code(&mut self, id: UnitId) -> UnitId {
        match self.get(id).and_then(|unit| unit.declared.identity.code()) {
            Some(pack) => self.keeper(SourceId::Feature(pack)),
            None => self.keeper_of(id),
        }
    }

    pub(super) fn keeper(&mut self, source: SourceId) -> UnitId {
        if let Some(&keeper) = self.keepers.get(&source) {
            return keeper;
        }
        let keeper = self.insert(Arc::new(Declared::new(Identity::Play(source), None)), None);
        self.advance(keeper, Life::Started);
        self.keepers.insert(source, keeper);
        keeper
    }

    /// A unit that is leaving from the start, in the place of a saved file's units or of the game.
    pub(super) fn add_stand_in(&mut self, source: Option<SourceId>) -> UnitId {
        let id = self
            .insert(Arc::new(Declared::new(source.map_or(Identity::Game(""), Identity::Play), None)), None);
        self.advance(id, Life::Leaving);
        id
    }

    /// Whether `id` is this unit, or a keeper that acts for it.
    pub(super) fn stands_for(&self, id: UnitId, unit: UnitId) -> bool {
        let keeps = |declared: &Declared| {
            let sources =
                declared.identity.source().into_iter().chain(declared.identity.code().map(SourceId::Feature));
            sources.into_iter().any(|source| self.keepers.get(&source) == Some(&id))
        };
        id == unit || self.declared(unit).is_some_and(|declared| keeps(declared))
    }

    pub(super) fn keepers(&self) -> impl Iterator<Item = UnitId> {
        self.keepers.values().copied()
    }

    /// Gives up the keepers of these files, which the caller then removes.
    pub(super) fn take_keepers(&mut self, goes: impl Fn(SourceId) -> bool) -> Vec<UnitId> {
        self.keepers.extract_if(.., |&source, _| goes(source)).map(|(_, keeper)| keeper).collect()
    }

    /// Stops calling a unit, and marks it to be taken out.
    pub(super) fn fail(&mut self, id: UnitId) {
        self.advance(id, Life::Failed);
        self.failed.push(id);
    }

    #[inline]
    pub(super) fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// What has failed since the last call, and has not gone by itself.
    pub(super) fn take_failures(&mut self) -> Vec<Identity> {
        let failed = std::mem::take(&mut self.failed).into_iter();
        failed.filter_map(|id| Some(self.declared(id)?.identity.clone())).collect()
    }
}
