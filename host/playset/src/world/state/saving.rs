//! Takes what play has done out of the parts of a world. It changes nothing.

use std::sync::Arc;

use playset_abilities::{Owner, SetEffect, Timing};
use playset_core::{Actor, Vec3};
use smallvec::SmallVec;

use super::State;
use crate::save::{
    Body, By, Held, HeldEffect, Holdings, SavedActor, SavedGrant, SavedPlayer, SavedWorld, Spawner, Things,
    Ticket, UsedEffect, Who,
};
use crate::world::ledger::{Author, Entry, Grant, Named, Token};
use crate::world::units::UnitId;

/// A world, with the name that a save has for each of its units.
pub(in crate::world) struct Saver<'a> {
    state: &'a State,
    /// By the index of the unit.
    names: Vec<Option<Who>>,
}

impl State {
    pub(in crate::world) fn saver(&self) -> Saver<'_> {
        let keepers = self.units.keepers().filter_map(|id| Some((id, Who::Play(self.units.source(id)?))));
        let mut names = Vec::new();
        for (id, who) in self.units.order().iter().copied().zip(Who::all(&self.mode)).chain(keepers) {
            names.resize(names.len().max(id.index() + 1), None);
            names[id.index()] = Some(who);
        }
        Saver { state: self, names }
    }
}

impl By {
    /// Whether no set-up will add it again. The game's own features have no builds, so all their play counts.
    fn is_play(self, actor_is_play: bool) -> bool {
        let outlasts = |who: Who| matches!(who, Who::Game | Who::Own(..) | Who::Play(_));
        let is_set_up = matches!(self.owner, Who::Own(..))
            && (self.timing == Timing::Setup || self.timing == Timing::Spawn && !actor_is_play);
        outlasts(self.owner) && self.maker.is_none_or(outlasts) && !is_set_up
    }
}

