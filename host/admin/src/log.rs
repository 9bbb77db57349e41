//! Output that a slow reader cannot hold up.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use playset::{Report, printable};
use serde_json::{Value, json};

/// How long the reader gets for what is left when the log is dropped.
const PATIENCE: Duration = Duration::from_secs(1);
/// The most that is written at once, so that room is made as the reader goes on.
const PIECE: usize = 64 << 10;

/// What a [`Log`] writes. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogConfig {
    /// How many bytes may wait for the reader. The default is 16 MiB.
    pub buffer: usize,
    /// Whether each event is a JSON object, as it is by default, or words for people.
    pub json: bool,
    /// Whether each event has the time of day, in UTC. The default is that it has.
    pub timestamps: bool,
    /// The only kinds of event to write, or all if it is empty.
    pub only: BTreeSet<String>,
    /// Kinds to leave out.
    pub skip: BTreeSet<String>,
}

impl Default for LogConfig {
    fn default() -> Self {
        Self { buffer: 16 << 20, json: true, timestamps: true, only: BTreeSet::new(), skip: BTreeSet::new() }
    }
}

impl LogConfig {
    /// Whether a report is of a kind that is written. Errors, warnings and the answers to commands always are.
    #[doc(hidden)]
    pub fn shows(&self, report: &Report) -> bool {
        let kind = report.json["event"].as_str().unwrap_or_default();
        report.event().is_none()
            || report.diagnostic().is_some()
            || (self.only.is_empty() || self.only.contains(kind)) && !self.skip.contains(kind)
    }

    /// An event as one line of JSON. That lets some control characters stand bare, and a terminal would obey them.
    #[doc(hidden)]
    pub fn json_line(&self, event: &Value) -> String {
        let mut line = event.to_string();
        if self.timestamps && event.as_object().is_some_and(|it| !it.is_empty() && !it.contains_key("time")) {
            line.insert_str(1, &format!("\"time\":\"{}\",", now()));
        }
        if matches!(printable(&line), Cow::Borrowed(_)) {
            return line;
        }
        let escape = |c: char| match printable(c.encode_utf8(&mut [0; 4])) {
            Cow::Borrowed(same) => same.to_owned(),
            Cow::Owned(_) => format!("\\u{:04x}", u32::from(c)),
        };
        line.chars().map(escape).collect()
    }

    /// Text as a line for people.
    #[doc(hidden)]
    pub fn text_line(&self, text: &str) -> String {
        if self.timestamps { format!("{} {text}", now()) } else { text.to_owned() }
    }

    fn line(&self, event: &Value, text: impl FnOnce() -> String) -> String {
        if self.json { self.json_line(event) } else { self.text_line(&text()) }
    }
}

fn now() -> impl std::fmt::Display {
    humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH))
}

/// Writes lines from a thread of its own, so that no call waits for the reader.
///
/// Once its buffer is full, whole lines are dropped until the reader has taken half of it. The event `dropped` then
/// stands in their place, with their number as `lines`. Dropping the log gives the reader a second for the rest.
pub struct Log(Arc<Shared>);

struct Shared {
    config: LogConfig,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<u8>,
    /// What waits, and what the thread has taken and not yet written.
    unwritten: usize,
    /// The lines that were dropped since the last that was not, and in all.
    gap: u64,
    dropped: u64,
    failure: Option<io::ErrorKind>,
    is_closed: bool,
}

impl Log {
    /// Starts the thread.
    pub fn start(writer: impl Write + Send + 'static, config: LogConfig) -> Self {
        let shared = Arc::new(Shared { config, state: Mutex::default(), changed: Condvar::new() });
        let own = Arc::clone(&shared);
        thread::spawn(move || {
            let failure = own.write_to(writer).err().map(|error| error.kind());
            let mut state = own.state();
            *state = State { failure, is_closed: true, dropped: state.dropped, ..State::default() };
            own.changed.notify_all();
        });
        Self(shared)
    }

    /// Writes an event or an answer, if it is of a kind that is [shown](LogConfig::shows).
    pub fn report(&self, report: &Report) {
        if self.0.config.shows(report) {
            self.line(&self.0.config.line(&report.json, || report.text()));
        }
    }

