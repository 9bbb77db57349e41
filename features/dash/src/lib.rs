//! A short burst of speed. Its key, cost and cooldown are in `feature.toml`.

use playset_sdk::Cue;
use playset_sdk::prelude::*;
use playset_services::{Scene, vector};

playset_sdk::export!(DashFeature);

#[derive(serde::Deserialize)]
struct Settings {
    distance: f32,
    time: Seconds,
}

struct DashFeature;

impl Feature for DashFeature {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let dash = Dash { settings, steer: registrar.input_action("Move")?, scene: registrar.service()? };
        registrar.ability("dash", dash)?;
        Ok(Self)
    }
}

struct Dash {
    settings: Settings,
    steer: Name,
    scene: Service<dyn Scene>,
}

impl Ability for Dash {
    async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
        cx.commit()?;
        cx.cue(Cue::new("Cue.Dash").on(pawn))?;

        // Go the way that the player steers, or else the way that the pawn aims.
        let steering =
            cx.player_of(pawn).and_then(|player| vector::normalize(cx.input(player, self.steer).1));
        let direction = steering.map_or_else(|| self.scene.aim(cx, pawn), Ok)?;

        let ticks = cx.tick_rate().ticks(self.settings.time).max(1);
        for _ in 0..ticks {
            self.scene.move_by(cx, pawn, vector::scale(direction, self.settings.distance / ticks as f32))?;
            cx.next_tick().await?;
        }
        Ok(())
    }
}
