//! Puts saved actors and players back, and gives each to its spawner when that asks for it again.

use std::collections::BTreeMap;

use playset_abilities::Timing;
use playset_catalog::SourceId;
use playset_core::{Actor, Name, Player, Random};
use playset_input::PlayerInput;
use playset_sdk::PlayerKind;
use rustc_hash::FxHashSet;
use semver::Version;

use super::State;
use crate::save::{By, SavedActor, SavedPlayer, SavedWorld, Things, Who, rename};
use crate::world::actors::Presence;
use crate::world::ledger::{Author, Grant, Ledger};
use crate::world::queue::Job;
use crate::world::saves::Returning;
use crate::world::timers::Timers;
use crate::world::units::UnitId;

/// A world that saved things are being put into, during a change.
pub(in crate::world) struct Restorer<'a> {
    pub(super) state: &'a mut State,
    pub(super) returning: Returning,
    /// The versions of the packs that ran when the save was made.
    pub(super) versions: &'a BTreeMap<Name, Version>,
}

impl State {
    /// Gives a world that has no actor and no grant the tick of a save, and the places of its handles.
    pub(in crate::world) fn begin_anew(&mut self, saved: &mut SavedWorld) {
        self.actors.begin_anew(std::mem::take(&mut saved.actor_places), saved.names_made_up);
        self.ledger = Ledger::with_places(std::mem::take(&mut saved.ticket_places));
        self.timers = Timers::default();
        self.operations.follow_load(self.clock.now(), saved.tick);
        self.clock.set(saved.tick, Random(saved.random));
        self.setup.config.seed = saved.seed;
        self.abilities.set_now(saved.tick);
        self.queue.forget_pawn_requests(|_| true);
        let link = &mut self.link;
        (link.past, link.views, link.asked, link.early, link.shown) = Default::default();
        link.loads += 1;
    }

    /// Puts back what has a home, and carries the rest. No pack hears of it.
    pub(in crate::world) fn put_back(&mut self, mut things: Things, versions: &BTreeMap<Name, Version>) {
        let all = things.actors.iter_mut().map(|actor| &mut actor.has);
        rename(&self.mode, all.chain(things.parts.values_mut()));
        let units = Who::all(&self.mode).zip(self.units.order().iter().copied()).collect();
        let mut restorer =
            Restorer { state: self, returning: Returning { units, ..Returning::default() }, versions };
        restorer.put_back(things);
        let returning = restorer.returning;
        self.saves.returning = Some(Box::new(returning));
    }

    /// Counts a spawn that is part of its owner's set-up, and gives which of its class it is, or else 0.
    pub(in crate::world) fn count_spawn(&mut self, by: Author, class: Name) -> u32 {
        let is_set_up = by.timing == Timing::Setup && self.queue.is_in_commit();
        let Some(unit) = self.units.get_mut(by.owner).filter(|_| is_set_up) else { return 0 };
        let count = unit.spawned.entry(class).or_default();
        *count += 1;
        *count
    }

    /// The saved actor that this spawn stands for: the one of that name, or of that turn, or else the oldest that
    /// came in play.
    pub(in crate::world) fn spawn_again(
        &mut self,
        unit: UnitId,
        class: Name,
        name: &str,
        turn: u32,
    ) -> Option<Actor> {
        let Returning { awaited, turns, .. } = &mut **self.saves.returning.as_mut()?;
        let is_awaited =
            |actor: &Actor| awaited.get(actor) == Some(&unit) && self.actors.get(*actor).is_some();
        let actor = if name.is_empty() {
            [turn, 0].into_iter().find_map(|turn| {
                let waiting = turns.get_mut(&(unit, class, turn))?;
                std::iter::from_fn(|| waiting.pop_front()).find(is_awaited)
            })?
        } else {
            self.actors.find(name).filter(is_awaited)?
        };
        if self.actors.get(actor)?.class != class {
            self.actors.give_up_name(actor);
            return None;
        }
        self.hand_back(actor, unit);
        Some(actor)
    }

    /// The saved bot of this name.
    pub(in crate::world) fn add_bot_again(&mut self, unit: UnitId, name: &str) -> Option<Player> {
        let is_it = |id: Player, own: &str| self.saves.hides(id.controller(), unit) && own == name;
        let (bot, pawn) =
            self.players.iter().find(|it| is_it(it.id(), &it.name)).map(|it| (it.id(), it.own_pawn))?;
        for actor in [bot.controller()].into_iter().chain(pawn) {
            self.hand_back(actor, unit);
        }
        Some(bot)
    }

    /// To its spawner it is new. All others know it already, or will when they start.
    fn hand_back(&mut self, actor: Actor, unit: UnitId) {
        let was_awaited =
            self.saves.returning.as_mut().and_then(|returning| returning.awaited.remove(&actor));
        if let Some(record) = self.actors.get_mut(actor).filter(|_| was_awaited.is_some()) {
            record.presence = Presence::New;
            self.queue.push(Job::Return(actor, unit));
        }
    }
}

