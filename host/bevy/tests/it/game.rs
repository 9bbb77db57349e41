//! An app whose frames have as many fixed steps as a test says.

use std::path::Path;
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
use playset::{Host, HostBuilder, Loading, WorldConfig};
use playset_bevy::*;
use tempfile::TempDir;

use crate::built::{self, Built};

/// The very files that `playset run` builds and loads for the arena.
pub static PACKS: LazyLock<Vec<Built>> = LazyLock::new(|| {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    built::packs(&workspace, &["--package=movement", "--package=dash", "--package=target_dummies"])
});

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

fn listen<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Heard::<M>(Vec::new()));
    app.add_systems(Update, |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    });
}

pub struct Game {
    pub app: App,
    pub player: Entity,
    _folder: TempDir,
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
        let folder = built::game(&PACKS);
        let host = host.root(folder.path()).experience("hero", HERO).experience("empty", "").build().unwrap();
        let mut app = App::new();
        let plugin = PlaysetPlugin::new(host).config(WorldConfig::default().loading(loading));
        app.add_plugins((plugin, TimePlugin, InputPlugin));
        listen::<InputEvent>(&mut app);
        listen::<AbilityEvent>(&mut app);
        listen::<CueEvent>(&mut app);
        listen::<WorldEvent>(&mut app);
        let player = app.world_mut().spawn(LocalPlayer::default()).id();
        let mut game = Self { app, player, _folder: folder };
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
