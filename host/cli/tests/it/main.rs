//! The `playset` program, driven as people and scripts drive it.

mod archives;
mod bindings;
mod commands;
mod console;
#[cfg(target_os = "linux")]
mod crashes;
#[cfg(target_os = "linux")]
mod debugging;
mod delivery;
mod dist;
mod drop_in;
mod folders;
mod game;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod modding;
mod network;
mod new;
mod overrides;
#[cfg(unix)]
mod patches;
mod prompt;
mod released;
mod replay;
mod run;
mod sandbox;
mod saved;
mod saves;
mod scenarios;
mod source;
mod studio;
mod watch;
#[cfg(all(target_os = "linux", feature = "window"))]
mod window;
