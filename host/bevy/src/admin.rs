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
use playset::{ConsoleView, Report, Shell, Step};
pub use playset_admin::{self, Admin, Log, LogConfig, Metrics};
use playset_net::Network;

use crate::console::{self, Console};
use crate::control::PlaysetWorld;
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
    let is_new = ecs.is_resource_added::<PlaysetNetwork>() || ecs.is_resource_added::<Operator>();
    ecs.try_resource_scope(|ecs, mut operator: Mut<Operator>| {
        let parts = operator.0.get();
        let is_drained = attend(ecs, |reports, shell, world, network| {
            if is_new && network.is_some() && parts.metrics.is_some() {
                world.set_profiling(true);
            }
            parts.follow(reports, shell.view(world), network);
            world.is_drained()
        });
        if is_drained == Some(true) || parts.run_line(ecs) == Some(Step::Quit) {
            ecs.write_message(AppExit::Success);
        }
    });
}

/// Lends what the console has reported since the last call, with all that it takes to pass that on.
fn attend<T>(
    ecs: &mut World,
    body: impl FnOnce(&[Report], &Shell, &mut playset::World, Option<&Network>) -> T,
) -> Option<T> {
    ecs.resource_scope(|ecs, mut world: Mut<PlaysetWorld>| {
        ecs.resource_scope(|ecs, mut console: Mut<Console>| {
            let reports = console.overheard.replace(Vec::new()).unwrap_or_default();
            let network = ecs.get_resource_mut::<PlaysetNetwork>().map(|it| &*it.into_inner().get());
            Some(body(&reports, console.shell()?, world.get(), network))
        })
    })
}

impl Parts {
    fn follow(&mut self, reports: &[Report], console: ConsoleView<'_>, network: Option<&Network>) {
        if let Some(log) = &self.log {
            reports.iter().for_each(|report| log.report(report));
        }
        if let (Some(metrics), Some(network)) = (&mut self.metrics, network) {
            metrics.set_dropped_lines(self.log.as_ref().map_or(0, Log::dropped));
            metrics.observe(console.world(), network);
        }
        if let Some(admin) = &mut self.admin {
            admin.follow(reports, console, network);
        }
    }

    /// Runs a line from the socket. Its caller gets its answer and its events, and the log gets the events.
    fn run_line(&mut self, ecs: &mut World) -> Option<Step> {
        let (line, mut step) = (self.admin.as_mut()?.next_line()?, Step::Failed);
        step::exchange(ecs, |world, ecs| {
            console::with_shell(ecs, |shell, ecs| step = shell.execute_with(world, ecs, line.as_str()))
        });
        attend(ecs, |reports, shell, world, network| {
            let is_news = |report: &&Report| {
                report.event().is_some() && (step != Step::Failed || report.diagnostic().is_none())
            };
            self.follow(&Vec::from_iter(reports.iter().filter(is_news).cloned()), shell.view(world), network);
            self.admin.iter_mut().for_each(|admin| admin.answer(step, reports, shell.view(world)));
            step
        })
    }
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Operator").finish_non_exhaustive()
    }
}
