//! A key, with the keys that must be held for it.

use std::fmt;
use std::str::FromStr;

use playset_core::Fault;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Device, Key};

/// What a player presses for an action: one key, or a chord of up to three, written as `LeftCtrl+K`.
///
/// ```
/// use playset_input::{Key, Shortcut};
///
/// let chord: Shortcut = "leftctrl+k".parse()?;
/// assert_eq!((chord.key(), Vec::from_iter(chord.held())), (Key::K, vec![Key::LeftCtrl]));
/// assert_eq!(Shortcut::from(Key::Space).to_string(), "Space");
/// # Ok::<(), playset_input::Fault>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "chord")]
pub struct Shortcut {
    key: Key,
    /// In order, and none after a `None`.
    held: [Option<Key>; 2],
}

impl Shortcut {
    /// `key`, while the others are held.
    ///
    /// # Errors
    /// There are over three keys, one comes twice, or one cannot be held or pressed.
    pub fn chord(held: &[Key], key: Key) -> Result<Self, Fault> {
        let mut held = held.to_vec();
        held.sort_unstable();
        let is_holdable = |key: &Key| key.is_pressable() && !matches!(key, Key::WheelUp | Key::WheelDown);
        let misfit = held.iter().find(|key| !is_holdable(key));
        let why = match misfit.or((!held.is_empty() && !key.is_pressable()).then_some(&key)) {
            Some(misfit) => format!("`{misfit}` cannot stand there in a chord"),
            None if held.len() > 2 => "a chord has at most three keys".to_owned(),
            None if held.contains(&key) || held.windows(2).any(|pair| pair[0] == pair[1]) => {
                "a chord has each key once".to_owned()
            }
            None => return Ok(Self { key, held: [held.first().copied(), held.get(1).copied()] }),
        };
        Err(Fault::new(why).help("write the keys to hold and then the key to press, as in `LeftCtrl+K`"))
    }

    /// The key that is pressed last.
    #[inline]
    pub fn key(self) -> Key {
        self.key
    }

    /// The keys that are held first.
    #[inline]
    pub fn held(self) -> impl Iterator<Item = Key> {
        self.held.into_iter().flatten()
    }

    /// The kind of device that has its key.
    pub fn device(self) -> Device {
        self.key.device()
    }

    /// Its key, if it is no chord.
    pub(crate) fn plain(self) -> Option<Key> {
        self.held[0].is_none().then_some(self.key)
    }

    /// Whether one press can give both, as a stick and one of its directions do.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let (a, b) = (self.key, other.key);
        self.held == other.held && (a == b || a.source() == b || a == b.source())
    }
}

impl From<Key> for Shortcut {
    fn from(key: Key) -> Self {
        Self { key, held: [None; 2] }
    }
}

impl FromStr for Shortcut {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let Some((held, key)) = text.rsplit_once('+').filter(|(held, _)| !held.is_empty()) else {
            return text.parse::<Key>().map(Self::from);
        };
        let held: Vec<Key> = held.splitn(4, '+').map(|key| key.trim().parse()).collect::<Result<_, _>>()?;
        Self::chord(&held, key.trim().parse()?)
    }
}

impl fmt::Display for Shortcut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Vec::from_iter(self.held().chain([self.key]).map(Key::name)).join("+"))
    }
}

impl Serialize for Shortcut {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Shortcut {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
