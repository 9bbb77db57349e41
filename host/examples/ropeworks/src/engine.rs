//! A small engine that knows nothing of Playset: entities, wind and ropes.

use std::collections::BTreeMap;
use std::fmt;

/// Metres that the wind carries a loose body in one frame.
const WIND: f32 = 2.0 / 60.0;

/// A handle to a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entity(u64);

/// Something in the yard. Posts stand still, and all else blows away.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// What it is.
    pub kind: String,
    /// Where it is, in metres.
    pub position: [f32; 2],
}

#[derive(Debug)]
struct Rope {
    entity: Entity,
    anchor: Entity,
    length: f32,
}

/// The entity store and its physics.
#[derive(Debug, Default)]
pub struct Engine {
    bodies: BTreeMap<Entity, Body>,
    ropes: BTreeMap<u64, Rope>,
    issued: u64,
}

impl Engine {
    /// Adds a body at the origin.
    pub fn spawn(&mut self, kind: &str) -> Entity {
        self.spawn_at(kind, [0.0; 2])
    }

    /// Adds a body.
    pub fn spawn_at(&mut self, kind: &str, position: [f32; 2]) -> Entity {
        self.issued += 1;
        self.bodies.insert(Entity(self.issued), Body { kind: kind.to_owned(), position });
        Entity(self.issued)
    }

    /// Removes a body, and the ropes on it.
    pub fn despawn(&mut self, entity: Entity) {
        self.bodies.remove(&entity);
        self.ropes.retain(|_, rope| rope.entity != entity && rope.anchor != entity);
    }

    /// Where a body is, unless it has gone.
    pub fn position(&self, entity: Entity) -> Option<[f32; 2]> {
        self.bodies.get(&entity).map(|body| body.position)
    }

    /// Moves a body.
    pub fn place(&mut self, entity: Entity, position: [f32; 2]) {
        if let Some(body) = self.bodies.get_mut(&entity) {
            body.position = position;
        }
    }

    /// Adds a rope, and gives its number.
    pub fn tie(&mut self, entity: Entity, anchor: Entity, length: f32) -> u64 {
        self.issued += 1;
        self.ropes.insert(self.issued, Rope { entity, anchor, length: length.max(0.0) });
        self.issued
    }

    /// Removes a rope.
    pub fn cut(&mut self, rope: u64) {
        self.ropes.remove(&rope);
    }

    /// The bodies, oldest first.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies.values()
    }

    /// How many ropes there are.
    pub fn ropes(&self) -> usize {
        self.ropes.len()
    }

    /// Runs the physics for a sixtieth of a second.
    pub fn step(&mut self) {
        for body in self.bodies.values_mut().filter(|body| body.kind != "Post") {
            body.position[0] += WIND;
        }
        for rope in self.ropes.values() {
            let Some([x, y]) = self.position(rope.anchor) else { continue };
            let Some(body) = self.bodies.get_mut(&rope.entity) else { continue };
            let (dx, dy) = (body.position[0] - x, body.position[1] - y);
            let slack = rope.length / dx.hypot(dy);
            if slack < 1.0 {
                body.position = [x + dx * slack, y + dy * slack];
            }
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Body { kind, position: [x, y] } in self.bodies() {
            write!(f, "{kind} ({x:.1}, {y:.1}), ")?;
        }
        write!(f, "ropes: {}", self.ropes())
    }
}
