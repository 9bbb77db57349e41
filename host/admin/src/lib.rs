//! What a server needs to run for weeks with nobody at its terminal.
//!
//! [`Admin`] takes console commands from `playset ctl`. [`Metrics`] answers Prometheus. [`Log`] writes events without
//! ever holding up a tick. Each works without the others, and none owns the loop.
//!
//! ```no_run
//! use playset::{Change, Host, Report, Role, Shell, World, WorldConfig};
//! use playset_admin::{Admin, Log, LogConfig, Metrics};
//! use playset_net::{Listen, Network, Pace};
//!
//! let mut world = Host::builder().root("game").build()?.world(WorldConfig::default().role(Role::DedicatedServer));
//! world.apply(Change::switch("main"))?;
//! let mut network = Network::serve(&mut world, Listen::new("127.0.0.1:7777")?)?;
//! let (mut shell, mut pace) = (Shell::new(&mut world), Pace::new(world.config().tick_rate));
//! let mut admin = Admin::bind("admin.sock")?;
//! let mut metrics = Metrics::bind("127.0.0.1:9100")?;
//! world.set_profiling(true);
//! let log = Log::start(std::io::stdout(), LogConfig::default());
//!
//! while !world.is_drained() {
//!     pace.wait();
//!     shell.poll(&mut world);
//!     network.tick(&mut world);
//!     metrics.observe(&world, &network);
//!     let reports = drain_reports(&mut shell, &mut world);
//!     reports.iter().for_each(|report| log.report(report));
//!     admin.follow(&reports, shell.view(&world), Some(&network));
//!     while let Some(line) = admin.next_line() {
//!         let step = shell.execute(&mut world, line.as_str());
//!         let reports = drain_reports(&mut shell, &mut world);
//!         reports.iter().for_each(|report| log.report(report));
//!         admin.answer(step, &reports, shell.view(&world));
//!     }
//! }
//!
//! fn drain_reports(shell: &mut Shell, world: &mut World) -> Vec<Report> {
//!     for event in Vec::from_iter(world.drain_events()) {
//!         shell.hear(world, &event);
//!     }
//!     shell.drain_reports()
//! }
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod admin;
mod http;
mod log;
mod metrics;
mod socket;

pub use admin::{Admin, Reply};
pub use log::{Log, LogConfig};
pub use metrics::Metrics;
