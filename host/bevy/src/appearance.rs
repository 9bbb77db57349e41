//! Models, images and sounds that packs tie to actors and to cues, with no code.
//!
//! ```toml
//! [[actions]]
//! type = "add_components"
//! target = "Pawn"
//! components.Appearance = { model = "hat.glb", offset = [0, 0, 1.8] }
//!
//! [[actions]]
//! type = "add_cue"
//! cue = "Cue.Impact"
//! seconds = 0.2
//! appearance = { image = "spark.png", sound = "impact.wav", size = 0.5 }
//! ```

mod cues;
mod stand_ins;

use bevy::audio::PlaybackMode;
use bevy::ecs::lifecycle::Discard;
use bevy::prelude::*;
use playset::HostBuilder;
use playset::services::{Asset, Look};
use serde::Deserialize;
pub use stand_ins::{PackLook, StandInPlugin};

use crate::TransformScene;
use crate::assets::asset_path;
use crate::components::HostComponents;
use crate::systems::HostSystems;

/// What an entity shows and plays. Packs give it as the component `Appearance`.
#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
#[component(immutable)]
#[serde(default)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct Appearance {
    /// A glTF file, whose first scene is shown.
    pub model: Option<Asset>,
    /// A picture, one metre square, that faces the camera.
    pub image: Option<Asset>,
    /// A sound that plays when it appears.
    pub sound: Option<Asset>,
    /// Whether the sound repeats.
    pub looped: bool,
    /// Scales the model and the picture.
    pub size: f32,
    /// Moves them, in metres: to the entity's right, forward, and up.
    pub offset: playset::Vec3,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { model: None, image: None, sound: None, looped: false, size: 1.0, offset: [0.0; 3] }
    }
}

/// Lets a host's packs say how things look. A server needs this too, to check their files.
pub trait HostAppearances: crate::sealed::Sealed {
    /// Registers the components [`Appearance`] and [`Look`](PackLook), and the kind of action `add_cue`.
    #[must_use]
    fn appearances(self) -> Self;
}

impl HostAppearances for HostBuilder {
    fn appearances(self) -> Self {
        self.bevy_component::<Appearance>("Appearance")
            .bevy_component::<PackLook>(Look::COMPONENT)
            .system_action("add_cue", cues::add_cue)
    }
}

/// Shows each [`Appearance`], and what packs tie to cues. It needs
/// [`PackAssetsPlugin`](crate::assets::PackAssetsPlugin), and leaves out what the app has no plugin for.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AppearancePlugin;

impl Plugin for AppearancePlugin {
    fn build(&self, app: &mut App) {
        app.add_observer(show)
            .add_observer(hide::<Appearance>)
            .add_observer(cues::play)
            .add_systems(Update, cues::expire)
            .add_systems(PostUpdate, face_the_camera.before(TransformSystems::Propagate));
    }
}

/// On a child that shows its parent's component `C`.
#[derive(Component)]
struct Shows<C: Component>(std::marker::PhantomData<C>);

impl<C: Component> Shows<C> {
    fn of(parent: Entity) -> (Self, ChildOf) {
        (Self(std::marker::PhantomData), ChildOf(parent))
    }
}

#[derive(Component)]
struct FacesTheCamera;

fn show(inserted: On<Insert, Appearance>, mut commands: Commands) {
    let entity = inserted.entity;
    commands.queue(move |ecs: &mut World| spawn_parts(ecs, entity));
}

fn spawn_parts(ecs: &mut World, entity: Entity) {
    let appearance = ecs.get::<Appearance>(entity).cloned();
    let Some((appearance, server)) = appearance.zip(ecs.get_resource::<AssetServer>().cloned()) else {
        return;
    };
    let part = || Shows::<Appearance>::of(entity);
    let place = Transform::from_translation(TransformScene::y_up().to_bevy(appearance.offset))
        .with_scale(Vec3::splat(appearance.size));
    if let Some(model) = appearance.model.filter(|_| ecs.contains_resource::<Assets<WorldAsset>>()) {
        let scene = server.load(GltfAssetLabel::Scene(0).from_asset(asset_path(&model)));
        ecs.spawn((part(), place, WorldAssetRoot(scene)));
    }
    if let Some(image) = appearance.image.filter(|_| ecs.contains_resource::<Assets<StandardMaterial>>()) {
        let picture = StandardMaterial::from(server.load(asset_path(&image)));
        let material =
            ecs.add_asset(StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, ..picture });
        let square = Mesh3d(ecs.add_asset(Rectangle::from_length(1.0)));
        ecs.spawn((part(), place, FacesTheCamera, square, MeshMaterial3d::<StandardMaterial>(material)));
    }
    if let Some(sound) = appearance.sound.filter(|_| ecs.contains_resource::<Assets<AudioSource>>()) {
        let mode = if appearance.looped { PlaybackMode::Loop } else { PlaybackMode::Despawn };
        let player = AudioPlayer::new(server.load(asset_path(&sound)));
        ecs.spawn((part(), player, PlaybackSettings { mode, ..default() }));
    }
}

fn hide<C: Component>(
    discarded: On<Discard, C>,
    children: Query<&Children>,
    parts: Query<Entity, With<Shows<C>>>,
    mut commands: Commands,
) {
    for part in parts.iter_many(children.get(discarded.entity).into_iter().flatten()) {
        commands.entity(part).try_despawn();
    }
}

fn face_the_camera(
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    parents: Query<&GlobalTransform>,
    mut pictures: Query<(&mut Transform, &ChildOf), With<FacesTheCamera>>,
) {
    let Some((_, camera)) = cameras.iter().find(|(camera, _)| camera.is_active) else { return };
    for (mut picture, parent) in &mut pictures {
        let turned = parents.get(parent.parent()).map_or(Quat::IDENTITY, GlobalTransform::rotation);
        picture.rotation = turned.inverse() * camera.rotation();
    }
}
