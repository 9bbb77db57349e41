//! Putting back what a save holds, during a change.
//!
//! What the files granted comes back as *stand-ins*: retired sets, like those of a build that is being reloaded.
//! So today's grants take them over, and what nobody grants any more goes with them at the end of the change.

use std::sync::Arc;

use playset_core::{Actor, Cadence, CauseKind, Name, Random};
use rustc_hash::FxHashMap;

use super::active::{ActiveEffect, Amounts};
use super::saving::plain_cooldown;
use crate::definition::{Formula, Slot};
use crate::given::{Applied, Gift, GivenSet};
use crate::saved::Run;
use crate::state::{Granted, Held};
use crate::timers::Due;
use crate::{
    AbilityGrant, AbilitySetDefinition, AbilitySystem, Application, AttributeDefinition, Duration,
    EffectDefinition, EffectHandle, Error, Owner, Recharge, Result, SavedAbility, SavedAttribute,
    SavedCooldown, SavedEffect, SetEffect, SetId, Timing,
};

#[doc(hidden)]
impl AbilitySystem {
    /// Moves a system that has no actors to another tick.
    pub fn set_now(&mut self, now: u64) {
        self.now = now;
        self.retrying.clear();
        self.restarts.clear();
    }

    pub fn restore_rolls(&mut self, seed: u64, rolls: &[(Name, u64)]) {
        self.set_seed(seed);
        self.rolls.extend(rolls.iter().map(|&(name, state)| (name, Random(state))));
    }

    /// Gives a living actor these, unless play has given it newer ones. Each ability must be defined.
    pub fn stand_in(
        &mut self,
        (actor, owner): (Actor, Owner),
        attributes: &[SavedAttribute],
        tags: &[Name],
        abilities: &[SavedAbility],
    ) -> SetId {
        let set = AbilitySetDefinition {
            attributes: attributes.iter().map(|it| AttributeDefinition::new(it.name, it.base)).collect(),
            abilities: abilities.iter().map(|it| AbilityGrant::new(it.name, None)).collect(),
            effects: Vec::new(),
            tags: tags.to_vec(),
        };
        let state = self.actors.living(actor);
        state.grant_attributes(&set.attributes, owner, &mut self.out);
        for saved in attributes {
            state.restore_attribute(saved, &mut self.out);
        }
        self.give_tags(actor, tags, owner);
        for saved in abilities {
            self.stand_in_ability(actor, owner, saved);
        }
        self.note_stand_in(actor, owner, set, Vec::new())
    }

    /// One that starts on grant starts again only if it was running, and does not pay twice.
    fn stand_in_ability(&mut self, actor: Actor, owner: Owner, saved: &SavedAbility) {
        let Some(ability) = self.definitions.get_ability(saved.name).cloned() else { return };
        let restarts = saved.run.is_some() && self.starts_on_grant(actor, saved.name);
        let all = &mut self.actors.living(actor).abilities;
        let at = all.binary_search_by_key(&saved.name, |granted| granted.name).unwrap_or_else(|at| {
            let is_paid = restarts && saved.run == Some(Run::Committed);
            all.insert(at, Granted { failure: saved.failure, is_paid, ..Granted::new(saved.name, &ability) });
            at
        });
        all[at].grants.push((owner, None));
        if let Some(cooldown) = saved.cooldown.filter(|_| all[at].recharge.at(self.now).spent == 0) {
            let recharge = self.recharge_of(cooldown, plain_cooldown(&ability.definition));
            self.set_recharge(actor, saved.name, recharge);
        }
        if restarts {
            self.restarts.push((actor, saved.name));
        }
    }

    /// As if it had begun under the cooldown that is `defined` now.
    fn recharge_of(&self, saved: SavedCooldown, defined: Option<f64>) -> Recharge {
        let has_changed = saved.defined.zip(defined).is_some_and(|(old, new)| old != new);
        let each =
            defined.filter(|_| has_changed).map_or(saved.each, |new| self.definitions.rate().ticks(new));
        let ready = self.now.saturating_add(saved.left);
        let ready = if has_changed { ready.saturating_add(each).saturating_sub(saved.each) } else { ready };
        Recharge { ready, each, spent: saved.spent }
    }

    /// Says whether some ability can take it up.
    pub fn restore_kept_cooldown(&mut self, actor: Actor, saved: &SavedAbility) -> bool {
        let cooldown = saved.cooldown.filter(|_| self.kept_names().contains(&saved.name));
        cooldown.map(|cooldown| self.park(actor, saved.name, self.recharge_of(cooldown, None))).is_some()
    }

