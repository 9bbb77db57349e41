//! A server and its clients in one process, over simulated links and loopback sockets.

mod combat;
mod downloads;
mod hostile;
mod modes;
mod motion;
mod nonces;
mod options;
mod patches;
mod prediction;
mod reloads;
mod replication;
pub mod rig;
mod saves;
mod seats;
mod shooting;
mod udp;
mod views;
