//! Puts a prepared change in place, between two ticks.

use std::sync::Arc;

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_abilities::Definitions;
use playset_catalog::{Diagnostic, Diagnostics, SourceId};
use playset_core::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::handover::restore_states;
use super::resuming::Resume;
use super::stopping::{Departure, Which};
use crate::mode::{AbilitySet, Active, Declared, Identity, Mode};
use crate::world::ledger::Grant;
use crate::world::queue::Job;
use crate::world::units::{Ranks, Target, UnitId};
use crate::{Change, Event, EventKind, FeatureState, LoadState, Prepared, StopCause};

/// What a commit does once nothing can refuse it. All that a phase queues has happened before the next.
const PHASES: [fn(&mut Commit, &mut Engine<'_>); 11] = [
    Commit::begin,
    Commit::stop_outgoing,
    Commit::end_play,
    Commit::clear_for_load,
    Commit::install,
    Commit::put_back_saved,
    Commit::start_incoming,
    Commit::remove_unheld_grants,
    Commit::tell_loaded,
    Commit::finish_saved,
    Commit::hand_out_pawns,
];

struct Commit {
    prepared: Prepared,
    /// The units that both modes have. They are the first of the new one.
    staying: Vec<UnitId>,
    /// In the order in which they started.
    outgoing: Vec<UnitId>,
    /// The experience that a switch goes to.
    entering: Option<Name>,
    load: Option<Resume>,
}

impl Engine<'_> {
    pub(in crate::world) fn commit(&mut self, prepared: Prepared) -> Result<(), Diagnostics> {
        self.settle();
        if !Arc::ptr_eq(&prepared.base, &self.mode) {
            let error = Diagnostic::error("the world has changed since this change was prepared");
            return Err(error.help("prepare it again").into());
        }
        let mut commit = Commit::new(prepared, self.units.order());
        commit.hand_over(self)?;
        for phase in PHASES {
            phase(&mut commit, self);
            self.settle();
        }
        Ok(())
    }

    fn emit_feature(&mut self, feature: &Active, state: FeatureState, cause: Option<StopCause>) {
        let version = Box::new(feature.planned.pack.version.clone());
        let (tick, kind) = (self.clock.now(), EventKind::Feature { name: feature.name(), version, state });
        self.output.events.push(Event { tick, kind, cause: cause.map(Box::new) });
    }
}

fn by_name(mode: &Mode) -> FxHashMap<Name, &Active> {
    mode.running().map(|feature| (feature.name(), feature)).collect()
}

impl Commit {
    fn new(prepared: Prepared, order: &[UnitId]) -> Self {
        let kept = &prepared.mode.units[..prepared.kept_units()];
        let kept: FxHashSet<*const Declared> = kept.iter().map(Arc::as_ptr).collect();
        let (mut staying, mut outgoing) = (Vec::with_capacity(prepared.mode.units.len()), Vec::new());
        for (&id, unit) in order.iter().zip(&prepared.base.units) {
            if kept.contains(&Arc::as_ptr(unit)) { &mut staying } else { &mut outgoing }.push(id);
        }
        let switches = prepared.change.as_ref().is_some_and(Change::enters_mode);
        let entering = prepared.mode.wants.experience.as_ref().filter(|_| switches).map(|it| it.name);
        Self { prepared, staying, outgoing, entering, load: None }
    }

    /// All that can still refuse it: saved state that a new instance, or the game, cannot read.
    fn hand_over(&mut self, world: &mut Engine<'_>) -> Result<(), Diagnostic> {
        if let Some(mut save) = self.prepared.save.take() {
            let given = restore_states(&save.things.states, &mut self.prepared)?;
            save.things.states.retain(|(who, _)| !given.contains(who));
            self.load = Some(Resume::new(*save, world)?);
        } else {
            let given = restore_states(&world.saves.carried.states, &mut self.prepared)?;
            world.hand_over_states(&self.outgoing, &mut self.prepared)?;
            world.saves.carried.states.retain(|(who, _)| !given.contains(who));
        }
        Ok(())
    }

    /// Those of these units that are the game's own features. Only a load restarts them.
    fn own(units: &[UnitId], world: &Engine<'_>) -> Vec<UnitId> {
        let is_own = |&id: &UnitId| id != UnitId::GAME && world.units.source(id).is_none();
        units.iter().copied().filter(is_own).collect()
    }

    fn is_fresh(&self) -> bool {
        self.prepared.change.as_ref().is_some_and(Change::is_fresh)
    }

    fn incoming(&self) -> &[Arc<Declared>] {
        &self.prepared.mode.units[self.staying.len()..]
    }

