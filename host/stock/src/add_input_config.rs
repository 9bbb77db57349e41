//! `add_input_config`: a context for each pawn while it is bound, or for each controller at once.

use playset_reader::Table;
use playset_sdk::Value;
use playset_sdk::prelude::*;
use serde::Deserialize;

use crate::keys;

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct AddInputConfig(Value);

/// The class and the context.
pub(crate) fn read(table: &Table<'_>) -> Option<(Name, Name)> {
    keys::target(table).zip(table.required("context", "The input context").get())
}

impl GameFeatureAction for AddInputConfig {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let (target, context) = keys::read(&self.0, read)?;
        let context = registrar.input_context(context).map_err(|error| error.at("context"))?;
        let for_controller = target.is_a("Controller".into());
        registrar.on_extension(target, move |_, cx, actor, event| match event {
            Extension::Added | Extension::ReceiverAdded if for_controller => cx.add_context(actor, context),
            Extension::BindInputsNow if !for_controller => cx.add_context(actor, context),
            Extension::Added if cx.is_bound(actor) => cx.add_context(actor, context),
            Extension::UnbindInputsNow => cx.remove_context(actor, context),
            // When the handler or the actor leaves, the ledger takes the context back.
            _ => Ok(()),
        })
    }
}
