//! What clients get to see.

use playset::sdk::prelude::*;
use playset::services::Content;
use playset::{Change, DeviceEvent, Host, Key};

use super::rig::{ARENA, EXTRA, KIT, Match, bad, data_game, slow};

#[test]
fn clients_converge_over_a_link_that_loses_and_reorders() {
    let mut game = Match::new(&ARENA, "elimination");
    game.join("ann", bad).join("bob", bad);
    let keys = [Key::W, Key::MouseLeft, Key::D, Key::Space, Key::S, Key::Q, Key::A, Key::MouseRight, Key::R];
    for step in 0..45 {
        for (index, guest) in game.guests.iter_mut().enumerate() {
            guest.press(keys[(step + index) % keys.len()]);
            guest.release(keys[(step + index + 6) % keys.len()]);
            guest.feed(DeviceEvent::Axis(Key::Pointer, [(step as f32).cos(), (step as f32).sin()]));
        }
        match step {
            15 => game.machine.world.disable("dash"),
            20 => game.machine.world.switch("control"),
            30 => game.machine.world.enable("meteor"),
            _ => {}
        }
        game.run(20);
    }
    for guest in &mut game.guests {
        keys.into_iter().for_each(|key| guest.release(key));
    }
    assert!(game.machine.count("weapon", "fired") > 50);
    game.change(Change::disable("bots")).run(420).assert_converged();
    assert!(
        game.guests
            .iter()
            .all(|guest| guest.world.is_active("control_point") && guest.world.is_active("meteor"))
    );
}

#[test]
fn a_late_joiner_sees_the_score_and_the_timer() {
    let mut game = Match::new(&ARENA, "elimination");
    game.change(Change::disable("bots")).join("ann", slow).join("bob", slow);
    let (ann, bob) = (game.machine.actor("ann"), game.machine.actor("bob"));
    game.machine.world.edit(|cx| cx.add_to_attribute(bob, "Health", -1e6, Some(ann))).unwrap();
    game.run(180).join("late", slow);

    // Ten and a half of the round's 240 seconds have passed.
    let bar = |label: &str, value| Content::Bar { label: label.into(), value, max: 25.0 };
    let expected = [bar("Red", 1.0), Content::Text("3:50".into()), bar("Blue", 0.0)];
    game.guests.iter().for_each(|guest| assert_eq!(guest.slot("score"), expected));
    assert!(game.guests[2].slot("status").contains(&Content::Bar {
        label: "Health".into(),
        value: 100.0,
        max: 100.0
    }));
    assert_eq!(
        game.guests[2].slot("weapon"),
        [Content::Bar { label: "Rifle (+120)".into(), value: 24.0, max: 24.0 }]
    );
    assert_eq!(
        game.guests
            .iter()
            .map(|guest| guest.events.iter().filter(|it| it["event"] == "kill").count())
            .sum::<usize>(),
        2
    );
}

#[test]
fn other_pawns_move_smoothly_despite_loss() {
    let mut game = Match::new(&ARENA, "duel");
    game.join("ann", slow).join("bob", bad).machine.place("ann", [-12.0, 0.0]);
    game.run(60).guests[0].press(Key::D);
    game.run(40);
    let places = Vec::from_iter((0..150).map(|_| game.run(1).guests[1].position("ann")[0]));
    let steps = Vec::from_iter(places.windows(2).map(|pair| (pair[1] - pair[0]) * 60.0 / 5.0));
    assert!(steps.iter().all(|&step| (0.0..2.1).contains(&step)), "{steps:?}");
    assert!(steps.iter().filter(|&&step| (step - 1.0).abs() < 0.05).count() > 140, "{steps:?}");
}

#[test]
fn a_world_at_rest_costs_only_its_heartbeat() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    game.join("ann", slow);
    let cost = |game: &mut Match| {
        let before = game.guests[0].link.bytes().1;
        game.run(60).guests[0].link.bytes().1 - before
    };
    let alone = cost(&mut game);
    game.machine.world.edit(|cx| (0..500).try_for_each(|_| cx.spawn("Pawn").map(drop))).unwrap();
    game.run(60).assert_converged();
    assert!(cost(&mut game) < alone + 200);
}

#[test]
fn a_client_that_vanishes_times_out_and_leaves_nothing() {
    let mut game = Match::new(&data_game(&[KIT, EXTRA]), "main");
    let before = game.join("ann", slow).machine.world.ledger();
    game.join("bob", slow).guests.pop();
    assert!(game.run(590).machine.world.find_actor("bob").is_some());
    assert!(game.run(40).machine.complaints().contains("client `bob` was dropped: it timed out"));
    assert_eq!(game.machine.world.ledger(), before);
    game.machine.events.clear();
    game.assert_converged();
}

#[test]
fn a_client_says_that_its_server_is_gone() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    let mut guest = game.join("ann", slow).guests.remove(0);
    (0..301).for_each(|_| guest.client.tick(&mut guest.machine.world));
    assert!(guest.end().contains("has not answered for 5 seconds"));
}

struct Echo;

impl Feature for Echo {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_message("ask", |_, cx, from, (number, _): (u32, Name)| {
            cx.send_to_clients(from, "answer", &(number + 1))
        })?;
        registrar.on_message("answer", |_, cx, _, number: u32| {
            cx.emit("heard", None, &serde_json::json!({ "number": number }))
        })?;
        Ok(Self)
    }
}

#[test]
fn messages_go_both_ways_in_order_and_make_no_names() {
    let host = Host::builder().experience("main", "pawn = 'Pawn'").feature::<Echo>("echo").build().unwrap();
    let mut game = Match::new(&host, "main");
    game.join("ann", bad).join("bob", bad);
    for number in 0..40_u32 {
        let world = &mut game.guests[0].world;
        let player = world.players().next().unwrap();
        world.edit(|cx| cx.send_to_server(player, "ask", &(number, "Pawn"))).unwrap();
        world.edit(|cx| cx.send_to_server(player, "ask", &(99_u32, "Made.Up.By.A.Client"))).unwrap();
        game.run(1);
    }
    game.run(120);
    let heard = |at: usize| {
        Vec::from_iter(game.guests[at].events.iter().filter_map(|event| event["number"].as_u64()))
    };
    assert_eq!((heard(0), heard(1)), (Vec::from_iter(1..=40), Vec::new()));
    assert_eq!(Name::find("Made.Up.By.A.Client"), None);
}

#[test]
fn a_player_keeps_its_name_on_other_clients_when_slots_are_reused() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    game.join("ann", slow);
    // Of the next two actors, the second gets the lower slot.
    let rocks = [(); 2].map(|()| game.machine.world.edit(|cx| cx.spawn("Rock")).unwrap());
    for rock in rocks {
        game.run(4).machine.world.edit(|cx| cx.despawn(rock)).unwrap();
    }
    game.join("bob", slow);
    assert!(game.machine.actor("bob") < game.machine.actor("bob.controller"));
    game.assert_converged();
}
