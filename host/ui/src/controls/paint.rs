//! How the screen looks, and what the mouse does on it.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, CursorIcon, FontId, Id, Painter, Pos2, Rect, Response, ScrollArea, Sense, StrokeKind,
    Ui, UiBuilder, pos2, vec2,
};
use playset::Key;
use playset::input::Device;

use super::dialog::Dialog;
use super::lines::{Act, Cell, GAMEPAD, KEYBOARD, Line, Slider};
use crate::theme::{self, ACCENT, BACKDROP, EDGE, ERROR, LINE, MUTED, PANEL, RAISED, SPARK, TEXT};

const LARGEST: [f32; 2] = [900.0, 720.0];
const LINE_HEIGHT: f32 = 28.0;
const HEAD: f32 = 40.0;
const FOOT: f32 = 42.0;
/// The room of the scroll bar.
const GUTTER: f32 = 14.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Focus {
    pub line: usize,
    pub column: usize,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub clicked: Option<Act>,
    pub is_on_dialog_button: bool,
}

#[derive(Default)]
pub(super) struct Sheet {
    focus: Focus,
    /// Whether the focus has yet to be scrolled into view.
    has_moved: bool,
}

impl Sheet {
    /// The list gets shorter when a pack goes.
    pub fn focus(&self, lines: &[Line]) -> Focus {
        Focus { line: self.focus.line.min(lines.len() - 1), ..self.focus }
    }

    pub fn move_focus(&mut self, focus: Focus) {
        (self.focus, self.has_moved) = (focus, true);
    }

    pub fn draw(
        &mut self,
        ui: &mut Ui,
        lines: &[Line],
        dialog: Option<&Dialog>,
        device: Device,
        refusal: &str,
    ) -> Drawn {
        let area = ui.available_rect_before_wrap();
        let panel =
            Rect::from_center_size(area.center(), (area.size() - vec2(32.0, 32.0)).min(LARGEST.into()));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0.0, BACKDROP.gamma_multiply(0.75));
        painter.rect(panel, 8.0, PANEL, (1.0, EDGE), StrokeKind::Inside);
        if ui.rect_contains_pointer(area) {
            ui.ctx().set_cursor_icon(CursorIcon::Default);
        }
        let inner = panel.shrink2(vec2(20.0, 14.0));
        let wide = inner.with_max_x(inner.right() - GUTTER);
        let head = wide.with_max_y(inner.top() + HEAD);
        write(&painter, "Controls", head, Align2::LEFT_CENTER, 22.0, TEXT);
        for (title, span) in [("Keyboard and mouse", KEYBOARD), ("Gamepad", GAMEPAD)] {
            write(&painter, title, part(head, &span).shrink(4.0), Align2::CENTER_BOTTOM, 13.0, MUTED);
        }

