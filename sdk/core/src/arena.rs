//! A list whose places are reused, and whose keys are not.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// Names one value of an [`Arena`], and never another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// A small number that no other living value has.
    pub index: u32,
    /// How many values have had that index before.
    pub generation: u32,
}

impl Key {
    /// The key of an arena's first value.
    pub const FIRST: Self = Self { index: 0, generation: 0 };

    /// The key as a number, which is never 0.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation.wrapping_add(1) as u64) << 32 | self.index as u64
    }

    /// The key for this number. One that was made up names nothing, or else some living value.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: ((bits >> 32) as u32).wrapping_sub(1) }
    }
}

/// Values under generational keys. The same insertions and removals always give the same keys.
#[derive(Debug)]
pub struct Arena<T> {
    places: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { places: Vec::new(), free: Vec::new() }
    }
}

impl<T> Arena<T> {
    /// Adds a value.
    #[inline]
    pub fn insert(&mut self, value: T) -> Key {
        let index = self.free.pop().unwrap_or_else(|| {
            self.places.push((0, None));
            // So that removing never allocates.
            self.free.reserve(self.places.len());
            (self.places.len() - 1) as u32
        });
        let place = &mut self.places[index as usize];
        place.1 = Some(value);
        Key { index, generation: place.0 }
    }

    /// Takes a value out, if it is still there.
    #[inline]
    pub fn remove(&mut self, key: Key) -> Option<T> {
        let place = self.places.get_mut(key.index as usize).filter(|place| place.0 == key.generation)?;
        let value = place.1.take()?;
        place.0 += 1;
        // A place that has used up its generations is retired.
        if place.0 < u32::MAX {
            self.free.push(key.index);
        }
        Some(value)
    }

    /// The value of a key, if it is still there.
    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.places.get(key.index as usize).filter(|place| place.0 == key.generation)?.1.as_ref()
    }

    /// The same, to change.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.places.get_mut(key.index as usize).filter(|place| place.0 == key.generation)?.1.as_mut()
    }

    /// The value that has this index now.
    #[inline]
    pub fn at(&self, index: usize) -> Option<(Key, &T)> {
        let (generation, value) = self.places.get(index)?;
        Some((Key { index: index as u32, generation: *generation }, value.as_ref()?))
    }

    /// The same, to change.
    #[inline]
    pub fn at_mut(&mut self, index: usize) -> Option<&mut T> {
        self.places.get_mut(index)?.1.as_mut()
    }

    /// One more than the highest index that has been in use.
    #[inline]
    pub fn end(&self) -> usize {
        self.places.len()
    }

    /// Every value, by index.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Key, &T)> {
        (0..self.end()).filter_map(|index| self.at(index))
    }
}

/// An [`Arena`] without its values: all that decides which keys it has given out, and will.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Places {
    generations: Vec<u32>,
    free: Vec<u32>,
}

impl Places {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.generations.len()
    }

    /// Keeps the places of these keys for [`Arena::put_back`], and frees all others. It fails unless each key
    /// has a place of its own.
    #[must_use]
    pub fn keep_only(&mut self, keys: impl IntoIterator<Item = Key>) -> bool {
        let mut is_known = vec![false; self.count()];
        let mut note =
            |index: u32| is_known.get_mut(index as usize).is_some_and(|it| !std::mem::replace(it, true));
        let can_be_used = |index: u32| self.generations.get(index as usize).filter(|&&it| it < u32::MAX);
        if !self.free.iter().all(|&index| note(index) && can_be_used(index).is_some())
            || !keys.into_iter().all(|key| note(key.index) && can_be_used(key.index) == Some(&key.generation))
        {
            return false;
        }
        for ((index, generation), _) in (0..).zip(&mut self.generations).zip(is_known).filter(|it| !it.1) {
            *generation = generation.saturating_add(1);
            if *generation < u32::MAX {
                self.free.push(index);
            }
        }
        true
    }
}

/// # Saving
impl<T> Arena<T> {
    /// Its places.
    pub fn places(&self) -> Places {
        Places { generations: self.places.iter().map(|place| place.0).collect(), free: self.free.clone() }
    }

    /// An empty arena. The places must have passed [`Places::keep_only`].
    pub fn with_places(Places { generations, mut free }: Places) -> Self {
        free.reserve(generations.len());
        Self { places: generations.into_iter().map(|generation| (generation, None)).collect(), free }
    }

    /// Adds a value under a key whose place has been kept.
    pub fn put_back(&mut self, key: Key, value: T) {
        self.places[key.index as usize].1 = Some(value);
    }
}

/// For keys that the arena's owner keeps alive. One from outside goes through [`Arena::get`].
impl<T> Index<Key> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Key) -> &T {
        self.get(key).expect("a key is dropped with its value")
    }
}

impl<T> IndexMut<Key> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut T {
        self.get_mut(key).expect("a key is dropped with its value")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_reused_and_a_key_is_not() {
        let mut arena = Arena::default();
        let old = arena.insert('a');
        assert_eq!((old, arena.remove(old), arena.remove(old)), (Key::FIRST, Some('a'), None));
        let new = arena.insert('b');
        assert_eq!((new.index, arena.get(old), arena.get(new)), (old.index, None, Some(&'b')));
        assert_eq!(Key::from_bits(new.to_bits()), new);
        assert!(old.to_bits() != 0 && arena.get(Key::from_bits(0)).is_none());
    }

    #[test]
    fn a_restored_arena_keeps_the_keys_that_it_is_told_to_and_never_repeats_another() {
        let mut arena = Arena::default();
        let [gone, kept, dropped] = ['a', 'b', 'c'].map(|value| arena.insert(value));
        arena.remove(gone);
        assert!(!arena.places().keep_only([gone]) && !arena.places().keep_only([kept, kept]));
        let mut places = arena.places();
        assert!(places.keep_only([kept]));
        let mut arena = Arena::with_places(places);
        let new = ['d', 'e', 'f'].map(|value| arena.insert(value));
        arena.put_back(kept, 'b');
        assert!(![gone, kept, dropped].iter().any(|key| new.contains(key)));
        assert_eq!((arena.get(kept), arena.iter().count()), (Some(&'b'), 4));
    }
}
