//! Runs Playset feature packs in a Bevy game.
//!
//! [`PlaysetPlugin`] ticks one world in `FixedUpdate`. An entity with [`Actor`] is an actor, one with
//! [`LocalPlayer`] is a player, and each actor that a feature spawns gets an entity. Systems change the mode
//! through [`Playset`], edit the world through [`PlaysetAccess`], and hear of [`InputEvent`], [`AbilityEvent`]
//! and [`CueEvent`].
//!
//! Each further part is a cargo feature, and a module of that name.
//!
//! | feature | gives |
//! |---|---|
//! | `components` | Packs' components as Bevy components |
//! | `systems` | Service methods and kinds of action as systems, and packs' events as typed messages |
//! | `assets` | The asset source `pack://` |
//! | `appearance` | Models, images and sounds that packs tie to actors and cues |
//! | `physics` | A 3D scene on avian3d, with characters that walk and jump |
//! | `hud` | The `hud` service, with its widgets as data |
//! | `ui` | The HUD's default look, the inspector, the console and the controls screen, through bevy_egui |
//! | `hot_reload` | Builds source packs, and reloads what is saved |
//! | `net` | Multiplayer |

mod access;
mod actor;
#[cfg(feature = "admin")]
pub mod admin;
#[cfg(feature = "appearance")]
pub mod appearance;
#[cfg(feature = "assets")]
pub mod assets;
#[cfg(feature = "components")]
pub mod components;
mod console;
mod control;
mod controls;
mod driver;
mod events;
#[cfg(feature = "hot_reload")]
pub mod hot_reload;
#[cfg(feature = "hud")]
pub mod hud;
mod input;
mod level;
mod links;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "physics")]
pub mod physics;
mod plugin;
mod saves;
mod scene;
mod step;
mod sync;
#[cfg(feature = "systems")]
pub mod systems;
#[cfg(feature = "ui")]
pub mod ui;

pub use access::PlaysetAccess;
pub use actor::{Actor, ActorId, Attributes, Cooldown, Cooldowns, Effect, Effects, Tags};
pub use control::{Playset, PlaysetWorld, feature_active, in_experience, is_loading};
pub use controls::Controls;
pub use events::{AbilityEvent, CueEvent, InputEvent, WorldEvent};
pub use input::{Devices, LocalPlayer};
pub use level::LevelKey;
pub use links::entity_of;
pub use playset;
pub use plugin::{PlaysetPlugin, PlaysetSystems};
pub use saves::{AutosavePlugin, HostSaves};
pub use scene::{Body, Marker, TransformScene};

/// Keeps other crates from implementing the extension traits.
mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
    impl Sealed for bevy_ecs::world::World {}
    impl Sealed for playset::Context {}
    impl Sealed for playset::HostBuilder {}
}
