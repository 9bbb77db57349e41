//! What the window knows of the keyboard beyond egui's events.

use std::cell::{Cell, RefCell};

use playset::Key;
use playset::input::KeyboardLayout;
use winit::event::KeyEvent;
use winit::keyboard::{self, KeyCode, NativeKeyCode, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

/// The keys that egui lacks, or takes for those of the main block. Each travels as a function key that no game has.
const DISGUISED: [(KeyCode, KeyCode, Key); 17] = [
    (KeyCode::Numpad0, KeyCode::F19, Key::Numpad0),
    (KeyCode::Numpad1, KeyCode::F20, Key::Numpad1),
    (KeyCode::Numpad2, KeyCode::F21, Key::Numpad2),
    (KeyCode::Numpad3, KeyCode::F22, Key::Numpad3),
    (KeyCode::Numpad4, KeyCode::F23, Key::Numpad4),
    (KeyCode::Numpad5, KeyCode::F24, Key::Numpad5),
    (KeyCode::Numpad6, KeyCode::F25, Key::Numpad6),
    (KeyCode::Numpad7, KeyCode::F26, Key::Numpad7),
    (KeyCode::Numpad8, KeyCode::F27, Key::Numpad8),
    (KeyCode::Numpad9, KeyCode::F28, Key::Numpad9),
    (KeyCode::NumpadAdd, KeyCode::F29, Key::NumpadAdd),
    (KeyCode::NumpadSubtract, KeyCode::F30, Key::NumpadSubtract),
    (KeyCode::NumpadMultiply, KeyCode::F31, Key::NumpadMultiply),
    (KeyCode::NumpadDivide, KeyCode::F32, Key::NumpadDivide),
    (KeyCode::NumpadDecimal, KeyCode::F33, Key::NumpadDecimal),
    (KeyCode::NumpadEnter, KeyCode::F34, Key::NumpadEnter),
    (KeyCode::CapsLock, KeyCode::F35, Key::CapsLock),
];
const FIRST_DISGUISE: usize = 19;

/// The event loop and the app share it.
#[derive(Default)]
pub(super) struct Keyboard {
    /// Whether the keys are the console's.
    pub is_typing: Cell<bool>,
    pub layout: RefCell<KeyboardLayout>,
}

impl Keyboard {
    /// Learns what the key is called, and disguises it if egui would lose it.
    pub fn hear(&self, event: &mut KeyEvent) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let typed = match event.key_without_modifiers() {
            keyboard::Key::Character(text) => text.chars().next(),
            _ => None,
        };
        if let Some((key, typed)) = place_of(code).zip(typed) {
            self.layout.borrow_mut().learn(key, typed);
        }
        if let Some(&(_, disguise, _)) = DISGUISED.iter().find(|(own, ..)| *own == code) {
            event.physical_key = disguise.into();
        } else if DISGUISED.iter().any(|(_, disguise, _)| *disguise == code) {
            event.physical_key = PhysicalKey::Unidentified(NativeKeyCode::Unidentified);
            event.logical_key = keyboard::Key::Dead(None);
        }
    }
}

/// The key that travels as the function key with this name.
pub(super) fn behind_disguise(name: &str) -> Option<Key> {
    let number: usize = name.strip_prefix('F')?.parse().ok()?;
    DISGUISED.get(number.checked_sub(FIRST_DISGUISE)?).map(|&(.., key)| key)
}

/// Of a letter or punctuation key.
fn place_of(code: KeyCode) -> Option<Key> {
    match code {
        KeyCode::Equal => Some(Key::Equals),
        KeyCode::BracketLeft => Some(Key::LeftBracket),
        KeyCode::BracketRight => Some(Key::RightBracket),
        _ => format!("{code:?}").trim_start_matches("Key").parse().ok(),
    }
}
