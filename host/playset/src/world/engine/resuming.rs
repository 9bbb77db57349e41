//! The steps of a commit that put saved things back: a whole world, one actor, or what has been carried.

use std::collections::BTreeMap;

use playset_catalog::Diagnostic;
use playset_core::{Actor, Player, Random, Vec3, one_line};
use playset_input::{Bindings, DeviceEvent, TriggerState};
use playset_sdk::{PlayerKind, Service};
use playset_services::Scene;

use super::Engine;
use super::stopping::{Departure, Which};
use crate::Save;
use crate::save::{Apply, Body, Moment, SavedWorld, Things};
use crate::world::ledger::{Author, Grant};
use crate::world::queue::Job;
use crate::world::saves::Returning;
use crate::world::units::UnitId;

/// How many names a warning lists.
const LISTED: usize = 12;

/// The load of a whole world, from the last check before its commit to the end of that.
pub(super) struct Resume {
    body: Body,
    sections: Vec<(&'static str, Moment, Apply)>,
    /// The people at this machine, each with its name, its profile and its keys that are down.
    present: Vec<(Box<str>, Bindings, Vec<DeviceEvent>)>,
}

impl Resume {
    /// # Errors
    /// The game cannot read one of its sections.
    pub(super) fn new(mut body: Body, world: &Engine<'_>) -> Result<Self, Diagnostic> {
        let sections = world.sections().into_iter().map(|section| {
            let json = body.things.sections.remove(section.name);
            Ok::<_, Diagnostic>((section.name, section.moment, (section.read)(json.as_deref())?))
        });
        let sections = sections.collect::<Result<_, _>>()?;
        let local = world.players.iter().filter(|player| player.kind == PlayerKind::Local);
        let present =
            local.map(|it| (it.name.clone(), it.input.bindings().clone(), it.input.held_keys())).collect();
        Ok(Self { body, sections, present })
    }

    /// Takes away what is the game's. Its own features hear of each actor's end, and then stop.
    pub(super) fn clear(&mut self, world: &mut Engine<'_>, own: &[UnitId]) {
        // Whatever they spawn in return goes once they have stopped.
        for stopping in [&[][..], own] {
            for &unit in stopping.iter().rev() {
                world.stop(unit, Departure::Whole);
            }
            for actor in Vec::from_iter(world.actors.iter().map(|(actor, _)| actor)) {
                world.despawn(actor);
            }
            world.settle();
        }
        world.undo_all(UnitId::GAME, Which::All);
        world.settle();
        if let Some(saved) = &mut self.body.world {
            world.begin_anew(saved);
        }
        (world.saves.carried, world.saves.missing) =
            (Things::default(), std::mem::take(&mut self.body.missing));
        world.saves.reported = std::mem::take(&mut self.body.reported);
    }

    /// Comes before any pack starts. `own` are the game's new features.
    pub(super) fn put_back(&mut self, world: &mut Engine<'_>, own: &[UnitId]) {
        let mut things = std::mem::take(&mut self.body.things);
        for player in things.players.iter_mut().filter(|it| it.kind != PlayerKind::Bot) {
            if self.present.iter().any(|present| *present.0 == player.name) {
                player.kind = PlayerKind::Local;
            }
        }
        world.begin_grants();
        world.put_back(things, &self.body.packs);
        if let Some((saved, returning)) = self.body.world.as_ref().zip(world.saves.returning.as_mut()) {
            let timers = saved
                .timers
                .iter()
                .filter_map(|(who, place, ran)| Some(((*returning.units.get(who)?, *place), *ran)));
            returning.timers = timers.collect();
        }
        self.seat_the_present(world);
        self.give_sections(world, Moment::First);
        for &unit in own {
            world.start_with_arrivals(unit);
            world.settle();
        }
        world.put_in_their_places();
        self.give_sections(world, Moment::BeforePacks);
    }

    /// One whom the save does not know is a new player.
    fn seat_the_present(&mut self, world: &mut Engine<'_>) {
        for (name, bindings, keys) in self.present.drain(..) {
            let known = world
                .players
                .iter()
                .find(|it| it.name == name && it.kind == PlayerKind::Local)
                .map(|it| it.id());
            let player = known.or_else(|| world.add_player(&name, PlayerKind::Local).ok());
            let player = player.unwrap_or_else(|| world.add_unnamed_player(PlayerKind::Local));
            let Some(player) = world.players.get_mut(player) else { continue };
            player.input.set_bindings(bindings);
            for key in keys {
                player.input.feed(key);
            }
        }
    }

