//! Servers and clients, each an app with no window.

#[cfg(all(feature = "appearance", feature = "physics"))]
#[cfg(all(unix, feature = "admin"))]
mod admin;
mod bad_link;
#[cfg(feature = "physics")]
mod bodies;
mod downloads;
mod level;
mod matches;
mod rig;
mod vehicle;
