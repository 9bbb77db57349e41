//! A bad network in memory, which is the same for the same seed.

use std::time::Duration;

use playset::sdk::Account;
use renet::{RenetClient, RenetServer};

use crate::client::Client;
use crate::server::{Origin, Peer, Server};
use crate::udp::channels;

/// What UDP, IPv4 and netcode add to a datagram: their headers, a sequence number and a signature.
const OVERHEAD: u64 = 28 + 3 + 16;

/// Joins one [`Client`] to a [`Server`] through renet, as the UDP transport does, with no socket and no clock.
///
/// It starts out perfect. Each datagram is delayed and lost on its own, so jitter also reorders them.
#[derive(Debug)]
pub struct SimulatedLink {
    peer: Peer,
    account: Option<Account>,
    is_cut: bool,
    near: RenetServer,
    far: RenetClient,
    latency: Duration,
    jitter: Duration,
    loss: f64,
    random: u64,
    now: Duration,
    /// To the server, and to the client.
    lanes: [Lane; 2],
}

#[derive(Debug, Default)]
struct Lane {
    /// Each with the time of its arrival, earliest first.
    flying: Vec<(Duration, Vec<u8>)>,
    bytes: u64,
}

impl SimulatedLink {
    /// Opens a connection on the server.
    pub fn connect(server: &mut Server, seed: u64) -> Self {
        Self::open(server, seed, None)
    }

    /// The same, as for a client whose token has this account.
    pub fn connect_as(server: &mut Server, seed: u64, account: Account) -> Self {
        Self::open(server, seed, Some(account))
    }

    fn open(server: &mut Server, seed: u64, account: Option<Account>) -> Self {
        let (mut near, mut far) =
            (RenetServer::new(channels::config()), RenetClient::new(channels::config()));
        near.add_connection(0);
        far.set_connected();
        Self {
            peer: server.connect_from(Origin { account: account.clone(), ..Origin::default() }),
            account,
            is_cut: false,
            near,
            far,
            latency: Duration::ZERO,
            jitter: Duration::ZERO,
            loss: 0.0,
            random: seed,
            now: Duration::ZERO,
            lanes: Default::default(),
        }
    }

    /// Begins or ends an outage, in which every datagram is lost. Afterwards it reconnects if the client wants to.
    pub fn cut(&mut self, is_cut: bool) {
        self.is_cut = is_cut;
    }

    /// Sets the mean delay in each direction, and by how much it varies to either side.
    #[must_use]
    pub fn latency(self, latency: Duration, jitter: Duration) -> Self {
        Self { latency, jitter, ..self }
    }

    /// Sets the share of datagrams that are lost, from 0 to 1.
    #[must_use]
    pub fn loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Its connection on the server, which is another after it has reconnected.
    pub fn peer(&self) -> Peer {
        self.peer
    }

    /// The bytes sent so far, to the server and to the client, as they would be on the wire over IPv4.
    pub fn bytes(&self) -> (u64, u64) {
        (self.lanes[0].bytes, self.lanes[1].bytes)
    }

    /// Sends what both sides have to say, delivers what is due, and lets one of the server's ticks pass.
    pub fn carry(&mut self, server: &mut Server, client: &mut Client) {
        if client.needs_connection() && !self.is_cut {
            let Self { peer, near, far, .. } = Self::open(server, 0, self.account.clone());
            (self.peer, self.near, self.far) = (peer, near, far);
            self.lanes.iter_mut().for_each(|lane| lane.flying.clear());
            client.reconnect();
        }
        let mut datagrams = Vec::new();
        channels::send_to_client(server, self.peer, &mut self.near, 0, |it| datagrams.push(it.to_vec()));
        self.launch(1, datagrams);
        let mut datagrams = Vec::new();
        channels::send_to_server(client, &mut self.far, |it| datagrams.push(it.to_vec()));
        self.launch(0, datagrams);

        let step = Duration::from_secs(1) / server.tick_rate().hertz();
        self.now += step;
        self.near.update(step);
        self.far.update(step);
        for (_, datagram) in self.lanes[0].flying.extract_if(.., |it| it.0 <= self.now) {
            channels::unbundle(&datagram).for_each(|packet| _ = self.near.process_packet_from(packet, 0));
        }
        for (_, datagram) in self.lanes[1].flying.extract_if(.., |it| it.0 <= self.now) {
            channels::unbundle(&datagram).for_each(|packet| self.far.process_packet(packet));
        }
        channels::deliver_to_server(server, self.peer, &mut self.near, 0);
        channels::deliver_to_client(client, &mut self.far);
    }

    fn launch(&mut self, lane: usize, datagrams: Vec<Vec<u8>>) {
        for datagram in datagrams {
            let is_lost = self.fraction() < self.loss || self.is_cut;
            let delay =
                (self.latency + self.jitter.mul_f64(2.0 * self.fraction())).saturating_sub(self.jitter);
            let (due, lane) = (self.now + delay, &mut self.lanes[lane]);
            lane.bytes += datagram.len() as u64 + OVERHEAD;
            if !is_lost {
                lane.flying.insert(lane.flying.partition_point(|it| it.0 <= due), (due, datagram));
            }
        }
    }

    /// From 0 to 1, by SplitMix64.
    fn fraction(&mut self) -> f64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
        let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ (bits >> shift)).wrapping_mul(factor);
        (rounds.into_iter().fold(self.random, mix) >> 11) as f64 / (1_u64 << 53) as f64
    }
}
