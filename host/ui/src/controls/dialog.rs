//! The questions that the screen asks.

use playset::input::{Control, Device, KeyboardLayout, OnConflict, PlayerInput, ProfileEdit, Shortcut};

use super::lines::Act;

pub(super) struct Dialog {
    pub title: String,
    pub text: String,
    /// There is at least one.
    pub buttons: Vec<(&'static str, Act)>,
    pub focus: usize,
    /// While a capture listens: the control, and the key that it would give up.
    pub asks_for: Option<(Box<Control>, Option<Shortcut>)>,
}

impl Dialog {
    fn new(
        title: String,
        text: String,
        buttons: impl IntoIterator<Item = (&'static str, ProfileEdit)>,
    ) -> Self {
        let edits = buttons.into_iter().map(|(label, edit)| (label, Act::Edit(edit)));
        Self {
            title,
            text,
            buttons: edits.chain([("Cancel", Act::Dismiss)]).collect(),
            focus: 0,
            asks_for: None,
        }
    }

    pub fn capture(
        control: Box<Control>,
        device: Device,
        old: Option<Shortcut>,
        layout: &KeyboardLayout,
    ) -> Self {
        let (what, how) = match (device, control.is_axis) {
            (Device::Gamepad, true) => ("Push a stick", "Any button cancels."),
            (Device::Gamepad, false) => {
                ("Press a button", "Or push a stick, or hold buttons together. Start cancels.")
            }
            (_, true) => ("Move the mouse or its wheel", "Any key cancels."),
            (_, false) => ("Press a key", "Or click, turn the wheel, or hold keys together. Esc cancels."),
        };
        let instead = old.map(|old| format!(", in place of {}", layout.name(old))).unwrap_or_default();
        let unbind = old.map(|old| ("Unbind", ProfileEdit::unbind(control.id, old)));
        let dialog = Self::new(format!("{what} for {}{instead}", control.label), how.to_owned(), unbind);
        Self { asks_for: Some((control, old)), ..dialog }
    }

    /// It offers only the choices that would be accepted.
    pub fn conflict(edit: &ProfileEdit, rivals: &[Control], keys: &str, input: &PlayerInput) -> Self {
        let choices = [
            ("Swap", OnConflict::Swap),
            ("Replace", OnConflict::Replace),
            ("Keep both", OnConflict::KeepBoth),
        ];
        let edits = choices.map(|(label, choice)| (label, edit.clone().on_conflict(choice)));
        let possible = edits.into_iter().filter(|(_, edit)| input.edited(input.bindings(), edit).is_ok());
        let names = Vec::from_iter(rivals.iter().map(|rival| format!("{} ({})", rival.label, rival.group)));
        Self::new(format!("{keys} is in use"), format!("It is the key of {}.", names.join(" and ")), possible)
    }

    /// There is a question only if the player has given one of the control's default keys to another.
    pub fn reset(control: &Control, input: &PlayerInput, layout: &KeyboardLayout) -> Option<Self> {
        let mut returning = control.defaults.iter().filter(|keys| !control.keys.contains(keys));
        let (keys, rival) = returning.find_map(|&keys| {
            let rival =
                input.conflicts(control.id, keys).into_iter().find(|it| !it.defaults.contains(&keys))?;
            Some((keys, rival))
        })?;
        let text = format!("It is the key of {} ({}) now.", rival.label, rival.group);
        let both = [("Keep both", ProfileEdit::ResetControl(control.id))];
        Some(Self::new(format!("{} is in use", layout.name(keys)), text, both))
    }

    pub fn reset_all() -> Self {
        let text = "Every key and option goes back to its default, also those of packs that are off.";
        let dialog =
            Self::new("Reset everything?".to_owned(), text.to_owned(), [("Reset", ProfileEdit::ResetAll)]);
        Self { focus: 1, ..dialog }
    }
}
