//! The controls screen. It only reads a player's input: each change that it makes is an edit for the game to save.

mod dialog;
mod lines;
mod paint;
mod steering;

use std::collections::VecDeque;

use egui::Ui;
use playset::input::{Capture, Captured, KeyboardLayout, PlayerInput, ProfileEdit};
use playset::{DeviceEvent, Diagnostics, Key};

use self::dialog::Dialog;
use self::lines::{Act, Line};
use self::paint::{Focus, Sheet};
use self::steering::{Order, Steering};

const OPENER: Key = Key::F2;
const PAD_OPENERS: [Key; 2] = [Key::LeftStickPress, Key::RightStickPress];

/// Lets one player change the keys and options of every active pack, with a mouse, a keyboard or a gamepad alone.
///
/// A small button opens it, and so do F2, unless an action has that key, and a press of both sticks.
///
/// ```
/// use playset::{DeviceEvent, Follower, Host, Key, PlayerKind, WorldConfig};
/// use playset_ui::{ControlsScreen, egui};
///
/// let mut world = Host::builder().build()?.world(WorldConfig::default());
/// let player = world.add_player(PlayerKind::Local);
/// let mut follower = Follower::new(&mut world);
/// let (mut screen, layout) = (ControlsScreen::default(), playset_ui::system_layout());
///
/// // For each event of the player's devices:
/// world.feed(player, screen.filter(DeviceEvent::Press(Key::F2)));
/// // Each frame:
/// if screen.is_open() {
///     world.release_keys(player);
/// }
/// egui::__run_test_ui(|ui| {
///     if let Some(edit) = screen.show(ui, world.input(player).unwrap(), &layout) {
///         screen.report(follower.edit_profile(&mut world, player, &edit));
///     }
/// });
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Default)]
pub struct ControlsScreen {
    is_open: bool,
    /// Whether only the game opens it.
    is_hidden: bool,
    /// The revision of the player's keys at which an action was last found to have [`OPENER`], or not.
    opener_is_taken: Option<(u32, bool)>,
    pad_openers_down: [bool; 2],
    is_button_hovered: bool,
    /// What the devices have done since it was last shown. `None` is the loss of the focus.
    waiting: VecDeque<Option<DeviceEvent>>,
    capture: Capture,
    steering: Steering,
    sheet: Sheet,
    dialog: Option<Dialog>,
    /// Why the last edit was refused.
    refusal: String,
}

impl ControlsScreen {
    /// One with no button and no keys to open it, for a game whose own menu calls [`set_open`](Self::set_open).
    pub fn hidden() -> Self {
        Self { is_hidden: true, ..Self::default() }
    }

    /// Whether it is on the screen. When this turns true, release the player's keys.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Opens or closes it.
    pub fn set_open(&mut self, open: bool) {
        self.capture.cancel();
        self.capture.take();
        self.skip(self.waiting.len());
        (self.is_open, self.dialog, self.steering) = (open, None, Steering::default());
        self.refusal.clear();
    }

    /// Forgets which keys are down and calls off a capture, as when the window loses focus.
    pub fn forget_keys(&mut self) {
        self.pad_openers_down = [false; 2];
        self.waiting.push_back(None);
        if !self.is_open {
            self.skip(1);
        }
    }

    /// Takes in an event of the player's devices, with no repeats of a held key, and gives what the game should get.
    /// While it is open, that is only releases.
    #[must_use = "the game needs the events that are left"]
    pub fn filter(&mut self, event: DeviceEvent) -> Option<DeviceEvent> {
        if let DeviceEvent::Press(key) | DeviceEvent::Release(key) = event
            && let Some(place) = PAD_OPENERS.iter().position(|&own| own == key)
        {
            self.pad_openers_down[place] = event == DeviceEvent::Press(key);
        }
        if self.is_open {
            // A window that is not drawn may still hear a gamepad.
            if self.waiting.len() == 4096 {
                self.skip(1);
            }
            self.waiting.push_back(Some(event));
            return matches!(event, DeviceEvent::Release(_) | DeviceEvent::Axis(Key::Pointer, _))
                .then_some(event);
        }
        let left = self.capture.filter(event);
        match event {
            _ if self.is_hidden => return left,
            DeviceEvent::Press(Key::MouseLeft) if self.is_button_hovered => {}
            DeviceEvent::Press(OPENER) if self.has_opener() => self.set_open(true),
            DeviceEvent::Press(key) if PAD_OPENERS.contains(&key) && self.pad_openers_down == [true; 2] => {
                self.set_open(true);
            }
            _ => return left,
        }
        None
    }

