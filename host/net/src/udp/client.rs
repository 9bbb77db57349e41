//! The connecting end.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::RenetClient;
use renetcode::{
    ClientAuthentication, ConnectToken, DisconnectReason, NETCODE_MAX_PACKET_BYTES, NetcodeClient,
};

use super::channels;
use super::netcode::{DATAGRAMS_A_CALL, unix_time};
use super::screen::is_well_framed;
use super::seal::Seal;
use super::token::Token;
use crate::client::{Client, Status};
use crate::refusal::RefusalKind;

/// How long a server gets to let a client in.
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// The same for a token that has expired by this machine's clock, which may be wrong.
const EXPIRED_TIME: Duration = Duration::from_secs(2);

/// Carries a [`Client`]'s packets over UDP. Call [`receive`](Self::receive) before each tick, and
/// [`send`](Self::send) after it. It reconnects by itself to a server that keeps seats. Dropping it tells the
/// server that the client has left.
pub struct UdpClient {
    server: SocketAddr,
    token: Box<ConnectToken>,
    outlet: Outlet,
    netcode: NetcodeClient,
    renet: RenetClient,
    started: Instant,
    polled: Instant,
}

struct Outlet {
    socket: UdpSocket,
    /// With no token, the keys are no secret.
    seal: Option<Seal>,
}

impl UdpClient {
    /// Starts to connect. A server that does not answer ends the client after 5 seconds.
    ///
    /// # Errors
    /// No socket can be had, or the token has no lifetime or is for another server.
    pub fn connect(server: SocketAddr, token: Option<Token>) -> Result<Self, Diagnostic> {
        let is_secret = token.is_some();
        let token = Box::new(token.map_or_else(|| Token::open(server), Ok)?.for_server(server)?);
        let seal = is_secret.then(|| Seal::new(token.client_to_server_key));
        let (socket, netcode) = begin(server, &token)?;
        let (renet, now) = (RenetClient::new(channels::config()), Instant::now());
        Ok(Self { server, token, outlet: Outlet { socket, seal }, netcode, renet, started: now, polled: now })
    }

    /// A new socket, since this machine's address may have changed. The server is not told that the old one has
    /// gone, or it would give up the seat.
    fn reconnect(&mut self, client: &mut Client) {
        client.reconnect();
        // netcode gives a handshake as long as the token's lifetime, which may be a second.
        self.token.create_timestamp = 0;
        // With no network there may be no socket either. Then this attempt runs out like any other.
        if let Ok((socket, netcode)) = begin(self.server, &self.token) {
            (self.outlet.socket, self.netcode) = (socket, netcode);
        } else {
            _ = self.netcode.disconnect();
        }
        self.renet = RenetClient::new(channels::config());
    }

    /// Hands the client what has arrived, and ends it if the connection is over. It never waits.
    pub fn receive(&mut self, client: &mut Client) {
        if matches!(client.status(), Status::Ended(_)) {
            return self.leave();
        }
        if client.needs_connection() {
            self.reconnect(client);
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.polled, now);
        self.renet.update(elapsed);
        // renet panics on some malformed datagrams.
        let is_malformed = catch_unwind(AssertUnwindSafe(|| self.read_socket())).is_err();
        if let Some((datagram, _)) = self.netcode.update(elapsed) {
            self.outlet.send(datagram);
        }
        channels::deliver_to_client(client, &mut self.renet);

        let server = self.server;
        let lost =
            |kind, why: &str| (kind, Diagnostic::error(format!("the connection to {server} is over: {why}")));
        let expired = || Diagnostic::error("the token has expired").help("ask for a new token");
        let has_waited = |time: Duration| *client.status() == Status::Connecting && now - self.started > time;
        let (kind, reason) = match (self.netcode.disconnect_reason(), self.renet.disconnect_reason()) {
            // Had it meant this client to stay away, it would have said why.
            (Some(DisconnectReason::DisconnectedByServer), _) => {
                lost(RefusalKind::TimedOut, "the server closed it")
            }
            (Some(_), _) if *client.status() == Status::Reconnecting => return,
            (Some(DisconnectReason::ConnectionDenied), _) => lost(RefusalKind::Full, "the server is full"),
            (Some(DisconnectReason::ConnectTokenExpired), _) => (RefusalKind::Token, expired()),
            _ if is_malformed => lost(RefusalKind::Invalid, "the server sent a malformed packet"),
            (Some(reason), _) => lost(RefusalKind::TimedOut, &reason.to_string()),
            (_, Some(reason)) => lost(RefusalKind::TimedOut, &reason.to_string()),
            _ if has_waited(EXPIRED_TIME) && self.token.expire_timestamp <= unix_time().as_secs() => {
                let help = format!(
                    "ask for a new token; if this machine's clock is wrong, check that {server} runs"
                );
                (RefusalKind::Token, expired().help(help))
            }
            _ if has_waited(CONNECT_TIME) => {
                let token = match self.outlet.seal {
                    Some(_) => "that the token was made with its key and has not been used",
                    None => "whether it wants a token",
                };
                let error = Diagnostic::error(format!("no server answers at {server}"));
                (
                    RefusalKind::TimedOut,
                    error.help(format!("check the address, that the server runs, and {token}")),
                )
            }
            _ => return,
        };
        client.fail((kind, reason.into()));
    }

    /// Sends what the client has to say.
    pub fn send(&mut self, client: &mut Client) {
        if !self.netcode.is_connected() {
            return;
        }
        channels::send_to_server(client, &mut self.renet, |payload| {
            if let Ok((_, datagram)) = self.netcode.generate_payload_packet(payload) {
                self.outlet.send(datagram);
            }
        });
    }

    fn read_socket(&mut self) {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DATAGRAMS_A_CALL {
            let datagram = match self.outlet.socket.recv(&mut buffer) {
                Ok(length) if is_well_framed(&buffer[..length]) => &mut buffer[..length],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // An error says that an earlier datagram reached nobody, as when the server is still starting.
                _ => continue,
            };
            if let Some(payload) = self.netcode.process_packet(datagram) {
                channels::unbundle(payload).for_each(|packet| self.renet.process_packet(packet));
            }
        }
        if self.netcode.is_connected() {
            self.renet.set_connected();
        }
    }

    fn leave(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((_, datagram)) = self.netcode.disconnect()
        {
            self.outlet.send(datagram);
        }
    }
}

fn begin(server: SocketAddr, token: &ConnectToken) -> Result<(UdpSocket, NetcodeClient), Diagnostic> {
    let failure = |error: String| Diagnostic::error(format!("cannot connect to {server}: {error}"));
    let socket = open(server).map_err(|error| failure(error.to_string()))?;
    let authentication = ClientAuthentication::Secure { connect_token: token.clone() };
    let netcode =
        NetcodeClient::new(unix_time(), authentication).map_err(|error| failure(error.to_string()))?;
    Ok((socket, netcode))
}

/// A socket that hears only this server.
pub(crate) fn open(server: SocketAddr) -> io::Result<UdpSocket> {
    let own: IpAddr = match (server.is_ipv4(), server.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Outlet {
    fn send(&mut self, datagram: &[u8]) {
        if let Some(datagram) = self.seal.as_mut().map_or(Some(datagram), |seal| seal.renumber(datagram)) {
            // A datagram that cannot be sent is one more that is lost.
            _ = self.socket.send(datagram);
        }
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.leave();
    }
}

impl std::fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UdpClient").field("server", &self.server).finish_non_exhaustive()
    }
}
