//! Packets that no honest peer sends.

use playset::{Key, Role};
use playset_net::{Client, MAX_CLIENT_PACKET, PROTOCOL_VERSION, Status};
use proptest::prelude::*;

use super::rig::{ARENA, KIT, Machine, Match, data_game, slow};

fn encode(message: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap()
}

/// One frame of input, in which the first action has this value.
fn input(key: u64, value: f32) -> Vec<u8> {
    encode(&(1_u8, key, vec![(0_u8, vec![(0_u8, 2_u8, 2_u8, [value; 2])], Vec::<u8>::new())]))
}

#[test]
fn a_bad_client_is_dropped_with_the_reason_while_the_others_play_on() {
    for (packets, reason) in [
        (vec![vec![0xff; 9]], "it sent a malformed packet"),
        (vec![vec![]], "it sent a malformed packet"),
        (vec![vec![1; MAX_CLIENT_PACKET + 1]], "it sent a packet of 1101 bytes"),
        (vec![input(1, 0.0); 2000], "it flooded the server"),
        (vec![input(500, f32::NAN)], "it sent impossible input"),
        (vec![input(u64::MAX, 1.0)], "it sent impossible input"),
        (vec![encode(&(0_u8, PROTOCOL_VERSION, 0_u8, false))], "it sent a packet out of turn"),
        (
            vec![encode(&(0_u8, PROTOCOL_VERSION + 1, "a new field"))],
            "the server speaks protocol 3 and the client 4: upgrade the server",
        ),
    ] {
        let mut game = Match::new(&data_game(&[KIT]), "main");
        let peer = game.join("ann", slow).join("bob", slow).guests[1].link.peer();
        packets.iter().for_each(|packet| game.server.receive(peer, packet));
        game.guests[0].press(Key::Q);
        let complaints = game.run(30).machine.complaints();
        assert!(
            complaints.contains(&format!("client `bob` was dropped: {reason}")),
            "{reason}: {complaints}"
        );
        assert!(game.guests.pop().unwrap().end().contains(reason));
        game.machine.events.clear();
        game.assert_converged();
        assert_eq!(game.machine.attribute("ann", "Mana"), 70.0);
    }
}

#[test]
fn a_name_that_could_drive_a_terminal_is_refused() {
    let host = data_game(&[KIT]);
    assert!(
        Match::new(&host, "main")
            .knock(&host, "a\u{1b}[2J", slow)
            .end()
            .contains("a player's name is 1 to 32")
    );
}

#[test]
fn a_connection_that_never_says_hello_does_not_keep_its_seat() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    let peer = game.server.connect();
    for _ in 0..610 {
        game.server.receive(peer, &input(1, 0.0));
        game.run(1);
    }
    assert!(!game.server.is_connected(peer) && game.machine.complaints().contains("never said hello"));
}

#[test]
fn a_client_tells_the_user_to_upgrade_for_a_newer_server() {
    let mut client = Client::new(None);
    client.receive(&encode(&(0_u8, PROTOCOL_VERSION + 1, "a new field")));
    assert!(
        matches!(client.status(), Status::Ended(reasons) if reasons.to_string().contains("upgrade the client"))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    /// Random bytes rarely get past the first field, so these are real packets with a few bytes changed.
    #[test]
    fn damaged_packets_crash_neither_side(
        to_server: bool,
        from in 0..40_usize,
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..40),
    ) {
        let mut game = Match::new(&ARENA, "duel");
        let (mut machine, mut client) = (Machine::new(&ARENA, Role::Client), Client::new(None));
        let (peer, mut damage) = (game.server.connect(), damage.into_iter());
        for tick in 0..60 {
            let mut spoil = |mut bytes: Vec<u8>, is_due: bool| {
                if let Some((at, byte)) = (is_due && tick >= from).then(|| damage.next()).flatten() {
                    *at.get_mut(&mut bytes) = byte;
                }
                bytes
            };
            client.tick(&mut machine.world);
            [Key::D, Key::MouseLeft, Key::Space, Key::E].into_iter().skip(tick / 10 % 4).take(1).for_each(|key| machine.press(key));
            client.take_packets().into_iter().for_each(|packet| game.server.receive(peer, &spoil(packet.bytes, to_server)));
            game.run(1);
            game.server.take_packets(peer).into_iter().for_each(|packet| client.receive(&spoil(packet.bytes, !to_server)));
        }
        prop_assert!(game.machine.events.iter().all(|event| event["event"] != "error"), "{}", game.machine.complaints());
        prop_assert_eq!(game.machine.world.features().count(), 6);
    }
}
