//! The asset source `pack://`.
//!
//! `pack://props/crate.glb` is the file `assets/crate.glb` of the active pack `props`, and `pack://@game/…` a
//! file in the game folder's `assets/`. Each [`Asset`] in a registered component or in one of the game's
//! kinds of action is loaded before its change commits, and is held until that action goes. A file that Bevy
//! cannot load refuses the change.

mod source;

use std::sync::Arc;

use bevy::asset::io::AssetSourceBuilder;
use bevy::asset::{AssetApp, AssetPath, AssetServer, handle_internal_asset_events};
use bevy::tasks::block_on;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use playset::services::Asset;
use playset::{AssetLoader, EventKind};
use source::{Files, PackReader};

use crate::PlaysetWorld;

const SOURCE: &str = "pack";

/// Adds the source. Bevy takes sources only before its `AssetPlugin`, so add this before `DefaultPlugins`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PackAssetsPlugin;

impl Plugin for PackAssetsPlugin {
    fn build(&self, app: &mut App) {
        let files = Arc::new(Files::default());
        app.insert_resource(PackSource(Arc::clone(&files)))
            .register_asset_source(
                SOURCE,
                AssetSourceBuilder::new(move || Box::new(PackReader(Arc::clone(&files)))),
            )
            .add_systems(PreStartup, |ecs: &mut World| {
                ecs.try_resource_scope(|ecs, mut world: Mut<PlaysetWorld>| attach(world.get(), ecs));
            });
    }
}

/// What to give to Bevy's `AssetServer::load`. Any character of a file's name stays part of the name.
pub fn asset_path(asset: &Asset) -> AssetPath<'static> {
    match asset.pack() {
        Some(pack) => AssetPath::from_path_buf(format!("{pack}/{}", asset.path()).into()).with_source(SOURCE),
        None => AssetPath::from_path_buf(asset.path().into()),
    }
}

#[derive(Resource)]
pub(crate) struct PackSource(Arc<Files>);

fn parts(ecs: &World) -> Option<(Arc<Files>, AssetServer)> {
    Some((Arc::clone(&ecs.get_resource::<PackSource>()?.0), ecs.get_resource::<AssetServer>()?.clone()))
}

/// Makes this world's changes wait for their assets.
pub(crate) fn attach(world: &mut playset::World, ecs: &World) {
    let Some((files, server)) = parts(ecs) else { return };
    files.commit(world.pack_files());
    world.set_asset_loader(AssetLoader::new(move |asset, incoming| {
        // Loading it again would open its file, and so hide that this has been saved.
        let in_use = server.get_handle_untyped(asset_path(asset));
        if let Some(handle) = in_use.filter(|handle| !server.load_state(handle).is_failed()) {
            return Ok(handle);
        }
        // This runs the loader on this thread, so it needs no frame of the app's to finish.
        files.with_incoming(incoming, || {
            let loaded = block_on(server.load_builder().load_untyped_async(asset_path(asset)));
            loaded.map_err(|error| error.to_string().trim_end().to_owned())
        })
    }));
}

/// After a change of mode, reads from its packs, and puts what was loaded for it into `Assets`.
pub(crate) fn follow(world: &playset::World, ecs: &mut World, events: &[playset::Event]) {
    let is_change =
        |event: &playset::Event| matches!(event.kind, EventKind::Committed(_) | EventKind::Feature { .. });
    if !events.iter().any(is_change) {
        return;
    }
    let Some((files, server)) = parts(ecs) else { return };
    files.commit(world.pack_files());
    handle_internal_asset_events(ecs);
    reload_changed(&files, &server);
}

#[cfg(feature = "hot_reload")]
pub(crate) fn reload_saved(
    source: If<Res<PackSource>>,
    server: If<Res<AssetServer>>,
    time: Res<bevy_time::Time<bevy_time::Real>>,
    mut due: Local<f64>,
) {
    if time.elapsed_secs_f64() >= *due {
        *due = time.elapsed_secs_f64() + 0.5;
        reload_changed(&source.0.0, &server);
    }
}

fn reload_changed(files: &Files, server: &AssetServer) {
    let is_loaded = |asset: &Asset| server.get_path_id(asset_path(asset)).is_some();
    for asset in files.take_changed(is_loaded) {
        server.reload(asset_path(&asset));
    }
}
