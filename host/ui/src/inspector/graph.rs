//! The active features as a graph. Each stands to the right of what it requires.

use std::collections::BTreeMap;

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, StrokeKind, Ui, vec2};
use playset::{Name, World};

use crate::theme::{ACCENT, EDGE, LINE, MUTED, RAISED, TEXT};

const ROW: f32 = 32.0;

pub(super) fn show(ui: &mut Ui, world: &World) {
    let mut heights = Vec::<usize>::new();
    let mut cells = BTreeMap::<Name, (usize, usize)>::new();
    for feature in world.features() {
        let below = feature.requires.iter().filter_map(|name| cells.get(name));
        let column = below.map(|&(column, _)| column + 1).max().unwrap_or(0);
        heights.resize(heights.len().max(column + 1), 0);
        cells.insert(feature.pack.name, (column, heights[column]));
        heights[column] += 1;
    }
    let Some(&rows) = heights.iter().max() else {
        ui.colored_label(MUTED, "No feature is active.");
        return;
    };

    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), rows as f32 * ROW + 4.0), Sense::hover());
    let gap = if heights.len() > 2 { 22.0 } else { 100.0 };
    let step = (area.width() + gap) / heights.len().max(2) as f32;
    let node = |name: Name| {
        let &(column, row) = cells.get(&name)?;
        let top = (row as f32 + 0.5) * rows as f32 / heights[column] as f32 * ROW - 8.0;
        Some(Rect::from_min_size(
            area.min + vec2(column as f32 * step, top),
            vec2((step - gap).max(8.0), 20.0),
        ))
    };
    let is_hovered = |rect: Rect| response.hover_pos().is_some_and(|cursor| rect.contains(cursor));
    let painter = ui.painter();
    for feature in world.features() {
        let required = feature.requires.iter().map(|&name| (name, LINE));
        for (name, color) in required.chain(feature.optional_present.iter().map(|&name| (name, RAISED))) {
            let Some((from, to)) = node(name).zip(node(feature.pack.name)) else { continue };
            let (start, end, bend) = (from.right_center(), to.left_center(), vec2(gap * 0.6, 0.0));
            let stroke = Stroke::new(1.3, if is_hovered(from) || is_hovered(to) { ACCENT } else { color });
            let points = [start, start + bend, end - bend, end];
            painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
        }
    }
    for (name, rect) in cells.keys().filter_map(|&name| Some((name, node(name)?))) {
        painter.rect(
            rect,
            4.0,
            RAISED,
            (1.0, if is_hovered(rect) { ACCENT } else { EDGE }),
            StrokeKind::Inside,
        );
        let place = rect.left_center() + vec2(6.0, 0.0);
        painter.with_clip_rect(rect).text(place, Align2::LEFT_CENTER, name, FontId::proportional(12.0), TEXT);
    }
    ui.label(RichText::new("Each requires those that lead to it from the left.").size(11.0).color(MUTED));
}
