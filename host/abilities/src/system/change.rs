//! Changes of grants that end as a fresh start would, and keep what play has done.
//!
//! While a change is open, no limit takes anything from a base, and nobody hears of the values in between.
//! At its end, each actor that it touched is brought in line with its [`Fresh`] set-up.

use std::sync::Arc;

use playset_core::{Actor, Name};

use super::active::Amounts;
use super::fresh::{Fresh, FreshEffect};
use super::sets::Requirements;
use crate::given::{Applied, Gift};
use crate::{AbilitySystem, Duration, EffectHandle, Owner, Timing};

impl AbilitySystem {
    /// Opens a change. Changes nest, and the outermost counts.
    #[doc(hidden)]
    #[inline]
    pub fn begin_change(&mut self) {
        self.out.open_changes += 1;
    }

    /// Ends a change. `rank` gives an owner's place in the order of a fresh start.
    #[doc(hidden)]
    #[inline]
    pub fn end_change(&mut self, rank: impl Fn(Owner) -> u32) {
        if self.out.open_changes == 1
            && !(self.out.unsettled.is_empty() && self.restarts.is_empty() && self.out.stale.is_empty())
        {
            self.finish_change(&rank);
        } else {
            self.out.open_changes -= 1;
        }
    }

    /// Says, during a change, that the order of some owners has changed.
    #[doc(hidden)]
    pub fn rank_again(&mut self) {
        for actor in self.actors.with_state() {
            self.actors.living(actor).mark_unsettled(&mut self.out);
        }
    }

    /// Makes a loose tag that has just been added part of the actor's set-up.
    #[doc(hidden)]
    pub fn set_up_with_tag(&mut self, actor: Actor, tag: Name, owner: Owner, timing: Timing) {
        if timing != Timing::Play && self.actors.get(actor).is_ok() {
            self.note_given(actor, owner, timing, Gift::Tag(tag));
        }
    }

    /// Makes an effect that has just been applied part of its actor's set-up, if it never expires.
    #[doc(hidden)]
    pub fn set_up_with_effect(&mut self, handle: EffectHandle, timing: Timing) {
        if let Some(effect) = self.effects.get(handle.0)
            && let Some(owner) = effect.owner
            && timing != Timing::Play
            && effect.definition.duration == Duration::Infinite
            && effect.applications == 1
        {
            self.note_given(effect.actor, owner, timing, Gift::Effect(handle));
        }
    }

    fn finish_change(&mut self, rank: &dyn Fn(Owner) -> u32) {
        let mut actors = std::mem::take(&mut self.out.unsettled);
        actors.retain(|&actor| self.actors.get(actor).is_ok());
        for &actor in &actors {
            self.bring_in_line(actor, rank);
        }
        self.follow_up();
        actors.append(&mut self.out.unsettled);
        self.out.open_changes = 0;
        for actor in actors.drain(..) {
            self.actors.living(actor).apply_limits(&mut self.out);
        }
        self.out.unsettled = actors;
        self.start_again();
        self.settle();
    }

    fn bring_in_line(&mut self, actor: Actor, rank: &dyn Fn(Owner) -> u32) {
        let given = &mut self.actors.living(actor).given;
        given.retain(
            |given| !matches!(given.what, Gift::Effect(handle) if self.effects.get(handle.0).is_none()),
        );
        if given.is_empty() {
            return;
        }
        given.sort_by_key(|it| {
            (it.timing, if it.timing == Timing::Setup { rank(it.owner) } else { 0 }, it.age)
        });
        let fresh = self.fresh(actor);
        self.out.is_granting = true;
        self.match_effects(actor, &fresh);
        self.out.is_granting = false;
        self.actors.living(actor).match_attributes(&fresh.attributes, &mut self.out);
    }

    /// Gives the actor the effects that its fresh set-up has, in that order, apart from those that play ended.
    fn match_effects(&mut self, actor: Actor, fresh: &Fresh) {
        let (mut wanted, mut ranks) = (fresh.effects.iter(), 0..);
        for at in 0..self.actors.view(actor).given.len() {
            let given = &self.actors.view(actor).given[at];
            match &given.what {
                Gift::Set(set) if given.timing != Timing::Play && !set.effects.is_empty() => {
                    let definition = Arc::clone(&set.definition);
                    for (index, (&name, wanted)) in definition.effects.iter().zip(&mut wanted).enumerate() {
                        let applied = self.match_effect(actor, (at, index), name, wanted);
                        if let (Applied::Lasting(handle), FreshEffect::Lasting(amounts)) = (applied, wanted) {
                            self.put_at(handle, ranks.next().unwrap_or_default(), Some(amounts));
                        }
                    }
                }
                &Gift::Effect(handle) => self.put_at(handle, ranks.next().unwrap_or_default(), None),
                _ => {}
            }
        }
    }

    /// Applies or takes back one effect of one of an actor's sets.
    fn match_effect(
        &mut self,
        actor: Actor,
        (at, index): (usize, usize),
        name: Name,
        wanted: &FreshEffect,
    ) -> Applied {
        let given = &self.actors.view(actor).given[at];
        let (owner, now) = (given.owner, given.set().map_or(Applied::No, |set| set.effects[index]));
        let applied = match (wanted, now) {
            (FreshEffect::KeptOff, Applied::Lasting(handle)) => {
                self.take_back(handle);
                Applied::No
            }
            (FreshEffect::KeptOff, _) => Applied::No,
            (_, Applied::No) | (FreshEffect::Lasting(_), Applied::Once) => {
                self.apply_of_set(actor, name, owner, Requirements::Met)
            }
            _ => now,
        };
        if let Some(set) = self.actors.living(actor).given[at].set_mut() {
            set.effects[index] = applied;
        }
        applied
    }

    /// Gives an effect its place among the actor's others, and perhaps new amounts.
    pub(super) fn put_at(&mut self, handle: EffectHandle, rank: u32, amounts: Option<&Amounts>) {
        let Some(effect) = self.effects.get_mut(handle.0) else { return };
        let amounts = amounts.filter(|&amounts| *amounts != effect.amounts);
        if std::mem::replace(&mut effect.rank, rank) != rank || amounts.is_some() {
            if let Some(amounts) = amounts {
                effect.amounts.clone_from(amounts);
            }
            effect.replace_modifiers(effect.age, self.actors.living(effect.actor), &mut self.out);
            self.follow(handle);
        }
    }
}