        let list = Rect::from_x_y_ranges(inner.x_range(), head.bottom()..=inner.bottom() - FOOT);
        let mut sheet = ui.new_child(UiBuilder::new().id_salt("playset controls").max_rect(list));
        sheet.set_style(theme::style());
        sheet.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        if dialog.is_some() {
            sheet.disable();
        }
        self.focus = self.focus(lines);
        let (mut drawn, foot) = (Drawn::default(), lines.len() - 1);
        ScrollArea::vertical().auto_shrink(false).animated(false).show(&mut sheet, |ui| {
            drawn.clicked = self.draw_list(ui, &lines[..foot], wide.width());
        });
        let bottom = wide.with_min_y(inner.bottom() - LINE_HEIGHT - 2.0);
        drawn.clicked = self.draw_cells(&sheet, &lines[foot], foot, bottom).or(drawn.clicked);
        let (text, color) = match device {
            _ if !refusal.is_empty() => (refusal, ERROR),
            Device::Gamepad => ("D-pad moves    South changes    West unbinds    East closes", MUTED),
            _ => (
                "Arrows move    Enter or a click changes    Delete or a right click unbinds    Esc closes",
                MUTED,
            ),
        };
        write(&painter, text, part(bottom, &(0.0..0.73)), Align2::LEFT_CENTER, 12.0, color);
        dialog.map_or(drawn, |dialog| draw_dialog(ui, &painter, panel, dialog))
    }

    fn draw_list(&mut self, ui: &mut Ui, lines: &[Line], width: f32) -> Option<Act> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (mut group, mut clicked) = (None, None);
        if lines.is_empty() {
            ui.colored_label(MUTED, "This mode has no keys or options.");
        }
        for (place, line) in lines.iter().enumerate() {
            if group.replace(&line.group) != Some(&line.group) && !line.group.is_empty() {
                let (_, rect) = ui.allocate_space(vec2(width, LINE_HEIGHT));
                write(
                    ui.painter(),
                    &line.group.to_uppercase(),
                    rect.shrink2(vec2(0.0, 3.0)),
                    Align2::LEFT_BOTTOM,
                    11.0,
                    ACCENT,
                );
            }
            let (_, rect) = ui.allocate_space(vec2(width, LINE_HEIGHT));
            if self.focus.line == place && std::mem::take(&mut self.has_moved) {
                ui.scroll_to_rect(rect.expand2(vec2(0.0, LINE_HEIGHT)), None);
            }
            if ui.is_rect_visible(rect) {
                write(
                    ui.painter(),
                    &line.label,
                    part(rect, &(0.0..KEYBOARD.start)),
                    Align2::LEFT_CENTER,
                    14.0,
                    TEXT,
                );
                clicked = self.draw_cells(ui, line, place, rect).or(clicked);
            }
        }
        clicked
    }

    fn draw_cells(&mut self, ui: &Ui, line: &Line, place: usize, rect: Rect) -> Option<Act> {
        let mut clicked = None;
        for (column, cell) in line.cells.iter().enumerate() {
            let sense = if cell.slider.is_some() { Sense::CLICK | Sense::DRAG } else { Sense::CLICK };
            let response =
                ui.interact(part(rect, &cell.span).shrink(2.0), ui.id().with((place, column)), sense);
            let has_focus = self.focus.line == place && line.cell_at(self.focus.column) == column;
            let act = match cell.slider {
                Some(slider) => draw_slider(ui.painter(), &response, cell, slider, has_focus),
                None => {
                    draw_button(ui.painter(), &response, &cell.text, color_of(cell), has_focus);
                    cell.act.clone().filter(|_| response.clicked())
                }
            };
            if let Some(act) = act.or_else(|| cell.clear.clone().filter(|_| response.secondary_clicked())) {
                (self.focus, clicked) = (Focus { line: place, column }, Some(act));
            }
        }
        clicked
    }
}

/// The button in the corner while the screen is closed.
pub(super) fn opening_button(ui: &Ui, device: Device, key: Option<Key>) -> Response {
    let text = match (device, key) {
        (Device::Gamepad, _) => "Controls: press both sticks".to_owned(),
        (_, Some(key)) => format!("Controls ({key})"),
        (_, None) => "Controls".to_owned(),
    };
    let size = vec2(if device == Device::Gamepad { 190.0 } else { 104.0 }, 24.0);
    let rect =
        Align2::RIGHT_TOP.anchor_size(ui.available_rect_before_wrap().right_top() + vec2(-18.0, 15.0), size);
    let response = ui.interact(rect, Id::new("playset controls button"), Sense::CLICK);
    draw_button(ui.painter(), &response, &text, Some(MUTED), false);
    response
}

