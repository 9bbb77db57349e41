//! Weapons, health, death and respawn.
//!
//! The side with authority runs each pawn's `Arsenal` and replicates the result. A client runs its
//! own pawn's ahead of that. It sends the server only its input, so it can claim no shot and no hit.

mod add_weapon;
mod arsenal;
mod cosmetics;
mod display;
mod life;
mod prediction;
mod projectile;
mod shot;

use playset_sdk::prelude::*;
use playset_sdk::{AbilityStep, ErrorKind, TriggerState};
use playset_services::Scene;
use shooter_api::{Status, Weapon, Weapons};

use crate::arsenal::{Arsenal, Happening, Intent, What};
use crate::cosmetics::Cosmetics;
use crate::display::Display;
use crate::life::Life;
use crate::prediction::History;
use crate::projectile::Projectile;
use crate::shot::{Burst, Shot};

playset_sdk::export!(Shooter);

#[derive(serde::Deserialize)]
struct Settings {
    health: f64,
    respawn_time: Seconds,
    friendly_fire: bool,
}

struct Shooter {
    scene: Service<dyn Scene>,
    names: Names,
    armed: Vec<Armed>,
    projectiles: Vec<Projectile>,
    life: Life,
    cosmetics: Cosmetics,
    display: Display,
    happenings: Vec<Happening>,
}

struct Names {
    fire_ability: Name,
    fire_input: Name,
    event: Name,
    status: Name,
    burst: Name,
    dead: Name,
}

/// A pawn that has been given a weapon.
struct Armed {
    pawn: Actor,
    arsenal: Arsenal,
    /// What has been asked for since the last tick.
    requests: Intent,
    replicated: Option<Status>,
    /// The burst counter: as counted here, or on a client as last shown.
    shots: Option<u32>,
    history: History,
}

/// The fields of the event `weapon`.
#[derive(serde::Serialize)]
struct Report<'w> {
    weapon: &'w str,
    what: What,
    clip: u32,
    ammo: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spread: Option<f32>,
}

impl Feature for Shooter {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let (role, scene) = (registrar.role(), registrar.service()?);
        registrar.provide::<dyn Weapons>()?;
        registrar.on_tick(if role.has_authority() { Self::simulate } else { Self::predict })?;
        Self::on_request(registrar, "reload", |requests| requests.reload = true)?;
        Self::on_request(registrar, "next_weapon", |requests| requests.next_weapon = true)?;
        Ok(Self {
            scene,
            names: Names {
                fire_ability: "fire".into(),
                fire_input: registrar.input_action("Fire")?,
                event: "weapon".into(),
                status: "weapon.status".into(),
                burst: "weapon.burst".into(),
                dead: "State.Dead".into(),
            },
            armed: Vec::new(),
            projectiles: Vec::new(),
            cosmetics: Cosmetics::stage(registrar, scene)?,
            life: Life::stage(settings, registrar)?,
            display: Display::stage(registrar)?,
            happenings: Vec::new(),
        })
    }

    fn kinds(kinds: &mut Kinds) {
        kinds.action::<add_weapon::AddWeapon>("add_weapon");
    }
}

impl Weapons for Shooter {
    fn give(&mut self, cx: &mut Context, pawn: Actor, weapon: &Weapon) -> Result<()> {
        weapon.check()?;
        let name = weapon.name.clone();
        cx.on_undo(Some(pawn), move |this: &mut Self, cx| this.take_back(cx, pawn, &name))?;
        if self.armed(pawn).is_none() {
            let arsenal = Arsenal::new(cx.tick_rate());
            self.armed.push(Armed {
                pawn,
                arsenal,
                requests: Intent::default(),
                replicated: None,
                shots: None,
                history: History::default(),
            });
        }
        self.armed(pawn).into_iter().for_each(|armed| armed.arsenal.add(weapon));
        Ok(())
    }

    fn status(&mut self, cx: &mut Context, pawn: Actor) -> Result<Option<Status>> {
        Ok(cx.replicated(self.names.status, Some(pawn))?.flatten())
    }
}

