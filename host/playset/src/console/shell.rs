//! A console that borrows the game's world.

use std::any::Any;

use super::complete::ConsoleView;
use super::line::{Line, Step};
use super::report::Report;
use super::state::{Attached, State, Worlds};
use crate::{Event, World};

/// The console for a world that the game owns, which it borrows for each call. Make one for each world.
///
/// It has the commands of [`Console`](crate::Console), but cannot make other worlds. The world's events stay
/// the game's to drain: pass them on with [`hear`](Self::hear). It does a [`Follower`](crate::Follower)'s
/// work too.
///
/// ```
/// use playset::{Host, Loading, Shell, Step, WorldConfig};
///
/// let host = Host::builder().manifest("name = 'dash'\nversion = '1.0.0'").build()?;
/// let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
/// let mut shell = Shell::new(&mut world).allow_only(["enable", "rebind"]);
/// assert_eq!(shell.execute(&mut world, "enable dash"), Step::Done);
/// assert_eq!(shell.execute(&mut world, "cheat costs on"), Step::Failed);
///
/// // Each frame:
/// shell.poll(&mut world);
/// world.tick();
/// for event in Vec::from_iter(world.drain_events()) {
///     shell.hear(&world, &event);
/// }
/// for report in shell.drain_reports() {
///     println!("{}", report.text());
/// }
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[doc(alias = "console")]
pub struct Shell(State);

impl Shell {
    /// Speaks for the world's first local player, and loads the saved bindings.
    pub fn new(world: &mut World) -> Self {
        let mut shell = Self(State::new(world.host()));
        shell.attached(world).start();
        shell
    }

    /// Refuses every command but `help` and these, which may be packs' commands too.
    #[must_use]
    pub fn allow_only(mut self, commands: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.allow_only(commands);
        self
    }

    /// Runs one line. Its answer or error joins the [reports](Self::drain_reports).
    pub fn execute<'a>(&mut self, world: &mut World, line: impl Into<Line<'a>>) -> Step {
        self.execute_with(world, &mut (), line)
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn execute_with<'a>(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        line: impl Into<Line<'a>>,
    ) -> Step {
        self.attached(world).execute(game, line.into())
    }

    /// Finishes a block or pin that was being prepared, and does what [`Follower::poll`](crate::Follower::poll)
    /// does. Call it once a frame.
    pub fn poll(&mut self, world: &mut World) {
        self.poll_with(world, &mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn poll_with(&mut self, world: &mut World, game: &mut dyn Any) {
        self.attached(world).poll(game);
    }

    /// As [`Follower::edit_profile`](crate::Follower::edit_profile), whichever commands are allowed.
    ///
    /// # Errors
    /// The edit is refused, or cannot be saved.
    pub fn edit_profile(
        &mut self,
        world: &mut World,
        player: playset_core::Player,
        edit: &playset_input::ProfileEdit,
    ) -> Result<(), crate::Diagnostics> {
        self.0.follower.edit_profile(world, player, edit)
    }

    /// Adds an event that the game has just drained to the reports, and to what `expect` looks at.
    pub fn hear(&mut self, world: &World, event: &Event) {
        self.0.record(Report::of_event(event.clone(), world));
    }

    /// Takes the answers, and the events that it has heard, oldest first.
    pub fn drain_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.0.reports)
    }

    /// What a front end needs to draw it, and to complete a line.
    pub fn view<'a>(&'a self, world: &'a World) -> ConsoleView<'a> {
        ConsoleView { state: &self.0, worlds: std::slice::from_ref(world) }
    }

    fn attached<'a>(&'a mut self, world: &'a mut World) -> Attached<'a> {
        Attached { state: &mut self.0, worlds: Worlds::Borrowed(world) }
    }
}

impl std::fmt::Debug for Shell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shell").finish_non_exhaustive()
    }
}
