//! Which features depend on which, directly or not.

use playset_core::Name;
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub(crate) struct Reach {
    positions: FxHashMap<Name, usize>,
    names: Vec<Name>,
    /// For each feature, a bit for itself and for each that it reaches.
    bits: Vec<Vec<u64>>,
}

impl Reach {
    /// Takes each feature with its direct dependencies, in activation order. A dependency that comes later
    /// does not count.
    pub fn new<D: IntoIterator<Item = Name>>(features: impl IntoIterator<Item = (Name, D)>) -> Self {
        let mut reach = Self::default();
        for (at, (name, dependencies)) in features.into_iter().enumerate() {
            let mut bits = vec![0; at / 64 + 1];
            bits[at / 64] = 1 << (at % 64);
            for other in dependencies.into_iter().filter_map(|name| reach.positions.get(&name)) {
                for (own, theirs) in bits.iter_mut().zip(&reach.bits[*other]) {
                    *own |= theirs;
                }
            }
            reach.positions.insert(name, at);
            reach.names.push(name);
            reach.bits.push(bits);
        }
        reach
    }

    /// Whether `from` is `to`, or depends on it.
    pub fn leads(&self, from: Name, to: Name) -> bool {
        let Some((&from, &to)) = self.positions.get(&from).zip(self.positions.get(&to)) else { return false };
        self.bits[from].get(to / 64).is_some_and(|word| word >> (to % 64) & 1 == 1)
    }

    /// All that a feature depends on.
    pub fn dependencies(&self, of: Name) -> impl Iterator<Item = Name> {
        let words = self.positions.get(&of).into_iter().flat_map(|&at| self.bits[at].iter().enumerate());
        let positions = words.filter(|(_, word)| **word != 0).flat_map(|(at, word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at * 64 + bit)
        });
        positions.map(|at| self.names[at]).filter(move |name| *name != of)
    }
}
