//! Puts a prepared change in place, between two ticks.

use std::collections::BTreeSet;
use std::sync::Arc;

use playset_abi::code::{failure, hook, message};
use playset_abi::{Message, RSome, RVec};
use playset_catalog::{Diagnostic, Diagnostics, SourceId};
use playset_core::{DefinitionKind, Name};
use playset_sdk::Extension;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::Grant;
use super::queue::Job;
use super::state::{Engine, State};
use super::units::{Hooks, Life, Target, UnitId};
use crate::mode::{Active, Declared, Identity, Mode};
use crate::{Change, EventKind, FeatureState, LoadState, Prepared};

type Listed = (UnitId, Arc<Declared>);

impl State {
    pub(super) fn emit_experience(&mut self, name: Name, state: LoadState) {
        self.emit(EventKind::Experience { name, state });
    }

    fn emit_feature(&mut self, feature: &Active, state: FeatureState) {
        self.emit(EventKind::Feature {
            name: feature.name(),
            version: Box::new(feature.planned.pack.version.clone()),
            state,
        });
    }

    /// Hands the state of each restarting feature to its successor, which no world has seen yet.
    fn carry_state(&mut self, outgoing: &[Listed], prepared: &mut Prepared) -> Result<(), Diagnostic> {
        let old: FxHashMap<Name, UnitId> =
            outgoing.iter().filter_map(|(id, unit)| Some((root_of(unit)?, *id))).collect();
        let incoming = &prepared.mode.units[prepared.mode.units.len() - prepared.incoming.len()..];
        for (declared, new) in incoming.iter().zip(&mut prepared.incoming) {
            let Some((name, new)) = root_of(declared).zip(new.as_mut()) else { continue };
            let carries = prepared.change.as_ref().is_none_or(|change| change.carries_state(name.as_str()));
            let Some(&id) = old.get(&name).filter(|_| carries) else { continue };
            let Some(old) = self.units.get_mut(id).and_then(|unit| unit.instance.as_mut()) else { continue };
            let refusal = |what: &str, failure: playset_abi::Failure| {
                let verb = if failure.code() == failure::PANICKED { "panicked" } else { "failed" };
                Diagnostic::error(format!(
                    "feature `{name}` {verb} while {what} its state: {}",
                    failure.fault()
                ))
                .help(format!(
                    "the old build goes on; `disable {name}` and `enable {name}` start the new one afresh"
                ))
            };
            let mut saved = RVec::new();
            if old
                .call(None, &Message::new(message::SAVE), &mut saved)
                .map_err(|failure| refusal("saving", failure))?
                .code
                == 1
            {
                let restore = Message { bytes: saved.as_rslice(), ..Message::new(message::RESTORE) };
                new.call(None, &restore, &mut RVec::new())
                    .map_err(|failure| refusal("restoring", failure))?;
            }
        }
        Ok(())
    }

    /// Takes from a leaving unit's ability sets what no successor shares: its effects, and the abilities
    /// whose pack restarts. The rest waits for the sweep.
    fn strip_sets(&mut self, unit: UnitId, restarting: &BTreeSet<Name>) {
        let is_restarting = |ability: Name| {
            let definers =
                self.mode.linked.iter().flat_map(|linked| linked.definers(DefinitionKind::Ability, ability));
            definers
                .into_iter()
                .all(|(source, _)| matches!(source, SourceId::Feature(name) if restarting.contains(name)))
        };
        for (_, entry) in self.ledger.of_owner(unit) {
            let (Grant::Set(index, _), Some(actor), Some(maker)) =
                (&entry.grant, entry.actor, self.units.get(entry.maker))
            else {
                continue;
            };
            let set = &maker.declared.sets[*index as usize].definition;
            for grant in set.abilities.iter().filter(|grant| is_restarting(grant.ability)) {
                self.abilities.revoke_ability(actor, grant.ability, grant.input, unit.owner());
            }
            if !set.effects.is_empty() {
                let effects: Vec<_> = self
                    .abilities
                    .effects(actor)
                    .filter(|effect| effect.owner == Some(unit.owner()))
                    .collect();
                effects.iter().rev().for_each(|effect| _ = self.abilities.remove_effect(effect.handle));
            }
        }
    }
}

/// The feature that this unit is the first of.
fn root_of(unit: &Declared) -> Option<Name> {
    if let Identity::Feature(name) = unit.identity { Some(name) } else { None }
}