    fn give_sections(&mut self, world: &mut Engine<'_>, moment: Moment) {
        for (name, _, apply) in Vec::from_iter(self.sections.extract_if(.., |section| section.1 == moment)) {
            if let Err(error) = world.as_game(apply) {
                let mut error = Diagnostic::from(error.fault());
                error.message = format!("the game could not load its section `{name}`: {}", error.message);
                world.report(error);
            }
        }
    }

    /// Whatever the set-up has drawn, chance goes on where it was.
    pub(super) fn finish(&self, world: &mut Engine<'_>) {
        let Some(SavedWorld { tick, seed, random, rolls, retries, .. }) = &self.body.world else { return };
        world.clock.set(*tick, Random(*random));
        world.abilities.restore_rolls(*seed, rolls);
        world.abilities.restore_retries(retries);
    }
}

impl Engine<'_> {
    /// Offers what has been carried to the units that have come.
    pub(super) fn put_back_carried(&mut self) {
        let carried = std::mem::take(&mut self.saves.carried);
        let absent = Vec::from_iter(carried.actors.iter().map(|actor| actor.id));
        self.begin_grants();
        self.put_back(carried, &BTreeMap::new());
        // Those that have yet to start hear of them then.
        for unit in self.units.order().to_vec() {
            absent.iter().for_each(|&actor| self.tell_arrival(actor, unit));
        }
        self.put_in_their_places();
    }

    /// # Errors
    /// It is a world's save, this is a client, or the player is gone.
    pub(in crate::world) fn load_actor(
        &mut self,
        save: &Save,
        player: Option<Player>,
    ) -> Result<Actor, Diagnostic> {
        self.need_authority()?;
        self.settle();
        let (Some(saved), None) = (save.0.things.actors.first(), &save.0.world) else {
            let error = Diagnostic::error("that is the save of a world, and not of one actor");
            return Err(error.help("load it as a change, or make one with `save FILE --actor ACTOR`"));
        };
        let gone = || Diagnostic::error("that player is gone").help("give one of this world's");
        let seat = player.map(|player| self.players.get(player).ok_or_else(gone)).transpose()?;
        let (name, old_pawn) =
            seat.map_or((saved.name.clone(), None), |it| (it.name.to_string(), it.own_pawn));

        self.queue.begin_commit();
        if let Some(pawn) = old_pawn {
            self.despawn(pawn);
        }
        let name = self.actors.check_name(&name).unwrap_or_default();
        let spawned = self.spawn(saved.class, name);
        if let Ok(actor) = spawned {
            let (mut has, hertz) = (saved.has.clone(), self.config().tick_rate.hertz());
            has.move_to((saved.id, actor), f64::from(hertz) / f64::from(save.0.tick_rate.hertz()));
            self.begin_grants();
            self.put_back(Things { parts: [(actor, has)].into(), ..Things::default() }, &BTreeMap::new());
            self.give_to(actor, player);
            self.settle();
            self.finish_putting_back();
        }
        self.queue.end_commit();
        self.settle();
        Ok(spawned?)
    }

    /// Makes an actor a player's own pawn, or else the game's.
    fn give_to(&mut self, actor: Actor, player: Option<Player>) {
        let state = &mut *self.state;
        let Some((player, returning)) =
            player.and_then(|it| state.players.get_mut(it)).zip(state.saves.returning.as_mut())
        else {
            state.ledger.add(Grant::Spawned, Some(actor), Author::GAME);
            return;
        };
        player.own_pawn = Some(actor);
        returning.with_pawn.insert(player.id());
        state.queue.push(Job::TakePawn(player.id(), actor));
    }