impl Restorer<'_> {
    pub(super) fn has_file(&self, source: SourceId) -> bool {
        self.state.mode.linked.as_ref().is_some_and(|linked| linked.source(source).is_some())
    }

    pub(super) fn unit(&mut self, who: Who) -> Option<UnitId> {
        match who {
            Who::Play(source) => self.has_file(source).then(|| self.state.units.keeper(source)),
            _ => self.returning.units.get(&who).copied(),
        }
    }

    pub(super) fn author(&mut self, by: By) -> Option<Author> {
        let owner = self.unit(by.owner)?;
        Some(Author {
            owner,
            maker: by.maker.map_or(Some(owner), |maker| self.unit(maker))?,
            timing: by.timing,
        })
    }

    fn put_back(&mut self, things: Things) {
        let Things { actors, parts, players, values, streams, states, sections } = things;
        let absent = self.absent(&actors, &players);
        let mut all =
            Vec::from_iter(parts.into_iter().filter(|part| self.state.actors.get(part.0).is_some()));
        for mut actor in actors {
            if absent.contains(&actor.id) {
                self.returning.homeless.insert(format!("actors of class `{}`", actor.class));
                self.state.saves.carried.actors.push(actor);
            } else {
                all.push((actor.id, std::mem::take(&mut actor.has)));
                self.put_back_actor(actor);
            }
        }
        for player in players {
            if absent.contains(&player.id.controller()) {
                // Whatever else it possesses may be gone before it returns.
                let pawn = player.pawn.filter(|pawn| absent.contains(pawn));
                self.state.saves.carried.players.push(SavedPlayer { pawn, ..player });
            } else {
                self.put_back_player(player);
            }
        }
        self.put_back_holdings(all);
        for value in values {
            let left = self.put_back_grant(None, value);
            self.state.saves.carried.values.extend(left);
        }
        for (who, name, stream) in streams {
            match self.unit(who) {
                Some(unit) => self.returning.streams.push((unit, name, stream)),
                None => self.state.saves.carried.streams.push((who, name, stream)),
            }
        }
        self.returning
            .homeless
            .extend(states.iter().map(|(who, _)| format!("the saved state of `{}`", who.name())));
        self.returning.homeless.extend(sections.keys().map(|name| format!("the game's section `{name}`")));
        self.state.saves.carried.states.extend(states);
        self.state.saves.carried.sections.extend(sections);
    }

    /// The actors whose spawner is not here, with the pawns of the bots among them.
    fn absent(&mut self, actors: &[SavedActor], players: &[SavedPlayer]) -> FxHashSet<Actor> {
        let lack_spawner =
            actors.iter().filter(|actor| actor.spawner.is_some_and(|it| self.author(it.by).is_none()));
        let mut absent = FxHashSet::from_iter(lack_spawner.map(|actor| actor.id));
        let taken = FxHashSet::from_iter(self.state.players.iter().map(|player| &*player.name));
        for player in players {
            if absent.contains(&player.id.controller()) || taken.contains(&*player.name) {
                absent.extend(player.own_pawn.into_iter().chain([player.id.controller()]));
            }
        }
        absent
    }

    fn put_back_actor(&mut self, saved: SavedActor) {
        let SavedActor { id, name, class, init, place, spawner, .. } = saved;
        let record = self.state.actors.put_back(id, class, &name);
        (record.presence, record.init, record.bound) = (Presence::Announced, init, saved.bound);
        let added = self.state.abilities.add_actor(id);
        self.state.check(added);
        self.state.queue.push(Job::Climb(id));
        self.state
            .emit(crate::EventKind::Extension { actor: id, event: playset_sdk::Extension::ReceiverAdded });
        self.returning.places.extend(place.map(|place| (id, place)));
        let Some((by, turn)) = spawner.and_then(|it| Some((self.author(it.by)?, it.turn))) else { return };
        self.state.ledger.add(Grant::Spawned, Some(id), by);
        if let Some(turn) = turn {
            self.returning.awaited.insert(id, by.owner);
            self.returning.turns.entry((by.owner, class, turn)).or_default().push_back(id);
        }
    }

    /// A person is away until the game or a connection takes the seat.
    fn put_back_player(&mut self, saved: SavedPlayer) {
        let SavedPlayer { id, name, account, pawn, own_pawn, input, .. } = saved;
        let state = &mut *self.state;
        let kind = match saved.kind {
            PlayerKind::Local if !state.config().role.has_display() => PlayerKind::Remote,
            kind => kind,
        };
        state.players.add(id, &name, kind, PlayerInput::new(&state.mode.input));
        state.set_pawn(
            id,
            pawn.filter(|&pawn| state.actors.get(pawn).is_some() && state.players.of(pawn).is_none()),
        );
        if let Some(player) = state.players.get_mut(id) {
            (player.own_pawn, player.seat.account) = (own_pawn, account);
            player.seat.is_away = kind == PlayerKind::Remote;
        }
        self.returning.inputs.push((id, input));
        let Some(pawn) = own_pawn else { return state.queue.push(Job::Pawn(id)) };
        self.returning.with_pawn.insert(id);
        if let Some(&unit) = self.returning.awaited.get(&id.controller()) {
            self.returning.awaited.insert(pawn, unit);
        }
    }
}
