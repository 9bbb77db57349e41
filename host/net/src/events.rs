//! What the network layer adds to a world's events.

use playset::{Actor, Diagnostic, EventKind, World};
use serde_json::Value;

pub(crate) fn report(world: &mut World, diagnostic: Diagnostic) {
    world.replica().emit(EventKind::Diagnostic(Box::new(diagnostic)));
}

/// The event `client`. A field that is null is left out.
pub(crate) fn tell(world: &mut World, fields: Value) {
    emit(world, "client", None, fields);
}

pub(crate) fn emit(world: &mut World, name: &str, actor: Option<Actor>, fields: Value) {
    let mut fields = Box::new(fields.as_object().cloned().unwrap_or_default());
    fields.retain(|_, value| !value.is_null());
    world.replica().emit(EventKind::Pack { name: name.into(), actor, fields });
}
