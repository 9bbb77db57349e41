//! New definitions under a running game: the numbers change, and what play has started goes on.

use std::sync::Arc;

use playset_core::{Actor, Cadence, Name};

use super::effects::{ActiveEffect, Amounts};
use crate::state::finite;
use crate::timers::Due;
use crate::{
    AbilityEvent, AbilitySystem, Application, Definitions, Duration, EffectDefinition, EffectHandle,
    Magnitude,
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
                    granted.ready = 0;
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
        let rate = self.definitions.rate();
        for at in 0..self.actors.view(actor).abilities.len() {
            let granted = &mut self.actors.living(actor).abilities[at];
            let (name, running) = (granted.name, granted.running);
            if granted.ability.is_some() && changed.binary_search(&name).is_err() {
                continue;
            }
            let old = std::mem::replace(&mut granted.ability, self.definitions.get_ability(name).cloned());
            granted.ready = match old.zip(granted.ability.as_ref()).filter(|_| granted.ready > self.now) {
                Some((old, new)) => {
                    let committed = granted.ready.saturating_sub(rate.ticks(old.definition.cooldown));
                    committed.saturating_add(rate.ticks(new.definition.cooldown))
                }
                None => 0,
            };
            self.has_orphans |= granted.ability.is_none();
            if let Some(activation) = running {
                self.finish(activation, AbilityEvent::Canceled);
            }
            self.restarts.push((actor, name));
            self.note_holding(actor);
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
                granted.ready = 0;
                self.start_on_grant(actor, ability);
            }
        }
    }

    /// An effect goes if it no longer lasts, or lacks a number that its caller would have had to give.
    fn redefine_effect(&mut self, handle: EffectHandle) {
        let (old, rate) = (&self.effects[handle.0], self.definitions.rate());
        let new = self.definitions.find_effect(old.name).ok().filter(|new| new.duration != Duration::Instant);
        let Some((new, amounts)) = new.and_then(|new| Some((Arc::clone(new), self.amounts_under(old, new)?)))
        else {
            return self.drop_effect(handle);
        };
        let began = match (self.timers.tick_of(old.expiry), old.definition.duration) {
            (Some(end), Duration::For(time)) => end.saturating_sub(rate.ticks(time)),
            _ => self.now,
        };
        let end = if let Duration::For(time) = new.duration {
            Some(began.saturating_add(rate.ticks(time)))
        } else {
            None
        };
        if end.is_some_and(|end| end <= self.now) {
            return self.drop_effect(handle);
        }

        let effect = &mut self.effects[handle.0];
        let state = self.actors.living(effect.actor);
        if !effect.suspended {
            effect.switch(false, state, &mut self.out);
        }
        let old = std::mem::replace(&mut effect.definition, Arc::clone(&new));
        effect.amounts = amounts;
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
    }

    /// What an effect's modifiers come to under a new definition, from the numbers that it was applied with.
    fn amounts_under(&self, effect: &ActiveEffect, new: &EffectDefinition) -> Option<Amounts> {
        let old = || effect.definition.modifiers.iter().map(|modifier| modifier.value).zip(&effect.amounts);
        let by = Application { instigator: effect.instigator, ..Application::default() };
        let amount = |magnitude: Magnitude| {
            if let Some((_, &amount)) = old().find(|(old, _)| *old == magnitude) {
                return Some(amount);
            }
            let (source, scale, offset) = split(magnitude);
            let known = old()
                .map(|(old, amount)| (split(old), amount))
                .find(|(old, _)| old.0 == source && old.1 != 0.0);
            match known {
                Some(((_, old_scale, old_offset), amount)) => {
                    Some(finite((amount - old_offset) / old_scale * scale + offset))
                }
                None => self.amount(effect.actor, effect.name, magnitude, by).ok(),
            }
        };
        new.modifiers.iter().map(|modifier| amount(modifier.value)).collect()
    }
}

/// A magnitude as its plain source, its scale and its offset.
fn split(magnitude: Magnitude) -> (Magnitude, f64, f64) {
    match magnitude {
        Magnitude::Fixed(_) => (magnitude, 1.0, 0.0),
        Magnitude::Caller { name, scale, offset, .. } => {
            (Magnitude::Caller { name, default: None, scale: 1.0, offset: 0.0 }, scale, offset)
        }
        Magnitude::Attribute { name, of, scale, offset } => {
            (Magnitude::Attribute { name, of, scale: 1.0, offset: 0.0 }, scale, offset)
        }
    }
}
