//! What a server's operator has beside the terminal: the admin socket and the metrics.

use playset::{Report, Step};
use playset_admin::{Admin, Metrics};
use serde_json::json;

use super::Session;

#[derive(Default)]
pub(super) struct Operator {
    pub admin: Option<Admin>,
    pub metrics: Option<Metrics>,
    /// Whether errors come of a command that an operator gave, and so leave the exit status alone.
    pub is_excused: bool,
}

impl Session {
    pub(crate) fn operate(&mut self, admin: Option<Admin>, metrics: Option<Metrics>) {
        (self.operator.admin, self.operator.metrics) = (admin, metrics);
    }

    pub(super) fn is_operators_terminal(&self) -> bool {
        self.is_attended && self.network.as_ref().is_some_and(|network| network.server().is_some())
    }

    /// Runs a line from the admin socket. Its answer goes to the caller alone, and the log says that it ran.
    pub(super) fn take_admin_line(&mut self) -> Option<Vec<Report>> {
        let line = self.operator.admin.as_mut()?.next_line()?;
        self.output.result(&json!({ "event": "ctl", "line": line }), &format!("ctl: {line}"));
        self.console.poll();
        let mut reports = self.flush();
        // The ticks that a caller waits for are none of the script's.
        let owed = self.owed;
        let step = self.execute(line.as_str());
        (self.owed, self.operator.is_excused) = (owed, true);
        let mut own = self.console.drain_reports();
        self.operator.admin.as_mut()?.answer(step, &own, self.console.view());
        own.retain(|report| {
            report.event().is_some() && (step != Step::Failed || report.diagnostic().is_none())
        });
        self.pass_on(&own);
        reports.extend(own);
        Some(reports)
    }

    /// Call it after each of a server's ticks. A server that has drained ends, and has then done as it was told.
    pub(super) fn watch_server(&mut self) {
        let (Some(network), Some(world)) = (&self.network, self.console.worlds().next()) else { return };
        if let Some(metrics) = &mut self.operator.metrics {
            metrics.set_dropped_lines(self.output.dropped_lines());
            metrics.observe(world, network);
        }
        if world.is_drained() {
            self.quit = true;
            if self.is_attended {
                self.output.set_failed(false);
            }
        }
    }
}
