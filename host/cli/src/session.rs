//! A console at work: where its lines come from, how time passes, and what gets printed.

mod feed;
mod incoming;
mod lines;
mod operator;
mod profile;
mod prompt;
mod saving;
mod script;
mod tape;
mod watching;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use playset::catalog::Severity;
use playset::{Change, Console, DeviceEvent, Line, Loading, Prominence, Report, Step, World};
use playset_dev::{Cargo, Input, Replay};
use playset_net::{Agones, Listen, Network, Pace};
use serde_json::json;

use self::feed::Feed;
pub(crate) use self::feed::shown;
use self::lines::{Lines, Next};
use self::operator::Operator;
use self::tape::Tape;
use self::watching::Watching;
use crate::interrupt;
use crate::outcome::Outcome;
use crate::output::Output;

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
    input: Option<Lines>,
    /// Whether the lines are those of a person who looks after it, and no script.
    is_attended: bool,
    operator: Operator,
    watch: Option<Watching>,
    /// It ticks the first world.
    network: Option<Network>,
    agones: Option<Agones>,
    autosave: Option<playset::Autosave>,
    tape: Option<Tape>,
    replay: Option<Replay>,
    /// `None` while only `tick` moves time.
    clock: Option<Pace>,
    polled: Instant,
    /// The ticks that must pass before the next line.
    owed: u64,
    /// The ticks until the run ends by itself.
    left: Option<u64>,
    quit: bool,
}

impl Session {
    /// One in which only `tick` moves time, and which prints reports from this prominence up.
    pub(crate) fn new(console: Console, output: Output, shown: Prominence) -> Self {
        Self {
            console,
            feed: Feed::new(output.clone(), shown),
            output,
            input: None,
            is_attended: false,
            operator: Operator::default(),
            watch: None,
            network: None,
            agones: None,
            autosave: None,
            tape: None,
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
        self.input = Some(Lines::of_script(path)?);
        Ok(())
    }

    /// Takes lines from the terminal.
    pub(crate) fn open_prompt(&mut self) -> Outcome {
        self.input = Some(Lines::of_prompt(&self.output)?);
        Ok(())
    }

    /// Takes lines from the terminal, or from whatever standard input is. Its end does not end the run.
    pub(crate) fn attend(&mut self) -> Outcome {
        self.is_attended = true;
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            return self.open_prompt();
        }
        self.end_after(Some(u64::MAX));
        self.read_script(Path::new("-"))
    }

