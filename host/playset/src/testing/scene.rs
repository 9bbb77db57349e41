//! Open space with no walls.

use playset_sdk::{Actor, Context, Result, Vec3};
use playset_services::{Hit, Ray, Scene, vector};
use rustc_hash::FxHashMap;

const PAWN_RADIUS: f32 = 0.5;

#[derive(Clone, Default)]
pub(super) struct OpenScene {
    positions: FxHashMap<Actor, Vec3>,
    aims: FxHashMap<Actor, Vec3>,
}

impl OpenScene {
    fn at(&self, actor: Actor) -> Vec3 {
        self.positions.get(&actor).copied().unwrap_or_default()
    }
}

impl Scene for OpenScene {
    fn position(&mut self, _: &mut Context, actor: Actor) -> Result<Vec3> {
        Ok(self.at(actor))
    }

    fn set_position(&mut self, _: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        self.positions.insert(actor, position);
        Ok(())
    }

    fn aim(&mut self, _: &mut Context, actor: Actor) -> Result<Vec3> {
        Ok(self.aims.get(&actor).copied().unwrap_or([1.0, 0.0, 0.0]))
    }

    fn set_aim(&mut self, _: &mut Context, actor: Actor, offset: Vec3) -> Result<()> {
        self.aims.extend(vector::normalize(offset).map(|aim| (actor, aim)));
        Ok(())
    }

    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>> {
        let mut pawns = Vec::new();
        cx.actors("Pawn", &mut pawns);
        pawns.retain(|&pawn| ray.hits_actors && Some(pawn) != ray.ignore);
        let hits = pawns.into_iter().filter_map(|pawn| {
            let to_center = vector::sub(self.at(pawn), ray.origin);
            let along = vector::dot(to_center, ray.direction);
            // Not a number, and so no hit, if the ray passes by.
            let half_chord = (PAWN_RADIUS.powi(2) - vector::dot(to_center, to_center) + along * along).sqrt();
            let distance = (along - half_chord).max(0.0);
            let point = vector::add(ray.origin, vector::scale(ray.direction, distance));
            (along + half_chord >= 0.0 && distance <= ray.range).then_some(Hit {
                point,
                distance,
                actor: Some(pawn),
            })
        });
        Ok(hits.min_by(|a, b| a.distance.total_cmp(&b.distance)))
    }

    fn within(&mut self, cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>> {
        let mut actors = Vec::new();
        cx.actors("", &mut actors);
        let has_body = |actor| cx.class(actor).is_some_and(|class| !class.is_a("Controller".into()));
        actors.retain(|&actor| has_body(actor) && vector::distance(self.at(actor), center) <= radius);
        Ok(actors)
    }
}
