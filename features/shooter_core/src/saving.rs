//! What this pack keeps over a reload or a save: rounds, the weapons in hand, shots in the air, and who is dead.

use std::sync::Arc;

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::Ray;
use serde::{Deserialize, Serialize};
use shooter_api::Weapon;

use crate::arsenal::{Arsenal, Intent, SavedArsenal};
use crate::projectile::Projectile;
use crate::{Armed, Shooter};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct State {
    /// Each once. The rest names them by their places here.
    weapons: Vec<Weapon>,
    /// Each with its burst counter.
    armed: Vec<(Actor, SavedArsenal, Option<u32>)>,
    /// What has been asked for since the last tick.
    requests: Vec<(Actor, Intent)>,
    /// Each with its shooter, its weapon and the rest of its flight.
    projectiles: Vec<(Actor, Actor, usize, Ray)>,
    dead: Vec<(Actor, u64)>,
}

impl Shooter {
    pub(crate) fn saved(&self) -> Result<Saved> {
        let mut weapons = Vec::<Weapon>::new();
        let mut number = |weapon: &Arc<Weapon>| {
            weapons.iter().position(|known| *known == **weapon).unwrap_or_else(|| {
                weapons.push(Weapon::clone(weapon));
                weapons.len() - 1
            })
        };
        let armed = self.armed.iter().map(|it| (it.pawn, it.arsenal.save(&mut number), it.shots)).collect();
        let projectiles =
            self.projectiles.iter().map(|it| (it.actor, it.shooter, number(&it.weapon), it.path));
        let projectiles = projectiles.collect();
        let asking = self.armed.iter().filter(|it| it.requests.reload || it.requests.next_weapon);
        let requests = asking.map(|it| (it.pawn, it.requests)).collect();
        Saved::new(VERSION, &State { weapons, armed, requests, projectiles, dead: self.life.dead.clone() })
    }

    pub(crate) fn take_over(&mut self, saved: &Saved) -> Result<()> {
        if saved.version() > VERSION {
            return Err(Error::new("a newer build saved the weapons").help("upgrade this pack"));
        }
        let State { weapons, armed, requests, projectiles, dead } = saved.read()?;
        weapons.iter().try_for_each(Weapon::check)?;
        let weapons = Vec::from_iter(weapons.into_iter().map(Arc::new));
        let unknown = || Error::new("it names a weapon that it does not have");
        for (pawn, arsenal, shots) in armed {
            let arsenal = Arsenal::restore(arsenal, &weapons, self.rate).ok_or_else(unknown)?;
            let requests = requests.iter().find(|it| it.0 == pawn).map(|it| it.1).unwrap_or_default();
            self.armed.push(Armed { shots, requests, ..Armed::new(pawn, arsenal) });
        }
        for (actor, shooter, weapon, path) in projectiles {
            let weapon = Arc::clone(weapons.get(weapon).ok_or_else(unknown)?);
            self.projectiles.push(Projectile { actor, shooter, weapon, path });
        }
        (self.life.dead, self.has_released) = (dead, true);
        Ok(())
    }
}
