//! Bevy's names for keys and buttons, in Playset's.

use bevy_input::gamepad::GamepadButton;
use bevy_input::keyboard::KeyCode;
use bevy_input::mouse::MouseButton;
use playset::Key;
use playset::input::Device;

/// First the names that are the same on both sides, then those that differ.
macro_rules! translate {
    ($value:ident: $from:ident; $($same:ident)*; $($bevy:ident => $ours:ident),*) => {
        match $value {
            $($from::$same => Some(Key::$same),)*
            $($from::$bevy => Some(Key::$ours),)*
            _ => None,
        }
    };
}

/// By its place on the keyboard, whatever the layout.
pub(super) fn keyboard(key: KeyCode) -> Option<Key> {
    translate! {
        key: KeyCode;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 F1 F2 F3 F4 F5 F6 F7 F8 F9 F10
        F11 F12 Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown CapsLock Backquote
        Minus Backslash Semicolon Quote Comma Period Slash Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5
        Numpad6 Numpad7 Numpad8 Numpad9 NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal
        NumpadEnter;
        KeyA => A, KeyB => B, KeyC => C, KeyD => D, KeyE => E, KeyF => F, KeyG => G, KeyH => H, KeyI => I,
        KeyJ => J, KeyK => K, KeyL => L, KeyM => M, KeyN => N, KeyO => O, KeyP => P, KeyQ => Q, KeyR => R,
        KeyS => S, KeyT => T, KeyU => U, KeyV => V, KeyW => W, KeyX => X, KeyY => Y, KeyZ => Z,
        ArrowUp => Up, ArrowDown => Down, ArrowLeft => Left, ArrowRight => Right, ShiftLeft => LeftShift,
        ShiftRight => RightShift, ControlLeft => LeftCtrl, ControlRight => RightCtrl, AltLeft => LeftAlt,
        AltRight => RightAlt, Equal => Equals, BracketLeft => LeftBracket, BracketRight => RightBracket
    }
}

pub(super) fn mouse(button: MouseButton) -> Option<Key> {
    translate! {
        button: MouseButton;;
        Left => MouseLeft, Right => MouseRight, Middle => MouseMiddle, Back => MouseBack, Forward => MouseForward
    }
}

pub(super) fn gamepad(button: GamepadButton) -> Option<Key> {
    translate! {
        button: GamepadButton;;
        South => PadSouth, East => PadEast, West => PadWest, North => PadNorth,
        DPadUp => PadUp, DPadDown => PadDown, DPadLeft => PadLeft, DPadRight => PadRight,
        Start => PadStart, Select => PadSelect, LeftThumb => LeftStickPress, RightThumb => RightStickPress,
        LeftTrigger => LeftBumper, RightTrigger => RightBumper,
        LeftTrigger2 => LeftTrigger, RightTrigger2 => RightTrigger
    }
}

pub(super) fn is_on_gamepad(key: Key) -> bool {
    key.device() == Device::Gamepad
}
