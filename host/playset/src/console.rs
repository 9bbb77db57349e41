//! The console language: one for scripts, terminals and a game's own console.

mod actors;
mod bindings;
mod commands;
mod complete;
mod dispatch;
mod expect;
mod grammar;
mod inspect;
mod line;
mod modes;
mod operating;
mod overrides;
mod owning;
mod players;
mod report;
mod saves;
mod shell;
mod state;
mod words;

pub use complete::{Completions, ConsoleView};
pub use line::{Line, Step};
pub use owning::Console;
pub use report::{Prominence, Report};
pub use shell::Shell;
