//! The `playset` program, driven as people and scripts drive it.

mod archives;
mod bindings;
mod commands;
mod console;
mod dist;
mod drop_in;
mod game;
mod network;
mod new;
mod overrides;
#[cfg(unix)]
mod prompt;
mod replay;
mod run;
mod scenarios;
mod source;
mod studio;
mod watch;
#[cfg(all(target_os = "linux", feature = "window"))]
mod window;
