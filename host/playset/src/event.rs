//! What a world tells the game.

use playset_abilities::{AbilityEvent, CueEvent, TargetEvent};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Value, Vec3};
use playset_sdk::{Cue, Extension, Phase};
use serde_json::Map;

use crate::Change;

/// Something that happened in a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// How many ticks the world had begun.
    pub tick: u64,
    /// What happened.
    pub kind: EventKind,
    /// For a feature that stops because of another: which, and why.
    pub cause: Option<Box<StopCause>>,
}

/// Why a feature stops that nobody asked to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StopCause {
    /// The feature that it stops because of.
    pub feature: Name,
    /// The reason in words, such as ``it needs `stamina`, which was disabled``.
    pub why: String,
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
}
