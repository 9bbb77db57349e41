//! The Playset reference game: a top-down arena that provides the standard services.
//!
//! It knows about space and about slots on a screen, and nothing about weapons, teams or scores: those
//! are packs.
//!
//! ```
//! use playset::services::{Look, Scene};
//! use playset::{Host, Service, WorldConfig};
//!
//! let host = playset_arena::install(Host::builder()).build()?;
//! let mut world = host.world(WorldConfig::default());
//! let scene = Service::<dyn Scene>::new();
//! let [x, _, _] = world.edit(|cx| {
//!     let pawn = cx.spawn("Pawn")?;
//!     scene.move_by(cx, pawn, [100.0, 0.0, 0.0])
//! })?;
//! assert!(x < 20.0, "a wall stopped it");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod arena;
mod level;
mod scene;
#[cfg(feature = "window")]
mod window;

pub use arena::Arena;
use playset::services::{Look, Scene};
use playset::{HostBuilder, Widgets};
#[cfg(feature = "window")]
pub use window::{Game, open_window};

/// Gives every world of a host an [`Arena`], and the `scene` and `hud` services that work on it.
/// It registers the component [`Look`].
pub fn install(host: HostBuilder) -> HostBuilder {
    let host = host.state(Arena::default).service::<dyn Scene, _>(scene::ArenaScene::default());
    let host = host.save_section(
        "arena",
        |cx| cx.with_game(|arena: &mut Arena| arena.reaches()),
        |cx, reaches| {
            let mut living = Vec::new();
            cx.actors("", &mut living);
            cx.with_game(|arena: &mut Arena| arena.keep_only(living, &reaches.unwrap_or_default()))
        },
    );
    let host = host.classes(["Dummy"]).tags(["State.Burning", "State.Dead"]);
    Widgets::install_in(host.component::<Look>(Look::COMPONENT), |arena: &mut Arena| &mut arena.widgets)
}
