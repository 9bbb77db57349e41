//! Patches are part of what both sides agree on.

use playset::{Change, Host, Key};

use super::rig::{KIT, Machine, Match, bad, data_game, slow};

const CHEAP: &str = r#"
    name = "cheap"
    version = "1.0.0"
    dependencies.kit = "1"
    [[patches]]
    pack = "kit"
    set = { "abilities.bolt.cost.Mana" = 5, "abilities.bolt.cooldown" = 0 }
    append = { "input_contexts.keys.mappings" = [{ action = "Cast", key = "F" }] }
"#;

/// Ann taps a key. Gives her mana on the server once all is quiet.
fn cast(game: &mut Match, key: Key) -> f64 {
    game.guests[0].press(key);
    game.run(2).guests[0].release(key);
    game.run(150).assert_converged();
    game.machine.attribute("ann", "Mana")
}

fn patchers(machine: &Machine) -> Vec<String> {
    machine.world.features().flat_map(|feature| feature.patchers()).map(|name| name.to_string()).collect()
}

#[test]
fn a_patch_comes_and_goes_in_mid_match_and_a_late_client_gets_it() {
    let mut game = Match::new(&data_game(&[KIT, CHEAP]), "main");
    assert_eq!(cast(game.join("ann", bad), Key::F), 100.0);
    assert_eq!(cast(game.change(Change::enable("cheap")), Key::F), 95.0);
    assert_eq!(patchers(&game.join("bob", slow).guests[1]), ["cheap"]);
    assert_eq!(cast(game.change(Change::disable("cheap")), Key::F), 95.0);
    assert_eq!(cast(&mut game, Key::Q), 65.0);
}

#[test]
fn a_client_with_another_patch_is_refused() {
    let mut game = Match::new(&data_game(&[KIT, CHEAP]), "main");
    game.change(Change::enable("cheap"));
    let end = game.knock(&data_game(&[KIT, &CHEAP.replace("= 5", "= 0")]), "ann", slow).end();
    assert!(end.contains("`cheap` 1.0.0 differs"), "{end}");
}

#[test]
fn the_patches_of_a_server_only_pack_and_of_the_mode_reach_a_client_that_has_neither() {
    let secret = CHEAP.replace("dependencies", "side = 'server'\nsettings.cost = 5\ndependencies");
    let secret = secret.replace("Mana\" = 5", "Mana\" = '$settings.cost'");
    let mode = "pawn = 'Pawn'\nfeatures.cheap.settings.cost = 7\n\
                patches = [{ pack = 'kit', multiply.'abilities.bolt.cost.Mana' = 2 }]";
    let host = Host::builder().manifest(KIT).manifest(secret).experience("private", mode).build().unwrap();
    let mut game = Match::new(&host, "private");
    let guest = game.knock(&data_game(&[KIT]), "ann", slow);
    let cost = &guest.world.abilities().definitions().ability("bolt".into()).unwrap().cost;
    assert_eq!(cost[..], [("Mana".into(), 14.0)]);
    assert_eq!(cast(&mut game, Key::F), 86.0);
}