    /// From now on every world ticks by the clock, and `tick N` waits.
    pub(crate) fn start_clock(&mut self) {
        self.clock = Some(Pace::new(self.console.world().config().tick_rate));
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

    /// From now on saved files apply. `experience` is what the world is about to load.
    pub(crate) fn watch(&mut self, cargo: &Cargo, experience: &str) -> Outcome {
        self.watch = Some(Watching::start(&self.console, cargo, experience)?);
        Ok(())
    }

    /// Call it before anything has been done to the world.
    pub(crate) fn record(&mut self, path: &Path) -> Outcome {
        self.tape.insert(Tape::start(path, &self.console)?).follow(&mut self.console, &self.output);
        Ok(())
    }

    /// Writes what has been recorded, if anything was to be.
    pub(crate) fn save_recording(&mut self) -> Outcome {
        self.tape.take().map_or(Ok(()), |tape| tape.save(&self.console, &self.output))
    }

    /// Plays a recording up to its first mode, so that nobody has to watch the recorded load.
    pub(crate) fn replay(&mut self, replay: Replay) {
        self.left = Some(self.left.unwrap_or(u64::MAX).min(replay.ticks()));
        self.replay = Some(replay);
        while self.console.world().experience().is_none() && !self.is_over() {
            _ = self.take_replayed() || self.take_tick();
            self.flush();
        }
    }

    /// Makes its first change, and then serves the first world.
    pub(crate) fn serve(&mut self, listen: Listen, first: Change, agones: Option<Agones>) -> Outcome {
        let loaded = self.console.world_mut().apply(first);
        self.flush();
        loaded?;
        self.output.never_wait();
        let network = Network::serve(self.console.world_mut(), listen)?;
        if let Some(address) = network.address() {
            let mut event = json!({ "event": "listening", "address": address });
            let mut text = format!("listening on {address}");
            if let Some(metrics) = self.operator.metrics.as_ref().map(|metrics| metrics.address()) {
                event["metrics"] = json!(metrics);
                text += &format!(", with metrics at http://{metrics}/metrics");
            }
            self.output.result(&event, &text);
        }
        self.agones = agones;
        self.connect(network);
        Ok(())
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
        if let Some(admin) = &mut self.operator.admin {
            admin.follow(&reports, self.console.view(), self.network.as_ref());
        }
        self.pass_on(&reports);
        reports
    }

    fn pass_on(&mut self, reports: &[Report]) {
        let had_failed = self.operator.is_excused.then(|| self.output.has_failed());
        self.feed.print(reports, &self.console, self.clock.is_some());
        if let Some(had_failed) = had_failed {
            self.output.set_failed(had_failed);
            self.operator.is_excused = self.is_loading();
        }
        if let Some(watch) = &mut self.watch {
            watch.observe(reports);
        }
        if let Some(tape) = &mut self.tape {
            tape.follow(&mut self.console, &self.output);
        }
    }

    fn is_loading(&self) -> bool {
        self.console.is_loading() || self.network.as_ref().is_some_and(Network::is_loading)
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
        self.admit(Input::Device(event));
    }

    /// Lets go of all of that player's keys, as when the window loses focus.
    pub fn release_keys(&mut self) {
        self.admit(Input::ReleaseKeys);
    }

    /// How much of the time until the next tick has passed, from 0 to 1, to draw between two ticks.
    pub fn tick_fraction(&self) -> f32 {
        self.clock.as_ref().map_or(1.0, Pace::fraction)
    }

    /// Runs a console line. Its answer comes with the next [`advance`](Self::advance).
    pub fn execute<'a>(&mut self, line: impl Into<Line<'a>>) -> Step {
        let line = line.into();
        let step = self.console.execute(line);
        if step != Step::Failed {
            self.note_line(line.text());
        }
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
            watch.poll(&mut self.console, &self.output);
        }
        if start >= self.polled + POLL_INTERVAL {
            self.polled = start;
            self.console.poll();
            self.poll_autosave();
        }
        let mut reports = self.flush();
        reports.extend(self.take_admin_line().into_iter().flatten());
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
            Some(clock) => clock.until_next().min(NAP),
            None if self.owes_ticks() => return,
            None => NAP,
        };
        let listens = self.listens();
        match self.input.as_mut().filter(|_| listens) {
            Some(input) => input.wait(nap),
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

    /// Records what a device did, and passes it on. A replay is deaf to devices.
    fn admit(&mut self, input: Input) {
        if let Some(tape) = &mut self.tape {
            tape.input(&self.console, &input);
        }
        if self.replay.is_none() {
            tape::play(&mut self.console, input);
        }
    }

    /// Records a line that has succeeded. One that may have changed something ends a replay.
    fn note_line(&mut self, line: &str) {
        if let Some(tape) = &mut self.tape {
            tape.input(&self.console, &Input::Line(line.to_owned()));
        }
        if tape::ends_a_replay(line) && self.replay.take().is_some() {
            self.output.note("The replay ends here, and the game is yours.");
            for world in self.console.worlds_mut() {
                world.set_loading(Loading::Background);
            }
            self.left = None;
            self.release_keys();
        }
    }

    fn is_replay_due(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.is_due(self.console.world()))
    }

    fn take_replayed(&mut self) -> bool {
        let was_due = self.is_replay_due();
        let Some(replay) = &mut self.replay else { return false };
        let next = replay.next_input(self.console.world_mut(), &mut ());
        self.output.diagnostics(&replay.take_warnings());
        match next {
            Ok(Some(input)) => tape::play(&mut self.console, input),
            Ok(None) => {}
            Err(faults) => {
                self.flush();
                self.output.diagnostics(&faults);
                self.quit = true;
            }
        }
        was_due
    }

    fn owes_ticks(&self) -> bool {
        self.owed > 0 || (self.input.is_none() && self.left.is_some())
    }

    fn take_tick(&mut self) -> bool {
        let owes = self.owes_ticks();
        match self.clock.as_mut().map(Pace::take_tick) {
            Some(true) => {
                let mut worlds = self.console.worlds_mut();
                let end = self.network.as_mut().and_then(|network| {
                    let world = worlds.next()?;
                    network.tick(world);
                    network.ended().cloned().or_else(|| self.agones.as_mut()?.follow(world))
                });
                worlds.for_each(World::tick);
                end.iter().for_each(|errors| self.output.diagnostics(errors));
                self.quit |= end.is_some();
                self.watch_server();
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
        let is_script = self.input.as_ref().is_some_and(Lines::is_script);
        self.owed == 0 && !(is_script && self.clock.is_some() && self.is_loading())
    }

    fn take_line(&mut self) -> bool {
        let listens = self.listens();
        let Some(input) = self.input.as_mut().filter(|_| listens) else { return false };
        match input.next(&self.console) {
            Next::Line(text, place) => {
                self.console.poll();
                self.operator.is_excused |= self.is_operators_terminal();
                self.execute(match &place {
                    Some((file, number)) => Line::at(file, *number, &text),
                    None => Line::from(&*text),
                });
            }
            Next::Pending => return false,
            Next::Ended => (self.input, self.quit) = (None, self.left.is_none()),
            Next::Broken(error) if self.is_operators_terminal() => {
                self.output.diagnostics(&[error.with_severity(Severity::Warning)]);
                self.input = None;
            }
            Next::Broken(error) => {
                self.output.diagnostics(&[error]);
                self.quit = true;
            }
        }
        true
    }
}
