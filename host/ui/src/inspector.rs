//! The inspector. It only reads the world: each change that it makes is a console line.

mod actor;
mod features;
mod graph;
mod keys;
mod patches;
mod profile;
mod terminal;

use egui::{Color32, Event, FocusDirection, Frame, Panel, ProgressBar, RichText, ScrollArea, Ui};
use playset::{Actor, ConsoleView, Report};

use self::keys::Keys;
use self::terminal::Terminal;
use crate::theme::{self, ACCENT, ERROR, MUTED, PANEL};

const WIDTH: f32 = 340.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Actor,
    Graph,
    Patches,
    Profile,
    Errors,
}

/// A panel at the right edge: the modes, a tick box for each feature, one actor, the patches, a profile,
/// the errors and a console.
///
/// F1 hides and shows it, and the key left of 1 goes to the console. What the console does not
/// [allow](playset::Shell::allow_only) is greyed out.
pub struct Inspector {
    keys: Keys,
    /// Whether the game has called [`Self::take_keys`] for this frame.
    has_taken_keys: bool,
    tab: Tab,
    /// `None` follows the player's own pawn.
    chosen: Option<Actor>,
    terminal: Terminal,
    /// Oldest first.
    errors: Vec<(Color32, String)>,
}

impl Default for Inspector {
    /// It starts open.
    fn default() -> Self {
        let mut inspector = Self::closed();
        inspector.keys.is_open = true;
        inspector
    }
}

impl Inspector {
    /// One that waits for F1, the console's key or an error.
    pub fn closed() -> Self {
        Self {
            keys: Keys::default(),
            has_taken_keys: false,
            tab: Tab::default(),
            chosen: None,
            terminal: Terminal::default(),
            errors: Vec::new(),
        }
    }

    /// The console alone, for a retail build. It shows only while the player types, and F1 is the game's.
    pub fn console_only() -> Self {
        let mut inspector = Self::closed();
        inspector.keys.is_console_only = true;
        inspector
    }

    /// Whether it is on the screen, and so wants a free cursor.
    pub fn is_open(&self) -> bool {
        self.keys.is_open || self.keys.is_typing || self.keys.has_waiting()
    }

    /// Whether the keyboard is the console's. When this turns true, release the player's keys, and give the
    /// world none until it turns false.
    pub fn is_typing(&self) -> bool {
        self.keys.is_typing
    }

    /// Takes its own keys out of a frame's events. [`show`](Self::show) does that by itself, so this is only
    /// for a game that reads its keys from egui, earlier in the frame.
    pub fn take_keys(&mut self, events: &mut Vec<Event>) {
        self.keys.take(events);
        self.has_taken_keys = true;
    }

    /// Takes in an answer or an event, from the console's `drain_reports`.
    pub fn hear(&mut self, report: &Report) {
        self.terminal.hear(report);
        if let Some(diagnostic) = report.diagnostic() {
            let entry = (terminal::color_of(report), report.text());
            self.errors.retain(|other| *other != entry);
            self.errors.push(entry);
            self.errors.drain(..self.errors.len().saturating_sub(50));
            // A mistyped command is answered where it was typed. Anything else would go unseen.
            if diagnostic.is_error() && !self.is_typing() && !self.keys.is_console_only {
                (self.tab, self.keys.is_open) = (Tab::Errors, true);
            }
        }
    }

    /// The actor that it shows.
    #[doc(hidden)]
    pub fn inspected(&self, console: ConsoleView<'_>) -> Option<Actor> {
        let (world, player) = (console.world(), console.player());
        let own = player.map(|player| world.pawn(player).unwrap_or(player.controller()));
        self.chosen.filter(|&actor| world.class(actor).is_some()).or(own)
    }

