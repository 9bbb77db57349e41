//! Walking, aiming and sprinting. Other packs change the pace through the attribute `Speed`.

use playset_sdk::InputEvent;
use playset_sdk::prelude::*;
use playset_services::{Scene, vector};

playset_sdk::export!(Movement);

#[derive(serde::Deserialize)]
struct Settings {
    sprint_multiplier: f32,
}

struct Movement {
    settings: Settings,
    scene: Service<dyn Scene>,
    step: f32,
    speed: Name,
    sprinting: Name,
    dead: Name,
}

impl Feature for Movement {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_input("Move", Self::walk)?;
        registrar.on_input("Aim", Self::aim)?;
        Ok(Self {
            settings,
            scene: registrar.service()?,
            step: registrar.tick_rate().step(),
            speed: "Speed".into(),
            sprinting: "State.Sprinting".into(),
            dead: "State.Dead".into(),
        })
    }
}

impl Movement {
    fn walk(&mut self, cx: &mut Context, input: InputEvent) -> Result<()> {
        if input.phase != Phase::Triggered || cx.has_tag(input.actor, self.dead) {
            return Ok(());
        }
        let mut speed = cx.attribute(input.actor, self.speed).unwrap_or(0.0) as f32;
        if cx.has_tag(input.actor, self.sprinting) {
            speed *= self.settings.sprint_multiplier;
        }
        // Two keys are no faster than one, and half a stick is half as fast.
        let offset = vector::scale(input.value, speed * self.step / vector::length(input.value).max(1.0));
        self.scene.move_by(cx, input.actor, offset).map(drop)
    }

    fn aim(&mut self, cx: &mut Context, input: InputEvent) -> Result<()> {
        if input.phase != Phase::Triggered || cx.has_tag(input.actor, self.dead) {
            return Ok(());
        }
        self.scene.set_aim(cx, input.actor, input.value)
    }
}
