//! All that a world holds. What is here, and in the modules below, runs no pack code.

mod answers;
mod failures;
mod grants;
mod loading;
mod network;
mod restoring;
mod returning;
mod saving;
mod spawning;
mod trace;

use std::any::Any;
use std::sync::Arc;

pub(super) use grants::Left;
use playset_abi::RVec;
use playset_abilities::{AbilitySystem, Proposed};
use playset_catalog::Diagnostic;
use playset_core::{Name, Random};
pub(super) use trace::own_event;

use super::actors::Actors;
use super::ledger::{Author, Ledger};
use super::link::Link;
use super::operations::Operations;
use super::output::Output;
use super::players::Players;
use super::queue::{Job, Queue};
use super::requests::Requests;
use super::saves::Saves;
use super::timers::Timers;
use super::units::Units;
use super::values::Values;
use crate::mode::{Declared, Identity, Mode, Wants};
use crate::prepare::{Panics, Staged, stage_game};
use crate::{EventKind, Host, LoadState, WorldConfig};

pub(super) struct State {
    pub(super) setup: Setup,
    pub(super) clock: Clock,
    pub(super) mode: Arc<Mode>,
    pub(super) requests: Requests,
    pub(super) units: Units,
    pub(super) ledger: Ledger,
    pub(super) timers: Timers,
    pub(super) actors: Actors,
    pub(super) players: Players,
    pub(super) abilities: AbilitySystem,
    pub(super) judging: Judging,
    pub(super) values: Values,
    pub(super) link: Link,
    pub(super) operations: Operations,
    pub(super) saves: Saves,
    pub(super) queue: Queue,
    pub(super) output: Output,
}

/// What a world keeps between two rounds of hooks.
#[derive(Default)]
pub(super) struct Judging {
    /// Who has asked for each application that waits. That of an ability has nobody.
    pub(super) authors: Vec<(Proposed, Author)>,
    pub(super) reply: RVec<u8>,
}

/// What a world is made with, and keeps through every mode.
pub(super) struct Setup {
    pub(super) host: Host,
    pub(super) config: WorldConfig,
    pub(super) game_states: Vec<Box<dyn Any + Send>>,
    pub(super) input_panics: Arc<Panics>,
}

/// All that a world knows of time and chance.
pub(super) struct Clock {
    tick: u64,
    random: Random,
}

impl Clock {
    /// How many ticks have begun.
    #[inline]
    pub(super) fn now(&self) -> u64 {
        self.tick
    }

    #[inline]
    pub(super) fn begin_tick(&mut self) {
        self.tick += 1;
    }

    pub(super) fn random(&mut self) -> u64 {
        self.random.draw()
    }

    pub(super) fn random_state(&self) -> u64 {
        self.random.0
    }

    pub(super) fn set(&mut self, tick: u64, random: Random) {
        *self = Self { tick, random };
    }
}

impl State {
    pub(super) fn new(host: Host, config: WorldConfig) -> Self {
        let (mut declared_units, mut instances) =
            (vec![Arc::new(Declared::new(Identity::Game(""), None))], vec![None]);
        let mut output = Output::default();
        for (name, feature) in &host.0.features {
            match stage_game(name, &**feature, &config, host.root()) {
                Ok(Staged { declared, instance }) => {
                    declared_units.push(Arc::new(declared));
                    instances.push(instance);
                }
                Err(fault) => output.emit(0, || EventKind::Diagnostic(Box::new(fault))),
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
            icons: Default::default(),
            input: playset_input::Definitions::default(),
            abilities: playset_abilities::Definitions::new([], [], config.tick_rate),
        };
        let (mut units, mut queue) = (Units::default(), Queue::default());
        units.install(&mode, Vec::new(), instances);
        for &unit in units.order() {
            queue.push(Job::Start(unit));
        }
        let game_states = host.0.states.iter().map(|make| make()).collect();
        let mut abilities = AbilitySystem::new(&mode.abilities);
        abilities.set_seed(config.seed);
        units.hooks().tell(&mut abilities);
        Self {
            clock: Clock { tick: 0, random: Random(config.seed) },
            abilities,
            judging: Judging::default(),
            mode: Arc::new(mode),
            requests: Requests::default(),
            units,
            ledger: Ledger::default(),
            timers: Timers::default(),
            actors: Actors::default(),
            players: Players::default(),
            values: Values::default(),
            link: Link::default(),
            operations: Operations::default(),
            saves: Saves::default(),
            queue,
            output,
            setup: Setup { host, config, game_states, input_panics: Arc::default() },
        }
    }

    #[inline]
    pub(super) fn config(&self) -> &WorldConfig {
        &self.setup.config
    }

    #[inline]
    pub(super) fn has_authority(&self) -> bool {
        self.config().role.has_authority()
    }

    #[inline]
    pub(super) fn emit(&mut self, kind: EventKind) {
        self.output.emit(self.clock.now(), || kind);
    }

    pub(super) fn emit_experience(&mut self, name: Name, state: LoadState) {
        self.emit(EventKind::Experience { name, state });
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.emit(EventKind::Diagnostic(Box::new(diagnostic)));
    }
}
