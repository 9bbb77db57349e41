//! Moves each pawn the way that its player steers. The keys are in `feature.toml`.

use playset_sdk::prelude::*;
use playset_services::{Scene, vector};

playset_sdk::export!(Walk);

#[derive(serde::Deserialize)]
struct Settings {
    speed: f32,
}

struct Walk;

impl Feature for Walk {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let scene = registrar.service::<dyn Scene>()?;
        let step = settings.speed / registrar.tick_rate().hertz() as f32;
        registrar.on_input("Walk", move |_, cx, input| {
            if let (Phase::Triggered, Some(direction)) = (input.phase, vector::normalize(input.value)) {
                scene.set_aim(cx, input.actor, direction)?;
                scene.move_by(cx, input.actor, vector::scale(direction, step))?;
            }
            Ok(())
        })?;
        Ok(Self)
    }
}
