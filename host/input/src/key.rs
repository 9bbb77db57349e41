//! Keys, buttons and axes, by the names that files use.

use std::fmt;
use std::str::FromStr;

use playset_core::{Fault, nearest};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! keys {
    (@name $key:ident) => { stringify!($key) };
    (@name $key:ident $name:literal) => { $name };
    ($($(#[$doc:meta])* $key:ident $(= $name:literal)?),* $(,)?) => {
        /// A key, a button or an axis of a keyboard, a mouse or a gamepad.
        ///
        /// ```
        /// use playset_input::Key;
        ///
        /// assert_eq!("leftshift".parse(), Ok(Key::LeftShift));
        /// assert_eq!(Key::Digit1.to_string(), "1");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("`", keys!(@name $key $($name)?), "`.")] $(#[$doc])* $key,)*
        }

        impl Key {
            /// Every key.
            pub const ALL: &[Self] = &[$(Self::$key),*];

            /// The name that files use.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$key => keys!(@name $key $($name)?),)*
                }
            }
        }
    };
}

keys! {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Digit0 = "0", Digit1 = "1", Digit2 = "2", Digit3 = "3", Digit4 = "4",
    Digit5 = "5", Digit6 = "6", Digit7 = "7", Digit8 = "8", Digit9 = "9",
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    Space, Enter, Escape, Tab, Backspace, Up, Down, Left, Right,
    LeftShift, RightShift, LeftCtrl, RightCtrl, LeftAlt, RightAlt,
    Insert, Delete, Home, End, PageUp, PageDown, CapsLock,
    Backquote, Minus, Equals, LeftBracket, RightBracket, Backslash, Semicolon, Quote, Comma, Period, Slash,
    Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
    NumpadAdd, NumpadSubtract, NumpadMultiply, NumpadDivide, NumpadDecimal, NumpadEnter,
    MouseLeft, MouseRight, MouseMiddle, MouseBack, MouseForward,
    /// Down for a tick in which [`Key::MouseWheel`] turned away from the player.
    WheelUp,
    /// Down for a tick in which [`Key::MouseWheel`] turned towards the player.
    WheelDown,
    PadSouth, PadEast, PadWest, PadNorth, PadUp, PadDown, PadLeft, PadRight, PadStart, PadSelect,
    LeftBumper, RightBumper, LeftStickPress, RightStickPress,
    /// X runs from 0 to 1.
    LeftTrigger,
    /// X runs from 0 to 1.
    RightTrigger,
    /// X is right and Y is up, each from -1 to 1.
    LeftStick,
    /// X is right and Y is up, each from -1 to 1.
    RightStick,
    /// The direction from the pawn to the cursor, which the game works out.
    Pointer,
    /// How far the mouse moved since the last tick.
    MouseMotion,
    /// X is how many notches the wheel turned since the last tick, and Y how many it tilted.
    MouseWheel,
    /// X is the row of a menu that was clicked since the last tick, counted from 1. The game works it out.
    MenuRow,
    LeftStickUp, LeftStickDown, LeftStickLeft, LeftStickRight,
    RightStickUp, RightStickDown, RightStickLeft, RightStickRight,
}

/// A kind of device. A player has keys of their own for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The keyboard and the mouse.
    #[default]
    Keyboard,
    /// A gamepad.
    Gamepad,
}

impl Key {
    /// Whether it has a range of values, and not only up and down.
    pub const fn is_axis(self) -> bool {
        self as u8 >= Self::LeftTrigger as u8
    }

    /// Whether it reports movement, which adds up until a tick and then starts again from zero.
    pub const fn is_relative(self) -> bool {
        matches!(self, Self::MouseMotion | Self::MouseWheel | Self::MenuRow)
    }

    /// The kind of device that has it.
    pub const fn device(self) -> Device {
        let index = self.source() as u8;
        if index >= Self::PadSouth as u8 && index <= Self::RightStick as u8 {
            Device::Gamepad
        } else {
            Device::Keyboard
        }
    }

    /// Whether it can do a button's work, as a trigger or one direction of a stick can and a whole stick cannot.
    #[doc(hidden)]
    pub const fn is_pressable(self) -> bool {
        (self as u8) < Self::LeftStick as u8 || self.direction().is_some()
    }

    /// For a direction of a stick: that stick, and where it points.
    #[inline]
    pub(crate) const fn direction(self) -> Option<(Self, [f32; 2])> {
        let Some(index) = (self as usize).checked_sub(Self::LeftStickUp as usize) else { return None };
        let stick = if index < 4 { Self::LeftStick } else { Self::RightStick };
        Some((stick, [[0.0, 1.0], [0.0, -1.0], [-1.0, 0.0], [1.0, 0.0]][index % 4]))
    }

    /// The key whose events move it: the stick of a direction, or else itself.
    #[inline]
    pub(crate) const fn source(self) -> Self {
        if let Some((stick, _)) = self.direction() { stick } else { self }
    }
}

impl FromStr for Key {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        Self::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = || Self::ALL.iter().map(|key| key.name());
            let lower = text.to_lowercase();
            let containing = || names().find(|name| lower.len() > 2 && name.to_lowercase().contains(&lower));
            Fault::new(format!("unknown key `{text}`")).help(
                match nearest(text, names()).or_else(containing) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "keys have names like `E`, `1`, `Space`, `MouseLeft`, `PadSouth` and `LeftStick`"
                        .into(),
                },
            )
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
