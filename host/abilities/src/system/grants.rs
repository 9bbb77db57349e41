//! Grants, counted by owner. Each has an inverse, which says whether there was such a grant.

use playset_core::{Actor, Cause, Name};

use crate::given::{Gift, Given};
use crate::notice::Starter;
use crate::outbox::Work;
use crate::state::{Granted, take_newest};
use crate::{AbilityEvent, AbilityGrant, AbilitySystem, AttributeDefinition, Check, Owner, Result, Start};

impl AbilitySystem {
    /// Grants an attribute. The first grant's value and the oldest remaining grant's limits apply.
    ///
    /// # Errors
    /// If the actor is gone, a number is not finite, or the limits of all grants together form a cycle.
    pub fn grant_attribute(
        &mut self,
        actor: Actor,
        attribute: AttributeDefinition,
        owner: Owner,
    ) -> Result<()> {
        self.grant_attributes(actor, &[attribute], owner)
    }

    /// Grants several attributes, all or none. Their order does not matter.
    ///
    /// # Errors
    /// As [`grant_attribute`](Self::grant_attribute).
    pub fn grant_attributes(
        &mut self,
        actor: Actor,
        attributes: &[AttributeDefinition],
        owner: Owner,
    ) -> Result<()> {
        self.actors.get(actor)?.check_attributes(attributes)?;
        self.actors.living(actor).grant_attributes(attributes, owner, &mut self.out);
        self.settle();
        Ok(())
    }

    /// Takes back one grant of an attribute. It keeps its value until the last goes.
    pub fn revoke_attribute(&mut self, actor: Actor, attribute: Name, owner: Owner) -> bool {
        let Ok(state) = self.actors.get_mut(actor) else { return false };
        let found = state.revoke_attributes([attribute], owner, &mut self.out);
        self.settle();
        found
    }

    /// Grants an ability, with an input action that starts it. It answers to the inputs of all its grants.
    ///
    /// # Errors
    /// If the actor or the definition is missing.
    pub fn grant_ability(
        &mut self,
        actor: Actor,
        ability: Name,
        input: Option<Name>,
        owner: Owner,
    ) -> Result<()> {
        self.give_ability(actor, AbilityGrant::new(ability, input), owner)?;
        self.settle();
        Ok(())
    }

    /// Takes back one grant of an ability. With the last it is canceled, and its cooldown is dropped
    /// unless it says `keep_cooldown` or has a group.
    pub fn revoke_ability(&mut self, actor: Actor, ability: Name, input: Option<Name>, owner: Owner) -> bool {
        let found = self.take_ability(actor, AbilityGrant::new(ability, input), owner);
        self.settle();
        found
    }

    /// Makes an ability answer to this input action alone, or to none, whatever its grants say. Of several
    /// moves the newest counts. Says whether the actor has the ability.
    pub fn move_ability(&mut self, actor: Actor, ability: Name, input: Option<Name>, owner: Owner) -> bool {
        let granted = self.actors.get_mut(actor).ok().and_then(|state| state.granted_mut(ability));
        granted.map(|granted| granted.moves.push((owner, input))).map(|()| self.note_holding(actor)).is_some()
    }

    /// Takes back an owner's newest [move](Self::move_ability) of an ability.
    pub fn unmove_ability(&mut self, actor: Actor, ability: Name, owner: Owner) -> bool {
        let granted = self.actors.get_mut(actor).ok().and_then(|state| state.granted_mut(ability));
        let newest =
            |it: &mut Granted| it.moves.iter().rposition(|by| by.0 == owner).map(|at| it.moves.remove(at));
        granted.and_then(newest).map(|_| self.note_holding(actor)).is_some()
    }

