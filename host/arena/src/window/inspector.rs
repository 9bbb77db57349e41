//! The inspector. It only reads the world: each change that it makes is a console line.

mod actor;
mod features;
mod graph;
mod terminal;

use eframe::egui::{Color32, Frame, Panel, ProgressBar, RichText, ScrollArea, Ui};
use playset::{Actor, Console, Report};

use self::terminal::Terminal;
pub(super) use self::terminal::Typed;
use super::theme::{ACCENT, ERROR, MUTED, PANEL};

const WIDTH: f32 = 340.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Actor,
    Graph,
    Errors,
}

#[derive(Default)]
pub(super) struct Inspector {
    is_closed: bool,
    toggle_is_down: bool,
    tab: Tab,
    /// `None` follows the player's own pawn.
    chosen: Option<Actor>,
    terminal: Terminal,
    /// Oldest first.
    errors: Vec<(Color32, String)>,
}

impl Inspector {
    pub fn is_typing(&self) -> bool {
        self.terminal.is_typing
    }

    pub fn has_key_to_act_on(&self) -> bool {
        self.terminal.typed.is_some()
    }

    pub fn on_toggle_key(&mut self, down: bool) {
        if !std::mem::replace(&mut self.toggle_is_down, down) && down {
            self.is_closed ^= true;
            self.terminal.is_typing = false;
        }
    }

    pub fn on_console_key(&mut self) {
        self.on_typed(if self.is_typing() { Typed::Leave } else { Typed::Begin });
        self.is_closed = false;
    }

    pub fn on_typed(&mut self, typed: Typed) {
        self.terminal.typed = Some(typed);
    }

    pub fn hear(&mut self, report: &Report) {
        self.terminal.hear(report);
        if let Some(diagnostic) = report.diagnostic() {
            let entry = (terminal::color_of(report), report.text());
            self.errors.retain(|other| *other != entry);
            self.errors.push(entry);
            self.errors.drain(..self.errors.len().saturating_sub(50));
            // A mistyped command is answered where it was typed. Anything else would go unseen.
            if diagnostic.is_error() && !self.is_typing() {
                (self.tab, self.is_closed) = (Tab::Errors, false);
            }
        }
    }

    /// The actor that it shows.
    pub fn inspected(&self, console: &Console) -> Option<Actor> {
        let (world, player) = (console.world(), console.player());
        let own = player.map(|player| world.pawn(player).unwrap_or(player.controller()));
        self.chosen.filter(|&actor| world.class(actor).is_some()).or(own)
    }

    /// Gives the console lines that its user asked for.
    pub fn show(&mut self, ui: &mut Ui, console: &Console) -> Vec<String> {
        let mut lines = Vec::new();
        if self.is_closed {
            return lines;
        }
        let frame = Frame::NONE.fill(PANEL).inner_margin(10);
        Panel::right("inspector").exact_size(WIDTH).resizable(false).frame(frame).show(ui, |ui| {
            let height = ui.available_height() * if self.is_typing() { 0.4 } else { 0.12 };
            let bottom = Panel::bottom("console").frame(Frame::NONE).show_separator_line(false);
            bottom.exact_size(height.round()).resizable(false).show(ui, |ui| {
                lines.extend(self.terminal.show(ui, console));
            });
            // A client's mode is its server's to change.
            ui.add_enabled_ui(console.world().config().role.has_authority(), |ui| {
                lines.extend(features::show_modes(ui, console.world()));
                lines.extend(features::show_features(ui, console.world()));
            });
            show_progress(ui, console);
            self.show_tabs(ui, console);
        });
        for line in &lines {
            self.terminal.echo(line);
        }
        lines
    }

    fn show_tabs(&mut self, ui: &mut Ui, console: &Console) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Actor, "Pawn");
            ui.selectable_value(&mut self.tab, Tab::Graph, "Dependencies");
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
fn show_progress(ui: &mut Ui, console: &Console) {
    let (_, room) = ui.allocate_space([ui.available_width(), 18.0].into());
    if let Some((change, progress)) = console.world().progress() {
        let text = RichText::new(format!("{change}: {}", progress.text())).size(11.0);
        let bar = ProgressBar::new(progress.fraction()).fill(PANEL.lerp_to_gamma(ACCENT, 0.35));
        ui.place(room.shrink2([0.0, 1.0].into()), bar.desired_height(16.0).text(text));
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.2).color(ACCENT));
}
