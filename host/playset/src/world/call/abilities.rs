use playset_abi::capability::{Abilities, Magnitude};
use playset_abi::{Outcome, ROption, RSlice};
use playset_abilities::{Application, CueEvent, Error, Failure};
use playset_core::{Actor, Fault, Name};
use playset_sdk::Cue;
use smallvec::SmallVec;

use super::{Call, refused};
use crate::EventKind;
use crate::mode::AbilitySet;
use crate::world::ledger::{Grant, Token};
use crate::world::link::Request;
use crate::world::queue::Job;

impl Call<'_> {
    fn ability_set(&self, index: u32) -> Result<AbilitySet, Fault> {
        let set = self.world.units.declared(self.unit).and_then(|unit| unit.sets.get(index as usize));
        set.cloned().ok_or_else(|| {
            Fault::new("that ability set is another instance's").help("ask this one's registrar for it")
        })
    }
}

pub(super) fn numbers(magnitudes: &[Magnitude]) -> SmallVec<[(Name, f64); 8]> {
    magnitudes.iter().map(|magnitude| (magnitude.name, magnitude.value)).collect()
}

impl Abilities for Call<'_> {
    fn give(&mut self, actor: Actor, index: u32) -> Outcome<()> {
        let by = self.author(Some(actor))?;
        if !self.world.has_authority() {
            return Ok(());
        }
        let set = self.ability_set(index)?;
        self.world.give(actor, &set, by).map_err(refused)
    }

    /// A set that was given as play may be another build's, so it is known by its name or its content.
    fn take_back(&mut self, actor: Actor, index: u32) -> Outcome<()> {
        let Ok(set) = self.ability_set(index) else { return self.record(actor).map(drop) };
        self.world.begin_grants();
        let taken = self.revoke_own(actor, |world, grant| match *grant {
            Grant::Set(None, id) => {
                set.name.is_none() && world.abilities.given_set(id) == Some(&set.definition)
            }
            Grant::Set(name, _) => name == set.name,
            _ => false,
        });
        self.world.end_grants();
        taken.map(drop)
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
        if !self.world.has_authority() {
            return Ok(());
        }
        let abilities = &mut self.world.abilities;
        let changed = if add {
            abilities.add_to_base(actor, attribute, value, instigator.into())
        } else {
            abilities.set_base(actor, attribute, value, instigator.into())
        };
        self.world.run_hooks();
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
        let by = self.author(Some(target))?;
        if !self.world.has_authority() {
            return Ok(ROption::RNone);
        }
        let magnitudes = numbers(&magnitudes);
        let application = Application {
            owner: (!self.plays()).then(|| by.owner.owner()),
            instigator: instigator.into(),
            magnitudes: &magnitudes,
        };
        let handle = self.world.abilities.apply_effect(target, effect, application).map_err(refused)?;
        let ticket = match self.world.abilities.take_waiting_application() {
            Some(waiting) => {
                self.world.judging.authors.push((waiting, by));
                self.world.run_hooks_for(Some(waiting))
            }
            None => {
                let ticket = handle.map(|handle| self.world.enter_application(target, effect, handle, by));
                self.world.run_hooks();
                ticket
            }
        };
        Ok(ticket.map(Token::to_bits).into())
    }

    fn activate(&mut self, actor: Actor, ability: Name) -> Outcome<()> {
        self.record(actor)?;
        if self.would_forward(actor)
            && self.world.abilities.has_ability(actor, ability)
            && !self.world.client_may_start(actor, ability)
        {
            self.world.abilities.report_failure(actor, ability, None, Failure::NotAllowed);
            return Ok(());
        }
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
        Ok(ticks.map(|ticks| self.world.config().tick_rate.seconds(ticks)))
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
        let mut cue =
            Cue::new(name).magnitude(magnitude).with_cause(self.world.abilities.supplied_cause(None));
        (cue.actor, cue.at, cue.to) = (actor.into(), at.into(), to.into());
        self.show(EventKind::Cue { cue: Box::new(cue), what: CueEvent::Executed });
        Ok(())
    }
}
