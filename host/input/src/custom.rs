//! Triggers and modifiers that a game adds by name.

use std::sync::Arc;

use playset_core::{Fault, Name, Value, Vec3};

use crate::{CustomKind, TriggerState};

/// Supplies the triggers and modifiers whose `type` is not built in. `()` supplies none.
///
/// ```
/// use std::sync::Arc;
///
/// use playset_core::{Fault, Name, TickRate, Value};
/// use playset_input::*;
///
/// /// Triggers on every other tick of a press.
/// struct Flicker(bool);
///
/// impl CustomTrigger for Flicker {
///     fn update(&mut self, sample: Sample) -> TriggerState {
///         self.0 = sample.actuated && !self.0;
///         if self.0 { TriggerState::Triggered } else { TriggerState::None }
///     }
/// }
///
/// struct Game;
///
/// impl TriggerKind for Game {
///     fn create(&self) -> Box<dyn CustomTrigger> {
///         Box::new(Flicker(false))
///     }
/// }
///
/// impl Kinds for Game {
///     fn trigger(&self, name: Name, _: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
///         match name.as_str() {
///             "flicker" => Ok(Arc::new(Game)),
///             _ => Err(CustomKind::Trigger.unknown(name, ["flicker".into()])),
///         }
///     }
/// }
///
/// let file = r#"input_actions.Torch.triggers = [{ type = "flicker" }]"#;
/// assert!(Definitions::from_toml(file, TickRate::default(), &Game).is_ok());
/// ```
pub trait Kinds {
    /// The trigger of this `type`, set up by the rest of its table.
    ///
    /// # Errors
    /// The name is [unknown](CustomKind::unknown), or `config` is wrong. The path starts in `config`.
    fn trigger(&self, name: Name, config: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
        let _ = config;
        Err(CustomKind::Trigger.unknown(name, []))
    }

    /// The modifier of this `type`, set up by the rest of its table.
    ///
    /// # Errors
    /// As [`Kinds::trigger`].
    fn modifier(&self, name: Name, config: &Value) -> Result<Arc<dyn ModifierKind>, Fault> {
        let _ = config;
        Err(CustomKind::Modifier.unknown(name, []))
    }
}

impl Kinds for () {}

/// How a trigger's state counts in its list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TriggerRole {
    /// The list has the highest state of these.
    #[default]
    Explicit,
    /// The list is none unless this is triggered.
    Implicit,
    /// The list is none while this is triggered.
    Blocker,
}

/// One use of a custom trigger in a definition. It makes a [`CustomTrigger`] for each player.
pub trait TriggerKind: Send + Sync {
    /// A trigger at rest. A mapping gets a new one each time it becomes reachable.
    fn create(&self) -> Box<dyn CustomTrigger>;

    /// How its state counts.
    fn role(&self) -> TriggerRole {
        TriggerRole::Explicit
    }

    /// Tells apart the builds of its code. Triggers outlive a change of definitions only while this
    /// and their table stay the same.
    fn identity(&self) -> u64 {
        0
    }

    /// The same kind with another table, for a player whose options fill it in otherwise. With `None` such a
    /// value is refused, unless it is a flag, a choice or an end of the option's range.
    #[doc(hidden)]
    fn with_config(&self, config: &Value) -> Option<Arc<dyn TriggerKind>> {
        let _ = config;
        None
    }
}

/// One use of a custom modifier in a definition. It makes a [`CustomModifier`] for each player.
pub trait ModifierKind: Send + Sync {
    /// A modifier at rest. A mapping gets a new one each time it becomes reachable.
    fn create(&self) -> Box<dyn CustomModifier>;

    /// As [`TriggerKind::identity`].
    fn identity(&self) -> u64 {
        0
    }

    /// As [`TriggerKind::with_config`].
    #[doc(hidden)]
    fn with_config(&self, config: &Value) -> Option<Arc<dyn ModifierKind>> {
        let _ = config;
        None
    }
}

/// One player's trigger.
pub trait CustomTrigger: Send {
    /// Its state on this tick. Called once a tick while its mapping or action is reachable, even at rest.
    fn update(&mut self, sample: Sample) -> TriggerState;
}

/// One player's modifier.
pub trait CustomModifier: Send {
    /// The changed value. Called once a tick of `step` seconds while its mapping or action is reachable,
    /// even at rest. What is not finite counts as zero.
    fn modify(&mut self, value: Vec3, step: f32) -> Vec3;
}

/// What a [`CustomTrigger`] sees on a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The value, after the modifiers.
    pub value: Vec3,
    /// Whether its length is at least the trigger's `actuation`.
    pub actuated: bool,
    /// For how many seconds it has been actuated, this tick included. Zero after release.
    pub held: f32,
    /// `held` on the tick before, which on release says how long the press was.
    pub held_before: f32,
    /// The length of a tick, in seconds.
    pub step: f32,
}
