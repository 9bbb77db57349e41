//! Where an actor stands and aims, as the scene service has it.

use playset::services::{Scene, vector};
use playset::{Actor, Context, Service, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) const SCENE: Service<dyn Scene> = Service::new();
/// Positions travel in millimetres, and each axis of an aim in thousandths.
const STEPS: f32 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Exact", into = "Exact")]
pub(crate) struct Pose {
    pub position: Vec3,
    pub aim: Vec3,
}

/// A pose as it travels, which is shorter on a flat level.
#[derive(Serialize, Deserialize)]
enum Exact {
    Flat([f32; 2], [f32; 2]),
    Full(Vec3, Vec3),
}

impl From<Pose> for Exact {
    fn from(Pose { position, aim }: Pose) -> Self {
        match (position, aim) {
            ([x, y, 0.0], [right, up, 0.0]) => Self::Flat([x, y], [right, up]),
            _ => Self::Full(position, aim),
        }
    }
}

impl From<Exact> for Pose {
    fn from(exact: Exact) -> Self {
        match exact {
            Exact::Flat([x, y], [right, up]) => Self { position: [x, y, 0.0], aim: [right, up, 0.0] },
            Exact::Full(position, aim) => Self { position, aim },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rounded([i64; 3], [i16; 3]);

impl Pose {
    pub const UNPLACED: Self = Self { position: [0.0; 3], aim: [1.0, 0.0, 0.0] };

    /// In a game with no scene, nothing is ever placed.
    pub fn find(cx: &mut Context, actor: Actor) -> Option<Self> {
        let position = SCENE.position(cx, actor).ok()?;
        Some(Self { position, aim: SCENE.aim(cx, actor).unwrap_or(Self::UNPLACED.aim) })
    }

    pub fn read(cx: &mut Context, actor: Actor) -> Self {
        Self::find(cx, actor).unwrap_or(Self::UNPLACED)
    }

    /// A scene that is missing, or that refuses, leaves the actor as it is.
    pub fn write(self, cx: &mut Context, actor: Actor) {
        _ = SCENE.set_position(cx, actor, self.position).and_then(|()| SCENE.set_aim(cx, actor, self.aim));
    }

    pub fn is_finite(self) -> bool {
        self.position.iter().chain(&self.aim).all(|axis| axis.is_finite())
    }

    pub fn rounded(self) -> Rounded {
        let steps = |axis: f32| (axis * STEPS).round();
        Rounded(self.position.map(|axis| steps(axis) as i64), self.aim.map(|axis| steps(axis) as i16))
    }

    pub fn towards(self, other: Self, part: f32) -> Self {
        let mix = |from: Vec3, to: Vec3| vector::add(from, vector::scale(vector::sub(to, from), part));
        let aim = vector::normalize(mix(self.aim, other.aim)).unwrap_or(other.aim);
        Self { position: mix(self.position, other.position), aim }
    }
}

impl From<Rounded> for Pose {
    fn from(Rounded(position, aim): Rounded) -> Self {
        Self {
            position: position.map(|axis| axis as f32 / STEPS),
            aim: aim.map(|axis| f32::from(axis) / STEPS),
        }
    }
}
