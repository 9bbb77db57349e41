//! The floor and the walls.

use eframe::egui::{Color32, StrokeKind, Vec2, vec2};

use super::paint::{Canvas, flat};
use super::theme::{EDGE, FLOOR, GRID, WALL, WALL_RIM};
use crate::level::{HALF_SIZE, LEVEL, markers};

/// Where shadows fall, in metres.
pub(super) const SHADOW: Vec2 = vec2(0.16, -0.24);

pub(super) fn draw_floor(canvas: &Canvas) {
    let half = Vec2::from(HALF_SIZE);
    canvas.painter.rect_filled(canvas.rect(-half, half), 0.0, FLOOR);
    for metres in (-18..=18_i8).step_by(2).map(f32::from) {
        canvas.line(vec2(metres, -half.y), vec2(metres, half.y), 0.045, GRID);
        if metres.abs() < half.y {
            canvas.line(vec2(-half.x, metres), vec2(half.x, metres), 0.045, GRID);
        }
    }
    canvas.glow(Vec2::ZERO, half.y, Color32::from_rgb(9, 13, 21));
    let marking = EDGE.gamma_multiply(0.6);
    canvas.ring(Vec2::ZERO, 4.0, 0.08, marking);
    for side in [-1.0, 1.0] {
        canvas.line(vec2(0.0, 4.0 * side), vec2(0.0, half.y * side), 0.08, marking);
    }
    for pad in markers("spawn") {
        canvas.ring(flat(pad), 0.7, 0.06, marking);
    }
}

/// Each layer is drawn for all walls before the next, so that walls which touch look like one.
pub(super) fn draw_walls(canvas: &Canvas) {
    let layers =
        [(SHADOW, 0.0, Color32::from_black_alpha(90)), (Vec2::ZERO, 0.0, WALL_RIM), (Vec2::ZERO, 0.07, WALL)];
    for (offset, inset, color) in layers {
        for wall in &LEVEL.walls {
            let [low, high] = [wall.bounds.mins, wall.bounds.maxs].map(|at| vec2(at.x, at.y) + offset);
            if wall.round {
                canvas.disc((low + high) / 2.0, (high.x - low.x) / 2.0 - inset, color);
            } else {
                let rect = canvas.rect(low, high).shrink(inset * canvas.camera.scale);
                canvas.painter.rect(rect, 2.0, color, (0.0, color), StrokeKind::Inside);
            }
        }
    }
}
