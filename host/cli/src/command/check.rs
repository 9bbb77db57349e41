//! `playset check`

use playset::Progress;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::count;

/// Check every file and library, and report every fault in one go
#[derive(clap::Args)]
pub(crate) struct Check {
    /// Check only what this experience needs
    experience: Option<String>,
}

impl Check {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        let found = host.check(self.experience.as_deref(), &Progress::default());
        app.output.diagnostics(&found);
        let errors = found.iter().filter(|fault| fault.is_error()).count();
        let warnings = found.len() - errors;
        let catalog = host.catalog();
        let what = self.experience.map(|name| format!("`{name}`")).unwrap_or_else(|| {
            let experiences = count(catalog.experience_names().count(), "experience");
            format!("{} and {experiences}", count(catalog.packs().count(), "pack"))
        });
        app.output.result(
            &json!({ "event": "check", "errors": errors, "warnings": warnings }),
            &format!("Checked {what}: {}, {}", count(errors, "error"), count(warnings, "warning")),
        );
        Ok(())
    }
}
