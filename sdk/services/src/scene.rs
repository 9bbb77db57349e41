//! Space, which belongs to the game.

use playset_sdk::{Actor, Context, ErrorKind, Result, Service, Vec3, service};
use serde::{Deserialize, Serialize};

use crate::vector;

/// A line to trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Its direction, of length one.
    pub direction: Vec3,
    /// How far it goes.
    pub range: f32,
    /// An actor that it passes through, such as the shooter.
    pub ignore: Option<Actor>,
    /// Whether actors stop it. Walls always do.
    pub hits_actors: bool,
}

/// Where a ray stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The point.
    pub point: Vec3,
    /// How far along the ray that is.
    pub distance: f32,
    /// The actor, or `None` for a wall.
    pub actor: Option<Actor>,
}

/// Where actors are. Lengths are in metres; the ground is the XY plane, and Z is up.
///
/// An actor that was never placed stands at the origin and aims along +X.
///
/// ```
/// use playset_sdk::prelude::*;
/// use playset_services::{Scene, vector};
///
/// fn recoil(scene: Service<dyn Scene>, cx: &mut Context, pawn: Actor) -> Result<Vec3> {
///     let aim = scene.aim(cx, pawn)?;
///     scene.move_by(cx, pawn, vector::scale(aim, -0.2))
/// }
/// ```
#[service(name = "scene", version = "1.0.0")]
pub trait Scene {
    /// Where an actor is.
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3>;

    /// Puts an actor somewhere, whatever is in the way.
    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: Vec3) -> Result<()>;

    /// The direction in which an actor aims, of length one.
    fn aim(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3>;

    /// Aims an actor at the point that lies this far from it.
    fn set_aim(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<()>;

    /// The first thing that a ray meets.
    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>>;

    /// The actors with a body that stand within this distance of a point, in an order that does not
    /// depend on chance.
    fn within(&mut self, cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>>;

    /// Moves an actor as far as walls let it, and gives its new position.
    fn move_by(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<Vec3> {
        let position = vector::add(self.position(cx, actor)?, offset);
        self.set_position(cx, actor, position).map(|()| position)
    }

    /// Where an actor looks and shoots from. Call it through [`eye_of`], which also works in an older game.
    fn eye(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        self.position(cx, actor)
    }

    /// The point on the ground that an actor aims at, at most `range` away.
    fn aim_point(&mut self, cx: &mut Context, actor: Actor, range: f32) -> Result<Vec3> {
        Ok(vector::add(self.position(cx, actor)?, vector::scale(self.aim(cx, actor)?, range)))
    }

    /// The level's points of one kind, such as `spawn`, `objective` or `waypoint`.
    fn markers(&mut self, _cx: &mut Context, _kind: &str) -> Result<Vec<Vec3>> {
        Ok(Vec::new())
    }
}

/// Where an actor looks and shoots from. That is its position, if the scene has no method `eye`.
pub fn eye_of(cx: &mut Context, scene: Service<dyn Scene>, actor: Actor) -> Result<Vec3> {
    match scene.eye(cx, actor) {
        Err(error) if error.kind() == ErrorKind::Unsupported => scene.position(cx, actor),
        eye => eye,
    }
}
