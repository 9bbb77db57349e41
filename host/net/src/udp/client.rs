//! The connecting end.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use playset::Diagnostic;
use renet::RenetClient;
use renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeDisconnectReason, generate_random_bytes,
};

use super::{PROTOCOL_ID, Token, channels, unix_time};
use crate::{Client, Status};

/// How long a server gets to let a client in.
const CONNECT_TIME: Duration = Duration::from_secs(5);

/// Carries a [`Client`]'s packets over UDP. Call [`receive`](Self::receive) before each tick, and
/// [`send`](Self::send) after it. Dropping it tells the server that the client has left.
#[derive(Debug)]
pub struct UdpClient {
    server: SocketAddr,
    has_token: bool,
    transport: NetcodeClientTransport,
    renet: RenetClient,
    started: Instant,
    polled: Instant,
}

impl UdpClient {
    /// Starts to connect. A server that does not answer ends the client after 5 seconds.
    ///
    /// # Errors
    /// No socket can be had, or the token has expired or is for another server.
    pub fn connect(server: SocketAddr, token: Option<Token>) -> Result<Self, Diagnostic> {
        let has_token = token.is_some();
        let authentication = match token {
            Some(token) => ClientAuthentication::Secure { connect_token: token.for_server(server)? },
            None => ClientAuthentication::Unsecure {
                protocol_id: PROTOCOL_ID,
                client_id: u64::from_le_bytes(generate_random_bytes()),
                server_addr: server,
                user_data: None,
            },
        };
        let own: IpAddr = match (server.is_ipv4(), server.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let failure = |error: String| Diagnostic::error(format!("cannot connect to {server}: {error}"));
        let socket = UdpSocket::bind((own, 0)).map_err(|error| failure(error.to_string()))?;
        let transport = NetcodeClientTransport::new(unix_time(), authentication, socket)
            .map_err(|error| failure(error.to_string()))?;
        let (renet, now) = (RenetClient::new(channels::config()), Instant::now());
        Ok(Self { server, has_token, transport, renet, started: now, polled: now })
    }

    /// Hands the client what has arrived, and ends it if the connection is over. It never waits.
    pub fn receive(&mut self, client: &mut Client) {
        if matches!(client.status(), Status::Ended(_)) {
            return self.transport.disconnect();
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.polled, now);
        self.renet.update(elapsed);
        // renet panics on some malformed datagrams.
        let updated = catch_unwind(AssertUnwindSafe(|| self.transport.update(elapsed, &mut self.renet)));
        channels::deliver_to_client(client, &mut self.renet);

        let server = self.server;
        let lost = |why: &str| Diagnostic::error(format!("the connection to {server} is over: {why}"));
        let reason = match (self.transport.disconnect_reason(), updated) {
            (Some(NetcodeDisconnectReason::DisconnectedByServer), _) => lost("the server closed it"),
            (Some(NetcodeDisconnectReason::ConnectionDenied), _) => lost("the server is full"),
            (_, Err(_)) => lost("the server sent a malformed packet"),
            (_, Ok(Err(error))) => lost(&error.to_string()),
            _ if *client.status() == Status::Connecting && now - self.started > CONNECT_TIME => {
                let token = match self.has_token {
                    true => "that the token was made with its key and has not been used",
                    false => "whether it wants a token",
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
        if self.renet.is_connected() {
            channels::send_to_server(client, &mut self.renet);
            // A datagram that cannot be sent is one more that is lost.
            _ = self.transport.send_packets(&mut self.renet);
        }
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.transport.disconnect();
    }
}
