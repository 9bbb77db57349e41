//! A console at work: where its lines come from, how time passes, and what gets printed.

mod clock;
mod feed;
mod prompt;
mod recorder;
mod recording;
mod replay;
mod script;
mod tape;

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use playset::{Completions, Console, DeviceEvent, Diagnostic, Line, Prominence, Report, Step, World};

use self::clock::Clock;
use self::feed::Feed;
use self::prompt::Prompt;
use self::recorder::Recorder;
pub(crate) use self::replay::Replay;
use crate::command::Outcome;
use crate::interrupt;
use crate::network::Network;
use crate::output::Output;
use crate::watch::Watch;

/// The longest that a session sleeps before it looks at saved files and at Ctrl-C.
const NAP: Duration = Duration::from_millis(10);
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A frame stops ticking after this long, so that a world which cannot keep up still draws and listens.
const LONGEST_FRAME: Duration = Duration::from_millis(50);

/// A running game, for a front end that owns the frame loop.
///
/// ```no_run
/// fn play(session: &mut playset_cli::Session) -> Result<(), playset::Diagnostics> {
///     while !session.is_over() {
///         for report in session.advance() {
///             // Play cues, and show errors.
///         }
///         // Draw `session.console().world()`, and give device events to `session.feed`.
///         session.wait();
///     }
///     Ok(())
/// }
///
/// fn main() -> std::process::ExitCode {
///     playset_cli::main_with_window(playset::Host::builder(), play)
/// }
/// ```
pub struct Session {
    console: Console,
    output: Output,
    feed: Feed,
    input: Option<Input>,
    watch: Option<Watch>,
    /// It ticks the first world.
    network: Option<Network>,
    recorder: Option<Recorder>,
    replay: Option<Replay>,
    /// `None` while only `tick` moves time.
    clock: Option<Clock>,
    polled: Instant,
    /// The ticks that must pass before the next line.
    owed: u64,
    /// The ticks until the run ends by itself.
    left: Option<u64>,
    quit: bool,
}

enum Incoming {
    Line(String),
    Complete(String, Sender<Completions>),
    /// No more can be read.
    Broken(Diagnostic),
}

struct Input {
    source: Source,
    lines: Receiver<Incoming>,
    /// What came while the session waited.
    next: Option<Incoming>,
}

enum Source {
    Script { label: String, read: usize },
    Prompt { prompt: Prompt, shown: bool },
}

impl Session {
    /// One in which only `tick` moves time, and which prints reports from this prominence up.
    pub(crate) fn new(console: Console, output: Output, shown: Prominence) -> Self {
        Self {
            console,
            feed: Feed::new(output.clone(), shown),
            output,
            input: None,
            watch: None,
            network: None,
            recorder: None,
            replay: None,
            clock: None,
            polled: Instant::now(),
            owed: 0,
            left: None,
            quit: false,
        }
    }

    /// Takes lines from a file, or from standard input for `-`. The run ends with them.
    pub(crate) fn read_script(&mut self, path: &Path) -> Outcome {
        let (label, lines) = script::open(path)?;
        self.input = Some(Input { source: Source::Script { label, read: 0 }, lines, next: None });
        Ok(())
    }

    /// Takes lines from the terminal.
    pub(crate) fn open_prompt(&mut self) -> Outcome {
        self.output.note("`help` lists the commands, Tab completes, and Ctrl-D quits.");
        let (prompt, lines) = Prompt::open(&self.output)?;
        self.input = Some(Input { source: Source::Prompt { prompt, shown: false }, lines, next: None });
        Ok(())
    }

    /// From now on every world ticks by the clock, and `tick N` waits.
    pub(crate) fn start_clock(&mut self) {
        self.clock = Some(Clock::new(self.console.world().config().tick_rate, Instant::now()));
    }

    /// From now on it prints reports from this prominence up.
    pub(crate) fn show_from(&mut self, shown: Prominence) {
        self.feed = Feed::new(self.output.clone(), shown);
    }

    /// From now on only `tick` moves time.
    pub(crate) fn stop_clock(&mut self) {
        self.clock = None;
    }

    /// Ends the run after this many ticks, and not before, unless it is told to quit.
    pub(crate) fn end_after(&mut self, ticks: Option<u64>) {
        self.left = ticks;
    }

    pub(crate) fn watch(&mut self, watch: Watch) {
        self.watch = Some(watch);
    }

    /// From now on the first world is a server or a client, in real time.
    pub(crate) fn connect(&mut self, network: Network) {
        self.network = Some(network);
        self.start_clock();
    }

    /// Runs to the end with no front end.
    pub(crate) fn run(&mut self) {
        loop {
            self.advance();
            if self.is_over() {
                return;
            }
            self.wait();
        }
    }

    /// Prints what has happened, and lets no time pass.
    pub(crate) fn flush(&mut self) -> Vec<Report> {
        let reports = self.console.drain_reports();
        self.feed.print(&reports, &self.console, self.clock.is_some());
        if let Some(watch) = &mut self.watch {
            watch.observe(&reports);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.observe(&self.console, &reports);
        }
        reports
    }

    /// Runs a line and the ticks that it asks for, in a session with no clock.
    pub(crate) fn perform(&mut self, line: &str) -> Vec<Report> {
        self.execute(line);
        let mut reports = self.flush();
        while self.owed > 0 && !self.is_over() {
            reports.extend(self.advance());
        }
        reports
    }

