//! Events as JSON.

use playset_abilities::{AbilityEvent, TargetEvent};
use playset_core::{Actor, Value, Vec3};
use playset_sdk::{Cue, Extension};
use serde_json::json;

use super::driver::World;
use crate::{Event, EventKind};

impl Event {
    /// The event as `--json` prints it, with actors by name. Those that have been despawned keep their
    /// names until the drain after the one that gave this event.
    pub fn to_json(&self, world: &World) -> Value {
        let name = |actor: Actor| world.actor_name(actor).unwrap_or("?");
        let (event, mut json) = match &self.kind {
            EventKind::Experience { name, state } => {
                ("experience", json!({ "name": name, "state": state.as_str() }))
            }
            EventKind::Feature { name, version, state } => {
                let mut json = json!({ "name": name, "version": version, "state": state.as_str() });
                if let Some(cause) = &self.cause {
                    json["because"] = cause.feature.as_str().into();
                    json["message"] = format!("`{name}` stops: {}", cause.why).into();
                }
                ("feature", json)
            }
            EventKind::Committed(change) => ("committed", json!({ "change": change.to_string() })),
            EventKind::Extension { actor, event: Extension::Reached(state) } => {
                ("init_state", json!({ "actor": name(*actor), "state": state.as_str() }))
            }
            EventKind::Extension { actor, event } => {
                ("extension", json!({ "actor": name(*actor), "name": event.as_str() }))
            }
            EventKind::Input { actor, action, phase, value } => (
                "input",
                json!({ "actor": name(*actor), "action": action, "phase": phase, "value": decimal(*value) }),
            ),
            EventKind::Ability { actor, ability, what } => {
                let mut json = json!({ "actor": name(*actor), "ability": ability, "what": what.as_str() });
                if let AbilityEvent::Failed { reason, tag } = what {
                    json["reason"] = reason.as_str().into();
                    tag.iter().for_each(|tag| json["tag"] = tag.as_str().into());
                }
                ("ability", json)
            }
            EventKind::Target { actor, ability, what } => {
                let mut json = json!({ "actor": name(*actor), "ability": ability, "what": what.as_str() });
                if let TargetEvent::Confirmed(data) = &**what {
                    let mut targets: Vec<&str> = data.actors.iter().map(|&target| name(target)).collect();
                    targets.sort_unstable();
                    json["targets"] = targets.into();
                    data.point.iter().for_each(|&point| json["point"] = decimal(point).into());
                }
                ("target", json)
            }
            EventKind::Cue { cue, what } => {
                let instigator = cue.cause().instigator.map(name);
                let Cue { name: cue, actor, at, to, magnitude, .. } = **cue;
                let (actor, at, to) = (actor.map(name), at.map(decimal), to.map(decimal));
                (
                    "cue",
                    json!({ "name": cue, "what": what, "actor": actor, "at": at, "to": to, "magnitude": magnitude, "instigator": instigator }),
                )
            }
            EventKind::Pack { name: event, actor, fields } => {
                let mut json = Value::Object((**fields).clone());
                actor.iter().for_each(|&actor| json["actor"] = name(actor).into());
                (event.as_str(), json)
            }
            EventKind::Diagnostic(diagnostic) => {
                let mut json = json!({ "message": diagnostic.to_string() });
                if let Some(feature) = diagnostic.feature {
                    json["feature"] = feature.as_str().into();
                }
                (if diagnostic.is_error() { "error" } else { "warning" }, json)
            }
        };
        json["event"] = event.into();
        json["world"] = world.name().into();
        json["tick"] = self.tick.into();
        json
    }
}

/// Widens each axis by way of its shortest decimal form, so that 0.1 does not print as 0.10000000149.
pub(super) fn decimal(vector: Vec3) -> [f64; 3] {
    vector.map(|axis| (axis + 0.0).to_string().parse().unwrap_or(0.0))
}
