//! One match, lobby or preview, as the game drives it.

use std::any::Any;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::{Actor, Name, Player};
use playset_input::{Bindings, DeviceEvent};
use playset_sdk::{Context, PlayerKind};

use super::engine::{Engine, Idle};
use super::output::Outgoing;
use super::queue::Job;
use super::state::State;
use crate::{Change, Event, Host, Prepared, WorldConfig};

/// One match, lobby or preview: a mode, its players and actors, and the ledger of who added what.
///
/// It is `Send`, and ticking it reads no file or clock. The methods that run pack code also exist on
/// [`Lent`], for a game whose services need its own state.
///
/// ```
/// use playset::{Change, Host, WorldConfig};
///
/// let armour = r#"
///     name = "armour"
///     version = "1.0.0"
///     actions = [{ type = "add_abilities", target = "Pawn", attributes = { Armour = 50 } }]
/// "#;
/// let mut world = Host::builder().manifest(armour).build()?.world(WorldConfig::default());
/// let guard = world.edit(|cx| cx.spawn("Pawn.Guard"))?;
///
/// world.apply(Change::enable("armour"))?;
/// assert_eq!(world.edit(|cx| cx.attribute(guard, "Armour")), Some(50.0));
///
/// world.apply(Change::disable("armour"))?;
/// assert_eq!(world.edit(|cx| cx.attribute(guard, "Armour")), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World(pub(super) Box<Idle>);

/// A world with the game's state lent to it, for [`Context::with_game`] to find.
pub struct Lent<'a>(pub(super) Engine<'a>);

impl Host {
    /// A world with no mode, players or actors.
    pub fn world(&self, config: WorldConfig) -> World {
        World(Box::new(Idle::new(State::new(self.clone(), config))))
    }
}

impl World {
    /// Lends the game's state for one call, as in `world.with(&mut game).tick()`.
    pub fn with<'a>(&'a mut self, game: &'a mut dyn Any) -> Lent<'a> {
        Lent(self.0.engine(Some(game)))
    }

    pub(super) fn alone(&mut self) -> Lent<'_> {
        Lent(self.0.engine(None))
    }

    /// See [`Lent::tick`].
    pub fn tick(&mut self) {
        self.alone().tick();
    }

    /// See [`Lent::edit`].
    pub fn edit<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        self.alone().edit(body)
    }

    /// See [`Lent::apply`].
    pub fn apply(&mut self, change: Change) -> Result<(), Diagnostics> {
        self.alone().apply(change)
    }

    /// See [`Lent::commit`].
    pub fn commit(&mut self, prepared: Prepared) -> Result<(), Diagnostics> {
        self.alone().commit(prepared)
    }

    /// See [`Lent::commit_ready`].
    pub fn commit_ready(&mut self) {
        self.alone().commit_ready();
    }

    /// See [`Lent::finish_loading`].
    pub fn finish_loading(&mut self) {
        self.alone().finish_loading();
    }

    /// See [`Lent::run_command`].
    pub fn run_command(&mut self, name: &str, words: &[String]) -> Result<String, Diagnostic> {
        self.alone().run_command(name, words)
    }

    /// See [`Lent::unload`].
    pub fn unload(&mut self) {
        self.alone().unload();
    }

    /// Adds a player named `player`, or `player2` and so on. Packs hear of it, and it gets its pawn, in the
    /// next call that runs their code.
    pub fn add_player(&mut self, kind: PlayerKind) -> Player {
        self.0.add_unnamed_player(kind)
    }

    /// Adds a player whose pawn will have this name.
    ///
    /// # Errors
    /// A player or an actor has that name.
    pub fn add_named_player(&mut self, name: &str, kind: PlayerKind) -> Result<Player, Diagnostic> {
        Ok(self.0.add_player(name, kind)?)
    }

    /// Removes a player and its own pawn, in the next call that runs pack code.
    pub fn remove_player(&mut self, player: Player) {
        self.0.note_of(player, super::Deed::Leave);
        self.0.queue.push(Job::Despawn(player.controller()));
    }

    /// Takes in what a player's devices did. The next tick acts on it.
    pub fn feed(&mut self, player: Player, events: impl IntoIterator<Item = DeviceEvent>) {
        if let Some(player) = self.0.players.get_mut(player) {
            events.into_iter().for_each(|event| player.input.feed(event));
        }
    }

    /// Lets go of all of a player's keys, as when the window loses focus.
    pub fn release_keys(&mut self, player: Player) {
        if let Some(player) = self.0.players.get_mut(player) {
            player.input.release_all();
        }
    }

    /// Replaces a player's profile: their keys, toggles and options. It saves nothing: for that, see
    /// [`Follower::edit_profile`](crate::Follower::edit_profile).
    pub fn set_bindings(&mut self, player: Player, bindings: Bindings) {
        if let Some(player) = self.0.players.get_mut(player) {
            player.input.set_bindings(bindings);
        }
    }

    /// Makes abilities neither check nor start cooldowns, for testing.
    pub fn set_ignore_cooldowns(&mut self, ignore: bool) {
        self.0.abilities.set_ignore_cooldowns(ignore);
    }

    /// Makes abilities neither check nor pay costs, for testing.
    pub fn set_ignore_costs(&mut self, ignore: bool) {
        self.0.abilities.set_ignore_costs(ignore);
    }

    /// Sets the tag that is reported when an ability fails for this reason.
    pub fn set_failure_tag(&mut self, reason: playset_abilities::Failure, tag: Option<Name>) {
        self.0.abilities.set_failure_tag(reason, tag);
    }

    /// Takes the events so far, oldest first. Past a million that nobody has taken, the older half is dropped.
    #[inline]
    pub fn drain_events(&mut self) -> std::vec::Drain<'_, Event> {
        self.0.actors.forget_old_names();
        self.0.output.events.drain(..)
    }

    /// Takes the events so far, as [`Event::to_json`] gives them.
    pub fn drain_json(&mut self) -> Vec<playset_core::Value> {
        let events: Vec<Event> = self.drain_events().collect();
        events.iter().map(|event| event.to_json(self)).collect()
    }

    /// Takes the actors that came or went since the last call, or whose attributes, tags, effects or abilities
    /// may have changed. The first call gives all. An idle actor costs nothing.
    pub fn drain_changed_actors(&mut self) -> impl Iterator<Item = Actor> {
        self.0.abilities.drain_changed()
    }

    /// Takes the components that came, went or changed since the last call. The first call gives all.
    pub fn drain_changed_components(&mut self) -> impl Iterator<Item = (Actor, Name)> {
        let state: &mut State = &mut self.0;
        state.values.drain_changed(state.actors.iter().map(|(actor, _)| actor))
    }

    /// Takes the messages that packs have sent to other machines.
    #[doc(hidden)]
    pub fn drain_messages(&mut self) -> std::vec::Drain<'_, Outgoing> {
        self.0.send_options();
        self.0.output.messages.drain(..)
    }

    /// The state of this type that [`HostBuilder::state`](crate::HostBuilder::state) gave this world.
    pub fn state<G: Any>(&self) -> Option<&G> {
        self.0.setup.game_states.iter().find_map(|state| state.downcast_ref())
    }

    /// The same, to change.
    pub fn state_mut<G: Any>(&mut self) -> Option<&mut G> {
        self.0.setup.game_states.iter_mut().find_map(|state| state.downcast_mut())
    }

    pub(crate) fn add_state(&mut self, state: Box<dyn Any + Send>) {
        self.0.setup.game_states.push(state);
    }
}

