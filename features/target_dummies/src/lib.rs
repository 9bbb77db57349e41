//! Stands dummies in the level. Their health is in `feature.toml`.

use playset_sdk::prelude::*;
use playset_services::Scene;

playset_sdk::export!(Dummies);

#[derive(serde::Deserialize)]
struct Settings {
    positions: Vec<[f32; 2]>,
}

struct Dummies {
    settings: Settings,
    scene: Service<dyn Scene>,
}

impl Feature for Dummies {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        Ok(Self { settings, scene: registrar.service()? })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        if !cx.role().has_authority() {
            return Ok(());
        }
        self.settings.positions.iter().try_for_each(|&[x, y]| {
            let dummy = cx.spawn("Dummy.Target")?;
            self.scene.set_position(cx, dummy, [x, y, 0.0])
        })
    }
}
