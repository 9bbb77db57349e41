//! The events of an actor that is traced.

use playset_abilities::Notice;
use playset_core::{Actor, CauseKind, Name, Value};
use serde_json::json;

use super::State;
use crate::EventKind;

impl State {
    #[cold]
    pub(in crate::world) fn trace(&mut self, notice: &Notice) {
        let (event, actor, mut fields) = match *notice {
            Notice::Attribute(it) => {
                ("attribute", it.actor, json!({ "attribute": it.attribute, "old": it.old, "new": it.new }))
            }
            Notice::Effect { actor, effect, what, .. } => {
                ("effect", actor, json!({ "effect": effect, "what": what }))
            }
            Notice::Tag { actor, tag, present } => {
                ("tag", actor, json!({ "tag": tag, "what": if present { "added" } else { "removed" } }))
            }
            _ => return,
        };
        if self.operations.traced.contains(&actor) {
            fields["cause"] = self.cause();
            self.emit(own_event(event, Some(actor), fields));
        }
    }

    /// That of the notice in hand, without the parts that say nothing.
    fn cause(&self) -> Value {
        let cause = self.abilities.cause();
        let kind = match cause.kind {
            CauseKind::Period => "period",
            CauseKind::Cost => "cost",
            CauseKind::Limit => "limit",
            CauseKind::Expiry => "expiry",
            CauseKind::Lasting => "lasting",
            CauseKind::Removal => "removal",
            _ => "instant",
        };
        let tags = Vec::from_iter(cause.tags());
        let parts = [
            ("kind", json!(kind)),
            ("instigator", json!(cause.instigator.and_then(|actor| self.actors.name(actor)))),
            ("ability", json!(cause.ability)),
            ("effect", json!(cause.effect)),
            ("tags", json!((!tags.is_empty()).then_some(tags))),
        ];
        parts.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }
}

/// An event of the host's that came after 1.0, and so has the form of a pack's.
pub(in crate::world) fn own_event(name: &str, actor: Option<Actor>, fields: Value) -> EventKind {
    let fields = if let Value::Object(fields) = fields { fields } else { Default::default() };
    EventKind::Pack { name: Name::new(name), actor, fields: Box::new(fields) }
}