impl Saver<'_> {
    pub(in crate::world) fn who(&self, unit: UnitId) -> Option<Who> {
        *self.names.get(unit.index())?
    }

    fn by(&self, Author { owner, maker, timing }: Author) -> Option<By> {
        let maker = if maker == owner { None } else { Some(self.who(maker)?) };
        Some(By { owner: self.who(owner)?, maker, timing })
    }

    /// The packs of the world, with these things.
    pub(in crate::world) fn body(&self, things: Things) -> Body {
        let State { mode, saves, .. } = self.state;
        let is_missing = |name| mode.feature(name).is_none();
        Body {
            tick_rate: self.state.config().tick_rate,
            packs: mode.features.iter().map(|it| (it.name(), it.planned.pack.version.clone())).collect(),
            missing: saves.missing.clone().into_iter().filter(|&(name, _)| is_missing(name)).collect(),
            reported: saves.reported.clone(),
            world: None,
            things,
        }
    }

    /// All but the packs' states and the game's sections. `places` has one for each actor.
    pub(in crate::world) fn world(&self, places: Vec<Option<[Vec3; 2]>>) -> Body {
        let (state, carried) = (self.state, &self.state.saves.carried);
        let actors =
            state.actors.iter().zip(places).filter_map(|((actor, _), place)| self.actor(actor, place));
        let players = state.players.iter().map(|player| SavedPlayer {
            id: player.id(),
            name: player.name.to_string(),
            kind: player.kind,
            account: player.seat.account.clone(),
            pawn: player.pawn(),
            own_pawn: player.own_pawn,
            input: player.input.save_state(),
        });
        let mut things = Things {
            actors: Vec::with_capacity(state.actors.end() + carried.actors.len()),
            players: players.chain(carried.players.iter().cloned()).collect(),
            values: [self.values(), carried.values.clone()].concat(),
            streams: [self.streams(), carried.streams.clone()].concat(),
            states: carried.states.clone(),
            sections: carried.sections.clone(),
            ..Things::default()
        };
        things.actors.extend(actors.chain(carried.actors.iter().cloned()));
        let body = self.body(things);
        Body { world: Some(self.clock_and_mode(&body)), ..body }
    }

    fn clock_and_mode(&self, body: &Body) -> SavedWorld {
        let (state, wants, now) = (self.state, &self.state.mode.wants, self.state.clock.now());
        let experience = wants.experience.as_ref().map(|own| {
            let is_listed =
                state.mode.catalog.experiences().any(|it| it.name == own.name && it.text() == own.text());
            if is_listed { own.name.to_string() } else { wants.asked_as.clone() }
        });
        let mut timers = Vec::from_iter(state.timers.repeating().filter_map(|(target, cadence)| {
            let mut own = state.units.declared(target.unit)?.hooks(playset_abi::code::hook::TIMER);
            let place = own.position(|timer| timer.callback == target.callback)?;
            Some((self.who(target.unit)?, place as u32, cadence.ran(now)))
        }));
        timers.sort_unstable();
        let awaited = body.missing.keys().filter(|name| !wants.disabled.contains_key(name));
        SavedWorld {
            tick: now,
            seed: state.config().seed,
            random: state.clock.random_state(),
            rolls: state.abilities.save_rolls(),
            experience,
            enabled: wants.enabled.iter().chain(awaited).copied().collect(),
            disabled: wants.disabled.clone(),
            kept: wants.kept.clone(),
            order: state.units.order().iter().filter_map(|&unit| self.who(unit)).collect(),
            timers,
            retries: state.abilities.save_retries(),
            names_made_up: state.actors.names_made_up(),
            actor_places: state.actors.places(),
            ticket_places: state.ledger.places(),
        }
    }

    fn streams(&self) -> Vec<(Who, playset_core::Name, u64)> {
        let units = &self.state.units;
        let owners = units.order().iter().copied().chain(units.keepers());
        let owners = owners.filter_map(|id| Some((self.who(id)?, &units.get(id)?.streams)));
        let mut streams = Vec::from_iter(
            owners.flat_map(|(who, all)| all.iter().map(move |(&name, stream)| (who, name, stream.0))),
        );
        streams.sort_unstable();
        streams
    }

    fn values(&self) -> Vec<SavedGrant> {
        let values = self.state.values.all_replicated().filter(|value| value.1.is_none());
        let mut keys = Vec::from_iter(values.map(|value| value.0));
        keys.sort_unstable();
        let tokens = keys.into_iter().flat_map(|key| self.state.values.writers(key, None));
        tokens.filter_map(|token| Some(self.grant(token, self.state.ledger.get(token)?, true)?.1)).collect()
    }

    pub(in crate::world) fn actor(&self, actor: Actor, place: Option<[Vec3; 2]>) -> Option<SavedActor> {
        let (state, record) = (self.state, self.state.actors.get(actor)?);
        let spawned = state.ledger.of_actor(actor).find(|(_, entry)| matches!(entry.grant, Grant::Spawned));
        let spawner = spawned.and_then(|(_, entry)| self.by(entry.by));
        let spawner = spawner.map(|by| Spawner { by, turn: (!by.is_play(true)).then_some(record.turn) });
        let mut has = self.holdings(actor, spawner.is_none_or(|spawner| spawner.turn.is_none()));
        if let Some(carried) = state.saves.carried.parts.get(&actor) {
            has.add(carried);
        }
        let (name, class, init, bound) = (record.name.to_string(), record.class, record.init, record.bound);
        Some(SavedActor { id: actor, name, class, init, bound, place, spawner, has })
    }

    fn holdings(&self, actor: Actor, is_play: bool) -> Holdings {
        let (ledger, abilities) = (&self.state.ledger, &self.state.abilities);
        let owner_of = |owner: Owner| self.who(UnitId::of_owner(owner));
        let of_sets = SmallVec::<[_; 8]>::from_iter(abilities.effects_of_sets(actor));
        let used = of_sets.iter().filter_map(|&(owner, name, effect)| match effect {
            SetEffect::Lasting(_) => None,
            _ => Some(UsedEffect { name, owner: owner_of(owner)?, lasted: effect == SetEffect::Ended }),
        });
        let saved = abilities.save_effects(actor);
        let mut effects = Vec::with_capacity(saved.len());
        for (handle, owner, mut effect) in saved {
            let in_sets = of_sets.iter().filter(|it| it.2 == SetEffect::Lasting(handle)).count() as u32;
            let mut tickets =
                Vec::from_iter(ledger.applications(actor, handle).filter_map(|(token, entry)| {
                    let by = self.by(entry.by).filter(|by| by.is_play(is_play))?;
                    Some(Ticket { token: Some(token.to_bits()), by })
                }));
            tickets.reverse();
            // What a build has applied goes with it.
            if owner.is_some() {
                effect.applications = effect.applications.min(in_sets + tickets.len() as u32);
            }
            if effect.applications > 0 {
                effects.push(HeldEffect { effect, owner: owner.and_then(owner_of), in_sets, tickets });
            }
        }
        let mut grants =
            Vec::from_iter(ledger.of_actor(actor).filter_map(|(token, it)| self.grant(token, it, is_play)));
        grants.reverse();
        grants.sort_by_key(|(place, _)| *place);
        Holdings {
            attributes: abilities.save_attributes(actor),
            abilities: abilities.save_abilities(actor),
            cooldowns: abilities.save_kept_cooldowns(actor),
            tags: abilities.loose_tags(actor),
            effects,
            used: used.collect(),
            grants: grants.into_iter().map(|(_, grant)| grant).collect(),
            presses: abilities.save_presses(actor),
        }
    }

    /// An entry that is saved, with its place among the values of its key.
    fn grant(&self, token: Token, entry: &Entry, actor_is_play: bool) -> Option<(usize, SavedGrant)> {
        let values = &self.state.values;
        if let Grant::Replicated(key) = entry.grant {
            let (place, by, bytes) = values.replicated_layer((key, entry.actor), token)?;
            return Some((
                place,
                SavedGrant { what: Held::Replicated(key, bytes.clone()), by: self.by(by)? },
            ));
        }
        let by = self.by(entry.by).filter(|by| by.is_play(actor_is_play))?;
        let what = match entry.grant {
            Grant::Named(Named::Component(name)) | Grant::ComponentValue(name) => {
                let (place, by, json) = values.component_layer((entry.actor?, name), token)?;
                let held = if matches!(entry.grant, Grant::Named(_)) {
                    Held::Component
                } else {
                    Held::ComponentValue
                };
                return Some((place, SavedGrant { what: held(name, json.clone()), by: self.by(by)? }));
            }
            Grant::Named(Named::Context(name)) => Held::Context(name),
            Grant::Named(Named::Tag(name)) => Held::Tag(name),
            Grant::Named(Named::InputBlock(name)) => Held::InputBlock(name),
            Grant::Named(Named::Inhibition) => Held::Inhibition,
            Grant::Named(Named::Hold(state)) => Held::Hold(state),
            Grant::Named(Named::PawnClass(name)) => Held::PawnClass(name),
            Grant::Named(Named::Move(ability, input)) => Held::Move(ability, input),
            Grant::Set(Some(name), _) => Held::NamedSet(name),
            Grant::Set(None, id) => Held::Set(Arc::clone(self.state.abilities.given_set(id)?)),
            Grant::Effect(..) | Grant::Replicated(_) | Grant::Spawned | Grant::Timer | Grant::Undo => {
                return None;
            }
        };
        Some((0, SavedGrant { what, by }))
    }
}
