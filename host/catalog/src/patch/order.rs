//! The order in which the patches of one pack are applied.

use std::collections::BTreeSet;
use std::path::Path;

use playset_core::{Name, Value};
use rustc_hash::FxHashMap;

use super::written::Patch;
use crate::reach::Reach;
use crate::source::SourceId;

/// A patch, with what it takes from the file that has it.
#[derive(Clone, Copy)]
pub(crate) struct Applying<'a> {
    pub patch: &'a Patch,
    pub by: SourceId,
    /// What `"$settings.x"` stands for in its values. A mode has none.
    pub settings: Option<&'a Value>,
    /// The folder that holds its `assets/`. For a mode, and a pack with no folder, that is the game's.
    pub folder: Option<&'a Path>,
}

impl Applying<'_> {
    /// The feature that has it, unless a mode does.
    pub fn pack(&self) -> Option<Name> {
        matches!(self.by, SourceId::Feature(_)).then(|| self.by.name())
    }
}

/// Packs' patches go first, then the sets', then the experience's; each of these by priority. Packs of one
/// priority go dependencies first, and otherwise by name. All else stays in the order that it has.
pub(crate) fn order(patches: &mut [Applying<'_>], reach: &Reach) {
    let turn = |it: &Applying<'_>| {
        let stage = match it.by {
            SourceId::Feature(_) => 0,
            SourceId::Set(_) => 1,
            SourceId::Experience(_) => 2,
        };
        (stage, it.patch.priority)
    };
    patches.sort_by_key(turn);
    for peers in patches.chunk_by_mut(|a, b| turn(a) == turn(b)) {
        let ranks = rank(peers.iter().filter_map(Applying::pack).collect(), reach);
        peers.sort_by_key(|it| ranks.get(&it.pack()?));
    }
}

/// Again and again, the alphabetically first of the packs that depends on none that is left.
fn rank(packs: BTreeSet<Name>, reach: &Reach) -> FxHashMap<Name, usize> {
    let mut waits: FxHashMap<Name, usize> = packs.iter().map(|&pack| (pack, 0)).collect();
    let mut dependants = FxHashMap::<Name, Vec<Name>>::default();
    for &pack in &packs {
        let earlier = Vec::from_iter(reach.dependencies(pack).filter(|other| waits.contains_key(other)));
        waits.insert(pack, earlier.len());
        for other in earlier {
            dependants.entry(other).or_default().push(pack);
        }
    }
    let mut ready: BTreeSet<Name> = packs.into_iter().filter(|pack| waits[pack] == 0).collect();
    let mut ranks = FxHashMap::default();
    while let Some(pack) = ready.pop_first() {
        ranks.insert(pack, ranks.len());
        for dependant in dependants.remove(&pack).into_iter().flatten() {
            let left = waits.entry(dependant).or_default();
            *left -= 1;
            if *left == 0 {
                ready.insert(dependant);
            }
        }
    }
    ranks
}
