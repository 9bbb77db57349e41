//! Everything that the command line prints.
//!
//! Results go to standard output: as text, or with `--json` as one object a line. Notes, logs and progress
//! go to standard error. Text is made printable here, so a caller may pass on whatever a pack wrote.

use std::borrow::Cow;
use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use playset::Diagnostic;
use playset::printable;
use serde_json::{Value, json};

use crate::{interrupt, terminal};

/// How a line looks on a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Strong,
    Faint,
}

/// A handle to the output, for any thread.
#[derive(Clone)]
pub(crate) struct Output {
    json: bool,
    streams: Arc<Mutex<Streams>>,
}

struct Streams {
    stdout: Stream,
    stderr: Stream,
    spinner: Option<ProgressBar>,
    /// While a prompt is open, it prints what is meant for the terminal, above the line being typed.
    prompt: Option<Sender<String>>,
    failed: bool,
}

struct Stream {
    /// `None` once it could not be written.
    writer: Option<Box<dyn Write + Send>>,
    is_terminal: bool,
    color: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum To {
    Stdout,
    Stderr,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let wants_color = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|term| term != "dumb");
        let stream = |is_terminal, writer| Stream {
            writer: Some(writer),
            is_terminal,
            color: is_terminal && wants_color,
        };
        let is_terminal = io::stdout().is_terminal();
        let streams = Streams {
            stdout: stream(is_terminal, if json { terminal::take_stdout() } else { Box::new(io::stdout()) }),
            stderr: stream(io::stderr().is_terminal(), Box::new(io::stderr())),
            spinner: None,
            prompt: None,
            failed: false,
        };
        Self { json, streams: Arc::new(Mutex::new(streams)) }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Whether an error was printed.
    pub fn has_failed(&self) -> bool {
        self.streams().failed
    }

    /// Prints a result: `event` with `--json`, and else `text`.
    pub fn result(&self, event: &Value, text: &str) {
        self.event(event);
        self.text(Style::Plain, text);
    }

    /// Prints an object that has the key `event`, only with `--json`.
    pub fn event(&self, event: &Value) {
        if self.json {
            self.streams().write(To::Stdout, &json_line(event));
        }
    }

    /// Prints lines of a result, only without `--json`.
    pub fn text(&self, style: Style, text: &str) {
        if !self.json {
            self.streams().styled(To::Stdout, style, text);
        }
    }

    /// Prints what is no result, on standard error.
    pub fn note(&self, text: &str) {
        self.streams().styled(To::Stderr, Style::Faint, text);
    }

    /// Prints errors and warnings. An error makes the exit status 1.
    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let kind = if diagnostic.is_error() { "error" } else { "warning" };
            let mut event = json!({ "event": kind, "message": diagnostic.to_string() });
            if let Some(feature) = diagnostic.feature {
                event["feature"] = feature.as_str().into();
            }
            self.diagnostic(diagnostic, &event);
        }
    }

    /// Prints an error or a warning, which is `event` with `--json`.
    pub fn diagnostic(&self, diagnostic: &Diagnostic, event: &Value) {
        self.event(event);
        let mut streams = self.streams();
        streams.failed |= diagnostic.is_error();
        if !self.json {
            let text = if streams.stderr.color { diagnostic.colored() } else { diagnostic.to_string() };
            streams.write(To::Stderr, &text);
        }
    }

    /// Shows what is being waited for, if standard error is a terminal with no prompt. `None` ends that.
    pub fn progress(&self, text: Option<&str>) {
        let mut streams = self.streams();
        match text {
            Some(text) if streams.stderr.is_terminal && streams.prompt.is_none() => {
                let spinner = streams.spinner.get_or_insert_with(|| {
                    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
                    let spinner = ProgressBar::new_spinner()
                        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
                    spinner.enable_steady_tick(Duration::from_millis(100));
                    spinner
                });
                spinner.set_message(printable(text).replace('\n', " "));
            }
            _ => streams.spinner.take().iter().for_each(ProgressBar::finish_and_clear),
        }
    }

    /// Sends what is meant for the terminal to a prompt, or with `None` to the terminal again.
    pub fn route_through(&self, prompt: Option<Sender<String>>) {
        self.progress(None);
        self.streams().prompt = prompt;
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Streams {
    fn styled(&mut self, to: To, style: Style, text: &str) {
        let text = printable(text.strip_suffix('\n').unwrap_or(text));
        let color = if to == To::Stdout { self.stdout.color } else { self.stderr.color };
        match style {
            Style::Strong if color => self.write(to, &format!("\x1b[1m{text}\x1b[0m")),
            Style::Faint if color => self.write(to, &format!("\x1b[2m{text}\x1b[0m")),
            _ => self.write(to, &text),
        }
    }

    fn write(&mut self, to: To, text: &str) {
        let stream = if to == To::Stdout { &mut self.stdout } else { &mut self.stderr };
        let line = format!("{text}\n");
        if stream.is_terminal && self.prompt.as_ref().is_some_and(|prompt| prompt.send(line.clone()).is_ok())
        {
            return;
        }
        let Some(writer) = &mut stream.writer else { return };
        let mut write = || writer.write_all(line.as_bytes()).and_then(|()| writer.flush());
        let written = match &self.spinner {
            Some(spinner) => spinner.suspend(write),
            None => write(),
        };
        let Err(error) = written else { return };
        stream.writer = None;
        if to == To::Stdout {
            interrupt::request();
            // A reader that has seen enough, such as `head`, is no failure. A full disk is one.
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.failed = true;
                self.write(To::Stderr, &format!("error: cannot write the output: {error}"));
            }
        }
    }
}

/// JSON lets some control characters stand bare, and a terminal would obey them.
fn json_line(event: &Value) -> String {
    let line = event.to_string();
    if matches!(printable(&line), Cow::Borrowed(_)) {
        return line;
    }
    let escape = |c: char| match printable(c.encode_utf8(&mut [0; 4])) {
        Cow::Borrowed(same) => same.to_owned(),
        Cow::Owned(_) => format!("\\u{:04x}", u32::from(c)),
    };
    line.chars().map(escape).collect()
}

/// Rows as columns that line up, two spaces in.
pub(crate) fn table<const N: usize>(rows: &[[String; N]]) -> String {
    // One long cell must not push every other row apart.
    const WIDEST: usize = 40;
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(|column| width(column).min(WIDEST));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("  {:width$}", cell.replace('\n', " ")));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// "1 pack", "2 packs".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_its_value_but_cannot_drive_a_terminal() {
        let event = json!({ "text": "a\u{1b}[2J\u{9b}2J\u{202e}é" });
        let line = json_line(&event);
        assert_eq!(line, r#"{"text":"a\u001b[2J\u009b2J\u202eé"}"#);
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), event);
    }
}
