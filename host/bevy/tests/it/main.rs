//! A Bevy app with no window, on the libraries that the main workspace builds for the arena.

mod actors;
#[path = "../../../../tests/it/embedding/built.rs"]
mod built;
mod game;
mod guide;
mod input;
mod modes;
mod scene;
