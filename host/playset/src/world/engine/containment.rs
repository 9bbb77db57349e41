//! Takes out what has failed, by the same commit as any other change.

use playset_catalog::SourceId;

use super::Engine;
use super::stopping::Which;
use crate::Change;
use crate::mode::Identity;
use crate::world::units::{Life, UnitId};

impl Engine<'_> {
    pub(super) fn contain(&mut self) {
        let (mut features, mut actions) = (Vec::new(), Vec::new());
        for failed in self.units.take_failures() {
            match (failed.blamed(), failed) {
                (Some(feature), _) => features.push(feature),
                (None, Identity::Action { source, index, .. }) => actions.push((source, index)),
                (None, _) => {}
            }
        }
        if features.is_empty() && actions.is_empty() {
            return;
        }
        let prepared = self.preparation(Change::Refresh).contain(&features, &actions);
        let Err(faults) = prepared.and_then(|prepared| self.commit(prepared)) else {
            return self.drop_orphaned_patches();
        };
        // The mode cannot do without it. What it added still goes, and it gets no more calls.
        for fault in faults {
            self.report(fault);
        }
        let has_failed = |&unit: &UnitId| self.units.life(unit) == Life::Failed;
        for unit in Vec::from_iter(self.units.order().iter().copied().filter(has_failed)) {
            let keeper = self.units.keeper_of(unit);
            self.undo_all(unit, Which::All);
            self.undo_all(keeper, Which::All);
        }
    }

    /// Taking a patch back restarts its target, which may be refused, so that is a change of its own. A
    /// client keeps the patches that its server has.
    fn drop_orphaned_patches(&mut self) {
        let mut edits = self.mode.features.iter().flat_map(|feature| feature.planned.edits());
        let is_gone = |source| matches!(source, SourceId::Feature(name) if self.mode.feature(name).is_none());
        if self.config().role.has_authority() && edits.any(|edit| is_gone(edit.source)) {
            self.requests.push(Change::ReloadTogether { features: Vec::new(), fresh: false });
        }
    }
}
