//! `serve --autosave`, which is about a console's first world.

use playset::Autosave;
use playset::catalog::Severity;

use super::Session;
use crate::outcome::Outcome;

impl Session {
    pub(crate) fn autosave(&mut self, autosave: Option<Autosave>) {
        self.autosave = autosave;
    }

    /// A save that fails is tried again, so it does not decide the server's exit status.
    pub(super) fn poll_autosave(&mut self) {
        let Some((autosave, world)) = self.autosave.as_mut().zip(self.console.worlds_mut().next()) else {
            return;
        };
        if let Err(error) = autosave.poll(world, &mut ()) {
            self.output.diagnostics(&[error.with_severity(Severity::Warning)]);
        }
    }

    pub(crate) fn save_at_the_end(&mut self) -> Outcome {
        let Some((autosave, world)) = self.autosave.as_mut().zip(self.console.worlds_mut().next()) else {
            return Ok(());
        };
        Ok(autosave.save_now(world, &mut ())?)
    }
}