    fn begin(&mut self, world: &mut Engine<'_>) {
        world.queue.begin_commit();
        world.begin_grants();
        for &id in &self.outgoing {
            if let Some(unit) = world.units.get_mut(id) {
                unit.is_outgoing = true;
            }
        }
        for warning in std::mem::take(&mut self.prepared.warnings) {
            world.report(warning);
        }
        if let Some(name) = self.entering {
            if !self.prepared.is_announced || self.load.is_some() {
                world.emit_experience(name, LoadState::Loading);
            }
            world.emit_experience(name, LoadState::LoadingFeatures);
        }
        let arriving: FxHashSet<Name> =
            self.incoming().iter().filter_map(|unit| unit.identity.as_feature()).collect();
        for feature in self.prepared.mode.running().filter(|feature| arriving.contains(&feature.name())) {
            world.emit_feature(feature, FeatureState::Registered, None);
            world.emit_feature(feature, FeatureState::Loaded, None);
        }
        if let Some(leaving) = self.entering.and(self.prepared.base.wants.experience.as_ref()) {
            world.emit_experience(leaving.name, LoadState::Deactivating);
        }
    }

    /// Stops the units that go, newest first.
    fn stop_outgoing(&mut self, world: &mut Engine<'_>) {
        let is_successor =
            |source: &SourceId| self.entering.is_none() || !matches!(source, SourceId::Experience(_));
        let sources = self.incoming().iter().filter_map(|unit| unit.identity.source());
        let restarting: FxHashSet<SourceId> = sources.filter(is_successor).collect();
        let (old, new) = (Arc::clone(&self.prepared.base), Arc::clone(&self.prepared.mode));
        let features = by_name(&old);
        let state =
            if self.prepared.change.is_some() { FeatureState::Inactive } else { FeatureState::Failed };
        for &id in self.outgoing.iter().rev() {
            let departure = match world.units.source(id) {
                None => continue,
                _ if self.is_fresh() => Departure::Whole,
                Some(source) if restarting.contains(&source) => Departure::Restart,
                _ => Departure::ForGood(&new.abilities),
            };
            world.stop(id, departure);
            if let Some(name) = world.units.declared(id).and_then(|unit| unit.identity.as_feature()) {
                world.emit_feature(features[&name], state, self.prepared.causes.remove(&name));
            }
        }
    }

    /// Undoes what was added as play by the files that the new mode lacks. A fresh switch keeps none of it.
    fn end_play(&mut self, world: &mut Engine<'_>) {
        let new = &self.prepared.mode;
        let is_gone = |source| new.linked.as_ref().is_none_or(|linked| linked.source(source).is_none());
        for keeper in world.units.take_keepers(|source| self.is_fresh() || is_gone(source)) {
            world.stop(
                keeper,
                if self.is_fresh() { Departure::Whole } else { Departure::ForGood(&new.abilities) },
            );
            self.outgoing.push(keeper);
        }
    }

    fn clear_for_load(&mut self, world: &mut Engine<'_>) {
        if let Some(load) = &mut self.load {
            load.clear(world, &Self::own(&self.outgoing, world));
        }
    }

    fn install(&mut self, world: &mut Engine<'_>) {
        let (is_fresh, new) = (self.is_fresh(), &self.prepared.mode);
        let instances = std::mem::take(&mut self.prepared.incoming);
        if world.units.install(new, self.staying.clone(), instances) == Ranks::Reordered {
            world.rank_again();
        }
        world.state.mode = Arc::clone(new);
        Arc::clone(world.units.hooks()).tell(&mut world.abilities);
        if is_fresh {
            world.abilities.set_definitions(&Definitions::new([], [], new.abilities.rate()));
        }
        world.abilities.update_definitions(&new.abilities);
        for player in world.players.iter_mut() {
            player.input.set_definitions(&new.input);
        }
        renew_sets_from_play(world);
    }

    /// Puts back a whole save, or what an earlier one had for the units that come.
    fn put_back_saved(&mut self, world: &mut Engine<'_>) {
        if let Some(load) = &mut self.load {
            load.put_back(world, &Self::own(world.units.order(), world));
        } else if !self.incoming().is_empty() && !world.saves.carried.is_empty() {
            world.put_back_carried();
        }
    }

    fn finish_saved(&mut self, world: &mut Engine<'_>) {
        if world.saves.returning.is_some() {
            world.finish_putting_back();
        }
        if let Some(load) = &self.load {
            load.finish(world);
        }
        world.saves.missing.retain(|&name, _| self.prepared.mode.feature(name).is_none());
    }

