//! Who listens to what.

use playset_abi::code::hook;
use playset_abilities::AbilitySystem;
use playset_core::Name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::UnitId;
use crate::mode::Mode;

/// One callback of one unit.
#[derive(Clone, Copy)]
pub(in crate::world) struct Target {
    pub(in crate::world) unit: UnitId,
    pub(in crate::world) callback: u32,
}

/// The hooks of a mode, each list in activation order, but for those that may stop something. A commit replaces it whole.
#[derive(Default)]
pub(in crate::world) struct Hooks {
    pub(in crate::world) extensions: Vec<(Name, Target)>,
    pub(in crate::world) events: Vec<(Name, Target)>,
    pub(in crate::world) abilities: Vec<(Name, Target)>,
    pub(in crate::world) effects: Vec<(Name, Target)>,
    pub(in crate::world) before_effects: Vec<(Name, Target)>,
    pub(in crate::world) ticks: Vec<Target>,
    pub(in crate::world) commits: Vec<Target>,
    pub(in crate::world) hears_input: bool,
    named: FxHashMap<(u32, Name), SmallVec<[Target; 1]>>,
}

impl Hooks {
    pub(super) fn new(ids: &[UnitId], mode: &Mode) -> Self {
        let (mut hooks, mut judges) = (Self::default(), Vec::new());
        for ((&unit, declared), &rank) in ids.iter().zip(&mode.units).zip(&mode.ranks) {
            let owner = declared.identity.name();
            for declared in &declared.hooks {
                let target = Target { unit, callback: declared.callback };
                hooks.hears_input |= declared.kind == hook::INPUT;
                match declared.kind {
                    hook::EXTENSION => hooks.extensions.push((declared.name, target)),
                    hook::GAMEPLAY_EVENT => hooks.events.push((declared.name, target)),
                    hook::ANY_ABILITY_EVENT => hooks.abilities.push((declared.name, target)),
                    hook::EFFECT_EVENT => hooks.effects.push((declared.name, target)),
                    hook::BEFORE_CHANGE | hook::BEFORE_EFFECT => {
                        judges.push(((declared.number as i32, owner, rank), declared, target));
                    }
                    hook::TICK => hooks.ticks.push(target),
                    hook::COMMITTED => hooks.commits.push(target),
                    kind => hooks.named.entry((kind, declared.name)).or_default().push(target),
                }
            }
        }
        judges.sort_by_key(|judge| judge.0);
        for (_, declared, target) in judges {
            match declared.kind {
                hook::BEFORE_EFFECT => hooks.before_effects.push((declared.name, target)),
                kind => hooks.named.entry((kind, declared.name)).or_default().push(target),
            }
        }
        hooks
    }

    /// Tells the ability system what has to wait for these hooks.
    pub(in crate::world) fn tell(&self, abilities: &mut AbilitySystem) {
        let attributes = self.named.keys().filter(|key| key.0 == hook::BEFORE_CHANGE).map(|key| key.1);
        abilities.set_hooks(attributes.collect(), self.before_effects.iter().map(|it| it.0).collect());
    }

    #[inline]
    pub(in crate::world) fn all(&self, kind: u32, name: Name) -> &[Target] {
        self.named.get(&(kind, name)).map_or(&[], |targets| targets)
    }

    #[inline]
    pub(in crate::world) fn one(&self, kind: u32, name: Name) -> Option<Target> {
        self.all(kind, name).first().copied()
    }
}
