//! Every cue of this pack. Each machine works out its own, and a dedicated server makes none.

use playset_sdk::prelude::*;
use playset_sdk::{AttributeChange, Cue, Role};
use playset_services::{Hit, Ray, Scene, vector};

use crate::Shooter;

/// The message that tells clients of an explosion: its place and radius.
const EXPLOSION: &str = "weapon.explosion";

pub(crate) struct Cosmetics {
    role: Role,
    scene: Service<dyn Scene>,
    muzzle: Cue,
    tracer: Cue,
    impact: Cue,
    explosion: Cue,
    hit: Cue,
    death: Cue,
}

impl Cosmetics {
    pub(crate) fn stage(registrar: &mut Registrar<Shooter>, scene: Service<dyn Scene>) -> Result<Self> {
        let role = registrar.role();
        if role.has_display() {
            registrar.on_attribute("Health", |this, cx, change| this.cosmetics.wound(cx, change))?;
        }
        if !role.has_authority() {
            registrar.on_message(EXPLOSION, |this, cx, _, (at, radius)| {
                this.cosmetics.explosion(cx, at, radius)
            })?;
        }
        Ok(Self {
            role,
            scene,
            muzzle: Cue::new("Cue.Muzzle"),
            tracer: Cue::new("Cue.Tracer"),
            impact: Cue::new("Cue.Impact"),
            explosion: Cue::new("Cue.Explosion"),
            hit: Cue::new("Cue.Hit"),
            death: Cue::new("Cue.Death"),
        })
    }

    pub(crate) fn muzzle(&self, cx: &mut Context, pawn: Actor) -> Result<()> {
        self.show(cx, self.muzzle.on(pawn))
    }

    pub(crate) fn tracer(&self, cx: &mut Context, ray: Ray, hit: Option<Hit>) -> Result<()> {
        let end = hit.map_or_else(
            || vector::add(ray.origin, vector::scale(ray.direction, ray.range)),
            |hit| hit.point,
        );
        self.show(cx, self.tracer.at(ray.origin).to(end))?;
        hit.map_or(Ok(()), |hit| self.show(cx, self.impact.at(hit.point)))
    }

    pub(crate) fn explosion(&self, cx: &mut Context, at: Vec3, radius: f32) -> Result<()> {
        if matches!(self.role, Role::DedicatedServer | Role::ListenServer) {
            cx.send_to_clients(None, EXPLOSION, &(at, radius))?;
        }
        self.show(cx, self.explosion.at(at).magnitude(radius.into()))
    }

    fn wound(&self, cx: &mut Context, change: AttributeChange) -> Result<()> {
        let AttributeChange { actor, old, new, .. } = change;
        if new >= old || old <= 0.0 || cx.class(actor).is_none() {
            return Ok(());
        }
        self.show(cx, self.hit.on(actor).magnitude(old - new))?;
        if new > 0.0 {
            return Ok(());
        }
        let at = self.scene.position(cx, actor)?;
        self.show(cx, self.death.on(actor).at(at))
    }

    fn show(&self, cx: &mut Context, cue: Cue) -> Result<()> {
        if self.role.has_display() { cx.locally(|cx| cx.cue(cue)) } else { Ok(()) }
    }
}
