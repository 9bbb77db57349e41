//! `playset dist`

use std::path::PathBuf;

use playset::catalog::Side;
use playset_packaging::{Shipped, portable};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::count;

/// Make a game folder that needs no toolchain: this program, built packs and experiences
#[derive(clap::Args)]
pub(crate) struct Dist {
    /// A new or empty folder, or one that this command made before
    dir: PathBuf,
    /// Leave out the code and assets of packs that run only on the other side
    #[arg(long, value_enum)]
    side: Option<For>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum For {
    /// For players who join a server
    Client,
    /// For a dedicated server
    Server,
}

impl Dist {
    pub fn run(self, app: &mut App) -> Outcome {
        app.prefer_release();
        let host = app.host()?;
        let dist = playset_packaging::Dist::new(self.dir).side(match self.side {
            Some(For::Client) => Side::Client,
            Some(For::Server) => Side::Server,
            None => Side::Both,
        });
        let Shipped { folder, packs, experiences, left_out, service_crates, warnings, .. } =
            app.with_progress(|progress| dist.write(&host, progress))?;
        app.output.diagnostics(&warnings);
        if self.side.is_none() && host.catalog().packs().any(|pack| pack.side == Side::Server) {
            app.output.note(
                "It has the server's packs too. For players who only join, --side client leaves them out.",
            );
        }
        let mut text = format!(
            "Wrote {} with {} and {}",
            folder.display(),
            count(packs, "pack"),
            count(experiences, "experience")
        );
        if !left_out.is_empty() {
            let names = Vec::from_iter(left_out.iter().map(|name| name.as_str()));
            text += &format!(". Left out the code and assets of {}", names.join(", "));
        }
        let service_crates = Vec::from_iter(service_crates.iter().map(|place| portable(place)));
        if !service_crates.is_empty() {
            text += &format!(". For modders, it has the source in {}", service_crates.join(", "));
        }
        app.output.result(
            &json!({ "event": "dist", "path": folder.to_string_lossy(), "packs": packs, "experiences": experiences,
                     "left_out": left_out, "service_crates": service_crates }),
            &text,
        );
        Ok(())
    }
}
