//! Taking what play has done out of the system. It changes nothing.

use playset_core::{Actor, Name};

use super::active::ActiveEffect;
use super::update::source_of;
use crate::definition::{Slot, Source};
use crate::given::Applied;
use crate::saved::{Details, Reading, Run};
use crate::{
    AbilityDefinition, AbilitySystem, EffectHandle, Owner, Recharge, SavedAbility, SavedAttribute,
    SavedCooldown, SavedEffect, SetEffect,
};

/// That of a group may be another member's.
pub(super) fn plain_cooldown(definition: &AbilityDefinition) -> Option<f64> {
    let is_plain = definition.cooldown_group.is_none() && definition.formulas.get(Slot::Cooldown).is_none();
    is_plain.then_some(definition.cooldown.get())
}

#[doc(hidden)]
impl AbilitySystem {
    pub fn save_attributes(&self, actor: Actor) -> Vec<SavedAttribute> {
        Vec::from_iter(self.actors.view(actor).attributes.iter().map(|it| SavedAttribute {
            name: it.name,
            base: it.base,
            current: Some(it.current).filter(|&current| current != it.base),
            played: it.played,
        }))
    }

    pub fn save_abilities(&self, actor: Actor) -> Vec<SavedAbility> {
        let all = &self.actors.view(actor).abilities;
        let mut saved = Vec::with_capacity(all.len());
        saved.extend(all.iter().filter_map(|granted| {
            let definition = &granted.ability.as_ref()?.definition;
            let run = granted.running.map(|it| self.instances[it.0].committed);
            Some(SavedAbility {
                name: granted.name,
                cooldown: self.save_cooldown(granted.recharge, plain_cooldown(definition)),
                run: run.map(|has_committed| if has_committed { Run::Committed } else { Run::Started }),
                failure: granted.failure,
            })
        }));
        saved
    }

    /// The cooldowns of groups, and of abilities that keep theirs while they are not granted.
    pub fn save_kept_cooldowns(&self, actor: Actor) -> Vec<SavedAbility> {
        Vec::from_iter(self.parked.get(&actor).into_iter().flatten().filter_map(|&(name, recharge)| {
            Some(SavedAbility {
                name,
                cooldown: Some(self.save_cooldown(recharge, None)?),
                run: None,
                failure: None,
            })
        }))
    }

    fn save_cooldown(&self, recharge: Recharge, defined: Option<f64>) -> Option<SavedCooldown> {
        let Recharge { ready, each, spent } = recharge.at(self.now);
        (spent > 0).then(|| SavedCooldown { left: ready - self.now, each, spent, defined })
    }

    /// Oldest first.
    pub fn save_effects(
        &self,
        actor: Actor,
    ) -> impl ExactSizeIterator<Item = (EffectHandle, Option<Owner>, SavedEffect)> {
        self.actors.view(actor).effects.iter().map(|&handle| {
            let effect = &self.effects[handle.0];
            let saved = SavedEffect {
                name: effect.name,
                applications: effect.applications,
                instigator: effect.cause.instigator,
                ability: effect.cause.ability,
                age: effect.age,
                time: self.timers.tick_of(effect.expiry).map(|end| end - self.now).zip(effect.length),
                period: effect.period.map(|(cadence, _)| cadence.ran(self.now)),
                details: self.save_details(effect),
            };
            (handle, effect.owner, saved)
        })
    }

    fn save_details(&self, effect: &ActiveEffect) -> Option<Box<Details>> {
        let mut readings = Vec::new();
        for (at, &amount) in effect.amounts.iter().enumerate() {
            let formula = effect.definition.formula(at);
            if formula.attributes().next().is_some() {
                let source = match formula.source {
                    Source::Attribute(name) => source_of(&formula, amount).map(|value| (name, value)),
                    _ => None,
                };
                readings.push(Reading { formula: formula.fingerprint(), amount, source });
            }
        }
        let period_age = effect.period.and_then(|(_, timer)| self.timers.age_of(timer));
        let (tags, period_age) = (effect.cause.tag_lists[0], period_age.filter(|&age| age != effect.age));
        let has_any =
            tags.is_some() || period_age.is_some() || !effect.given.is_empty() || !readings.is_empty();
        has_any.then(|| Box::new(Details { tags, given: effect.given.to_vec(), readings, period_age }))
    }

    /// The effects that an actor's sets have applied, each with the set's owner.
    pub fn effects_of_sets(&self, actor: Actor) -> impl Iterator<Item = (Owner, Name, SetEffect)> {
        let sets = self.actors.view(actor).given.iter().filter_map(|given| Some((given.owner, given.set()?)));
        sets.flat_map(move |(owner, set)| {
            set.definition.effects.iter().zip(&set.effects).filter_map(move |(&name, applied)| {
                let effect = match *applied {
                    Applied::No => return None,
                    Applied::Once => SetEffect::Once,
                    Applied::Lasting(handle) if self.effects.get(handle.0).is_some() => {
                        SetEffect::Lasting(handle)
                    }
                    Applied::Lasting(_) => SetEffect::Ended,
                };
                Some((owner, name, effect))
            })
        })
    }

    pub fn loose_tags(&self, actor: Actor) -> Vec<Name> {
        self.actors.view(actor).loose_tags.iter().map(|&(tag, _)| tag).collect()
    }

    /// The input actions that are down, each with whether something that waited took its press.
    pub fn save_presses(&self, actor: Actor) -> Vec<(Name, bool)> {
        self.actors.view(actor).held.iter().map(|held| (held.action, held.consumed)).collect()
    }

    /// The actors whose `held` abilities are tried again, in that order.
    pub fn save_retries(&self) -> Vec<Actor> {
        self.retrying.clone()
    }

    /// How far each ability's rolls for its `chance` have come.
    pub fn save_rolls(&self) -> Vec<(Name, u64)> {
        let mut rolls = Vec::from_iter(self.rolls.iter().map(|(&name, stream)| (name, stream.0)));
        rolls.sort_unstable();
        rolls
    }
}
