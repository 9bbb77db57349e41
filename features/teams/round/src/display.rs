//! The widgets of a round. They read only what is replicated, so they are the same on every side.

use playset_sdk::prelude::*;
use playset_services::{Content, Hud, Panel, Widget};
use teams_api::Team;

use crate::board::{Board, FEED};

pub(crate) struct Display {
    key: Name,
    score_limit: u32,
    scores: [Panel<u32>; 2],
    clock: Panel<u64>,
    feed: Panel<u32>,
    result: Panel<()>,
}

impl Display {
    pub(crate) fn new(hud: Service<dyn Hud>, score_limit: u32) -> Self {
        Self {
            key: Board::KEY.into(),
            score_limit,
            scores: [Panel::new(hud), Panel::new(hud)],
            clock: Panel::new(hud),
            feed: Panel::new(hud),
            result: Panel::new(hud),
        }
    }

    pub(crate) fn draw(&mut self, cx: &mut Context) -> Result<()> {
        let Some(board) = cx.replicated::<Board>(self.key, None)? else { return Ok(()) };
        self.draw_score(cx, &board, Team::Red)?;
        let seconds = board.ends.saturating_sub(cx.server_tick()).div_ceil(cx.tick_rate().hertz().into());
        self.clock.show(cx, seconds, |_| {
            Ok(Widget::new("score", Content::Text(format!("{}:{:02}", seconds / 60, seconds % 60))))
        })?;
        self.draw_score(cx, &board, Team::Blue)?;
        self.feed.show(cx, board.feed, |cx| {
            let rows: Vec<String> = cx.replicated(FEED, None)?.unwrap_or_default();
            let list = Content::List { title: String::new(), rows: rows.clone(), selected: None };
            Ok(Widget::new("feed", if rows.is_empty() { Content::Hidden } else { list }))
        })?;
        if !board.finished {
            return self.result.hide(cx);
        }
        self.result.show(cx, (), |_| {
            let title =
                board.leader().map_or_else(|| "Draw".to_owned(), |team| format!("{} wins", team.title()));
            let rows = Team::ALL.map(|team| format!("{}\t{}", team.title(), board.scores[team as usize]));
            let list =
                Content::List { title, rows: rows.into(), selected: board.leader().map(|team| team as u32) };
            Ok(Widget { color: board.leader().map(Team::color), ..Widget::new("menu", list) })
        })
    }

    fn draw_score(&mut self, cx: &mut Context, board: &Board, team: Team) -> Result<()> {
        let score = board.scores[team as usize];
        self.scores[team as usize].show(cx, score, |_| {
            let bar = Content::Bar {
                label: team.title().into(),
                value: score as f32,
                max: self.score_limit as f32,
            };
            Ok(Widget { color: Some(team.color()), ..Widget::new("score", bar) })
        })
    }
}
