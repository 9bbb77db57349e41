//! What the network layer adds to a world's events.

use playset::{Diagnostic, EventKind, World};
use serde_json::Value;

pub(crate) fn report(world: &mut World, diagnostic: Diagnostic) {
    world.replica().emit(EventKind::Diagnostic(Box::new(diagnostic)));
}

/// The event `client`.
pub(crate) fn tell(world: &mut World, fields: Value) {
    let fields = Box::new(fields.as_object().cloned().unwrap_or_default());
    world.replica().emit(EventKind::Pack { name: "client".into(), actor: None, fields });
}
