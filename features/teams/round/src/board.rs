//! The state of a round, as every side sees it.

use serde::{Deserialize, Serialize};
use teams_api::Team;

/// Scores and timer. It is replicated whenever it changes, which the passing of time does not do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Board {
    /// Red's and blue's.
    pub scores: [u32; 2],
    /// The tick on which the time is up, or on which the round finished.
    pub ends: u64,
    /// Whether it is over.
    pub finished: bool,
    /// Counts the changes of the kill feed, so that a display reads that only when it must.
    pub(crate) feed: u32,
}

impl Board {
    /// The key under which it is replicated.
    pub const KEY: &str = "round";

    /// The team with the higher score, or `None` for a draw.
    pub fn leader(&self) -> Option<Team> {
        let [red, blue] = self.scores;
        (red != blue).then_some(if red > blue { Team::Red } else { Team::Blue })
    }
}

/// The key under which the lines of the kill feed are replicated.
pub(crate) const FEED: &str = "round.feed";
