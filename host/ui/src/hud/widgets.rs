//! How each kind of content looks. Any kind can be in any slot; some slots make it larger or smaller.

use std::time::Duration;

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Vec2, pos2, vec2};
use playset::input::{Device, KeyboardLayout};
use playset::services::{Content, Widget};
use playset::{Change, Progress};

use super::card::Card;
use super::icons::Icons;
use super::key_caps::caps;
use crate::theme::{self, ACCENT, BACKDROP, EDGE, MUTED, RAISED, TEXT};

/// A longer list shows this many rows round the selected one.
const MOST_ROWS: usize = 12;
const MOST_CHARACTERS: usize = 600;
const WIDEST_TEXT: f32 = 460.0;

pub(super) struct Designer<'a> {
    pub painter: &'a Painter,
    pub icons: &'a mut Icons,
    pub device: Device,
    pub layout: &'a KeyboardLayout,
}

impl Designer<'_> {
    pub fn widget(&mut self, widget: &Widget) -> Card {
        let (slot, color) = (widget.slot.as_str(), widget.color.map(theme::color));
        let accent = color.unwrap_or(ACCENT);
        let (body, icon_size) = match &widget.content {
            Content::Hidden => return Card::default(),
            Content::Text(text) => {
                let size = if matches!(slot, "score" | "menu") { 22.0 } else { 14.0 };
                (self.text(text, size, color.unwrap_or(TEXT)), size + 4.0)
            }
            &Content::Bar { ref label, value, max } => {
                let fraction = share(value, max);
                let number = format!("{:.0}", value.ceil());
                match slot {
                    "score" => (self.bar(label, &number, fraction, accent, vec2(130.0, 34.0)), 26.0),
                    "weapon" => (self.bar(label, &number, fraction, accent, vec2(170.0, 40.0)), 44.0),
                    _ => (self.bar(label, &number, fraction, accent, vec2(180.0, 22.0)), 20.0),
                }
            }
            &Content::Cooldown { ref label, left, total, .. } if slot == "effects" => {
                let seconds =
                    if total > 0.0 { format!("{:.0}", left.ceil().min(999.0)) } else { String::new() };
                let fraction = if total > 0.0 { share(left, total) } else { 1.0 };
                let bar = self.bar(label, &seconds, fraction, accent, vec2(84.0, 22.0));
                let icon = self.icon(widget, 22.0, Color32::WHITE).unwrap_or_default();
                return Card::row([icon, bar], 6.0).on_plate(vec2(8.0, 5.0));
            }
            &Content::Cooldown { ref label, ref key, left, total } => {
                let tile = self.tile(widget, label, [left, total], accent);
                let key =
                    caps(key, self.device, self.layout).first().map(|cap| self.cap(cap)).unwrap_or_default();
                let name = Card::row([key, self.text(label, 12.0, MUTED)], 4.0);
                let mut card = Card::blank(vec2(name.size.x.max(76.0), tile.size.y + 22.0));
                card.align(tile, Align2::CENTER_TOP);
                card.align(name, Align2::CENTER_BOTTOM);
                return card;
            }
            Content::List { rows, title, selected: None }
                if matches!(slot, "keys" | "prompt") && title.is_empty() =>
            {
                (Card::row(rows.iter().take(MOST_ROWS).map(|row| self.key_hint(row)), 16.0), 16.0)
            }
            Content::List { title, rows, selected } => {
                let selected = selected.map(|row| row as usize);
                (self.list(title, rows, selected, accent, slot == "menu"), 20.0)
            }
        };
        Card::row([self.icon(widget, icon_size, Color32::WHITE).unwrap_or_default(), body], 8.0)
    }

    pub fn loading(&self, change: &Change, progress: &Progress, waited: Duration) -> Card {
        let title = match change {
            Change::Switch { experience: name, .. }
            | Change::Enable(name)
            | Change::EnableCascade(name)
            | Change::Reload(name) => {
                format!("Loading {name}")
            }
            _ => "Loading".to_owned(),
        };
        let step = String::from_iter(progress.text().chars().take(44));
        let mut bar = self.bar(
            &step,
            &format!("{} s", waited.as_secs()),
            progress.fraction(),
            ACCENT,
            vec2(340.0, 24.0),
        );
        // A build cannot say how far it has come, so a moving glint shows that it goes on.
        let middle = bar.size.x * (0.5 - 0.42 * (waited.as_secs_f32() * 2.0).cos());
        let glint = Rect::from_center_size(pos2(middle, bar.size.y - 3.0), vec2(bar.size.x * 0.16, 6.0));
        bar.fill(glint, 3.0, ACCENT.gamma_multiply(0.6));
        let note = if waited.as_secs() < 3 {
            ""
        } else {
            "Packs are built from source once. Later starts are quick."
        };
        Card::column(
            [self.text(&title, 18.0, TEXT), bar, self.text(note, 12.0, MUTED)],
            8.0,
            Align2::LEFT_TOP,
        )
    }

    pub fn text(&self, text: &str, size: f32, color: Color32) -> Card {
        self.text_in(text, FontId::proportional(size), color)
    }

    fn text_in(&self, text: &str, font: FontId, color: Color32) -> Card {
        if text.is_empty() {
            return Card::default();
        }
        let galley =
            self.painter.layout(text.chars().take(MOST_CHARACTERS).collect(), font, color, WIDEST_TEXT);
        Card {
            size: galley.size(),
            shapes: vec![Shape::galley(pos2(0.0, 0.0), galley, color)],
            rows: Vec::new(),
        }
    }

    fn icon(&mut self, widget: &Widget, size: f32, tint: Color32) -> Option<Card> {
        let texture = self.icons.get(self.painter.ctx(), widget.icon.as_ref()?)?;
        let mut card = Card::blank(Vec2::splat(size));
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        card.shapes.push(Shape::image(texture, card.bounds(), whole, tint));
        Some(card)
    }

    /// The label and the number stand on a track. The taller it is, the larger the number.
    fn bar(&self, label: &str, number: &str, fraction: f32, color: Color32, size: Vec2) -> Card {
        let is_large = size.y > 30.0;
        let label = self.text(label, if is_large { 14.0 } else { 12.0 }, if is_large { TEXT } else { MUTED });
        let number =
            self.text_in(number, FontId::monospace(if is_large { size.y * 0.6 } else { 12.0 }), TEXT);
        let mut card = Card::blank(vec2(size.x.max(label.size.x + number.size.x + 10.0), size.y));
        let track = card.bounds().with_min_y(size.y - 6.0);
        card.fill(track, 3.0, RAISED);
        if fraction > 0.0 {
            card.fill(track.with_max_x(track.width() * fraction), 3.0, color);
        }
        card.put(label, Align2::LEFT_BOTTOM, track.left_top() - vec2(0.0, if is_large { 4.0 } else { 1.0 }));
        card.put(number, Align2::RIGHT_BOTTOM, track.right_top() - vec2(0.0, 1.0));
        card
    }

    fn tile(&mut self, widget: &Widget, label: &str, [left, total]: [f32; 2], color: Color32) -> Card {
        let (mut tile, is_ready) = (Card::blank(Vec2::splat(46.0)), left <= 0.0);
        tile.fill(tile.bounds(), 8.0, RAISED);
        let tint = Color32::WHITE.gamma_multiply(if is_ready { 1.0 } else { 0.25 });
        let initial = String::from_iter(label.chars().take(1));
        let picture = self.icon(widget, 32.0, tint).unwrap_or_else(|| self.text(&initial, 24.0, tint));
        tile.align(picture, Align2::CENTER_CENTER);
        if !is_ready {
            let waiting = tile.bounds().with_max_y(tile.size.y * share(left, total));
            tile.fill(waiting, 8.0, BACKDROP.gamma_multiply(0.7));
            let seconds = if left < 10.0 { format!("{left:.1}") } else { format!("{:.0}", left.min(999.0)) };
            tile.align(self.text_in(&seconds, FontId::monospace(14.0), TEXT), Align2::CENTER_CENTER);
        }
        tile.outline(8.0, if is_ready { color } else { EDGE });
        tile
    }

    fn cap(&self, text: &str) -> Card {
        let text = self.text_in(text, FontId::monospace(10.0), TEXT);
        let mut cap = Card::blank(vec2((text.size.x + 8.0).max(17.0), 17.0));
        cap.fill(cap.bounds(), 3.0, RAISED);
        cap.outline(3.0, EDGE);
        cap.align(text, Align2::CENTER_CENTER);
        cap
    }

    /// From a row such as `W A S D<tab>Move`.
    fn key_hint(&self, row: &str) -> Card {
        let (keys, label) = row.split_once('\t').unwrap_or(("", row));
        let caps = caps(keys, self.device, self.layout);
        if caps.is_empty() && !keys.is_empty() {
            return Card::default();
        }
        let caps = Card::row(caps.iter().take(8).map(|cap| self.cap(cap)), 2.0);
        Card::row([caps, self.text(label, 12.0, MUTED)], 5.0)
    }

    fn list(
        &self,
        title: &str,
        rows: &[String],
        selected: Option<usize>,
        color: Color32,
        is_menu: bool,
    ) -> Card {
        let (size, padding) = if is_menu { (16.0, vec2(12.0, 7.0)) } else { (12.0, vec2(0.0, 1.0)) };
        let first =
            selected.unwrap_or(0).saturating_sub(MOST_ROWS / 2).min(rows.len().saturating_sub(MOST_ROWS));
        let mut widths = [0.0_f32; 6];
        let cells = Vec::from_iter(rows.iter().skip(first).take(MOST_ROWS).map(|row| {
            Vec::from_iter(row.split('\t').zip(&mut widths).enumerate().map(|(column, (text, width))| {
                let cell = if column == 0 {
                    self.text(text, size, TEXT)
                } else {
                    self.text(text, size.min(14.0), MUTED)
                };
                *width = width.max(cell.size.x + 24.0);
                cell
            }))
        }));
        let width =
            (widths.iter().sum::<f32>() - 24.0 + padding.x * 2.0).max(if is_menu { 220.0 } else { 0.0 });
        let lines = cells.into_iter().enumerate().map(|(index, cells)| {
            let height = cells.iter().map(|cell| cell.size.y).fold(size, f32::max) + padding.y * 2.0;
            let (mut line, mut left) = (Card::blank(vec2(width, height)), padding.x);
            if is_menu && selected.is_some() {
                line.rows.push((first + index, line.bounds()));
            }
            if selected == Some(first + index) {
                line.fill(line.bounds(), 5.0, color.gamma_multiply(0.18));
                line.outline(5.0, color);
            }
            for (cell, width) in cells.into_iter().zip(widths) {
                line.put(cell, Align2::LEFT_CENTER, pos2(left, height / 2.0));
                left += width;
            }
            line
        });
        let title = self.text(title, size * 1.6, color);
        Card::column([title, Card::column(lines, 0.0, Align2::LEFT_TOP)], size * 0.7, Align2::CENTER_TOP)
    }
}

/// From 0 to 1, whatever numbers a pack gives.
fn share(part: f32, whole: f32) -> f32 {
    let share = part / whole;
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}
