//! A game that is not the arena: round pillars on open ground, and a HUD that remembers.

use std::collections::BTreeMap;

use playset_sdk::prelude::*;
use playset_services::{Content, Hit, Hud, Ray, Scene, Widget, WidgetId, vector};

const BODY: f32 = 0.5;

#[derive(Default)]
pub struct Yard {
    /// Each with its radius.
    pub pillars: Vec<(Vec3, f32)>,
    pub markers: Vec<(&'static str, Vec3)>,
    pub widgets: BTreeMap<WidgetId, Widget>,
    pub hud_calls: u64,
    /// Where each actor is, and the offset that it aims at.
    poses: BTreeMap<Actor, (Vec3, Vec3)>,
}

/// The provider of both services.
#[derive(Clone)]
pub struct Keeper;

fn pose<T>(cx: &mut Context, actor: Actor, body: impl FnOnce(&mut (Vec3, Vec3)) -> T) -> Result<T> {
    cx.with_game(|yard: &mut Yard| body(yard.poses.entry(actor).or_insert(([0.0; 3], [1.0, 0.0, 0.0]))))
}

fn bodies(cx: &mut Context) -> Result<Vec<(Actor, Vec3)>> {
    let (mut pawns, mut dummies) = (Vec::new(), Vec::new());
    cx.actors("Pawn", &mut pawns);
    cx.actors("Dummy", &mut dummies);
    pawns.append(&mut dummies);
    pawns.retain(|&actor| !cx.has_tag(actor, "State.Dead"));
    pawns.into_iter().map(|actor| Ok((actor, pose(cx, actor, |pose| pose.0)?))).collect()
}

/// How far along a ray it enters a sphere.
fn entry(ray: Ray, center: Vec3, radius: f32) -> Option<f32> {
    let offset = vector::sub(center, ray.origin);
    let along = vector::dot(offset, ray.direction);
    let depth = (radius * radius - vector::dot(offset, offset) + along * along).sqrt();
    (along + depth >= 0.0 && along - depth <= ray.range).then_some((along - depth).max(0.0))
}

impl Scene for Keeper {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        pose(cx, actor, |pose| pose.0)
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        pose(cx, actor, |pose| pose.0 = position)
    }

    fn aim(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        pose(cx, actor, |pose| vector::normalize(pose.1).unwrap())
    }

    fn set_aim(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<()> {
        pose(cx, actor, |pose| pose.1 = offset)
    }

    fn aim_point(&mut self, cx: &mut Context, actor: Actor, range: f32) -> Result<Vec3> {
        pose(cx, actor, |&mut (at, aim)| {
            vector::add(at, vector::scale(aim, (range / vector::length(aim)).min(1.0)))
        })
    }

    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>> {
        let mut spheres = cx.with_game(|yard: &mut Yard| {
            Vec::from_iter(yard.pillars.iter().map(|&(at, radius)| (None, at, radius)))
        })?;
        if ray.hits_actors {
            let others = bodies(cx)?.into_iter().filter(|&(actor, _)| Some(actor) != ray.ignore);
            spheres.extend(others.map(|(actor, at)| (Some(actor), at, BODY)));
        }
        let hits = spheres.into_iter().filter_map(|(actor, at, radius)| {
            let distance = entry(ray, at, radius)?;
            Some(Hit {
                point: vector::add(ray.origin, vector::scale(ray.direction, distance)),
                distance,
                actor,
            })
        });
        Ok(hits.min_by(|a, b| a.distance.total_cmp(&b.distance)))
    }

    fn within(&mut self, cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>> {
        let near = bodies(cx)?.into_iter().filter(|&(_, at)| vector::distance(at, center) <= radius);
        Ok(near.map(|(actor, _)| actor).collect())
    }

    /// A pillar stops a pawn dead, so nothing slides round one by luck.
    fn move_by(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<Vec3> {
        let to = vector::add(self.position(cx, actor)?, offset);
        if cx.with_game(|yard: &mut Yard| {
            yard.pillars.iter().all(|&(at, radius)| vector::distance(at, to) >= radius + BODY)
        })? {
            self.set_position(cx, actor, to)?;
        }
        self.position(cx, actor)
    }

    fn markers(&mut self, cx: &mut Context, kind: &str) -> Result<Vec<Vec3>> {
        cx.with_game(|yard: &mut Yard| {
            yard.markers.iter().filter(|marker| marker.0 == kind).map(|marker| marker.1).collect()
        })
    }
}

impl Hud for Keeper {
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId> {
        let controller = widget.player.map(Player::controller);
        let id = cx.with_game(|yard: &mut Yard| {
            yard.hud_calls += 1;
            yard.widgets.insert(WidgetId(yard.hud_calls), widget);
            WidgetId(yard.hud_calls)
        })?;
        cx.on_undo(controller, move |this: &mut Self, cx| this.remove(cx, id)).map(|_| id)
    }

    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()> {
        cx.with_game(|yard: &mut Yard| {
            yard.hud_calls += 1;
            yard.widgets.entry(widget).and_modify(|widget| widget.content = content);
        })
    }

    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()> {
        cx.with_game(|yard: &mut Yard| drop(yard.widgets.remove(&widget)))
    }
}