    /// Ends what [`put_back`](crate::world::state::State::put_back) began, once every unit has made its grants.
    pub(super) fn finish_putting_back(&mut self) {
        self.dismiss_the_unclaimed();
        self.put_in_their_places();
        let Some(mut returning) = self.saves.returning.take() else { return };
        self.carry_the_homeless(&mut returning);
        for &unit in returning.stand_ins.values() {
            self.undo_all(unit, Which::All);
        }
        self.end_grants();
        self.settle();
        for &unit in returning.stand_ins.values() {
            self.units.remove(unit);
        }
        self.queue.forget_pawn_requests(|player| returning.with_pawn.contains(&player));
        for &(unit, name, state) in &returning.streams {
            if let Some(unit) = self.units.get_mut(unit) {
                unit.streams.insert(name, Random(state));
            }
        }
        self.restore_input(&mut returning);
        self.report_homeless(*returning);
    }

    /// As in a reload, an actor goes that is no play and that its spawner has not spawned again.
    fn dismiss_the_unclaimed(&mut self) {
        let awaited = self.saves.returning.iter().flat_map(|returning| &returning.awaited);
        let mut by_owner = BTreeMap::<String, Vec<Actor>>::new();
        for (&actor, &unit) in awaited.filter(|it| self.actors.get(*it.0).is_some()) {
            let owner = self.units.declared(unit).map(|unit| unit.identity.to_string());
            by_owner.entry(owner.unwrap_or_default()).or_default().push(actor);
        }
        for (owner, mut actors) in by_owner {
            actors.sort_unstable();
            let names =
                list(actors.iter().filter_map(|&actor| Some(format!("`{}`", self.actors.name(actor)?))));
            let warning = Diagnostic::warning(format!(
                "{owner} has not spawned these actors of the save again, so they go: {names}"
            ));
            self.report(warning.help("a pack keeps an actor by spawning it in `start`, or as play"));
            for actor in actors {
                self.despawn(actor);
            }
            self.settle();
        }
    }

    /// It touches only what differs, since a scene may know more of an aim than its direction.
    fn put_in_their_places(&mut self) {
        let places = self.saves.returning.iter().flat_map(|returning| &returning.places);
        let places: Vec<(Actor, [Vec3; 2])> =
            places.filter(|it| self.actors.get(it.0).is_some()).copied().collect();
        let scene = Service::<dyn Scene>::new();
        let placed = self.as_game(|cx| {
            let has_scene = scene.is_provided(cx);
            let mut so_far = Ok(());
            for (actor, [position, aim]) in places.into_iter().filter(|_| has_scene) {
                let moved = match scene.position(cx, actor) {
                    Ok(now) if now == position => Ok(()),
                    _ => scene.set_position(cx, actor, position),
                };
                let turned = match scene.aim(cx, actor) {
                    Ok(now) if now == aim => Ok(()),
                    _ => scene.set_aim(cx, actor, aim),
                };
                so_far = so_far.and(moved).and(turned);
            }
            so_far
        });
        if let Err(error) = placed {
            self.report(Diagnostic::warning(format!("an actor of the save is not where it was: {error}")));
        }
    }

    /// An ability's input stays down only while its player's action is triggered.
    fn restore_input(&mut self, returning: &mut Returning) {
        let state = &mut *self.state;
        for (player, input) in &returning.inputs {
            if let Some(player) = state.players.get_mut(*player) {
                player.input.restore_state(input);
            }
        }
        for (actor, presses) in returning.presses.drain(..) {
            let Some(player) = state.players.of(actor) else { continue };
            let down =
                presses.into_iter().filter(|press| player.input.state(press.0) == TriggerState::Triggered);
            state.abilities.restore_presses(actor, down);
        }
    }

    fn report_homeless(&mut self, Returning { homeless, .. }: Returning) {
        let news = list(homeless.difference(&self.saves.reported).cloned());
        if !news.is_empty() {
            let help =
                "what play had done to them is kept for later; a manifest gives a new name under [renamed]";
            self.report(
                Diagnostic::warning(format!("this mode has no home for these of the save: {news}"))
                    .help(help),
            );
        }
        self.saves.reported.extend(homeless);
        if self.saves.carried.is_empty() && self.saves.carried.sections.is_empty() {
            self.saves.reported.clear();
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    if let more @ 1.. = items.len().saturating_sub(LISTED) {
        items.truncate(LISTED);
        items.push(format!("and {more} more"));
    }
    one_line(&items.join(", ")).to_string()
}
