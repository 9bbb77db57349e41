//! `playset status`

use std::time::Duration;

use playset::printable;
use playset_net::{ServerInfo, resolve};
use serde_json::json;

use crate::app::App;
use crate::network::DEFAULT_ADDRESS;
use crate::outcome::Outcome;

/// Ask a server for its mode, players and packs, without joining
#[derive(clap::Args)]
pub(crate) struct Status {
    /// The server's host and port
    #[arg(value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    address: String,
}

impl Status {
    pub fn run(self, app: &mut App) -> Outcome {
        let info = ServerInfo::query(resolve(&self.address)?, Duration::from_secs(3))?;
        let ServerInfo { game, experience, clients, max_clients, players, packs, .. } = info;
        let listed = Vec::from_iter(packs.iter().map(|(name, version)| format!("{name} {version}")));
        let rows = [
            ("game", game.as_ref().map(ToString::to_string).unwrap_or_default()),
            ("mode", experience.clone().unwrap_or_default()),
            ("clients", format!("{clients} of {max_clients}")),
            ("players", players.join(", ")),
            ("packs", listed.join(", ")),
        ];
        let rows = rows.iter().filter(|(_, text)| !text.is_empty());
        let lines = Vec::from_iter(
            rows.map(|(key, text)| format!("{key:<9}{}", printable(&text.replace('\n', " ")))),
        );
        let packs =
            Vec::from_iter(packs.iter().map(|(name, version)| json!({ "name": name, "version": version })));
        let event = json!({
            "event": "status", "game": game, "experience": experience, "clients": clients,
            "max_clients": max_clients, "players": players, "packs": packs,
        });
        app.output.result(&event, &lines.join("\n"));
        Ok(())
    }
}
