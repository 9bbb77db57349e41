//! Asks the system what is printed on the keys.

use playset::input::KeyboardLayout;

/// The keyboard's layout, as far as the system tells before a key is pressed. With the cargo feature `x11` it asks
/// the X server, XWayland included. Otherwise it gives the US layout, and the game should
/// [`learn`](KeyboardLayout::learn) the rest from its key events.
pub fn system_layout() -> KeyboardLayout {
    #[cfg(all(feature = "x11", target_os = "linux"))]
    if let Some(layout) = x11::layout() {
        return layout;
    }
    KeyboardLayout::default()
}

#[cfg(all(feature = "x11", target_os = "linux"))]
mod x11 {
    use playset::Key;
    use playset::input::KeyboardLayout;
    use x11rb::protocol::xproto::ConnectionExt;
    use xkeysym::Keysym;

    /// Runs of keys, each with the X key code of its first.
    const RUNS: [(u8, &str); 4] = [
        (20, "Minus Equals"),
        (24, "Q W E R T Y U I O P LeftBracket RightBracket"),
        (38, "A S D F G H J K L Semicolon Quote Backquote"),
        (51, "Backslash Z X C V B N M Comma Period Slash"),
    ];

    pub(super) fn layout() -> Option<KeyboardLayout> {
        let (server, _) = x11rb::connect(None).ok()?;
        let mut layout = KeyboardLayout::default();
        for (first, names) in RUNS {
            let keys = Vec::from_iter(names.split(' ').filter_map(|name| name.parse::<Key>().ok()));
            let map = server.get_keyboard_mapping(first, keys.len() as u8).ok()?.reply().ok()?;
            let unshifted = map.keysyms.iter().step_by(usize::from(map.keysyms_per_keycode).max(1));
            for (key, &symbol) in keys.into_iter().zip(unshifted) {
                sign(Keysym::new(symbol)).into_iter().for_each(|sign| layout.learn(key, sign));
            }
        }
        Some(layout)
    }

    fn sign(symbol: Keysym) -> Option<char> {
        match symbol {
            Keysym::dead_acute => Some('´'),
            Keysym::dead_circumflex => Some('^'),
            Keysym::dead_diaeresis => Some('¨'),
            Keysym::dead_grave => Some('`'),
            Keysym::dead_tilde => Some('~'),
            _ => symbol.key_char(),
        }
    }
}
