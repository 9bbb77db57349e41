//! A server that loads a save.

use playset::{Change, Key, Save};

use super::rig::{EXTRA, KIT, Match, bad, data_game, slow};

fn cast(game: &mut Match, guest: usize) {
    game.guests[guest].press(Key::Q);
    game.run(20).guests[guest].release(Key::Q);
    game.run(150);
}

fn mana(game: &Match, guest: usize) -> f64 {
    game.guests[guest].attribute("player", "Mana")
}

#[test]
fn clients_follow_a_load_and_play_on_with_their_pawns() {
    let mut game = Match::new(&data_game(&[KIT, EXTRA]), "main");
    cast(game.join("ann", bad).join("bob", slow).change(Change::enable("extra")), 0);
    let (save, ann) = (game.machine.world.save().unwrap(), game.machine.actor("ann"));
    cast(game.change(Change::disable("extra")).join("cy", slow), 0);
    cast(&mut game, 2);
    game.machine.world.edit(|cx| cx.spawn("Prop")).unwrap();

    game.run(30).change(Change::load(save)).assert_converged();
    assert_eq!(
        ([0, 1, 2].map(|guest| mana(&game, guest)), game.machine.actor("ann")),
        ([70.0, 100.0, 100.0], ann)
    );
    assert_eq!(game.guests[0].features(), ["extra", "kit"]);
    (0..3).for_each(|guest| cast(&mut game, guest));
    game.assert_converged();
    assert_eq!([0, 1, 2].map(|guest| mana(&game, guest)), [40.0, 70.0, 70.0]);
}

#[test]
fn a_player_who_returns_to_a_restarted_server_gets_the_same_pawn() {
    let mut old = Match::new(&data_game(&[KIT]), "main");
    cast(old.join("ann", slow), 0);
    let bytes = old.run(9000).machine.world.save().unwrap().to_bytes().unwrap();

    // Bob's clock has to leap ahead.
    let mut new = Match::new(&data_game(&[KIT]), "main");
    new.join("bob", slow).change(Change::load(Save::from_bytes(&bytes).unwrap()));
    let ann = old.machine.actor("ann");
    assert!(new.machine.world.is_away(new.machine.world.player_of(ann).unwrap()));
    new.run(7200).join("ann", bad).assert_converged();
    cast(&mut new, 0);
    assert_eq!((new.machine.actor("ann"), mana(&new, 1), mana(&new, 0)), (ann, 70.0, 70.0));
}
