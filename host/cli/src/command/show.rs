//! `playset show`

use std::fmt::Write as _;

use playset::Value;
use playset::catalog::{Edit, Planned};
use serde_json::json;

use super::run::default_experience;
use crate::app::App;
use crate::outcome::Outcome;

/// Print a pack as a mode runs it, with the paths that a patch can use
#[derive(clap::Args)]
pub(crate) struct Show {
    /// The feature
    feature: String,
    /// A name, or the path of a file [default: as for run, if the feature can run there]
    experience: Option<String>,
    /// Enable this feature too, such as a patch that is being written
    #[arg(long, value_name = "FEATURE")]
    with: Vec<String>,
}

impl Show {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        app.output.diagnostics(host.catalog().warnings());
        let with = Vec::from_iter(self.with.iter().map(String::as_str));
        let mut experience = self.experience.clone().or_else(|| default_experience(&host).ok());
        let mut planned = host.planned(&self.feature, experience.as_deref(), &with);
        if let (Err(faults), None, Some(usual)) = (&planned, &self.experience, &experience)
            && let Ok(alone) = host.planned(&self.feature, None, &with)
        {
            let message = format!("`{}` is shown alone: in `{usual}`, {}", self.feature, faults[0].message);
            app.output.diagnostics(&[playset::Diagnostic::warning(message)]);
            (planned, experience) = (Ok(alone), None);
        }
        let planned = planned?;
        let event = json!({
            "event": "show",
            "name": planned.pack.name,
            "version": planned.pack.version,
            "experience": experience,
            "values": Value::from_iter(planned.values().into_iter().map(|it| (it.path, it.value))),
            "patches": edits(&planned),
        });
        app.output.result(&event, &text(&planned, experience.as_deref()));
        Ok(())
    }
}

/// What patches have changed in a feature, for an event.
pub(super) fn edits(feature: &Planned) -> Value {
    Value::from_iter(feature.edits().iter().map(
        |Edit { by, operation, path, before, after, origin, .. }| {
            json!({
                "by": by, "operation": operation.key(), "path": path, "before": before, "after": after,
                "file": origin.file(), "line": origin.line(),
            })
        },
    ))
}

/// It is TOML, whose lines can be copied into a patch.
fn text(planned: &Planned, experience: Option<&str>) -> String {
    let (pack, manifest) = (&planned.pack, planned.pack.origin.file());
    let within = experience.map_or("alone".to_owned(), |experience| format!("in {experience}"));
    let mut text = format!("# {pack} {within}, from {manifest}").replace('\n', "\\n") + "\n";
    let mut group = Vec::new();
    for value in planned.values() {
        let steps = if value.path.starts_with("settings.") { 1 } else { 2 };
        let own = Vec::from_iter(value.path.split('.').take(steps).map(str::to_owned));
        if std::mem::replace(&mut group, own) != group {
            text.push('\n');
        }
        let from =
            if value.origin.file() == manifest { String::new() } else { format!("  # {}", value.origin) };
        let _ = writeln!(text, "{value}{from}");
    }
    if !planned.edits().is_empty() {
        text.push_str("\n# Patches, in order:\n");
    }
    for edit in planned.edits() {
        let _ = writeln!(text, "#   {edit}");
    }
    text
}
