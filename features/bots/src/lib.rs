//! Players that are code. They have no powers of their own: all that they do is inject input actions.

mod bot;
mod view;

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::Scene;
use shooter_api::Weapons;
use ways::Map;

use crate::bot::{Bot, Controls, Senses};
use crate::view::View;

playset_sdk::export!(Bots);

const SAVED_VERSION: u32 = 1;
const MOST: usize = 64;
const CALL_SIGNS: [&str; 16] = [
    "Anvil", "Bolt", "Cinder", "Drift", "Ember", "Flint", "Gale", "Havoc", "Ion", "Jolt", "Kite", "Lumen",
    "Moss", "Nova", "Onyx", "Pike",
];

#[derive(serde::Deserialize)]
struct Settings {
    count: usize,
    reaction_time: Seconds,
    aim_error: f32,
    turn_speed: f32,
    sight: f32,
}

struct Bots {
    settings: Settings,
    scene: Service<dyn Scene>,
    weapons: Service<dyn Weapons>,
    controls: Controls,
    map: Map,
    view: View,
    bots: Vec<Bot>,
}

impl Feature for Bots {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        if settings.count > MOST {
            let error = Error::new(format!("{} bots are too many", settings.count));
            return Err(error.help(format!("give at most {MOST}")).at("count"));
        }
        let amounts = [
            ("aim_error", settings.aim_error),
            ("turn_speed", settings.turn_speed),
            ("sight", settings.sight),
        ];
        if let Some((key, _)) = amounts.into_iter().find(|(_, amount)| *amount < 0.0) {
            return Err(Error::new(format!("`{key}` cannot be negative")).help("give 0 or more").at(key));
        }
        registrar.on_tick(Self::tick)?;
        let scene = registrar.service()?;
        Ok(Self {
            settings,
            scene,
            weapons: registrar.service()?,
            controls: Controls::new(registrar)?,
            map: Map::new(scene),
            view: View::new(),
            bots: Vec::new(),
        })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        if !cx.role().has_authority() {
            return Ok(());
        }
        self.map.survey(cx)?;
        let mut names = (1..).flat_map(|lap| {
            CALL_SIGNS.map(|sign| if lap == 1 { sign.to_owned() } else { format!("{sign}{lap}") })
        });
        let mut saved = std::mem::take(&mut self.bots);
        while self.bots.len() < self.settings.count {
            let player = cx.add_bot(&names.find(|name| cx.find(name).is_none()).unwrap_or_default())?;
            // A load gives each bot back, and a reload makes new ones.
            let known = saved.extract_if(.., |bot| bot.player == player).next();
            self.bots.push(known.unwrap_or_else(|| Bot::new(player, self.bots.len())));
        }
        Ok(())
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(SAVED_VERSION, &self.bots).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        if saved.version() > SAVED_VERSION {
            return Err(Error::new("a newer build saved the bots").help("upgrade this pack"));
        }
        saved.read().map(|bots| self.bots = bots)
    }
}

impl Bots {
    fn tick(&mut self, cx: &mut Context) -> Result<()> {
        if self.bots.is_empty() {
            return Ok(());
        }
        self.view.refresh(cx, self.scene)?;
        let (settings, map, view) = (&self.settings, &mut self.map, &self.view);
        let mut senses =
            Senses { settings, weapons: self.weapons, map, view, now: cx.tick(), rate: cx.tick_rate() };
        self.bots.iter_mut().try_for_each(|bot| bot.tick(cx, &mut senses, &self.controls))
    }
}
