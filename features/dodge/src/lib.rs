//! A roll. That it stops attacks is said in `feature.toml`, with its keys, cost and cooldown.

use playset_sdk::Cue;
use playset_sdk::prelude::*;
use playset_services::{Scene, vector};

playset_sdk::export!(DodgeFeature);

#[derive(serde::Deserialize)]
struct Settings {
    distance: f32,
    time: Seconds,
}

struct DodgeFeature;

impl Feature for DodgeFeature {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let steering = [registrar.input_action("DodgeToward")?, registrar.input_action("Move")?];
        let dodge = Dodge { settings, steering, cue: "Cue.Dodge".into(), scene: registrar.service()? };
        registrar.ability("dodge", dodge)?;
        Ok(Self)
    }
}

struct Dodge {
    settings: Settings,
    /// The first of these input actions that has a value gives the direction.
    steering: [Name; 2],
    cue: Name,
    scene: Service<dyn Scene>,
}

impl Ability for Dodge {
    async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
        cx.commit()?;
        cx.cue(Cue::new(self.cue).on(pawn))?;

        let steering = cx.player_of(pawn).and_then(|player| {
            self.steering.iter().find_map(|&action| vector::normalize(cx.input(player, action).1))
        });
        let direction = steering.map_or_else(|| self.scene.aim(cx, pawn), Ok)?;

        // The roll slows down in a line, and its steps add up to the distance.
        let ticks = cx.tick_rate().ticks(self.settings.time).max(1);
        let unit = self.settings.distance / (ticks as f32 * (ticks as f32 + 1.0) / 2.0);
        for left in (1..=ticks).rev() {
            self.scene.move_by(cx, pawn, vector::scale(direction, unit * left as f32))?;
            cx.next_tick().await?;
        }
        Ok(())
    }
}
