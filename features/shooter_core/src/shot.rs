//! One shot: where it goes, what it hits, and how other machines hear of it.

use std::sync::Arc;

use playset_sdk::prelude::*;
use playset_services::{Ray, Scene, as_seen_by, eye_of};
use serde::{Deserialize, Serialize};
use shooter_api::{Kind, Weapon, shot_direction};

use crate::Shooter;

/// All that is needed to repeat a shot elsewhere.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Shot {
    pub aim: Vec3,
    pub spread: f32,
    pub seed: u32,
}

/// A pawn's newest shot, as it is replicated.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Burst {
    /// Goes up with each shot, and wraps.
    pub counter: u32,
    pub slot: u32,
    pub shot: Shot,
}

impl Shot {
    fn ray(self, cx: &mut Context, scene: Service<dyn Scene>, pawn: Actor, range: f32) -> Result<Ray> {
        let direction = shot_direction(self.aim, self.spread, self.seed);
        Ok(Ray { origin: eye_of(cx, scene, pawn)?, direction, range, ignore: Some(pawn), hits_actors: true })
    }
}

impl Shooter {
    /// With authority: a shot, its effects and its damage.
    pub(crate) fn fire(
        &mut self,
        cx: &mut Context,
        pawn: Actor,
        weapon: Arc<Weapon>,
        shot: Shot,
    ) -> Result<()> {
        let ray = shot.ray(cx, self.scene, pawn, weapon.range)?;
        self.cosmetics.muzzle(cx, pawn)?;
        if weapon.kind == Kind::Projectile {
            return self.launch(cx, pawn, weapon, ray);
        }
        let hit = as_seen_by(cx, self.scene, pawn, |cx| self.scene.raycast(cx, ray))?;
        self.cosmetics.tracer(cx, ray, hit)?;
        match hit.and_then(|hit| hit.actor) {
            Some(victim) => self.life.hurt(cx, victim, weapon.damage, pawn, &weapon),
            None => Ok(()),
        }
    }

    /// On a client: shows another's newest shot if its burst counter has moved.
    pub(crate) fn show_burst(&mut self, cx: &mut Context, at: usize) -> Result<()> {
        let armed = &mut self.armed[at];
        let burst = cx.replicated::<Burst>(self.names.burst, Some(armed.pawn))?;
        let counter = burst.map_or(0, |burst| burst.counter);
        // What was fired before this machine first looked is not shown.
        let moved = armed.shots.replace(counter).is_some_and(|shown| shown != counter);
        let Some(Burst { slot, shot, .. }) = burst.filter(|_| moved) else { return Ok(()) };
        let armed = &self.armed[at];
        self.show_shot(cx, armed.pawn, armed.arsenal.weapon(slot), shot)
    }

    /// On a client: a shot's effects, and nothing else.
    pub(crate) fn show_shot(
        &self,
        cx: &mut Context,
        pawn: Actor,
        weapon: Option<&Arc<Weapon>>,
        shot: Shot,
    ) -> Result<()> {
        self.cosmetics.muzzle(cx, pawn)?;
        let Some(weapon) = weapon.filter(|weapon| weapon.kind == Kind::Instant) else { return Ok(()) };
        let ray = shot.ray(cx, self.scene, pawn, weapon.range)?;
        let hit = self.scene.raycast(cx, ray)?;
        self.cosmetics.tracer(cx, ray, hit)
    }
}
