//! Runs Playset feature packs in a Bevy game.
//!
//! [`PlaysetPlugin`] ticks one world in `FixedUpdate`. An entity with [`Actor`] is an actor, one with
//! [`LocalPlayer`] is a player, and each actor that a feature spawns gets an entity. Systems change the mode
//! through [`Playset`], and hear of [`InputEvent`], [`AbilityEvent`] and [`CueEvent`].

mod actor;
mod control;
mod events;
mod input;
mod links;
mod plugin;
mod scene;
mod step;

pub use actor::{Actor, ActorId, Attributes, Tags};
pub use control::{Playset, PlaysetWorld, feature_active, in_experience, is_loading};
pub use events::{AbilityEvent, CueEvent, InputEvent, WorldEvent};
pub use input::{Devices, LocalPlayer};
pub use links::entity_of;
pub use playset;
pub use plugin::{PlaysetPlugin, PlaysetSystems};
pub use scene::{Body, Marker, TransformScene};
