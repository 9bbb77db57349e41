//! A server and a client that play in memory, with some of their packets damaged. No socket is opened.
//!
//! Each line of the input is the number of a packet, a place in it, how many bytes go, and the bytes that come.
//! The whole input is also offered as a datagram.
#![no_main]

#[allow(dead_code)]
#[path = "../../../host/net/src/udp/screen.rs"]
mod screen;

use playset::{Change, DeviceEvent, Host, Key, Loading, Role, WorldConfig};
use playset_net::{Client, Packet, Server, ServerConfig};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if screen::screen(input, 0).is_ok() {
        renet::RenetClient::new(renet::ConnectionConfig::default()).process_packet(input);
    }

    let mut sent = 0;
    let mut damage = |Packet { mut bytes, .. }: Packet| {
        for line in input.split(|&byte| byte == b'\n').take(8) {
            let &[number, place, length, ref new @ ..] = line else { continue };
            if number % 64 == sent {
                let start = usize::from(place).min(bytes.len());
                bytes.splice(start..bytes.len().min(start + usize::from(length)), new.iter().copied());
            }
        }
        sent = sent.saturating_add(1);
        bytes
    };
    let host = playset_arena::install(Host::builder())
        .manifest(include_str!("../seeds/files/kit.toml"))
        .experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['kit']");
    let (host, config) = (host.build().unwrap(), WorldConfig::default().loading(Loading::Blocking));
    let mut here = host.world(config.clone().role(Role::DedicatedServer));
    let mut there = host.world(config.role(Role::Client));
    here.apply(Change::switch("main")).unwrap();
    let (mut server, mut client) =
        (Server::new(&mut here, ServerConfig::default()).unwrap(), Client::new(Some("ann")));
    let peer = server.connect();
    for tick in 0..24 {
        let player = there.players().next();
        if let Some(player) = player {
            there.feed(
                player,
                [Key::W, Key::Space, Key::Enter].into_iter().take(tick / 4).map(DeviceEvent::Press),
            );
        }
        if tick == 19 {
            here.disable("kit");
        }
        client.tick(&mut there);
        client.take_packets().into_iter().for_each(|packet| server.receive(peer, &damage(packet)));
        server.tick(&mut here);
        server.take_packets(peer).into_iter().for_each(|packet| client.receive(&damage(packet)));
    }
    there.drain_json();
    // The rules let a client that cannot follow a change hold it up. Nothing else may be the server's error.
    for error in here.drain_json().iter().filter(|event| event["event"] == "error") {
        assert!(error["message"].to_string().contains("cannot follow"), "{error}");
    }
    assert!(
        !input.is_empty() || here.find_actor("ann").and(there.find_actor("player")).is_some(),
        "undamaged packets make a match"
    );
});
