//! What is printed on a player's keys.

use std::collections::BTreeMap;

use crate::{Key, Shortcut};

/// The names of keys as a player knows them. A [`Key`] is a place on the keyboard, named after the US layout,
/// and on a German one [`Key::Y`] says Z.
///
/// ```
/// use playset_input::{Key, KeyboardLayout};
///
/// let mut layout = KeyboardLayout::default();
/// layout.learn(Key::Semicolon, 'ö');
/// assert_eq!([Key::Semicolon, Key::MouseLeft].map(|key| layout.name(key)), ["Ö", "LMB"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyboardLayout(BTreeMap<Key, char>);

impl KeyboardLayout {
    /// Notes what a key types with no other key held. Only letter and punctuation keys change their names, and
    /// only to Latin ones: keyboards of other scripts have the US letters printed on them too.
    pub fn learn(&mut self, key: Key, typed: char) {
        if !matches!(key, key if key <= Key::Z || (Key::Backquote..=Key::Slash).contains(&key)) {
            return;
        }
        let mut upper = typed.to_uppercase();
        // The capitals of ß and µ are not what their keys say.
        let capital = upper.next().filter(|&capital| upper.next().is_none() && is_latin(capital));
        if is_latin(typed) {
            self.0.insert(key, capital.unwrap_or(typed));
        } else {
            self.0.remove(&key);
        }
    }

    /// What to call a key or a chord in a prompt.
    pub fn name(&self, keys: impl Into<Shortcut>) -> String {
        let keys: Shortcut = keys.into();
        let name = |key: Key| self.0.get(&key).map_or_else(|| usual_name(key).to_owned(), char::to_string);
        Vec::from_iter(keys.held().chain([keys.key()]).map(name)).join("+")
    }
}

fn is_latin(sign: char) -> bool {
    sign < '\u{250}' && !sign.is_control() && !sign.is_whitespace()
}

fn usual_name(key: Key) -> &'static str {
    match key {
        Key::Backquote => "`",
        Key::Minus => "-",
        Key::Equals => "=",
        Key::LeftBracket => "[",
        Key::RightBracket => "]",
        Key::Backslash => "\\",
        Key::Semicolon => ";",
        Key::Quote => "'",
        Key::Comma => ",",
        Key::Period => ".",
        Key::Slash => "/",
        Key::LeftShift => "Shift",
        Key::LeftCtrl => "Ctrl",
        Key::LeftAlt => "Alt",
        Key::Escape => "Esc",
        Key::MouseLeft => "LMB",
        Key::MouseRight => "RMB",
        Key::MouseMiddle => "MMB",
        Key::Pointer | Key::MouseMotion | Key::MenuRow => "Mouse",
        Key::LeftTrigger => "LT",
        Key::RightTrigger => "RT",
        Key::LeftBumper => "LB",
        Key::RightBumper => "RB",
        _ => key.name(),
    }
}