impl Engine<'_> {
    /// `announced` says that a switch has sent its `loading` event already.
    pub(super) fn commit(&mut self, mut prepared: Prepared, announced: bool) -> Result<(), Diagnostics> {
        self.settle();
        if !Arc::ptr_eq(&prepared.base, &self.mode) {
            return Err(Diagnostic::error("the world has changed since this change was prepared")
                .help("prepare it again")
                .into());
        }
        let (old, new) = (Arc::clone(&prepared.base), Arc::clone(&prepared.mode));
        let kept = new.units.len() - prepared.incoming.len();
        let staying: FxHashSet<*const Declared> = new.units[..kept].iter().map(Arc::as_ptr).collect();
        let listed = self.order.iter().copied().zip(old.units.iter().cloned());
        let (staying, outgoing): (Vec<Listed>, Vec<Listed>) =
            listed.partition(|(_, unit)| staying.contains(&Arc::as_ptr(unit)));
        let switches = prepared.change.as_ref().is_some_and(|change| change.experience().is_some());
        self.carry_state(&outgoing, &mut prepared)?;

        // From here on nothing can refuse.
        self.committing = true;
        let Prepared { change, incoming, changed, mut causes, warnings, .. } = prepared;
        let entering = new.wants.experience.as_ref().map(|experience| experience.name).filter(|_| switches);
        warnings.into_iter().for_each(|warning| self.report(warning));
        self.announce_load(&new, kept, entering, announced);

        let fresh = change.as_ref().is_some_and(Change::is_fresh);
        let parting = if change.is_some() { FeatureState::Inactive } else { FeatureState::Failed };
        let old_features: FxHashMap<Name, &Active> =
            old.running().map(|feature| (feature.name(), feature)).collect();
        for (id, unit) in outgoing.iter().rev() {
            self.deactivate(*id, unit, fresh, &changed);
            if let Some(name) = root_of(unit) {
                self.emit_feature(old_features[&name], parting);
                if let Some(event) = self.events.last_mut() {
                    event.cause = causes.remove(&name).map(Box::new);
                }
            }
        }
        if fresh {
            let nothing = playset_abilities::Definitions::new([], [], self.config.tick_rate);
            self.abilities.set_definitions(&nothing);
        }
        self.abilities.set_definitions(&new.abilities);
        self.settle();

        self.order = staying.iter().map(|(id, _)| *id).collect();
        for (declared, instance) in new.units[kept..].iter().zip(incoming) {
            let id = self.units.insert(Arc::clone(declared), instance);
            self.order.push(id);
        }
        self.hooks = Arc::new(Hooks::new(&self.order, &new.units));
        self.mode = Arc::clone(&new);
        self.players.iter_mut().for_each(|player| player.input.set_definitions(&new.input));
        self.activate(&new, kept, entering);
        self.tell_dependants(&old, &new, &staying, &changed);
        self.settle();

        outgoing.iter().rev().for_each(|&(id, _)| self.sweep(id));
        self.sweep_timers();
        entering.into_iter().for_each(|name| self.emit_experience(name, LoadState::Loaded));
        if new.wants.experience.is_some() {
            self.tell_loaded();
        }
        self.settle();

        self.committing = false;
        change.into_iter().for_each(|change| self.emit(EventKind::Committed(Box::new(change))));
        self.hand_out_pawns(switches);
        self.settle();
        Ok(())
    }

    fn announce_load(&mut self, new: &Mode, kept: usize, entering: Option<Name>, announced: bool) {
        let states = [LoadState::Loading, LoadState::LoadingFeatures].into_iter().skip(announced.into());
        states.zip(entering.into_iter().cycle()).for_each(|(state, name)| self.emit_experience(name, state));
        let arriving: FxHashSet<Name> = new.units[kept..].iter().filter_map(|unit| root_of(unit)).collect();
        for feature in new.running().filter(|feature| arriving.contains(&feature.name())) {
            self.emit_feature(feature, FeatureState::Registered);
            self.emit_feature(feature, FeatureState::Loaded);
        }
        if let Some(leaving) = self
            .mode
            .wants
            .experience
            .as_ref()
            .map(|experience| experience.name)
            .filter(|_| entering.is_some())
        {
            self.emit_experience(leaving, LoadState::Deactivating);
        }
    }

    /// Stops a unit and undoes it. Unless `wholly`, grants that a newcomer may share stay until the sweep.
    fn deactivate(&mut self, id: UnitId, unit: &Declared, wholly: bool, restarting: &BTreeSet<Name>) {
        for code in unit.hooks(hook::ABILITY) {
            for index in 0..self.actors.end() {
                if let Some((actor, _)) = self.actors.at(index) {
                    self.abilities.cancel_ability(actor, code.name);
                }
            }
        }
        self.settle();
        self.send(id, &Message::new(message::STOP));
        self.introduce(id, Extension::Removed);
        self.units.advance(id, Life::Leaving);
        unit.hooks(hook::ATTRIBUTE).for_each(|watch| self.abilities.unwatch_attribute(watch.name));
        self.undo_all(id, wholly);
        if !unit.sets.is_empty() {
            self.strip_sets(id, restarting);
        }
        self.settle();
        let destroyed = self.units.get_mut(id).and_then(|unit| {
            unit.has_code = false;
            Some(unit.instance.take()?.destroy())
        });
        if let Some(Err(failure)) = destroyed {
            self.fail(id, &failure, "panicked");
        }
    }

    /// Starts the new units: the features with their actions, then the experience's and its sets'.
    fn activate(&mut self, new: &Mode, kept: usize, mut entering: Option<Name>) {
        let features: FxHashMap<Name, &Active> =
            new.running().map(|feature| (feature.name(), feature)).collect();
        for position in kept..new.units.len() {
            let feature = new.units[position].identity.feature();
            if let Some(name) = entering.take_if(|_| feature.is_none()) {
                self.emit_experience(name, LoadState::ExecutingActions);
            }
            self.start(self.order[position]);
            let next = new.units.get(position + 1).and_then(|unit| unit.identity.feature());
            if let Some(name) = feature.filter(|_| next != feature) {
                self.emit_feature(features[&name], FeatureState::Active);
            }
        }
        entering.into_iter().for_each(|name| self.emit_experience(name, LoadState::ExecutingActions));
    }

    /// Tells the features that stay which of their optional dependencies went and came.
    fn tell_dependants(&mut self, old: &Mode, new: &Mode, staying: &[Listed], changed: &BTreeSet<Name>) {
        for (id, unit) in staying.iter().filter(|(_, unit)| unit.hooks(hook::DEPENDENCY).next().is_some()) {
            let present = |mode: &Mode| {
                unit.identity
                    .feature()
                    .and_then(|name| mode.feature(name))
                    .map(|feature| feature.planned.optional_present.clone())
            };
            let (before, after) = (present(old).unwrap_or_default(), present(new).unwrap_or_default());
            let went = before.iter().filter(|name| changed.contains(name)).map(|&name| (name, 0));
            let came = after
                .iter()
                .filter(|name| changed.contains(name) || !before.contains(name))
                .map(|&name| (name, 1));
            for (name, detail) in went.chain(came) {
                for hook in unit.hooks(hook::DEPENDENCY) {
                    self.notify(
                        Target { unit: *id, callback: hook.callback },
                        Message { name: RSome(name), detail, ..Message::new(message::HOOK) },
                    );
                }
            }
        }
    }

    fn sweep(&mut self, unit: UnitId) {
        self.undo_all(unit, true);
        self.units.remove(unit);
    }

    /// Runs the on-loaded callbacks that have not run yet, by priority and then in activation order.
    fn tell_loaded(&mut self) {
        let mut due = Vec::new();
        for &id in &self.state.order {
            if let Some(unit) = self.state.units.get_mut(id).filter(|unit| !unit.told_loaded) {
                unit.told_loaded = true;
                due.extend(
                    unit.declared
                        .hooks(hook::LOADED)
                        .map(|hook| (hook.number, Target { unit: id, callback: hook.callback })),
                );
            }
        }
        due.sort_by(|a, b| a.0.total_cmp(&b.0));
        due.into_iter().for_each(|(_, target)| self.notify(target, Message::new(message::HOOK)));
    }

    /// After a switch every player's pawn is looked at; otherwise only those that a pack has asked about.
    fn hand_out_pawns(&mut self, everybody: bool) {
        let state = &mut *self.state;
        let asked = std::mem::take(&mut state.pawns_due);
        let all = state.players.iter().filter(|_| everybody).map(|player| (player.id, false));
        asked.into_iter().chain(all).for_each(|(player, renew)| state.queue.push(Job::Pawn(player, renew)));
    }
}