    /// Writes text as it is, and a line end.
    pub fn line(&self, text: &str) {
        let mut state = self.0.state();
        if state.is_closed {
            return;
        }
        // One line is taken however long it is.
        if state.gap > 0 || (state.unwritten > 0 && state.unwritten + text.len() >= self.0.config.buffer) {
            state.gap += 1;
            state.dropped += 1;
        } else if state.push(text) {
            self.0.changed.notify_all();
        }
    }

    /// How many lines have been dropped.
    pub fn dropped(&self) -> u64 {
        self.0.state().dropped
    }

    /// Why nothing more can be written, as when the reader has gone or the disk is full.
    pub fn failure(&self) -> Option<io::ErrorKind> {
        self.0.state().failure
    }

    /// Waits until all is written, or for this long. Says whether nothing is left.
    pub fn flush(&self, patience: Duration) -> bool {
        let waited = self.0.changed.wait_timeout_while(self.0.state(), patience, |state| state.unwritten > 0);
        waited.is_ok_and(|(state, _)| state.unwritten == 0)
    }
}

impl State {
    /// Says whether the thread may be asleep.
    fn push(&mut self, text: &str) -> bool {
        self.waiting.extend(text.as_bytes());
        self.waiting.push(b'\n');
        self.unwritten += text.len() + 1;
        self.unwritten == text.len() + 1
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        loop {
            let waited = self.changed.wait_while(self.state(), |it| it.waiting.is_empty() && !it.is_closed);
            let taken = std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).waiting);
            if taken.is_empty() {
                return Ok(());
            }
            let mut rest = &taken[..];
            while !rest.is_empty() {
                let line_end = rest.iter().skip(PIECE).position(|&byte| byte == b'\n');
                let piece;
                (piece, rest) = rest.split_at(line_end.map_or(rest.len(), |end| PIECE + end + 1));
                writer.write_all(piece).and_then(|()| writer.flush())?;
                self.make_room(piece.len());
            }
        }
    }

    fn make_room(&self, written: usize) {
        let mut state = self.state();
        state.unwritten -= written;
        if state.gap > 0 && state.unwritten <= self.config.buffer / 2 {
            let lines = std::mem::take(&mut state.gap);
            let text = || format!("{lines} lines were dropped, since they were not read in time");
            state.push(&self.config.line(&json!({ "event": "dropped", "lines": lines }), text));
        }
        self.changed.notify_all();
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.flush(PATIENCE);
        self.0.state().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl std::fmt::Debug for Log {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Log").field("config", &self.0.config).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;

    #[test]
    fn a_reader_that_stalls_loses_whole_lines_and_is_told_how_many() {
        let (reader, writer) = io::pipe().unwrap();
        let log = Log::start(writer, LogConfig { buffer: 10_000, timestamps: false, ..LogConfig::default() });
        (0..100_000).for_each(|number| log.line(&json!({ "event": "line", "number": number }).to_string()));
        let (mut next, mut dropped) = (0, 0);
        let mut lines = BufReader::new(reader).lines();
        while next < 100_000 {
            let event: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            let lost = event["lines"].as_u64();
            assert!(lost.is_some() || event["number"] == next, "{event} in place of {next}");
            (next, dropped) = (next + lost.unwrap_or(1), dropped + lost.unwrap_or(0));
        }
        assert!(dropped > 50_000);
        assert_eq!((next, log.dropped()), (100_000, dropped));

        drop(lines);
        log.line("to nobody");
        assert!(log.flush(Duration::from_secs(60)));
        assert_eq!(log.failure(), Some(io::ErrorKind::BrokenPipe));
    }

    #[test]
    fn json_keeps_its_value_but_cannot_drive_a_terminal() {
        let event = json!({ "text": "a\u{1b}[2J\u{9b}2J\u{202e}é" });
        let line = LogConfig { timestamps: false, ..LogConfig::default() }.json_line(&event);
        assert_eq!(line, r#"{"text":"a\u001b[2J\u009b2J\u202eé"}"#);
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), event);

        let stamped: Value = serde_json::from_str(&LogConfig::default().json_line(&event)).unwrap();
        let time = humantime::parse_rfc3339(stamped["time"].as_str().unwrap()).unwrap();
        assert!(
            time > SystemTime::UNIX_EPOCH && time <= SystemTime::now() && stamped["text"] == event["text"]
        );
    }
}
