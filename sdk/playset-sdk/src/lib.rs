// The tour's examples need the host, so the `playset-tests` crate runs them. This crate does not depend on it.
#![cfg_attr(not(doctest), doc = include_str!("tour.md"))]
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
#[doc(alias = "entity")]
pub use playset_core::Actor;
pub use playset_core::{
    Cadence, Cause, CauseKind, Fault, Name, Player, Seconds, TickRate, Value, Vec3, from_value,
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
