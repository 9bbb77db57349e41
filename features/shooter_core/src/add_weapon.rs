//! `add_weapon`: a weapon for every actor of a class.

use std::collections::BTreeMap;

use playset_sdk::prelude::*;
use playset_sdk::{Value, from_value};
use shooter_api::{Weapon, Weapons};

/// The keys of a [`Weapon`], and `target`. They are read in two steps because `#[serde(flatten)]` would
/// let a misspelt key through.
#[derive(serde::Deserialize)]
pub(crate) struct AddWeapon(BTreeMap<String, Value>);

impl GameFeatureAction for AddWeapon {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let mut keys = self.0.clone();
        let missing = || Error::new("`add_weapon` needs a target").help("add `target = \"Pawn\"`");
        let target: Name = from_value(&keys.remove("target").ok_or_else(missing)?)
            .map_err(|fault| fault.within("target"))?;
        let mut weapon: Weapon = from_value(&Value::Object(keys.into_iter().collect()))?;
        weapon.prepare(registrar)?;

        // The pack that brings this kind of action also provides the service.
        let weapons = Service::<dyn Weapons>::new();
        registrar.on_extension(target, move |_, cx, pawn, event| {
            if event.is_arrival() { weapons.give(cx, pawn, &weapon) } else { Ok(()) }
        })
    }
}
