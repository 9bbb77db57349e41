//! What to print on the keys of a prompt.

use playset::input::{Device, KeyboardLayout, Shortcut};

/// The caps for a list of key names with spaces between them: those of the device in use. With a gamepad,
/// the keyboard's stand in where it has none. Other text is one cap.
pub(super) fn caps(keys: &str, device: Device, layout: &KeyboardLayout) -> Vec<String> {
    let Ok(mut keys) = keys.split_whitespace().map(str::parse).collect::<Result<Vec<Shortcut>, _>>() else {
        return vec![keys.to_owned()];
    };
    if device == Device::Keyboard || keys.iter().any(|keys| keys.device() == device) {
        keys.retain(|keys| keys.device() == device);
    }
    keys.into_iter().map(|keys| layout.name(keys)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_names_the_device_in_use_if_it_can() {
        let mut azerty = KeyboardLayout::default();
        azerty.learn(playset::Key::W, 'z');
        let caps = |keys, device| caps(keys, device, &azerty);
        assert_eq!(caps("MouseLeft RightTrigger", Device::Keyboard), ["LMB"]);
        assert_eq!(caps("MouseLeft RightTrigger", Device::Gamepad), ["RT"]);
        assert_eq!(caps("Q", Device::Gamepad), ["Q"]);
        assert!(caps("PadStart", Device::Keyboard).is_empty());
        assert_eq!(caps("any key", Device::Keyboard), ["any key"]);
        assert_eq!(caps("W LeftCtrl+W", Device::Keyboard), ["Z", "Ctrl+Z"]);
    }
}
