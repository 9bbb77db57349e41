//! Sorts the keyboard's events between the console and the game.

use std::collections::VecDeque;

use egui::{Event, Key, Rect};

/// A key that the console acts on, as against one that edits its line.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Run,
    Complete,
    Older,
    Newer,
}

enum Typed {
    Edit(Event),
    Act(Action),
}

/// Whose an event is follows from those before it alone, so a slow frame with many loses and misplaces none.
#[derive(Default)]
pub(super) struct Keys {
    pub is_open: bool,
    /// While this is set, keys are the console's and not the game's.
    pub is_typing: bool,
    /// Whether F1 is the game's, since there is no inspector to open.
    pub is_console_only: bool,
    /// Where the console's line was last drawn.
    pub line: Option<Rect>,
    /// Whether the console's key is a dead key, which an input method would keep for itself.
    pub has_dead_key: bool,
    toggle_is_down: bool,
    /// Whether the console's key typed nothing, and so may be a dead key that waits for a letter.
    has_accent: bool,
    waiting: VecDeque<Typed>,
}

impl Keys {
    /// Leaves the game's events.
    pub fn take(&mut self, events: &mut Vec<Event>) {
        self.drop_text_of_console_key(events);
        events.retain(|event| !self.takes(event));
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The edits of the line up to the next action, and that action. The rest wait for the next frame.
    pub fn next_step(&mut self) -> (Vec<Event>, Option<Action>) {
        let mut edits = Vec::new();
        loop {
            match self.waiting.pop_front() {
                Some(Typed::Edit(event)) => edits.push(event),
                Some(Typed::Act(action)) => return (edits, Some(action)),
                None => return (edits, None),
            }
        }
    }

    fn takes(&mut self, event: &Event) -> bool {
        match *event {
            Event::Key { key: Key::F1, pressed, .. } if !self.is_console_only => {
                if !std::mem::replace(&mut self.toggle_is_down, pressed) && pressed {
                    (self.is_open, self.is_typing) = (!self.is_open, false);
                }
            }
            _ if is_console_key(event) => {
                self.is_typing = !self.is_typing;
                self.is_open |= !self.is_console_only;
            }
            Event::PointerButton { pos, pressed: true, .. } => {
                self.is_typing = self.line.is_some_and(|line| line.contains(pos));
                return false;
            }
            _ if !self.is_typing || !is_keyboard(event) => return false,
            // The game may have seen the press.
            Event::Key { pressed: false, .. } => return false,
            Event::Key { key: Key::Escape, .. } => self.is_typing = false,
            Event::Key { key: Key::Enter, .. } => self.waiting.push_back(Typed::Act(Action::Run)),
            Event::Key { key: Key::Tab, .. } => self.waiting.push_back(Typed::Act(Action::Complete)),
            Event::Key { key: Key::ArrowUp, .. } => self.waiting.push_back(Typed::Act(Action::Older)),
            Event::Key { key: Key::ArrowDown, .. } => self.waiting.push_back(Typed::Act(Action::Newer)),
            _ => self.waiting.push_back(Typed::Edit(event.clone())),
        }
        true
    }
}

pub(super) fn is_keyboard(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { .. } | Event::Text(_) | Event::Ime(_) | Event::Copy | Event::Cut | Event::Paste(_)
    )
}

/// The key left of 1, whatever is printed on it.
fn is_console_key(event: &Event) -> bool {
    matches!(event, Event::Key { physical_key: Some(Key::Backtick), pressed: true, .. })
}

impl Keys {
    /// eframe gives a key's text after the key, and bevy_egui before it. On no layout is this key's text an
    /// English letter or a digit. On a German one it is a dead key, whose accent comes with the next text.
    fn drop_text_of_console_key(&mut self, events: &mut Vec<Event>) {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == ' ';
        let is_sign = |event: &Event| matches!(event, Event::Text(text) if !text.contains(is_plain));
        let mut place = 0;
        while place < events.len() {
            if is_console_key(&events[place]) {
                let is_own = |event: &Event| is_sign(event) && unaccented(event).is_none();
                self.has_accent = false;
                if events.get(place + 1).is_some_and(is_own) {
                    events.remove(place + 1);
                } else if events[..place].last().is_some_and(is_own) {
                    place -= 1;
                    events.remove(place);
                } else {
                    (self.has_accent, self.has_dead_key) = (true, true);
                }
            } else if let Some(letter) = letter_of(&events[place]).filter(|_| self.has_accent)
                && !matches!(events.get(place + 1), Some(Event::Text(_)))
            {
                // X11 drops a letter that cannot take the accent.
                events.insert(place + 1, Event::Text(letter));
            } else if matches!(events[place], Event::Text(_))
                && std::mem::take(&mut self.has_accent)
                && let Some(plain) = unaccented(&events[place])
            {
                events[place] = Event::Text(plain);
            }
            place += 1;
        }
    }
}

fn letter_of(event: &Event) -> Option<String> {
    let Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
    ((Key::A..=Key::Z).contains(key) && !modifiers.any()).then(|| key.name().to_lowercase())
}

/// What the key after a dead `^` would have typed alone. Some systems put the accent before a letter that
/// cannot take it.
fn unaccented(event: &Event) -> Option<String> {
    const ACCENTED: &str = "âĉêĝĥîĵôŝûŵŷẑÂĈÊĜĤÎĴÔŜÛŴŶẐ";
    const PLAIN: &str = "aceghijosuwyzACEGHIJOSUWYZ";
    let Event::Text(text) = event else { return None };
    let letter = ACCENTED.chars().zip(PLAIN.chars()).find(|&(accented, _)| text.starts_with(accented));
    let after_accent = || text.strip_prefix('^').filter(|rest| !rest.is_empty()).map(str::to_owned);
    letter.map(|(_, plain)| plain.to_string()).or_else(after_accent)
}
