//! `playset describe`

use playset::printable;
use playset_packaging::portable;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::scaffold::services;

/// List the services, action kinds, components, actor classes and tags that a pack can use
#[derive(clap::Args)]
pub(crate) struct Describe {}

impl Describe {
    pub fn run(self, app: &mut App) -> Outcome {
        let (root, host) = (app.root()?, app.host()?);
        let (found, catalog) = (host.describe(), host.catalog());
        app.output.diagnostics(catalog.warnings());
        let (mut json, mut lines) = (json!(found), Vec::new());
        json["event"] = "describe".into();
        for service in
            services::all(&catalog).iter().filter(|service| found.services.contains_key(&service.name))
        {
            let folder = portable(service.folder.strip_prefix(&root).unwrap_or(&service.folder));
            json["services"][&service.name]["crate"] = json!({ "package": service.package, "path": folder, "trait": service.path, "methods": service.methods });
            lines.push(format!("  {:<24}  {} in {folder}", service.name, service.path));
            lines.extend(service.methods.iter().map(|method| format!("      {method}")));
        }
        let mut text = found.to_string();
        if !lines.is_empty() {
            text += "\nService crates, for `playset new feature NAME --uses SERVICE`\n";
            text += &printable(&lines.join("\n"));
        }
        app.output.result(&json, &text);
        Ok(())
    }
}
