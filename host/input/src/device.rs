//! What one player's keyboard, mouse and gamepad are doing.

use playset_core::Vec3;
use serde::{Deserialize, Serialize};

use crate::Key;
use crate::schema::ACTUATION;
use crate::vector::{DOWN, ZERO, tidy};

/// Something that a device did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DeviceEvent {
    /// The key went down. Repeats do nothing. An axis goes to (1, 0).
    Press(Key),
    /// The key came up. An axis goes to zero.
    Release(Key),
    /// An axis has this value until the next one, or a [relative](Key::is_relative) one moved this far.
    /// What is not finite counts as zero.
    Axis(Key, [f32; 2]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KeySet([u64; 2]);

const _: () = assert!(Key::ALL.len() <= KeySet::CAPACITY);

impl KeySet {
    pub const CAPACITY: usize = 128;

    #[inline]
    fn place(key: Key) -> (usize, u64) {
        (key as usize / 64, 1 << (key as usize % 64))
    }

    #[inline]
    pub fn contains(&self, key: Key) -> bool {
        let (word, bit) = Self::place(key);
        self.0[word] & bit != 0
    }

    #[inline]
    pub fn insert(&mut self, key: Key) {
        let (word, bit) = Self::place(key);
        self.0[word] |= bit;
    }

    #[inline]
    pub fn remove(&mut self, key: Key) {
        let (word, bit) = Self::place(key);
        self.0[word] &= !bit;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    /// The union of the entries that `table` has for these keys.
    #[inline]
    pub fn gather(&self, table: &[u64; Self::CAPACITY]) -> u64 {
        let mut union = 0;
        for (base, mut word) in [(0, self.0[0]), (64, self.0[1])] {
            while word != 0 {
                union |= table[base + word.trailing_zeros() as usize];
                word &= word - 1;
            }
        }
        union
    }
}

const FIRST_AXIS: usize = Key::LeftTrigger as usize;

#[derive(Debug, Default)]
pub(crate) struct Devices {
    /// The keys that are down now, and the absolute axes that are off centre.
    held: KeySet,
    /// What the next tick sees: `held`, and what came and went since the last tick.
    live: KeySet,
    /// Meaningful only for the keys in `live`.
    axes: [[f32; 2]; Key::ALL.len() - FIRST_AXIS],
    /// The keys that were pressed since the last tick, which a release must not hide from the next.
    pressed: KeySet,
    /// At least the keys whose value on the next tick differs from that on the last.
    moved: KeySet,
}

impl Devices {
    #[inline]
    pub fn live(&self) -> &KeySet {
        &self.live
    }

    #[inline]
    pub fn moved(&self) -> &KeySet {
        &self.moved
    }

    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.live.is_empty() && self.moved.is_empty()
    }

    pub fn release_all(&mut self) {
        *self = Self {
            moved: KeySet([0, 1].map(|word| self.moved.0[word] | self.live.0[word])),
            ..Self::default()
        };
    }

    #[inline]
    pub fn value(&self, key: Key) -> Vec3 {
        if !self.live.contains(key) {
            ZERO
        } else if key.is_axis() {
            let [x, y] = self.axes[key as usize - FIRST_AXIS];
            [x, y, 0.0]
        } else {
            DOWN
        }
    }

    /// Applies the event, and tells `struck` each key that left its rest.
    #[inline]
    pub fn feed(&mut self, event: DeviceEvent, mut struck: impl FnMut(Key)) {
        match event {
            DeviceEvent::Press(key) if key.is_axis() => {
                self.pressed.insert(key);
                self.move_axis(key, [1.0, 0.0], &mut struck);
            }
            DeviceEvent::Press(key) => self.press(key, &mut struck),
            DeviceEvent::Release(key) => self.release(key),
            DeviceEvent::Axis(key, value) => self.move_axis(key, value.map(tidy), &mut struck),
        }
    }

    #[inline]
    fn press(&mut self, key: Key, struck: &mut impl FnMut(Key)) {
        if !self.held.contains(key) {
            self.held.insert(key);
            self.live.insert(key);
            self.pressed.insert(key);
            self.moved.insert(key);
            struck(key);
        }
    }

    #[inline]
    fn release(&mut self, key: Key) {
        self.held.remove(key);
        self.moved.insert(key);
        if !self.pressed.contains(key) && !key.is_relative() {
            self.live.remove(key);
        }
    }

    fn move_axis(&mut self, key: Key, [x, y]: [f32; 2], struck: &mut impl FnMut(Key)) {
        if [x, y] == [0.0; 2] || (!key.is_axis() && x.hypot(y) < ACTUATION) {
            return self.release(key);
        }
        if !key.is_axis() {
            return self.press(key, struck);
        }
        if !self.held.contains(key) {
            struck(key);
        }
        self.axes[key as usize - FIRST_AXIS] = if key.is_relative() {
            let [sum_x, sum_y, _] = self.value(key);
            [tidy(sum_x + x), tidy(sum_y + y)]
        } else {
            self.held.insert(key);
            [x, y]
        };
        self.live.insert(key);
        self.moved.insert(key);
        if key == Key::MouseWheel && x != 0.0 {
            let notch = if x > 0.0 { Key::WheelUp } else { Key::WheelDown };
            self.press(notch, struck);
            self.release(notch);
        }
    }

    #[inline]
    pub fn end_tick(&mut self) {
        if self.moved.is_empty() {
            return;
        }
        self.moved = KeySet([0, 1].map(|word| self.live.0[word] ^ self.held.0[word]));
        self.live = self.held;
        self.pressed = KeySet::default();
    }
}
