//! The console language: one for scripts, terminals and a game's own console.

mod actors;
mod bindings;
mod commands;
mod complete;
mod expect;
mod grammar;
mod inspect;
mod modes;
mod overrides;
mod players;
mod report;
mod words;

use std::any::Any;

pub use complete::Completions;
pub use overrides::Override;
use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::Player;
use playset_sdk::PlayerKind;
pub use report::{Prominence, Report};

use self::bindings::SavedBindings;
use self::expect::History;
use self::grammar::Call;
use self::overrides::Rereader;
use crate::{Event, Host, World};

/// Runs console commands on the worlds that it holds, and reports what happens in them.
///
/// It never moves time: `tick` comes back as a [`Step`], for the driver to run or to wait out. A change of
/// mode is made as the world's [`Loading`](crate::Loading) says, so it has finished when the command
/// returns only in a blocking world.
///
/// ```
/// use playset::{Console, Host, Loading, PlayerKind, Step, WorldConfig};
///
/// let host = Host::builder().experience("explore", "pawn = 'Pawn.Hero'").build()?;
/// let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
/// world.add_player(PlayerKind::Local);
/// let mut console = Console::new(world);
///
/// for line in ["switch explore", "tag player +State.Ready", "tick 2", "state"] {
///     if let Step::Tick(ticks) = console.execute(line) {
///         (0..ticks).for_each(|_| console.world_mut().tick());
///     }
/// }
/// let state = console.drain_reports().pop().unwrap().json;
/// assert_eq!(state["tick"], 2);
/// assert_eq!(state["actors"]["player"]["tags"][0], "State.Ready");
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct Console {
    host: Host,
    /// Never empty.
    seats: Vec<Seat>,
    selected: usize,
    reports: Vec<Report>,
    history: History,
    bindings: SavedBindings,
    overrides: Rereader,
}

/// A world, and whom the console speaks for in it.
struct Seat {
    world: World,
    player: Option<Player>,
    /// The players that have been given their saved bindings.
    bound: Vec<Player>,
}

/// A line to run. A plain `&str` is one that comes from no file.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    text: &'a str,
    place: Option<(&'a str, usize)>,
}

impl<'a> Line<'a> {
    /// A line of a script, which errors will point at. Lines count from 1.
    pub fn at(file: &'a str, number: usize, text: &'a str) -> Self {
        Self { text, place: Some((file, number)) }
    }

    /// What it says.
    pub fn text(&self) -> &'a str {
        self.text
    }
}

impl<'a> From<&'a str> for Line<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, place: None }
    }
}

/// What is left for the driver to do after a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Nothing.
    Done,
    /// Nothing: the command changed nothing, and its error is among the reports.
    Failed,
    /// Let this many ticks of the selected world pass before the next line.
    Tick(u64),
    /// End the run.
    Quit,
}

impl Console {
    /// Takes a first world. It speaks for that world's first local player, and loads the saved bindings.
    pub fn new(world: World) -> Self {
        let host = world.host().clone();
        let mut console = Self {
            overrides: Rereader::new(&host),
            host,
            seats: vec![Seat::new(world)],
            selected: 0,
            reports: Vec::new(),
            history: History::default(),
            bindings: SavedBindings::default(),
        };
        console.load_bindings();
        console
    }

    /// Runs one line. Its answer or error joins the [reports](Self::drain_reports).
    pub fn execute<'a>(&mut self, line: impl Into<Line<'a>>) -> Step {
        self.execute_with(&mut (), line)
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn execute_with<'a>(&mut self, game: &mut dyn Any, line: impl Into<Line<'a>>) -> Step {
        let Line { text, place } = line.into();
        self.gather();
        let step = self.dispatch(game, text).unwrap_or_else(|faults| {
            for fault in faults {
                self.complain(match place.filter(|_| fault.is_error()) {
                    Some((file, number)) => fault.at_line(file, number, text),
                    None => fault,
                });
            }
            Step::Failed
        });
        self.give_bindings();
        step
    }

    /// Follows what others have written to `overrides.toml`, finishes an override that was being prepared,
    /// and gives new players their saved bindings. It reads a file: call it a few times a second.
    pub fn poll(&mut self) {
        self.poll_with(&mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn poll_with(&mut self, game: &mut dyn Any) {
        self.follow_overrides(game);
        self.give_bindings();
    }

    /// Takes the answers, and the events of every world, oldest first. Drain these and not the worlds:
    /// `expect` sees only what has passed through here.
    pub fn drain_reports(&mut self) -> Vec<Report> {
        self.gather();
        std::mem::take(&mut self.reports)
    }

    /// Whether a change that was asked for has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.overrides.is_preparing() || self.worlds().any(World::is_loading)
    }

    /// The selected world.
    pub fn world(&self) -> &World {
        &self.seats[self.selected].world
    }

    /// The selected world, to tick or feed.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.seats[self.selected].world
    }

    /// Every world, oldest first.
    pub fn worlds(&self) -> impl Iterator<Item = &World> {
        self.seats.iter().map(|seat| &seat.world)
    }

    /// Every world, oldest first, to tick or feed.
    pub fn worlds_mut(&mut self) -> impl Iterator<Item = &mut World> {
        self.seats.iter_mut().map(|seat| &mut seat.world)
    }

    /// The player that commands speak for: the one last selected, or else the first local one.
    pub fn player(&self) -> Option<Player> {
        let Seat { world, player, .. } = &self.seats[self.selected];
        let local = || world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local));
        player.filter(|&player| world.player_kind(player).is_some()).or_else(local)
    }

    fn dispatch(&mut self, game: &mut dyn Any, line: &str) -> Result<Step, Diagnostics> {
        let words = words::parse(line).map_err(Diagnostic::from)?;
        let Some((name, rest)) = words.split_first() else { return Ok(Step::Done) };
        let Some(command) = commands::find(&name.text) else {
            return inspect::pack_command(self, game, &name.text, rest);
        };
        let arguments = command.read(rest)?;
        (command.run)(&mut Call { console: self, game, arguments })
    }

    /// Moves the worlds' events into the reports, so that what is said next comes after them.
    fn gather(&mut self) {
        for Seat { world, .. } in &mut self.seats {
            let events: Vec<Event> = world.drain_events().collect();
            for event in events {
                let report = Report::of_event(event, world);
                self.history.record(&report.json);
                self.reports.push(report);
            }
        }
    }

    fn say(&mut self, report: Report) {
        self.gather();
        self.history.record(&report.json);
        self.reports.push(report);
    }

    fn answer(&mut self, event: &str, message: String) {
        self.say(Report::message(event, message, self.world()));
    }

    fn complain(&mut self, fault: Diagnostic) {
        self.say(Report::of_diagnostic(fault, self.world()));
    }
}

impl Seat {
    fn new(world: World) -> Self {
        Self { world, player: None, bound: Vec::new() }
    }
}

impl std::fmt::Debug for Console {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Console").field("world", self.world()).finish_non_exhaustive()
    }
}
