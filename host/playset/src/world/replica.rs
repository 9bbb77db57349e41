//! A world as a network layer reads and writes it.

use std::sync::{Arc, Weak};

use playset_abilities::{Image, Moment};
use playset_catalog::{Diagnostic, Pack};
use playset_core::{Actor, DefinitionKind, Name, Player, Vec3};
use playset_input::TriggerState;

use super::driver::World;
use super::ledger::{Author, Grant, Named};
use super::link::Request;
use super::operations::Deed;
use super::profiles::options_message;
use super::queue::Job;
use super::state::State;
use super::units::UnitId;
use crate::mode::Mode;
use crate::prepare::Outline;
use crate::{Change, EventKind};

/// Differs after each commit, the removal of a failed feature included.
#[derive(Clone, Debug, Default)]
pub struct Revision(Weak<Mode>);

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// A world as a network layer reads and writes it.
///
/// It runs no pack code. What it queues happens in the world's next call that does.
///
/// ```
/// use playset::{Host, Role, WorldConfig};
///
/// let mut world = Host::builder().build()?.world(WorldConfig::default().role(Role::Client));
/// let rock = world.replica().spawn("Rock".into(), "rock").unwrap();
/// world.replica().set_component(rock, "Mass".into(), Some("12"));
/// assert_eq!(world.component(rock, "Mass"), Some(12));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct Replica<'a>(pub(super) &'a mut State);

impl World {
    /// The view for a network layer. From the first call on, the world keeps a list of its cues and its
    /// packs' events, which [`Replica::take_shown`] must empty.
    #[doc(hidden)]
    pub fn replica(&mut self) -> Replica<'_> {
        self.0.link.is_on = true;
        Replica(&mut self.0)
    }

    pub(crate) fn revision(&self) -> Revision {
        Revision(Arc::downgrade(&self.0.mode))
    }

    /// Like [`request`](Self::request), but a server drops the clients that cannot follow, and goes on.
    pub fn request_forced(&mut self, change: Change) {
        let link = &mut self.0.link;
        if link.is_on && !link.forced.contains(&change) {
            link.forced.push(change.clone());
        }
        self.request(change);
    }
}

/// # On either side
impl Replica<'_> {
    /// Tells modes apart cheaply.
    pub fn revision(&self) -> Revision {
        Revision(Arc::downgrade(&self.0.mode))
    }

    /// The mode.
    pub fn outline(&self) -> Outline {
        self.0.mode.outline()
    }

    /// The packs of the mode, those for the other side included.
    pub fn packs(&self) -> impl Iterator<Item = &Arc<Pack>> {
        self.0.mode.features.iter().map(|feature| &feature.planned.pack)
    }

    /// Takes the cues and pack events since the last call, apart from those that stay on this machine.
    pub fn take_shown(&mut self) -> Vec<EventKind> {
        std::mem::take(&mut self.0.link.shown)
    }

    /// Adds an event to the world's.
    pub fn emit(&mut self, kind: EventKind) {
        self.0.note(|_| Deed::of_event(&kind));
        self.0.emit(kind);
    }

    /// Queues a pack's message from another machine: from this player's, or else from the server.
    pub fn deliver(&mut self, name: Name, sender: Option<Player>, payload: Vec<u8>) {
        if let Some(sender) = sender {
            self.0.note_of(sender, |player| Deed::Message(player, name, payload.clone()));
        }
        match sender.filter(|_| name == options_message()) {
            Some(sender) => self.0.receive_options(sender, &payload),
            None => self.0.queue.push(Job::Message(name, sender, payload)),
        }
    }
}

/// # On a server
impl Replica<'_> {
    /// Whether a change that was taken from the world came from [`World::request_forced`].
    pub fn take_force(&mut self, change: &Change) -> bool {
        self.0.link.forced.extract_if(.., |forced| forced == change).count() > 0
    }

    /// The input actions of the mode.
    pub fn input_actions(&self) -> impl Iterator<Item = Name> {
        self.0.mode.input.actions().map(|(name, _)| name)
    }

    /// An actor's components, each as JSON.
    pub fn components(&self, actor: Actor) -> impl Iterator<Item = (Name, &str)> {
        self.0.actors.get(actor).into_iter().flat_map(move |_| self.0.values.components(actor))
    }

    /// An actor's input contexts, once for each grant.
    pub fn contexts(&self, actor: Actor) -> impl Iterator<Item = Name> {
        self.0.actors.get(actor).into_iter().flat_map(move |_| self.0.ledger.contexts(actor))
    }

    /// The values that packs replicate, in no order.
    pub fn values(&self) -> impl Iterator<Item = (Name, Option<Actor>, &[u8])> {
        self.0.values.all_replicated()
    }

    /// Sets an input action of a remote player, from the next tick on.
    pub fn drive(&mut self, player: Player, action: Name, state: TriggerState, value: Vec3) {
        self.0.note_of(player, |player| Deed::Drive(player, action, state, value));
        if let Some(player) = self.0.players.get_mut(player) {
            player.input.drive(action, state, value);
        }
    }

    /// Carries out a remote player's request on its pawn, with the usual checks.
    pub fn request(&mut self, player: Player, request: Request) {
        self.0.note_of(player, |player| Deed::Request(player, request));
        let Some(pawn) = self.0.players.get(player).and_then(|player| player.pawn()) else { return };
        match request {
            Request::Activate(ability) if !self.0.client_may_start(pawn, ability) => {}
            Request::Activate(ability) => self.0.queue.push(Job::Activate(pawn, ability)),
            Request::Confirm => _ = self.0.abilities.confirm_all(pawn),
            Request::Cancel => _ = self.0.abilities.cancel_targeting(pawn),
            Request::Targeted(ability) => self.0.queue.push(Job::Targeted(pawn, ability)),
        }
    }

    /// Remembers where actors stand on this tick, for `keep` ticks. No remote player sees further than `sight`.
    pub fn remember(&mut self, mut positions: Vec<(Actor, Vec3)>, keep: u64, sight: Option<f32>) {
        self.0.note(|_| Some(Deed::Remember(keep, sight)));
        self.0.link.sight = sight;
        positions.retain(|&(actor, _)| self.0.players.get(Player::from_controller(actor)).is_none());
        let (now, past) = (self.0.clock.now(), &mut self.0.link.past);
        while past.get(1).is_some_and(|(tick, _)| tick.saturating_add(keep) <= now) {
            past.pop_front();
        }
        positions.sort_unstable_by_key(|&(actor, _)| actor);
        past.push_back((now, positions));
    }

    /// Says on which of the remembered ticks a remote player sees the others. `None` forgets the player.
    pub fn set_view(&mut self, player: Player, tick: Option<u64>) {
        if let Some(lag) = tick.map(|tick| self.0.clock.now().saturating_sub(tick)) {
            self.0.note_of(player, |player| Deed::Lag(player, lag));
        }
        match tick {
            Some(tick) => self.0.link.views.insert(player, tick),
            None => self.0.link.views.remove(&player),
        };
    }
}

