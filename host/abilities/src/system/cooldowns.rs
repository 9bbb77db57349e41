//! Cooldowns, their groups and their charges.

use playset_core::{Actor, Name};

use super::activation::number;
use crate::definition::Slot;
use crate::state::{Granted, State};
use crate::{AbilityDefinition, AbilitySystem, Cooldown, GameplayEvent, Recharge};

/// How many charges an ability has in all, for its owner as it is now.
#[inline]
fn most_charges(owner: &State, definition: &AbilityDefinition) -> u32 {
    number(owner, definition, Slot::Charges, None).map_or(1, |count| (count as u32).max(1))
}

impl Granted {
    #[inline]
    pub(super) fn is_cooling(&self, owner: &State, now: u64) -> bool {
        let spent = self.recharge.at(now).spent;
        spent > 0 && self.ability.as_ref().is_none_or(|it| spent >= most_charges(owner, &it.definition))
    }

    fn group(&self) -> Option<Name> {
        self.ability.as_ref()?.definition.cooldown_group
    }

    /// The name that its cooldown runs on under while it is not granted.
    fn parks_as(&self) -> Option<Name> {
        self.group().or(self.ability.as_ref()?.definition.keep_cooldown.then_some(self.name))
    }
}

impl AbilitySystem {
    /// The cooldown of an ability that the actor has.
    pub fn cooldown(&self, actor: Actor, ability: Name) -> Option<Cooldown> {
        let state = self.actors.view(actor);
        let granted = state.granted(ability)?;
        let definition = &granted.ability.as_ref()?.definition;
        let recharge =
            if self.ignore_cooldowns { Recharge::default() } else { granted.recharge.at(self.now) };
        let (max_charges, next) = (most_charges(state, definition), recharge.ready.saturating_sub(self.now));
        let total =
            if recharge.spent > 0 { recharge.each } else { self.cooldown_ticks(state, definition, None) };
        let owed = recharge.spent.checked_sub(max_charges);
        let left = owed.map_or(0, |more| next.saturating_add(total.saturating_mul(more.into())));
        Some(Cooldown { left, total, charges: max_charges.saturating_sub(recharge.spent), max_charges, next })
    }

    /// Makes the next charge of an ability come back in so many ticks. If it lacks none, it loses one. This and
    /// the next two reach its whole `cooldown_group`, and say whether the actor has the ability.
    pub fn set_cooldown(&mut self, actor: Actor, ability: Name, ticks: u64) -> bool {
        self.change_recharge(actor, ability, |old, now, cooldown| Recharge {
            ready: now.saturating_add(ticks),
            each: if cooldown.max_charges == 1 { cooldown.total.max(ticks) } else { cooldown.total },
            spent: old.spent.max(1),
        })
    }

    /// Lets so many ticks of an ability's cooldown pass at once. That can bring several charges back.
    pub fn shorten_cooldown(&mut self, actor: Actor, ability: Name, ticks: u64) -> bool {
        self.change_recharge(actor, ability, |old, now, _| old.moved(now.saturating_add(ticks), now))
    }

    /// Sets how many charges an ability has, up to its most. One that is on its way keeps its time.
    pub fn set_charges(&mut self, actor: Actor, ability: Name, charges: u32) -> bool {
        self.change_recharge(actor, ability, |old, now, cooldown| {
            match cooldown.max_charges.saturating_sub(charges) {
                0 => Recharge::default(),
                spent => Recharge { spent, ..old.spend(now, cooldown.total) },
            }
        })
    }

    fn change_recharge(
        &mut self,
        actor: Actor,
        ability: Name,
        change: impl FnOnce(Recharge, u64, Cooldown) -> Recharge,
    ) -> bool {
        let old = self.actors.view(actor).granted(ability).map(|granted| granted.recharge.at(self.now));
        let Some((old, cooldown)) = old.zip(self.cooldown(actor, ability)) else { return false };
        self.set_recharge(actor, ability, change(old, self.now, cooldown));
        true
    }

    /// How long the cooldown of a commit would be now.
    #[inline]
    pub(super) fn cooldown_ticks(
        &self,
        owner: &State,
        it: &AbilityDefinition,
        event: Option<GameplayEvent>,
    ) -> u64 {
        self.definitions.rate().ticks(number(owner, it, Slot::Cooldown, event).unwrap_or(it.cooldown.get()))
    }

    pub(super) fn set_recharge(&mut self, actor: Actor, ability: Name, recharge: Recharge) {
        let (state, recharge) = (self.actors.living(actor), recharge.moved(self.now, self.now));
        let Some(granted) = state.granted_mut(ability) else { return };
        granted.recharge = recharge;
        if let Some(group) = granted.group() {
            for member in state.abilities.iter_mut().filter(|other| other.group() == Some(group)) {
                member.recharge = recharge;
            }
            self.park(actor, group, recharge);
        }
    }

    /// For an ability that has just lost its last grant.
    pub(super) fn keep_cooldown(&mut self, actor: Actor, lost: &Granted) {
        if let Some(name) = lost.parks_as().filter(|_| lost.group().is_none()) {
            self.park(actor, name, lost.recharge);
        }
    }

    /// For an ability that is about to get its first.
    pub(super) fn kept_cooldown(&self, actor: Actor, new: &Granted) -> Recharge {
        let name = new.parks_as();
        let parked = name.and_then(|name| self.parked.get(&actor)?.iter().find(|it| it.0 == name));
        parked.map_or_else(Recharge::default, |it| it.1)
    }

    pub(super) fn park(&mut self, actor: Actor, name: Name, recharge: Recharge) {
        let parked = self.parked.entry(actor).or_default();
        parked.retain(|(other, recharge)| *other != name && recharge.at(self.now).spent > 0);
        parked.push((name, recharge));
    }

    /// The names under which cooldowns run on.
    pub(super) fn kept_names(&self) -> Vec<Name> {
        let abilities = self.definitions.ability_names().into_iter();
        abilities
            .filter_map(|name| Granted::new(name, self.definitions.get_ability(name)?).parks_as())
            .collect()
    }

    /// Drops the cooldowns that no definition could take up any more.
    pub(super) fn forget_undefined_cooldowns(&mut self) {
        if self.parked.is_empty() {
            return;
        }
        let kept = self.kept_names();
        self.parked.retain(|_, parked| {
            parked.retain(|it| kept.contains(&it.0));
            !parked.is_empty()
        });
    }
}
