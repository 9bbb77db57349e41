//! The description of a weapon.

use playset_sdk::{Error, Name, Registrar, Result, Seconds};
use playset_services::Color;
use serde::{Deserialize, Serialize};

/// Any faster, and one weapon could take up a whole tick.
const SHORTEST_INTERVAL: f64 = 0.001;

/// How a weapon's shots travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// They hit at once, along a line.
    Instant,
    /// They fly, and explode.
    Projectile,
}

/// A weapon. Its fields are the keys of the action `add_weapon`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Weapon {
    /// Its name in events.
    pub name: String,
    /// Its name on the HUD, if that differs.
    pub label: Option<String>,
    /// A PNG for the HUD. [`prepare`](Self::prepare) makes a full path of one in `assets/`.
    pub icon: Option<String>,
    /// A pawn's weapons are sorted by this, and it starts with the lowest.
    pub order: i32,
    /// How its shots travel.
    pub kind: Kind,
    /// With 0, it fires once a press.
    pub time_between_shots: Seconds,
    /// The rounds that its clip holds.
    pub clip: u32,
    /// The rounds that it comes with, those in the clip included.
    pub ammo: u32,
    /// Whether shots take no rounds at all.
    pub infinite_clip: bool,
    /// Whether the clip can always be refilled.
    pub infinite_ammo: bool,
    /// How long a reload takes.
    pub reload_time: Seconds,
    /// How long it takes to draw.
    pub equip_time: Seconds,
    /// What a direct hit takes from `Health`.
    pub damage: f64,
    /// How far a shot goes, in metres.
    pub range: f32,
    /// The whole cone of a burst's first shot, in degrees.
    pub spread: f32,
    /// What each shot adds to that.
    pub spread_increment: f32,
    /// The widest that it gets. If left out, 10 degrees more than `spread`.
    pub max_spread: Option<f32>,
    /// Of a projectile, in metres a second.
    pub speed: f32,
    /// Of a projectile's explosion, in metres.
    pub radius: f32,
    /// Of a projectile.
    pub color: Color,
}

impl Default for Weapon {
    fn default() -> Self {
        Self {
            name: String::new(),
            label: None,
            icon: None,
            order: 0,
            kind: Kind::Instant,
            time_between_shots: Seconds::new(0.2),
            clip: 20,
            ammo: 100,
            infinite_clip: false,
            infinite_ammo: false,
            reload_time: Seconds::new(1.0),
            equip_time: Seconds::new(0.4),
            damage: 10.0,
            range: 50.0,
            spread: 0.0,
            spread_increment: 0.0,
            max_spread: None,
            speed: 18.0,
            radius: 3.0,
            color: [255, 170, 60],
        }
    }
}

impl Weapon {
    /// For staging: [checks](Self::check) a weapon that was read from a file, and finds its icon.
    pub fn prepare<F: Send + 'static>(&mut self, registrar: &mut Registrar<F>) -> Result<()> {
        self.check()?;
        if let Some(icon) = &mut self.icon {
            *icon = registrar.asset(icon).map_err(|error| error.at("icon"))?.to_string_lossy().into_owned();
        }
        Ok(())
    }

    /// Refuses a weapon that could not work, and blames the key.
    pub fn check(&self) -> Result<()> {
        let refuse = |key: &str, help: &str| {
            Err(Error::new(format!("the weapon `{}` cannot have this `{key}`", self.name)).help(help).at(key))
        };
        if self.name.is_empty() {
            return Err(Error::new("a weapon needs a name").help("add `name = \"rifle\"`"));
        }
        Name::parse(&self.name).map_err(|message| Error::new(message).at("name"))?;
        if self.clip == 0 {
            return refuse("clip", "give 1 or more");
        }
        let interval = self.time_between_shots.get();
        if interval > 0.0 && interval < SHORTEST_INTERVAL {
            return refuse("time_between_shots", "give at least 0.001, or 0 to fire once a press");
        }
        for (key, amount) in [("damage", self.damage), ("radius", self.radius.into())] {
            if !(amount.is_finite() && amount >= 0.0) {
                return refuse(key, "give 0 or more");
            }
        }
        for (key, amount) in [("range", self.range), ("speed", self.speed)] {
            if !(amount.is_finite() && amount > 0.0) {
                return refuse(key, "give more than 0");
            }
        }
        for (key, degrees) in [("spread", self.spread), ("spread_increment", self.spread_increment)] {
            if !(0.0..=360.0).contains(&degrees) {
                return refuse(key, "give 0 to 360 degrees");
            }
        }
        if self.max_spread.is_some_and(|widest| !(self.spread..=360.0).contains(&widest)) {
            return refuse("max_spread", "give at least `spread`, and at most 360 degrees");
        }
        Ok(())
    }

    /// The cone of a shot that has this many before it in its burst, in degrees.
    pub fn spread_after(&self, shots: u32) -> f32 {
        let widest = self.max_spread.unwrap_or(self.spread + 10.0);
        (self.spread + self.spread_increment * shots as f32).min(widest)
    }
}
