use std::fs;

use bevy::audio::AudioLoader;
use bevy::gltf::GltfPlugin;
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats, ImageLoader};
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;
use playset::sdk::Cue;
use playset::services::Scene;
use playset::{Change, Host, Loading};
use playset_bevy::appearance::{Appearance, AppearancePlugin, HostAppearances};
use playset_bevy::assets::PackAssetsPlugin;
use playset_bevy::{PlaysetAccess, TransformScene};

use crate::game::Game;

/// What loads and spawns models, images and sounds, without a window, a GPU or a sound card.
pub fn add_asset_plugins(app: &mut App) {
    app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::NONE))
        .add_plugins((TaskPoolPlugin::default(), PackAssetsPlugin::default(), AssetPlugin::default()))
        .add_plugins((WorldSerializationPlugin, MeshPlugin, ImagePlugin::default(), GltfPlugin::default()))
        .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE))
        .init_asset::<StandardMaterial>()
        .init_asset::<AudioSource>()
        .init_asset_loader::<AudioLoader>()
        .add_plugins(AppearancePlugin::default());
}

fn game(loading: Loading, more: impl FnOnce(&mut App)) -> Game {
    let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up()).appearances();
    let mut game = Game::with_plugins(host, loading, |app| {
        add_asset_plugins(app);
        more(app);
    });
    game.change(Change::switch("hero"));
    game
}

/// How many models, meshes, images and sounds there are.
fn assets(game: &mut Game) -> [usize; 4] {
    fn len<A: Asset>(game: &mut Game) -> usize {
        game.ecs().resource::<Assets<A>>().len()
    }
    [len::<WorldAsset>(game), len::<Mesh>(game), len::<Image>(game), len::<AudioSource>(game)]
}

fn impact(game: &mut Game) {
    game.ecs().edit_playset(|cx| cx.cue(Cue::new("Cue.Impact").at([1.0, 2.0, 0.0]))).unwrap();
}

#[test]
fn a_data_pack_brings_a_model_an_image_and_a_sound_and_leaves_nothing() {
    for loading in [Loading::Background, Loading::Blocking] {
        let mut game = game(loading, |_| {});
        let (before, entities) = (assets(&mut game), game.count::<Transform>());
        game.change(Change::enable("hats"));
        assert_eq!(assets(&mut game), before.map(|count| count + 1), "they are there at the commit");

        let model = game.get::<Appearance>(game.pawn()).model.clone();
        assert_eq!(model.unwrap().as_str(), "pack://hats/hat.glb");
        assert_eq!(game.count::<Mesh3d>(), 1);
        impact(&mut game);
        assert_eq!((game.count::<Mesh3d>(), game.count::<AudioPlayer>()), (2, 1));
        game.run(20);
        assert_eq!((game.count::<Mesh3d>(), game.count::<AudioPlayer>()), (1, 0));

        impact(&mut game);
        game.change(Change::disable("hats"));
        assert_eq!((game.count::<Transform>(), game.count::<AudioPlayer>()), (entities, 0));
        game.until(|game| assets(game) == before);
    }
}

#[test]
fn a_file_that_bevy_cannot_load_refuses_the_change_until_it_is_mended() {
    let mut game = game(Loading::Blocking, |_| {});
    let (before, file) = (assets(&mut game), game.path("features/hats/assets/spark.png"));
    let good = fs::read(&file).unwrap();
    fs::write(&file, "no picture").unwrap();
    game.playset().enable("hats");
    game.frame(1);
    let faults = game.faults().concat();
    assert!(
        faults.contains("`spark.png` cannot be loaded") && faults.contains("feature.toml:14"),
        "{faults}"
    );
    assert!(!game.playset().is_active("hats"));
    game.until(|game| assets(game) == before);

    fs::write(&file, good).unwrap();
    game.change(Change::enable("hats"));
    assert_eq!(assets(&mut game), before.map(|count| count + 1));
}

#[test]
fn the_game_loads_any_file_of_an_active_pack_and_none_outside_it() {
    let mut game = game(Loading::Blocking, |_| {});
    let server = game.ecs().resource::<AssetServer>().clone();
    let icon = server.load::<Image>("pack://dash/dash.png");
    let others = ["pack://hats/spark.png", "pack://dash/../hats/spark.png"];
    let others = others.map(|path| server.load::<Image>(path));
    game.until(|_| {
        server.is_loaded(&icon) && others.iter().all(|other| server.load_state(other).is_failed())
    });
}

#[cfg(feature = "hot_reload")]
#[test]
fn a_saved_asset_is_reloaded() {
    let hot_reload = playset_bevy::hot_reload::HotReloadPlugin::default();
    let mut game = game(Loading::Background, |app| _ = app.add_plugins(hot_reload));
    game.change(Change::enable("hats"));
    let spark = game.ecs().resource::<AssetServer>().load::<Image>("pack://hats/spark.png");
    let pixels = |game: &mut Game| game.ecs().resource::<Assets<Image>>().get(&spark).unwrap().data.clone();
    let old = pixels(&mut game);
    fs::copy(game.path("features/dash/assets/dash.png"), game.path("features/hats/assets/spark.png"))
        .unwrap();
    game.until(|game| pixels(game) != old);
}

#[test]
fn reloading_a_pack_reloads_its_saved_assets() {
    let mut game = game(Loading::Blocking, |_| {});
    game.change(Change::enable("hats"));
    let spark = game.ecs().resource::<AssetServer>().load::<Image>("pack://hats/spark.png");
    let width = |game: &mut Game| game.ecs().resource::<Assets<Image>>().get(&spark).unwrap().width();
    assert_eq!(width(&mut game), 48);
    fs::copy(game.path("features/dash/assets/dash.png"), game.path("features/hats/assets/spark.png"))
        .unwrap();
    game.change(Change::reload("hats"));
    game.until(|game| width(game) == 64);
}
