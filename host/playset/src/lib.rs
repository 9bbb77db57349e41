//! A game-feature plugin host: ship features as dylibs, switch game modes by experience file, and toggle
//! features while the game runs.
//!
//! A [`Host`] is shared by a process, and holds the catalog and the loaded libraries. A [`World`] is one
//! match: its mode, players and actors. The game owns the loop.
//!
//! ```
//! use playset::{Change, DeviceEvent, Host, Key, PlayerKind, WorldConfig};
//!
//! let mode = r#"
//!     pawn = "Pawn.Hero"
//!     input_actions.Jump = {}
//!     input_contexts.on_foot.mappings = [{ action = "Jump", key = "Space" }]
//!     actions = [{ type = "add_input_config", target = "Pawn", context = "on_foot" }]
//! "#;
//! let host = Host::builder().experience("explore", mode).build()?;
//! let mut world = host.world(WorldConfig::default());
//! let player = world.add_player(PlayerKind::Local);
//! world.apply(Change::switch("explore"))?;
//!
//! world.feed(player, [DeviceEvent::Press(Key::Space)]);
//! world.tick();
//! assert!(world.drain_events().any(|event| matches!(event.kind, playset::EventKind::Input { .. })));
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod assets;
mod autosave;
mod builder;
mod change;
mod check;
mod code;
mod components;
mod config;
mod console;
#[doc(hidden)]
pub mod delivery;
mod describe;
mod event;
mod follower;
mod host;
mod mirror;
mod mode;
mod overrides;
mod planned;
mod prepare;
mod profile_store;
mod progress;
#[doc(hidden)]
pub mod replica;
mod save;
mod schemas;
pub mod testing;
mod widgets;
mod world;

pub use assets::{AssetLoader, PackFiles};
pub use autosave::Autosave;
pub use builder::HostBuilder;
pub use change::Change;
pub use components::ComponentType;
pub use config::{Loading, WorldConfig};
pub use console::{Completions, Console, ConsoleView, Line, Prominence, Report, Shell, Step};
pub use describe::{Described, Description};
pub use event::{Event, EventKind, FeatureState, LoadState, StopCause};
pub use follower::Follower;
pub use host::Host;
pub use mirror::{Entities, EntityStore};
pub use overrides::Override;
pub use playset_abilities as abilities;
pub use playset_catalog::{Diagnostic, Diagnostics};
pub use playset_core::{Actor, Name, Player, TickRate, Value, Vec3, printable};
pub use playset_input as input;
pub use playset_input::{DeviceEvent, Key};
#[cfg(feature = "sandbox")]
pub use playset_sandbox::Limits as SandboxLimits;
pub use playset_sdk as sdk;
pub use playset_sdk::{Context, PlayerKind, Role, Service};
pub use playset_services as services;
pub use prepare::{Preparation, Prepared};
pub use profile_store::ProfileStore;
pub use progress::Progress;
pub use save::{Load, Save, SaveSummary, SavedPack};
pub use schemas::schemas;
pub use widgets::Widgets;
pub use world::{ActorSnapshot, FeatureCost, FeatureInfo, LedgerEntry, Lent, Snapshot, World};

/// What a game folder holds, and what an experience resolves to. Start at [`Host::catalog`] or [`Host::plan`].
pub mod catalog {
    pub use playset_catalog::{
        ActionSet, Catalog, Edit, Experience, Folders, Game, Operation, Origin, Overrides, Pack, PackKind,
        PackValue, Permission, Place, Plan, Planned, Provided, Reason, Requirement, Severity, Side, Version,
        VersionReq, Wanted,
    };
}

/// A game's say in which libraries are opened: see [`HostBuilder::approve`] and [`HostBuilder::probe`].
pub mod loader {
    pub use playset_loader::{Candidate, Hash, Probe, probe_main};
}
