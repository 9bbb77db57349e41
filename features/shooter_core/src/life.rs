//! Damage, death and respawn, for any actor that has `Health`.

use std::sync::Arc;

use playset_sdk::prelude::*;
use playset_sdk::{AttributeChange, Cause, GameplayEvent};
use shooter_api::{Kind, Weapon};
use teams_api::Teams;

use crate::{Settings, Shooter};

pub(crate) struct Life {
    settings: Settings,
    teams: Teams,
    health: Name,
    dead_tag: Name,
    /// Of a bullet, and of an explosion.
    causes: [Cause; 2],
    /// The dead, each with the tick of its respawn, earliest first.
    pub dead: Vec<(Actor, u64)>,
    /// The weapon of each fatal hit whose change of `Health` has not been heard yet.
    fatal: Vec<(Actor, Arc<Weapon>)>,
}

/// The fields of the event `kill`.
#[derive(serde::Serialize)]
struct Report<'w> {
    killer: Option<String>,
    weapon: Option<&'w str>,
}

impl Life {
    pub(crate) fn stage(settings: Settings, registrar: &mut Registrar<Shooter>) -> Result<Self> {
        if settings.health <= 0.0 {
            return Err(Error::new("pawns would start dead").help("give more than 0").at("health"));
        }
        if registrar.role().has_authority() {
            registrar.on_attribute("Health", Shooter::on_health)?;
            // Damage outlasts this pack, so it may meet an actor that has no health left.
            registrar.on_extension("", |this, cx, actor, event| match event {
                Extension::Added if this.life.is_drained(cx, actor) => this.lay_out(cx, actor),
                _ => Ok(()),
            })?;
        }
        let (health, dead_tag) = ("Health".into(), "State.Dead".into());
        let causes = ["Damage.Bullet", "Damage.Explosion"].map(|tag| Cause::NONE.tagged(tag));
        Ok(Self {
            settings,
            teams: Teams::new(),
            health,
            dead_tag,
            causes,
            dead: Vec::new(),
            fatal: Vec::new(),
        })
    }

    /// Gives their tag to those who died under the last build.
    pub(crate) fn mark_the_dead(&mut self, cx: &mut Context) -> Result<()> {
        self.dead.retain(|&(actor, _)| cx.class(actor).is_some());
        self.dead.iter().try_for_each(|&(actor, _)| cx.add_tag(actor, self.dead_tag))
    }

    pub(crate) fn is_dead(&self, actor: Actor) -> bool {
        self.dead.iter().any(|&(dead, _)| dead == actor)
    }

    fn is_drained(&self, cx: &Context, actor: Actor) -> bool {
        cx.attribute(actor, self.health).is_some_and(|health| health <= 0.0)
    }

    pub(crate) fn hurt(
        &mut self,
        cx: &mut Context,
        victim: Actor,
        damage: f64,
        attacker: Actor,
        weapon: &Arc<Weapon>,
    ) -> Result<()> {
        let spared = !self.settings.friendly_fire && self.teams.allied(cx, attacker, victim);
        if spared || self.is_drained(cx, victim) {
            return Ok(());
        }
        let cause = self.causes[usize::from(weapon.kind == Kind::Projectile)];
        cx.because(cause, |cx| cx.add_to_attribute(victim, self.health, -damage, Some(attacker)))?;
        if self.is_drained(cx, victim) {
            self.fatal.push((victim, Arc::clone(weapon)));
        }
        Ok(())
    }
}

impl Shooter {
    /// Any loss of health can kill, whichever pack caused it.
    fn on_health(&mut self, cx: &mut Context, change: AttributeChange) -> Result<()> {
        let victim = change.actor;
        if change.new > 0.0 || change.old <= 0.0 {
            return Ok(());
        }
        let weapon =
            self.life.fatal.extract_if(.., |(hit, _)| *hit == victim).last().map(|(_, weapon)| weapon);
        if self.life.is_dead(victim) || !self.life.is_drained(cx, victim) {
            return Ok(());
        }
        self.lay_out(cx, victim)?;
        let killer = change.instigator.and_then(|killer| cx.name(killer).ok());
        cx.emit(
            "kill",
            Some(victim),
            &Report { killer, weapon: weapon.as_ref().map(|weapon| &*weapon.name) },
        )?;
        let kill = GameplayEvent::new(victim, "Event.Kill");
        cx.send_event(change.instigator.map_or(kill, |killer| kill.by(killer)))
    }

    fn lay_out(&mut self, cx: &mut Context, actor: Actor) -> Result<()> {
        if self.life.is_dead(actor) {
            return Ok(());
        }
        let wait = cx.tick_rate().ticks(self.life.settings.respawn_time);
        self.life.dead.push((actor, cx.tick().saturating_add(wait)));
        if let Some(armed) = self.armed(actor) {
            armed.arsenal.interrupt();
        }
        cx.add_tag(actor, self.life.dead_tag)?;
        cx.cancel_ability(actor, self.names.fire_ability)
    }

    /// The same actor comes back, so its name, its player and other packs' grants stay as they are.
    pub(crate) fn respawn(&mut self, cx: &mut Context) -> Result<()> {
        while self.life.dead.first().is_some_and(|&(_, due)| due <= cx.tick()) {
            let (actor, _) = self.life.dead.remove(0);
            if cx.class(actor).is_none() {
                continue;
            }
            if cx.player_of(actor).is_some() {
                self.life.teams.place(cx, self.scene, actor)?;
            }
            // What would have run out anyway, such as a burn, belongs to the life before.
            for effect in Vec::from_iter(cx.effects(actor).filter(|effect| effect.time.is_some())) {
                cx.remove_stacks(actor, effect.name, u32::MAX)?;
            }
            cx.remove_tag(actor, self.life.dead_tag)?;
            let full = cx.attribute(actor, "MaxHealth").unwrap_or(self.life.settings.health);
            cx.set_attribute(actor, self.life.health, full)?;
            if let Some(armed) = self.armed(actor) {
                armed.arsenal.refill();
            }
            cx.send_event(GameplayEvent::new(actor, "Event.Respawn"))?;
        }
        Ok(())
    }
}
