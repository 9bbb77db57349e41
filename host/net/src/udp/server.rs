//! The listening end.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::{ClientId, RenetServer};
use renetcode::{NETCODE_MAX_PACKET_BYTES, NetcodeServer, ServerAuthentication, ServerResult};

use super::channels;
use super::deferred::{Deferred, Finish};
use super::door::{Door, INNER_ADDRESS, Verdict};
use super::netcode::{DATAGRAMS_A_CALL, PROTOCOL_ID, unix_time};
use super::screen::{is_well_framed, screen};
use super::socket::Socket;
use super::token::PrivateKey;
use crate::query;
use crate::refusal::RefusalKind;
use crate::server::{Peer, SPARE_CONNECTIONS, Server};

/// An honest client sends one a tick at most, unless its packs send much.
const DATAGRAMS_A_TICK: f64 = 16.0;
const SAVED_TICKS: f64 = 240.0;
/// How long a closed connection stays, for its last packet to say why.
const LINGER: Duration = Duration::from_millis(600);
/// Anybody can send a bad token, so each reason is reported only this often.
const QUIET_TIME: Duration = Duration::from_secs(60);
/// A client asks four times a second, so this many addresses are remembered to count each once.
const REMEMBERED: usize = 256;
/// The most events a second for refused tokens, and the most answers a call to status queries.
const MOST_EVENTS: u32 = 10;
const MOST_ANSWERS: u32 = 16;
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
    listener: Deferred<Listener>,
}

struct Listener {
    netcode: NetcodeServer,
    ends: Ends,
    refusals: Refusals,
    polled: Instant,
    /// The payloads for clients that download. To seal and send those would take as long as a small match's tick.
    backlog: Vec<(ClientId, Range<usize>)>,
    backlog_bytes: Vec<u8>,
}

/// The tokens that have been refused of late.
struct Refusals {
    /// When each reason was last warned of.
    warned: BTreeMap<&'static str, Instant>,
    addresses: VecDeque<SocketAddr>,
    /// When this second began, and how many events it has had.
    events: (Instant, u32),
}

/// All but netcode, whose results borrow it.
struct Ends {
    outlet: Outlet,
    renet: RenetServer,
    remotes: BTreeMap<ClientId, Remote>,
}

struct Outlet {
    socket: Socket,
    door: Door,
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
        let door = match access {
            Access::Open => Door::open(),
            Access::Tokens { key, public } => {
                Door::new(&key, if public.is_empty() { vec![address] } else { public })
            }
        };
        let netcode = NetcodeServer::new(renetcode::ServerConfig {
            current_time: unix_time(),
            // A few more get in, to be told that the server is full.
            max_clients: server
                .config()
                .max_clients
                .saturating_add(2 * SPARE_CONNECTIONS)
                .min(MOST_CONNECTIONS),
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![INNER_ADDRESS],
            authentication: ServerAuthentication::Secure { private_key: door.inner_key() },
        });
        let (renet, polled) = (RenetServer::new(channels::config()), Instant::now());
        let ends = Ends { outlet: Outlet { socket, door }, renet, remotes: BTreeMap::new() };
        let refusals = Refusals { warned: BTreeMap::new(), addresses: VecDeque::new(), events: (polled, 0) };
        let listener =
            Listener { netcode, ends, refusals, polled, backlog: Vec::new(), backlog_bytes: Vec::new() };
        Ok(Self { address, listener: Deferred::new(listener) })
    }

    /// Also takes the tokens that were made with this key, as while one key replaces another. A server that was
    /// bound with no key stays open.
    pub fn add_key(&mut self, key: &PrivateKey) {
        self.listener.lock().ends.outlet.door.add_key(key);
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server what has arrived. It never waits for the network.
    pub fn receive(&mut self, server: &mut Server) {
        self.listener.lock().receive(server);
    }

    /// Sends what the server has to say. Another thread sends to the clients that are downloading.
    pub fn send(&mut self, server: &mut Server) {
        let mut listener = self.listener.lock();
        listener.send(server);
        let has_backlog = !listener.backlog.is_empty();
        drop(listener);
        if has_backlog {
            self.listener.wake();
        }
    }

    /// Tells every client why the server goes, and lets go of them.
    pub fn close(&mut self, server: &mut Server, reason: &str) {
        self.listener.lock().close(server, reason);
    }
}

