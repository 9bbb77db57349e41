//! Console commands from other programs.
//!
//! A caller sends one line. It gets lines of JSON, of which the last says how the command ended.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use playset::{ConsoleView, Diagnostic, EventKind, Prominence, Report, Step};
use playset_net::Network;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::socket::{self, Listener, Stream};

const LONGEST_LINE: u64 = 1 << 16;
const MOST_CALLERS: usize = 64;
/// How long a caller may take to send its line, or to take an answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// An event or an answer, as [`Admin::send`] gets it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// As `--json` prints it.
    pub json: Value,
    /// In words for people.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Said {
    Reply(Reply),
    Ended { succeeded: bool },
    Refused(String),
}

/// A local socket on which the user who runs the server, and no other, gives console commands.
///
/// Once a frame, pass the console's reports to [`follow`](Self::follow). Then run each
/// [`next_line`](Self::next_line), and give what came of it to [`answer`](Self::answer). No call waits. Dropping it
/// removes the socket.
pub struct Admin {
    door: Arc<Door>,
    lines: Receiver<(String, Sender<Said>)>,
    /// Whose line is being run.
    current: Option<Sender<Said>>,
    waiting: Vec<Caller>,
}

struct Door {
    listener: Listener,
    is_closed: AtomicBool,
    callers: AtomicUsize,
}

struct Caller {
    replies: Sender<Said>,
    /// The tick that it waits for. Without one it waits for a change of mode.
    until: Option<u64>,
    has_failed: bool,
}

impl Admin {
    /// Listens at this path. A socket that a dead server has left there is replaced.
    ///
    /// # Errors
    /// The path is taken, too long or not writable, or this is no Unix system.
    pub fn bind(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let listener = Listener::bind(path).map_err(|error| {
            Diagnostic::error(format!("cannot open the admin socket {}: {error}", path.display()))
                .help("give a free path of under 100 bytes, in a folder that this user may write to")
        })?;
        let door = Arc::new(Door { listener, is_closed: false.into(), callers: 0.into() });
        let (own, (sender, lines)) = (Arc::clone(&door), mpsc::channel());
        thread::spawn(move || own.attend(&sender));
        Ok(Self { door, lines, current: None, waiting: Vec::new() })
    }

    /// Takes a line that has come.
    pub fn next_line(&mut self) -> Option<String> {
        let (line, replies) = self.lines.try_recv().ok()?;
        self.current = Some(replies);
        Some(line)
    }

    /// Answers the last line, with its step and the reports that running it gave. A caller that has asked for a
    /// change of mode stays until that has come out, and one that has asked for ticks hears all that happens in them.
    pub fn answer(&mut self, step: Step, reports: &[Report], console: ConsoleView<'_>) {
        let Some(replies) = self.current.take() else { return };
        let until = if let Step::Tick(ticks) = step {
            Some(console.world().ticks().saturating_add(ticks))
        } else {
            None
        };
        let mut caller = Caller { replies, until, has_failed: step == Step::Failed };
        caller.hear(reports.iter());
        let is_answered = reports.iter().any(|report| report.event().is_none());
        if until.is_some() || (step == Step::Done && !is_answered && console.is_loading()) {
            self.waiting.push(caller);
        } else {
            caller.end();
        }
    }

    /// Passes on all other reports to the callers that wait.
    pub fn follow(&mut self, reports: &[Report], console: ConsoleView<'_>, network: Option<&Network>) {
        let is_loading = console.is_loading() || network.is_some_and(Network::is_loading);
        self.waiting.retain_mut(|caller| {
            let hears_all = caller.until.is_some();
            let is_there =
                caller.hear(reports.iter().filter(|report| hears_all || is_about_the_mode(report)));
            let stays = is_there && caller.until.map_or(is_loading, |tick| console.world().ticks() < tick);
            if !stays {
                caller.end();
            }
            stays
        });
    }

