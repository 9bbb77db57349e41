//! A client's keys and options.

use playset::input::ProfileEdit;
use playset::{Change, Follower, Key, Name, Value};

use super::rig::{KIT, Match, bad, data_game};

const SIGHT: &str =
    "name = 'sight'\nversion = '1.0.0'\nplayer_options.zoom = { default = 1, min = 1, max = 4 }";

fn edit(game: &mut Match, edit: ProfileEdit) {
    let world = &mut game.guests[0].world;
    let player = world.players().next().unwrap();
    Follower::new(world).edit_profile(world, player, &edit).unwrap();
    game.run(60);
}

/// What pack code on the server reads for each player.
fn zooms(game: &mut Match) -> Vec<f64> {
    let players = Vec::from_iter(game.machine.world.players());
    game.machine
        .world
        .edit(|cx| players.iter().map(|&player| cx.player_option(player, "zoom").unwrap()).collect())
}

#[test]
fn a_clients_keys_hold_and_the_server_reads_its_options_within_their_range() {
    let mut game = Match::new(&data_game(&[KIT, SIGHT]), "main");
    game.change(Change::enable("sight")).join("ann", bad).join("bob", bad);
    let own = game.guests[0].world.players().next().unwrap();
    let cast = game.guests[0].world.input(own).unwrap().controls()[0].id;
    edit(&mut game, ProfileEdit::rebind(cast, Key::Q, Key::J));
    edit(&mut game, ProfileEdit::Option("zoom".into(), Value::from(3)));
    game.guests[0].press(Key::J);
    assert_eq!(game.run(60).machine.attribute("ann", "Mana"), 70.0);
    assert_eq!(zooms(&mut game), [3.0, 1.0]);
    assert_eq!(zooms(game.change(Change::disable("sight")).change(Change::enable("sight"))), [3.0, 1.0]);

    let ann = game.machine.world.players().next().unwrap();
    for (payload, zoom) in
        [("{\"zoom\":2,\"x\":1}", 2.0), ("[", 2.0), ("{\"zoom\":99}", 1.0), ("{\"zoom\":\"4\"}", 1.0)]
    {
        game.machine.world.replica().deliver(Name::new("playset.player_options"), Some(ann), payload.into());
        assert_eq!(zooms(&mut game)[0], zoom, "{payload}");
    }
}
