//! `playset schema`

use std::path::PathBuf;

use playset_catalog::{Diagnostic, write_atomically};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::schema;

/// Write JSON Schemas, with which an editor completes and checks the TOML files
#[derive(clap::Args)]
pub(crate) struct Schema {
    /// The folder to write to [default: .playset/schemas in the game folder]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Schema {
    pub fn run(self, app: &mut App) -> Outcome {
        let folder = self.out.map_or_else(|| app.root().map(|root| root.join(schema::FOLDER)), Ok)?;
        // With `--out` it needs no game.
        let files = schema::files(app.host().ok().as_ref());
        for path in files.keys().map(|name| folder.join(name)).filter(|path| path.exists()) {
            if !playset_catalog::read_text(&path).is_ok_and(|text| text.contains(schema::MARK)) {
                let error = Diagnostic::error(format!(
                    "{} exists, and `playset schema` did not write it",
                    path.display()
                ));
                return Err(error.help("move it away, or give another folder").into());
            }
        }
        files.iter().try_for_each(|(name, bytes)| write_atomically(folder.join(name), bytes))?;
        let names = Vec::from_iter(files.into_keys());
        app.output.result(
            &json!({ "event": "schema", "path": folder.to_string_lossy(), "files": names }),
            &format!("Wrote {} in {}", names.join(", "), folder.display()),
        );
        Ok(())
    }
}
