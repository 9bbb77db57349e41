//! The course of a round: start, scores, finish, and the mode that follows.

use std::collections::VecDeque;
use std::num::NonZeroU32;

use playset_sdk::prelude::*;
use playset_sdk::{GameplayEvent, Priority, RequestOutcome, Role, Saved};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use teams_api::{Team, Teams};

use crate::board::{Board, FEED};
use crate::display::Display;

const SAVED_VERSION: u32 = 2;
const MENU: &str = "front_end";
const FEED_LINES: usize = 5;
const FEED_SECONDS: f64 = 6.0;

/// The settings that every scoring pack has.
#[derive(Clone, Debug, Deserialize)]
pub struct Rules {
    /// The first team to reach this wins.
    pub score_limit: NonZeroU32,
    /// After this long the higher score wins.
    pub time_limit: Seconds,
    /// How long the result is shown.
    pub result_time: Seconds,
    /// The experience that follows. If it is empty, the result stays. A dedicated server has nobody to
    /// choose from a menu, so in place of `front_end` it plays the same mode again.
    pub next: String,
}

/// A feature that decides what scores, and leaves the rest to a [`Round`].
pub trait Scoring: Feature {
    /// Its round.
    fn round(&mut self) -> &mut Round;

    /// Called with authority when somebody on this team has killed an enemy.
    fn killed_enemy(&mut self, team: Team) {
        let _ = team;
    }
}

/// A timed round between two teams. It starts on its first tick.
///
/// ```
/// use playset_sdk::prelude::*;
/// use teams_round::{Round, Rules, Scoring};
///
/// struct Stalemate(Round);
///
/// impl Feature for Stalemate {
///     type Settings = Rules;
///
///     fn stage(rules: Rules, registrar: &mut Registrar<Self>) -> Result<Self> {
///         Round::stage(rules, registrar).map(Self)
///     }
/// }
///
/// impl Scoring for Stalemate {
///     fn round(&mut self) -> &mut Round {
///         &mut self.0
///     }
/// }
/// ```
pub struct Round {
    rules: Rules,
    teams: Teams,
    display: Display,
    board: Option<Board>,
    published: Option<Board>,
    /// Each line, with the tick on which it goes.
    feed: VecDeque<(u64, String)>,
    /// The pawns that it has stopped, once the round is over.
    ceased_fire: Option<Vec<Actor>>,
    left: bool,
}

/// The fields of the event `round`.
#[derive(Serialize)]
struct Report {
    what: &'static str,
    winner: Option<&'static str>,
    scores: Scores,
}

#[derive(Serialize)]
struct Scores {
    red: u32,
    blue: u32,
}

impl Round {
    /// Declares the round's handlers. The manifest must list `hud` under `[uses]`.
    pub fn stage<F: Scoring>(rules: Rules, registrar: &mut Registrar<F>) -> Result<Self> {
        let role = registrar.role();
        if role.has_authority() {
            registrar.on_tick(|feature, cx| feature.round().advance(cx))?;
            // After a reload or a load, before the next tick's input.
            registrar.on_loaded(Priority::Normal, |feature, cx| feature.round().cease_fire(cx))?;
            registrar.on_event("Event.Kill", |feature, cx, kill| {
                if let Some(team) = feature.round().note_kill(cx, kill) {
                    feature.killed_enemy(team);
                }
                Ok(())
            })?;
            registrar.on_request_outcome(|feature, cx, outcome| feature.round().hear(cx, &outcome))?;
            registrar.on_drain(|feature, cx, seconds| {
                let when =
                    seconds.map_or("once it is empty".to_owned(), |left| format!("in {left:.0} seconds"));
                feature.round().announce(cx, format!("The server closes {when}"));
                Ok(())
            })?;
        }
        if role.has_display() {
            registrar.on_tick(|feature, cx| feature.round().display.draw(cx))?;
        }
        Ok(Self {
            display: Display::new(registrar.service()?, rules.score_limit.get()),
            rules,
            teams: Teams::new(),
            board: None,
            published: None,
            feed: VecDeque::new(),
            ceased_fire: None,
            left: false,
        })
    }

    /// Whether it has started and not finished.
    pub fn is_running(&self) -> bool {
        self.board.is_some_and(|board| !board.finished)
    }

    /// Gives a team a point, if the round is running. The winner is decided once a tick, so two teams that
    /// reach the limit together draw.
    pub fn score(&mut self, team: Team) {
        if let Some(board) = self.board.as_mut().filter(|board| !board.finished) {
            let score = &mut board.scores[team as usize];
            *score = score.saturating_add(1).min(self.rules.score_limit.get());
        }
    }

    /// For [`Feature::save`]: the scores, the timer and the feed, with the feature's own state.
    pub fn save(&self, own: &impl Serialize) -> Result<Option<Saved>> {
        Saved::new(SAVED_VERSION, &(self.board, own, &self.feed)).map(Some)
    }

