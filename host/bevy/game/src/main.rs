//! A 3D multiplayer game whose rules are packs. F1 shows the inspector and F2 the controls, and what you save is reloaded.

use std::process::ExitCode;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::asset::io::file::FileAssetReader;
use bevy::prelude::*;
use bevy::{core_pipeline::tonemapping::Tonemapping, log::LogPlugin};
use playset_bevy::appearance::{AppearancePlugin, HostAppearances, StandInPlugin};
use playset_bevy::assets::PackAssetsPlugin;
use playset_bevy::hot_reload::HotReloadPlugin;
use playset_bevy::hud::HostHud;
use playset_bevy::net::{Connect, Connection, Listen, NetPlugin};
use playset_bevy::physics::avian3d::prelude::{Collider, PhysicsPlugins, RigidBody};
use playset_bevy::physics::{Character, CharacterPlugin, Eye, PhysicsScene};
use playset_bevy::playset::{DeviceEvent, Host, Key, services};
use playset_bevy::ui::{ControlsPlugin, HudPlugin, InspectorPlugin};
use playset_bevy::{Actor, AutosavePlugin, LocalPlayer, Marker, Playset, PlaysetPlugin, PlaysetSystems};
use playset_packaging::{Downloads, Sharing};

const MODE: &str = "yard";
/// The middle and the size of each block of the level: the floor, four walls, and things to jump on.
const BLOCKS: [([f32; 3], [f32; 3]); 8] = [
    ([0.0, -0.5, 0.0], [28.0, 1.0, 20.0]),
    ([0.0, 1.5, -10.0], [28.0, 3.0, 0.5]),
    ([0.0, 1.5, 10.0], [28.0, 3.0, 0.5]),
    ([-14.0, 1.5, 0.0], [0.5, 3.0, 20.0]),
    ([14.0, 1.5, 0.0], [0.5, 3.0, 20.0]),
    ([0.0, 0.4, -5.0], [3.0, 0.8, 3.0]),
    ([-3.0, 0.8, -5.0], [3.0, 1.6, 3.0]),
    ([3.0, 1.0, 4.0], [2.0, 2.0, 2.0]),
];

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let host = Host::builder().service::<dyn services::Scene, _>(PhysicsScene::default()).hud().appearances();
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    // With `insecure`, anybody who can reach the address can join. `Listen::key` asks for tokens.
    let listen = |address| Listen::new(address).map(|listen| listen.insecure().share(Sharing::new()));
    let connect = match arguments[..] {
        [] | ["--save", _] => None,
        ["--host", address] => Some(Connect::listen(listen(address)?, MODE)),
        ["--serve", address] => Some(Connect::dedicated(listen(address)?, MODE)),
        ["--join", address, name] => Some(Connect::join(address).name(name).download(Downloads::new())),
        // Playset's command line, which then knows this game: `check`, `describe`, `new feature`, `dist`.
        _ => return Ok(playset_cli::main(host.state(World::default))),
    };
    let hot_reload = HotReloadPlugin::default().first_experience(MODE);
    let host = host.root(FileAssetReader::get_base_path()).compiler(hot_reload.compiler()).build()?;

    let mut app = App::new();
    app.add_plugins(PlaysetPlugin::new(host));
    if let ["--serve", _] = arguments[..] {
        let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(4));
        app.add_plugins((MinimalPlugins.set(runner), LogPlugin::default(), TransformPlugin));
    } else {
        app.add_plugins((PackAssetsPlugin::default(), DefaultPlugins))
            .add_plugins((AppearancePlugin::default(), StandInPlugin::default()))
            .add_plugins((HudPlugin::default(), InspectorPlugin::default(), ControlsPlugin::default()))
            .add_systems(Startup, set_stage.after(build_level))
            .add_systems(PreUpdate, aim.in_set(PlaysetSystems::ReadInput))
            .add_systems(Update, follow);
    }
    app.add_plugins((
        PhysicsPlugins::default(),
        CharacterPlugin::default(),
        NetPlugin::default(),
        hot_reload,
    ))
    .add_systems(Startup, build_level)
    .add_systems(Update, quit_with_the_match)
    .add_observer(give_body);
    let autosave = |file| AutosavePlugin::new(file, Duration::from_secs(30)).resume_or(MODE);
    match (connect, &arguments[..]) {
        (Some(connect), _) => app.world_mut().commands().queue(connect),
        (_, [_, file]) => _ = app.add_plugins(autosave(file)),
        _ => app.world_mut().resource_mut::<Playset>().switch(MODE),
    }
    Ok(if app.run().is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn quit_with_the_match(connection: Res<Connection>, mut exit: MessageWriter<AppExit>) {
    if let Connection::Ended(_) = *connection {
        exit.write(AppExit::error());
    }
}

#[derive(Component)]
struct Block(Cuboid);

fn build_level(mut commands: Commands) {
    for (middle, size) in BLOCKS {
        let (shape, place) = (Cuboid::from_size(size.into()), Transform::from_translation(middle.into()));
        commands.spawn((Block(shape), Collider::from(shape), RigidBody::Static, place));
    }
    for x in [-11.0, 11.0] {
        commands.spawn((Marker("spawn".into()), Transform::from_xyz(x, 0.0, 0.0)));
    }
}

fn give_body(added: On<Add, Actor>, actors: Query<&Actor>, mut commands: Commands) {
    if actors.get(added.entity).is_ok_and(|actor| actor.is_a("Pawn") || actor.is_a("Dummy")) {
        commands.entity(added.entity).insert(Character::default());
    }
}

fn set_stage(blocks: Query<(Entity, &Block)>, assets: Res<AssetServer>, mut commands: Commands) {
    for (entity, Block(shape)) in blocks {
        let color =
            if shape.size().length() > 9.0 { Color::srgb(0.3, 0.4, 0.4) } else { Color::srgb(0.6, 0.4, 0.2) };
        let material = MeshMaterial3d(assets.add(StandardMaterial::from(color)));
        commands.entity(entity).insert((Mesh3d(assets.add(Mesh::from(*shape))), material));
    }
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(2.0, 5.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let sky = AmbientLight { brightness: 500.0, ..default() };
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, sky));
    commands.spawn(LocalPlayer::default());
}

fn follow(
    playset: Res<Playset>,
    player: Single<Entity, With<LocalPlayer>>,
    pawns: Query<&Transform, Without<Camera3d>>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
) {
    let pawn = playset.pawn(*player).and_then(|pawn| pawns.get(pawn).ok());
    let at = pawn.map_or(Vec3::ZERO, |pawn| pawn.translation);
    **camera = Transform::from_translation(at + Vec3::new(0.0, 14.0, 9.0)).looking_at(at, Vec3::Y);
}

/// Tells the packs where the cursor is, in metres from the pawn's eye.
fn aim(
    playset: Res<Playset>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut player: Single<(Entity, &mut LocalPlayer)>,
    pawns: Query<(&Transform, &Eye)>,
) {
    let ray = window.cursor_position().and_then(|at| camera.0.viewport_to_world(camera.1, at).ok());
    let eye =
        playset.pawn(player.0).and_then(|pawn| pawns.get(pawn).ok()).map(|(body, eye)| *body * eye.offset);
    if let Some((ray, eye)) = ray.zip(eye)
        && let Some(point) = ray.plane_intersection_point(eye, InfinitePlane3d::new(Vec3::Y))
    {
        player.1.feed(DeviceEvent::Axis(Key::Pointer, [point.x - eye.x, eye.z - point.z]));
    }
}