fn draw_dialog(ui: &Ui, painter: &Painter, panel: Rect, dialog: &Dialog) -> Drawn {
    let rect = Rect::from_center_size(panel.center(), vec2(panel.width().min(520.0), 150.0));
    painter.rect(rect, 8.0, BACKDROP, (1.0, ACCENT), StrokeKind::Inside);
    let band = |top: f32| Rect::from_min_size(rect.min + vec2(18.0, top), vec2(rect.width() - 36.0, 32.0));
    write(painter, &dialog.title, band(16.0), Align2::CENTER_CENTER, 18.0, TEXT);
    write(painter, &dialog.text, band(50.0), Align2::CENTER_CENTER, 13.0, MUTED);
    let mut drawn = Drawn::default();
    for (place, (label, act)) in dialog.buttons.iter().enumerate() {
        let offset = (place as f32 - (dialog.buttons.len() - 1) as f32 / 2.0) * 114.0;
        let button = Rect::from_center_size(band(100.0).center() + vec2(offset, 0.0), vec2(106.0, 30.0));
        let response = ui.interact(button, Id::new(("playset controls dialog", label)), Sense::CLICK);
        draw_button(
            painter,
            &response,
            label,
            Some(TEXT),
            dialog.asks_for.is_none() && dialog.focus == place,
        );
        drawn.is_on_dialog_button |= response.contains_pointer();
        drawn.clicked = response.clicked().then(|| act.clone()).or(drawn.clicked);
    }
    drawn
}

/// `None` for one that is greyed out.
fn color_of(cell: &Cell) -> Option<Color32> {
    (cell.act.is_some() || cell.clear.is_some()).then_some(if cell.is_changed { SPARK } else { TEXT })
}

fn draw_button(painter: &Painter, response: &Response, text: &str, color: Option<Color32>, has_focus: bool) {
    let fill = match color {
        Some(_) if response.hovered() => EDGE,
        Some(_) => RAISED,
        None => PANEL,
    };
    let rim = if has_focus { (1.5, ACCENT) } else { (0.0, fill) };
    painter.rect(response.rect, 4.0, fill, rim, StrokeKind::Inside);
    write(
        painter,
        text,
        response.rect.shrink2(vec2(3.0, 0.0)),
        Align2::CENTER_CENTER,
        13.0,
        color.unwrap_or(LINE),
    );
}

/// The value is set when the mouse lets go, so that a drag is saved once.
fn draw_slider(
    painter: &Painter,
    response: &Response,
    cell: &Cell,
    slider: Slider,
    has_focus: bool,
) -> Option<Act> {
    let (rect, range) = (response.rect, slider.max - slider.min);
    let under = |at: Pos2| slider.min + range * f64::from((at.x - rect.left()) / rect.width());
    let is_held = response.clicked() || response.dragged_by(egui::PointerButton::Primary);
    let is_let_go = response.clicked() || response.drag_stopped_by(egui::PointerButton::Primary);
    let chosen =
        response.interact_pointer_pos().filter(|_| is_held || is_let_go).map(|at| slider.snapped(under(at)));
    let value = chosen.unwrap_or(slider.value);
    draw_button(painter, response, "", Some(TEXT), has_focus);
    let filled = rect.with_max_x(rect.left() + rect.width() * ((value - slider.min) / range) as f32);
    painter.rect_filled(filled, 4.0, ACCENT.gamma_multiply(0.3));
    write(painter, &value.to_string(), rect, Align2::CENTER_CENTER, 13.0, color_of(cell).unwrap_or(TEXT));
    chosen.filter(|_| is_let_go).map(|value| slider.set(value))
}

fn part(line: Rect, span: &std::ops::Range<f32>) -> Rect {
    let x = |share: f32| (line.left() + line.width() * share).round();
    Rect::from_min_max(pos2(x(span.start), line.top()), pos2(x(span.end), line.bottom()))
}

/// One line, which is cut short if it does not fit.
fn write(painter: &Painter, text: &str, room: Rect, anchor: Align2, size: f32, color: Color32) {
    let mut job =
        LayoutJob::simple_singleline(text.chars().take(300).collect(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(room.width());
    let galley = painter.layout_job(job);
    painter.galley(anchor.align_size_within_rect(galley.size(), room).min, galley, color);
}
