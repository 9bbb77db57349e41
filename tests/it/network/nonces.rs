//! No two datagrams are sealed under one key and nonce, as seen by a relay on loopback.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use playset::Role;
use playset_net::{Access, Client, PrivateKey, ServerConfig, Status, Token, UdpClient, UdpServer};
use renetcode::{ClientAuthentication, ConnectToken, NetcodeClient};

use super::rig::{KIT, Machine, Match, data_game};

/// netcode's kinds of packet, of which only the first is not sealed.
const KINDS: [&str; 7] =
    ["request", "denied", "challenge", "response", "keep-alive", "payload", "disconnect"];

/// Stands between a server and one client at a time, as a router does. The server sees one address.
struct Relay {
    front: UdpSocket,
    back: UdpSocket,
    client: Option<SocketAddr>,
    token: Token,
    /// Each datagram, with who sent it.
    captured: Vec<(&'static str, Vec<u8>)>,
}

struct Hall {
    key: PrivateKey,
    config: ServerConfig,
    game: Match,
    udp: UdpServer,
    relays: Vec<Relay>,
    visitors: BTreeMap<usize, (Machine, Client, UdpClient)>,
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn connect_token(token: &Token) -> ConnectToken {
    let text = token.to_text();
    let digits = text.split_once(':').unwrap().1;
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    ConnectToken::read(&mut &Vec::from_iter((0..digits.len()).step_by(2).map(byte))[..]).unwrap()
}

impl Relay {
    fn new(key: &PrivateKey) -> Self {
        let front = socket();
        let token = key.issue(front.local_addr().unwrap(), Duration::from_secs(300)).unwrap();
        Self { front, back: socket(), client: None, token, captured: Vec::new() }
    }

    fn carry(&mut self, server: SocketAddr) {
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = self.front.recv_from(&mut buffer) {
            self.client = Some(from);
            self.captured.push(("client", buffer[..length].to_vec()));
            self.back.send_to(&buffer[..length], server).unwrap();
        }
        while let Ok(length) = self.back.recv(&mut buffer) {
            self.captured.push(("server", buffer[..length].to_vec()));
            self.front.send_to(&buffer[..length], self.client.unwrap()).unwrap();
        }
    }

    /// Opens each datagram with the token's key and the nonce that it names. Gives the kinds that were seen.
    fn check(&self) -> BTreeSet<(&'static str, &'static str)> {
        let (token, mut used) = (connect_token(&self.token), BTreeMap::new());
        for (sender, datagram) in self.captured.iter().filter(|(_, datagram)| datagram[0] != 0) {
            let (kind, digits) = (KINDS[usize::from(datagram[0] & 15)], usize::from(datagram[0] >> 4));
            let key =
                if *sender == "client" { token.client_to_server_key } else { token.server_to_client_key };
            let mut nonce = [0; 12];
            nonce[4..4 + digits].copy_from_slice(&datagram[1..=digits]);
            let aad = [b"NETCODE 1.02\0", &token.protocol_id.to_le_bytes()[..], &datagram[..1]].concat();
            let sealed = Payload { msg: &datagram[1 + digits..], aad: &aad };
            assert!(ChaCha20Poly1305::new(&key.into()).decrypt(&nonce.into(), sealed).is_ok());
            if let Some((_, earlier)) = used.insert((key, nonce), (*sender, kind)) {
                panic!("the {sender} sealed a {earlier} and a {kind} under the nonce {nonce:?}");
            }
        }
        used.into_values().collect()
    }
}

impl Hall {
    fn open(relays: usize, config: ServerConfig) -> Self {
        let key = PrivateKey::generate();
        let relays = Vec::from_iter((0..relays).map(|_| Relay::new(&key)));
        let (game, udp) = Self::start(&key, &config, &relays);
        Self { key, config, game, udp, relays, visitors: BTreeMap::new() }
    }

    fn start(key: &PrivateKey, config: &ServerConfig, relays: &[Relay]) -> (Match, UdpServer) {
        let game = Match::with(&data_game(&[KIT]), "main", config.clone());
        let public = relays.iter().map(|relay| relay.front.local_addr().unwrap()).collect();
        let access = Access::Tokens { key: key.clone(), public };
        let udp = UdpServer::bind(&game.server, "127.0.0.1:0".parse().unwrap(), access).unwrap();
        (game, udp)
    }

