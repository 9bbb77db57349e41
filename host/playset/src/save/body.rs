//! What a save holds. The names of these fields are its format.

use std::collections::{BTreeMap, BTreeSet};

use playset_core::arena::{Key, Places};
use playset_core::{Actor, Name, Player, TickRate, Vec3};
use playset_input::InputState;
use playset_sdk::{Account, InitState, PlayerKind};
use rustc_hash::FxHashSet;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::{By, Holdings, SavedGrant, Who};
use crate::mode::Off;

/// Keeps a small file from asking for gigabytes.
const MOST_PLACES: usize = 1 << 22;
/// Leaves room to count on.
const LARGEST_COUNT: u64 = 1 << 60;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    pub(crate) tick_rate: TickRate,
    /// The packs that ran.
    pub(crate) packs: BTreeMap<Name, Version>,
    /// Those that had been enabled by name, and were missing.
    pub(crate) missing: BTreeMap<Name, Version>,
    /// What has no home and has been reported, in words.
    pub(crate) reported: BTreeSet<String>,
    /// `None` for the save of one actor.
    pub(crate) world: Option<SavedWorld>,
    pub(crate) things: Things,
}

/// What only a whole world has.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedWorld {
    pub(crate) tick: u64,
    pub(crate) seed: u64,
    pub(crate) random: u64,
    pub(crate) rolls: Vec<(Name, u64)>,
    /// Its name, or else its path.
    pub(crate) experience: Option<String>,
    pub(crate) enabled: BTreeSet<Name>,
    pub(crate) disabled: BTreeMap<Name, Off>,
    /// The toggles that outlast switches.
    pub(crate) kept: BTreeMap<Name, bool>,
    /// The units, in the order in which they started.
    pub(crate) order: Vec<Who>,
    /// Each repeating timer: its unit, its place among that unit's, and how many ticks ago it began.
    pub(crate) timers: Vec<(Who, u32, u64)>,
    pub(crate) retries: Vec<Actor>,
    pub(crate) names_made_up: u64,
    pub(crate) actor_places: Places,
    pub(crate) ticket_places: Places,
}

/// What is put back piece by piece. A world carries the pieces that have no home in its mode.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Things {
    pub(crate) actors: Vec<SavedActor>,
    /// For actors that are in the world already. A save has these in its actors.
    #[serde(skip)]
    pub(crate) parts: BTreeMap<Actor, Holdings>,
    /// Oldest first.
    pub(crate) players: Vec<SavedPlayer>,
    /// The replicated values that are on no actor.
    pub(crate) values: Vec<SavedGrant>,
    pub(crate) streams: Vec<(Who, Name, u64)>,
    /// Each is JSON.
    pub(crate) states: Vec<(Who, String)>,
    pub(crate) sections: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedActor {
    pub(crate) id: Actor,
    pub(crate) name: String,
    pub(crate) class: Name,
    pub(crate) init: InitState,
    pub(crate) bound: bool,
    /// Its position and aim, if the game has a scene.
    pub(crate) place: Option<[Vec3; 2]>,
    pub(crate) spawner: Option<Spawner>,
    pub(crate) has: Holdings,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spawner {
    pub(crate) by: By,
    /// `None` if the actor is play. Otherwise its spawner is to spawn it again, and this says which of its class
    /// it was in that set-up, from 1, or is 0 if it came later.
    pub(crate) turn: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedPlayer {
    pub(crate) id: Player,
    pub(crate) name: String,
    pub(crate) kind: PlayerKind,
    pub(crate) account: Option<Account>,
    pub(crate) pawn: Option<Actor>,
    pub(crate) own_pawn: Option<Actor>,
    pub(crate) input: InputState,
}

impl Things {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { actors, parts, players, values, streams, states, sections: _ } = self;
        actors.len() + parts.len() + players.len() + values.len() + streams.len() + states.len() == 0
    }
}

impl Body {
    /// Frees the places of all that it does not hold. Nothing that passes can upset the tables of a world.
    ///
    /// # Errors
    /// What is wrong with it.
    pub(crate) fn check(&mut self) -> Result<(), &'static str> {
        let Things { actors, players, .. } = &self.things;
        let Some(world) = &mut self.world else {
            return if actors.len() == 1 && players.is_empty() {
                Ok(())
            } else {
                Err("it has no single actor")
            };
        };
        if world.actor_places.count().max(world.ticket_places.count()) > MOST_PLACES {
            return Err("it has room for over 4,194,304 actors or grants");
        }
        if world.tick.max(world.names_made_up) > LARGEST_COUNT {
            return Err("its tick is too large");
        }
        let key = |actor: Actor| Key { index: actor.index() as u32, generation: actor.generation() };
        if !world.actor_places.keep_only(actors.iter().map(|actor| key(actor.id))) {
            return Err("two of its actors have one handle");
        }
        let tickets = actors.iter().flat_map(|actor| &actor.has.effects).flat_map(|effect| &effect.tickets);
        if !world.ticket_places.keep_only(tickets.filter_map(|ticket| ticket.token).map(Key::from_bits)) {
            return Err("two of its effects have one ticket");
        }
        let mut unused = FxHashSet::from_iter(actors.iter().map(|actor| actor.id));
        let mut own =
            players.iter().flat_map(|player| player.pawn.into_iter().chain([player.id.controller()]));
        if !own.all(|actor| unused.remove(&actor)) {
            return Err("a player's actor is missing, or is another's too");
        }
        Ok(())
    }
}
