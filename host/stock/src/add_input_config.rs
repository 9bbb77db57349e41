//! `add_input_config`: a context for each pawn while it is bound, or for each controller at once.

use playset_sdk::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct AddInputConfig {
    target: Name,
    context: Name,
}

impl GameFeatureAction for AddInputConfig {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let context = registrar.input_context(self.context).map_err(|error| error.at("context"))?;
        let for_controller = self.target.is_a("Controller".into());
        registrar.on_extension(self.target, move |_, cx, actor, event| match event {
            Extension::Added | Extension::ReceiverAdded if for_controller => cx.add_context(actor, context),
            Extension::BindInputsNow if !for_controller => cx.add_context(actor, context),
            Extension::Added if cx.is_bound(actor) => cx.add_context(actor, context),
            Extension::UnbindInputsNow => cx.remove_context(actor, context),
            // When the handler or the actor leaves, the ledger takes the context back.
            _ => Ok(()),
        })
    }
}
