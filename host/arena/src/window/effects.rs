//! Cues, each drawn for a moment.

use std::collections::VecDeque;

use eframe::egui::{Align2, Color32, FontId, Vec2, vec2};
use playset::Actor;
use playset::sdk::Cue;

use super::figures::Figures;
use super::paint::{Canvas, bounded, flat};
use super::theme::{ACCENT, FIRE, SPARK, TEXT};

/// Beyond this many, the oldest go early.
const MOST_EFFECTS: usize = 512;

#[derive(Clone, Copy)]
enum Kind {
    Tracer,
    Muzzle,
    Impact,
    Explosion,
    Hit,
    Death,
    Dash,
    Dodge,
    Flash,
}

/// Each cue, which covers those under it, with its length in seconds.
const KINDS: [(&str, Kind, f32); 8] = [
    ("Cue.Tracer", Kind::Tracer, 0.2),
    ("Cue.Muzzle", Kind::Muzzle, 0.08),
    ("Cue.Impact", Kind::Impact, 0.25),
    ("Cue.Explosion", Kind::Explosion, 0.6),
    ("Cue.Hit", Kind::Hit, 0.6),
    ("Cue.Death", Kind::Death, 0.7),
    ("Cue.Dash", Kind::Dash, 0.4),
    ("Cue.Dodge", Kind::Dodge, 0.35),
];

struct Effect {
    kind: Kind,
    actor: Option<Actor>,
    at: Vec2,
    to: Vec2,
    color: Color32,
    magnitude: f32,
    /// In seconds.
    age: f32,
    length: f32,
    /// Turns its sparks, so that no two look alike.
    twist: f32,
}

#[derive(Default)]
pub(super) struct Effects {
    playing: VecDeque<Effect>,
    started: u8,
}

impl Effects {
    pub fn play(&mut self, cue: &Cue, figures: &Figures) {
        let known = KINDS.iter().find(|(name, ..)| cue.name.is_a((*name).into()));
        let (kind, length) = known.map_or((Kind::Flash, 0.3), |&(_, kind, length)| (kind, length));
        let figure = cue.actor.and_then(|actor| figures.get(actor));
        let Some(at) = cue.at.map(flat).or(figure.map(|figure| figure.at)) else { return };
        let mut magnitude = bounded(cue.magnitude as f32, 0.0, 1e6);
        if let Kind::Hit = kind {
            // A burst of hits reads as one growing number.
            let is_same = |other: &Effect| matches!(other.kind, Kind::Hit) && other.actor == cue.actor;
            let earlier = self.playing.iter().position(is_same).and_then(|place| self.playing.remove(place));
            magnitude += earlier.map_or(0.0, |earlier| earlier.magnitude);
        }
        if self.playing.len() == MOST_EFFECTS {
            self.playing.pop_front();
        }
        self.started = self.started.wrapping_add(1);
        self.playing.push_back(Effect {
            kind,
            actor: cue.actor,
            at,
            to: cue.to.map_or(at, flat),
            color: figure.map_or(TEXT, |figure| figure.color),
            magnitude,
            age: 0.0,
            length,
            twist: f32::from(self.started) * 2.4,
        });
    }

    pub fn age(&mut self, seconds: f32) {
        self.playing.iter_mut().for_each(|effect| effect.age += seconds);
        self.playing.retain(|effect| effect.age < effect.length);
    }

    pub fn draw(&self, canvas: &Canvas, figures: &Figures) {
        self.playing.iter().for_each(|effect| effect.draw(canvas, figures));
    }
}

impl Effect {
    fn draw(&self, canvas: &Canvas, figures: &Figures) {
        let &Self { at, to, color, .. } = self;
        let done = self.age / self.length;
        let (left, spread) = (1.0 - done, 1.0 - (1.0 - done).powi(3));
        let figure = self.actor.and_then(|actor| figures.get(actor));
        let (now, aim, size) =
            figure.map_or((at, Vec2::ZERO, 0.5), |figure| (figure.at, figure.aim, figure.radius));
        let sparks = |count: u8, reach: f32, color: Color32| {
            for spark in (0..count).map(f32::from) {
                let way =
                    Vec2::angled(self.twist + spark * 2.4) * reach * (0.6 + 0.4 * (spark * 0.62).fract());
                canvas.line(at + way * spread * 0.7, at + way * spread, 0.07, color.gamma_multiply(left));
            }
        };
        match self.kind {
            Kind::Tracer => {
                let from = at + (to - at).normalized() * (to - at).length().min(0.9);
                canvas.line(from, to, 0.16, FIRE.gamma_multiply(0.18 * left));
                canvas.line(from + (to - from) * done * 0.7, to, 0.055, SPARK.gamma_multiply(left));
            }
            Kind::Muzzle => {
                let tip = now + aim * size * 1.9;
                canvas.glow(tip, 1.1, SPARK.gamma_multiply(0.6 * left));
                canvas.trail(tip + aim * 0.9, tip, 0.4, SPARK);
            }
            Kind::Impact => {
                canvas.glow(at, 0.55, SPARK.gamma_multiply(0.6 * left));
                sparks(5, 0.6, SPARK);
            }
            Kind::Explosion => {
                let radius = self.magnitude.clamp(0.5, 50.0);
                canvas.glow(at, radius * 1.4, FIRE.gamma_multiply(0.85 * left));
                canvas.glow(at, radius * 0.7, SPARK.gamma_multiply(left * left));
                canvas.ring(
                    at,
                    radius * spread,
                    0.04 + 0.2 * left,
                    SPARK.lerp_to_gamma(FIRE, done).gamma_multiply(left),
                );
                sparks(14, radius * 1.15, SPARK);
            }
            Kind::Hit => {
                canvas.disc(now, size, Color32::WHITE.gamma_multiply((0.7 - done * 4.0).max(0.0)));
                let place = canvas.camera.screen(now + vec2(size + 0.35, 0.5 * spread - 0.5));
                let (text, color) =
                    (format!("{:.0}", self.magnitude), SPARK.gamma_multiply((2.0 * left).min(1.0)));
                canvas.painter.text(place, Align2::LEFT_CENTER, text, FontId::monospace(12.0), color);
            }
            Kind::Death => {
                canvas.glow(at, 2.2, color.gamma_multiply(0.6 * left));
                canvas.ring(at, 0.5 + 1.3 * spread, 0.1, color.gamma_multiply(left));
                sparks(10, 2.2, color);
            }
            Kind::Dash => canvas.trail(at, now, size * 2.0, color.gamma_multiply(0.6 * left)),
            Kind::Dodge => {
                for ghost in [0.0, 0.33, 0.66] {
                    canvas.ring(at + (now - at) * ghost, size, 0.06, color.gamma_multiply(0.7 * left));
                }
            }
            Kind::Flash => {
                canvas.glow(at, 1.5, TEXT.gamma_multiply(0.5 * left));
                canvas.ring(at, 0.4 + 0.8 * spread, 0.06, ACCENT.gamma_multiply(left));
            }
        }
    }
}