/// # On a client
impl Replica<'_> {
    /// Makes an actor that no owner takes away. If the name is taken, it gets another.
    ///
    /// # Errors
    /// There are too many actors.
    pub fn spawn(&mut self, class: Name, name: &str) -> Result<Actor, Diagnostic> {
        let name = self.0.actors.check_name(name).unwrap_or_default();
        Ok(self.0.spawn(class, name)?)
    }

    /// Queues the end of an actor.
    pub fn despawn(&mut self, actor: Actor) {
        self.0.queue.push(Job::Despawn(actor));
    }

    /// Queues a possession, or the end of one.
    pub fn possess(&mut self, player: Player, pawn: Option<Actor>) {
        let pawn = pawn.filter(|&pawn| self.0.players.get(Player::from_controller(pawn)).is_none());
        self.0.queue.push(Job::Possess(player, pawn));
    }

    /// Sets a component from JSON, or takes it back.
    pub fn set_component(&mut self, actor: Actor, name: Name, json: Option<&str>) {
        self.hold(actor, Named::Component(name), json.is_some());
        if self.0.actors.get(actor).is_none() {
            return;
        }
        match json {
            Some(json) => self.0.write_component(actor, name, json, Author::GAME),
            None => self.revoke(actor, |grant| matches!(*grant, Grant::ComponentValue(own) if own == name)),
        }
    }

    /// Gives an actor those of these input contexts that no code on this machine looks after.
    pub fn set_contexts(&mut self, actor: Actor, contexts: &[Name]) {
        for context in self.contexts(actor).chain(contexts.iter().copied()).collect::<Vec<_>>() {
            let (mode, definition) = (&self.0.mode, (DefinitionKind::InputContext, context));
            let is_local = mode.units.iter().any(|unit| unit.definitions.contains(&definition));
            let held = !is_local && contexts.contains(&context) && mode.input.context(context).is_some();
            self.hold(actor, Named::Context(context), held);
        }
    }

    /// Sets a replicated value, or takes it away.
    pub fn set_value(&mut self, key: Name, actor: Option<Actor>, value: Option<&[u8]>) {
        match value {
            _ if actor.is_some_and(|actor| self.0.actors.get(actor).is_none()) => {}
            Some(value) => self.0.replicate(key, actor, value, Author::GAME),
            None => self.0.unreplicate(key, actor, |_, entry| entry.by.owner == UnitId::GAME),
        }
    }

    /// See [`AbilitySystem::mirror`](playset_abilities::AbilitySystem::mirror). A fault comes as an event.
    pub fn mirror(&mut self, actor: Actor, image: &Image, moment: Moment) {
        let mirrored = self.0.abilities.mirror(actor, image, moment);
        self.0.actors.get_mut(actor).into_iter().for_each(|it| it.equipped = !image.abilities.is_empty());
        self.0.check(mirrored);
    }

    /// See [`AbilitySystem::note_predictions`](playset_abilities::AbilitySystem::note_predictions).
    pub fn note_predictions(&mut self, actor: Actor, key: u64) {
        self.0.abilities.note_predictions(actor, key);
    }

    /// Sets what packs get from `server_tick` and `unconfirmed_ticks`.
    pub fn set_clock(&mut self, server_tick: u64, unconfirmed: u32) {
        (self.0.link.server_tick, self.0.link.unconfirmed) = (Some(server_tick), unconfirmed);
    }

    /// Takes what the local player has asked for since the last call.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.0.link.requests)
    }

    /// Makes the game hold exactly one such grant, or none.
    fn hold(&mut self, actor: Actor, named: Named, held: bool) {
        if self.0.actors.get(actor).is_none() {
            return;
        }
        if !held {
            self.revoke(actor, |grant| grant.is(named));
        } else if !self.0.ledger.named(actor).any(|(own, by)| own == named && by.owner == UnitId::GAME) {
            _ = self.0.grant(actor, named, Author::GAME);
        }
    }

    /// Takes back the game's entry on a living actor that fits.
    fn revoke(&mut self, actor: Actor, fits: impl Fn(&Grant) -> bool) {
        let own =
            self.0.ledger.of_actor(actor).find(|(_, it)| it.by.owner == UnitId::GAME && fits(&it.grant));
        if let Some(token) = own.map(|(token, _)| token) {
            self.0.revoke(token);
        }
    }
}
