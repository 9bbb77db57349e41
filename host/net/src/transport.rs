//! What carries packets for a [`Network`](crate::Network).

use crate::client::Client;
use crate::server::Server;
use crate::udp::{UdpClient, UdpServer};

/// A server's end of a transport, such as a platform's relay. No method may wait.
///
/// [`Packet::reliable`](field@crate::Packet::reliable) says how each packet must be carried.
pub trait ServerTransport: Send + 'static {
    /// Before a tick: tells the server what has happened, with [`Server::connect`], [`Server::receive`] and
    /// [`Server::disconnect`], or [`Server::lose`] for a client that may come back.
    fn receive(&mut self, server: &mut Server);

    /// After a tick: sends what [`Server::take_packets`] gives for each peer. Once
    /// [`Server::is_connected`] is false, those are the peer's last.
    fn send(&mut self, server: &mut Server);

    /// The server has closed every connection, and this is the last call.
    fn close(&mut self, server: &mut Server) {
        self.send(server);
    }
}

/// A client's end of a transport. No method may wait. It is dropped when the client leaves.
pub trait ClientTransport: Send + 'static {
    /// Before a tick: tells the client what has happened, with [`Client::receive`] and [`Client::disconnect`].
    /// A transport that can reconnect calls [`Client::lose`] instead, and asks [`Client::needs_connection`].
    fn receive(&mut self, client: &mut Client);

    /// After a tick: sends what [`Client::take_packets`] gives.
    fn send(&mut self, client: &mut Client);
}

impl ServerTransport for UdpServer {
    fn receive(&mut self, server: &mut Server) {
        Self::receive(self, server);
    }

    fn send(&mut self, server: &mut Server) {
        Self::send(self, server);
    }

    fn close(&mut self, server: &mut Server) {
        Self::close(self, server, "the server is shutting down");
    }
}

impl ClientTransport for UdpClient {
    fn receive(&mut self, client: &mut Client) {
        Self::receive(self, client);
    }

    fn send(&mut self, client: &mut Client) {
        Self::send(self, client);
    }
}
