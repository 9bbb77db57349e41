//! A console that owns its worlds.

use std::any::Any;

use playset_core::Player;

use super::complete::{Completions, ConsoleView};
use super::line::{Line, Step};
use super::report::Report;
use super::state::{Attached, State, Worlds};
use crate::World;

/// Runs console commands on the worlds that it holds, and reports what happens in them. For a world that
/// the game keeps, see [`Shell`](crate::Shell).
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
    state: State,
    /// Never empty.
    worlds: Vec<World>,
}

impl Console {
    /// Takes a first world. It speaks for that world's first local player, and loads the saved bindings.
    pub fn new(world: World) -> Self {
        let mut console = Self { state: State::new(world.host()), worlds: vec![world] };
        console.attached().start();
        console
    }

    /// Refuses every command but `help` and these, which may be packs' commands too.
    #[must_use]
    pub fn allow_only(mut self, commands: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.state.allow_only(commands);
        self
    }

    /// Runs one line. Its answer or error joins the [reports](Self::drain_reports).
    pub fn execute<'a>(&mut self, line: impl Into<Line<'a>>) -> Step {
        self.execute_with(&mut (), line)
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn execute_with<'a>(&mut self, game: &mut dyn Any, line: impl Into<Line<'a>>) -> Step {
        self.attached().execute(game, line.into())
    }

    /// Follows what others have written to `overrides.toml`, finishes an override that was being prepared,
    /// and gives new players their saved bindings. It reads a file: call it a few times a second.
    pub fn poll(&mut self) {
        self.poll_with(&mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn poll_with(&mut self, game: &mut dyn Any) {
        self.state.follower.make_due();
        self.attached().poll(game);
    }

    /// As [`Follower::edit_profile`](crate::Follower::edit_profile), for a player of the selected world and
    /// whichever commands are allowed.
    ///
    /// # Errors
    /// The edit is refused, or cannot be saved.
    pub fn edit_profile(
        &mut self,
        player: Player,
        edit: &playset_input::ProfileEdit,
    ) -> Result<(), crate::Diagnostics> {
        self.state.follower.profiles.edit(&mut self.worlds, self.state.selected, player, edit)
    }

    /// Takes the answers, and the events of every world, oldest first. Drain these and not the worlds:
    /// `expect` sees only what has passed through here.
    pub fn drain_reports(&mut self) -> Vec<Report> {
        self.attached().gather();
        std::mem::take(&mut self.state.reports)
    }

    /// Whether a change that was asked for has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.view().is_loading()
    }

    /// The selected world.
    pub fn world(&self) -> &World {
        &self.worlds[self.state.selected]
    }

    /// The selected world, to tick or feed.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.worlds[self.state.selected]
    }

    /// Every world, oldest first.
    pub fn worlds(&self) -> impl Iterator<Item = &World> {
        self.worlds.iter()
    }

    /// Every world, oldest first, to tick or feed.
    pub fn worlds_mut(&mut self) -> impl Iterator<Item = &mut World> {
        self.worlds.iter_mut()
    }

    /// The player that commands speak for: the one last selected, or else the first local one.
    pub fn player(&self) -> Option<Player> {
        self.view().player()
    }

    /// See [`ConsoleView::complete`].
    pub fn complete(&self, line: &str) -> Completions {
        self.view().complete(line)
    }

    /// What a front end needs to draw it.
    pub fn view(&self) -> ConsoleView<'_> {
        ConsoleView { state: &self.state, worlds: &self.worlds }
    }

    fn attached(&mut self) -> Attached<'_> {
        Attached { state: &mut self.state, worlds: Worlds::Owned(&mut self.worlds) }
    }
}

impl std::fmt::Debug for Console {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Console").field("world", self.world()).finish_non_exhaustive()
    }
}
