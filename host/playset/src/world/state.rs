//! All that a world holds.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use playset_abilities::AbilitySystem;
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Player};
use rustc_hash::FxHashMap;

use super::actors::Actors;
use super::call::Outgoing;
use super::containment::Casualty;
use super::ledger::Ledger;
use super::loading::Loads;
use super::players::PlayerState;
use super::queue::{Job, Queue};
use super::replica::Link;
use super::timers::Timers;
use super::units::{Hooks, UnitId, Units};
use crate::mode::{Declared, Identity, Mode, Wants};
use crate::prepare::{Panics, Staged, stage_game};
use crate::{Change, Event, EventKind, Host, Preparation, WorldConfig};

/// A world whose events nobody takes keeps about this many, and then drops the older half.
const MAX_UNREAD_EVENTS: usize = 1 << 20;

pub(super) struct State {
    pub(super) host: Host,
    pub(super) config: WorldConfig,
    pub(super) tick: u64,
    pub(super) random: u64,

    pub(super) mode: Arc<Mode>,
    pub(super) loads: Loads,
    pub(super) units: Units,
    /// The id of each of the mode's units.
    pub(super) order: Vec<UnitId>,
    pub(super) hooks: Arc<Hooks>,
    pub(super) committing: bool,
    /// Requests for a pawn that came during a commit, which hands them out at its end.
    pub(super) pawns_due: Vec<(Player, bool)>,
    pub(super) casualties: Vec<Casualty>,
    pub(super) input_panics: Arc<Panics>,

    pub(super) ledger: Ledger,
    pub(super) timers: Timers,
    pub(super) actors: Actors,
    /// Oldest first.
    pub(super) players: Vec<PlayerState>,
    pub(super) abilities: AbilitySystem,
    pub(super) replicated: FxHashMap<(Name, Option<Actor>), Vec<u8>>,
    pub(super) link: Link,
    pub(super) own_states: Vec<Box<dyn Any + Send>>,

    pub(super) queue: Queue,
    /// The input of this tick that abilities or handlers have yet to hear.
    pub(super) inputs: Vec<(Player, Actor, playset_input::InputEvent)>,
    pub(super) events: Vec<Event>,
    pub(super) outbox: Vec<Outgoing>,
}

impl State {
    pub(super) fn new(host: Host, config: WorldConfig) -> Self {
        let mut units = Units::default();
        let (mut order, mut declared_units, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        let game = Staged { declared: Declared::new(Identity::Game(""), None), instance: None };
        let features =
            host.0.features.iter().map(|(name, feature)| stage_game(name, &**feature, &config, host.root()));
        for staged in [Ok(game)].into_iter().chain(features) {
            match staged {
                Ok(Staged { declared, instance }) => {
                    let declared = Arc::new(declared);
                    order.push(units.insert(Arc::clone(&declared), instance));
                    declared_units.push(declared);
                }
                Err(fault) => faults.push(fault),
            }
        }
        let mode = Mode {
            wants: Wants::default(),
            catalog: host.catalog(),
            overrides: host.overrides(),
            features: Vec::new(),
            ranks: (0..declared_units.len() as u32).collect(),
            units: declared_units,
            skipped: Default::default(),
            linked: None,
            input: playset_input::Definitions::default(),
            abilities: playset_abilities::Definitions::new([], [], config.tick_rate),
        };
        let mut queue = Queue::default();
        order.iter().for_each(|&unit| queue.push(Job::Start(unit)));
        let mut state = Self {
            tick: 0,
            random: config.seed,
            hooks: Arc::new(Hooks::new(&order, &mode.units)),
            abilities: AbilitySystem::new(&mode.abilities),
            mode: Arc::new(mode),
            loads: Loads::default(),
            units,
            order,
            committing: false,
            pawns_due: Vec::new(),
            casualties: Vec::new(),
            input_panics: Arc::default(),
            ledger: Ledger::default(),
            timers: Timers::default(),
            actors: Actors::default(),
            players: Vec::new(),
            replicated: FxHashMap::default(),
            link: Link::default(),
            own_states: host.0.states.iter().map(|make| make()).collect(),
            queue,
            inputs: Vec::new(),
            events: Vec::new(),
            outbox: Vec::new(),
            host,
            config,
        };
        faults.into_iter().for_each(|fault| state.report(fault));
        state
    }

    #[inline]
    pub(super) fn emit(&mut self, kind: EventKind) {
        self.events.push(Event { tick: self.tick, kind, cause: None });
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.emit(EventKind::Diagnostic(Box::new(diagnostic)));
    }

    /// Keeps a world that nobody listens to from growing without end.
    #[inline]
    pub(super) fn limit_unread(&mut self) {
        if self.events.len() > MAX_UNREAD_EVENTS {
            self.events.drain(..self.events.len() / 2);
            self.actors.forget_old_names();
        }
        if self.outbox.len() > MAX_UNREAD_EVENTS {
            self.outbox.drain(..self.outbox.len() / 2);
        }
    }

    pub(super) fn preparation(&self, change: Change) -> Preparation {
        let (mode, panics) = (Arc::clone(&self.mode), Arc::clone(&self.input_panics));
        Preparation::new(self.host.clone(), self.config.clone(), mode, panics, change)
    }
}

/// A world in a call that may run pack code, with whatever the game has lent to that call.
pub(super) struct Engine<'a> {
    pub(super) state: &'a mut State,
    pub(super) game: Option<&'a mut dyn Any>,
}

impl Engine<'_> {
    #[inline]
    pub(super) fn reborrow(&mut self) -> Engine<'_> {
        Engine { state: self.state, game: self.game.as_deref_mut() }
    }
}

impl Deref for Engine<'_> {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        self.state
    }
}

impl DerefMut for Engine<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        self.state
    }
}
