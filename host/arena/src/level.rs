//! The one level: its walls and markers. One quarter is written down, and mirrored in both axes.

use std::sync::LazyLock;

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::Vector;
use parry2d::query::{PointQuery, Ray, RayCast};
use parry2d::shape::Ball;
use playset::Vec3;

/// Half the width and height of the floor.
pub(crate) const HALF_SIZE: [f32; 2] = [20.0, 13.0];
pub(crate) const BODY_RADIUS: f32 = 0.5;

/// Left, bottom, right, top. One that starts on an axis is joined with its mirror image.
const BLOCKS: [[f32; 4]; 8] = [
    [HALF_SIZE[0], 0.0, HALF_SIZE[0] + 0.5, HALF_SIZE[1] + 0.5],
    [0.0, HALF_SIZE[1], HALF_SIZE[0] + 0.5, HALF_SIZE[1] + 0.5],
    [14.0, 0.0, 15.0, 3.0],
    [3.5, 5.0, 8.0, 6.0],
    [7.0, 3.5, 8.0, 6.0],
    [0.0, 5.0, 1.0, 6.0],
    [11.0, 8.0, 13.0, 10.0],
    [17.0, 6.5, 20.0, 7.5],
];
/// Centre and radius.
const PILLARS: [[f32; 3]; 2] = [[11.0, 3.5, 0.8], [6.0, 10.0, 0.9]];
const SPAWNS: &[[f32; 2]] = &[[17.5, 0.0], [17.5, 2.2], [18.0, 4.6], [18.0, 10.5]];
const OBJECTIVES: &[[f32; 2]] = &[[0.0, 0.0], [0.0, 9.5]];
const WAYPOINTS: &[[f32; 2]] = &[
    [15.8, 4.0],
    [13.1, 4.0],
    [12.0, 0.0],
    [8.9, 2.4],
    [6.0, 2.5],
    [2.25, 4.0],
    [2.25, 7.0],
    [9.2, 7.0],
    [14.6, 7.0],
    [9.5, 11.5],
    [14.0, 11.3],
    [3.5, 11.6],
];

/// A body moves at most this far between two checks, so that it cannot jump a wall.
const STEP: f32 = BODY_RADIUS / 2.0;
/// Bounds the work of one move that meets a wall. It is longer than any way across the level.
const LONGEST_MOVE: f32 = 128.0;

pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

pub(crate) struct Level {
    pub(crate) walls: Vec<Wall>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Wall {
    pub(crate) bounds: Aabb,
    /// It is the circle inside its bounds.
    pub(crate) round: bool,
}

impl Wall {
    fn ball(&self) -> Ball {
        Ball::new(self.bounds.half_extents().x)
    }

    fn cast(&self, ray: &Ray, range: f32) -> Option<f32> {
        if self.round {
            self.ball().cast_local_ray(&ray.translate_by(-self.bounds.center()), range, true)
        } else {
            self.bounds.cast_local_ray(ray, range, true)
        }
    }

    /// The nearest place where a body does not overlap this wall.
    fn push_out(&self, body: Vector) -> Vector {
        if self.round {
            let (center, apart) = (self.bounds.center(), self.ball().radius + BODY_RADIUS);
            let away = body - center;
            return if away.length() < apart { center + away.normalize_or(Vector::X) * apart } else { body };
        }
        let nearest = self.bounds.project_local_point(body, false);
        let away = if nearest.is_inside { nearest.point - body } else { body - nearest.point };
        if nearest.is_inside || away.length() < BODY_RADIUS {
            nearest.point
                + away.normalize_or((body - self.bounds.center()).normalize_or(Vector::X)) * BODY_RADIUS
        } else {
            body
        }
    }
}

impl Level {
    fn new() -> Self {
        let blocks = BLOCKS.map(|[left, bottom, right, top]| {
            let from = |low: f32, high: f32| if low == 0.0 { -high } else { low };
            (Vector::new(from(left, right), from(bottom, top)), Vector::new(right, top), false)
        });
        let pillars =
            PILLARS.map(|[x, y, radius]| (Vector::new(x, y) - radius, Vector::new(x, y) + radius, true));
        let mut walls = Vec::new();
        for (low, high, round) in blocks.into_iter().chain(pillars) {
            for mirror in mirrors() {
                let (a, b) = (low * mirror, high * mirror);
                let wall = Wall { bounds: Aabb::new(a.min(b), a.max(b)), round };
                if !walls.contains(&wall) {
                    walls.push(wall);
                }
            }
        }
        Self { walls }
    }

    /// How far along the ray the first wall is.
    pub(crate) fn cast(&self, ray: &Ray, range: f32) -> Option<f32> {
        let end = ray.point_at(range);
        let swept = Aabb::new(ray.origin.min(end), ray.origin.max(end));
        self.touching(swept).filter_map(|wall| wall.cast(ray, range)).min_by(f32::total_cmp)
    }

    /// Where a body ends up that tries to move by `offset`, sliding along what it meets.
    pub(crate) fn slide(&self, from: Vector, offset: Vector) -> Vector {
        let to = from + offset;
        if self.touching(Aabb::new(from.min(to), from.max(to)).loosened(BODY_RADIUS)).next().is_none() {
            return to;
        }
        let length = offset.length().min(LONGEST_MOVE);
        let steps = (length / STEP).ceil().max(1.0);
        let step = (offset / offset.abs().max_element().max(1.0)).normalize_or_zero() * (length / steps);
        (0..steps as u32).fold(from, |body, _| {
            let body = body + step;
            let near = Aabb::from_half_extents(body, Vector::splat(BODY_RADIUS + STEP));
            self.touching(near).fold(body, |body, wall| wall.push_out(body))
        })
    }

    fn touching(&self, area: Aabb) -> impl Iterator<Item = &Wall> {
        self.walls.iter().filter(move |wall| wall.bounds.intersects(&area))
    }
}

fn mirrors() -> [Vector; 4] {
    [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(Vector::from)
}

/// The level's points of one kind.
pub(crate) fn markers(kind: &str) -> Vec<Vec3> {
    let quarter = match kind {
        "spawn" => SPAWNS,
        "objective" => OBJECTIVES,
        "waypoint" => WAYPOINTS,
        _ => &[],
    };
    let mut points = Vec::new();
    for &point in quarter {
        for mirror in mirrors() {
            let point = (Vector::from(point) * mirror).extend(0.0).to_array();
            if !points.contains(&point) {
                points.push(point);
            }
        }
    }
    points
}
