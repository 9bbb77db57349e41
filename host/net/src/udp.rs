//! The transport that comes with Playset: renet's channels in netcode's encrypted UDP.

pub(crate) mod channels;
mod client;
mod deferred;
mod door;
mod netcode;
mod screen;
mod seal;
mod server;
mod socket;
mod token;

pub use client::UdpClient;
pub(crate) use client::open as open_socket;
pub use server::{Access, UdpServer};
pub use token::{PrivateKey, Token};
