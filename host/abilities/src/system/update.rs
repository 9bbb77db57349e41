//! New definitions under a running game: the numbers change, and what play has started goes on.

use std::sync::Arc;

use playset_core::{Actor, Cadence, Name};

use super::active::{ActiveEffect, Amounts};
use crate::definition::{Formula, Slot, Source};
use crate::state::finite;
use crate::timers::Due;
use crate::{
    AbilityDefinition, AbilityEvent, AbilitySystem, Application, Definitions, Duration, EffectDefinition,
    EffectHandle, Recharge,
};

impl AbilitySystem {
    /// Replaces the definitions. What is defined as before keeps all its state.
    ///
    /// An effect that changed or is gone is removed from every actor. An ability that changed or is gone
    /// is canceled and loses its cooldowns. Its grants stay, and count for nothing while it is gone; if it
    /// starts on grant, it starts anew. A new tick rate changes everything.
    pub fn set_definitions(&mut self, definitions: &Definitions) {
        self.replace_definitions(definitions, |system, actor, effects, abilities| {
            for granted in &mut system.actors.living(actor).abilities {
                if abilities.binary_search(&granted.name).is_ok() {
                    granted.recharge = Recharge::default();
                }
            }
            system.redefine_abilities(actor, abilities);
            system.remove_effects_where(actor, |effect| effects.binary_search(&effect.name).is_ok());
        });
        if self.out.open_changes == 0 {
            self.start_again();
        }
        self.settle();
    }

    /// Replaces the definitions during a [change](Self::begin_change), at the same tick rate. Lasting effects
    /// and cooldowns go on, as if they had begun under the new definitions.
    #[doc(hidden)]
    pub fn update_definitions(&mut self, definitions: &Definitions) {
        self.replace_definitions(definitions, |system, actor, effects, abilities| {
            system.redefine_abilities(actor, abilities);
            if effects.is_empty() {
                return;
            }
            let has_changed = |name: Name| effects.binary_search(&name).is_ok();
            for handle in system.actors.view(actor).effects.clone().into_iter().rev() {
                if system.effects.get(handle.0).is_some_and(|effect| has_changed(effect.name)) {
                    system.redefine_effect(handle);
                }
            }
            let left = system.actors.view(actor).effects.clone();
            system.forget_applications(actor, |name, handle| has_changed(name) && !left.contains(&handle));
            system.actors.living(actor).mark_unsettled(&mut system.out);
        });
        self.settle();
    }

    /// Says, during a change, that an ability's code is replaced. It is canceled on every actor, and if it
    /// starts on grant, it starts anew at the end of the change.
    #[doc(hidden)]
    pub fn replace_code(&mut self, ability: Name) {
        for actor in self.actors.with_state() {
            if self.has_ability(actor, ability) {
                self.cancel_ability(actor, ability);
                self.restarts.push((actor, ability));
            }
        }
    }

    /// `follow` gets each actor, and the effects and the abilities that changed or went, sorted.
    fn replace_definitions(
        &mut self,
        new: &Definitions,
        follow: impl Fn(&mut Self, Actor, &[Name], &[Name]),
    ) {
        let (effects, abilities) =
            (self.definitions.changed_effects(new), self.definitions.changed_abilities(new));
        self.definitions = new.clone();
        self.fresh.clear();
        self.forget_undefined_cooldowns();
        if !effects.is_empty() || !abilities.is_empty() || self.has_orphans {
            self.has_orphans = false;
            for actor in self.actors.with_state() {
                follow(self, actor, &effects, &abilities);
                self.update_suspensions(actor);
            }
        }
    }

    /// Ties the grants of these abilities, which are sorted, and those without a definition to the new ones.
    fn redefine_abilities(&mut self, actor: Actor, changed: &[Name]) {
        for at in 0..self.actors.view(actor).abilities.len() {
            let granted = &mut self.actors.living(actor).abilities[at];
            let (name, running) = (granted.name, granted.running);
            if granted.ability.is_some() && changed.binary_search(&name).is_err() {
                continue;
            }
            let old = std::mem::replace(&mut granted.ability, self.definitions.get_ability(name).cloned());
            let (new, recharge) = (granted.ability.clone(), granted.recharge.at(self.now));
            self.has_orphans |= new.is_none();
            let recharge = old
                .zip(new)
                .filter(|_| recharge.spent > 0)
                .map(|(old, new)| self.recharge_under(actor, recharge, [&old.definition, &new.definition]));
            self.actors.living(actor).abilities[at].recharge = recharge.unwrap_or_default();
            if let Some(activation) = running {
                self.finish(activation, AbilityEvent::Canceled);
            }
            self.restarts.push((actor, name));
            self.note_holding(actor);
        }
    }

    /// A cooldown as if it had begun under the new definition. That of a group may be another member's, and stays.
    fn recharge_under(
        &self,
        actor: Actor,
        recharge: Recharge,
        [old, new]: [&AbilityDefinition; 2],
    ) -> Recharge {
        let is_same = old.cooldown == new.cooldown
            && old.formulas.get(Slot::Cooldown) == new.formulas.get(Slot::Cooldown);
        if is_same || old.cooldown_group.is_some() {
            return recharge;
        }
        let each = self.cooldown_ticks(self.actors.view(actor), new, None);
        Recharge {
            ready: recharge.ready.saturating_sub(recharge.each).saturating_add(each),
            each,
            ..recharge
        }
    }

