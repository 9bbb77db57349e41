//! `add_abilities`: attributes, abilities, effects and tags for every actor of a class.

use playset_reader::Table;
use playset_sdk::Value;
use playset_sdk::prelude::*;
use serde::Deserialize;

use crate::keys;

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct AddAbilities(Value);

/// The class, the named sets, and the set that is written in the action itself.
pub(crate) fn read(table: &Table<'_>) -> Option<(Name, Vec<Name>, Value)> {
    let target = keys::target(table);
    let named = table.key("ability_sets", "Named sets to grant too").names();
    let own = ["attributes", "abilities", "effects", "tags"].into_iter().filter_map(|name| {
        let key = table.key(name, "As in an ability set");
        key.same_as(format_args!("#/properties/ability_sets/additionalProperties/properties/{name}"));
        Some((name, key.value()?.clone()))
    });
    let own = Value::from_iter(own);
    Some((target?, named, own))
}

impl GameFeatureAction for AddAbilities {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let (target, named, own) = keys::read(&self.0, read)?;
        let mut sets = Vec::new();
        for name in &named {
            sets.push(registrar.ability_set(name).map_err(|error| error.at("ability_sets"))?);
        }
        sets.push(registrar.ability_set(own)?);
        registrar.on_extension(target, move |_, cx, actor, event| {
            if event.is_arrival() { sets.iter().try_for_each(|&set| cx.give(actor, set)) } else { Ok(()) }
        })
    }
}