    /// Adds one count of a loose tag.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn add_tag(&mut self, actor: Actor, tag: Name, owner: Owner) -> Result<()> {
        self.actors.get(actor)?;
        self.give_tags(actor, &[tag], owner);
        self.settle();
        Ok(())
    }

    /// Removes one count of a loose tag that this owner added.
    pub fn remove_tag(&mut self, actor: Actor, tag: Name, owner: Owner) -> bool {
        let found = self.take_tags(actor, &[tag], owner);
        if found {
            self.drop_tag_from_setup(actor, tag, owner);
        }
        self.settle();
        found
    }

    /// Keeps the abilities on this input action from starting.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn block_input(&mut self, actor: Actor, action: Name, owner: Owner) -> Result<()> {
        self.actors.get_mut(actor)?.blocked_inputs.push((action, owner));
        Ok(())
    }

    /// Takes back one [`block_input`](Self::block_input).
    pub fn unblock_input(&mut self, actor: Actor, action: Name, owner: Owner) -> bool {
        self.actors.get_mut(actor).is_ok_and(|state| take_newest(&mut state.blocked_inputs, &(action, owner)))
    }

    /// Keeps abilities from starting by input or by name. They still start on grant and on an event.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn inhibit(&mut self, actor: Actor, owner: Owner) -> Result<()> {
        self.actors.get_mut(actor)?.inhibitors.push(owner);
        Ok(())
    }

    /// Takes back one [`inhibit`](Self::inhibit).
    pub fn uninhibit(&mut self, actor: Actor, owner: Owner) -> bool {
        self.actors.get_mut(actor).is_ok_and(|state| take_newest(&mut state.inhibitors, &owner))
    }

    /// Says whether an actor may start abilities at all. At first it may. What runs goes on.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn set_may_act(&mut self, actor: Actor, may_act: bool) -> Result<()> {
        if self.actors.get(actor)?.may_act != may_act {
            self.actors.living(actor).may_act = may_act;
        }
        Ok(())
    }

    /// An owner takes its newest count of a tag first, so those of the set-up go last.
    fn drop_tag_from_setup(&mut self, actor: Actor, tag: Name, owner: Owner) {
        let state = self.actors.living(actor);
        let is_it =
            |given: &Given| given.owner == owner && matches!(given.what, Gift::Tag(own) if own == tag);
        let left = state.loose_tags.iter().filter(|&&held| held == (tag, owner)).count();
        if let Some((at, _)) = state.given.iter().enumerate().filter(|(_, given)| is_it(given)).nth(left) {
            state.given.remove(at);
            state.mark_unsettled(&mut self.out);
        }
    }

    pub(super) fn give_tags(&mut self, actor: Actor, tags: &[Name], owner: Owner) {
        let state = self.actors.living(actor);
        state.loose_tags.extend(tags.iter().map(|&tag| (tag, owner)));
        state.add_tags(tags, || self.supplied.unwrap_or_default(), &mut self.out);
        self.update_suspensions(actor);
    }

    pub(super) fn take_tags(&mut self, actor: Actor, tags: &[Name], owner: Owner) -> bool {
        let Ok(state) = self.actors.get_mut(actor) else { return false };
        let mut any = false;
        for &tag in tags.iter().rev() {
            if take_newest(&mut state.loose_tags, &(tag, owner)) {
                state.remove_tags(&[tag], || self.supplied.unwrap_or_default(), &mut self.out);
                any = true;
            }
        }
        self.update_suspensions(actor);
        any
    }

    pub(super) fn give_ability(&mut self, actor: Actor, grant: AbilityGrant, owner: Owner) -> Result<()> {
        let AbilityGrant { ability: name, input } = grant;
        let ability = self.definitions.find_ability(name)?;
        match self.actors.get(actor)?.abilities.binary_search_by_key(&name, |granted| granted.name) {
            Ok(at) => self.actors.living(actor).abilities[at].grants.push((owner, input)),
            Err(at) => {
                let mut granted = Granted::new(name, ability);
                granted.grants.push((owner, input));
                granted.recharge = self.kept_cooldown(actor, &granted);
                self.actors.living(actor).abilities.insert(at, granted);
                self.start_on_grant(actor, name);
            }
        }
        self.note_holding(actor);
        Ok(())
    }

    pub(super) fn take_ability(&mut self, actor: Actor, grant: AbilityGrant, owner: Owner) -> bool {
        let Ok(state) = self.actors.get_mut(actor) else { return false };
        let Some(granted) = state.granted_mut(grant.ability) else { return false };
        let Some(at) = granted.grants.iter().rposition(|&it| it == (owner, grant.input)) else {
            return false;
        };
        granted.grants.remove(at);
        if granted.grants.is_empty() {
            let lost = state.abilities.extract_if(.., |granted| granted.name == grant.ability).next();
            if let Some(lost) = lost {
                self.keep_cooldown(actor, &lost);
                lost.running
                    .into_iter()
                    .for_each(|activation| self.finish(activation, AbilityEvent::Canceled));
            }
        }
        true
    }

    pub(super) fn starts_on_grant(&self, actor: Actor, ability: Name) -> bool {
        self.definitions.ability(ability).is_some_and(|definition| definition.start == Start::Grant)
            && !self.mirrors.contains_key(&actor)
    }

    pub(super) fn start_on_grant(&mut self, actor: Actor, ability: Name) {
        if self.starts_on_grant(actor, ability) {
            self.out.later(Work::Try(
                Check { actor, ability, event: None, starter: Starter::Grant },
                Cause::NONE,
            ));
        }
    }
}
