//! `add_abilities`: attributes, abilities, effects and tags for every actor of a class.

use std::collections::BTreeMap;

use playset_sdk::Value;
use playset_sdk::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct AddAbilities {
    target: Name,
    attributes: Option<Value>,
    abilities: Option<Value>,
    effects: Option<Value>,
    tags: Option<Value>,
    #[serde(default)]
    ability_sets: Vec<Name>,
}

impl GameFeatureAction for AddAbilities {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let keys = [
            ("attributes", &self.attributes),
            ("abilities", &self.abilities),
            ("effects", &self.effects),
            ("tags", &self.tags),
        ];
        let own: BTreeMap<&str, &Value> =
            keys.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?))).collect();
        let mut sets = Vec::new();
        for name in &self.ability_sets {
            sets.push(registrar.ability_set(name).map_err(|error| error.at("ability_sets"))?);
        }
        sets.push(registrar.ability_set(own)?);
        registrar.on_extension(self.target, move |_, cx, actor, event| {
            if event.is_arrival() { sets.iter().try_for_each(|&set| cx.give(actor, set)) } else { Ok(()) }
        })
    }
}
