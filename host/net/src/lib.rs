//! Replication and prediction for Playset worlds.
//!
//! [`Network`] is all that a game with its own loop needs to serve or to join. A game with physics adds a
//! [`Motion`].
//!
//! Under it, a [`Server`] and a [`Client`] each tick a world, take bytes in and give [`Packet`]s out.
//! They open no socket and read no clock, so a game can keep its own transport. [`UdpServer`] and
//! [`UdpClient`] are the one that comes with them, and a [`SimulatedLink`] is one for tests.
//!
//! ```
//! use playset::{Change, Host, Loading, Role, WorldConfig};
//! use playset_net::{Client, Server, ServerConfig, SimulatedLink};
//!
//! let host = Host::builder().experience("explore", "pawn = 'Pawn.Hero'").build()?;
//! let config = WorldConfig::default().loading(Loading::Blocking);
//! let mut here = host.world(config.clone().role(Role::DedicatedServer));
//! let mut there = host.world(config.role(Role::Client));
//! here.apply(Change::switch("explore"))?;
//!
//! let mut server = Server::new(&mut here, ServerConfig::default())?;
//! let mut client = Client::new(None);
//! let mut link = SimulatedLink::connect(&mut server, 1).loss(0.05);
//! for _ in 0..120 {
//!     server.tick(&mut here);
//!     client.tick(&mut there);
//!     link.carry(&mut server, &mut client);
//! }
//! assert!(there.find_actor("player").is_some());
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod address;
#[cfg(feature = "agones")]
mod agones;
mod agreement;
mod client;
mod columns;
mod delta;
mod events;
mod ids;
mod listen;
mod motion;
mod network;
mod pace;
mod pose;
mod protocol;
mod query;
mod refusal;
mod server;
mod simulated;
mod task;
mod transport;
mod udp;

pub use address::resolve;
#[cfg(feature = "agones")]
pub use agones::Agones;
pub use client::{Client, Status};
pub use listen::Listen;
pub use motion::Motion;
pub use network::Network;
pub use pace::Pace;
pub use protocol::{MAX_CLIENT_PACKET, MAX_MOTION_STATE, MAX_SERVER_PACKET, PROTOCOL_VERSION, Packet};
pub use query::ServerInfo;
pub use refusal::{Refusal, RefusalKind};
pub use server::{Applicant, ClientInfo, Peer, Server, ServerConfig, Stats};
pub use simulated::SimulatedLink;
pub use transport::{ClientTransport, ServerTransport};
pub use udp::{Access, PrivateKey, Token, UdpClient, UdpServer};
