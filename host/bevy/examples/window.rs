//! WASD walks, the mouse aims, Space dashes, 1 toggles the dash and 2 the dummies.
//!
//! `cargo run --example window --features window`. The packs are linked in, unless an argument names a game
//! folder that has them as libraries.

use bevy::prelude::*;
use playset::services::Scene;
use playset::{DeviceEvent, Diagnostics, Host, Key};
use playset_bevy::{
    Actor, Attributes, CueEvent, LocalPlayer, Playset, PlaysetPlugin, PlaysetSystems, TransformScene,
    feature_active, is_loading,
};

const PIXELS: f32 = 40.0;
const MODE: &str = "pawn = 'Pawn.Hero'\nfeatures = ['movement', 'dash', 'target_dummies']";

fn main() -> Result<AppExit, Diagnostics> {
    let host = match std::env::args_os().nth(1) {
        Some(folder) => Host::builder().root(folder),
        None => Host::builder().link(&movement::PACK).link(&dash::PACK).link(&target_dummies::PACK),
    };
    let host = host.service::<dyn Scene, _>(TransformScene::flat(PIXELS)).experience("yard", MODE).build()?;
    Ok(App::new()
        .add_plugins((DefaultPlugins, PlaysetPlugin::new(host)))
        .add_systems(Startup, start)
        .add_systems(PreUpdate, aim.in_set(PlaysetSystems::ReadInput))
        .add_systems(Update, (toggle.run_if(not(is_loading)), fade.run_if(feature_active("dash")), title))
        .add_observer(dress)
        .add_observer(flash)
        .run())
}

fn start(mut commands: Commands, mut playset: ResMut<Playset>) {
    commands.spawn(Camera2d);
    commands.spawn(LocalPlayer::default());
    playset.switch("yard");
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut playset: ResMut<Playset>) {
    for (key, feature) in [(KeyCode::Digit1, "dash"), (KeyCode::Digit2, "target_dummies")] {
        if keys.just_pressed(key) {
            if playset.is_active(feature) { playset.disable(feature) } else { playset.enable(feature) }
        }
    }
}

fn dress(added: On<Add, Actor>, actors: Query<&Actor>, mut commands: Commands) -> Result {
    let color = match actors.get(added.entity)? {
        actor if actor.is_a("Pawn") => Color::WHITE,
        actor if actor.is_a("Dummy") => Color::srgb(0.8, 0.5, 0.2),
        _ => return Ok(()),
    };
    commands.entity(added.entity).insert(Sprite::from_color(color, Vec2::splat(PIXELS)));
    Ok(())
}

fn flash(event: On<CueEvent>, mut sprites: Query<&mut Sprite>) {
    if let Some(mut sprite) = event.entity.and_then(|entity| sprites.get_mut(entity).ok()) {
        sprite.color = Color::srgb(0.1, 0.6, 1.0);
    }
}

fn fade(time: Res<Time>, mut sprites: Query<(&Actor, &mut Sprite)>) {
    for (_, mut sprite) in sprites.iter_mut().filter(|(actor, _)| actor.is_a("Pawn")) {
        sprite.color = sprite.color.mix(&Color::WHITE, time.delta_secs().min(1.0));
    }
}

fn aim(
    playset: Res<Playset>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut player: Single<(Entity, &mut LocalPlayer)>,
    transforms: Query<&Transform>,
) {
    let cursor = window.cursor_position().and_then(|at| camera.0.viewport_to_world_2d(camera.1, at).ok());
    let pawn = playset.pawn(player.0).and_then(|pawn| transforms.get(pawn).ok());
    if let Some((cursor, pawn)) = cursor.zip(pawn) {
        let offset = (cursor - pawn.translation.truncate()) / PIXELS;
        player.1.feed(DeviceEvent::Axis(Key::Pointer, offset.into()));
    }
}

fn title(playset: Res<Playset>, attributes: Query<&Attributes>, mut window: Single<&mut Window>) {
    let title = match attributes.iter().find_map(|attributes| attributes.get("Stamina")) {
        Some(stamina) if !playset.is_loading() => format!("{:?}, stamina {stamina:.0}", playset.features()),
        _ => playset.progress().map(|progress| progress.text()).unwrap_or_default(),
    };
    if window.title != title {
        window.title = title;
    }
}
