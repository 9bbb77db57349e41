//! What one player's keyboard, mouse and gamepad are doing.

use playset_core::Vec3;
use serde::{Deserialize, Serialize};

use crate::schema::ACTUATION;
use crate::vector::{DOWN, ZERO, tidy};
use crate::{Device, Key};

/// How far a stick may drift before one of its directions has a value.
const DRIFT: f32 = 0.2;
/// The most notches that wait for their tick, so that a wheel which spins freely does not play on for long.
const MOST_NOTCHES: f32 = 120.0;
const NOTCHES: [Key; 2] = [Key::WheelUp, Key::WheelDown];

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

/// It never holds the direction of a stick, but its [source](Key::source).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KeySet([u64; 2]);

const SOURCES: usize = Key::LeftStickUp as usize;
const _: () = assert!(SOURCES <= KeySet::CAPACITY);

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
    axes: [[f32; 2]; SOURCES - FIRST_AXIS],
    /// The keys that were pressed since the last tick, which a release must not hide from the next.
    pressed: KeySet,
    /// At least the keys whose value on the next tick differs from that on the last.
    moved: KeySet,
    /// The presses of each of [`NOTCHES`] that wait for a tick.
    owed: [u8; 2],
    /// How much of a notch the last press was ahead of a wheel that turns smoothly, with the sign of its turn.
    lead: f32,
    /// The key that was last pressed or pushed.
    last: Option<Key>,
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
            last: self.last,
            ..Self::default()
        };
    }

    pub fn last_device(&self) -> Device {
        self.last.map(Key::device).unwrap_or_default()
    }

    /// The events that would bring other devices to where these are.
    pub fn held(&self) -> impl Iterator<Item = DeviceEvent> {
        Key::ALL[..SOURCES].iter().filter(|&&key| self.held.contains(key)).map(|&key| match self.value(key) {
            [x, y, _] if key.is_axis() => DeviceEvent::Axis(key, [x, y]),
            _ => DeviceEvent::Press(key),
        })
    }

    /// Like [`value`](Self::value), for a key that may be the direction of a stick.
    pub fn value_of_any(&self, key: Key) -> Vec3 {
        let Some((stick, to)) = key.direction() else { return self.value(key) };
        let [x, y, _] = self.value(stick);
        [tidy(((x * to[0] + y * to[1] - DRIFT) / (1.0 - DRIFT)).clamp(0.0, 1.0)), 0.0, 0.0]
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
                self.pressed.insert(key.source());
                self.move_axis(key, [1.0, 0.0], &mut struck);
            }
            DeviceEvent::Press(key) => self.press(key, &mut struck),
            DeviceEvent::Release(key) => self.release(key.source()),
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
            self.last = Some(key);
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
        let (key, [x, y]) = key.direction().map_or((key, [x, y]), |(stick, to)| (stick, to.map(|to| to * x)));
        if [x, y] == [0.0; 2] || (!key.is_axis() && libm::hypotf(x, y) < ACTUATION) {
            return self.release(key);
        }
        if !key.is_axis() {
            return self.press(key, struck);
        }
        if !self.held.contains(key) {
            struck(key);
        }
        if key != Key::Pointer && x * x + y * y >= ACTUATION * ACTUATION {
            self.last = Some(key);
        }
        self.axes[key as usize - FIRST_AXIS] = if key == Key::MenuRow {
            [x, y]
        } else if key.is_relative() {
            let [sum_x, sum_y, _] = self.value(key);
            [tidy(sum_x + x), tidy(sum_y + y)]
        } else {
            self.held.insert(key);
            [x, y]
        };
        self.live.insert(key);
        self.moved.insert(key);
        if key == Key::MouseWheel && x != 0.0 {
            self.turn_wheel(x);
            self.tap_notches(struck);
        }
    }

    /// A notch counts as it begins, so the least turn of a smooth wheel is a press, and a whole notch only one.
    fn turn_wheel(&mut self, by: f32) {
        let beyond = by.abs() - (self.lead * by.signum()).max(0.0);
        let presses = (beyond - 1e-3).ceil().max(0.0);
        self.lead = (presses - beyond).max(0.0) * by.signum();
        let owed = &mut self.owed[usize::from(by < 0.0)];
        *owed = (f32::from(*owed) + presses).min(MOST_NOTCHES) as u8;
    }

    /// Between two presses of a key there is a tick on which it is up.
    #[inline(never)]
    fn tap_notches(&mut self, struck: &mut impl FnMut(Key)) {
        for (index, key) in NOTCHES.into_iter().enumerate() {
            if self.owed[index] > 0 && !self.live.contains(key) && !self.moved.contains(key) {
                self.owed[index] -= 1;
                self.press(key, struck);
                self.release(key);
            }
        }
    }

    #[inline]
    pub fn end_tick(&mut self, mut struck: impl FnMut(Key)) {
        if self.moved.is_empty() {
            return;
        }
        self.moved = KeySet([0, 1].map(|word| self.live.0[word] ^ self.held.0[word]));
        self.live = self.held;
        self.pressed = KeySet::default();
        if self.owed != [0; 2] {
            self.tap_notches(&mut struck);
        }
    }
}
