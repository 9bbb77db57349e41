//! What a world tells the game.

use playset_abilities::{AbilityEvent, CueEvent, TargetEvent};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Value, Vec3};
use playset_sdk::{Cue, Extension, Phase};
use serde_json::{Map, json};

use crate::{Change, World};

/// Something that happened in a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// How many ticks the world had begun.
    pub tick: u64,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`]. The large ones are boxed, which keeps the frequent ones cheap.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// An experience reached a load state.
    Experience {
        /// The experience.
        name: Name,
        /// The state.
        state: LoadState,
    },
    /// A feature reached a state.
    Feature {
        /// The feature.
        name: Name,
        /// Its version.
        version: Box<semver::Version>,
        /// The state.
        state: FeatureState,
    },
    /// A change that was asked for has been committed. Replaying it before the next tick repeats the run.
    Committed(Box<Change>),
    /// Extension handlers were told of an actor.
    Extension {
        /// The actor.
        actor: Actor,
        /// What they were told.
        event: Extension,
    },
    /// An input action did something.
    Input {
        /// The pawn, or the controller of a player who has none.
        actor: Actor,
        /// The action.
        action: Name,
        /// What it did.
        phase: Phase,
        /// Its value.
        value: Vec3,
    },
    /// A step in the life of an ability.
    Ability {
        /// Its owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// The step.
        what: AbilityEvent,
    },
    /// A step in an ability's targeting.
    Target {
        /// Its owner.
        actor: Actor,
        /// The ability.
        ability: Name,
        /// The step.
        what: Box<TargetEvent>,
    },
    /// Something to show or play.
    Cue {
        /// What and where.
        cue: Box<Cue>,
        /// Once, from now on, or no longer.
        what: CueEvent,
    },
    /// An event of a pack's own.
    Pack {
        /// What the pack calls it.
        name: Name,
        /// Whom it is about.
        actor: Option<Actor>,
        /// Its fields.
        fields: Box<Map<String, Value>>,
    },
    /// An error or a warning.
    Diagnostic(Box<Diagnostic>),
}

/// Where the load of an experience stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadState {
    /// Its files are being read and resolved.
    Loading,
    /// Its packs are being built, loaded and staged.
    LoadingFeatures,
    /// Its features are active, and its own actions run.
    ExecutingActions,
    /// It is in play.
    Loaded,
    /// It is making way for another.
    Deactivating,
    /// It was refused, and the old mode goes on.
    Failed,
}

impl LoadState {
    /// Its name in events.
    pub const fn as_str(self) -> &'static str {
        ["loading", "loading_features", "executing_actions", "loaded", "deactivating", "failed"]
            [self as usize]
    }
}

/// Where a feature stands in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FeatureState {
    /// Its manifest is part of the mode.
    Registered,
    /// Its code is loaded and staged.
    Loaded,
    /// It runs.
    Active,
    /// It has been undone.
    Inactive,
    /// It has been undone because it, or something that it requires, panicked or could not start.
    Failed,
}

impl FeatureState {
    /// Its name in events.
    pub const fn as_str(self) -> &'static str {
        ["registered", "loaded", "active", "inactive", "failed"][self as usize]
    }
}

/// The names that a pack's events may not take.
pub(crate) const RESERVED: &[&str] = &[
    "experience",
    "feature",
    "committed",
    "extension",
    "init_state",
    "input",
    "ability",
    "target",
    "cue",
    "state",
    "plan",
    "listening",
    "why",
    "error",
    "warning",
];

impl Event {
    /// The error or warning, if it is one. A game should show or log these.
    pub fn into_diagnostic(self) -> Option<Diagnostic> {
        if let EventKind::Diagnostic(diagnostic) = self.kind { Some(*diagnostic) } else { None }
    }

    /// The event as `--json` prints it, with actors by name. Those that have been despawned keep their
    /// names until the drain after the one that gave this event.
    pub fn to_json(&self, world: &World) -> Value {
        let name = |actor: Actor| world.actor_name(actor).unwrap_or("?");
        let (event, mut json) = match &self.kind {
            EventKind::Experience { name, state } => {
                ("experience", json!({ "name": name, "state": state.as_str() }))
            }
            EventKind::Feature { name, version, state } => {
                ("feature", json!({ "name": name, "version": version, "state": state.as_str() }))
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
                let Cue { name: cue, actor, at, to, magnitude, .. } = **cue;
                let (actor, at, to) = (actor.map(name), at.map(decimal), to.map(decimal));
                (
                    "cue",
                    json!({ "name": cue, "what": what, "actor": actor, "at": at, "to": to, "magnitude": magnitude }),
                )
            }
            EventKind::Pack { name: event, actor, fields } => {
                let mut json = Value::Object((**fields).clone());
                actor.iter().for_each(|&actor| json["actor"] = name(actor).into());
                (event.as_str(), json)
            }
            EventKind::Diagnostic(diagnostic) => (
                if diagnostic.is_error() { "error" } else { "warning" },
                json!({ "message": diagnostic.to_string() }),
            ),
        };
        json["event"] = event.into();
        json["world"] = world.name().into();
        json["tick"] = self.tick.into();
        json
    }
}

/// Widens each axis by way of its shortest decimal form, so that 0.1 does not print as 0.10000000149.
pub(crate) fn decimal(vector: Vec3) -> [f64; 3] {
    vector.map(|axis| (axis + 0.0).to_string().parse().unwrap_or(0.0))
}