    /// Starts the features with their actions, then the experience's and its sets'.
    fn start_incoming(&mut self, world: &mut Engine<'_>) {
        let (features, mut entering) = (by_name(&self.prepared.mode), self.entering);
        let incoming = self.incoming().iter().zip(self.staying.len()..);
        let mut incoming = incoming.filter(|it| !matches!(it.0.identity, Identity::Game(_))).peekable();
        while let Some((unit, position)) = incoming.next() {
            let feature = unit.identity.feature();
            if let Some(name) = entering.take_if(|_| feature.is_none()) {
                world.emit_experience(name, LoadState::ExecutingActions);
            }
            world.start(world.units.order()[position]);
            // The next unit must find the saved actors that this one has spawned again.
            if world.saves.returning.is_some() {
                world.settle();
            }
            if let Some(name) =
                feature.filter(|_| incoming.peek().and_then(|next| next.0.identity.feature()) != feature)
            {
                world.emit_feature(features[&name], FeatureState::Active, None);
            }
        }
        if let Some(name) = entering {
            world.emit_experience(name, LoadState::ExecutingActions);
        }
        self.tell_dependants(world);
    }

    /// Tells the features that stay which of their optional dependencies went and came.
    fn tell_dependants(&self, world: &mut Engine<'_>) {
        let Prepared { base: old, mode: new, changed, .. } = &self.prepared;
        for (&id, unit) in self.staying.iter().zip(&new.units) {
            let Some(feature) = unit.hooks(hook::DEPENDENCY).next().and(unit.identity.feature()) else {
                continue;
            };
            let [before, after] = [old, new]
                .map(|mode| mode.feature(feature).map_or(&[][..], |it| &it.planned.optional_present));
            let went = before.iter().filter(|name| changed.contains(name)).map(|&name| (name, 0));
            let came = after
                .iter()
                .filter(|name| changed.contains(name) || !before.contains(name))
                .map(|&name| (name, 1));
            for (name, detail) in went.chain(came) {
                for hook in unit.hooks(hook::DEPENDENCY) {
                    let message = Message { name: RSome(name), detail, ..Message::new(message::HOOK) };
                    world.notify_setup(Target { unit: id, callback: hook.callback }, message);
                }
            }
        }
    }

    /// What the outgoing units granted has stayed so far, so that what a newcomer grants too never lapsed.
    fn remove_unheld_grants(&mut self, world: &mut Engine<'_>) {
        for &id in self.outgoing.iter().rev() {
            world.undo_all(id, Which::All);
            world.units.remove(id);
        }
        world.sweep_timers();
        world.end_grants();
    }

    /// Runs the on-loaded callbacks that have not run yet, by priority and then in activation order.
    fn tell_loaded(&mut self, world: &mut Engine<'_>) {
        if let Some(name) = self.entering {
            world.emit_experience(name, LoadState::Loaded);
        }
        let mut due = Vec::new();
        for position in
            (0..world.units.order().len()).filter(|_| self.prepared.mode.wants.experience.is_some())
        {
            let id = world.units.order()[position];
            if let Some(unit) = world.units.get_mut(id).filter(|unit| !unit.told_loaded) {
                unit.told_loaded = true;
                let hooks = unit.declared.hooks(hook::LOADED);
                due.extend(hooks.map(|hook| (hook.number, Target { unit: id, callback: hook.callback })));
            }
        }
        due.sort_by(|a, b| a.0.total_cmp(&b.0));
        let hooks = Arc::clone(world.units.hooks());
        world.begin_grants();
        for &target in due.iter().map(|(_, target)| target).chain(&hooks.commits) {
            world.notify_setup(target, Message::new(message::HOOK));
        }
        world.end_grants();
    }

    /// After a switch every player's pawn is looked at; otherwise only those that a pack has asked about.
    fn hand_out_pawns(&mut self, world: &mut Engine<'_>) {
        if let Some(change) = self.prepared.change.take() {
            world.note_commit(&change);
            world.emit(EventKind::Committed(Box::new(change)));
        }
        let state = &mut *world.state;
        state.queue.end_commit();
        for player in state.players.iter().filter(|_| self.entering.is_some() && self.load.is_none()) {
            state.queue.push(Job::Pawn(player.id()));
        }
    }
}

/// Gives each named ability set that was added as play as the files define it now.
fn renew_sets_from_play(world: &mut Engine<'_>) {
    let mut outdated = Vec::new();
    for (token, entry) in world.units.keepers().flat_map(|keeper| world.ledger.of_owner(keeper)) {
        let (Grant::Set(Some(name), id), Some(actor)) = (&entry.grant, entry.actor) else { continue };
        let defined = world.mode.linked.as_ref().and_then(|linked| linked.ability_sets.get(name));
        if defined.map(|defined| &defined.definition) != world.abilities.given_set(*id) {
            let set = defined
                .map(|defined| AbilitySet { name: Some(*name), definition: Arc::clone(&defined.definition) });
            outdated.push((token, *id, actor, entry.by, set));
        }
    }
    for (token, id, actor, by, set) in outdated.into_iter().rev() {
        world.abilities.retire_set(id);
        let given = set.map_or(Ok(()), |set| world.give(actor, &set, by));
        world.check(given);
        world.revoke(token);
    }
}
