//! `playset install`

use std::path::PathBuf;

use playset_packaging::{Archive, Installer, PackRequest, about};

use crate::app::App;
use crate::delivery::{self, Indexes};
use crate::outcome::Outcome;

/// Add packs to this game, beside other versions: all of them or none
#[derive(clap::Args)]
pub(crate) struct Install {
    /// An archive, or a pack of the index. Native code gets the game's rights, so install only what you trust
    #[arg(required = true, value_name = "FILE|NAME[@REQUIREMENT]")]
    wanted: Vec<PathBuf>,
    #[command(flatten)]
    indexes: Indexes,
}

impl Install {
    pub fn run(self, app: &mut App) -> Outcome {
        let catalog = app.catalog()?;
        let (mut packs, mut reads_index) = (Vec::<PackRequest>::new(), self.indexes.are_given());
        for given in &self.wanted {
            let text = given.to_string_lossy();
            let is_path = given.is_file()
                || given.join("pack.json").is_file()
                || text.contains(['/', '\\'])
                || text.split('@').next().is_some_and(|name| name.contains('.'));
            if is_path || self.indexes.locations(app)?.is_empty() {
                packs.push(Archive::open(given).map_err(about(format!("cannot install {text}")))?.into());
            } else {
                packs.push(text.parse()?);
                reads_index = true;
            }
        }
        let mut installer = Installer::new(&catalog)?;
        if reads_index {
            installer = installer.index(self.indexes.open(app)?);
        }
        delivery::install(app, &catalog, installer.plan(packs)?)
    }
}
