//! Gameplay abilities: tags, attributes, effects and targeting.
//!
//! Read [`EffectDefinition`]s and [`AbilityDefinition`]s from any self-describing format, gather them in
//! [`Definitions`], and run them in an [`AbilitySystem`]. The system knows nothing of keys, space or
//! engines, and never calls out: it leaves [`Notice`]s, and a few of them are questions for the game.

mod definition;
mod definitions;
mod error;
mod given;
mod handle;
mod image;
mod notice;
mod outbox;
mod proposal;
mod recharge;
mod saved;
mod state;
mod system;
mod task;
mod timers;

pub use definition::{
    AbilityDefinition, AbilityGrant, AbilitySetDefinition, About, AttributeDefinition, Confirm, Duration,
    EffectDefinition, Limit, Magnitude, Modifier, Op, Start, Subject, TagRequirements, Targeter, Targeting,
    check,
};
pub use definitions::Definitions;
pub use error::{Error, Failure, Result};
pub use handle::{Activation, EffectHandle, Owner, TaskId};
pub use notice::{
    AbilityEvent, AttributeChange, Check, CueEvent, EffectEvent, GameplayEvent, Notice, TargetData,
    TargetEvent,
};
pub use playset_core::{Actor, Cause, CauseKind, Name, Seconds, TickRate};
pub use system::{
    AbilityInfo, AbilitySystem, Application, Attempt, AttributeValue, Cooldown, EffectInfo, GrantedSet,
    Prompt,
};
pub use task::{Outcome, Task};

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    definition::{Mention, Word},
    given::{SetId, Timing},
    image::{AbilityImage, EffectImage, Image, Moment, RunImage},
    proposal::{Proposal, Proposed},
    recharge::Recharge,
    saved::{SavedAbility, SavedAttribute, SavedCooldown, SavedEffect, SetEffect},
};
