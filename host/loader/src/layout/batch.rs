//! Checks several layouts in one run of abi_stable's checker.
//!
//! The tables share most of their types, and a run remembers which it has seen. A run for each table is the
//! largest cost of a load. The only way into a run in progress is a type's "extra checks", so an empty type
//! carries the list in.
#![allow(unsafe_code)]
// The `StableAbi` derive puts its impls in anonymous constants.
#![allow(non_local_definitions)]

use std::cell::Cell;
use std::fmt;

use abi_stable::StableAbi;
use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::abi_stability::extra_checks::{ExtraChecks, ExtraChecksError, TypeCheckerMut};
use abi_stable::std_types::{RCowSlice, RResult};
use abi_stable::type_layout::TypeLayout;

/// The pack's layout, then the host's.
pub(super) type Pair = (&'static TypeLayout, &'static TypeLayout);

thread_local!(static PAIRS: Cell<Vec<Pair>> = const { Cell::new(Vec::new()) });

pub(super) fn all_fit(pairs: Vec<Pair>) -> bool {
    PAIRS.set(pairs);
    let passed = check_layout_compatibility(Carrier::LAYOUT, Carrier::LAYOUT).is_ok();
    let ran = PAIRS.take().is_empty();
    passed && ran
}

#[derive(StableAbi)]
#[repr(C)]
#[sabi(extra_checks = CheckPairs)]
struct Carrier;

#[derive(Clone, Debug, StableAbi)]
#[repr(C)]
struct CheckPairs;

impl fmt::Display for CheckPairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pack's tables")
    }
}

// SAFETY: `type_layout` gives this type's own layout. The trait also asks that equal arguments give equal
// answers, which holds only within a run. That is enough for the pinned version: it calls this once in a run,
// and between runs keeps only what `combine` gives, which here is nothing. The test below depends on that.
unsafe impl ExtraChecks for CheckPairs {
    fn type_layout(&self) -> &'static TypeLayout {
        Self::LAYOUT
    }

    fn check_compatibility(
        &self,
        _: &'static TypeLayout,
        _: &'static TypeLayout,
        mut checker: TypeCheckerMut<'_>,
    ) -> RResult<(), ExtraChecksError> {
        let mut pairs = PAIRS.take().into_iter();
        pairs.try_for_each(|(pack, host)| checker.check_compatibility(pack, host).into_result()).into()
    }

    fn nested_type_layouts(&self) -> RCowSlice<'_, &'static TypeLayout> {
        RCowSlice::from_slice(&[])
    }
}

#[cfg(test)]
mod tests {
    use playset_abi::capability::REQUIREMENTS;

    use super::*;

    #[test]
    fn a_batch_fits_only_if_every_pair_does() {
        let pairs: Vec<Pair> = REQUIREMENTS.iter().map(|table| (table.layout, table.layout)).collect();
        assert!(all_fit(pairs.clone()));
        for index in 0..pairs.len() {
            let mut mixed = pairs.clone();
            mixed[index].0 = pairs[(index + 1) % pairs.len()].0;
            assert!(!all_fit(mixed), "table {index}");
        }
    }
}
