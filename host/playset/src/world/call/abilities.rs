use playset_abi::capability::{Abilities, Magnitude};
use playset_abi::{Outcome, ROption, RSlice};
use playset_abilities::{Application, CueEvent, Error};
use playset_core::{Actor, Fault, Name};
use playset_sdk::Cue;
use smallvec::SmallVec;

use super::{Call, refused};
use crate::EventKind;
use crate::world::Request;
use crate::world::ledger::Grant;
use crate::world::queue::Job;

impl Abilities for Call<'_> {
    fn give(&mut self, actor: Actor, index: u32) -> Outcome<()> {
        let owner = self.owner();
        self.may_add(owner, Some(actor))?;
        let state = &mut *self.world.state;
        if !state.config.role.has_authority() {
            return Ok(());
        }
        let set = state.units.get(self.unit).and_then(|unit| unit.declared.sets.get(index as usize));
        let set = set.ok_or_else(|| {
            Fault::new("that ability set is another instance's").help("ask this one's registrar for it")
        })?;
        let granted = state.abilities.grant_set(actor, &set.definition, owner.owner()).map_err(refused)?;
        state.actors.get_mut(actor).into_iter().for_each(|record| record.equipped = true);
        self.write(Grant::Set(index, Box::new(granted)), Some(actor));
        Ok(())
    }

    fn take_back(&mut self, actor: Actor, index: u32) -> Outcome<()> {
        self.revoke_own(actor, |grant| matches!(grant, Grant::Set(own, _) if *own == index)).map(drop)
    }

    fn has_tag(&mut self, actor: Actor, tag: Name) -> Outcome<bool> {
        Ok(self.world.abilities.has_tag(actor, tag))
    }

    fn attribute(&mut self, actor: Actor, attribute: Name) -> Outcome<ROption<f64>> {
        Ok(self.world.abilities.attribute(actor, attribute).map(|value| value.current).into())
    }

    fn change_base(
        &mut self,
        actor: Actor,
        attribute: Name,
        value: f64,
        add: bool,
        instigator: ROption<Actor>,
    ) -> Outcome<()> {
        if !self.world.config.role.has_authority() {
            return Ok(());
        }
        let abilities = &mut self.world.abilities;
        let changed = if add {
            abilities.add_to_base(actor, attribute, value, instigator.into())
        } else {
            abilities.set_base(actor, attribute, value, instigator.into())
        };
        match changed {
            Ok(()) | Err(Error::NoSuchAttribute(_)) => Ok(()),
            Err(error) => Err(refused(error)),
        }
    }

    fn apply_effect(
        &mut self,
        target: Actor,
        effect: Name,
        instigator: ROption<Actor>,
        magnitudes: RSlice<'_, Magnitude>,
    ) -> Outcome<ROption<u64>> {
        let owner = self.owner();
        self.may_add(owner, Some(target))?;
        if !self.world.config.role.has_authority() {
            return Ok(ROption::RNone);
        }
        let magnitudes: SmallVec<[(Name, f64); 4]> =
            magnitudes.iter().map(|magnitude| (magnitude.name, magnitude.value)).collect();
        let application = Application {
            owner: Some(owner.owner()),
            instigator: instigator.into(),
            magnitudes: &magnitudes,
        };
        let Some(handle) = self.world.abilities.apply_effect(target, effect, application).map_err(refused)?
        else {
            return Ok(ROption::RNone);
        };
        // An application that joins a stack shares its entry.
        let joined = self
            .world
            .ledger
            .of_actor(target)
            .find(|(_, entry)| matches!(entry.grant, Grant::Effect(_, own) if own == handle));
        let token = joined
            .map(|(token, _)| token)
            .unwrap_or_else(|| self.write(Grant::Effect(effect, handle), Some(target)));
        Ok(ROption::RSome(token.0))
    }

    fn activate(&mut self, actor: Actor, ability: Name) -> Outcome<()> {
        self.record(actor)?;
        self.forward(actor, Request::Activate(ability));
        self.world.queue.push(Job::Activate(actor, ability));
        Ok(())
    }

    fn cancel_ability(&mut self, actor: Actor, ability: Name) -> Outcome<()> {
        self.world.abilities.cancel_ability(actor, ability);
        Ok(())
    }

    fn ability_state(&mut self, actor: Actor, ability: Name) -> Outcome<u32> {
        let abilities = &self.world.abilities;
        Ok(u32::from(abilities.has_ability(actor, ability))
            + u32::from(abilities.activation(actor, ability).is_some()))
    }

    fn cooldown(&mut self, actor: Actor, ability: Name) -> Outcome<[f64; 2]> {
        let ticks = self
            .world
            .abilities
            .cooldown(actor, ability)
            .map_or([0, 0], |cooldown| [cooldown.left, cooldown.total]);
        Ok(ticks.map(|ticks| self.world.config.tick_rate.seconds(ticks)))
    }

    fn settle_targeting(&mut self, actor: Actor, confirm: bool) -> Outcome<()> {
        self.forward(actor, if confirm { Request::Confirm } else { Request::Cancel });
        let _ = if confirm {
            self.world.abilities.confirm_all(actor)
        } else {
            self.world.abilities.cancel_targeting(actor)
        };
        Ok(())
    }

    fn send_event(
        &mut self,
        actor: Actor,
        tag: Name,
        instigator: ROption<Actor>,
        magnitude: f64,
    ) -> Outcome<()> {
        self.world.abilities.send_event(actor, tag, instigator.into(), magnitude).map_err(refused)
    }

    fn cue(
        &mut self,
        name: Name,
        actor: ROption<Actor>,
        at: ROption<[f32; 3]>,
        to: ROption<[f32; 3]>,
        magnitude: f64,
    ) -> Outcome<()> {
        let mut cue = Cue::new(name).magnitude(magnitude);
        (cue.actor, cue.at, cue.to) = (actor.into(), at.into(), to.into());
        self.show(EventKind::Cue { cue: Box::new(cue), what: CueEvent::Executed });
        Ok(())
    }
}
