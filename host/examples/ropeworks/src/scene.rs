//! Where actors are. A server reads positions through this, and a client writes them.

use playset::Entities;
use playset::sdk::prelude::*;
use playset::services::{Hit, Ray, Scene, vector};

use crate::engine::Engine;

/// The scene service. A body is a point that does not turn, and the yard has no walls.
#[derive(Clone)]
pub struct Yard;

impl Scene for Yard {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        let entity = cx.entity(actor)?;
        let [x, y] = cx.with_game(|engine: &mut Engine| engine.position(entity))?.unwrap_or_default();
        Ok([x, y, 0.0])
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        let entity = cx.entity(actor)?;
        cx.with_game(|engine: &mut Engine| engine.place(entity, [position[0], position[1]]))
    }

    fn aim(&mut self, _: &mut Context, _: Actor) -> Result<Vec3> {
        Ok([1.0, 0.0, 0.0])
    }

    fn set_aim(&mut self, _: &mut Context, _: Actor, _: Vec3) -> Result<()> {
        Ok(())
    }

    fn raycast(&mut self, _: &mut Context, _: Ray) -> Result<Option<Hit>> {
        Ok(None)
    }

    fn within(&mut self, cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>> {
        let (mut near, mut actors) = (Vec::new(), Vec::new());
        for class in ["Pawn", "Post"] {
            cx.actors(class, &mut actors);
            for &actor in &actors {
                if vector::distance(self.position(cx, actor)?, center) <= radius {
                    near.push(actor);
                }
            }
        }
        Ok(near)
    }
}
