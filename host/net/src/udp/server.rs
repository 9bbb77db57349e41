//! The listening end.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::{ClientId, RenetServer};
use renetcode::{NETCODE_MAX_PACKET_BYTES, NetcodeServer, ServerAuthentication, ServerResult};

use super::channels;
use super::netcode::{DATAGRAMS_A_CALL, PROTOCOL_ID, unix_time};
use super::screen::{is_well_framed, screen};
use super::seal::{Request, Seals};
use super::socket::Socket;
use super::token::PrivateKey;
use crate::server::{Peer, Server};

/// An honest client sends two a tick.
const DATAGRAMS_A_TICK: f64 = 16.0;
const SAVED_TICKS: f64 = 240.0;
/// How long a closed connection stays, for its last packet to say why.
const LINGER: Duration = Duration::from_millis(600);
/// Anybody can send a bad token, so each reason is reported only this often.
const QUIET_TIME: Duration = Duration::from_secs(60);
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
pub struct UdpServer {
    address: SocketAddr,
    netcode: NetcodeServer,
    ends: Ends,
    /// When each reason to refuse a token was last reported.
    refusals: BTreeMap<&'static str, Instant>,
    polled: Instant,
}

/// All but netcode, whose results borrow it.
struct Ends {
    outlet: Outlet,
    renet: RenetServer,
    remotes: BTreeMap<ClientId, Remote>,
}

struct Outlet {
    socket: Socket,
    /// With no tokens, the keys are no secret.
    seals: Option<Seals>,
}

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
            let socket = Socket::bind(address)?;
            Ok((socket.address()?, socket))
        };
        let (address, socket) = open().map_err(|error| {
            Diagnostic::error(format!("cannot listen on {address}: {error}"))
                .help("give an address of this machine with a free port; port 0 takes any")
        })?;
        let (authentication, seals, public) = match access {
            Access::Open => (ServerAuthentication::Unsecure, None, Vec::new()),
            Access::Tokens { key, public } => {
                (ServerAuthentication::Secure { private_key: key.0 }, Some(Seals::new(&key)), public)
            }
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
        let ends = Ends { outlet: Outlet { socket, seals }, renet, remotes: BTreeMap::new() };
        Ok(Self { address, netcode, ends, refusals: BTreeMap::new(), polled: Instant::now() })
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
        self.ends.renet.update(elapsed);
        let earned = elapsed.as_secs_f64() * f64::from(server.tick_rate().hertz()) * DATAGRAMS_A_TICK;
        for remote in self.ends.remotes.values_mut() {
            remote.allowance = (remote.allowance + earned).min(SAVED_TICKS * DATAGRAMS_A_TICK);
        }

        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DATAGRAMS_A_CALL {
            match self.ends.outlet.socket.receive(&mut buffer) {
                Ok((length, _)) if !is_well_framed(&buffer[..length]) => {}
                Ok((length, from)) => self.take_in(from, &mut buffer[..length], server),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Some systems report here that an earlier datagram was too long, or reached nobody.
                Err(_) => {}
            }
        }
        let Self { netcode, ends, .. } = self;
        for (&id, remote) in &mut ends.remotes {
            remote.delivered += channels::deliver_to_server(server, remote.peer, &mut ends.renet, id);
        }
        for id in netcode.clients_id() {
            let closed = ends.remotes.get(&id).and_then(|remote| remote.closed);
            let is_over = closed.is_some_and(|closed| now.saturating_duration_since(closed) >= LINGER);
            let result = if is_over { netcode.disconnect(id) } else { netcode.update_client(id) };
            ends.handle(result, server, "it timed out");
        }
        while ends.renet.get_event().is_some() {}
    }

    /// Sends what the server has to say.
    pub fn send(&mut self, server: &mut Server) {
        let Ends { outlet, renet, remotes } = &mut self.ends;
        for (&id, remote) in remotes {
            if !server.is_connected(remote.peer) {
                remote.closed.get_or_insert_with(Instant::now);
            }
            if !channels::send_to_client(server, remote.peer, renet, id) {
                continue;
            }
            for payload in renet.get_packets_to_send(id).unwrap_or_default() {
                if let Ok((to, datagram)) = self.netcode.generate_payload_packet(id, &payload) {
                    outlet.send(to, datagram);
                }
            }
        }
    }

    /// Tells every client why the server goes, and lets go of them.
    pub fn close(&mut self, server: &mut Server, reason: &str) {
        self.ends.remotes.values().for_each(|remote| server.disconnect(remote.peer, reason));
        self.send(server);
        for id in self.netcode.clients_id() {
            self.ends.handle(self.netcode.disconnect(id), server, reason);
        }
    }

    fn take_in(&mut self, from: SocketAddr, datagram: &mut [u8], server: &mut Server) {
        let (now, seals) = (self.netcode.current_time(), self.ends.outlet.seals.as_mut());
        let request = seals.as_ref().and_then(|seals| seals.read_request(from, datagram));
        let result = self.netcode.process_packet(from, datagram);
        let refusal = match (seals.zip(request), &result) {
            (None, _) => None,
            (Some((seals, Request::Token(token))), ServerResult::PacketToSend { .. }) => {
                seals.accept(from, token, now);
                None
            }
            (Some((_, Request::Token(token))), _) if token.expires <= now.as_secs() => {
                Some("its token has expired")
            }
            (Some((_, Request::Token(_))), _) => {
                Some("its token is for another address, or another client has used it")
            }
            (Some((_, Request::Foreign)), _) => Some("it has no token that was made with this server's key"),
        };
        self.ends.handle(result, server, "it left");
        if let Some(reason) = refusal
            && self.refusals.get(reason).is_none_or(|reported| reported.elapsed() > QUIET_TIME)
        {
            self.refusals.insert(reason, Instant::now());
            let warning = Diagnostic::warning(format!("a client at {from} was refused: {reason}"));
            server.warn(warning.help("more of the same are not reported for a minute"));
        }
    }
}

impl std::fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UdpServer").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Outlet {
    /// The sender of the last datagram has connected.
    fn keep(&mut self, client: SocketAddr) {
        self.socket.keep_last();
        if let Some(seals) = &mut self.seals {
            seals.keep(client);
        }
    }

    fn release(&mut self, client: SocketAddr) {
        self.socket.forget(client);
        if let Some(seals) = &mut self.seals {
            seals.release(client);
        }
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if let Some(datagram) = self.seals.as_mut().map_or(Some(datagram), |it| it.renumber(to, datagram)) {
            // A datagram that cannot be sent is one more that is lost.
            _ = self.socket.send(datagram, to);
        }
    }
}

impl Ends {
    /// `farewell` is the reason if a connection has ended.
    fn handle(&mut self, result: ServerResult<'_, '_>, server: &mut Server, farewell: &str) {
        match result {
            ServerResult::None => {}
            ServerResult::PacketToSend { addr, payload } => self.outlet.send(addr, payload),
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                self.renet.add_connection(client_id);
                let (peer, allowance) = (server.connect(), SAVED_TICKS * DATAGRAMS_A_TICK);
                self.remotes.insert(client_id, Remote { peer, allowance, delivered: 0, closed: None });
                self.outlet.keep(addr);
                self.outlet.send(addr, payload);
            }
            ServerResult::ClientDisconnected { client_id, addr, payload } => {
                self.renet.remove_connection(client_id);
                if let Some(remote) = self.remotes.remove(&client_id) {
                    server.disconnect(remote.peer, farewell);
                }
                if let Some(payload) = payload {
                    self.outlet.send(addr, payload);
                }
                self.outlet.release(addr);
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
