//! Granting ability sets, taking them back, and handing them from one owner to the next.

use std::sync::Arc;

use playset_core::{Actor, Name};
use smallvec::{SmallVec, smallvec};

use crate::given::{Applied, Gift, Given, GivenSet};
use crate::{AbilitySetDefinition, AbilitySystem, Application, EffectHandle, Owner, Result, SetId, Timing};

/// What [`grant_set`](AbilitySystem::grant_set) gave, so that it can be taken back.
#[derive(Debug)]
#[must_use = "without this, the set cannot be revoked as a whole"]
pub struct GrantedSet(SetId);

/// Whether a set's effect has to meet its tag requirements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requirements {
    Check,
    Met,
}

impl AbilitySystem {
    /// Grants a whole set or none of it: attributes, tags, effects, then abilities. The actor is the
    /// instigator of the effects, and nothing starts before all is in place.
    ///
    /// # Errors
    /// The first that one of its grants would give.
    pub fn grant_set(
        &mut self,
        actor: Actor,
        set: &AbilitySetDefinition,
        owner: Owner,
    ) -> Result<GrantedSet> {
        self.give_set(actor, &Arc::new(set.clone()), owner, Timing::Play, |_| false).map(GrantedSet)
    }

    /// Takes back what is left of a set, newest first.
    pub fn revoke_set(&mut self, set: GrantedSet) {
        self.take_set(set.0);
    }

    /// Like [`grant_set`](Self::grant_set). An effect that a [retired](Self::retire_set) set of a
    /// predecessor has too is taken over as it stands, and not applied again.
    ///
    /// # Errors
    /// The first that one of its grants would give.
    #[doc(hidden)]
    pub fn give_set(
        &mut self,
        actor: Actor,
        set: &Arc<AbilitySetDefinition>,
        owner: Owner,
        timing: Timing,
        is_predecessor: impl Fn(Owner) -> bool,
    ) -> Result<SetId> {
        self.actors.get(actor)?.check_attributes(&set.attributes)?;
        for &effect in &set.effects {
            self.prepare(actor, effect, by_set(actor, owner))?;
        }
        for grant in &set.abilities {
            self.definitions.find_ability(grant.ability)?;
        }
        let id = self.give_all_but_abilities(actor, set, owner, timing, is_predecessor);
        for &grant in &set.abilities {
            self.give_ability(actor, grant, owner)?;
        }
        self.settle();
        Ok(id)
    }

    /// The set must have passed the checks of [`Self::give_set`].
    pub(super) fn give_all_but_abilities(
        &mut self,
        actor: Actor,
        set: &Arc<AbilitySetDefinition>,
        owner: Owner,
        timing: Timing,
        is_predecessor: impl Fn(Owner) -> bool,
    ) -> SetId {
        let effects = smallvec![Applied::No; set.effects.len()];
        let what = Gift::Set(GivenSet { definition: Arc::clone(set), effects, retired: false });
        let id = SetId { actor, age: self.note_given(actor, owner, timing, what) };

        self.out.is_granting = timing != Timing::Play;
        if !set.attributes.is_empty() {
            self.actors.living(actor).grant_attributes(&set.attributes, owner, &mut self.out);
        }
        self.give_tags(actor, &set.tags, owner);
        for (at, &effect) in set.effects.iter().enumerate() {
            let applied = self
                .take_over(actor, effect, owner, &is_predecessor)
                .unwrap_or_else(|| self.apply_of_set(actor, effect, owner, Requirements::Check));
            if let Some(set) = self.given_set_mut(id) {
                set.effects[at] = applied;
            }
        }
        self.out.is_granting = false;
        id
    }

    /// Applies one effect of a set. Those of other sets that it removes count as kept off.
    pub(super) fn apply_of_set(
        &mut self,
        actor: Actor,
        name: Name,
        owner: Owner,
        tags: Requirements,
    ) -> Applied {
        let Ok(effect) = self.prepare(actor, name, by_set(actor, owner)) else { return Applied::No };
        if self.only_follows(actor) || tags == Requirements::Check && !self.lets_in(&effect) {
            return Applied::No;
        }
        let at_risk =
            self.actors.view(actor).effects.iter().filter(|_| !effect.definition.removes.is_empty());
        let mut removed: SmallVec<[EffectHandle; 8]> = at_risk.copied().collect();
        let handle = self.put_in_place(effect);
        removed.retain(|handle| self.effects.get(handle.0).is_none());
        if !removed.is_empty() {
            self.forget_applications(actor, |_, handle| removed.contains(&handle));
        }
        handle.map_or(Applied::Once, Applied::Lasting)
    }

