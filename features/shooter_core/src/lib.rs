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
mod saving;
mod shot;

use playset_sdk::prelude::*;
use playset_sdk::{AbilityStep, Saved, TickRate, TriggerState};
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
    /// Whether a weapon may have lost its last giver.
    has_released: bool,
    rate: TickRate,
}

struct Names {
    fire_ability: Name,
    fire_input: Name,
    event: Name,
    status: Name,
    burst: Name,
    dead: Name,
    in_flight: Name,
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

impl Armed {
    fn new(pawn: Actor, arsenal: Arsenal) -> Self {
        Self {
            pawn,
            arsenal,
            requests: Intent::default(),
            replicated: None,
            shots: None,
            history: History::default(),
        }
    }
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
        registrar.on_committed(Self::drop_released)?;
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
                in_flight: "Shot.InFlight".into(),
            },
            armed: Vec::new(),
            projectiles: Vec::new(),
            cosmetics: Cosmetics::stage(registrar, scene)?,
            life: Life::stage(settings, registrar)?,
            display: Display::stage(registrar)?,
            happenings: Vec::new(),
            has_released: false,
            rate: registrar.tick_rate(),
        })
    }

    fn kinds(kinds: &mut Kinds) {
        kinds.action::<add_weapon::AddWeapon>("add_weapon");
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.life.mark_the_dead(cx)?;
        self.clear_stray_projectiles(cx)
    }

    fn save(&self) -> Result<Option<Saved>> {
        self.saved().map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.take_over(&saved)
    }
}

impl Weapons for Shooter {
    fn give(&mut self, cx: &mut Context, pawn: Actor, weapon: &Weapon) -> Result<()> {
        weapon.check()?;
        let name = weapon.name.clone();
        cx.on_undo(Some(pawn), move |this: &mut Self, _| {
            this.has_released = true;
            if let Some(armed) = this.armed(pawn) {
                armed.arsenal.release(&name);
            }
            Ok(())
        })?;
        match self.armed(pawn) {
            Some(armed) => armed.arsenal.add(weapon),
            None => self.armed.push_mut(Armed::new(pawn, Arsenal::new(self.rate))).arsenal.add(weapon),
        }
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

    /// Runs once a change is over, when it is known which weapons a new build has given again. A pawn that is
    /// despawned releases its weapons too, so it also runs before each tick.
    fn drop_released(&mut self, cx: &mut Context) -> Result<()> {
        if !std::mem::take(&mut self.has_released) {
            return Ok(());
        }
        for at in 0..self.armed.len() {
            self.armed[at].arsenal.drop_released(cx.tick());
            if cx.role().has_authority() {
                self.publish(cx, at)?;
            }
        }
        self.armed.retain(|armed| armed.arsenal.status().is_some());
        self.follow_weapons(cx)?;
        self.draw_hud(cx)
    }

    fn simulate(&mut self, cx: &mut Context) -> Result<()> {
        self.drop_released(cx)?;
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
        if status.is_some() {
            return cx.replicate(self.names.status, Some(armed.pawn), &status);
        }
        cx.unreplicate(self.names.status, Some(armed.pawn))?;
        cx.unreplicate(self.names.burst, Some(armed.pawn))
    }
}
