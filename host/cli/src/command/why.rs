//! `playset why`

use playset::{Change, Diagnostic, Loading, PlayerKind, WorldConfig};
use serde_json::json;

use super::run::default_experience;
use crate::app::App;
use crate::outcome::Outcome;

/// Load an experience, and say who owns a feature, context, ability or tag in it
#[derive(clap::Args)]
pub(crate) struct Why {
    /// A feature, context, ability, effect, attribute, tag or actor
    name: String,
    /// A name, or the path of a file [default: as for run]
    experience: Option<String>,
    /// Look only at this actor, such as `player`
    #[arg(long)]
    actor: Option<String>,
}

impl Why {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
        world.add_player(PlayerKind::Local);
        world.apply(Change::switch(self.experience.map_or_else(|| default_experience(&host), Ok)?))?;
        let actor = self.actor.map(|name| {
            let names = Vec::from_iter(world.actors().filter_map(|actor| world.actor_name(actor))).join(", ");
            let missing =
                Diagnostic::error(format!("there is no actor `{name}`")).help(format!("choose from {names}"));
            world.find_actor(&name).ok_or(missing)
        });
        let message = world.why(&self.name, actor.transpose()?)?;
        app.output.result(&json!({ "event": "why", "message": message }), &message);
        Ok(())
    }
}
