//! What one player has chosen in place of the defaults.

mod file;

use std::collections::{BTreeMap, BTreeSet};

use playset_core::{Name, Value};

pub use self::file::BindingsFile;
use crate::{Key, MappingDefinition, Shortcut};

/// A context, an action, and the key that the context gives the action.
pub(crate) type MappingId = (Name, Name, Key);

/// The most keys that can stand for one default.
pub(crate) const MOST_KEYS: usize = 4;

/// One key in place of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The context of the mapping.
    pub context: Name,
    /// The action of the mapping.
    pub action: Name,
    /// The key that the context gives it.
    pub default: Key,
    /// The key that the player chose.
    pub key: Key,
}

/// One player's profile: their keys, the actions that they toggle, and their options. It needs no definitions,
/// so it outlasts a pack's absence. A menu changes it with a [`ProfileEdit`](crate::ProfileEdit).
///
/// ```
/// use playset_input::{Bindings, Key};
///
/// let (on_foot, jump) = ("on_foot".into(), "Jump".into());
/// let mut bindings = Bindings::default();
/// bindings.set(on_foot, jump, Key::Space, Key::J);
/// assert_eq!(bindings.key(on_foot, jump, Key::Space), Key::J);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "profile")]
pub struct Bindings {
    /// What stands for each default that is not left as it is. An empty list unbinds it.
    pub(crate) keys: BTreeMap<MappingId, Vec<Shortcut>>,
    pub(crate) toggles: BTreeSet<Name>,
    pub(crate) options: BTreeMap<Name, Value>,
}

impl Bindings {
    /// Makes the mappings of `action` to `default` in `context` listen to `key`.
    pub fn set(&mut self, context: Name, action: Name, default: Key, key: Key) {
        self.set_keys((context, action, default), vec![key.into()]);
    }

    /// Goes back to the default key, and says whether another was set.
    pub fn clear(&mut self, context: Name, action: Name, default: Key) -> bool {
        self.keys.remove(&(context, action, default)).is_some()
    }

    /// The key that stands for `default`: the player's first, or else `default` itself.
    pub fn key(&self, context: Name, action: Name, default: Key) -> Key {
        let first = self.keys.get(&(context, action, default)).and_then(|keys| keys.first());
        first.map_or(default, |keys| keys.key())
    }

    /// Whether everything is as by default.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.toggles.is_empty() && self.options.is_empty()
    }

    /// Every default that the player has another key for, with the first such key, by context and action.
    pub fn iter(&self) -> impl Iterator<Item = Binding> {
        self.keys.iter().filter_map(|(&(context, action, default), keys)| {
            Some(Binding { context, action, default, key: keys.first()?.key() })
        })
    }

    /// The actions that it says something about, each at least once.
    #[doc(hidden)]
    pub fn actions(&self) -> impl Iterator<Item = Name> {
        self.keys.keys().map(|&(_, action, _)| action).chain(self.toggles.iter().copied())
    }

    /// Gives back their defaults to an action's mappings that have this key, now or by default.
    #[doc(hidden)]
    pub fn clear_key(&mut self, action: Name, key: Shortcut) {
        self.keys.retain(|&(_, own, default), keys| {
            own != action || !(keys.contains(&key) || key == default.into())
        });
    }

    pub(crate) fn set_keys(&mut self, id: MappingId, keys: Vec<Shortcut>) {
        if keys == [id.2.into()] {
            self.keys.remove(&id);
        } else {
            self.keys.insert(id, keys);
        }
    }

    /// The keys that a mapping of this context listens to.
    pub(crate) fn keys_of(&self, context: Name, mapping: &MappingDefinition) -> Vec<Shortcut> {
        let own = self.keys.get(&(context, mapping.action, mapping.key())).filter(|_| mapping.rebindable);
        own.cloned().unwrap_or_else(|| vec![mapping.keys])
    }
}
