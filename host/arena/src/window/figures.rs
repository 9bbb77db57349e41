//! Actors: where each is between two ticks, and how it looks.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, FontId, Rect, Vec2, vec2};
use playset::abilities::Targeter;
use playset::services::{Color, Look, Shape};
use playset::{Actor, Name, World};

use super::field::SHADOW;
use super::paint::{Canvas, bounded, flat};
use super::theme::{self, ACCENT, BACKDROP, FIRE, MUTED, SPARK, TEXT};
use crate::Arena;
use crate::scene::Bodies;

/// What moves further than this between two frames was put there, and is not drawn on the way.
const LONGEST_STEP: f32 = 3.0;
/// The colours of those that no pack has given a look.
const PLAIN_PAWN: Color = [88, 220, 186];
const PLAIN_BODY: Color = [226, 168, 98];

/// An actor as this frame draws it.
pub(super) struct Figure {
    pub actor: Actor,
    pub at: Vec2,
    pub aim: Vec2,
    pub color: Color32,
    pub radius: f32,
    shape: Shape,
    is_pawn: bool,
    fill: f32,
    dead: bool,
    burning: bool,
    /// From 0 to 1.
    health: Option<f32>,
}

#[derive(Default)]
pub(super) struct Figures {
    /// Where each actor was after this tick, and how far it had moved in a tick by then.
    moves: BTreeMap<Actor, (Vec2, Vec2)>,
    tick: u64,
    /// The most `Health` that each has had, which stands in where there is no `MaxHealth`.
    healthiest: BTreeMap<Actor, f64>,
    now: Vec<Figure>,
}

impl Figures {
    fn note_moves(&mut self, world: &World, arena: &Arena) {
        let ticks = std::mem::replace(&mut self.tick, world.ticks()).abs_diff(world.ticks());
        if ticks > 0 {
            let moved = |actor| {
                let at = flat(arena.position(actor));
                let way = self.moves.get(&actor).map(|&(before, _)| at - before);
                (
                    actor,
                    (at, way.filter(|way| way.length() < LONGEST_STEP).unwrap_or_default() / ticks as f32),
                )
            };
            self.moves = world.actors().map(moved).collect();
        }
    }

    /// Places every actor this far from the tick before the last to the last.
    pub fn update(&mut self, world: &World, fraction: f32) {
        self.now.clear();
        self.healthiest.retain(|&actor, _| world.class(actor).is_some());
        let Some(arena) = world.state::<Arena>() else { return };
        self.note_moves(world, arena);
        let (bodies, abilities) = (Bodies::default(), world.abilities());
        let [pawn, look, health, max_health, burning] =
            ["Pawn", Look::COMPONENT, "Health", "MaxHealth", "State.Burning"].map(Name::new);
        for actor in world.actors() {
            let has_body =
                world.class(actor).is_some_and(|own| bodies.classes.iter().any(|&class| own.is_a(class)));
            let is_pawn = world.class(actor).is_some_and(|class| class.is_a(pawn));
            let plain = || Look { color: if is_pawn { PLAIN_PAWN } else { PLAIN_BODY }, ..Look::default() };
            let Some(look) = world.component::<Look>(actor, look).or_else(|| has_body.then(plain)) else {
                continue;
            };
            let at = flat(arena.position(actor));
            let step = self.moves.get(&actor).map_or(Vec2::ZERO, |&(_, step)| step);
            let value = |name| abilities.attribute(actor, name).map(|value| value.current);
            let health = value(health).map(|health| {
                let most = self.healthiest.entry(actor).or_insert(health);
                *most = most.max(health);
                bounded((health / value(max_health).unwrap_or(*most)) as f32, 0.0, 1.0)
            });
            self.now.push(Figure {
                actor,
                at: at - step * (1.0 - fraction),
                aim: flat(arena.aim(actor)).normalized(),
                color: theme::color(look.color),
                radius: bounded(look.radius, 0.05, 50.0),
                shape: look.shape,
                is_pawn,
                fill: bounded(look.fill, 0.0, 1.0),
                dead: abilities.has_tag(actor, bodies.dead),
                burning: abilities.has_tag(actor, burning),
                health,
            });
        }
    }

    pub fn get(&self, actor: Actor) -> Option<&Figure> {
        self.now.iter().find(|figure| figure.actor == actor)
    }

    /// What lies under the walls: zones, the fallen, and what the player's own pawn is about to target.
    pub fn draw_ground(&self, canvas: &Canvas, world: &World, own: Option<Actor>) {
        for &Figure { at, radius, color, fill, shape, dead, .. } in &self.now {
            if shape == Shape::Zone {
                canvas.disc(at, radius, color.gamma_multiply(0.07 + 0.11 * fill));
                canvas.ring(at, radius, 0.06, color.gamma_multiply(0.55));
                if fill > 0.0 {
                    canvas.arc(at, radius, fill, 0.18, color);
                }
                canvas.glow(at, 1.0, color.gamma_multiply(0.35));
            } else if dead {
                for arm in [vec2(0.55, 0.55), vec2(0.55, -0.55)] {
                    canvas.line(at - arm * radius, at + arm * radius, 0.13, color.gamma_multiply(0.5));
                }
            }
        }
        let Some((figure, arena)) = own.and_then(|own| self.get(own)).zip(world.state::<Arena>()) else {
            return;
        };
        for prompt in world.abilities().prompts(figure.actor) {
            figure.draw_preview(canvas, &prompt.targeting.targeter, arena.pose(figure.actor).reach);
        }
    }

