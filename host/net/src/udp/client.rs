//! The connecting end.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::RenetClient;
use renetcode::{ClientAuthentication, DisconnectReason, NETCODE_MAX_PACKET_BYTES, NetcodeClient};

use super::channels;
use super::netcode::{DATAGRAMS_A_CALL, unix_time};
use super::screen::is_well_framed;
use super::seal::Seal;
use super::token::Token;
use crate::client::{Client, Status};

/// How long a server gets to let a client in.
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// The same for a token that has expired by this machine's clock, which may be wrong.
const EXPIRED_TIME: Duration = Duration::from_secs(2);

/// Carries a [`Client`]'s packets over UDP. Call [`receive`](Self::receive) before each tick, and
/// [`send`](Self::send) after it. Dropping it tells the server that the client has left.
pub struct UdpClient {
    server: SocketAddr,
    /// When its token does, in Unix time.
    expires: Duration,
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
        let connect_token = token.map_or_else(|| Token::open(server), Ok)?.for_server(server)?;
        let seal = is_secret.then(|| Seal::new(connect_token.client_to_server_key));
        let expires = Duration::from_secs(connect_token.expire_timestamp);
        let authentication = ClientAuthentication::Secure { connect_token };
        let failure = |error: String| Diagnostic::error(format!("cannot connect to {server}: {error}"));
        let socket = open(server).map_err(|error| failure(error.to_string()))?;
        let netcode =
            NetcodeClient::new(unix_time(), authentication).map_err(|error| failure(error.to_string()))?;
        let (renet, now) = (RenetClient::new(channels::config()), Instant::now());
        Ok(Self {
            server,
            expires,
            outlet: Outlet { socket, seal },
            netcode,
            renet,
            started: now,
            polled: now,
        })
    }

    /// Hands the client what has arrived, and ends it if the connection is over. It never waits.
    pub fn receive(&mut self, client: &mut Client) {
        if matches!(client.status(), Status::Ended(_)) {
            return self.leave();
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
        let lost = |why: &str| Diagnostic::error(format!("the connection to {server} is over: {why}"));
        let expired = || Diagnostic::error("the token has expired").help("ask for a new token");
        let has_waited = |time: Duration| *client.status() == Status::Connecting && now - self.started > time;
        let reason = match (self.netcode.disconnect_reason(), self.renet.disconnect_reason()) {
            (Some(DisconnectReason::DisconnectedByServer), _) => lost("the server closed it"),
            (Some(DisconnectReason::ConnectionDenied), _) => lost("the server is full"),
            (Some(DisconnectReason::ConnectTokenExpired), _) => expired(),
            _ if is_malformed => lost("the server sent a malformed packet"),
            (Some(reason), _) => lost(&reason.to_string()),
            (_, Some(reason)) => lost(&reason.to_string()),
            _ if has_waited(EXPIRED_TIME) && self.expires <= unix_time() => expired().help(format!(
                "ask for a new token; if this machine's clock is wrong, check that {server} runs"
            )),
            _ if has_waited(CONNECT_TIME) => {
                let token = match self.outlet.seal {
                    Some(_) => "that the token was made with its key and has not been used",
                    None => "whether it wants a token",
                };
                Diagnostic::error(format!("no server answers at {server}"))
                    .help(format!("check the address, that the server runs, and {token}"))
            }
            _ => return,
        };
        client.disconnect(reason);
    }

    /// Sends what the client has to say.
    pub fn send(&mut self, client: &mut Client) {
        if !self.netcode.is_connected() {
            return;
        }
        channels::send_to_server(client, &mut self.renet);
        for payload in self.renet.get_packets_to_send() {
            if let Ok((_, datagram)) = self.netcode.generate_payload_packet(&payload) {
                self.outlet.send(datagram);
            }
        }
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
                self.renet.process_packet(payload);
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

/// A socket that hears only this server.
fn open(server: SocketAddr) -> io::Result<UdpSocket> {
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
