//! Tools for making a game on Playset, for a game that owns its loop.
//!
//! [`Cargo`] builds source packs. [`Watch`] reloads what is saved. [`Recorder`] and [`Replay`] repeat a run.
//! Nothing here prints or handles a signal.
//!
//! ```no_run
//! use playset::{Host, WorldConfig};
//! use playset_dev::{Cargo, Watch};
//!
//! let cargo = Cargo::new();
//! let host = Host::builder().root("game").compiler(cargo.compiler()).build()?;
//! let mut watch = Watch::start(&host, &cargo)?;
//! let mut world = host.world(WorldConfig::default());
//! world.switch("main");
//! loop {
//!     watch.poll(&mut world);
//!     world.tick();
//!     for event in world.drain_events() {
//!         watch.observe(&event);
//!     }
//! }
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod cargo;
mod recording;
mod watch;

pub use cargo::{BuildEvent, Cargo, Profile};
pub use recording::{Input, Recorder, Replay};
pub use watch::{Seen, Watch};
