//! The UDP transport, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant, SystemTime};

use playset::sdk::Account;
use playset::{Key, PlayerKind, Role};
use playset_net::{
    Access, Client, Listen, Network, PrivateKey, RefusalKind, ServerConfig, ServerInfo, Status, Token,
    UdpClient, UdpServer,
};
use renetcode::{
    ClientAuthentication, ConnectToken, NetcodeClient, NetcodeServer, ServerAuthentication, ServerResult,
};

use super::rig::{KIT, Machine, Match, data_game};

const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"playset\0");
const HOUR: Duration = Duration::from_secs(3600);

fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

fn key_bytes(key: &PrivateKey) -> [u8; 32] {
    let text = key.to_text();
    let digits = text.split_once(':').unwrap().1;
    std::array::from_fn(|at| u8::from_str_radix(&digits[2 * at..2 * at + 2], 16).unwrap())
}

/// As a machine with this clock issues it.
fn token_made_at(time: Duration, server: SocketAddr, key: &PrivateKey) -> Token {
    let token = ConnectToken::generate(time, PROTOCOL_ID, 300, 1, 15, vec![server], None, &key_bytes(key));
    let mut bytes = Vec::new();
    token.unwrap().write(&mut bytes).unwrap();
    format!("playset-token-1:{}", String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
        .parse()
        .unwrap()
}

struct Hall {
    game: Match,
    udp: UdpServer,
    visitors: Vec<(Machine, Client, UdpClient)>,
}

impl Hall {
    fn open(access: Access) -> Self {
        Self::open_at("127.0.0.1:0".parse().unwrap(), access)
    }

    fn open_at(address: SocketAddr, access: Access) -> Self {
        let game = Match::new(&data_game(&[KIT]), "main");
        let udp = UdpServer::bind(&game.server, address, access).unwrap();
        Self { game, udp, visitors: Vec::new() }
    }

    fn visit(&mut self, token: Option<Token>) {
        self.visit_at(self.udp.address(), token);
    }

    fn visit_at(&mut self, address: SocketAddr, token: Option<Token>) {
        let udp = UdpClient::connect(address, token).unwrap();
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
    hall.visit(Some(token_made_at(unix_time() - HOUR, address, &key)));
    hall.run_until(|hall| {
        *hall.status(0) == Status::Playing && (1..4).all(|at| matches!(hall.status(at), Status::Ended(_)))
    });
    assert_eq!(hall.game.machine.count("client", "joined"), 1);
    assert!(format!("{:?}", hall.status(3)).contains("the token has expired"));
    assert_eq!(hall.visitors[3].1.refusal().unwrap().kind, RefusalKind::Token);
    // Each client tried twenty times.
    assert_eq!(hall.game.machine.count("client", "refused"), 3);
    assert_eq!(hall.game.server.stats().refusals[&RefusalKind::Token], 3);
    let complaints = hall.game.machine.complaints();
    for reason in ["it has no token that was made with this server's key", "its token has expired"] {
        assert_eq!(complaints.matches(reason).count(), 1, "{complaints}");
    }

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
        let open = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id: 1,
            server_addr,
            user_data: None,
        };
        let mut rogue = NetcodeClient::new(unix_time(), open).unwrap();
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
    let open = ClientAuthentication::Unsecure {
        protocol_id: PROTOCOL_ID,
        client_id: 1,
        server_addr,
        user_data: None,
    };
    let mut client = NetcodeClient::new(unix_time(), open).unwrap();
    socket.send_to(client.update(Duration::from_secs(1)).unwrap().0, server_addr).unwrap();
    // A payload whose sequence number is too long for a number, for the datagram, and to add to.
    for (first, length) in [(0xf5, 40), (0x75, 18), (0x85, 40)] {
        socket.send_to(&[vec![first], vec![0xff; length - 1]].concat(), server_addr).unwrap();
    }
    hall.visit(None);
    hall.run_until(|hall| *hall.status(0) == Status::Playing);
    assert_eq!(hall.game.machine.complaints(), "");
}

#[test]
fn a_client_gets_in_though_its_clock_is_an_hour_off() {
    let key = PrivateKey::generate();
    for (current_time, has_key) in [(unix_time() + HOUR, false), (unix_time() - HOUR, true)] {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        let address = socket.local_addr().unwrap();
        let secure = ServerAuthentication::Secure { private_key: key_bytes(&key) };
        let mut server = NetcodeServer::new(renetcode::ServerConfig {
            current_time,
            max_clients: 1,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![address],
            authentication: if has_key { secure } else { ServerAuthentication::Unsecure },
        });
        let token = has_key.then(|| token_made_at(current_time, address, &key));
        let (mut udp, mut client) = (UdpClient::connect(address, token).unwrap(), Client::new(None));
        while server.connected_clients() == 0 {
            udp.receive(&mut client);
            assert_eq!(*client.status(), Status::Connecting);
            let mut buffer = [0; 1400];
            if let Ok((length, from)) = socket.recv_from(&mut buffer)
                && let ServerResult::PacketToSend { payload, .. } =
                    server.process_packet(from, &mut buffer[..length])
            {
                socket.send_to(payload, from).unwrap();
            }
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_on_every_address_answers_from_the_one_that_was_written_to() {
    let mut hall = Hall::open_at("0.0.0.0:0".parse().unwrap(), Access::Open);
    for last in [2, 3] {
        hall.visit_at(([127, 0, 0, last], hall.udp.address().port()).into(), None);
    }
    hall.run_until(|hall| (0..2).all(|at| !matches!(hall.status(at), Status::Connecting | Status::Joining)));
    assert_eq!([hall.status(0), hall.status(1)], [&Status::Playing; 2]);
}

/// Linux holds 256 small datagrams unless asked, and then at least twice as many.
#[test]
fn a_server_hears_the_last_of_four_hundred_datagrams_in_one_tick() {
    let mut hall = Hall::open(Access::Open);
    let (server_addr, socket) = (hall.udp.address(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let open = ClientAuthentication::Unsecure {
        protocol_id: PROTOCOL_ID,
        client_id: 1,
        server_addr,
        user_data: None,
    };
    let mut client = NetcodeClient::new(unix_time(), open).unwrap();
    for _ in 1..400 {
        socket.send_to(&[5; 100], server_addr).unwrap();
    }
    socket.send_to(client.update(Duration::ZERO).unwrap().0, server_addr).unwrap();
    hall.udp.receive(&mut hall.game.server);
    socket.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    assert!(socket.recv(&mut [0; 1400]).is_ok());
}

/// The system tells the client of each datagram that reached nobody.
#[test]
fn a_client_that_is_there_before_its_server_keeps_trying() {
    let mut hall = Hall::open(Access::Open);
    let address = hall.udp.address();
    hall.visit(None);
    let Hall { mut visitors, game, udp } = hall;
    drop(udp);
    for _ in 0..5 {
        let (_, client, udp) = &mut visitors[0];
        udp.receive(client);
        std::thread::sleep(Duration::from_millis(10));
    }
    let udp = UdpServer::bind(&game.server, address, Access::Open).unwrap();
    let mut hall = Hall { game, udp, visitors };
    hall.run_until(|hall| !matches!(hall.status(0), Status::Connecting | Status::Joining));
    assert_eq!(*hall.status(0), Status::Playing);
}

#[test]
fn a_server_that_has_stalled_says_so() {
    let mut machine = Machine::new(&data_game(&[KIT]), Role::DedicatedServer);
    let mut network = Network::serve(&mut machine.world, Listen::new("127.0.0.1:0").unwrap()).unwrap();
    network.tick(&mut machine.world);
    std::thread::sleep(Duration::from_millis(2100));
    network.tick(&mut machine.world);
    machine.collect();
    assert!(machine.complaints().contains("the server did not tick for"), "{}", machine.complaints());
}

#[test]
fn a_server_takes_the_tokens_of_several_keys_and_reads_their_accounts() {
    let [old, new] = [(); 2].map(|()| PrivateKey::generate());
    let mut hall = Hall::open(Access::Tokens { key: old.clone(), public: Vec::new() });
    hall.udp.add_key(&new);
    let (address, account) =
        (hall.udp.address(), Account::new("7656119").claim("name", "ann").claim("rôle", "a=b"));
    // The first is as the first release made them.
    hall.visit(Some(token_made_at(unix_time(), address, &old)));
    hall.visit(Some(new.issue_for(address, HOUR, &account).unwrap().to_text().parse().unwrap()));
    hall.run_until(|hall| (0..2).all(|at| *hall.status(at) == Status::Playing));
    let world = &hall.game.machine.world;
    let mut accounts =
        Vec::from_iter(world.players().map(|it| (world.player_name(it) == Some("ann"), world.account(it))));
    accounts.sort_by_key(|it| it.0);
    assert_eq!(accounts, [(false, None), (true, Some(&account))]);

    let refusal = |account: Account| new.issue_for(address, HOUR, &account).unwrap_err().message;
    assert!(refusal(Account::new("1").claim("about", "x".repeat(300))).contains("a token holds 243"));
    assert!(refusal(Account::new("")).contains("needs an id"));
    assert!(refusal(Account::new("1").claim("name", "two words")).contains("no player's name"));
}

/// Stands between a client and its server, as a router does, and keeps what the client has sent.
struct Router {
    front: UdpSocket,
    /// The side that the server sees.
    back: UdpSocket,
    client: Option<SocketAddr>,
    sent: Vec<Vec<u8>>,
}

fn loopback() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Router {
    fn carry(&mut self, server: SocketAddr) {
        let mut buffer = [0; 1400];
        while let Ok((length, from)) = self.front.recv_from(&mut buffer) {
            if self.client.replace(from).is_some_and(|old| old != from) {
                self.back = loopback();
            }
            self.back.send_to(self.sent.push_mut(buffer[..length].to_vec()), server).unwrap();
        }
        while let Ok(length) = self.back.recv(&mut buffer) {
            self.front.send_to(&buffer[..length], self.client.unwrap()).unwrap();
        }
    }
}

#[test]
fn a_client_comes_back_from_a_new_address_with_a_token_that_has_expired() {
    let (key, mut config) = (PrivateKey::generate(), ServerConfig::default());
    (config.keep_seat, config.client_timeout) = (HOUR, Duration::from_secs(1));
    let mut router = Router { front: loopback(), back: loopback(), client: None, sent: Vec::new() };
    let (game, public) =
        (Match::with(&data_game(&[KIT]), "main", config), router.front.local_addr().unwrap());
    let access = Access::Tokens { key: key.clone(), public: vec![public] };
    let udp = UdpServer::bind(&game.server, "127.0.0.1:0".parse().unwrap(), access).unwrap();
    let (server, mut hall) = (udp.address(), Hall { game, udp, visitors: Vec::new() });
    let (issued, token) = (Instant::now(), key.issue(public, Duration::from_secs(3)).unwrap());
    hall.visit_at(public, Some(token.clone()));
    let run_until = |hall: &mut Hall, router: &mut Router, is_done: &dyn Fn(&Hall) -> bool| {
        hall.run_until(|hall| {
            router.carry(server);
            is_done(hall)
        });
    };
    let is_playing = |hall: &Hall| *hall.status(0) == Status::Playing;
    run_until(&mut hall, &mut router, &is_playing);
    hall.visitors[0].0.press(Key::Q);
    run_until(&mut hall, &mut router, &|_| issued.elapsed() > Duration::from_secs(3));
    let (pawn, recording) = (hall.game.machine.actor("player"), router.sent.clone());

    router.back = loopback();
    run_until(&mut hall, &mut router, &|hall| {
        hall.game.machine.count("client", "back") == 1 && is_playing(hall)
    });
    assert_eq!(
        (hall.game.machine.actor("player"), hall.visitors[0].0.attribute("player", "Mana")),
        (pawn, 70.0)
    );
    assert_eq!(
        Vec::from_iter(hall.game.server.clients().map(|it| it.address)),
        [router.back.local_addr().ok()]
    );

    // The first visit's datagrams, sent again from elsewhere, get no connection.
    let (copycat, ticks) = (loopback(), hall.game.machine.world.ticks());
    let mut recording = recording.iter();
    hall.run_until(|hall| {
        router.carry(server);
        if let Some(datagram) = recording.next() {
            copycat.send_to(datagram, server).unwrap();
        }
        assert_eq!(hall.game.server.clients().count(), 1);
        hall.game.machine.world.ticks() > ticks + 60
    });

    // Once it has left, its token is like any other that has expired.
    hall.visitors.clear();
    run_until(&mut hall, &mut router, &|hall| hall.game.machine.world.players().count() == 0);
    hall.visit_at(public, Some(token));
    run_until(&mut hall, &mut router, &|hall| {
        hall.game.machine.complaints().contains("its token has expired")
    });
}

#[test]
fn a_status_query_needs_no_token_and_gets_no_more_bytes_than_it_sends() {
    let mut hall = Hall::open(Access::Tokens { key: PrivateKey::generate(), public: Vec::new() });
    let (address, names) = (hall.udp.address(), Vec::from_iter((0..300).map(|it| format!("bot{it}"))));
    for name in &names {
        hall.game.machine.world.add_named_player(name, PlayerKind::Bot).unwrap();
    }
    hall.game.run(2);
    let query = std::thread::spawn(move || ServerInfo::query(address, Duration::from_secs(30)).unwrap());
    hall.run_until(|_| query.is_finished());
    let ServerInfo { experience, clients, max_clients, players, packs, .. } = query.join().unwrap();
    assert_eq!((experience.as_deref(), clients, max_clients, players), (Some("main"), 0, 64, names));
    assert_eq!(packs, [("kit".to_owned(), "1.0.0".parse().unwrap())]);

    let (socket, mut answered) = (loopback(), 0);
    for length in (10..70).chain([500, 1200, 1400]) {
        let mut question = b"\xffplayset?1".to_vec();
        question.resize(length, 0);
        socket.send_to(&question, address).unwrap();
        hall.udp.receive(&mut hall.game.server);
        while let Ok(answer) = socket.recv(&mut [0; 2000]) {
            assert!(answer <= length, "{answer} bytes for {length}");
            answered += 1;
        }
    }
    assert!(answered > 20 && hall.game.server.clients().count() == 0);
}
