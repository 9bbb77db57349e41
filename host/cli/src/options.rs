//! The options of every command, and arguments that several take.

use std::path::PathBuf;

use playset_packaging::PackSpec;
use tracing::level_filters::LevelFilter;

/// What every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command", about = None, long_about = None)]
pub(crate) struct Options {
    /// The game folder [default: the nearest one upwards with experiences/, else this program's own]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Another folder of packs, which is only read; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub packs: Vec<PathBuf>,
    /// Write overrides, bindings, installed packs and caches here [default: the game folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub user: Option<PathBuf>,
    /// Take only the packs in playset.lock, and refuse one that is missing or differs
    #[arg(long, global = true)]
    pub locked: bool,
    /// Print one JSON object a line, and nothing else, on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// How source packs are built [default: dev, but release for shipping]
    #[arg(long, global = true, value_enum)]
    pub profile: Option<Profile>,
    /// Build source packs as WebAssembly, and run that build of every pack that has one
    #[arg(long, global = true)]
    pub sandboxed: bool,
    /// The least important log messages to show: off, error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
}

/// Reads `NAME[@VERSION]`. The message stands alone, since clap puts its own `error:` before it.
pub(crate) fn pack_spec(text: &str) -> Result<PackSpec, String> {
    text.parse::<PackSpec>().map_err(|error| error.message)
}

/// One of cargo's profiles.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Profile {
    Dev,
    Release,
}

impl From<Profile> for playset_dev::Profile {
    fn from(profile: Profile) -> Self {
        match profile {
            Profile::Dev => Self::Dev,
            Profile::Release => Self::Release,
        }
    }
}
