//! Shots that fly and explode.

use std::sync::Arc;

use playset_sdk::prelude::*;
use playset_services::{Look, Ray, Shape, vector};
use shooter_api::Weapon;

use crate::Shooter;

/// An explosion is set back this far from what was hit, so that it is not inside the wall.
const STANDOFF: f32 = 0.02;

pub(crate) struct Projectile {
    pub actor: Actor,
    pub shooter: Actor,
    pub weapon: Arc<Weapon>,
    /// The rest of its flight.
    pub path: Ray,
}

impl Shooter {
    pub(crate) fn launch(
        &mut self,
        cx: &mut Context,
        shooter: Actor,
        weapon: Arc<Weapon>,
        path: Ray,
    ) -> Result<()> {
        let look = Look { shape: Shape::Projectile, radius: 0.2, color: weapon.color, fill: 0.0 };
        let actor = cx.as_play(|cx| {
            let actor = cx.spawn("Projectile")?;
            cx.add_component(actor, Look::COMPONENT, &look)?;
            cx.add_tag(actor, self.names.in_flight).map(|()| actor)
        })?;
        self.scene.set_position(cx, actor, path.origin)?;
        self.scene.set_aim(cx, actor, path.direction)?;
        self.projectiles.push(Projectile { actor, shooter, weapon, path });
        Ok(())
    }

    /// Lets each projectile fly on as its weapon is now. One whose weapon has gone goes too, with no explosion.
    pub(crate) fn follow_weapons(&mut self, cx: &mut Context) -> Result<()> {
        self.projectiles.retain_mut(|projectile| {
            let armed = self.armed.iter().find(|armed| armed.pawn == projectile.shooter);
            let weapon = armed.and_then(|armed| armed.arsenal.named(&projectile.weapon.name));
            weapon.map(|weapon| projectile.weapon = Arc::clone(weapon)).is_some()
        });
        self.clear_stray_projectiles(cx)
    }

    /// Removes the projectiles that nothing flies, as after a reload without the saved state.
    pub(crate) fn clear_stray_projectiles(&self, cx: &mut Context) -> Result<()> {
        let mut actors = Vec::new();
        cx.actors("Projectile", &mut actors);
        for actor in actors {
            let is_flown = self.projectiles.iter().any(|projectile| projectile.actor == actor);
            if !is_flown && cx.role().has_authority() && cx.has_tag(actor, self.names.in_flight) {
                cx.despawn(actor)?;
            }
        }
        Ok(())
    }

    pub(crate) fn fly_projectiles(&mut self, cx: &mut Context) -> Result<()> {
        self.projectiles.retain(|projectile| cx.class(projectile.actor).is_some());
        let mut at = 0;
        while let Some(Projectile { actor, weapon, path, .. }) = self.projectiles.get_mut(at) {
            let step = path.range.min(weapon.speed * cx.tick_rate().step());
            let hit = self.scene.raycast(cx, Ray { range: step, ..*path })?;
            let flown = hit.map_or(step, |hit| (hit.distance - STANDOFF).max(0.0));
            path.origin = vector::add(path.origin, vector::scale(path.direction, flown));
            path.range -= step;
            if hit.is_none() && path.range > 0.0 {
                self.scene.set_position(cx, *actor, path.origin)?;
                at += 1;
            } else {
                let projectile = self.projectiles.remove(at);
                self.explode(cx, projectile, hit.and_then(|hit| hit.actor))?;
            }
        }
        Ok(())
    }

    fn explode(&mut self, cx: &mut Context, projectile: Projectile, struck: Option<Actor>) -> Result<()> {
        let Projectile { actor, shooter, weapon, path: Ray { origin, .. } } = projectile;
        cx.despawn(actor)?;
        self.cosmetics.explosion(cx, origin, weapon.radius)?;
        if let Some(victim) = struck {
            self.life.hurt(cx, victim, weapon.damage, shooter, &weapon)?;
        }
        for victim in self.scene.within(cx, origin, weapon.radius)? {
            let offset = vector::sub(self.scene.position(cx, victim)?, origin);
            let range = vector::length(offset);
            if victim == shooter || Some(victim) == struck || range >= weapon.radius {
                continue;
            }
            if let Some(direction) = vector::normalize(offset)
                && self
                    .scene
                    .raycast(cx, Ray { origin, direction, range, ignore: None, hits_actors: false })?
                    .is_some()
            {
                continue;
            }
            let damage = weapon.damage * f64::from(1.0 - range / weapon.radius);
            self.life.hurt(cx, victim, damage, shooter, &weapon)?;
        }
        Ok(())
    }
}
