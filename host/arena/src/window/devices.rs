//! Turns the window's keyboard and mouse into device events.

use std::collections::BTreeSet;

use eframe::egui::{self, Event, MouseWheelUnit, PointerButton, Pos2, Rect, Vec2};
use playset::{DeviceEvent, Key};
use playset_ui::ControlsScreen;

use super::Game;
use super::keyboard::behind_disguise;

/// How far a touchpad scrolls for one notch of a wheel.
const POINTS_A_NOTCH: f32 = 40.0;

/// The way of an event: to the controls screen, and from there to the game.
pub(super) struct Route<'a> {
    pub screen: &'a mut ControlsScreen,
    pub game: &'a mut dyn Game,
}

impl Route<'_> {
    pub fn feed(&mut self, event: DeviceEvent) {
        if let Some(event) = self.screen.filter(event) {
            self.game.feed(event);
        }
    }
}

#[derive(Default)]
pub(super) struct Devices {
    held: BTreeSet<Key>,
    /// Where the cursor last was in the arena.
    cursor: Option<Pos2>,
    is_in_arena: bool,
    /// The value that the game has for [`Key::Pointer`].
    pointer: [f32; 2],
}

impl Devices {
    /// Passes on one event. `arena` is the part of the window where the mouse belongs to the game.
    pub fn take(&mut self, event: &Event, arena: Rect, game: &mut Route<'_>) {
        match *event {
            // By their place, so that W A S D stay together on every layout.
            Event::Key { key, physical_key, pressed, .. } => {
                self.set(key_of(physical_key.unwrap_or(key)), pressed, game);
            }
            Event::PointerButton { pos, button, pressed, .. } if !pressed || arena.contains(pos) => {
                self.set(Some(key_of_button(button)), pressed, game);
            }
            Event::PointerMoved(place) => {
                self.is_in_arena = arena.contains(place);
                self.cursor = self.is_in_arena.then_some(place).or(self.cursor);
            }
            Event::PointerGone => self.is_in_arena = false,
            Event::MouseMoved(by) if self.is_in_arena => {
                game.feed(DeviceEvent::Axis(Key::MouseMotion, [by.x, -by.y]));
            }
            Event::MouseWheel { unit, delta, .. } if self.is_in_arena => {
                let notches = if unit == MouseWheelUnit::Point { delta / POINTS_A_NOTCH } else { delta };
                game.feed(DeviceEvent::Axis(Key::MouseWheel, [notches.y, notches.x]));
            }
            Event::WindowFocused(false) => self.release_all(game),
            _ => {}
        }
    }

    pub fn release_all(&mut self, game: &mut Route<'_>) {
        game.screen.forget_keys();
        self.held.clear();
        self.stop_game(game.game);
    }

    /// Makes the game let go of its keys, which may still be down.
    pub fn stop_game(&mut self, game: &mut dyn Game) {
        self.pointer = [0.0; 2];
        game.release_keys();
    }

    /// Until the mouse moves again.
    #[cfg(feature = "gamepad")]
    pub fn forget_cursor(&mut self) {
        self.cursor = None;
    }

    /// `offset` gives the metres from the player's pawn to a place in the window.
    pub fn point(&mut self, offset: impl FnOnce(Pos2) -> Option<Vec2>, game: &mut Route<'_>) {
        let offset = self.cursor.and_then(offset).unwrap_or_default();
        // Whole centimetres keep recordings short.
        let pointer = ((offset * 100.0).round() / 100.0).into();
        if std::mem::replace(&mut self.pointer, pointer) != pointer {
            game.feed(DeviceEvent::Axis(Key::Pointer, pointer));
        }
    }

    fn set(&mut self, key: Option<Key>, down: bool, game: &mut Route<'_>) {
        match key {
            Some(key) if down && self.held.insert(key) => game.feed(DeviceEvent::Press(key)),
            Some(key) if !down && self.held.remove(&key) => game.feed(DeviceEvent::Release(key)),
            _ => {}
        }
    }
}

fn key_of(key: egui::Key) -> Option<Key> {
    Some(match key {
        egui::Key::ShiftLeft => Key::LeftShift,
        egui::Key::ShiftRight => Key::RightShift,
        egui::Key::ControlLeft => Key::LeftCtrl,
        egui::Key::ControlRight => Key::RightCtrl,
        egui::Key::AltLeft => Key::LeftAlt,
        egui::Key::AltRight => Key::RightAlt,
        egui::Key::OpenBracket => Key::LeftBracket,
        egui::Key::CloseBracket => Key::RightBracket,
        _ => behind_disguise(key.name()).or(Key::ALL.iter().copied().find(|own| own.name() == key.name()))?,
    })
}

fn key_of_button(button: PointerButton) -> Key {
    match button {
        PointerButton::Primary => Key::MouseLeft,
        PointerButton::Secondary => Key::MouseRight,
        PointerButton::Middle => Key::MouseMiddle,
        PointerButton::Extra1 => Key::MouseBack,
        PointerButton::Extra2 => Key::MouseForward,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_of_the_keyboard_can_be_pressed() {
        let reached = BTreeSet::from_iter(egui::Key::ALL.iter().filter_map(|&key| key_of(key)));
        let missing = Key::ALL.iter().filter(|&&key| key < Key::MouseLeft && !reached.contains(&key));
        // That one opens the console.
        assert_eq!(Vec::from_iter(missing), [&Key::Backquote]);
    }
}
