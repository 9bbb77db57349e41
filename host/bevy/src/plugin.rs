//! The plugin, and where its systems run.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::InputSystems;
use bevy_time::{Fixed, Time, Virtual};
use playset::{Host, WorldConfig};

use crate::links::Links;
use crate::{AbilityEvent, CueEvent, InputEvent, Playset, PlaysetWorld, WorldEvent, input, step};

/// Runs one Playset world, a tick in each fixed step. It sets `Time<Fixed>` to the world's tick rate.
///
/// It needs Bevy's `TimePlugin`, and `InputPlugin` for gamepads. `DefaultPlugins` has both.
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bevy_ecs::prelude::*;
/// use playset::{Host, Loading, WorldConfig, services::Scene};
/// use playset_bevy::{Actor, Attributes, Playset, PlaysetPlugin, TransformScene};
///
/// let mode = r#"actions = [{ type = "add_abilities", target = "Prop", attributes = { Health = 30 } }]"#;
/// let host = Host::builder().service::<dyn Scene, _>(TransformScene::y_up()).experience("yard", mode);
/// let config = WorldConfig::default().loading(Loading::Blocking);
///
/// let mut app = App::new();
/// app.add_plugins(PlaysetPlugin::new(host.build()?).config(config));
/// app.add_systems(Startup, |mut playset: ResMut<Playset>| playset.switch("yard"));
/// let barrel = app.world_mut().spawn(Actor::new("Prop.Barrel")).id();
///
/// app.update();
/// app.world_mut().run_schedule(FixedUpdate);
/// assert_eq!(app.world().get::<Attributes>(barrel).unwrap().get("Health"), Some(30.0));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct PlaysetPlugin {
    host: Host,
    config: WorldConfig,
}

/// For ordering a game's systems around the plugin's.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PlaysetSystems {
    /// In `PreUpdate`: queues what the devices did for each [`LocalPlayer`](crate::LocalPlayer).
    ReadInput,
    /// In `FixedUpdate`: ticks the world, updates the entities, and sends the events.
    Tick,
}

impl PlaysetPlugin {
    /// A world of this host, with no mode until a system calls [`Playset::switch`].
    pub fn new(host: Host) -> Self {
        Self { host, config: WorldConfig::default() }
    }

    /// Sets the world's tick rate, seed and way of loading.
    #[must_use]
    pub fn config(self, config: WorldConfig) -> Self {
        Self { config, ..self }
    }
}

impl Plugin for PlaysetPlugin {
    fn build(&self, app: &mut App) {
        input::add_messages(app);
        app.insert_resource(PlaysetWorld::new(self.host.world(self.config.clone())))
            .insert_resource(Time::<Fixed>::from_hz(self.config.tick_rate.hertz().into()))
            .insert_resource(Playset::new())
            .init_resource::<Links>()
            .add_message::<InputEvent>()
            .add_message::<AbilityEvent>()
            .add_message::<CueEvent>()
            .add_message::<WorldEvent>()
            .add_systems(
                PreUpdate,
                (
                    input::read.in_set(PlaysetSystems::ReadInput).after(InputSystems),
                    (input::forget_presses, step::idle).after(PlaysetSystems::ReadInput).run_if(paused),
                ),
            )
            .add_systems(FixedUpdate, step::tick.in_set(PlaysetSystems::Tick));
    }
}

fn paused(time: Option<Res<Time<Virtual>>>) -> bool {
    time.is_some_and(|time| time.is_paused() || time.relative_speed() == 0.0)
}