    /// Makes these effects younger than all others, in their own order. It comes before they are restored.
    pub fn renumber<'a>(&mut self, effects: impl Iterator<Item = &'a mut SavedEffect>) {
        let mut ages = Vec::new();
        for effect in effects {
            ages.push(&mut effect.age);
            ages.extend(effect.details.as_mut().and_then(|it| it.period_age.as_mut()));
        }
        ages.sort_by_key(|age| **age);
        for age in ages {
            *age = self.next_age();
        }
    }

    /// Puts an effect back on a living actor, as if it had begun under today's definition. It does not act, and
    /// nobody hears that it was applied. There is no handle if its time is over.
    ///
    /// # Errors
    /// It is not defined, or wants a number that its caller never gave.
    pub fn restore_effect(
        &mut self,
        actor: Actor,
        owner: Option<Owner>,
        saved: &SavedEffect,
    ) -> Result<Option<EffectHandle>> {
        let definition = Arc::clone(self.definitions.find_effect(saved.name)?);
        let by = Application { owner, instigator: saved.instigator, magnitudes: &saved.details().given };
        let amounts = (0..definition.modifiers.len())
            .map(|at| self.saved_amount(actor, saved, &definition.formula(at)));
        let amounts: Amounts = amounts.collect::<Result<_>>()?;
        let length = self.saved_length(actor, saved, &definition, by)?;
        let ran = saved.time.map_or(0, |(left, length)| length.saturating_sub(left));
        if definition.duration == Duration::Instant || length.is_some_and(|length| length <= ran) {
            return Ok(None);
        }

        let mut effect = ActiveEffect::new(saved.name, Arc::clone(&definition), actor, amounts);
        if let Some((name, ability)) = saved.ability.and_then(|it| Some((it, self.definitions.ability(it)?)))
        {
            effect.cause.tag_lists[1] = ability.cause(name).tag_lists[1];
        }
        (effect.cause.instigator, effect.cause.ability) = (saved.instigator, saved.ability);
        (effect.cause.kind, effect.cause.tag_lists[0]) = (CauseKind::Lasting, saved.details().tags);
        (effect.owner, effect.given, effect.length) = (owner, saved.details().given[..].into(), length);
        (effect.applications, effect.age) = (saved.applications.max(1), saved.age);

        let handle = EffectHandle(self.effects.insert(effect));
        let (effect, state) = (&mut self.effects[handle.0], self.actors.living(actor));
        let end = length.map(|length| self.now.saturating_add(length - ran));
        effect.expiry = end.map(|end| self.timers.set(end, saved.age, Due::Expiry(handle)));
        effect.period = definition.period.map(|period| {
            let cadence =
                Cadence::resumed(self.now, saved.period.unwrap_or(0), period, self.definitions.rate());
            (
                cadence,
                self.timers.set(
                    cadence.due(),
                    saved.details().period_age.unwrap_or(saved.age),
                    Due::Period(handle),
                ),
            )
        });
        state.effects.push(handle);
        state.conditional_effects += u32::from(!definition.ongoing.is_empty());
        if state.meets(&definition.ongoing) {
            effect.switch(true, state, &mut self.out);
        }
        self.follow(handle);
        self.update_suspensions(actor);
        self.settle();
        Ok(self.effects.get(handle.0).map(|_| handle))
    }

    /// An attribute counts as it was when the effect was applied, where that can still be told.
    fn saved_amount(&self, actor: Actor, saved: &SavedEffect, formula: &Formula) -> Result<f64> {
        if let Some(same) = saved.details().readings.iter().find(|it| it.formula == formula.fingerprint()) {
            return Ok(same.amount);
        }
        let subject = if formula.of == crate::Subject::Target { Some(actor) } else { saved.instigator };
        let was = |name| {
            saved.details().readings.iter().filter_map(|it| it.source).find(|it| it.0 == name).map(|it| it.1)
        };
        formula
            .work_out(
                |name| was(name).or_else(|| self.actors.view(subject?).current(name)),
                &saved.details().given,
            )
            .map_err(|magnitude| Error::MissingMagnitude { effect: saved.name, magnitude })
    }

    /// A duration that was read from an attribute stays.
    fn saved_length(
        &self,
        actor: Actor,
        saved: &SavedEffect,
        definition: &EffectDefinition,
        by: Application<'_>,
    ) -> Result<Option<u64>> {
        let reads =
            definition.formulas.get(Slot::Duration).is_some_and(|it| it.attributes().next().is_some());
        match saved.time.filter(|_| reads) {
            Some((_, length)) => Ok(Some(length)),
            None => self.length(actor, saved.name, definition, by),
        }
    }

    /// Stands in for the sets that applied these effects.
    pub fn stand_in_for_effects(
        &mut self,
        actor: Actor,
        owner: Owner,
        effects: &[(Name, SetEffect)],
    ) -> SetId {
        let set =
            AbilitySetDefinition { effects: effects.iter().map(|it| it.0).collect(), ..Default::default() };
        let applied = effects.iter().map(|(_, effect)| match *effect {
            SetEffect::Once => Applied::Once,
            SetEffect::Ended => Applied::Lasting(EffectHandle::from_bits(0)),
            SetEffect::Lasting(handle) => Applied::Lasting(handle),
        });
        self.note_stand_in(actor, owner, set, applied.collect())
    }

    fn note_stand_in(
        &mut self,
        actor: Actor,
        owner: Owner,
        set: AbilitySetDefinition,
        effects: Vec<Applied>,
    ) -> SetId {
        let set = GivenSet { definition: Arc::new(set), effects: effects.into(), retired: true };
        SetId { actor, age: self.note_given(actor, owner, Timing::Play, Gift::Set(set)) }
    }

    /// Lends the abilities of the restored effects now, while the stand-ins still keep their cooldowns.
    pub fn lend_abilities(&mut self) {
        self.follow_up();
    }

    /// Holds these inputs down for a living actor, with no press.
    pub fn restore_presses(&mut self, actor: Actor, presses: impl Iterator<Item = (Name, bool)>) {
        for (action, consumed) in presses {
            self.actors.living(actor).held.push(Held { action, consumed });
            self.note_holding(actor);
        }
    }

    pub fn restore_retries(&mut self, order: &[Actor]) {
        let places: FxHashMap<Actor, usize> = order.iter().copied().zip(0..).collect();
        self.retrying.sort_by_key(|actor| places.get(actor).copied().unwrap_or(usize::MAX));
    }
}
