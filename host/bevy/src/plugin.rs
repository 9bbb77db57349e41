//! The plugin, and where its systems run.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::InputSystems;
use bevy_time::{Fixed, Time, TimeSystems, Virtual};
use playset::{Host, WorldConfig};

use crate::{AbilityEvent, CueEvent, InputEvent, PlaysetWorld, WorldEvent, input, links, step};

/// Runs one Playset world, a tick in each fixed step. It holds `Time<Fixed>` at the world's tick rate, and
/// follows the blocks, pins and bindings that are saved in the game folder.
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
    /// A world of this host, with no mode until a system calls [`Playset::switch`](crate::Playset::switch).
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
        links::watch(app);
        step::install(app.world_mut(), self.host.world(self.config.clone()));
        app.add_systems(First, hold_timestep.before(TimeSystems))
            .add_message::<InputEvent>()
            .add_message::<AbilityEvent>()
            .add_message::<CueEvent>()
            .add_message::<WorldEvent>()
            .add_systems(
                PreUpdate,
                (
                    (input::read, input::learn).in_set(PlaysetSystems::ReadInput).after(InputSystems),
                    (input::forget_presses, step::idle).after(PlaysetSystems::ReadInput).run_if(paused),
                ),
            )
            .add_systems(FixedUpdate, step::tick.in_set(PlaysetSystems::Tick));
    }
}

fn paused(time: Option<Res<Time<Virtual>>>) -> bool {
    time.is_some_and(|time| time.is_paused() || time.relative_speed() == 0.0)
}

/// Another timestep would change the speed of the game.
fn hold_timestep(
    mut world: ResMut<PlaysetWorld>,
    mut time: ResMut<Time<Fixed>>,
    mut has_warned: Local<bool>,
) {
    let hertz = world.bypass_change_detection().get().config().tick_rate.hertz();
    let timestep = Time::<Fixed>::from_hz(hertz.into()).timestep();
    if time.timestep() != timestep {
        time.set_timestep(timestep);
        if !std::mem::replace(&mut has_warned, true) {
            tracing::warn!(
                "`Time<Fixed>` stays at {hertz} Hz: set another rate with `WorldConfig::tick_rate`"
            );
        }
    }
}
