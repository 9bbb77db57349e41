//! An admin socket, metrics and a log, for a server that nobody sits at.
//!
//! ```no_run
//! use playset_bevy::admin::{Admin, AdminPlugin, Log, LogConfig, Metrics, Operator};
//!
//! # let mut app = bevy_app::App::new();
//! let operator = Operator::default()
//!     .admin(Admin::bind("admin.sock")?)
//!     .metrics(Metrics::bind("127.0.0.1:9100")?)
//!     .log(Log::start(std::io::stdout(), LogConfig::default()));
//! app.add_plugins(AdminPlugin::default()).insert_resource(operator);
//! # Ok::<(), playset::Diagnostic>(())
//! ```

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::{Report, Shell, Step};
pub use playset_admin::{self, Admin, Log, LogConfig, Metrics};

use crate::console::{self, Console};
use crate::net::PlaysetNetwork;
use crate::step;

/// Runs the [`Operator`] resource after each fixed step. Add it after [`NetPlugin`](crate::net::NetPlugin).
///
/// The app exits on the command `quit`, and once its world has drained.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AdminPlugin;

impl Plugin for AdminPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Operator>().add_systems(FixedLast, operate.after(crate::net::end_tick));
        app.world_mut().get_resource_or_init::<Console>().overheard = Some(Vec::new());
    }
}

/// What the server's operator has. Each part is optional.
#[derive(Resource)]
pub struct Operator(SyncCell<Parts>);

#[derive(Default)]
struct Parts {
    admin: Option<Admin>,
    metrics: Option<Metrics>,
    log: Option<Log>,
}

impl Default for Operator {
    fn default() -> Self {
        Self(SyncCell::new(Parts::default()))
    }
}

impl Operator {
    /// Runs the commands that come on this socket, as far as the app's console allows them.
    #[must_use]
    pub fn admin(mut self, admin: Admin) -> Self {
        self.0.get().admin = Some(admin);
        self
    }

    /// Keeps these up to date in a match, and profiles each match for them.
    #[must_use]
    pub fn metrics(mut self, metrics: Metrics) -> Self {
        self.0.get().metrics = Some(metrics);
        self
    }

    /// Writes the world's events there.
    #[must_use]
    pub fn log(mut self, log: Log) -> Self {
        self.0.get().log = Some(log);
        self
    }
}

fn operate(ecs: &mut World) {
    let is_new_match = ecs.is_resource_added::<PlaysetNetwork>();
    ecs.try_resource_scope(|ecs, mut operator: Mut<Operator>| {
        let parts = operator.0.get();
        let reports = ecs.resource_mut::<Console>().overheard.replace(Vec::new()).unwrap_or_default();
        let mut is_over = false;
        step::exchange(ecs, |world, ecs| {
            if is_new_match && parts.metrics.is_some() {
                world.set_profiling(true);
            }
            console::with_shell(ecs, |shell, ecs| is_over = parts.attend(&reports, shell, world, ecs));
        });
        if is_over {
            ecs.write_message(AppExit::Success);
        }
    });
}

impl Parts {
    /// Says whether the server should end.
    fn attend(
        &mut self,
        reports: &[Report],
        shell: &mut Shell,
        world: &mut playset::World,
        ecs: &mut World,
    ) -> bool {
        let network = ecs.get_resource_mut::<PlaysetNetwork>().map(|network| &*network.into_inner().get());
        if let Some(log) = &self.log {
            reports.iter().for_each(|report| log.report(report));
        }
        if let (Some(metrics), Some(network)) = (&mut self.metrics, network) {
            metrics.set_dropped_lines(self.log.as_ref().map_or(0, Log::dropped));
            metrics.observe(world, network);
        }
        let mut is_over = world.is_drained();
        if let Some(admin) = &mut self.admin {
            admin.follow(reports, shell.view(world), network);
            if let Some(line) = admin.next_line() {
                let step = shell.execute_with(world, ecs, line.as_str());
                admin.answer(step, &shell.drain_reports(), shell.view(world));
                is_over |= step == Step::Quit;
            }
        }
        is_over
    }
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Operator").finish_non_exhaustive()
    }
}
