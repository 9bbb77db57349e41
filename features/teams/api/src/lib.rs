//! Who is on which team. A team is a tag, so any pack can ask, and none has to depend on the `teams` pack.
#![forbid(unsafe_code)]

use std::f32::consts::TAU;

use playset_sdk::prelude::*;
use playset_services::{Color, Scene, vector};
use serde::{Deserialize, Serialize};

/// A spawn point with anybody this near is taken.
const ELBOW_ROOM: f32 = 1.2;
/// A spawn point with an enemy this near is unsafe.
const SAFE_DISTANCE: f32 = 8.0;

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Team {
    /// `Team.Red`, which starts where x < 0.
    Red,
    /// `Team.Blue`, which starts where x > 0.
    Blue,
}

impl Team {
    /// Both, in the order of their numbers.
    pub const ALL: [Self; 2] = [Self::Red, Self::Blue];

    /// What players call it.
    pub const fn title(self) -> &'static str {
        ["Red", "Blue"][self as usize]
    }

    /// Its colour.
    pub const fn color(self) -> Color {
        [[235, 87, 87], [76, 154, 255]][self as usize]
    }

    fn starts_at(self, point: Vec3) -> bool {
        (point[0] < 0.0) == (self == Self::Red)
    }
}

/// The teams' tags. Make one while staging, and keep it.
///
/// ```
/// use teams_api::{Team, Teams};
///
/// assert_eq!(Teams::new().tag(Team::Blue), "Team.Blue");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teams([Name; 2]);

impl Teams {
    /// Looks the tags up.
    pub fn new() -> Self {
        Self(["Team.Red".into(), "Team.Blue".into()])
    }

    /// The tag of a team.
    pub fn tag(&self, team: Team) -> Name {
        self.0[team as usize]
    }

    /// The team of an actor, if it has one.
    pub fn of(&self, cx: &Context, actor: Actor) -> Option<Team> {
        Team::ALL.into_iter().find(|&team| cx.has_tag(actor, self.tag(team)))
    }

    /// Whether two actors are on one team. An actor with no team has no allies.
    pub fn allied(&self, cx: &Context, one: Actor, other: Actor) -> bool {
        self.of(cx, one).is_some_and(|team| cx.has_tag(other, self.tag(team)))
    }

    /// Puts a pawn at a `spawn` marker on its team's side, if it can at one that is free and far from
    /// enemies, and turns it to the middle of the level. With no such marker it stays where it is.
    pub fn place(&self, cx: &mut Context, scene: Service<dyn Scene>, pawn: Actor) -> Result<()> {
        let team = self.of(cx, pawn);
        let mut best: Option<(f32, Vec3, bool)> = None;
        for point in scene.markers(cx, "spawn")? {
            if team.is_some_and(|team| !team.starts_at(point)) {
                continue;
            }
            let taken = scene.within(cx, point, ELBOW_ROOM)?.into_iter().any(|other| other != pawn);
            let near = scene.within(cx, point, SAFE_DISTANCE)?;
            let enemies = near.into_iter().filter(|&other| other != pawn && !self.allied(cx, pawn, other));
            let cost = enemies.count() as f32 + if taken { 2.0 } else { 0.0 } + cx.random_fraction();
            if best.is_none_or(|(least, ..)| cost < least) {
                best = Some((cost, point, taken));
            }
        }
        let Some((_, point, taken)) = best else { return Ok(()) };
        scene.set_position(cx, pawn, point)?;
        if taken {
            let aside = vector::turn([ELBOW_ROOM * 1.5, 0.0, 0.0], cx.random_fraction() * TAU);
            scene.move_by(cx, pawn, aside)?;
        }
        vector::normalize([-point[0], -point[1], 0.0])
            .map_or(Ok(()), |inward| scene.set_aim(cx, pawn, inward))
    }
}

impl Default for Teams {
    fn default() -> Self {
        Self::new()
    }
}
