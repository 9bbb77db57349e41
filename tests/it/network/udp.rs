//! The UDP transport, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant, SystemTime};

use playset::Role;
use playset_net::{Access, Client, PrivateKey, Status, Token, UdpClient, UdpServer};
use renetcode::{ClientAuthentication, NetcodeClient};

use super::rig::{KIT, Machine, Match, data_game};

struct Hall {
    game: Match,
    udp: UdpServer,
    visitors: Vec<(Machine, Client, UdpClient)>,
}

impl Hall {
    fn open(access: Access) -> Self {
        let game = Match::new(&data_game(&[KIT]), "main");
        let udp = UdpServer::bind(&game.server, "127.0.0.1:0".parse().unwrap(), access).unwrap();
        Self { game, udp, visitors: Vec::new() }
    }

    fn visit(&mut self, token: Option<Token>) {
        let udp = UdpClient::connect(self.udp.address(), token).unwrap();
        self.visitors.push((
            Machine::new(self.game.machine.world.host(), Role::Client),
            Client::new(None),
            udp,
        ));
    }

    fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "{}", self.game.machine.complaints());
            self.udp.receive(&mut self.game.server);
            self.udp.send(&mut self.game.run(1).server);
            for (machine, client, udp) in &mut self.visitors {
                udp.receive(client);
                client.tick(&mut machine.world);
                udp.send(client);
            }
            std::thread::sleep(Duration::from_millis(8));
        }
    }

    fn status(&self, visitor: usize) -> &Status {
        self.visitors[visitor].1.status()
    }
}

#[test]
fn only_a_token_from_the_servers_key_lets_a_client_in() {
    let key = PrivateKey::generate();
    let mut hall = Hall::open(Access::Tokens { key: key.clone(), public: Vec::new() });
    let issue =
        |key: &PrivateKey, to: SocketAddr, seconds| key.issue(to, Duration::from_secs(seconds)).unwrap();
    let address = hall.udp.address();
    hall.visit(Some(issue(&key, address, 300).to_text().parse().unwrap()));
    hall.visit(Some(issue(&PrivateKey::generate(), address, 300)));
    hall.visit(None);
    hall.run_until(|hall| {
        *hall.status(0) == Status::Playing && (1..3).all(|at| matches!(hall.status(at), Status::Ended(_)))
    });
    assert_eq!(hall.game.machine.count("client", "joined"), 1);

    let refusal = |token| UdpClient::connect(address, Some(token)).unwrap_err().message;
    assert_eq!(refusal(issue(&key, address, 0)), "the token has expired");
    assert!(
        refusal(issue(&key, "127.0.0.2:1".parse().unwrap(), 300)).starts_with("the token is for 127.0.0.2:1")
    );
    assert!("playset-token-2:00".parse::<Token>().unwrap_err().to_string().contains("upgrade"));
    assert!(
        ["", "playset-token-1:00", "playset-token-1:é0", &key.to_text()]
            .iter()
            .all(|text| text.parse::<Token>().is_err())
    );
}

#[test]
fn a_client_that_leaves_and_a_server_that_closes_are_noticed_at_once() {
    let mut hall = Hall::open(Access::Open);
    (0..2).for_each(|_| hall.visit(None));
    hall.run_until(|hall| (0..2).all(|at| *hall.status(at) == Status::Playing));
    hall.visitors.pop();
    hall.run_until(|hall| hall.game.machine.world.players().count() == 1);
    assert_eq!(hall.game.machine.complaints(), "");

    hall.udp.close(&mut hall.game.server, "closing time");
    hall.run_until(|hall| *hall.status(0) != Status::Playing);
    assert!(format!("{:?}", hall.status(0)).contains("closing time"));
}

#[test]
fn datagrams_that_would_crash_or_fill_renet_drop_only_their_sender() {
    let slice_out_of_range = [&[2, 0, 1, 0, 9, 1, 0x44, 0xb0][..], &[0; 1200]].concat();
    let far_ahead = vec![0, 0, 1, 0, 1, 0xbf, 0xff, 0xff, 0xff, 0];
    let nothing = vec![1, 0, 0, 0, 0];
    for (datagram, burst, reason) in
        [(slice_out_of_range, 1, "too large"), (far_ahead, 1, "malformed"), (nothing, 150, "flooded")]
    {
        let mut hall = Hall::open(Access::Open);
        hall.visit(None);
        hall.run_until(|hall| *hall.status(0) == Status::Playing);

        let (server_addr, socket) = (hall.udp.address(), UdpSocket::bind("127.0.0.1:0").unwrap());
        socket.set_nonblocking(true).unwrap();
        let protocol_id = u64::from_be_bytes(*b"playset\0");
        let open = ClientAuthentication::Unsecure { protocol_id, client_id: 1, server_addr, user_data: None };
        let mut rogue = NetcodeClient::new(SystemTime::UNIX_EPOCH.elapsed().unwrap(), open).unwrap();
        hall.run_until(|hall| {
            let mut buffer = [0; 1400];
            while let Ok(length) = socket.recv(&mut buffer) {
                rogue.process_packet(&mut buffer[..length]);
            }
            socket.send_to(b"not even netcode", server_addr).unwrap();
            if let Some((bytes, to)) = rogue.update(Duration::from_millis(8)) {
                socket.send_to(bytes, to).unwrap();
            }
            for _ in 0..burst {
                if let Ok((to, bytes)) = rogue.generate_payload_packet(&datagram) {
                    socket.send_to(bytes, to).unwrap();
                }
            }
            !hall.game.machine.complaints().is_empty()
        });
        assert!(hall.game.machine.complaints().contains(reason), "{}", hall.game.machine.complaints());
        assert_eq!((hall.status(0), hall.game.machine.world.players().count()), (&Status::Playing, 1));
    }
}

#[test]
fn a_damaged_first_byte_in_the_middle_of_a_handshake_is_ignored() {
    let mut hall = Hall::open(Access::Open);
    let (server_addr, socket) = (hall.udp.address(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let protocol_id = u64::from_be_bytes(*b"playset\0");
    let open = ClientAuthentication::Unsecure { protocol_id, client_id: 1, server_addr, user_data: None };
    let mut client = NetcodeClient::new(SystemTime::UNIX_EPOCH.elapsed().unwrap(), open).unwrap();
    socket.send_to(client.update(Duration::from_secs(1)).unwrap().0, server_addr).unwrap();
    // A payload whose sequence number is too long for a number, for the datagram, and to add to.
    for (first, length) in [(0xf5, 40), (0x75, 18), (0x85, 40)] {
        socket.send_to(&[vec![first], vec![0xff; length - 1]].concat(), server_addr).unwrap();
    }
    hall.visit(None);
    hall.run_until(|hall| *hall.status(0) == Status::Playing);
    assert_eq!(hall.game.machine.complaints(), "");
}
