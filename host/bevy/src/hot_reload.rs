//! Builds source packs, and reloads packs, modes and assets as they are saved.

use std::path::PathBuf;
use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::catalog::Pack;
use playset::{Diagnostics, Progress};
pub use playset_dev;
use playset_dev::{Cargo, Watch};

use crate::{PlaysetWorld, WorldEvent};

/// Watches the game folder. What is saved together makes one change, and a change that is refused leaves the
/// game as it was.
///
/// ```no_run
/// # use bevy_app::App;
/// use playset_bevy::{PlaysetPlugin, hot_reload::HotReloadPlugin};
///
/// let hot_reload = HotReloadPlugin::default();
/// let host = playset::Host::builder().root("game").compiler(hot_reload.compiler()).build()?;
/// App::new().add_plugins((PlaysetPlugin::new(host), hot_reload));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct HotReloadPlugin {
    cargo: Cargo,
    first_experience: Option<String>,
}

impl Default for HotReloadPlugin {
    fn default() -> Self {
        Self::new(Cargo::new())
    }
}

impl HotReloadPlugin {
    /// One that builds packs with this cargo.
    pub fn new(cargo: Cargo) -> Self {
        Self { cargo, first_experience: None }
    }

    /// Names the mode that the game starts in. If that is refused, it is tried again with each save.
    #[must_use]
    pub fn first_experience(self, experience: &str) -> Self {
        Self { first_experience: Some(experience.to_owned()), ..self }
    }

    /// What to give to [`HostBuilder::compiler`](playset::HostBuilder::compiler), if the game has source packs.
    pub fn compiler(
        &self,
    ) -> impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + use<> {
        self.cargo.compiler()
    }

    /// The same for [`HostBuilder::sandbox_compiler`](playset::HostBuilder::sandbox_compiler).
    pub fn sandbox_compiler(
        &self,
    ) -> impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + use<> {
        self.cargo.sandboxed().compiler()
    }
}

impl Plugin for HotReloadPlugin {
    fn build(&self, app: &mut App) {
        let (cargo, first) = (self.cargo.clone(), self.first_experience.clone());
        let start = move |mut world: ResMut<PlaysetWorld>, mut commands: Commands| match Watch::start(
            world.get().host(),
            &cargo,
        ) {
            Ok(watch) => {
                let watch = first.iter().fold(watch, |watch, first| watch.first_experience(first));
                commands.insert_resource(Watching { watch: SyncCell::new(watch), cargo: cargo.clone() });
            }
            Err(faults) => tracing::error!("{faults}"),
        };
        app.add_systems(PreStartup, start).add_systems(PreUpdate, poll).add_observer(observe);
        #[cfg(feature = "assets")]
        app.add_systems(PreUpdate, crate::assets::reload_saved);
    }
}

#[derive(Resource)]
struct Watching {
    watch: SyncCell<Watch>,
    cargo: Cargo,
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.cargo.shut_down();
    }
}

/// Forgets what was known of the last world.
pub(crate) fn renew(ecs: &mut World) {
    if let Some(mut watching) = ecs.get_resource_mut::<Watching>() {
        let watch = watching.watch.get();
        *watch = watch.for_another_world();
    }
}

fn poll(mut watching: If<ResMut<Watching>>, mut world: ResMut<PlaysetWorld>) {
    for warning in watching.watch.get().poll(world.get()).warnings {
        tracing::warn!("{warning}");
    }
}

fn observe(event: On<WorldEvent>, mut watching: If<ResMut<Watching>>) {
    watching.watch.get().observe(&event.0);
}
