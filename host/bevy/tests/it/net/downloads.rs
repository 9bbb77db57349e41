//! A client that lacks the server's packs.

use std::fs;

use playset::services::Scene;
use playset::{Change, Host, Loading};
use playset_bevy::net::*;
use playset_bevy::*;
use playset_packaging::{Downloads, Sharing};

use super::rig::until;
use crate::game::Game;

#[test]
fn a_client_downloads_what_it_lacks_as_it_joins_and_in_mid_match() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for name in ["hats", "capes"] {
        let folder = folders[0].path().join("features").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("feature.toml"), format!("name = '{name}'\nversion = '1.0.0'")).unwrap();
    }
    let mut games = folders.map(|folder| {
        let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up());
        let host = host.experience("party", "features = ['hats']");
        Game::in_folder(folder, host, Loading::Blocking, |app| _ = app.add_plugins(NetPlugin::default()))
    });
    let has = |game: &mut Game, name: &str| game.ecs().resource::<Playset>().is_active(name);

    games[0].queue(Connect::dedicated(Listen::new("127.0.0.1:0").unwrap().share(Sharing::new()), "party"));
    until(&mut games, |games| games[0].is_in_match());
    let join = Connect::join(&games[0].address()).download(Downloads::new()).name("ann");
    games[1].queue(join);
    until(&mut games, |games| games[1].is_in_match());
    assert!(has(&mut games[1], "hats") && !has(&mut games[1], "capes"));

    games[0].ecs().resource_mut::<Playset>().request(Change::enable("capes"));
    until(&mut games, |games| has(&mut games[1], "capes"));
    assert_eq!(games[0].players(), ["ann"]);
}

#[test]
#[cfg(all(feature = "hot_reload", feature = "sandbox"))]
#[ignore = "needs the wasm32 target"]
fn a_client_with_an_empty_folder_walks_by_a_sandboxed_pack_that_it_downloads() {
    let compiler = hot_reload::HotReloadPlugin::default().sandbox_compiler();
    let sample = Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).build().unwrap();
    let built = compiler(sample.catalog().versions("movement".into()), &playset::Progress::default());
    let folders = [crate::game::folder(), tempfile::tempdir().unwrap()];
    fs::copy(&built.unwrap()[0], folders[0].path().join("features/movement/movement.wasm")).unwrap();
    let mut games = folders.map(|folder| {
        let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up());
        let host = host.experience("walk", "pawn = 'Pawn.Hero'\nfeatures = ['movement']");
        Game::in_folder(folder, host, Loading::Blocking, |app| _ = app.add_plugins(NetPlugin::default()))
    });

    games[0].queue(Connect::dedicated(Listen::new("127.0.0.1:0").unwrap().share(Sharing::new()), "walk"));
    until(&mut games, |games| games[0].is_in_match());
    games[1].queue(Connect::join(&games[0].address()).download(Downloads::new()).name("ann"));
    until(&mut games, |games| games[1].is_in_match());
    let world = games[1].world();
    assert_eq!(Vec::from_iter(world.features().map(|it| world.host().runs_sandboxed(&it.pack))), [true]);

    games[1].key(bevy_input::keyboard::KeyCode::KeyD, true);
    until(&mut games, |games| games.iter_mut().all(|game| game.place_of("ann").x > 1.0));
    assert_eq!(games[1].complaints(), [""; 0]);
}
