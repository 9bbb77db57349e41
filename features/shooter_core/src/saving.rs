//! What this pack keeps over a reload: rounds, the weapons in hand, shots in the air, and who is dead.

use std::sync::Arc;

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::Ray;
use serde::{Deserialize, Serialize};
use shooter_api::Weapon;

use crate::arsenal::{Arsenal, SavedArsenal};
use crate::projectile::Projectile;
use crate::{Armed, Shooter};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct State {
    armed: Vec<(Actor, SavedArsenal)>,
    /// Each with its shooter, its weapon and the rest of its flight.
    projectiles: Vec<(Actor, Actor, Weapon, Ray)>,
    dead: Vec<(Actor, u64)>,
}

impl Shooter {
    pub(crate) fn saved(&self) -> Result<Saved> {
        let armed = self.armed.iter().map(|armed| (armed.pawn, armed.arsenal.save()));
        let projectiles =
            self.projectiles.iter().map(|it| (it.actor, it.shooter, Weapon::clone(&it.weapon), it.path));
        Saved::new(
            VERSION,
            &State {
                armed: armed.collect(),
                projectiles: projectiles.collect(),
                dead: self.life.dead.clone(),
            },
        )
    }

    pub(crate) fn take_over(&mut self, saved: &Saved) -> Result<()> {
        if saved.version() > VERSION {
            return Err(Error::new("a newer build saved the weapons").help("upgrade this pack"));
        }
        let State { armed, projectiles, dead } = saved.read()?;
        for (pawn, arsenal) in armed {
            self.armed.push(Armed::new(pawn, Arsenal::restore(arsenal, self.rate)));
        }
        for (actor, shooter, weapon, path) in projectiles {
            self.projectiles.push(Projectile { actor, shooter, weapon: Arc::new(weapon), path });
        }
        (self.life.dead, self.has_released) = (dead, true);
        Ok(())
    }
}
