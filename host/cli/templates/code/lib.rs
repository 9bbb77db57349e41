//! Counts presses of a key, and shows the count. The key is in `feature.toml`.

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::{Content, Panel, Widget};

playset_sdk::export!({{type}}Feature);

/// Filled from `[settings]`.
#[derive(serde::Deserialize)]
struct Settings {
    step: u32,
}

struct {{type}}Feature {
    count: u32,
    panel: Panel<u32>,
}

impl Feature for {{type}}Feature {
    type Settings = Settings;

    // Declares what the feature handles. All of it goes again when the feature does.
    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
{{handles}}        registrar.on_input("Use{{type}}", move |this, cx, input| {
            if input.phase == Phase::Started {
                this.count += settings.step;
                this.show(cx)?;
{{calls}}            }
            Ok(())
        })?;
        let panel = Panel::new(registrar.service()?);
        Ok(Self { count: 0, panel })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.show(cx)
    }

    // These two carry the count over a hot reload.
    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(1, &self.count).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.count = saved.read()?;
        Ok(())
    }
}

impl {{type}}Feature {
    fn show(&mut self, cx: &mut Context) -> Result<()> {
        let text = format!("{{name}}: {}", self.count);
        playset_sdk::tracing::info!("{text}");
        let widget = Widget::new("status", Content::Text(text));
        self.panel.show(cx, self.count, |_| Ok(widget))
    }
}