    /// Draws it at the right of what is left of `ui`, and gives the console lines that its user asked for.
    #[must_use = "the game must run these lines"]
    pub fn show(&mut self, ui: &mut Ui, console: ConsoleView<'_>) -> Vec<String> {
        if !std::mem::take(&mut self.has_taken_keys) {
            ui.input_mut(|input| self.keys.take(&mut input.events));
        }
        self.keys.line = None;
        if !self.is_open() {
            return Vec::new();
        }
        if self.is_typing() || self.keys.has_waiting() {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        // The keys that are left are the game's. They are hidden meanwhile, so that Space presses no button.
        let events = ui.input(|input| input.events.clone());
        ui.input_mut(|input| input.events.retain(|event| !keys::is_keyboard(event)));
        let frame = Frame::NONE.fill(PANEL).inner_margin(10);
        let panel = Panel::right("playset inspector").exact_size(WIDTH).resizable(false).frame(frame);
        let shown = panel.show(ui, |ui| {
            ui.set_style(theme::style());
            self.show_parts(ui, console)
        });
        ui.input_mut(|input| input.events = events);
        // For the same reason, only the console's line may keep the focus.
        if !self.is_typing()
            && let Some(focused) =
                ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id))
            && focused.layer_id == ui.layer_id()
            && shown.response.rect.intersects(focused.rect)
        {
            focused.surrender_focus();
        }
        for line in &shown.inner {
            self.terminal.echo(line);
        }
        shown.inner
    }

    fn show_parts(&mut self, ui: &mut Ui, console: ConsoleView<'_>) -> Vec<String> {
        if self.keys.is_console_only {
            return Vec::from_iter(self.terminal.show(ui, console, &mut self.keys));
        }
        let (world, mut lines) = (console.world(), Vec::new());
        let height = ui.available_height() * if self.is_typing() { 0.4 } else { 0.12 };
        let bottom = Panel::bottom("playset console").frame(Frame::NONE).show_separator_line(false);
        bottom.exact_size(height.round()).resizable(false).show(ui, |ui| {
            ui.separator();
            lines.extend(self.terminal.show(ui, console, &mut self.keys));
        });
        // A client's mode is its server's to change.
        let can = |command: &str| world.config().role.has_authority() && console.allows(command);
        ui.add_enabled_ui(can("switch"), |ui| lines.extend(features::show_modes(ui, world)));
        ui.add_enabled_ui(can("enable") && can("disable"), |ui| {
            lines.extend(features::show_features(ui, world));
        });
        show_progress(ui, console);
        self.show_tabs(ui, console, &mut lines);
        lines
    }

    fn show_tabs(&mut self, ui: &mut Ui, console: ConsoleView<'_>, lines: &mut Vec<String>) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(&mut self.tab, Tab::Actor, "Pawn");
            ui.selectable_value(&mut self.tab, Tab::Graph, "Dependencies");
            let patches = match patches::count(console.world()) {
                0 => "Patches".to_owned(),
                count => format!("Patches ({count})"),
            };
            ui.selectable_value(&mut self.tab, Tab::Patches, patches);
            ui.selectable_value(&mut self.tab, Tab::Profile, "Profile");
            let errors = match self.errors.len() {
                0 => RichText::new("Errors"),
                count => RichText::new(format!("Errors ({count})")).color(ERROR),
            };
            ui.selectable_value(&mut self.tab, Tab::Errors, errors);
        });
        ui.separator();
        let (inspected, height) = (self.inspected(console), ui.available_height() - 6.0);
        let area = ScrollArea::vertical().id_salt(self.tab as u8).max_height(height).auto_shrink(false);
        area.show(ui, |ui| match self.tab {
            Tab::Actor => actor::show(ui, console.world(), inspected, &mut self.chosen),
            Tab::Graph => graph::show(ui, console.world()),
            Tab::Patches => patches::show(ui, console.world()),
            Tab::Profile => lines.extend(profile::show(ui, console)),
            Tab::Errors if self.errors.is_empty() => _ = ui.colored_label(MUTED, "None so far."),
            Tab::Errors => {
                if ui.button("Clear").clicked() {
                    self.errors.clear();
                }
                for (color, text) in self.errors.iter().rev() {
                    ui.add_space(6.0);
                    ui.label(RichText::new(text).monospace().color(*color));
                }
            }
        });
    }
}

/// It keeps its room while nothing loads, so that what is under it does not jump.
fn show_progress(ui: &mut Ui, console: ConsoleView<'_>) {
    let (_, room) = ui.allocate_space([ui.available_width(), 18.0].into());
    if let Some((change, progress)) = console.world().progress() {
        let text = RichText::new(format!("{change}: {}", progress.text())).size(11.0);
        let bar = ProgressBar::new(progress.fraction()).fill(PANEL.lerp_to_gamma(ACCENT, 0.35));
        ui.place(room.shrink2([0.0, 1.0].into()), bar.desired_height(16.0).text(text));
    }
}
