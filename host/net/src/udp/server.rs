//! The listening end.

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::{ClientId, RenetServer};
use renetcode::{NETCODE_MAX_PACKET_BYTES, NetcodeServer, ServerAuthentication, ServerResult};

use super::screen::{is_well_framed, screen};
use super::{PROTOCOL_ID, PrivateKey, channels, unix_time};
use crate::{Peer, Server};

/// So that a flood cannot hold up the tick.
const DATAGRAMS_A_CALL: usize = 4096;
/// An honest client sends two a tick.
const DATAGRAMS_A_TICK: f64 = 16.0;
const SAVED_TICKS: f64 = 240.0;
/// How long a closed connection stays, for its last packet to say why.
const LINGER: Duration = Duration::from_millis(600);
/// The most that netcode takes.
const MOST_CONNECTIONS: usize = 1024;

/// Who may connect to a [`UdpServer`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Access {
    /// Anybody who can reach it. Whoever sees the traffic can read and forge it.
    Open,
    /// Those who bring a [`Token`](crate::Token).
    Tokens {
        /// The key that made it.
        key: PrivateKey,
        /// The addresses that it may name. With none, it must name the one that the server is bound to.
        public: Vec<SocketAddr>,
    },
}

/// Carries a [`Server`]'s packets over UDP. Call [`receive`](Self::receive) before each tick, and
/// [`send`](Self::send) after it.
#[derive(Debug)]
pub struct UdpServer {
    socket: UdpSocket,
    address: SocketAddr,
    netcode: NetcodeServer,
    renet: RenetServer,
    remotes: BTreeMap<ClientId, Remote>,
    polled: Instant,
}

#[derive(Debug)]
struct Remote {
    peer: Peer,
    /// How many more datagrams it may send.
    allowance: f64,
    /// How many of its reliable packets have been delivered.
    delivered: u64,
    closed: Option<Instant>,
}

impl UdpServer {
    /// Opens the socket. Port 0 takes any that is free.
    ///
    /// # Errors
    /// The address is in use, or is not this machine's.
    pub fn bind(server: &Server, address: SocketAddr, access: Access) -> Result<Self, Diagnostic> {
        let open = || -> io::Result<_> {
            let socket = UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?, socket))
        };
        let (address, socket) = open().map_err(|error| {
            Diagnostic::error(format!("cannot listen on {address}: {error}"))
                .help("give an address of this machine with a free port; port 0 takes any")
        })?;
        let (authentication, public) = match access {
            Access::Open => (ServerAuthentication::Unsecure, Vec::new()),
            Access::Tokens { key, public } => (ServerAuthentication::Secure { private_key: key.0 }, public),
        };
        let netcode = NetcodeServer::new(renetcode::ServerConfig {
            current_time: unix_time(),
            // A few more get in, to be told that the server is full.
            max_clients: server.max_clients().saturating_add(8).min(MOST_CONNECTIONS),
            protocol_id: PROTOCOL_ID,
            public_addresses: if public.is_empty() { vec![address] } else { public },
            authentication,
        });
        let renet = RenetServer::new(channels::config());
        Ok(Self { socket, address, netcode, renet, remotes: BTreeMap::new(), polled: Instant::now() })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server what has arrived. It never waits.
    pub fn receive(&mut self, server: &mut Server) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.polled, now);
        self.netcode.update(elapsed);
        self.renet.update(elapsed);
        let earned = elapsed.as_secs_f64() * f64::from(server.tick_rate().hertz()) * DATAGRAMS_A_TICK;
        for remote in self.remotes.values_mut() {
            remote.allowance = (remote.allowance + earned).min(SAVED_TICKS * DATAGRAMS_A_TICK);
        }

        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DATAGRAMS_A_CALL {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, _)) if !is_well_framed(&buffer[..length]) => {}
                Ok((length, from)) => {
                    let result = self.netcode.process_packet(from, &mut buffer[..length]);
                    let mut ends =
                        Ends { socket: &self.socket, renet: &mut self.renet, remotes: &mut self.remotes };
                    ends.handle(result, server, "it left");
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Some systems report here that an earlier datagram was too long, or reached nobody.
                Err(_) => {}
            }
        }
        for (&id, remote) in &mut self.remotes {
            remote.delivered += channels::deliver_to_server(server, remote.peer, &mut self.renet, id);
        }
        for id in self.netcode.clients_id() {
            let closed = self.remotes.get(&id).and_then(|remote| remote.closed);
            let is_over = closed.is_some_and(|closed| now.saturating_duration_since(closed) >= LINGER);
            let result = if is_over { self.netcode.disconnect(id) } else { self.netcode.update_client(id) };
            let mut ends = Ends { socket: &self.socket, renet: &mut self.renet, remotes: &mut self.remotes };
            ends.handle(result, server, "it timed out");
        }
        while self.renet.get_event().is_some() {}
    }

    /// Sends what the server has to say.
    pub fn send(&mut self, server: &mut Server) {
        for (&id, remote) in &mut self.remotes {
            if !server.is_connected(remote.peer) {
                remote.closed.get_or_insert_with(Instant::now);
            }
            if !channels::send_to_client(server, remote.peer, &mut self.renet, id) {
                continue;
            }
            for datagram in self.renet.get_packets_to_send(id).unwrap_or_default() {
                if let Ok((to, sealed)) = self.netcode.generate_payload_packet(id, &datagram) {
                    // A datagram that cannot be sent is one more that is lost.
                    _ = self.socket.send_to(sealed, to);
                }
            }
        }
    }

    /// Tells every client why the server goes, and lets go of them.
    pub fn close(&mut self, server: &mut Server, reason: &str) {
        self.remotes.values().for_each(|remote| server.disconnect(remote.peer, reason));
        self.send(server);
        for id in self.netcode.clients_id() {
            let mut ends = Ends { socket: &self.socket, renet: &mut self.renet, remotes: &mut self.remotes };
            ends.handle(self.netcode.disconnect(id), server, reason);
        }
    }
}

