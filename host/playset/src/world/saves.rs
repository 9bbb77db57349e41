//! What a world keeps of the saves that it has loaded.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use playset_catalog::SourceId;
use playset_core::{Actor, Name, Player, Vec3};
use playset_input::InputState;
use rustc_hash::{FxHashMap, FxHashSet};
use semver::Version;

use super::units::UnitId;
use crate::save::{SavedGrant, Section, Things, Who};

#[derive(Default)]
pub(super) struct Saves {
    /// What has no home in this mode. It goes into every later save, and is put back when its home comes.
    pub(super) carried: Things,
    /// The packs that a save had enabled by name, and that cannot be had.
    pub(super) missing: BTreeMap<Name, Version>,
    /// What the world has said that it has no home for.
    pub(super) reported: BTreeSet<String>,
    /// That of an engine's plugin.
    pub(super) plugin_section: Option<Section>,
    pub(super) returning: Option<Box<Returning>>,
}

/// Saved things that are being put back, until the end of that change.
#[derive(Default)]
pub(super) struct Returning {
    pub(super) units: FxHashMap<Who, UnitId>,
    /// For each file, the unit that holds what it had granted, until today's grants take that over.
    pub(super) stand_ins: BTreeMap<Option<SourceId>, UnitId>,
    /// The actors that a unit is expected to spawn again, each with that unit, which cannot see it until then.
    pub(super) awaited: FxHashMap<Actor, UnitId>,
    /// The same by unit, class and turn, oldest first.
    pub(super) turns: FxHashMap<(UnitId, Name, u32), VecDeque<Actor>>,
    /// The actors that have a stand-in.
    pub(super) actors: Vec<Actor>,
    pub(super) places: Vec<(Actor, [Vec3; 2])>,
    pub(super) inputs: Vec<(Player, InputState)>,
    pub(super) presses: Vec<(Actor, Vec<(Name, bool)>)>,
    /// The values that play had written, which go if nobody adds their component.
    pub(super) written: Vec<(Actor, SavedGrant)>,
    /// The players that keep the pawn which they had, whatever class is due.
    pub(super) with_pawn: FxHashSet<Player>,
    /// By unit and place among its own, how many ticks ago each repeating timer began.
    pub(super) timers: FxHashMap<(UnitId, u32), u64>,
    pub(super) streams: Vec<(UnitId, Name, u64)>,
    /// What has no home, in words.
    pub(super) homeless: BTreeSet<String>,
}

impl Saves {
    /// Whether this unit has yet to spawn this actor again.
    #[inline]
    pub(super) fn hides(&self, actor: Actor, unit: UnitId) -> bool {
        self.returning.as_ref().is_some_and(|returning| returning.awaited.get(&actor) == Some(&unit))
    }

    /// For how many ticks a repeating timer that starts now has run already.
    pub(super) fn timer_ran(&self, unit: UnitId, place: u32) -> u64 {
        self.returning
            .as_ref()
            .and_then(|returning| returning.timers.get(&(unit, place)))
            .copied()
            .unwrap_or(0)
    }
}
