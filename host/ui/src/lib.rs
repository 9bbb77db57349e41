//! Playset's inspector, console, controls screen and default HUD, for any game that can draw [`egui`].
//!
//! It opens no window, and only reads the world: each change that the [`Inspector`] makes is a console line
//! for the game to run, and each that the [`ControlsScreen`] makes is an edit for the game to save.
//!
//! ```
//! use playset::{Host, PlayerKind, Shell, Widgets, WorldConfig};
//! use playset_ui::{HudPainter, Inspector, egui};
//!
//! let mut world = Widgets::install(Host::builder()).build()?.world(WorldConfig::default());
//! let player = world.add_player(PlayerKind::Local);
//! let mut shell = Shell::new(&mut world);
//! let (mut inspector, mut hud) = (Inspector::default(), HudPainter::default());
//!
//! // Each frame:
//! shell.poll(&mut world);
//! world.tick();
//! for event in Vec::from_iter(world.drain_events()) {
//!     shell.hear(&world, &event);
//! }
//! for report in shell.drain_reports() {
//!     inspector.hear(&report);
//! }
//! egui::__run_test_ui(|ui| {
//!     for line in inspector.show(ui, shell.view(&world)) {
//!         shell.execute(&mut world, line.as_str());
//!     }
//!     if let Some(widgets) = world.state::<Widgets>() {
//!         hud.draw(ui, &world, widgets.seen_by(player));
//!     }
//! });
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod controls;
mod hud;
mod inspector;
mod layout;
mod theme;

pub use controls::ControlsScreen;
pub use egui;
pub use hud::HudPainter;
pub use inspector::Inspector;
pub use layout::system_layout;
