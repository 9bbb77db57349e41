//! Learns what is printed on the keys from what they type.

use bevy_ecs::prelude::*;
use bevy_input::ButtonInput;
use bevy_input::keyboard::{Key as Typed, KeyCode, KeyboardInput};
use playset::input::KeyboardLayout;

use super::keys;

#[derive(Resource, Default)]
pub(crate) struct Layout(pub KeyboardLayout);

const MODIFIERS: [KeyCode; 6] = [
    KeyCode::ShiftLeft,
    KeyCode::ShiftRight,
    KeyCode::AltLeft,
    KeyCode::AltRight,
    KeyCode::ControlLeft,
    KeyCode::ControlRight,
];

/// A key tells nothing while a modifier is down, or after a dead key, whose accent it takes.
pub(crate) fn learn(
    mut events: MessageReader<KeyboardInput>,
    held: Option<Res<ButtonInput<KeyCode>>>,
    mut layout: ResMut<Layout>,
    mut has_accent: Local<bool>,
) {
    let is_modified =
        || held.as_ref().is_some_and(|it| it.any_pressed(MODIFIERS) || it.any_just_released(MODIFIERS));
    for event in events.read().filter(|event| event.state.is_pressed()) {
        let typed = match &event.logical_key {
            Typed::Character(text) => text.chars().next(),
            Typed::Dead(accent) => *accent,
            _ => continue,
        };
        if !std::mem::replace(&mut *has_accent, matches!(event.logical_key, Typed::Dead(_)))
            && let Some((key, typed)) = keys::keyboard(event.key_code).zip(typed).filter(|_| !is_modified())
        {
            layout.0.learn(key, typed);
        }
    }
}