    /// `time` is in seconds, and only animates.
    pub fn draw_standing(&self, canvas: &Canvas, own: Option<Actor>, time: f32) {
        for figure in self.now.iter().filter(|figure| !figure.dead) {
            match figure.shape {
                Shape::Zone => {}
                Shape::Projectile => figure.draw_projectile(canvas),
                _ => figure.draw_body(canvas, own == Some(figure.actor), time),
            }
        }
    }

    pub fn draw_labels(&self, canvas: &Canvas, world: &World, inspected: Option<Actor>) {
        let mut taken: Vec<Rect> = Vec::new();
        for figure in self.now.iter().filter(|figure| figure.shape == Shape::Body && !figure.dead) {
            let top = canvas.camera.screen(figure.at + vec2(0.0, figure.radius + 0.42));
            if let Some(health) = figure.health {
                let sliver = Rect::from_center_size(top, vec2(canvas.camera.scale * 1.2, 3.0));
                canvas.painter.rect_filled(sliver.expand(1.0), 2.0, BACKDROP);
                let left = sliver.with_max_x(sliver.left() + sliver.width() * health);
                canvas.painter.rect_filled(left, 1.0, figure.color.lerp_to_gamma(TEXT, 0.3));
            }
            let is_inspected = inspected == Some(figure.actor);
            let name = world.actor_name(figure.actor).unwrap_or_default().chars().take(20).collect();
            let color = if is_inspected { ACCENT } else { MUTED.lerp_to_gamma(TEXT, 0.4) };
            let name = canvas.painter.layout_no_wrap(name, FontId::proportional(11.0), color);
            let place = Align2::CENTER_BOTTOM.anchor_size(top - vec2(0.0, 3.0), name.size());
            // In a crowd, fewer names are better than names on top of each other.
            if !taken.iter().any(|other| other.intersects(place)) {
                canvas.painter.galley(place.min, name, color);
                taken.push(place);
            }
        }
    }
}

impl Figure {
    fn draw_body(&self, canvas: &Canvas, is_own: bool, time: f32) {
        let &Self { at, aim, radius, color, .. } = self;
        canvas.disc(at + SHADOW * 0.6, radius, Color32::from_black_alpha(90));
        canvas.glow(at, radius * 2.6, color.gamma_multiply(0.22));
        if is_own {
            canvas.trail(at + aim * 5.0, at + aim * radius, 0.1, TEXT.gamma_multiply(0.45));
            canvas.ring(at, radius + 0.14, 0.07, TEXT);
        }
        if self.is_pawn {
            canvas.line(at, at + aim * radius * 1.85, radius * 0.52, BACKDROP);
            canvas.line(at, at + aim * radius * 1.75, radius * 0.32, TEXT);
        }
        canvas.disc(at, radius, color.lerp_to_gamma(BACKDROP, 0.35));
        canvas.disc(at, radius * 0.82, color);
        if self.is_pawn {
            canvas.disc(at + aim * radius * 0.3, radius * 0.34, color.lerp_to_gamma(Color32::WHITE, 0.7));
        } else {
            canvas.ring(at, radius * 0.45, radius * 0.18, BACKDROP);
            canvas.disc(at, radius * 0.18, BACKDROP);
        }
        if self.burning {
            canvas.glow(at, radius * 3.0, FIRE.gamma_multiply(0.4 + 0.1 * (time * 17.0).sin()));
            for flame in (0..7_u8).map(f32::from) {
                let age = (time * 1.8 + flame * 0.37).fract();
                let place = at + Vec2::angled(flame * TAU / 7.0) * radius * 0.7 + vec2(0.0, age * 0.9);
                canvas.disc(place, 0.2 * (1.0 - age), SPARK.lerp_to_gamma(FIRE, age));
            }
        }
    }

    fn draw_projectile(&self, canvas: &Canvas) {
        let &Self { at, aim, radius, color, .. } = self;
        canvas.trail(at - aim * radius * 14.0, at, radius * 2.4, color);
        canvas.glow(at, radius * 6.0, color.gamma_multiply(0.6));
        canvas.disc(at, radius * 1.2, color);
        canvas.disc(at, radius * 0.7, Color32::WHITE);
    }

    fn draw_preview(&self, canvas: &Canvas, targeter: &Targeter, reach: f32) {
        let area = |at: Vec2, radius: f32| {
            canvas.disc(at, radius.min(100.0), ACCENT.gamma_multiply(0.13));
            canvas.ring(at, radius.min(100.0), 0.08, ACCENT);
        };
        match *targeter {
            Targeter::Radius { radius } => area(self.at, radius),
            Targeter::Ground { range, radius } => {
                let point = self.at + self.aim * reach.min(range).min(100.0);
                canvas.ring(self.at, range.min(100.0), 0.05, ACCENT.gamma_multiply(0.25));
                canvas.line(self.at, point, 0.05, ACCENT.gamma_multiply(0.4));
                area(point, radius);
                canvas.disc(point, 0.12, ACCENT);
            }
            Targeter::Cone { radius, degrees } => {
                canvas.ring(self.at, radius.min(100.0), 0.05, ACCENT.gamma_multiply(0.25));
                for side in [-0.5, 0.5] {
                    let edge = Vec2::angled(self.aim.angle() + side * degrees.to_radians());
                    canvas.line(self.at, self.at + edge * radius.min(100.0), 0.08, ACCENT);
                }
            }
            Targeter::Ray { range } => {
                canvas.line(self.at, self.at + self.aim * range.min(100.0), 0.1, ACCENT)
            }
            // Only its pack knows a custom targeter's shape.
            _ => area(self.at, self.radius * 2.0),
        }
    }
}
