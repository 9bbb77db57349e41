//! `playset search`

use playset_packaging::Trust;
use serde_json::json;

use crate::app::App;
use crate::delivery::{Indexes, row, to_json};
use crate::outcome::Outcome;
use crate::output::table;

/// Find packs in an index, by a word of their name or description
#[derive(clap::Args)]
pub(crate) struct Search {
    /// The word [default: list every pack]
    word: Option<String>,
    #[command(flatten)]
    indexes: Indexes,
}

impl Search {
    pub fn run(self, app: &mut App) -> Outcome {
        // It needs no game, and then trusts no key.
        let trust =
            if app.root().is_ok() { Trust::load(app.catalog()?.folders())? } else { Trust::default() };
        let packs = self.indexes.open(app)?.search(self.word.as_deref().unwrap_or_default(), &trust);
        let summary = |text: &str| text.lines().next().unwrap_or_default().chars().take(80).collect();
        let rows = Vec::from_iter(packs.iter().map(|pack| row(pack, summary(&pack.description))));
        app.output.result(
            &json!({ "event": "search", "packs": Vec::from_iter(packs.iter().map(to_json)) }),
            &if packs.is_empty() { "No pack was found".to_owned() } else { table(&rows) },
        );
        Ok(())
    }
}