    fn restart(&mut self) {
        (self.game, self.udp) = Self::start(&self.key, &self.config, &self.relays);
    }

    fn visit(&mut self, at: usize) {
        let Relay { front, token, .. } = &self.relays[at];
        let udp = UdpClient::connect(front.local_addr().unwrap(), Some(token.clone())).unwrap();
        let machine = Machine::new(self.game.machine.world.host(), Role::Client);
        self.visitors.insert(at, (machine, Client::new(None), udp));
    }

    fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "{}", self.game.machine.complaints());
            self.udp.receive(&mut self.game.server);
            self.udp.send(&mut self.game.run(1).server);
            self.relays.iter_mut().for_each(|relay| relay.carry(self.udp.address()));
            for (machine, client, udp) in self.visitors.values_mut() {
                udp.receive(client);
                client.tick(&mut machine.world);
                udp.send(client);
            }
            self.relays.iter_mut().for_each(|relay| relay.carry(self.udp.address()));
            std::thread::sleep(Duration::from_millis(4));
        }
    }

    fn play(&mut self) {
        self.visit(0);
        self.run_until(|hall| *hall.visitors[&0].1.status() == Status::Playing);
    }

    fn leave(&mut self) {
        self.visitors.clear();
        self.run_until(|hall| hall.game.machine.world.players().count() == 0);
    }
}

#[test]
fn no_nonce_repeats_from_the_handshake_to_the_end() {
    let mut hall = Hall::open(1, ServerConfig::default());
    hall.play();
    hall.udp.close(&mut hall.game.server, "closing time");
    hall.run_until(|hall| *hall.visitors[&0].1.status() != Status::Playing);
    let kinds = hall.relays[0].check();
    for kind in ["challenge", "keep-alive", "payload", "disconnect"] {
        assert!(kinds.contains(&("server", kind)), "{kinds:?}");
    }
}

#[test]
fn no_nonce_repeats_when_a_token_is_used_again() {
    let mut hall = Hall::open(1, ServerConfig::default());
    for _ in 0..3 {
        hall.play();
        hall.leave();
    }
    assert_eq!(hall.game.machine.count("client", "joined"), 3);
    let kinds = hall.relays[0].check();
    for kind in ["response", "payload", "disconnect"] {
        assert!(kinds.contains(&("client", kind)), "{kinds:?}");
    }
}

#[test]
fn no_nonce_repeats_when_the_server_restarts() {
    let mut hall = Hall::open(1, ServerConfig::default());
    for _ in 0..3 {
        hall.play();
        hall.leave();
        hall.restart();
    }
    assert!(hall.relays[0].check().contains(&("server", "challenge")));
}

#[test]
fn no_nonce_repeats_through_refusals() {
    let mut config = ServerConfig::default();
    config.max_clients = 0;
    // The first eight are let in to be told why, and netcode itself denies the others.
    let mut hall = Hall::open(10, config);
    for _ in 0..2 {
        (0..10).for_each(|at| hall.visit(at));
        hall.run_until(|hall| hall.visitors.values().all(|it| matches!(it.1.status(), Status::Ended(_))));
        for (_, client, _) in hall.visitors.values() {
            assert!(format!("{:?}", client.status()).contains("the server is full"), "{:?}", client.status());
        }
        hall.visitors.clear();
        hall.relays.iter_mut().for_each(|relay| relay.carry(hall.udp.address()));
        hall.restart();
    }
    assert!(BTreeSet::from_iter(hall.relays.iter().flat_map(Relay::check)).contains(&("server", "denied")));
}

/// The first release's client is this one. It must get far enough to be told about the protocol's version.
#[test]
fn a_plain_netcode_client_still_gets_through_the_handshake() {
    let mut hall = Hall::open(1, ServerConfig::default());
    let secure = ClientAuthentication::Secure { connect_token: connect_token(&hall.relays[0].token) };
    let (mut client, socket) = (NetcodeClient::new(Duration::ZERO, secure).unwrap(), socket());
    hall.run_until(|_| {
        let mut buffer = [0; 1400];
        while let Ok(length) = socket.recv(&mut buffer) {
            client.process_packet(&mut buffer[..length]);
        }
        if let Some((bytes, to)) = client.update(Duration::from_millis(4)) {
            socket.send_to(bytes, to).unwrap();
        }
        client.is_connected()
    });
}
