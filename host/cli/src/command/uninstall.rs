//! `playset uninstall`

use playset_packaging::{ChangedFiles, PackSpec, Uninstalled, uninstall};
use serde_json::json;

use crate::app::App;
use crate::options::pack_spec;
use crate::outcome::Outcome;

/// Remove a pack that `playset install` added
#[derive(clap::Args)]
pub(crate) struct Uninstall {
    /// The pack. Give the version if several are installed
    #[arg(value_name = "NAME[@VERSION]", value_parser = pack_spec)]
    pack: PackSpec,
    /// Also delete files in its folder that were changed or added since
    #[arg(long)]
    force: bool,
}

impl Uninstall {
    pub fn run(self, app: &mut App) -> Outcome {
        let changed = if self.force { ChangedFiles::Delete } else { ChangedFiles::Refuse };
        let Uninstalled { name, version, folder, warnings, .. } =
            uninstall(&app.catalog()?, &self.pack, changed)?;
        app.output.result(
            &json!({ "event": "uninstall", "name": name, "version": version, "path": folder.to_string_lossy() }),
            &format!("Uninstalled {name} {version}"),
        );
        app.output.diagnostics(&warnings);
        Ok(())
    }
}
