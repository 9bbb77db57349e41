//! `add_components`: named data for every actor of a class.

use std::collections::BTreeMap;

use playset_sdk::Value;
use playset_sdk::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct AddComponents {
    target: Name,
    components: BTreeMap<Name, Value>,
}

impl GameFeatureAction for AddComponents {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        registrar.on_extension(self.target, |action, cx, actor, event| {
            if !event.is_arrival() {
                return Ok(());
            }
            action.components.iter().try_for_each(|(&name, value)| cx.add_component(actor, name, value))
        })
    }
}