impl Shooter {
    fn armed(&mut self, pawn: Actor) -> Option<&mut Armed> {
        self.armed.iter_mut().find(|armed| armed.pawn == pawn)
    }

    fn on_request(registrar: &mut Registrar<Self>, ability: &str, note: fn(&mut Intent)) -> Result<()> {
        registrar.on_ability(ability, move |this, _, event| {
            if let Some(armed) = this.armed(event.actor).filter(|_| event.what == AbilityStep::Committed) {
                note(&mut armed.requests);
            }
            Ok(())
        })
    }

    fn take_back(&mut self, cx: &mut Context, pawn: Actor, name: &str) -> Result<()> {
        let Some(at) = self.armed.iter().position(|armed| armed.pawn == pawn) else { return Ok(()) };
        let Some(weapon) = self.armed[at].arsenal.remove(name, cx.tick()) else { return Ok(()) };
        self.recall_projectiles(cx, &weapon)?;
        let published = if cx.role().has_authority() { self.publish(cx, at) } else { Ok(()) };
        if self.armed[at].arsenal.status().is_none() {
            self.armed.remove(at);
        }
        match published {
            // The weapon goes because its pawn does.
            Err(error) if error.kind() == ErrorKind::NoSuchActor => Ok(()),
            other => other.and_then(|()| self.draw_hud(cx)),
        }
    }

    fn simulate(&mut self, cx: &mut Context) -> Result<()> {
        self.respawn(cx)?;
        self.fly_projectiles(cx)?;
        let tick = cx.tick();
        for at in 0..self.armed.len() {
            let intent = self.take_intent(cx, at);
            let Armed { pawn, arsenal, .. } = &mut self.armed[at];
            self.happenings.clear();
            if !self.life.is_dead(*pawn) {
                arsenal.step(tick, intent, &mut self.happenings);
            }
            for index in 0..self.happenings.len() {
                self.carry_out(cx, at, self.happenings[index])?;
            }
            self.publish(cx, at)?;
        }
        Ok(())
    }

    fn take_intent(&mut self, cx: &Context, at: usize) -> Intent {
        let Armed { pawn, arsenal, requests, .. } = &mut self.armed[at];
        let fire = cx.is_running(*pawn, self.names.fire_ability);
        let is_down = |player| cx.input(player, self.names.fire_input).0 == TriggerState::Triggered;
        let held = !fire && arsenal.is_pressed() && cx.player_of(*pawn).is_some_and(is_down);
        Intent { fire, held, ..std::mem::take(requests) }
    }

    fn carry_out(&mut self, cx: &mut Context, at: usize, happening: Happening) -> Result<()> {
        let Happening { what, clip, ammo, spread } = happening;
        let Armed { pawn, ref arsenal, ref mut shots, .. } = self.armed[at];
        let slot = arsenal.status().map_or(0, |status| status.slot);
        let Some(weapon) = arsenal.weapon(slot).cloned() else { return Ok(()) };
        let seed = (what == What::Fired).then(|| cx.random() as u32);
        let report = Report { weapon: &weapon.name, what, clip, ammo, seed, spread: seed.map(|_| spread) };
        cx.locally(|cx| cx.emit(self.names.event, Some(pawn), &report))?;
        let Some(seed) = seed else { return Ok(()) };
        let shot = Shot { aim: self.scene.aim(cx, pawn)?, spread, seed };
        if !cx.role().has_authority() {
            return self.show_shot(cx, pawn, Some(&weapon), shot);
        }
        let counter = *shots.insert(shots.unwrap_or(0).wrapping_add(1));
        cx.replicate(self.names.burst, Some(pawn), &Burst { counter, slot, shot })?;
        self.fire(cx, pawn, weapon, shot)
    }

    fn publish(&mut self, cx: &mut Context, at: usize) -> Result<()> {
        let armed = &mut self.armed[at];
        let status = armed.arsenal.status();
        if std::mem::replace(&mut armed.replicated, status) == status {
            return Ok(());
        }
        cx.replicate(self.names.status, Some(armed.pawn), &status)
    }
}
