//! Servers and clients, each an app with no window.

#[cfg(all(unix, feature = "admin"))]
mod admin;
#[cfg(all(feature = "appearance", feature = "physics"))]
mod bad_link;
#[cfg(feature = "physics")]
mod bodies;
mod downloads;
mod level;
mod matches;
mod rig;
mod vehicle;
