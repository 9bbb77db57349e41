//! `add_components`: named data for every actor of a class.

use playset_reader::Table;
use playset_sdk::Value;
use playset_sdk::prelude::*;
use playset_services::check_components;
use serde::Deserialize;

use crate::keys;

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct AddComponents(Value);

pub(crate) fn read(table: &Table<'_>) -> Option<(Name, Vec<(Name, Value)>)> {
    let target = keys::target(table);
    let components =
        table.required("components", "Data by name").named(|name, data| Some((name, data.get()?)));
    Some((target?, components))
}

impl GameFeatureAction for AddComponents {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let (target, mut components) = keys::read(&self.0, read)?;
        check_components("components", components.iter_mut().map(|(name, value)| (*name, value)));
        registrar.on_extension(target, move |_, cx, actor, event| {
            if !event.is_arrival() {
                return Ok(());
            }
            components.iter().try_for_each(|(name, value)| cx.add_component(actor, *name, value))
        })
    }
}
