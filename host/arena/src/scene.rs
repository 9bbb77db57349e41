//! The `scene` service. The arena is flat: heights are kept, and decide nothing.

use parry2d::math::Vector;
use parry2d::query::RayCast;
use parry2d::shape::Ball;
use playset::sdk::{Error, Result};
use playset::services::{Hit, Ray, Scene, vector};
use playset::{Actor, Context, Name, Vec3};

use crate::Arena;
use crate::arena::Pose;
use crate::level::{self, BODY_RADIUS, LEVEL};

/// Which actors have a body.
#[derive(Clone, Copy)]
pub(crate) struct Bodies {
    pub(crate) classes: [Name; 2],
    /// The tag that takes it away.
    pub(crate) dead: Name,
    controller: Name,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            classes: ["Pawn".into(), "Dummy".into()],
            dead: "State.Dead".into(),
            controller: "Controller".into(),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct ArenaScene {
    bodies: Bodies,
    /// Both are kept only for their memory.
    actors: Vec<Actor>,
    found: Vec<(f32, Actor)>,
}

impl ArenaScene {
    /// The bodies to which `measure` gives a distance, nearest first.
    fn nearest(
        &mut self,
        cx: &mut Context,
        measure: impl Fn(Actor, Vector) -> Option<f32>,
    ) -> Result<&[(f32, Actor)]> {
        self.found.clear();
        for class in self.bodies.classes {
            cx.actors(class, &mut self.actors);
            cx.with_game(|arena: &mut Arena| {
                let measured = |&actor| Some((measure(actor, flat(arena.position(actor)))?, actor));
                self.found.extend(self.actors.iter().filter_map(measured));
            })?;
        }
        Ok(self.living_by_distance(cx))
    }

    fn living_by_distance(&mut self, cx: &Context) -> &[(f32, Actor)] {
        self.found.retain(|&(_, actor)| !cx.has_tag(actor, self.bodies.dead));
        self.found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        &self.found
    }
}

impl Scene for ArenaScene {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        cx.with_game(|arena: &mut Arena| arena.position(actor))
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        finite("position", &position)?;
        change(cx, actor, |pose| pose.position = position)
    }

    fn aim(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        cx.with_game(|arena: &mut Arena| arena.aim(actor))
    }

    fn set_aim(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<()> {
        finite("aim", &offset)?;
        change(cx, actor, |pose| {
            pose.aim = vector::normalize(offset).unwrap_or(pose.aim);
            pose.reach = vector::length(offset);
        })
    }

    fn raycast(&mut self, cx: &mut Context, ray: Ray) -> Result<Option<Hit>> {
        finite("origin of a ray", &ray.origin)?;
        finite("direction of a ray", &ray.direction)?;
        finite("range of a ray", &[ray.range])?;
        let Some(direction) = vector::normalize(ray.direction).filter(|_| ray.range >= 0.0) else {
            return Ok(None);
        };
        let line = parry2d::query::Ray::new(flat(ray.origin), flat(direction));
        let mut first = LEVEL.cast(&line, ray.range).map(|distance| (distance, None));
        if ray.hits_actors {
            let range = first.map_or(ray.range, |(distance, _)| distance);
            let struck = self.nearest(cx, |actor, at| {
                let distance = Ball::new(BODY_RADIUS).cast_local_ray(&line.translate_by(-at), range, true);
                distance.filter(|_| Some(actor) != ray.ignore)
            })?;
            first = struck.first().map(|&(distance, actor)| (distance, Some(actor))).or(first);
        }
        Ok(first.map(|(distance, actor)| Hit {
            point: vector::add(ray.origin, vector::scale(direction, distance)),
            distance,
            actor,
        }))
    }

    fn within(&mut self, cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>> {
        finite("centre", &center)?;
        finite("radius", &[radius])?;
        cx.actors("", &mut self.actors);
        cx.with_game(|arena: &mut Arena| {
            let measured = |&actor| (flat(arena.position(actor)).distance(flat(center)), actor);
            self.found.clear();
            self.found.extend(self.actors.iter().map(measured).filter(|&(far, _)| far <= radius));
        })?;
        // Whatever has attributes can be hit, as a barrel can, but a controller stands nowhere.
        let (bodies, controller) = (self.bodies.classes, self.bodies.controller);
        self.found.retain(|&(_, actor)| {
            cx.class(actor).is_some_and(|class| {
                bodies.iter().any(|&body| class.is_a(body))
                    || !class.is_a(controller) && cx.attributes(actor).next().is_some()
            })
        });
        let near = self.living_by_distance(cx);
        Ok(near.iter().map(|&(_, actor)| actor).collect())
    }

    fn move_by(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<Vec3> {
        finite("move", &offset)?;
        change(cx, actor, |pose| {
            let wanted = vector::add(pose.position, offset);
            finite("end of a move", &wanted)?;
            pose.position = LEVEL.slide(flat(pose.position), flat(offset)).extend(wanted[2]).to_array();
            Ok(pose.position)
        })?
    }

    fn aim_point(&mut self, cx: &mut Context, actor: Actor, range: f32) -> Result<Vec3> {
        finite("range", &[range])?;
        let pose = cx.with_game(|arena: &mut Arena| arena.pose(actor))?;
        Ok(vector::add(pose.position, vector::scale(pose.aim, pose.reach.min(range.max(0.0)))))
    }

    fn markers(&mut self, _: &mut Context, kind: &str) -> Result<Vec<Vec3>> {
        Ok(level::markers(kind))
    }
}

fn change<T>(cx: &mut Context, actor: Actor, edit: impl FnOnce(&mut Pose) -> T) -> Result<T> {
    if cx.class(actor).is_none() {
        return Err(Error::new("that actor is gone").help("ask `cx.class(actor)` whether it still exists"));
    }
    cx.with_game(|arena: &mut Arena| edit(arena.pose_mut(actor)))
}

fn flat([x, y, _]: Vec3) -> Vector {
    Vector::new(x, y)
}

fn finite(what: &str, numbers: &[f32]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        return Ok(());
    }
    Err(Error::new(format!("the {what} must be finite, and is {numbers:?}"))
        .help("look for a division by zero"))
}
