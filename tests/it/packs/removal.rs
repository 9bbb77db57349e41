//! Each pack leaves nothing behind, whatever it was in the middle of.

use playset::{Change, Key, WorldConfig};

use super::game::{Game, YARD};

/// Opens every menu, and starts every ability that the world has.
fn stir(game: &mut Game) {
    game.tap(Key::Q).tick(30).tap(Key::MouseLeft).tap(Key::Space).tap(Key::MouseRight).tick(22);
    game.tap(Key::E).tap(Key::Z).tap(Key::MouseLeft);
}

#[test]
fn disabling_any_pack_leaves_no_trace() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../features")).unwrap();
    for pack in folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
        let mut game = Game::new("");
        let trace = |game: &mut Game| {
            let mut snapshot = game.world.snapshot();
            snapshot.actors.values_mut().for_each(|actor| actor.position = None);
            (snapshot, game.world.ledger(), game.yard().widgets.clone())
        };
        let before = trace(&mut game);
        stir(game.apply(Change::enable(&pack)));
        if !game.world.is_active(&pack) || game.world.experience().unwrap().name != "mode" {
            assert_eq!(pack, "front_end", "only a menu may change the mode");
            game.load("").apply(Change::enable(&pack)).tap(Key::Down);
        }
        assert_ne!(trace(&mut game), before, "{pack}");
        assert_eq!(trace(game.apply(Change::disable(&pack))), before, "{pack}");
        assert_eq!(trace(game.tick(400)), before, "{pack}");
    }
}

#[test]
fn each_feature_of_a_running_mode_can_go_and_come_back() {
    for mode in ["explore", "elimination", "control"] {
        let mut game = Game::on(&YARD, WorldConfig::default());
        let features = game.apply(Change::switch(mode)).world.snapshot().features;
        for feature in features.iter().map(|feature| feature.name.to_string()) {
            stir(game.apply(Change::switch(mode)));
            game.apply(Change::Disable { feature: feature.clone(), cascade: true }).tick(2);
            let left =
                game.world.ledger().into_iter().find(|entry| entry.source.is_some_and(|it| it == &*feature));
            assert_eq!(left, None, "{feature} in {mode}");
            game.apply(Change::enable(&feature)).tick(2);
        }
    }
}

#[test]
fn dash_is_in_every_playable_mode_and_nothing_requires_it() {
    for mode in ["explore", "elimination", "control"] {
        let mut game = Game::empty();
        assert!(game.apply(Change::switch(mode)).world.is_active("dash"));
        assert!(!game.apply(Change::disable("dash")).tick(30).world.is_active("dash"));
    }
}