    /// Starts those of the abilities that changed which start on grant, as a new grant would.
    pub(super) fn start_again(&mut self) {
        let mut restarts = std::mem::take(&mut self.restarts);
        restarts.sort_unstable();
        restarts.dedup();
        for (actor, ability) in restarts {
            if self.starts_on_grant(actor, ability)
                && let Ok(state) = self.actors.get_mut(actor)
                && let Some(granted) = state.granted_mut(ability).filter(|it| it.running.is_none())
            {
                granted.recharge = Recharge::default();
                self.start_on_grant(actor, ability);
            }
        }
    }

    /// An effect goes if it no longer lasts, or lacks a number that its caller would have had to give.
    fn redefine_effect(&mut self, handle: EffectHandle) {
        let (old, rate) = (&self.effects[handle.0], self.definitions.rate());
        let new = self.definitions.find_effect(old.name).ok().filter(|new| new.duration != Duration::Instant);
        let given = known_magnitudes(old);
        let by = Application { owner: None, instigator: old.cause.instigator, magnitudes: &given };
        let redone = new.and_then(|new| {
            let is_as_long = old.definition.duration == new.duration
                && old.definition.formulas.get(Slot::Duration) == new.formulas.get(Slot::Duration);
            let length =
                if is_as_long { old.length } else { self.length(old.actor, old.name, new, by).ok()? };
            Some((Arc::clone(new), self.amounts_under(old, new, by)?, length))
        });
        let Some((new, amounts, length)) = redone else { return self.drop_effect(handle) };
        let began = self.timers.tick_of(old.expiry).zip(old.length);
        let began = began.map_or(self.now, |(end, length)| end.saturating_sub(length));
        let end = length.map(|length| began.saturating_add(length));
        if end.is_some_and(|end| end <= self.now) {
            return self.drop_effect(handle);
        }

        let effect = &mut self.effects[handle.0];
        let state = self.actors.living(effect.actor);
        if !effect.suspended {
            effect.switch(false, state, &mut self.out);
        }
        let old = std::mem::replace(&mut effect.definition, Arc::clone(&new));
        (effect.amounts, effect.given, effect.length) = (amounts, given.into(), length);
        effect.cause.tag_lists[2] = new.derived.tag_list;
        state.conditional_effects += u32::from(!new.ongoing.is_empty());
        state.conditional_effects -= u32::from(!old.ongoing.is_empty());
        self.timers.cancel(effect.expiry);
        effect.expiry = end.map(|end| self.timers.set(end, effect.age, Due::Expiry(handle)));
        if old.period != new.period && !self.mirrors.contains_key(&effect.actor) {
            self.timers.cancel(effect.period.map(|(_, timer)| timer));
            let cadence = new.period.map(|period| Cadence::new(self.now, period, rate));
            effect.period =
                cadence.map(|it| (it, self.timers.set(it.due(), effect.age, Due::Period(handle))));
        }
        if state.meets(&new.ongoing) {
            effect.switch(true, state, &mut self.out);
        }
        self.follow(handle);
    }

    /// What an effect's modifiers come to under a new definition, from the numbers that it was applied with.
    fn amounts_under(
        &self,
        effect: &ActiveEffect,
        new: &EffectDefinition,
        by: Application<'_>,
    ) -> Option<Amounts> {
        let old =
            || effect.amounts.iter().enumerate().map(|(at, &amount)| (effect.definition.formula(at), amount));
        let amount = |formula: &Formula| {
            let same = old().find(|(old, _)| **old == *formula).map(|(_, amount)| amount);
            // An attribute counts as it was when the effect was applied, where that can still be told.
            let was = |name| {
                let mut sources =
                    old().filter(|(old, _)| old.source == Source::Attribute(name) && old.of == formula.of);
                sources.find_map(|(old, amount)| source_of(&old, amount))
            };
            let subject =
                if formula.of == crate::Subject::Target { Some(effect.actor) } else { by.instigator };
            let attribute = |name| was(name).or_else(|| self.actors.view(subject?).current(name));
            same.or_else(|| formula.work_out(attribute, by.magnitudes).ok())
        };
        (0..new.modifiers.len()).map(|at| amount(&new.formula(at))).collect()
    }
}

/// The numbers that an effect's caller gave: those that it kept, and those that its amounts tell.
fn known_magnitudes(effect: &ActiveEffect) -> Vec<(Name, f64)> {
    let mut known = effect.given.to_vec();
    for (at, &amount) in effect.amounts.iter().enumerate() {
        let formula = effect.definition.formula(at);
        if let Source::Caller(name, _) = formula.source
            && known.iter().all(|given| given.0 != name)
        {
            known.extend(source_of(&formula, amount).map(|number| (name, number)));
        }
    }
    known
}

/// The source that gave this amount, if the formula can be undone.
pub(super) fn source_of(formula: &Formula, amount: f64) -> Option<f64> {
    let is_plain = *formula == formula.to_magnitude().into();
    (is_plain && formula.scale != 0.0).then(|| finite((amount - formula.offset) / formula.scale))
}
