//! A Bevy app with no window, on the libraries that the main workspace builds for the arena.

mod access;
mod actors;
#[cfg(feature = "appearance")]
mod assets;
#[path = "../../../../tests/it/embedding/built.rs"]
mod built;
#[cfg(feature = "components")]
mod components;
mod following;
mod game;
mod guide;
#[cfg(feature = "hud")]
mod hud;
mod input;
mod modes;
#[cfg(feature = "net")]
mod net;
#[cfg(feature = "physics")]
mod physics;
#[cfg(all(feature = "sandbox", feature = "hot_reload"))]
mod sandbox;
mod saves;
mod scene;
#[cfg(feature = "systems")]
mod systems;
