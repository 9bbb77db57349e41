//! Adds a weapon through the service of `shooter_core`. The weapon and its rockets go when this pack does.

use playset_sdk::prelude::*;
use shooter_api::{Weapon, Weapons};

playset_sdk::export!(RocketLauncher);

#[derive(serde::Deserialize)]
struct Settings {
    target: Name,
    weapon: Weapon,
}

struct RocketLauncher {
    weapon: Weapon,
    weapons: Service<dyn Weapons>,
}

impl Feature for RocketLauncher {
    type Settings = Settings;

    fn stage(Settings { target, mut weapon }: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        weapon.prepare(registrar).map_err(|error| error.at("weapon"))?;
        registrar.on_extension(target, |this, cx, pawn, event| {
            if event.is_arrival() { this.weapons.give(cx, pawn, &this.weapon) } else { Ok(()) }
        })?;
        Ok(Self { weapon, weapons: registrar.service()? })
    }
}