    /// Runs a line on the server that listens at this path, as `playset ctl` does. It hands over each reply as it
    /// comes, and says whether the command succeeded.
    ///
    /// # Errors
    /// No server listens there, it is another user's, or it ended before the command did.
    pub fn send(path: impl AsRef<Path>, line: &str, mut hear: impl FnMut(Reply)) -> Result<bool, Diagnostic> {
        let path = path.as_ref();
        let failed = |why: &dyn std::fmt::Display, help: &str| {
            Diagnostic::error(format!("cannot use the admin socket {}: {why}", path.display())).help(help)
        };
        let as_owner = "run this as the user who runs the server";
        if line.contains(['\n', '\r']) || line.len() as u64 >= LONGEST_LINE {
            return Err(failed(&"a command is one line of under 64 KiB", "send each by itself"));
        }
        let mut stream = socket::connect(path).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => failed(&"it is another user's", as_owner),
            _ => failed(&error, "check that the server runs, with this path as its --admin"),
        })?;
        // A server that refuses the caller may have hung up already. What it said can still be read.
        _ = stream.write_all(format!("{line}\n").as_bytes());
        for said in serde_json::Deserializer::from_reader(BufReader::new(stream)).into_iter() {
            match said {
                Ok(Said::Reply(reply)) => hear(reply),
                Ok(Said::Ended { succeeded }) => return Ok(succeeded),
                Ok(Said::Refused(why)) => return Err(failed(&why, as_owner)),
                Err(_) => break,
            }
        }
        Err(failed(&"the server hung up before the command had ended", "see the server's log"))
    }
}

fn is_about_the_mode(report: &Report) -> bool {
    use EventKind::{Committed, Diagnostic, Experience, Feature};
    let kind = report.event().map(|event| &event.kind);
    matches!(kind, Some(Committed(_) | Diagnostic(_)))
        || matches!(kind, Some(Experience { .. } | Feature { .. })) && report.prominence >= Prominence::Mode
}

impl Caller {
    /// Says whether it is still there, as far as is known.
    fn hear<'a>(&mut self, mut reports: impl Iterator<Item = &'a Report>) -> bool {
        reports.all(|report| {
            self.has_failed |= self.until.is_none() && report.diagnostic().is_some_and(Diagnostic::is_error);
            self.replies.send(Said::Reply(Reply { json: report.json.clone(), text: report.text() })).is_ok()
        })
    }

    fn end(&self) {
        _ = self.replies.send(Said::Ended { succeeded: !self.has_failed });
    }
}

impl Door {
    fn attend(self: Arc<Self>, lines: &Sender<(String, Sender<Said>)>) {
        loop {
            let accepted = self.listener.accept();
            if self.is_closed.load(Ordering::Acquire) {
                return;
            }
            match accepted {
                Ok((stream, false)) => _ = say(&stream, &Said::Refused("it is another user's".to_owned())),
                Ok((stream, true)) if self.callers.load(Ordering::Acquire) < MOST_CALLERS => {
                    self.callers.fetch_add(1, Ordering::AcqRel);
                    let (door, lines) = (Arc::clone(&self), lines.clone());
                    let spawned = thread::Builder::new().spawn(move || {
                        _ = converse(&stream, &lines);
                        door.callers.fetch_sub(1, Ordering::AcqRel);
                    });
                    self.callers.fetch_sub(spawned.is_err().into(), Ordering::AcqRel);
                }
                // Too many callers or open files, which passes.
                _ => thread::sleep(Duration::from_millis(100)),
            }
        }
    }
}

fn converse(stream: &Stream, lines: &Sender<(String, Sender<Said>)>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut line = String::new();
    BufReader::new(stream.take(LONGEST_LINE)).read_line(&mut line)?;
    // Half a command may be another command.
    let line = line.strip_suffix('\n').ok_or(ErrorKind::UnexpectedEof)?;
    let (sender, replies) = mpsc::channel();
    lines.send((line.trim_end_matches('\r').to_owned(), sender)).map_err(|_| ErrorKind::BrokenPipe)?;
    replies.iter().try_for_each(|said| say(stream, &said))
}

fn say(mut stream: &Stream, said: &Said) -> io::Result<()> {
    stream.write_all((serde_json::to_string(said)? + "\n").as_bytes())
}

impl Drop for Admin {
    /// The last answers, such as that to `quit`, get a moment to go out.
    fn drop(&mut self) {
        self.door.is_closed.store(true, Ordering::Release);
        self.door.listener.close();
        (self.current, self.waiting, self.lines) = (None, Vec::new(), mpsc::channel().1);
        let began = Instant::now();
        while self.door.callers.load(Ordering::Acquire) > 0 && began.elapsed() < Duration::from_millis(300) {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl std::fmt::Debug for Admin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Admin").field("waiting", &self.waiting.len()).finish_non_exhaustive()
    }
}