impl Listener {
    fn receive(&mut self, server: &mut Server) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.polled, now);
        self.netcode.update(elapsed);
        self.ends.renet.update(elapsed);
        let earned = elapsed.as_secs_f64() * f64::from(server.tick_rate().hertz()) * DATAGRAMS_A_TICK;
        for remote in self.ends.remotes.values_mut() {
            remote.allowance = (remote.allowance + earned).min(SAVED_TICKS * DATAGRAMS_A_TICK);
        }

        let (mut buffer, mut answers) = ([0; NETCODE_MAX_PACKET_BYTES], 0);
        for _ in 0..DATAGRAMS_A_CALL {
            match self.ends.outlet.socket.receive(&mut buffer) {
                Ok((length, from)) if query::is_question(&buffer[..length]) => {
                    answers += 1;
                    if server.config().answers_queries
                        && answers <= MOST_ANSWERS
                        && let Some(answer) = query::answer(&buffer[..length], &server.info())
                    {
                        _ = self.ends.outlet.socket.send(&answer, from);
                    }
                }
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
            let is_over = !ends.remotes.contains_key(&id)
                || closed.is_some_and(|closed| now.saturating_duration_since(closed) >= LINGER);
            // netcode has only keep-alives left to send, and looks through all clients for each.
            if !is_over && ends.remotes.get(&id).is_some_and(|remote| server.has_welcomed(remote.peer)) {
                continue;
            }
            let time = netcode.current_time();
            let result = if is_over { netcode.disconnect(id) } else { netcode.update_client(id) };
            ends.handle(result, server, time);
        }
        while ends.renet.get_event().is_some() {}
    }

    fn send(&mut self, server: &mut Server) {
        let Ends { outlet, renet, remotes } = &mut self.ends;
        for (&id, remote) in remotes {
            if !server.is_connected(remote.peer) {
                remote.closed.get_or_insert_with(Instant::now);
            }
            let is_downloading = server.is_downloading(remote.peer);
            channels::send_to_client(server, remote.peer, renet, id, |payload| {
                if is_downloading {
                    let start = self.backlog_bytes.len();
                    self.backlog_bytes.extend_from_slice(payload);
                    self.backlog.push((id, start..self.backlog_bytes.len()));
                } else if let Ok((to, datagram)) = self.netcode.generate_payload_packet(id, payload) {
                    outlet.send(to, datagram);
                }
            });
        }
    }

    fn close(&mut self, server: &mut Server, reason: &str) {
        for remote in self.ends.remotes.values() {
            server.refuse(remote.peer, RefusalKind::Closing.because(reason));
        }
        self.send(server);
        self.finish();
        let time = self.netcode.current_time();
        for id in self.netcode.clients_id() {
            self.ends.handle(self.netcode.disconnect(id), server, time);
        }
    }

    fn take_in(&mut self, from: SocketAddr, datagram: &mut [u8], server: &mut Server) {
        let time = self.netcode.current_time();
        match self.ends.outlet.door.judge(from, datagram, time.as_secs(), server) {
            Verdict::Pass => self.ends.handle(self.netcode.process_packet(from, datagram), server, time),
            Verdict::Ignore => {}
            Verdict::Refuse(reason) => self.refusals.note(from, reason, server),
        }
    }
}

impl Finish for Listener {
    fn finish(&mut self) {
        for (id, range) in self.backlog.drain(..) {
            if let Ok((to, datagram)) = self.netcode.generate_payload_packet(id, &self.backlog_bytes[range]) {
                self.ends.outlet.send(to, datagram);
            }
        }
        self.backlog_bytes.clear();
    }
}

impl Refusals {
    fn note(&mut self, from: SocketAddr, reason: &'static str, server: &mut Server) {
        if self.addresses.contains(&from) {
            return;
        }
        if self.addresses.len() == REMEMBERED {
            self.addresses.pop_front();
        }
        self.addresses.push_back(from);
        server.count_refusal(RefusalKind::Token);
        if self.events.0.elapsed().as_secs() >= 1 {
            self.events = (Instant::now(), 0);
        }
        if self.events.1 < MOST_EVENTS {
            self.events.1 += 1;
            server.tell_refusal(&RefusalKind::Token.because(reason), from);
        }
        if self.warned.get(reason).is_none_or(|warned| warned.elapsed() > QUIET_TIME) {
            self.warned.insert(reason, Instant::now());
            let warning = Diagnostic::warning(format!("a client at {from} was refused: {reason}"));
            server.warn(warning.help("more of the same are not warned of for a minute"));
        }
    }
}

impl std::fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UdpServer").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Outlet {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if let Some(datagram) = self.door.seal(to, datagram) {
            // A datagram that cannot be sent is one more that is lost.
            _ = self.socket.send(datagram, to);
        }
    }
}

impl Ends {
    /// `time` is netcode's.
    fn handle(&mut self, result: ServerResult<'_, '_>, server: &mut Server, time: Duration) {
        match result {
            ServerResult::None => {}
            ServerResult::PacketToSend { addr, payload } => self.outlet.send(addr, payload),
            ServerResult::ClientConnected { client_id, addr, user_data, payload } => {
                // With no remote, it is disconnected at the end of this call.
                let Some(origin) = self.outlet.door.enter(addr, &*user_data, time.as_secs(), server) else {
                    return;
                };
                self.renet.add_connection(client_id);
                let (peer, allowance) = (server.connect_from(origin), SAVED_TICKS * DATAGRAMS_A_TICK);
                self.remotes.insert(client_id, Remote { peer, allowance, delivered: 0, closed: None });
                self.outlet.socket.keep_last();
                self.outlet.send(addr, payload);
            }
            ServerResult::ClientDisconnected { client_id, addr, payload } => {
                self.renet.remove_connection(client_id);
                if let Some(remote) = self.remotes.remove(&client_id) {
                    server.disconnect(remote.peer, "it left");
                }
                if let Some(payload) = payload {
                    self.outlet.send(addr, payload);
                }
                self.outlet.socket.forget(addr);
                self.outlet.door.leave(addr, time.as_secs());
            }
            ServerResult::Payload { client_id, payload } => {
                let Some(remote) = self.remotes.get_mut(&client_id).filter(|it| server.is_connected(it.peer))
                else {
                    return;
                };
                let verdict = channels::unbundle(payload).try_for_each(|packet| {
                    screen(packet, remote.delivered)?;
                    let process = AssertUnwindSafe(|| self.renet.process_packet_from(packet, client_id));
                    catch_unwind(process).map(drop).map_err(|_| "it sent a malformed packet")
                });
                // An honest bundle has three packets.
                remote.allowance -= channels::unbundle(payload).count().div_ceil(3).max(1) as f64;
                match verdict {
                    _ if remote.allowance < 0.0 => {
                        server.expel(remote.peer, "it flooded the server with packets")
                    }
                    Err(reason) => server.expel(remote.peer, reason),
                    Ok(()) => {}
                }
            }
        }
    }
}
