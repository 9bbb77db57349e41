//! The course of a dungeon: its waves, and how it ends. The fighting itself is in other packs' files.

mod heroes;
mod monsters;

use std::collections::BTreeMap;

use playset_sdk::prelude::*;
use playset_sdk::{AbilitySet, AttributeChange, CauseKind, Cue, Saved};
use playset_services::{Content, Panel, Scene, Widget, vector};
use serde::{Deserialize, Serialize};

playset_sdk::export!(Dungeon);

const SAVED_VERSION: u32 = 1;
/// A blow from further off than this is drawn as a line.
const ARMS_LENGTH: f32 = 3.0;

#[derive(Deserialize)]
struct Settings {
    classes: Vec<Name>,
    waves: Vec<BTreeMap<Name, u8>>,
    loot: Vec<String>,
    drop_chance: f64,
    pause: Seconds,
    next: String,
}

/// What the HUD shows, on every side.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Status {
    Waiting { wave: u32, seconds: u32 },
    Fighting { wave: u32, monsters: u32 },
    Over { won: bool },
}

/// What a reload and a save keep.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// How many waves have begun.
    wave: u32,
    /// The ticks that have passed with no monster, or since the end.
    rested: u64,
    won: Option<bool>,
    /// Each player's place in `classes`.
    classes: Vec<(Player, usize)>,
    /// What lies about, with its place in `loot`.
    drops: Vec<(Actor, usize)>,
}

/// The fields of the event `dungeon`.
#[derive(Serialize)]
struct Report {
    what: &'static str,
    wave: u32,
}

struct Dungeon {
    settings: Settings,
    progress: Progress,
    /// Whether it has asked for the next mode. A request is in no save, so neither is this.
    has_left: bool,
    loot: Vec<AbilitySet>,
    scene: Service<dyn Scene>,
    panel: Panel<Status>,
    heroes: Vec<Actor>,
    monsters: Vec<Actor>,
    hero: Name,
    monster: Name,
    dead: Name,
    status: Name,
}

impl Feature for Dungeon {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        if settings.classes.is_empty() {
            return Err(Error::new("heroes need a class").help("list at least one").at("classes"));
        }
        let loot = settings.loot.iter().enumerate().map(|(index, name)| {
            registrar.ability_set(name).map_err(|error| error.at_item(index).at("loot"))
        });
        let loot = loot.collect::<Result<_>>()?;
        if registrar.role().has_authority() {
            heroes::stage(registrar)?;
            registrar.on_attribute("Health", Self::on_health)?;
            registrar.on_tick(Self::advance)?;
        }
        registrar.on_tick(Self::show)?;
        Ok(Self {
            settings,
            progress: Progress::default(),
            has_left: false,
            loot,
            scene: registrar.service()?,
            panel: Panel::new(registrar.service()?),
            heroes: Vec::new(),
            monsters: Vec::new(),
            hero: "Pawn.Hero".into(),
            monster: "Pawn.Monster".into(),
            dead: "State.Dead".into(),
            status: "dungeon.status".into(),
        })
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(SAVED_VERSION, &self.progress).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        if saved.version() > SAVED_VERSION {
            return Err(Error::new("a newer build saved the dungeon").help("upgrade this pack"));
        }
        saved.read().map(|progress| self.progress = progress)
    }
}

impl Dungeon {
    fn advance(&mut self, cx: &mut Context) -> Result<()> {
        cx.actors(self.hero, &mut self.heroes);
        cx.actors(self.monster, &mut self.monsters);
        self.pick_up_loot(cx)?;
        let (wave, pause) = (self.progress.wave, cx.tick_rate().ticks(self.settings.pause).max(1));
        let is_quiet = self.monsters.is_empty() && !self.heroes.is_empty();
        self.progress.rested =
            if is_quiet || self.progress.won.is_some() { self.progress.rested + 1 } else { 0 };
        let status = match self.progress.won {
            Some(won) => {
                let is_due = self.progress.rested >= pause && !self.settings.next.is_empty();
                if is_due && !std::mem::replace(&mut self.has_left, true) {
                    cx.switch_fresh(&self.settings.next)?;
                }
                Status::Over { won }
            }
            None if self.has_party_fallen(cx) => self.end(cx, false)?,
            None if !self.monsters.is_empty() => {
                Status::Fighting { wave, monsters: self.monsters.len() as u32 }
            }
            None if wave as usize >= self.settings.waves.len() => self.end(cx, true)?,
            None => {
                let seconds =
                    cx.tick_rate().seconds(pause.saturating_sub(self.progress.rested)).ceil() as u32;
                if seconds == 0 {
                    self.begin_wave(cx)?;
                }
                Status::Waiting { wave: wave + 1, seconds }
            }
        };
        cx.replicate(self.status, None, &status)
    }

    fn end(&mut self, cx: &mut Context, won: bool) -> Result<Status> {
        (self.progress.won, self.progress.rested) = (Some(won), 0);
        self.report(cx, if won { "won" } else { "lost" }).map(|()| Status::Over { won })
    }

    fn report(&self, cx: &mut Context, what: &'static str) -> Result<()> {
        cx.emit("dungeon", None, &Report { what, wave: self.progress.wave })
    }

    fn show(&mut self, cx: &mut Context) -> Result<()> {
        let Some(status) = cx.replicated::<Status>(self.status, None)? else { return Ok(()) };
        let waves = self.settings.waves.len();
        self.panel.show(cx, status, |_| {
            let text = match status {
                Status::Waiting { wave, seconds } => format!("Wave {wave} of {waves} in {seconds}"),
                Status::Fighting { wave, monsters } => format!("Wave {wave} of {waves}: {monsters} left"),
                Status::Over { won: true } => "The dungeon is cleared".to_owned(),
                Status::Over { won: false } => "The party has fallen".to_owned(),
            };
            Ok(Widget::new("score", Content::Text(text)))
        })
    }

    /// Any loss of health shows, and can kill, whichever pack caused it.
    fn on_health(&mut self, cx: &mut Context, change: AttributeChange) -> Result<()> {
        let AttributeChange { actor: victim, old, new, instigator, .. } = change;
        let Some(class) = cx.class(victim).filter(|_| new < old) else { return Ok(()) };
        cx.cue(Cue::new("Cue.Hit").on(victim).magnitude(old - new))?;
        let is_direct = cx.cause().kind == CauseKind::Instant;
        if let Some(attacker) = instigator.filter(|&attacker| is_direct && cx.class(attacker).is_some()) {
            let (from, to) = (self.scene.position(cx, attacker)?, self.scene.position(cx, victim)?);
            if vector::distance(from, to) > ARMS_LENGTH {
                cx.cue(Cue::new("Cue.Tracer").on(attacker).at(from).to(to))?;
            }
        }
        match new <= 0.0 {
            true if class.is_a(self.monster) => self.slay(cx, victim),
            true if class.is_a(self.hero) => self.fell(cx, victim),
            _ => Ok(()),
        }
    }

    /// The level's spawn points on the heroes' side, or on the other. A level with none has one for each.
    fn spawn_points(&self, cx: &mut Context, for_heroes: bool) -> Result<Vec<Vec3>> {
        let mut points = self.scene.markers(cx, "spawn")?;
        points.retain(|point| (point[0] < 0.0) == for_heroes);
        if points.is_empty() {
            points.push([if for_heroes { -8.0 } else { 8.0 }, 0.0, 0.0]);
        }
        Ok(points)
    }
}
