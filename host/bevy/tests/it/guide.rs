//! The game that the embedding guide shows.

use std::path::Path;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use playset::services::Scene;
use playset::{Diagnostics, Host};
use playset_bevy::*;

use crate::built;
use crate::game::{PACKS, key, until};

fn add_playset(app: &mut App, game_folder: &Path) -> Result<(), Diagnostics> {
    let host = Host::builder()
        .root(game_folder)
        .service::<dyn Scene, _>(TransformScene::flat(40.0))
        .experience("yard", "pawn = 'Pawn.Hero'\nfeatures = ['movement', 'dash']")
        .build()?;
    app.add_plugins(PlaysetPlugin::new(host))
        .add_systems(Startup, start)
        .add_systems(Update, (toggle, show_stamina.run_if(feature_active("dash"))))
        .add_observer(dress);
    Ok(())
}

fn start(mut commands: Commands, mut playset: ResMut<Playset>) {
    commands.spawn(LocalPlayer::default());
    playset.switch("yard");
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut playset: ResMut<Playset>) {
    if keys.just_pressed(KeyCode::Digit1) {
        if playset.is_active("dash") { playset.disable("dash") } else { playset.enable("dash") }
    }
}

#[derive(Component)]
struct StaminaBar(f64);

fn dress(added: On<Add, Actor>, actors: Query<&Actor>, mut commands: Commands) {
    if actors.get(added.entity).is_ok_and(|actor| actor.is_a("Pawn")) {
        commands.entity(added.entity).insert(StaminaBar(0.0));
    }
}

fn show_stamina(mut pawns: Query<(&Attributes, &mut StaminaBar), Changed<Attributes>>) {
    for (attributes, mut bar) in &mut pawns {
        bar.0 = attributes.get("Stamina").unwrap_or_default();
    }
}

#[test]
fn the_guides_game_loads_dashes_and_toggles() {
    let (folder, mut app) = (built::game(&PACKS), App::new());
    app.add_plugins((TimePlugin, bevy_input::InputPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    add_playset(&mut app, folder.path()).unwrap();
    until(&mut app, |playset| playset.is_active("dash"));

    app.world_mut().write_message(key(KeyCode::Space, true));
    app.update();
    assert_eq!(app.world_mut().query::<&StaminaBar>().single(app.world()).unwrap().0, 75.0);

    app.world_mut().write_message(key(KeyCode::Digit1, true));
    until(&mut app, |playset| playset.features() == [playset::Name::new("movement")]);
}
