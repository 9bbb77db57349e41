//! The console: a log, and a line with history and completion.

use std::collections::VecDeque;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Color32, Id, RichText, ScrollArea, TextEdit, TextStyle, Ui};
use playset::{Console, EventKind, Prominence, Report};

use super::heading;
use crate::window::theme::{ERROR, MUTED, SPARK, TEXT};

const MOST_ENTRIES: usize = 200;
const LONGEST_ENTRY: usize = 8000;

/// A key that the console acts on, as against one that edits its line.
#[derive(Clone, Copy)]
pub(in crate::window) enum Typed {
    Begin,
    Leave,
    Run,
    Complete,
    Older,
    Newer,
}

impl Typed {
    pub fn of(key: egui::Key) -> Option<Self> {
        Some(match key {
            egui::Key::Escape => Self::Leave,
            egui::Key::Enter => Self::Run,
            egui::Key::Tab => Self::Complete,
            egui::Key::ArrowUp => Self::Older,
            egui::Key::ArrowDown => Self::Newer,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Terminal {
    /// While this is set, keys are the console's and not the game's.
    pub is_typing: bool,
    pub typed: Option<Typed>,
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
    pub fn show(&mut self, ui: &mut Ui, console: &Console) -> Option<String> {
        ui.separator();
        heading(ui, "Console");
        let height = ui.available_height() - 26.0;
        let log = ScrollArea::vertical().max_height(height).min_scrolled_height(0.0).auto_shrink(false);
        log.stick_to_bottom(true).show(ui, |ui| {
            for (color, text) in &self.log {
                ui.label(RichText::new(text).monospace().color(*color));
            }
        });

        let id = Id::new("console line");
        let hint =
            if self.is_typing { "Tab completes, Esc returns to the game" } else { "Press ` and type help" };
        let edit = TextEdit::singleline(&mut self.line).id(id).font(TextStyle::Monospace).char_limit(1000);
        let mut edited = edit.hint_text(hint).desired_width(f32::INFINITY).show(ui);
        let response = &edited.response.response;
        if ui.input(|input| input.pointer.any_pressed()) {
            self.is_typing = response.contains_pointer();
        }
        let typed = self.typed.take();
        let entered = typed.and_then(|typed| self.act(typed, console));
        if typed.is_some() {
            edited
                .state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.line.chars().count()))));
            edited.state.store(ui.ctx(), id);
        }
        ui.memory_mut(|memory| match (self.is_typing, memory.has_focus(id)) {
            (true, false) => memory.request_focus(id),
            (false, true) => memory.surrender_focus(id),
            _ => {}
        });
        entered
    }

    fn act(&mut self, typed: Typed, console: &Console) -> Option<String> {
        match typed {
            Typed::Begin => self.is_typing = true,
            Typed::Leave => self.is_typing = false,
            Typed::Run => {
                let line = Some(std::mem::take(&mut self.line)).filter(|line| !line.trim().is_empty())?;
                self.history.retain(|other| *other != line);
                self.history.push(line.clone());
                self.recalled = 0;
                return Some(line);
            }
            Typed::Complete => self.complete(console),
            Typed::Older => self.recall(self.recalled + 1),
            Typed::Newer => self.recall(self.recalled.saturating_sub(1)),
        }
        None
    }

    fn recall(&mut self, back: usize) {
        self.recalled = back.min(self.history.len());
        self.line = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
    }

    /// Fills in as much as all candidates share, and lists them if there are several.
    fn complete(&mut self, console: &Console) {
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
