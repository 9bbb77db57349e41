//! A HUD that draws nothing and remembers what is on it.

use std::collections::BTreeMap;

use playset_sdk::{Context, Player, Result};
use playset_services::{Content, Hud, Widget, WidgetId};

#[derive(Clone)]
pub(super) struct RecordingHud;

/// Kept in the world, where the test can read it.
#[derive(Default)]
pub(super) struct Widgets {
    pub shown: BTreeMap<WidgetId, Widget>,
    made: u64,
}

impl Hud for RecordingHud {
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId> {
        let id = cx.with_game(|widgets: &mut Widgets| {
            widgets.made += 1;
            WidgetId(widgets.made)
        })?;
        cx.on_undo(widget.player.map(Player::controller), move |hud: &mut Self, cx| hud.remove(cx, id))?;
        cx.with_game(|widgets: &mut Widgets| widgets.shown.insert(id, widget)).map(|_| id)
    }

    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()> {
        cx.with_game(|widgets: &mut Widgets| {
            widgets.shown.entry(widget).and_modify(|widget| widget.content = content);
        })
    }

    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()> {
        cx.with_game(|widgets: &mut Widgets| drop(widgets.shown.remove(&widget)))
    }
}
