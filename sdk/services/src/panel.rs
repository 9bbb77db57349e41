//! A widget that follows a value.

use playset_sdk::{Context, ErrorKind, Result, Service};

use crate::{Badge, Charges, Content, Hud, Widget, WidgetId};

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

/// What [`Content`] cannot hold.
enum Extra {
    None,
    Effects(Vec<Badge>),
    Charges(Charges),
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
        self.show_with(cx, key, |cx| Ok((draw(cx)?, Extra::None)))
    }

    /// Like [`show`](Self::show), for a row of effects. The widget's own content does not count.
    pub fn show_effects(
        &mut self,
        cx: &mut Context,
        key: K,
        draw: impl FnOnce(&mut Context) -> Result<(Widget, Vec<Badge>)>,
    ) -> Result<()> {
        self.show_with(cx, key, |cx| draw(cx).map(|(frame, effects)| (frame, Extra::Effects(effects))))
    }

    /// The same for the charges of an ability.
    pub fn show_charges(
        &mut self,
        cx: &mut Context,
        key: K,
        draw: impl FnOnce(&mut Context) -> Result<(Widget, Charges)>,
    ) -> Result<()> {
        self.show_with(cx, key, |cx| draw(cx).map(|(frame, charges)| (frame, Extra::Charges(charges))))
    }

    fn show_with(
        &mut self,
        cx: &mut Context,
        key: K,
        draw: impl FnOnce(&mut Context) -> Result<(Widget, Extra)>,
    ) -> Result<()> {
        if !cx.role().has_display() || !self.hud.is_provided(cx) {
            self.shown = None;
            return Ok(());
        }
        if self.shown.as_ref().is_some_and(|shown| shown.key == key) {
            return Ok(());
        }
        let (mut frame, extra) = draw(cx)?;
        let content = std::mem::replace(&mut frame.content, Content::Hidden);
        let (id, content) = match self.shown.as_mut().filter(|shown| shown.frame == frame) {
            Some(shown) => {
                shown.key = key;
                (shown.id, Some(content))
            }
            None => {
                self.hide(cx)?;
                let id = self.hud.show(cx, Widget { content, ..frame.clone() })?;
                self.shown = Some(Shown { id, key, frame });
                (id, None)
            }
        };
        // A HUD that was built on Playset 1.0 lacks the later methods.
        let lacks =
            |result: &Result<()>| result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unsupported);
        match extra {
            Extra::None => content.map_or(Ok(()), |content| self.hud.update(cx, id, content)),
            Extra::Effects(effects) => match self.hud.update_effects(cx, id, effects.clone()) {
                result if lacks(&result) => self.hud.update(cx, id, effects.into()),
                result => result,
            },
            Extra::Charges(charges) => match self.hud.update_charges(cx, id, charges.clone()) {
                result if lacks(&result) => self.hud.update(cx, id, charges.into()),
                result => result,
            },
        }
    }

    /// Takes the widget away, if there is one.
    pub fn hide(&mut self, cx: &mut Context) -> Result<()> {
        match self.shown.take() {
            Some(shown) if self.hud.is_provided(cx) => self.hud.remove(cx, shown.id),
            _ => Ok(()),
        }
    }
}
