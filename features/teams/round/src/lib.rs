//! What every scoring rule needs: two scores, a timer, a winner, a kill feed, and their widgets.
#![forbid(unsafe_code)]

mod board;
mod display;
mod round;

pub use board::Board;
pub use round::{Round, Rules, Scoring};
