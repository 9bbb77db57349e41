//! Drawing in metres.

use std::f32::consts::TAU;

use eframe::egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use playset::Vec3;

use crate::level::HALF_SIZE;

/// Maps the ground, where Y is up, to the screen.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    center: Pos2,
    /// Points a metre.
    pub scale: f32,
}

impl Camera {
    /// Shows the whole level in this part of the screen.
    pub fn fit(area: Rect) -> Self {
        let scale = (area.size() / (Vec2::from(HALF_SIZE) * 2.0 + Vec2::splat(1.0))).min_elem();
        Self { center: area.center(), scale: scale.max(1.0) }
    }

    /// Where the level's floor is on the screen.
    pub fn floor(self) -> Rect {
        Rect::from_center_size(self.center, Vec2::from(HALF_SIZE) * 2.0 * self.scale)
    }

    pub fn screen(self, point: Vec2) -> Pos2 {
        self.center + vec2(point.x, -point.y) * self.scale
    }

    pub fn ground(self, point: Pos2) -> Vec2 {
        vec2(point.x - self.center.x, self.center.y - point.y) / self.scale
    }
}

/// A point of the scene, kept within a distance at which drawing stays cheap and finite.
pub(super) fn flat([x, y, _]: Vec3) -> Vec2 {
    vec2(bounded(x, -1e3, 1e3), bounded(y, -1e3, 1e3))
}

/// Like `clamp`, for a number from a pack, which may be NaN.
pub(super) fn bounded(number: f32, low: f32, high: f32) -> f32 {
    if number.is_nan() { low } else { number.clamp(low, high) }
}

pub(super) struct Canvas {
    pub painter: Painter,
    pub camera: Camera,
}

impl Canvas {
    pub fn disc(&self, at: Vec2, radius: f32, color: Color32) {
        self.painter.circle_filled(self.camera.screen(at), radius * self.camera.scale, color);
    }

    pub fn ring(&self, at: Vec2, radius: f32, width: f32, color: Color32) {
        self.painter.circle_stroke(
            self.camera.screen(at),
            radius * self.camera.scale,
            self.stroke(width, color),
        );
    }

    /// Clockwise from the top, for this part of a turn.
    pub fn arc(&self, at: Vec2, radius: f32, part: f32, width: f32, color: Color32) {
        let point = |step: u8| at + Vec2::angled(TAU * (0.25 - part * f32::from(step) / 48.0)) * radius;
        let points = (0..=48).map(|step| self.camera.screen(point(step))).collect();
        self.painter.line(points, self.stroke(width, color));
    }

    pub fn line(&self, from: Vec2, to: Vec2, width: f32, color: Color32) {
        self.painter.line_segment([from, to].map(|end| self.camera.screen(end)), self.stroke(width, color));
    }

    /// Light that fades to nothing at `radius`.
    pub fn glow(&self, at: Vec2, radius: f32, color: Color32) {
        const SIDES: u32 = 24;
        let mut mesh = Mesh::default();
        mesh.colored_vertex(self.camera.screen(at), color.additive());
        for side in 0..SIDES {
            let rim = at + Vec2::angled(TAU * side as f32 / SIDES as f32) * radius;
            mesh.colored_vertex(self.camera.screen(rim), Color32::TRANSPARENT);
            mesh.add_triangle(0, side + 1, (side + 1) % SIDES + 1);
        }
        self.painter.add(Shape::mesh(mesh));
    }

    /// A streak that is brightest at its head.
    pub fn trail(&self, tail: Vec2, head: Vec2, width: f32, color: Color32) {
        let side = (head - tail).normalized().rot90() * width / 2.0;
        let mut mesh = Mesh::default();
        mesh.colored_vertex(self.camera.screen(tail), Color32::TRANSPARENT);
        mesh.colored_vertex(self.camera.screen(head + side), color);
        mesh.colored_vertex(self.camera.screen(head - side), color);
        mesh.add_triangle(0, 1, 2);
        self.painter.add(Shape::mesh(mesh));
    }

    pub fn rect(&self, a: Vec2, b: Vec2) -> Rect {
        Rect::from_two_pos(self.camera.screen(a), self.camera.screen(b))
    }

    fn stroke(&self, width: f32, color: Color32) -> Stroke {
        Stroke::new(width * self.camera.scale, color)
    }
}
