//! A world's asset files, and who loads them.

use super::driver::World;
use crate::{AssetLoader, PackFiles};

/// # Assets
impl World {
    /// The files of its mode's packs, those for the other side of the network included.
    pub fn pack_files(&self) -> PackFiles {
        PackFiles::new(self.host().root(), self.0.mode.features.iter().map(|feature| feature.planned.clone()))
    }

    /// Has each later change load its assets before it commits. A clone of its [`config`](Self::config)
    /// passes the loader on to another world.
    pub fn set_asset_loader(&mut self, loader: AssetLoader) {
        self.0.setup.config.asset_loader = Some(loader);
    }
}