    /// For [`Feature::restore`]: carries on a saved round, and gives the feature's own state.
    pub fn restore<T: DeserializeOwned>(&mut self, saved: &Saved) -> Result<T> {
        if saved.version() > SAVED_VERSION {
            return Err(Error::new("a newer build saved the round").help("upgrade this pack"));
        }
        let own;
        (self.board, own, self.feed) = match saved.version() {
            1 => saved.read().map(|(board, own)| (board, own, VecDeque::new()))?,
            _ => saved.read()?,
        };
        Ok(own)
    }

    fn advance(&mut self, cx: &mut Context) -> Result<()> {
        let (now, rate) = (cx.tick(), cx.tick_rate());
        let mut board = match self.board {
            Some(board) => board,
            None => {
                let (ends, feed) = (
                    now.saturating_add(rate.ticks(self.rules.time_limit)),
                    self.published.map_or(0, |it| it.feed),
                );
                let board = Board { ends, feed, ..Board::default() };
                report(cx, &board).map(|()| board)?
            }
        };
        if !board.finished
            && (now >= board.ends
                || board.scores.into_iter().any(|score| score >= self.rules.score_limit.get()))
        {
            (board.finished, board.ends) = (true, now);
            report(cx, &board)?;
        }
        if self.feed.pop_front_if(|(goes, _)| *goes <= now).is_some() {
            board.feed = board.feed.wrapping_add(1);
        }
        self.board = Some(board);
        self.publish(cx, board)?;
        if board.finished { self.wind_down(cx, board) } else { Ok(()) }
    }

    fn publish(&mut self, cx: &mut Context, board: Board) -> Result<()> {
        let before = self.published.replace(board);
        if before.is_none_or(|before| before.feed != board.feed) {
            cx.replicate(FEED, None, &Vec::from_iter(self.feed.iter().map(|(_, line)| line)))?;
        }
        if before == Some(board) { Ok(()) } else { cx.replicate(Board::KEY, None, &board) }
    }

    /// Stops the fighting, if the round is over.
    fn cease_fire(&mut self, cx: &mut Context) -> Result<()> {
        if self.ceased_fire.is_none() && self.board.is_some_and(|board| board.finished) {
            let pawns = self.ceased_fire.insert(Vec::new());
            cx.actors("Pawn", pawns);
            for &pawn in &*pawns {
                cx.inhibit(pawn, true)?;
                cx.cancel_ability(pawn, "fire")?;
            }
        }
        Ok(())
    }

    /// After a while it asks for the next mode.
    fn wind_down(&mut self, cx: &mut Context, board: Board) -> Result<()> {
        self.cease_fire(cx)?;
        let due = cx.tick().saturating_sub(board.ends) >= cx.tick_rate().ticks(self.rules.result_time);
        if due && !self.rules.next.is_empty() && !std::mem::replace(&mut self.left, true) {
            let repeats = cx.role() == Role::DedicatedServer && self.rules.next == MENU;
            let again = if repeats { cx.experiences()?.into_iter().find(|mode| mode.current) } else { None };
            cx.switch_fresh(again.as_ref().map_or(&self.rules.next, |mode| &mode.name))?;
        }
        Ok(())
    }

    /// If the next mode is refused, another round of this one is played, and its end asks again.
    fn hear(&mut self, cx: &mut Context, outcome: &RequestOutcome) -> Result<()> {
        if outcome.refusal.is_none()
            || !outcome.request.starts_with("switch ")
            || !std::mem::take(&mut self.left)
        {
            return Ok(());
        }
        for pawn in self.ceased_fire.take().into_iter().flatten() {
            if cx.class(pawn).is_some() {
                cx.inhibit(pawn, false)?;
            }
        }
        self.board = None;
        Ok(())
    }

    fn announce(&mut self, cx: &mut Context, line: String) {
        let Some(board) = &mut self.board else { return };
        if self.feed.len() == FEED_LINES {
            self.feed.pop_front();
        }
        self.feed.push_back((cx.tick() + cx.tick_rate().ticks(FEED_SECONDS), line));
        board.feed = board.feed.wrapping_add(1);
    }

    /// Adds a line to the feed. Gives the killer's team if the victim was its enemy.
    fn note_kill(&mut self, cx: &mut Context, kill: GameplayEvent) -> Option<Team> {
        self.board.filter(|board| !board.finished)?;
        let victims = self.teams.of(cx, kill.actor)?;
        let killer = kill.instigator.filter(|&killer| killer != kill.actor);
        let name =
            |pawn| cx.player_of(pawn).map_or_else(|| cx.name(pawn), |player| cx.player_name(player)).ok();
        let line = match killer.and_then(name) {
            Some(killer) => format!("{killer} eliminated {}", name(kill.actor)?),
            None => format!("{} fell", name(kill.actor)?),
        };
        self.announce(cx, line);
        self.teams.of(cx, killer?).filter(|&team| team != victims)
    }
}

fn report(cx: &mut Context, board: &Board) -> Result<()> {
    let [red, blue] = board.scores;
    let winner = match board.leader() {
        Some(Team::Red) => "red",
        Some(Team::Blue) => "blue",
        None => "draw",
    };
    let what = if board.finished { "finished" } else { "started" };
    cx.emit(
        "round",
        None,
        &Report { what, winner: board.finished.then_some(winner), scores: Scores { red, blue } },
    )
}
