//! The terminal prompt. It has a thread of its own, so the world ticks while somebody types.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use playset::Diagnostic;
use playset_admin::{Log, LogConfig};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, ExternalPrinter, Helper};

use super::incoming::Incoming;
use crate::outcome::Outcome;
use crate::output::Output;
use crate::terminal;

/// An open prompt. Dropping it gives the terminal back.
pub(super) struct Prompt {
    output: Output,
    /// Lets the thread show this text and read one more line.
    next: Sender<String>,
}

impl Prompt {
    /// The lines end with Ctrl-C or Ctrl-D.
    pub fn open(output: &Output) -> Outcome<(Self, Receiver<Incoming>)> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
        let mut editor = Editor::<Ask, DefaultHistory>::with_config(config).map_err(unusable)?;
        let (sender, lines) = mpsc::channel();
        editor.set_helper(Some(Ask(sender.clone())));
        terminal::remember();

        if let Ok(printer) = editor.create_external_printer() {
            // Printing waits for the editor, which may be waiting for completions from the world's thread.
            let mut config = LogConfig::default();
            (config.json, config.timestamps) = (output.is_json(), false);
            output.route_through(Some(Log::start(Printer(printer), config)));
        }

        let (next, prompts) = mpsc::channel::<String>();
        thread::spawn(move || {
            for prompt in prompts {
                let line = match editor.readline(&prompt) {
                    Ok(line) => Incoming::Line(line),
                    Err(ReadlineError::Eof | ReadlineError::Interrupted) => Incoming::Line("quit".to_owned()),
                    Err(error) => Incoming::Broken(unusable(error)),
                };
                let _ = sender.send(line);
            }
        });
        Ok((Self { output: output.clone(), next }, lines))
    }

    /// Asks for the next line.
    pub fn show(&self, prompt: String) {
        let _ = self.next.send(prompt);
    }
}

impl Drop for Prompt {
    fn drop(&mut self) {
        self.output.route_through(None);
        // An editor that still waits for a key prints the last text only after the printer has let go of it.
        thread::sleep(Duration::from_millis(30));
        terminal::restore();
    }
}

/// Prints above the line that is being typed. It is given whole lines.
struct Printer<P>(P);

impl<P: ExternalPrinter> io::Write for Printer<P> {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        self.0.print(String::from_utf8_lossy(lines).into_owned()).map_err(io::Error::other)?;
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn unusable(error: ReadlineError) -> Diagnostic {
    Diagnostic::error(format!("cannot read from the terminal: {error}")).help("give commands with --script")
}

/// Asks the world's thread for completions.
struct Ask(Sender<Incoming>);

impl Completer for Ask {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (reply, answer) = mpsc::channel();
        let _ = self.0.send(Incoming::Complete(line[..cursor].to_owned(), reply));
        let Ok(found) = answer.recv_timeout(Duration::from_secs(1)) else { return Ok((cursor, Vec::new())) };
        let space = if found.candidates.len() == 1 { " " } else { "" };
        let pair = |word: String| Pair { replacement: format!("{word}{space}"), display: word };
        Ok((found.start, found.candidates.into_iter().map(pair).collect()))
    }
}

impl Hinter for Ask {
    type Hint = String;
}

impl Highlighter for Ask {}

impl Validator for Ask {}

impl Helper for Ask {}
