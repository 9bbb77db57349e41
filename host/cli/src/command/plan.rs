//! `playset plan`

use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::table;

/// Print an experience's features in activation order and their patches, without building or running any
#[derive(clap::Args)]
pub(crate) struct Plan {
    /// A name, or the path of a file
    experience: String,
    /// Show who needs what
    #[arg(long, conflicts_with = "graphviz")]
    tree: bool,
    /// Print a graph for Graphviz's dot
    #[arg(long)]
    graphviz: bool,
}

impl Plan {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        app.output.diagnostics(host.catalog().warnings());
        let plan = host.plan(&self.experience)?;
        app.output.diagnostics(&plan.warnings);
        let features = plan.features.iter().map(|feature| {
            let mut entry = json!({ "name": feature.pack.name, "version": feature.pack.version });
            if !feature.edits().is_empty() {
                entry["patches"] = super::show::edits(feature);
            }
            entry
        });
        let mut event = json!({ "event": "plan", "features": Vec::from_iter(features) });
        let text = if self.tree || self.graphviz {
            let (key, text) = if self.tree { ("tree", plan.tree()) } else { ("graphviz", plan.graphviz()) };
            event[key] = text.as_str().into();
            text
        } else if plan.features.is_empty() {
            format!("`{}` has no features", self.experience)
        } else {
            let mut text = table(&Vec::from_iter(plan.features.iter().zip(1..).map(|(feature, number)| {
                let reasons = Vec::from_iter(feature.wanted_by.iter().map(ToString::to_string));
                [format!("{number}."), feature.pack.to_string(), reasons.join("; ")]
            })));
            for feature in plan.features.iter().filter(|feature| !feature.edits().is_empty()) {
                text = format!("{}\n\nPatches of {}:", text.trim_end(), feature.pack);
                text.extend(feature.edits().iter().map(|edit| format!("\n  {edit}")));
            }
            text
        };
        app.output.result(&event, &text);
        Ok(())
    }
}
