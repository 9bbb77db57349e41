//! An app whose frames have as many fixed steps as a test says.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::{Key, KeyCode, KeyboardInput};
use bevy_input::{ButtonState, InputPlugin};
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use playset::services::Scene;
use playset::{Change, Host, HostBuilder, Loading, WorldConfig};
use playset_bevy::*;
use tempfile::TempDir;

use crate::built::{self, Built};

/// The very files that `playset run` builds and loads for the arena.
pub static PACKS: LazyLock<Vec<Built>> = LazyLock::new(|| {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let packs =
        ["--package=movement", "--package=dash", "--package=target_dummies", "--package=shooter_core"];
    built::packs(&workspace, &packs)
});

/// A game folder with those, `small_arms`, and the sample game's pack `hats` and mode `yard`.
pub fn folder() -> TempDir {
    let (folder, here) = (built::game(&PACKS), Path::new(env!("CARGO_MANIFEST_DIR")));
    copy(&here.join("../../features/small_arms"), &folder.path().join("features/small_arms"));
    for part in ["features", "experiences"] {
        copy(&here.join("game").join(part), &folder.path().join(part));
    }
    folder
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

const HERO: &str = r#"
    pawn = "Pawn.Hero"
    features = ["movement", "dash"]
    input_actions = { Fire = {}, Look = { value = "axis2" }, Next = {} }
    input_contexts.extra.mappings = [
        { action = "Fire", key = "F" },
        { action = "Fire", key = "MouseLeft" },
        { action = "Fire", key = "RightTrigger" },
        { action = "Look", key = "MouseMotion" },
        { action = "Next", key = "WheelUp" },
    ]
    actions = [{ type = "add_input_config", target = "Pawn", context = "extra" }]
"#;

/// The messages of one type, as a system in `Update` has read them.
#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

pub fn listen<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Heard::<M>(Vec::new()));
    app.add_systems(Update, |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    });
}

pub struct Game {
    pub app: App,
    pub player: Entity,
    folder: TempDir,
}

impl Game {
    /// In the mode `hero`, at ten pixels a metre.
    pub fn new() -> Self {
        Self::with_scene(TransformScene::flat(10.0))
    }

    pub fn with_scene(scene: impl Scene + Clone + Send + Sync + 'static) -> Self {
        let mut game = Self::unloaded(Host::builder().service::<dyn Scene, _>(scene), Loading::Blocking);
        game.playset().switch("hero");
        game.frame(1);
        assert_eq!(game.faults(), [""; 0]);
        game
    }

    pub fn unloaded(host: HostBuilder, loading: Loading) -> Self {
        Self::with_plugins(host, loading, |_| {})
    }

    /// In the mode `hero`, with more in its host and its app.
    pub fn hero(host: HostBuilder, set_up: impl FnOnce(&mut App)) -> Self {
        let host = host.service::<dyn Scene, _>(TransformScene::y_up());
        let mut game = Self::with_plugins(host, Loading::Blocking, set_up);
        game.change(Change::switch("hero"));
        game
    }

    pub fn with_plugins(host: HostBuilder, loading: Loading, set_up: impl FnOnce(&mut App)) -> Self {
        Self::in_folder(folder(), host, loading, set_up)
    }

    pub fn into_folder(self) -> TempDir {
        self.folder
    }

    pub fn in_folder(
        folder: TempDir,
        host: HostBuilder,
        loading: Loading,
        set_up: impl FnOnce(&mut App),
    ) -> Self {
        let host = host.root(folder.path()).experience("hero", HERO).experience("empty", "").build().unwrap();
        let mut app = App::new();
        let plugin = PlaysetPlugin::new(host).config(WorldConfig::default().loading(loading));
        app.add_plugins((plugin, TimePlugin, InputPlugin));
        listen::<InputEvent>(&mut app);
        listen::<AbilityEvent>(&mut app);
        listen::<CueEvent>(&mut app);
        listen::<WorldEvent>(&mut app);
        set_up(&mut app);
        app.finish();
        app.cleanup();
        let player = app.world_mut().spawn(LocalPlayer::default()).id();
        let mut game = Self { app, player, folder };
        // No time passes in Bevy's first frame.
        game.frame(0);
        game
    }

    pub fn frame(&mut self, steps: u32) {
        let before = self.world().ticks();
        self.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(steps));
        self.app.update();
        assert_eq!(self.world().ticks() - before, u64::from(steps));
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(1));
    }

    /// Runs frames until this holds.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened: {:?}", self.faults());
            std::thread::sleep(Duration::from_millis(1));
            self.frame(1);
        }
    }

    /// Makes a change that must go through.
    #[track_caller]
    pub fn change(&mut self, change: Change) {
        self.playset().request(change);
        self.until(|game| !game.playset().is_loading());
        assert_eq!(self.faults(), [""; 0]);
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Writes the manifest of a data pack.
    pub fn write_pack(&self, name: &str, text: &str) {
        let folder = self.path("features").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("feature.toml"), format!("name = '{name}'\nversion = '1.0.0'\n{text}"))
            .unwrap();
    }

    pub fn count<C: Component>(&mut self) -> usize {
        self.ecs().query_filtered::<(), With<C>>().iter(self.ecs()).count()
    }

    pub fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn playset(&mut self) -> Mut<'_, Playset> {
        self.ecs().resource_mut()
    }

    pub fn world(&mut self) -> &mut playset::World {
        self.ecs().resource_mut::<PlaysetWorld>().into_inner().get()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub fn pawn(&self) -> Entity {
        self.app.world().resource::<Playset>().pawn(self.player).unwrap()
    }

    #[track_caller]
    pub fn assert_at(&self, entity: Entity, expected: [f32; 3]) {
        let at = self.get::<Transform>(entity).translation;
        assert!(at.abs_diff_eq(Vec3::from(expected), 1e-3), "it is at {at}, and not at {expected:?}");
    }

    pub fn key(&mut self, key_code: KeyCode, down: bool) {
        self.ecs().write_message(key(key_code, down));
    }

    pub fn tap(&mut self, key_code: KeyCode) {
        self.key(key_code, true);
        self.key(key_code, false);
    }

    /// Takes the messages so far.
    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.ecs().resource_mut::<Heard<M>>().0)
    }

    pub fn faults(&mut self) -> Vec<String> {
        let faults = self.heard::<WorldEvent>().into_iter().filter_map(|event| event.0.into_diagnostic());
        faults.map(|fault| fault.to_string()).collect()
    }

    pub fn entities_of(&mut self, class: &str) -> Vec<Entity> {
        let mut actors = self.ecs().query::<(Entity, &Actor)>();
        actors.iter(self.ecs()).filter(|(_, actor)| actor.is_a(class)).map(|(entity, _)| entity).collect()
    }
}

/// Runs frames until a change that is prepared on another thread has come this far.
pub fn until(app: &mut App, done: impl Fn(&Playset) -> bool) {
    let start = Instant::now();
    while !done(app.world().resource()) {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
        app.update();
    }
}

pub fn state(down: bool) -> ButtonState {
    if down { ButtonState::Pressed } else { ButtonState::Released }
}

pub fn key(key_code: KeyCode, down: bool) -> KeyboardInput {
    let window = Entity::PLACEHOLDER;
    KeyboardInput { key_code, logical_key: Key::Space, state: state(down), text: None, repeat: false, window }
}
