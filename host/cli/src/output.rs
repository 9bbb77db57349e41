//! Everything that the command line prints.
//!
//! Results go to standard output: as text, or with `--json` as one object a line. Notes, logs and progress
//! go to standard error. Text is made printable here, so a caller may pass on whatever a pack wrote.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use playset::{Diagnostic, Report, printable};
use playset_admin::{Log, LogConfig, Reply};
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
    prompt: Option<Log>,
    config: LogConfig,
    failed: bool,
    /// Whether results were lost to a full disk or the like.
    is_broken: bool,
}

struct Stream {
    sink: Sink,
    is_terminal: bool,
    color: bool,
}

enum Sink {
    Direct(Box<dyn Write + Send>),
    Buffered(Log),
    /// It could not be written.
    Closed,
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
            sink: Sink::Direct(writer),
            is_terminal,
            color: is_terminal && wants_color,
        };
        let (is_terminal, mut config) = (io::stdout().is_terminal(), LogConfig::default());
        (config.json, config.timestamps) = (json, false);
        let streams = Streams {
            stdout: stream(is_terminal, if json { terminal::take_stdout() } else { Box::new(io::stdout()) }),
            stderr: stream(io::stderr().is_terminal(), Box::new(io::stderr())),
            spinner: None,
            prompt: None,
            config,
            failed: false,
            is_broken: false,
        };
        Self { json, streams: Arc::new(Mutex::new(streams)) }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Whether an error was printed.
    pub fn has_failed(&self) -> bool {
        let streams = self.streams();
        streams.failed || streams.is_broken
    }

    /// Overrules what the errors so far have made of the exit status.
    pub fn set_failed(&self, failed: bool) {
        self.streams().failed = failed;
    }

    /// Changes which events are printed, and how.
    pub fn configure(&self, change: impl FnOnce(&mut LogConfig)) {
        change(&mut self.streams().config);
    }

    pub fn shows(&self, report: &Report) -> bool {
        self.streams().config.shows(report)
    }

    /// From now on lines are buffered, and dropped if a reader is too slow.
    pub fn never_wait(&self) {
        let Streams { stdout, stderr, config, .. } = &mut *self.streams();
        for stream in [stdout, stderr] {
            stream.sink = match std::mem::replace(&mut stream.sink, Sink::Closed) {
                Sink::Direct(writer) => Sink::Buffered(Log::start(writer, config.clone())),
                sink => sink,
            };
        }
    }

    pub fn dropped_lines(&self) -> u64 {
        let streams = self.streams();
        [&streams.stdout, &streams.stderr].into_iter().filter_map(Stream::log).map(Log::dropped).sum()
    }

    /// Gives the readers a moment for what is still buffered.
    pub fn finish(&self) {
        let mut streams = self.streams();
        if streams.stdout.log().is_some_and(|log| !log.flush(Duration::from_secs(2))) {
            streams.write(To::Stderr, "warning: the last of the output was not read in time, and is lost");
        }
        if let Some(error) = streams.stdout.log().and_then(Log::failure) {
            streams.give_up(To::Stdout, &error.into());
        }
        streams.stderr.log().map(|log| log.flush(Duration::from_millis(300)));
    }

    /// Prints what a server has answered.
    pub fn reply(&self, reply: &Reply) {
        self.event(&reply.json);
        if !self.json {
            let is_diagnostic = reply.json["event"] == "error" || reply.json["event"] == "warning";
            self.streams().styled(
                if is_diagnostic { To::Stderr } else { To::Stdout },
                Style::Plain,
                &reply.text,
            );
        }
    }

    /// Prints a result: `event` with `--json`, and else `text`.
    pub fn result(&self, event: &Value, text: &str) {
        self.event(event);
        self.text(Style::Plain, text);
    }

    /// Prints an object that has the key `event`, only with `--json`.
    pub fn event(&self, event: &Value) {
        if self.json {
            self.streams().json(To::Stdout, event);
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
        let mut streams = self.streams();
        if self.json && streams.config.timestamps {
            streams.json(To::Stderr, &json!({ "event": "log", "message": text }));
        } else {
            streams.styled(To::Stderr, Style::Faint, text);
        }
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
            let text = streams.config.text_line(&text);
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
    pub fn route_through(&self, prompt: Option<Log>) {
        self.progress(None);
        let old = std::mem::replace(&mut self.streams().prompt, prompt);
        drop(old);
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stream {
    fn log(&self) -> Option<&Log> {
        if let Sink::Buffered(log) = &self.sink { Some(log) } else { None }
    }
}

impl Streams {
    fn json(&mut self, to: To, event: &Value) {
        self.write(to, &self.config.json_line(event));
    }

    fn styled(&mut self, to: To, style: Style, text: &str) {
        let text = self.config.text_line(&printable(text.strip_suffix('\n').unwrap_or(text)));
        let color = if to == To::Stdout { self.stdout.color } else { self.stderr.color };
        match style {
            Style::Strong if color => self.write(to, &format!("\x1b[1m{text}\x1b[0m")),
            Style::Faint if color => self.write(to, &format!("\x1b[2m{text}\x1b[0m")),
            _ => self.write(to, &text),
        }
    }

    fn write(&mut self, to: To, text: &str) {
        let stream = if to == To::Stdout { &mut self.stdout } else { &mut self.stderr };
        let prompt = self.prompt.as_ref().filter(|prompt| stream.is_terminal && prompt.failure().is_none());
        let written = match (prompt, &mut stream.sink) {
            (Some(prompt), _) => return prompt.line(text),
            (None, Sink::Closed) => return,
            (None, Sink::Buffered(log)) => {
                log.line(text);
                log.failure().map_or(Ok(()), |error| Err(error.into()))
            }
            (None, Sink::Direct(writer)) => {
                let mut write =
                    || writer.write_all(format!("{text}\n").as_bytes()).and_then(|()| writer.flush());
                match &self.spinner {
                    Some(spinner) => spinner.suspend(write),
                    None => write(),
                }
            }
        };
        if let Err(error) = written {
            self.give_up(to, &error);
        }
    }

    fn give_up(&mut self, to: To, error: &io::Error) {
        let stream = if to == To::Stdout { &mut self.stdout } else { &mut self.stderr };
        stream.sink = Sink::Closed;
        if to == To::Stdout {
            interrupt::request();
            // A reader that has seen enough, such as `head`, is no failure. A full disk is one.
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.is_broken = true;
                self.write(To::Stderr, &format!("error: cannot write the output: {error}"));
            }
        }
    }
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
