use std::fs;

use bevy_input::keyboard::KeyCode;
use playset::services::Scene;
use playset::{Change, Host, Loading, Progress};
use playset_bevy::TransformScene;
use playset_bevy::hot_reload::HotReloadPlugin;

use crate::game::{self, Game};

#[test]
#[ignore = "needs the wasm32 target"]
fn a_pack_that_may_not_be_native_moves_a_transform_from_the_sandbox() {
    let sample =
        Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).build().unwrap().catalog();
    let built =
        HotReloadPlugin::default().sandbox_compiler()(sample.versions("dash".into()), &Progress::default());
    let folder = game::folder();
    fs::copy(&built.unwrap()[0], folder.path().join("features/dash/dash.wasm")).unwrap();

    let host = Host::builder().native_packs(["movement"]).service::<dyn Scene, _>(TransformScene::flat(10.0));
    let mut game = Game::in_folder(folder, host, Loading::Blocking, |_| {});
    game.change(Change::switch("hero"));
    let world = game.world();
    assert_eq!(
        Vec::from_iter(world.features().map(|it| world.host().runs_sandboxed(&it.pack))),
        [false, true]
    );

    let pawn = game.pawn();
    game.tap(KeyCode::Space);
    game.run(20);
    game.assert_at(pawn, [40.0, 0.0, 0.0]);
    assert_eq!(game.faults(), [""; 0]);
}
