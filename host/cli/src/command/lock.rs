//! `playset lock`

use playset_packaging::{LockScope, Locked, lock};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::count;

/// Write playset.lock: the version and hash of every pack of every mode, for --locked
#[derive(clap::Args)]
pub(crate) struct Lock {
    /// Also the packs that no mode has, so that they can be enabled by name
    #[arg(long)]
    all: bool,
}

impl Lock {
    pub fn run(self, app: &mut App) -> Outcome {
        app.refuse_locked()?;
        let scope = if self.all { LockScope::All } else { LockScope::Modes };
        let Locked { path, packs, .. } = lock(&app.host()?, scope)?;
        let listed = packs.iter().map(|(name, version)| json!({ "name": name, "version": version }));
        app.output.result(
            &json!({ "event": "lock", "path": path.to_string_lossy(), "packs": Vec::from_iter(listed) }),
            &format!("Wrote {} with {}", path.display(), count(packs.len(), "pack")),
        );
        Ok(())
    }
}