impl Lent<'_> {
    /// Advances one tick: commits what is ready, runs timers, evaluates input, lets abilities react, and
    /// ticks the features in activation order.
    pub fn tick(&mut self) {
        self.0.tick();
    }

    /// Gives the game the context that packs have, to spawn actors, apply effects or call services. What
    /// it adds is the game's, and outlasts every mode. What it queues has happened when this returns.
    pub fn edit<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        self.0.edit(body)
    }

    /// Makes a change now, after any that were requested, and waits for all that it takes.
    ///
    /// # Errors
    /// Why it was refused. The world is as it was, and these are not among its events.
    pub fn apply(&mut self, change: Change) -> Result<(), Diagnostics> {
        self.0.finish_loading();
        self.0.apply(change)
    }

    /// Undoes what goes, and installs what comes.
    ///
    /// # Errors
    /// The world has changed since [`World::prepare`], or a reloaded feature cannot take over its state.
    /// Both are found before anything is touched.
    pub fn commit(&mut self, prepared: Prepared) -> Result<(), Diagnostics> {
        self.0.commit(prepared)
    }

    /// Commits the requested change that is ready, as the start of a tick does, for a game that is paused.
    pub fn commit_ready(&mut self) {
        self.0.commit_what_is_ready();
        self.0.start_loading();
    }

    /// Waits for the requested changes, and commits them.
    pub fn finish_loading(&mut self) {
        self.0.finish_loading();
    }

    /// Runs a console command that a pack has added, and gives its answer.
    ///
    /// # Errors
    /// There is no such command, or it failed.
    pub fn run_command(&mut self, name: &str, words: &[String]) -> Result<String, Diagnostic> {
        self.0.run_command(name, words)
    }

    /// Gives up the requested changes, and stops every feature, so that all that they added is undone. A game
    /// does this before it drops a world whose packs have put things into its own state.
    pub fn unload(&mut self) {
        self.0.unload();
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("name", &self.name())
            .field("tick", &self.ticks())
            .finish_non_exhaustive()
    }
}