    /// Makes the sets of an actor count these lasting effects as never applied.
    pub(super) fn forget_applications(&mut self, actor: Actor, forget: impl Fn(Name, EffectHandle) -> bool) {
        for set in self.actors.living(actor).given.iter_mut().filter_map(Given::set_mut) {
            for (&name, applied) in set.definition.effects.iter().zip(&mut set.effects) {
                if matches!(*applied, Applied::Lasting(handle) if forget(name, handle)) {
                    *applied = Applied::No;
                }
            }
        }
    }

    fn take_over(
        &mut self,
        actor: Actor,
        effect: Name,
        owner: Owner,
        is_predecessor: impl Fn(Owner) -> bool,
    ) -> Option<Applied> {
        let is_left =
            |given: &&mut Given| given.set().is_some_and(|set| set.retired) && is_predecessor(given.owner);
        let sets = self.actors.living(actor).given.iter_mut().filter(is_left).filter_map(Given::set_mut);
        let mut effects = sets.flat_map(|set| set.definition.effects.iter().zip(&mut set.effects));
        let (_, applied) = effects.find(|(name, applied)| **name == effect && **applied != Applied::No)?;
        let applied = std::mem::replace(applied, Applied::No);
        if let Applied::Lasting(handle) = applied
            && let Some(effect) = self.effects.get_mut(handle.0)
        {
            effect.owner = Some(owner);
        }
        Some(applied)
    }

    /// Says, during a [change](Self::begin_change), that a set's owner is leaving. What it gives stays
    /// until it is taken, but its limits no longer count.
    #[doc(hidden)]
    pub fn retire_set(&mut self, id: SetId) {
        let Ok(state) = self.actors.get_mut(id.actor) else { return };
        let Some(given) = state.given.iter_mut().find(|given| given.age == id.age) else { return };
        let owner = given.owner;
        if let Some(set) = given.set_mut() {
            set.retired = true;
            let definition = Arc::clone(&set.definition);
            state.drop_limits(&definition.attributes, owner);
        }
    }

    /// Takes back the effects of a set, newest first, and leaves the rest.
    #[doc(hidden)]
    pub fn take_effects_of_set(&mut self, id: SetId) {
        let Some(set) = self.given_set_mut(id) else { return };
        let effects = set.effects.clone();
        set.effects.fill(Applied::No);
        self.take_applications(&effects);
        self.settle();
    }

    /// Takes back what is left of a set, newest first.
    #[doc(hidden)]
    pub fn take_set(&mut self, SetId { actor, age }: SetId) {
        let Ok(state) = self.actors.get_mut(actor) else { return };
        let Some(at) = state.given.iter().position(|given| given.age == age) else { return };
        let Given { owner, what: Gift::Set(set), .. } = state.given.remove(at) else { return };
        state.mark_unsettled(&mut self.out);
        for &grant in set.definition.abilities.iter().rev() {
            self.take_ability(actor, grant, owner);
        }
        self.take_applications(&set.effects);
        self.take_tags(actor, &set.definition.tags, owner);
        if !set.definition.attributes.is_empty() {
            let names = set.definition.attributes.iter().map(|attribute| attribute.name);
            self.actors.living(actor).revoke_attributes(names, owner, &mut self.out);
        }
        self.settle();
    }

    /// What a set that has been given holds.
    #[doc(hidden)]
    pub fn given_set(&self, id: SetId) -> Option<&Arc<AbilitySetDefinition>> {
        let given = self.actors.view(id.actor).given.iter().find(|given| given.age == id.age)?;
        Some(&given.set()?.definition)
    }

    fn given_set_mut(&mut self, id: SetId) -> Option<&mut GivenSet> {
        self.actors
            .get_mut(id.actor)
            .ok()?
            .given
            .iter_mut()
            .rev()
            .find(|given| given.age == id.age)?
            .set_mut()
    }

    fn take_applications(&mut self, effects: &[Applied]) {
        for &applied in effects.iter().rev() {
            if let Applied::Lasting(handle) = applied {
                self.take_back(handle);
            }
        }
    }

    /// Gives its age.
    pub(super) fn note_given(&mut self, actor: Actor, owner: Owner, timing: Timing, what: Gift) -> u64 {
        let age = self.next_age();
        let state = self.actors.living(actor);
        if state.given.is_empty() {
            state.given.reserve_exact(1);
        }
        state.given.push(Given { age, owner, timing, what });
        if timing != Timing::Play || self.out.open_changes > 0 {
            state.mark_unsettled(&mut self.out);
        }
        age
    }
}

fn by_set(actor: Actor, owner: Owner) -> Application<'static> {
    Application { owner: Some(owner), instigator: Some(actor), magnitudes: &[] }
}
