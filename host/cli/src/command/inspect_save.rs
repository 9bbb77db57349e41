//! `playset inspect-save`

use std::path::PathBuf;

use playset::Save;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

/// Say what a save holds and needs; no pack is built or run
#[derive(clap::Args)]
pub(crate) struct InspectSave {
    /// The save; a relative path is in the game folder, if it is not found from here
    file: PathBuf,
}

impl InspectSave {
    pub fn run(self, app: &mut App) -> Outcome {
        let catalog = app.catalog().ok();
        let folder =
            catalog.as_ref().and_then(|catalog| catalog.folders().user()).filter(|_| !self.file.exists());
        let summary =
            Save::open(folder.map_or(self.file.clone(), |folder| folder.join(&self.file)))?.summary();
        let (mut json, mut text) = (json!(summary), summary.to_string());
        json["event"] = "save".into();
        for (place, pack) in summary.packs.iter().enumerate() {
            let Some(catalog) = &catalog else { break };
            let here = Vec::from_iter(catalog.versions(pack.name).iter().map(|own| own.version.to_string()));
            if !here.contains(&pack.version.to_string()) {
                let has = if here.is_empty() {
                    "is not installed".to_owned()
                } else {
                    format!("is {}", here.join(" or "))
                };
                text += &format!("\nHere `{}` {has}.", playset::printable(pack.name.as_str()));
            }
            json["packs"][place]["installed"] = here.into();
        }
        app.output.result(&json, &text);
        Ok(())
    }
}
