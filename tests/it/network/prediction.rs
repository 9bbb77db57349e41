//! What a client does ahead of its server.

use playset::{DeviceEvent, Key};

use super::rig::{ARENA, KIT, Match, bad, data_game, slow};

#[test]
fn a_cost_shows_at_once_and_never_twice() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    game.join("ann", bad).guests[0].press(Key::Q);
    for tick in 0..200 {
        let guest = &mut game.run(1).guests[0];
        assert_eq!(guest.attribute("player", "Mana"), 70.0, "tick {tick}");
        assert_eq!(guest.world.abilities().effects(guest.actor("player")).count(), 1, "tick {tick}");
    }
    assert_eq!(game.guests[0].count("ability", "activated"), 1);
    game.assert_converged();
}

#[test]
fn a_refused_prediction_leaves_nothing_behind() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    let before = game.join("ann", bad).guests[0].world.snapshot();
    let ann = game.machine.actor("ann");
    game.machine.world.edit(|cx| cx.add_tag(ann, "State.Stunned")).unwrap();
    game.guests[0].press(Key::Q);
    assert_eq!(game.run(1).guests[0].attribute("player", "Mana"), 70.0);

    game.run(40).machine.world.edit(|cx| cx.remove_tag(ann, "State.Stunned")).unwrap();
    game.guests[0].release(Key::Q);
    game.run(40).assert_converged();
    assert_eq!(game.guests[0].world.snapshot(), before);
    assert_eq!(game.guests[0].count("ability", "canceled"), 1);
    // The cooldown has gone too.
    game.guests[0].press(Key::Q);
    assert_eq!(
        [game.run(1).guests[0].attribute("player", "Mana"), game.run(30).machine.attribute("ann", "Mana")],
        [70.0; 2]
    );
}

#[test]
fn walking_and_dashing_start_at_once_and_need_no_correction() {
    let mut game = Match::new(&ARENA, "duel");
    game.join("ann", slow).join("bob", slow).guests[0].press(Key::D);
    let mut places = vec![0.0];
    for tick in 0..90 {
        match tick {
            20 => game.guests[0].press(Key::Space),
            50 => game.guests[0].release(Key::D),
            _ => {}
        }
        places.push(game.run(1).guests[0].position("player")[0]);
    }
    assert!(places[1] > 0.08 && places.is_sorted() && places[50] == places[90], "{places:?}");
    assert!((places[90] - (50.0 * 5.0 / 60.0 + 4.0)).abs() < 0.001);
    game.run(120).assert_converged();
    assert_eq!(game.guests.iter().map(|guest| guest.count("cue", "Cue.Dash")).collect::<Vec<_>>(), [1, 1]);
    assert!(game.machine.events.iter().all(|event| event["event"] != "cue"));
}

#[test]
fn a_pawn_that_the_server_moves_keeps_the_steps_taken_since() {
    let mut game = Match::new(&ARENA, "duel");
    game.join("ann", slow).guests[0].press(Key::D);
    game.run(30).machine.place("ann", [-10.0, 0.0]);
    game.run(20).guests[0].release(Key::D);
    let predicted = game.run(1).guests[0].position("player");
    assert!((game.run(30).machine.position("ann")[0] - predicted[0]).abs() < 0.001 && predicted[0] < -7.0);
}

#[test]
fn confirm_and_cancel_reach_the_server_which_finds_the_targets() {
    let mut game = Match::new(&ARENA, "duel");
    game.join("ann", bad).join("bob", bad).machine.place("bob", [6.0, 0.0]);
    game.guests[0].feed(DeviceEvent::Axis(Key::Pointer, [6.0, 0.0]));
    for key in [Key::E, Key::MouseRight, Key::E, Key::MouseLeft] {
        game.run(20).guests[0].press(key);
        game.run(3).guests[0].release(key);
    }
    game.run(50);
    assert_eq!([game.machine.count("target", "canceled"), game.machine.count("target", "confirmed")], [1, 1]);
    assert!(game.guests[1].world.abilities().has_tag(game.guests[1].actor("player"), "State.Burning".into()));
    game.run(600).assert_converged();
    assert_eq!(game.machine.attribute("bob", "Health"), 50.0);
}

#[test]
fn targets_that_come_before_their_task_are_kept_for_it() {
    use playset::sdk::prelude::*;

    /// It asks for its targets later on the server than on the client.
    struct Late;
    impl Ability for Late {
        async fn activate(&self, cx: &mut AbilityContext, _: Actor) -> Result<()> {
            for _ in 0..if cx.role().has_authority() { 30 } else { 0 } {
                cx.next_tick().await?;
            }
            cx.target().await?;
            cx.commit()
        }
    }
    impl Feature for Late {
        type Settings = ();
        fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
            registrar.ability("late", Late).map(|()| Late)
        }
    }
    let mode = r#"
        pawn = "Pawn"
        input_actions = { Cast = {}, Confirm = {} }
        input_contexts.keys.mappings = [{ action = "Cast", key = "Q" }, { action = "Confirm", key = "E" }]
        abilities.late = { cost = { Mana = 1 }, targeting = { radius = 5.0, confirm = "user" } }
        actions = [
            { type = "add_input_config", target = "Pawn", context = "keys" },
            { type = "add_abilities", target = "Pawn", attributes = { Mana = 5 }, abilities = [{ ability = "late", input = "Cast" }] },
        ]
    "#;
    let builder = playset_arena::install(playset::Host::builder()).experience("main", mode);
    let mut game = Match::new(&builder.feature::<Late>("late").build().unwrap(), "main");
    game.join("ann", slow).join("bob", slow).guests[0].press(Key::Q);
    game.run(2).guests[0].press(Key::E);
    game.run(15).machine.place("bob", [12.0, 0.0]);
    game.run(60).assert_converged();
    let confirmed = game.machine.events.iter().find(|event| event["what"] == "confirmed").unwrap();
    assert_eq!((&confirmed["targets"][0], game.machine.attribute("ann", "Mana")), (&"bob".into(), 4.0));
}

#[test]
fn a_predicted_cue_with_no_actor_is_not_taken_for_another_players() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    let blast = |world: &mut playset::World, x: f32| {
        world.edit(|cx| cx.cue(playset::sdk::Cue::new("Cue.Blast").at([x, 0.0, 0.0]))).unwrap();
    };
    blast(&mut game.join("ann", slow).guests[0].world, 1.0);
    blast(&mut game.run(1).machine.world, 9.0);
    blast(&mut game.run(6).machine.world, 1.1);
    let cues = game.run(30).guests[0].events.iter().filter(|event| event["event"] == "cue");
    assert_eq!(Vec::from_iter(cues.map(|cue| cue["at"][0].as_f64().unwrap())), [1.0, 9.0]);
}
