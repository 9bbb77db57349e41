//! Where a session's lines come from: a script, or a person at a prompt.

use std::path::Path;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use playset::{Console, Diagnostic};

use super::incoming::Incoming;
use super::prompt::Prompt;
use super::script;
use crate::outcome::Outcome;
use crate::output::Output;

pub(super) struct Lines {
    source: Source,
    incoming: Receiver<Incoming>,
    /// What came while the session waited.
    early: Option<Incoming>,
}

enum Source {
    Script { label: String, read: usize },
    Prompt { prompt: Prompt, shown: bool },
}

pub(super) enum Next {
    /// A line, with its script's name and its number there.
    Line(String, Option<(String, usize)>),
    /// No line yet.
    Pending,
    Ended,
    Broken(Diagnostic),
}

impl Lines {
    /// From a file, or from standard input for `-`.
    pub fn of_script(path: &Path) -> Outcome<Self> {
        let (label, incoming) = script::open(path)?;
        Ok(Self { source: Source::Script { label, read: 0 }, incoming, early: None })
    }

    pub fn of_prompt(output: &Output) -> Outcome<Self> {
        output.note("`help` lists the commands, Tab completes, and Ctrl-D quits.");
        let (prompt, incoming) = Prompt::open(output)?;
        Ok(Self { source: Source::Prompt { prompt, shown: false }, incoming, early: None })
    }

    pub fn is_script(&self) -> bool {
        matches!(self.source, Source::Script { .. })
    }

    /// Sleeps until something comes, or for this long.
    pub fn wait(&mut self, longest: Duration) {
        match self.early {
            Some(_) => std::thread::sleep(longest),
            None => self.early = self.incoming.recv_timeout(longest).ok(),
        }
    }

    /// Shows the prompt if it is due, and completes what is being typed. It never waits.
    pub fn next(&mut self, console: &Console) -> Next {
        if let Source::Prompt { prompt, shown: shown @ false } = &mut self.source {
            prompt.show(format!("{}> ", console.world().name()));
            *shown = true;
        }
        loop {
            match self.early.take().map_or_else(|| self.incoming.try_recv(), Ok) {
                Ok(Incoming::Line(text)) => return Next::Line(text, self.source.count_line()),
                Ok(Incoming::Complete(line, reply)) => _ = reply.send(console.complete(&line)),
                Ok(Incoming::Broken(error)) => return Next::Broken(error),
                Err(TryRecvError::Empty) => return Next::Pending,
                Err(TryRecvError::Disconnected) => return Next::Ended,
            }
        }
    }
}

impl Source {
    /// Gives the place of the line that has just come.
    fn count_line(&mut self) -> Option<(String, usize)> {
        match self {
            Self::Script { label, read } => {
                *read += 1;
                Some((label.clone(), *read))
            }
            Self::Prompt { shown, .. } => {
                *shown = false;
                None
            }
        }
    }
}
