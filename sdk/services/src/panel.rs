//! A widget that follows a value.

use playset_sdk::{Context, Result, Service};

use crate::{Content, Hud, Widget, WidgetId};

/// One widget, made anew only when the value that it shows has changed. Where there is no display or no
/// HUD it does nothing, so a pack can call it on every tick and on every side.
///
/// ```
/// use playset_sdk::prelude::*;
/// use playset_services::{Content, Panel, Widget};
///
/// fn show_coins(panel: &mut Panel<u32>, cx: &mut Context, coins: u32) -> Result<()> {
///     panel.show(cx, coins, |_| Ok(Widget::new("score", Content::Text(format!("{coins} coins")))))
/// }
/// ```
pub struct Panel<K> {
    hud: Service<dyn Hud>,
    shown: Option<Shown<K>>,
}

struct Shown<K> {
    id: WidgetId,
    key: K,
    /// The widget without its content: the part that [`Hud::update`] cannot change.
    frame: Widget,
}

impl<K: PartialEq> Panel<K> {
    /// A panel that shows nothing yet.
    pub fn new(hud: Service<dyn Hud>) -> Self {
        Self { hud, shown: None }
    }

    /// Shows what `draw` makes, unless the panel shows this `key` already.
    pub fn show(
        &mut self,
        cx: &mut Context,
        key: K,
        draw: impl FnOnce(&mut Context) -> Result<Widget>,
    ) -> Result<()> {
        if !cx.role().has_display() || !self.hud.is_provided(cx) {
            self.shown = None;
            return Ok(());
        }
        if self.shown.as_ref().is_some_and(|shown| shown.key == key) {
            return Ok(());
        }
        let mut frame = draw(cx)?;
        let content = std::mem::replace(&mut frame.content, Content::Hidden);
        if let Some(shown) = self.shown.as_mut().filter(|shown| shown.frame == frame) {
            shown.key = key;
            return self.hud.update(cx, shown.id, content);
        }
        self.hide(cx)?;
        let id = self.hud.show(cx, Widget { content, ..frame.clone() })?;
        self.shown = Some(Shown { id, key, frame });
        Ok(())
    }

    /// Takes the widget away, if there is one.
    pub fn hide(&mut self, cx: &mut Context) -> Result<()> {
        match self.shown.take() {
            Some(shown) if self.hud.is_provided(cx) => self.hud.remove(cx, shown.id),
            _ => Ok(()),
        }
    }
}
