//! Write Playset feature packs in safe Rust.
//!
//! A pack is a `feature.toml`, a type that implements [`Feature`], and one [`export!`]. It has two phases:
//!
//! - **Staging** runs on any thread and may refuse. The [`Registrar`] takes declarations (handlers,
//!   abilities, services, timers) and reaches no world.
//! - **Playing** runs in callbacks. The [`Context`] reaches the world, and all that a pack adds through it
//!   goes again when the pack does. A pack needs no clean-up code.
//!
//! ```
//! use playset_sdk::prelude::*;
//!
//! struct Glow;
//!
//! impl Feature for Glow {
//!     type Settings = ();
//!
//!     fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
//!         registrar.on_extension("Pawn", |_, cx, pawn, event| match event {
//!             Extension::Added | Extension::ReceiverAdded => cx.add_tag(pawn, "State.Glowing"),
//!             _ => Ok(()),
//!         })?;
//!         Ok(Self)
//!     }
//! }
//! ```
//!
//! Keep state in the feature or in components, never in statics: each world has its own instance.
#![forbid(unsafe_code)]

mod ability;
mod action;
mod context;
mod deferred;
mod dylib;
mod error;
mod events;
mod feature;
mod input;
mod instance;
mod lent;
mod pack;
mod registrar;
mod roles;
mod service;
mod task;

pub use ability::{Ability, AbilityContext, TargetData};
pub use action::GameFeatureAction;
pub use context::{AbilitySet, Account, Context, Cooldown, ExperienceInfo, HeldAbility, HeldEffect, Ticket};
pub use error::{Error, ErrorKind, Result};
pub use events::{
    AbilityEvent, AbilityStep, AttributeChange, Cue, EffectEvent, EffectStep, Extension, GameplayEvent,
    InitState, InputEvent, PendingChange, Phase, Priority,
};
pub use feature::{Feature, Kinds, Saved};
pub use input::{Modifier, Sample, Trigger, TriggerRole, TriggerState};
pub use pack::Pack;
pub use playset_core::{
    Actor, Cadence, Cause, CauseKind, Fault, Name, Player, Seconds, TickRate, Value, Vec3, from_value,
};
pub use playset_macros::{export, service};
pub use registrar::operating::RequestOutcome;
pub use registrar::{Presence, Registrar};
pub use roles::{ActorRole, PlayerKind, Role};
pub use service::{Interface, ServedBy, Service};
pub use task::{Either, Task};
pub use tracing;

/// What nearly every pack uses.
pub mod prelude {
    pub use crate::{
        Ability, AbilityContext, Actor, Context, Error, Extension, Feature, GameFeatureAction, Kinds, Name,
        Phase, Player, Registrar, Result, Seconds, Service, Vec3,
    };
}

/// For the macros and the host. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use playset_abi::{Entry, Stamp};

    pub use crate::action::stage_action;
    #[cfg(not(target_arch = "wasm32"))]
    pub use crate::context::with_context;
    pub use crate::events::Coded;
    pub use crate::feature::{Schema, Stager, action_schemas, stage_feature, stagers};
    pub use crate::pack::{Named, entry};
    pub use crate::registrar::operating::{DRAIN_MESSAGE, OUTCOME_MESSAGE};
    pub use crate::service::{Buffer, Keys, Returns, call, decode, encode, shape, stage_service};
}
