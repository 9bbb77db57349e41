//! How a pack asks for an actor to be drawn, in a game that has no art for it.

use serde::{Deserialize, Serialize};

/// Red, green and blue.
pub type Color = [u8; 3];

/// The value of the component [`Look::COMPONENT`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[doc(alias = "appearance")]
pub struct Look {
    /// What to draw.
    pub shape: Shape,
    /// Its size, in metres.
    pub radius: f32,
    /// Its colour.
    pub color: Color,
    /// How much of a zone is filled, from 0 to 1.
    pub fill: f32,
}

impl Look {
    /// The name of the component.
    pub const COMPONENT: &str = "Look";
}

impl Default for Look {
    fn default() -> Self {
        Self { shape: Shape::Body, radius: 0.5, color: [200, 200, 200], fill: 0.0 }
    }
}

/// The kinds of thing that every game can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A figure that faces its aim.
    Body,
    /// Something small that flies along its aim.
    Projectile,
    /// An area on the ground.
    Zone,
}
