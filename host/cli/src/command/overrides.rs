//! `playset block`, `unblock`, `pin` and `unpin`

use playset::{Host, Name, Override};
use playset_catalog::Severity;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Keep a feature out of every mode, also in games that are running
    Block { feature: String },
    /// Lift a block
    Unblock { feature: String },
    /// Fix a feature's version, also in games that are running
    Pin {
        #[arg(value_name = "FEATURE@VERSION")]
        version: String,
    },
    /// Lift a pin
    Unpin { feature: String },
}

impl Command {
    pub fn run(self, app: &mut App) -> Outcome {
        let (done, change) = match self {
            Self::Block { feature } => (format!("Blocked {feature}"), Override::Block(feature)),
            Self::Unblock { feature } => (format!("Unblocked {feature}"), Override::Unblock(feature)),
            Self::Pin { version } => (format!("Pinned {version}"), Override::Pin(version)),
            Self::Unpin { feature } => (format!("Unpinned {feature}"), Override::Unpin(feature)),
        };
        let host = app.host()?;
        let loadable = loadable(&host);
        let overrides = change.save(&host)?;
        for experience in loadable {
            for mut fault in host.plan(experience.as_str()).err().into_iter().flatten() {
                fault.message = format!("`{experience}` no longer loads: {}", fault.message);
                app.output.diagnostics(&[fault.with_severity(Severity::Warning)]);
            }
        }
        app.output.result(
            &json!({ "event": "overrides", "blocks": overrides.blocks, "pins": overrides.pins }),
            &done,
        );
        Ok(())
    }
}

fn loadable(host: &Host) -> Vec<Name> {
    host.catalog().experience_names().filter(|name| host.plan(name.as_str()).is_ok()).collect()
}