    /// Draws it over what is left of `ui`, and gives the change that the player has asked for.
    #[must_use = "the game must make this edit"]
    pub fn show(&mut self, ui: &mut Ui, input: &PlayerInput, layout: &KeyboardLayout) -> Option<ProfileEdit> {
        if !self.is_open {
            self.show_button(ui, input);
            return None;
        }
        ui.ctx().request_repaint();
        let lines = lines::list(input, layout);
        let drawn = self.sheet.draw(ui, &lines, self.dialog.as_ref(), self.steering.device, &self.refusal);
        let mut edit = None;
        if let Some(act) = drawn.clicked {
            // The click has done its work, and is not the key that a capture waits for.
            let click =
                self.waiting.iter().position(|&event| event == Some(DeviceEvent::Release(Key::MouseLeft)));
            self.capture.cancel();
            self.skip(click.map_or(0, |at| at + 1));
            edit = self.act(act, input, layout);
        }
        let now = ui.input(|input| input.time);
        while edit.is_none() && self.is_open {
            let Some(event) = self.waiting.pop_front() else {
                let repeated = self.steering.repeat(now).and_then(|order| self.obey(order, &lines));
                return repeated.and_then(|act| self.act(act, input, layout));
            };
            let Some(event) = event else {
                self.dialog.take_if(|dialog| dialog.asks_for.is_some());
                self.steering.let_go();
                self.capture = Capture::default();
                continue;
            };
            if event == DeviceEvent::Press(Key::MouseLeft) && drawn.is_on_dialog_button {
                continue;
            }
            let order = self.capture.filter(event).and_then(|event| self.steering.hear(event, now));
            let act = match self.capture.take() {
                Some(captured) => self.take_captured(captured, input, layout),
                None => order.and_then(|order| self.obey(order, &lines)),
            };
            edit = act.and_then(|act| self.act(act, input, layout));
        }
        edit
    }

    /// Takes in how an edit went, to show why it was refused.
    pub fn report(&mut self, outcome: Result<(), Diagnostics>) {
        let faults = outcome.err().unwrap_or_default();
        self.refusal =
            faults.first().map(|fault| format!("Not changed: {}", fault.message)).unwrap_or_default();
    }

    /// Passes over the oldest events, but for noting which keys are down.
    fn skip(&mut self, count: usize) {
        for event in self.waiting.drain(..count) {
            match event {
                Some(event) => _ = self.capture.filter(event),
                None => self.capture = Capture::default(),
            }
        }
    }

    fn has_opener(&self) -> bool {
        self.opener_is_taken.is_none_or(|(_, is_taken)| !is_taken)
    }

    fn show_button(&mut self, ui: &mut Ui, input: &PlayerInput) {
        if self.is_hidden {
            return;
        }
        if self.opener_is_taken.is_none_or(|(revision, _)| revision != input.keys_revision()) {
            let is_taken = input.actions().any(|(action, ..)| input.keys(action).contains(&OPENER));
            self.opener_is_taken = Some((input.keys_revision(), is_taken));
        }
        let button = paint::opening_button(ui, input.last_device(), self.has_opener().then_some(OPENER));
        self.is_button_hovered = button.hovered();
        if button.clicked() {
            self.set_open(true);
        }
        self.steering.device = input.last_device();
    }

    fn take_captured(
        &mut self,
        captured: Captured,
        input: &PlayerInput,
        layout: &KeyboardLayout,
    ) -> Option<Act> {
        let ((control, old), Captured::Keys(new)) = (self.dialog.take()?.asks_for?, captured) else {
            return None;
        };
        let edit =
            ProfileEdit::Key { control: control.id, old, new: Some(new), on_conflict: Default::default() };
        let rivals = input.conflicts(control.id, new);
        if rivals.is_empty() || control.keys.contains(&new) {
            return Some(Act::Edit(edit));
        }
        self.dialog = Some(Dialog::conflict(&edit, &rivals, &layout.name(new), input));
        None
    }

    fn obey(&mut self, order: Order, lines: &[Line]) -> Option<Act> {
        if let Some(Dialog { buttons, focus, .. }) = &mut self.dialog {
            match order {
                Order::Left | Order::Up => *focus = focus.saturating_sub(1),
                Order::Right | Order::Down => *focus = (*focus + 1).min(buttons.len() - 1),
                Order::Choose => return Some(buttons[*focus].1.clone()),
                Order::Back => return Some(Act::Dismiss),
                Order::Clear => {}
            }
            return None;
        }
        let Focus { line: place, column } = self.sheet.focus(lines);
        let line = &lines[place];
        let (place, column) = match (order, &line.steps) {
            (Order::Back, _) => return Some(Act::Close),
            (Order::Up, _) => ((place + lines.len() - 1) % lines.len(), column),
            (Order::Down, _) => ((place + 1) % lines.len(), column),
            (Order::Left, Some([less, _])) => return less.clone(),
            (Order::Right, Some([_, more])) => return more.clone(),
            (Order::Left, None) => (place, line.cell_at(column).saturating_sub(1)),
            (Order::Right, None) => (place, (line.cell_at(column) + 1).min(line.cells.len() - 1)),
            (Order::Choose, _) => return line.cells[line.cell_at(column)].act.clone(),
            (Order::Clear, _) => return line.cells[line.cell_at(column)].clear.clone(),
        };
        self.sheet.move_focus(Focus { line: place, column });
        None
    }

    fn act(&mut self, act: Act, input: &PlayerInput, layout: &KeyboardLayout) -> Option<ProfileEdit> {
        self.capture.take();
        self.refusal.clear();
        self.dialog = match act {
            Act::Edit(edit) => {
                self.dialog = None;
                return Some(edit);
            }
            Act::Capture { control, device, old } => {
                if control.is_axis {
                    self.capture.start_for_axis(Some(device));
                } else {
                    self.capture.start(Some(device));
                }
                self.steering.let_go();
                Some(Dialog::capture(control, device, old, layout))
            }
            Act::Reset(control) => match Dialog::reset(&control, input, layout) {
                None => return Some(ProfileEdit::ResetControl(control.id)),
                question => question,
            },
            Act::AskResetAll => Some(Dialog::reset_all()),
            Act::Dismiss => None,
            Act::Close => {
                self.set_open(false);
                None
            }
        };
        None
    }
}
