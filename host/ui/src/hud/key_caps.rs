//! What to print on the keys of a prompt.

use playset::Key;

/// The caps for a list of key names with spaces between them: those of the device in use. With a gamepad,
/// the keyboard's stand in where it has none. Other text is one cap.
pub(super) fn caps(keys: &str, gamepad: bool) -> Vec<&str> {
    let Ok(mut keys) = keys.split_whitespace().map(str::parse).collect::<Result<Vec<Key>, _>>() else {
        return vec![keys];
    };
    let is_in_use = |key: &Key| (Key::PadSouth..=Key::RightStick).contains(key) == gamepad;
    if !gamepad || keys.iter().any(is_in_use) {
        keys.retain(is_in_use);
    }
    keys.into_iter().map(cap).collect()
}

fn cap(key: Key) -> &'static str {
    match key {
        Key::MouseLeft => "LMB",
        Key::MouseRight => "RMB",
        Key::MouseMiddle => "MMB",
        Key::Pointer | Key::MouseMotion => "Mouse",
        Key::LeftShift => "Shift",
        Key::LeftCtrl => "Ctrl",
        Key::LeftAlt => "Alt",
        Key::Escape => "Esc",
        Key::LeftTrigger => "LT",
        Key::RightTrigger => "RT",
        Key::LeftBumper => "LB",
        Key::RightBumper => "RB",
        _ => key.name(),
    }
}

#[cfg(test)]
mod tests {
    use super::caps;

    #[test]
    fn a_prompt_names_the_device_in_use_if_it_can() {
        assert_eq!(caps("MouseLeft RightTrigger", false), ["LMB"]);
        assert_eq!(caps("MouseLeft RightTrigger", true), ["RT"]);
        assert_eq!(caps("Q", true), ["Q"]);
        assert!(caps("PadStart", false).is_empty());
        assert_eq!(caps("any key", false), ["any key"]);
    }
}
