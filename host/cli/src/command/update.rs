//! `playset update` and `playset outdated`

use playset_packaging::Installer;
use serde_json::json;

use crate::app::App;
use crate::delivery::{self, Indexes};
use crate::outcome::Outcome;
use crate::output::{Style, table};

/// Install the newer versions that fit this game, beside the old
#[derive(clap::Args)]
pub(crate) struct Update {
    #[command(flatten)]
    indexes: Indexes,
}

impl Update {
    pub fn run(self, app: &mut App) -> Outcome {
        let catalog = app.catalog()?;
        let installation = Installer::new(&catalog)?.index(self.indexes.open(app)?).plan_update()?;
        let count = installation.packs().len();
        delivery::install(app, &catalog, installation)?;
        app.output.event(&json!({ "event": "update", "installed": count }));
        if count == 0 {
            app.output.text(Style::Plain, "No newer version fits");
        }
        Ok(())
    }
}

/// List the packs of which an index has a newer version
#[derive(clap::Args)]
pub(crate) struct Outdated {
    #[command(flatten)]
    indexes: Indexes,
}

impl Outdated {
    pub fn run(self, app: &mut App) -> Outcome {
        let packs = Installer::new(&app.catalog()?)?.index(self.indexes.open(app)?).outdated()?;
        let mut rows = vec![["pack", "has", "fits", "newest"].map(str::to_owned)];
        let mut listed = Vec::new();
        for playset_packaging::Outdated { name, current, fitting, newest, .. } in packs {
            listed.push(json!({ "name": name, "current": current, "fitting": fitting, "newest": newest }));
            let fitting = fitting.map_or("-".to_owned(), |version| version.to_string());
            rows.push([name.to_string(), current.to_string(), fitting, newest.to_string()]);
        }
        let text = if listed.is_empty() { "No pack has a newer version".to_owned() } else { table(&rows) };
        app.output.result(&json!({ "event": "outdated", "packs": listed }), &text);
        Ok(())
    }
}
