//! How `run` and `serve` begin: in an experience, or from a save.

use std::path::{Path, PathBuf};

use playset::{Change, Host, Load, Save, WorldConfig};

use crate::outcome::Outcome;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Loading {
    /// Go on from this save, in its mode and at its tick rate; a relative path is in the game folder
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    load: Option<PathBuf>,
    /// Leave out the saved state of this feature; may be repeated
    #[arg(long, value_name = "FEATURE", requires = "load")]
    fresh: Vec<String>,
}

/// The first change of a world.
pub(crate) struct Start {
    pub change: Change,
    pub experience: String,
    pub config: WorldConfig,
}

impl Start {
    pub fn in_experience(experience: String, config: WorldConfig) -> Self {
        Self { change: Change::switch(&experience), experience, config }
    }
}

impl Loading {
    pub fn file(&self) -> Option<&Path> {
        self.load.as_deref()
    }

    /// `None` without `--load`.
    pub fn start(&self, host: &Host, config: &WorldConfig) -> Outcome<Option<Start>> {
        let Some(save) = self.load.as_ref().map(|file| Save::open(host.save_path(file))).transpose()? else {
            return Ok(None);
        };
        let summary = save.summary();
        Ok(Some(Start {
            change: self.fresh.iter().fold(Load::of(save), Load::fresh).into(),
            experience: summary.experience.unwrap_or_default(),
            config: config.clone().tick_rate(summary.tick_rate.hertz()),
        }))
    }
}
