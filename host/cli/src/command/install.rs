//! `playset install`

use std::path::PathBuf;

use playset_packaging::{Archive, Installed, about, install};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

/// Check an archive from `playset pack`, and add its pack to this game, beside other versions
#[derive(clap::Args)]
pub(crate) struct Install {
    /// The archive. A pack's code gets the game's rights, so install only what you trust
    file: PathBuf,
}

impl Install {
    pub fn run(self, app: &mut App) -> Outcome {
        let (root, catalog) = (app.root()?, app.catalog()?);
        let installed = app.with_progress(|progress| install(&catalog, Archive::open(&self.file)?, progress));
        let Installed { name, version, folder, is_new, warnings, .. } =
            installed.map_err(about(format!("cannot install {}", self.file.display())))?;
        app.output.diagnostics(&warnings);
        let (pack, shown) =
            (format!("{name} {version}"), folder.strip_prefix(&root).unwrap_or(&folder).display());
        app.output.result(
            &json!({ "event": "install", "name": name, "version": version, "path": folder.to_string_lossy(), "new": is_new }),
            &match (is_new, catalog.versions(name)) {
                (false, _) => format!("{pack} is in {shown} already"),
                (true, []) => format!("Installed {pack} in {shown}. In a running game, type `enable {name}`"),
                (true, _) => format!("Installed {pack} in {shown}. In a running game, type `reload {name}`"),
            },
        );
        Ok(())
    }
}
