//! The console: a log, and a line with history and completion.

use std::collections::VecDeque;

use egui::text::{CCursor, CCursorRange};
use egui::{Color32, Id, RichText, ScrollArea, TextEdit, TextStyle, Ui};
use playset::{ConsoleView, EventKind, Prominence, Report};

use super::keys::{Action, Keys, is_keyboard};
use crate::theme::{ERROR, MUTED, SPARK, TEXT, heading};

const MOST_ENTRIES: usize = 200;
const LONGEST_ENTRY: usize = 8000;

#[derive(Default)]
pub(super) struct Terminal {
    line: String,
    log: VecDeque<(Color32, String)>,
    history: Vec<String>,
    /// How many lines back in the history the line is from.
    recalled: usize,
}

pub(super) fn color_of(report: &Report) -> Color32 {
    match report.diagnostic() {
        Some(diagnostic) if diagnostic.is_error() => ERROR,
        Some(_) => SPARK,
        None if report.event().is_some() => MUTED,
        None => TEXT,
    }
}

impl Terminal {
    pub fn hear(&mut self, report: &Report) {
        let is_pack_event = matches!(report.event().map(|event| &event.kind), Some(EventKind::Pack { .. }));
        if report.prominence >= Prominence::Mode && !is_pack_event {
            self.write(color_of(report), &report.text());
        }
    }

    pub fn echo(&mut self, line: &str) {
        self.write(TEXT, &format!("> {line}"));
    }

    /// Gives the line, when Enter has been pressed.
    pub fn show(&mut self, ui: &mut Ui, console: ConsoleView<'_>, keys: &mut Keys) -> Option<String> {
        heading(ui, "Console");
        let height = ui.available_height() - 26.0;
        let log = ScrollArea::vertical().max_height(height).min_scrolled_height(0.0).auto_shrink(false);
        log.stick_to_bottom(true).show(ui, |ui| {
            for (color, text) in &self.log {
                ui.label(RichText::new(text).monospace().color(*color));
            }
        });

        let id = Id::new("playset console line");
        let (edits, action) = keys.next_step();
        if (keys.is_typing || !edits.is_empty()) && !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.input_mut(|input| input.events.extend(edits));
        let hint = if keys.is_typing {
            "Tab completes, Esc returns to the game"
        } else {
            "Press the key left of 1, and type help"
        };
        let edit = TextEdit::singleline(&mut self.line).id(id).font(TextStyle::Monospace).char_limit(1000);
        let mut edited = edit.hint_text(hint).desired_width(f32::INFINITY).show(ui);
        ui.input_mut(|input| input.events.retain(|event| !is_keyboard(event)));
        if keys.has_dead_key && edited.response.response.has_focus() {
            ui.ctx().output_mut(|output| output.ime = None);
        }
        keys.line = Some(edited.response.response.rect);

        let entered = self.act(action?, console);
        let end = CCursor::new(self.line.chars().count());
        edited.state.cursor.set_char_range(Some(CCursorRange::one(end)));
        edited.state.store(ui.ctx(), id);
        ui.ctx().request_repaint();
        entered
    }

    fn act(&mut self, action: Action, console: ConsoleView<'_>) -> Option<String> {
        match action {
            Action::Run => {
                let line = Some(std::mem::take(&mut self.line)).filter(|line| !line.trim().is_empty())?;
                self.history.retain(|other| *other != line);
                self.history.push(line.clone());
                self.recalled = 0;
                return Some(line);
            }
            Action::Complete => self.complete(console),
            Action::Older => self.recall(self.recalled + 1),
            Action::Newer => self.recall(self.recalled.saturating_sub(1)),
        }
        None
    }

    fn recall(&mut self, back: usize) {
        self.recalled = back.min(self.history.len());
        self.line = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
    }

    /// Fills in as much as all candidates share, and lists them if there are several.
    fn complete(&mut self, console: ConsoleView<'_>) {
        let completions = console.complete(&self.line);
        let [first, rest @ ..] = &completions.candidates[..] else { return };
        let mut shared = first.clone();
        while !rest.iter().all(|other| other.starts_with(&shared)) {
            shared.pop();
        }
        if rest.is_empty() {
            shared.push(' ');
        } else {
            self.write(MUTED, &completions.candidates.join("  "));
        }
        if completions.start + shared.len() >= self.line.len() {
            self.line.replace_range(completions.start.., &shared);
        }
    }

    fn write(&mut self, color: Color32, text: &str) {
        if self.log.len() == MOST_ENTRIES {
            self.log.pop_front();
        }
        self.log.push_back((color, text.chars().take(LONGEST_ENTRY).collect()));
    }
}
