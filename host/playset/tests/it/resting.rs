//! Triggers and modifiers of packs that say when they need no calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use playset::sdk::{Kinds, Modifier, Sample, Trigger, TriggerState, Vec3};
use playset::{Host, Key};

use crate::rig::*;

static CALLS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

/// Stays busy for three ticks after a release. It says so only if it counts in place 0.
#[derive(serde::Deserialize)]
struct Echo {
    place: usize,
    #[serde(default)]
    left: u32,
}

impl Trigger for Echo {
    fn update(&mut self, sample: Sample) -> TriggerState {
        CALLS[self.place].fetch_add(1, Ordering::Relaxed);
        self.left = if sample.actuated { 3 } else { self.left.saturating_sub(1) };
        if self.left > 0 { TriggerState::Triggered } else { TriggerState::None }
    }

    fn is_at_rest(&self) -> bool {
        self.place == 0 && self.left == 0
    }
}

impl Modifier for Echo {
    fn modify(&mut self, value: Vec3, _: f64) -> Vec3 {
        CALLS[self.place].fetch_add(1, Ordering::Relaxed);
        value
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}

#[test]
fn a_kind_at_rest_is_not_called_until_its_key_moves_and_any_other_is_on_every_tick() {
    let kinds = pack!(
        "kinds",
        "provides = { triggers = ['echo'], modifiers = ['echo'] }",
        |registrar| Ok(()),
        fn kinds(kinds: &mut Kinds) {
            kinds.trigger::<Echo>("echo").modifier::<Echo>("echo");
        }
    );
    let stages = "'P', modifiers = [{ type = 'echo', place = 2 }], \
        triggers = [{ type = 'echo', place = 0 }, { type = 'echo', place = 1 }] }";
    let keys = keys("foot", "Poke", "P", "Pawn").replace("'P' }", stages);
    let mut rig =
        Rig::new(Host::builder().link(kinds), &format!("pawn = 'Pawn'\nfeatures = ['kinds']\n{keys}"));
    let calls_in = |rig: &mut Rig, ticks| {
        rig.tick(ticks);
        CALLS.each_ref().map(|calls| calls.swap(0, Ordering::Relaxed))
    };
    calls_in(&mut rig, 1);
    assert_eq!(calls_in(&mut rig, 10), [0, 10, 0]);
    rig.press(Key::P);
    assert_eq!(calls_in(&mut rig, 2), [2, 2, 2]);
    rig.release(Key::P);
    assert_eq!(calls_in(&mut rig, 10), [3, 10, 0]);
}
