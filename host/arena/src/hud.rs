//! The `hud` service: a list of widgets, each of which goes with whoever showed it.

use std::collections::BTreeMap;

use playset::sdk::{Result, Ticket};
use playset::services::{Content, Hud, Widget, WidgetId};
use playset::{Context, Player};

use crate::Arena;

#[derive(Debug, Default)]
pub(crate) struct Board {
    /// Each with the ticket of its undo. Ids only grow, so these are oldest first.
    shown: BTreeMap<WidgetId, (Widget, Ticket)>,
    issued: u64,
}

impl Board {
    pub(crate) fn widgets(&self) -> impl Iterator<Item = &Widget> {
        self.shown.values().map(|(widget, _)| widget)
    }
}

#[derive(Clone)]
pub(crate) struct ArenaHud;

impl Hud for ArenaHud {
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId> {
        let id = on_board(cx, |board| {
            board.issued += 1;
            WidgetId(board.issued)
        })?;
        let undo = cx.on_undo(widget.player.map(Player::controller), move |_: &mut Self, cx| {
            on_board(cx, |board| _ = board.shown.remove(&id))
        })?;
        on_board(cx, |board| board.shown.insert(id, (widget, undo)))?;
        Ok(id)
    }

    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()> {
        on_board(cx, |board| {
            if let Some((widget, _)) = board.shown.get_mut(&widget) {
                widget.content = content;
            }
        })
    }

    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()> {
        on_board(cx, |board| board.shown.remove(&widget))?.map_or(Ok(()), |(_, undo)| cx.withdraw(undo))
    }
}

fn on_board<T>(cx: &mut Context, edit: impl FnOnce(&mut Board) -> T) -> Result<T> {
    cx.with_game(|arena: &mut Arena| edit(&mut arena.board))
}
