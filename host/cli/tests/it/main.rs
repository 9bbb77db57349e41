//! The `playset` program, driven as people and scripts drive it.

mod bindings;
mod commands;
mod console;
mod dist;
mod drop_in;
mod game;
mod overrides;
#[cfg(unix)]
mod prompt;
mod run;
mod scenarios;
mod source;
mod watch;
