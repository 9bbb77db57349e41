//! Computed numbers, charges and causes between a server and its clients.

use playset::Key;
use playset::services::Content;

use super::rig::{ARENA, Match, bad, data_game, slow};

const KIT: &str = r#"
    name = "kit"
    version = "1.0.0"
    input_actions.Cast = {}
    input_contexts.keys.mappings = [{ action = "Cast", key = "Q" }]
    effects.glow = { duration = 5, cues = ["Cue.Glow"] }
    abilities.secret = { effects = ["glow"] }
    abilities.emote = { effects = ["glow"], cues = ["Cue.Wave"], client_activation = true }
    [abilities.bolt]
    cost = { Mana = { attribute = "Rank", table = [10, 20] } }
    cooldown = { value = 4, times = "Haste" }
    charges = { attribute = "Rank" }
    [[actions]]
    type = "add_input_config"
    target = "Pawn"
    context = "keys"
    [[actions]]
    type = "add_abilities"
    target = "Pawn"
    attributes = { Mana = 100, Rank = 2, Haste = 0.5 }
    abilities = [{ ability = "bolt", input = "Cast" }, { ability = "secret" }, { ability = "emote" }]
"#;

#[test]
fn computed_costs_and_charges_show_at_once_and_are_never_taken_back() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    game.join("ann", bad);
    for tick in 0..110 {
        match tick {
            0 | 4 | 8 => game.guests[0].press(Key::Q),
            2 | 6 => game.guests[0].release(Key::Q),
            _ => {}
        }
        let guest = &game.run(1).guests[0];
        let cooldown = guest.world.abilities().cooldown(guest.actor("player"), "bolt".into()).unwrap();
        let expected = if tick < 4 { (80.0, 1, 120) } else { (60.0, 0, 120) };
        assert_eq!(
            (guest.attribute("player", "Mana"), cooldown.charges, cooldown.total),
            expected,
            "tick {tick}"
        );
    }
    game.run(300).assert_converged();
}

#[test]
fn a_client_starts_by_name_only_what_allows_it_and_others_see_who_did() {
    let mut game = Match::new(&data_game(&[KIT]), "main");
    let ann = &mut game.join("ann", slow).join("bob", slow).guests[0];
    let pawn = ann.actor("player");
    ann.world.edit(|cx| cx.activate(pawn, "secret")).unwrap();
    ann.collect();
    assert_eq!(ann.events.last().unwrap()["reason"], "not_allowed");
    ann.world.edit(|cx| cx.activate(pawn, "emote")).unwrap();

    game.run(60).assert_converged();
    assert_eq!(game.machine.world.abilities().effects(game.machine.actor("ann")).count(), 1);
    let cues = game.guests[1].events.iter().filter(|event| event["event"] == "cue");
    assert_eq!(Vec::from_iter(cues.map(|cue| cue["instigator"].as_str())), [Some("ann"); 2]);
}

#[test]
fn a_client_plays_the_dungeon() {
    let mut game = Match::new(&ARENA, "dungeon");
    game.join("ann", slow).guests[0].press(Key::MouseLeft);
    let ann = &game.run(900).guests[0];
    assert!(
        matches!(&ann.slot("score")[..], [Content::Text(text)] if text.starts_with("Wave")),
        "{:?}",
        ann.slot("score")
    );
    assert!(ann.count("cue", "Cue.Hit") > 5 && ann.attribute("player", "Experience") > 0.0);
    assert_eq!((ann.complaints(), game.machine.complaints()), (String::new(), String::new()));
}
