//! The world's console, which also follows the saved blocks, pins and bindings.

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::{Report, Shell};

#[derive(Resource)]
pub(crate) struct Console {
    /// `None` while it runs a line.
    shell: SyncCell<Option<Shell>>,
    /// The only commands that it takes, if the game has limited them.
    pub allowed: Option<Vec<String>>,
    /// What a UI has yet to show. `None` if there is no UI.
    pub unread: Option<Vec<Report>>,
    /// The same for an operator.
    pub overheard: Option<Vec<Report>>,
}

impl Console {
    pub fn shell(&mut self) -> Option<&mut Shell> {
        self.shell.get().as_mut()
    }
}

impl Default for Console {
    fn default() -> Self {
        Self { shell: SyncCell::new(None), allowed: None, unread: None, overheard: None }
    }
}

/// Starts a console for this world.
pub(crate) fn attach(world: &mut playset::World, ecs: &mut World) {
    let mut console = ecs.get_resource_or_init::<Console>();
    let shell = Shell::new(world);
    *console.shell.get() = Some(match &console.allowed {
        Some(allowed) => shell.allow_only(allowed),
        None => shell,
    });
}

/// Lends the shell, and gives what it reported meanwhile.
pub(crate) fn with_shell(ecs: &mut World, body: impl FnOnce(&mut Shell, &mut World)) -> Vec<Report> {
    let Some(mut shell) = ecs.resource_mut::<Console>().shell.get().take() else { return Vec::new() };
    body(&mut shell, ecs);
    let reports = shell.drain_reports();
    let console = ecs.resource_mut::<Console>().into_inner();
    *console.shell.get() = Some(shell);
    for unread in console.unread.iter_mut().chain(&mut console.overheard) {
        unread.extend(reports.iter().cloned());
    }
    reports
}

pub(crate) fn poll(world: &mut playset::World, ecs: &mut World) {
    for report in with_shell(ecs, |shell, ecs| shell.poll_with(world, ecs)) {
        if let Some(fault) = report.diagnostic() {
            tracing::warn!("{fault}");
        }
    }
}

/// Puts the events into words, if a UI or an operator will see them.
pub(crate) fn hear(world: &playset::World, ecs: &mut World, events: &[playset::Event]) {
    let console = ecs.resource::<Console>();
    if console.unread.is_some() || console.overheard.is_some() {
        with_shell(ecs, |shell, _| {
            for event in events {
                shell.hear(world, event);
            }
        });
    }
}