/// All but netcode, whose results borrow it.
struct Ends<'a> {
    socket: &'a UdpSocket,
    renet: &'a mut RenetServer,
    remotes: &'a mut BTreeMap<ClientId, Remote>,
}

impl Ends<'_> {
    /// `farewell` is the reason if a connection has ended.
    fn handle(&mut self, result: ServerResult<'_, '_>, server: &mut Server, farewell: &str) {
        match result {
            ServerResult::None => {}
            ServerResult::PacketToSend { addr, payload } => _ = self.socket.send_to(payload, addr),
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                self.renet.add_connection(client_id);
                let (peer, allowance) = (server.connect(), SAVED_TICKS * DATAGRAMS_A_TICK);
                self.remotes.insert(client_id, Remote { peer, allowance, delivered: 0, closed: None });
                _ = self.socket.send_to(payload, addr);
            }
            ServerResult::ClientDisconnected { client_id, addr, payload } => {
                self.renet.remove_connection(client_id);
                self.remotes
                    .remove(&client_id)
                    .into_iter()
                    .for_each(|it| server.disconnect(it.peer, farewell));
                payload.into_iter().for_each(|payload| _ = self.socket.send_to(payload, addr));
            }
            ServerResult::Payload { client_id, payload } => {
                let Some(remote) = self.remotes.get_mut(&client_id).filter(|it| server.is_connected(it.peer))
                else {
                    return;
                };
                remote.allowance -= 1.0;
                let process = AssertUnwindSafe(|| self.renet.process_packet_from(payload, client_id));
                let verdict = match screen(payload, remote.delivered) {
                    _ if remote.allowance < 0.0 => Err("it flooded the server with packets"),
                    Ok(()) => catch_unwind(process).map(drop).map_err(|_| "it sent a malformed packet"),
                    refused => refused,
                };
                verdict.unwrap_or_else(|reason| server.expel(remote.peer, reason));
            }
        }
    }
}