    /// The console, which holds the worlds.
    pub fn console(&self) -> &Console {
        &self.console
    }

    /// The console, to feed its worlds.
    pub fn console_mut(&mut self) -> &mut Console {
        &mut self.console
    }

    /// Takes in what the devices of the console's player did, so that `--record` sees it too.
    pub fn feed(&mut self, event: DeviceEvent) {
        if let Some(player) = self.admit(Some(event)) {
            self.console.world_mut().feed(player, [event]);
        }
    }

    /// Lets go of all of that player's keys, as when the window loses focus.
    pub fn release_keys(&mut self) {
        if let Some(player) = self.admit(None) {
            self.console.world_mut().release_keys(player);
        }
    }

    /// How much of the time until the next tick has passed, from 0 to 1, to draw between two ticks.
    pub fn tick_fraction(&self) -> f32 {
        self.clock.as_ref().map_or(1.0, |clock| clock.fraction(Instant::now()))
    }

    /// Runs a console line. Its answer comes with the next [`advance`](Self::advance).
    pub fn execute<'a>(&mut self, line: impl Into<Line<'a>>) -> Step {
        let line = line.into();
        let step = self.console.execute(line);
        self.tape_line(line.text(), step);
        match step {
            Step::Tick(ticks) => self.owed = ticks,
            Step::Quit => self.quit = true,
            _ => {}
        }
        step
    }

    /// Does a frame's work: applies saved files, and runs the lines and the ticks that are due. It prints
    /// what happened, and gives that too.
    pub fn advance(&mut self) -> Vec<Report> {
        let start = Instant::now();
        if let Some(watch) = &mut self.watch {
            watch.poll(&mut self.console);
        }
        if start >= self.polled + POLL_INTERVAL {
            self.polled = start;
            self.console.poll();
        }
        let mut reports = self.flush();
        while !self.is_over()
            && start.elapsed() < LONGEST_FRAME
            && (self.take_line() || self.take_replayed() || self.take_tick())
        {
            reports.extend(self.flush());
        }
        reports
    }

    /// Sleeps until there may be more to do. A window that waits for its display has no need of it.
    pub fn wait(&mut self) {
        let nap = match &self.clock {
            Some(clock) => clock.until_next(Instant::now()).min(NAP),
            None if self.owes_ticks() => return,
            None => NAP,
        };
        let listens = self.listens();
        match self.input.as_mut().filter(|input| listens && input.next.is_none()) {
            Some(input) => input.next = input.lines.recv_timeout(nap).ok(),
            None => std::thread::sleep(nap),
        }
    }

    /// Whether the run should end: on `quit`, Ctrl-C, the end of the script, or the last tick.
    pub fn is_over(&self) -> bool {
        let script_goes_on = self.clock.is_none() && self.input.is_some() && self.owed == 0;
        self.quit
            || interrupt::requested()
            || (self.left == Some(0) && !script_goes_on && !self.is_replay_due())
    }

    fn owes_ticks(&self) -> bool {
        self.owed > 0 || (self.input.is_none() && self.left.is_some())
    }

    fn take_tick(&mut self) -> bool {
        let owes = self.owes_ticks();
        match self.clock.as_mut().map(|clock| clock.take(Instant::now())) {
            Some(true) => {
                let mut worlds = self.console.worlds_mut();
                let end = self.network.as_mut().and_then(|network| network.tick(worlds.next()?));
                worlds.for_each(World::tick);
                end.iter().for_each(|errors| self.output.diagnostics(errors));
                self.quit |= end.is_some();
            }
            None if owes => self.console.world_mut().tick(),
            _ => return false,
        }
        self.owed = self.owed.saturating_sub(1);
        self.left = self.left.map(|left| left.saturating_sub(1));
        true
    }

    /// In a script, each command finishes before the next begins. A person need not wait for a load.
    fn listens(&self) -> bool {
        let is_script = matches!(self.input, Some(Input { source: Source::Script { .. }, .. }));
        let is_loading = self.console.is_loading() || self.network.as_ref().is_some_and(Network::is_loading);
        self.owed == 0 && !(is_script && self.clock.is_some() && is_loading)
    }

    fn take_line(&mut self) -> bool {
        let listens = self.listens();
        let Some(Input { source, lines, next }) = self.input.as_mut().filter(|_| listens) else {
            return false;
        };
        if let Source::Prompt { prompt, shown: shown @ false } = source {
            prompt.show(format!("{}> ", self.console.world().name()));
            *shown = true;
        }
        match next.take().map_or_else(|| lines.recv_timeout(Duration::ZERO), Ok) {
            Ok(Incoming::Line(text)) => {
                let place = match source {
                    Source::Script { label, read } => {
                        *read += 1;
                        Some((label.clone(), *read))
                    }
                    Source::Prompt { shown, .. } => {
                        *shown = false;
                        None
                    }
                };
                self.console.poll();
                self.execute(
                    place
                        .as_ref()
                        .map_or(Line::from(&*text), |(file, number)| Line::at(file, *number, &text)),
                );
            }
            Ok(Incoming::Complete(line, reply)) => _ = reply.send(self.console.complete(&line)),
            Ok(Incoming::Broken(error)) => {
                self.output.diagnostics(&[error]);
                self.quit = true;
            }
            Err(RecvTimeoutError::Timeout) => return false,
            Err(RecvTimeoutError::Disconnected) => (self.input, self.quit) = (None, self.left.is_none()),
        }
        true
    }
}
