//! `playset publish`

use std::path::PathBuf;

use playset_packaging::{Published, publish};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

/// Add archives to an index: a folder of static files that any web server can serve
#[derive(clap::Args)]
pub(crate) struct Publish {
    /// Archives from `playset pack`. One name and version never changes
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// The index's folder; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
}

impl Publish {
    pub fn run(self, app: &mut App) -> Outcome {
        let published = app.with_progress(|progress| publish(&self.archives, &self.to, progress))?;
        for Published { name, version, path, is_new, .. } in published {
            app.output.result(
                &json!({ "event": "publish", "name": name, "version": version, "path": path.to_string_lossy(), "new": is_new }),
                &match is_new {
                    true => format!("Published {name} {version} in {}", self.to.display()),
                    false => format!("{name} {version} is in {} already", self.to.display()),
                },
            );
        }
        Ok(())
    }
}
