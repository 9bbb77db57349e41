//! A drawing that knows its size, so that it can be arranged before it is placed.

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, StrokeKind, Vec2, vec2};

use crate::theme::{EDGE, PANEL};

#[derive(Default)]
pub(super) struct Card {
    pub size: Vec2,
    /// From the top left corner, back to front.
    pub shapes: Vec<Shape>,
    /// The rows of a menu that are in it, each with its place in the whole list.
    pub rows: Vec<(usize, Rect)>,
}

impl Card {
    pub fn blank(size: Vec2) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.size)
    }

    pub fn fill(&mut self, rect: Rect, rounding: f32, color: Color32) {
        self.shapes.push(Shape::rect_filled(rect, rounding, color));
    }

    pub fn outline(&mut self, rounding: f32, color: Color32) {
        self.shapes.push(Shape::rect_stroke(self.bounds(), rounding, (1.0, color), StrokeKind::Inside));
    }

    /// Adds another, with that one's `anchor` at this point.
    pub fn put(&mut self, mut card: Self, anchor: Align2, at: Pos2) {
        let corner = anchor.anchor_size(at, card.size).min.round();
        card.shapes.iter_mut().for_each(|shape| shape.translate(corner.to_vec2()));
        self.shapes.append(&mut card.shapes);
        self.rows.extend(card.rows.iter().map(|&(row, rect)| (row, rect.translate(corner.to_vec2()))));
    }

    /// Adds another in a corner, at an edge or in the middle.
    pub fn align(&mut self, card: Self, anchor: Align2) {
        self.put(card, anchor, anchor.pos_in_rect(&self.bounds()));
    }

    pub fn row(cards: impl IntoIterator<Item = Self>, gap: f32) -> Self {
        let cards = Vec::from_iter(cards.into_iter().filter(|card| card.size != Vec2::ZERO));
        let height = cards.iter().map(|card| card.size.y).fold(0.0, f32::max);
        let (mut row, mut left) = (Self::default(), 0.0);
        for card in cards {
            row.size = vec2(left + card.size.x, height);
            row.put(card, Align2::LEFT_CENTER, Pos2::new(left, height / 2.0));
            left = row.size.x + gap;
        }
        row
    }

    /// Only the horizontal part of `side` counts.
    pub fn column(cards: impl IntoIterator<Item = Self>, gap: f32, side: Align2) -> Self {
        let cards = Vec::from_iter(cards.into_iter().filter(|card| card.size != Vec2::ZERO));
        let width = cards.iter().map(|card| card.size.x).fold(0.0, f32::max);
        let (mut column, mut top) = (Self::default(), 0.0);
        for card in cards {
            column.size = vec2(width, top + card.size.y);
            let anchor = Align2([side.x(), Align2::LEFT_TOP.y()]);
            column.put(card, anchor, Pos2::new(width * side.x().to_factor(), top));
            top = column.size.y + gap;
        }
        column
    }

    /// As many rows as it takes to stay within this width.
    pub fn wrapped(cards: Vec<Self>, gap: f32, width: f32) -> Self {
        let (mut rows, mut used) = (Vec::<Vec<Self>>::new(), 0.0);
        for card in cards {
            used += card.size.x + gap;
            match rows.last_mut().filter(|_| used <= width + gap) {
                Some(row) => row.push(card),
                None => {
                    used = card.size.x + gap;
                    rows.push(vec![card]);
                }
            }
        }
        Self::column(rows.into_iter().map(|row| Self::row(row, gap)), 4.0, Align2::CENTER_TOP)
    }

    /// With a backing, to be read over the level.
    pub fn on_plate(self, padding: Vec2) -> Self {
        let mut plate = Self::blank(self.size + padding * 2.0);
        plate.fill(plate.bounds(), 6.0, PANEL.gamma_multiply(if padding.y > 10.0 { 0.98 } else { 0.8 }));
        plate.outline(6.0, EDGE);
        plate.align(self, Align2::CENTER_CENTER);
        plate
    }

    /// Gives the rows of its menus, where they are on the screen.
    pub fn draw(self, painter: &Painter, anchor: Align2, at: Pos2) -> Vec<(usize, Rect)> {
        let mut screen = Self::default();
        screen.put(self, anchor, at);
        painter.extend(screen.shapes);
        screen.rows
    }
}
