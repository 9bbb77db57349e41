//! The life of an ability: checks, start, commit and finish.

use std::sync::Arc;

use playset_core::arena::Key;
use playset_core::{Actor, Name};
use smallvec::SmallVec;

use super::targeting::Aim;
use crate::definitions::Ability;
use crate::notice::Cause;
use crate::state::{Granted, State, take_newest};
use crate::timers::Due;
use crate::{
    AbilityDefinition, AbilityEvent, AbilitySystem, Activation, Application, Check, CueEvent, Duration,
    Error, Failure, GameplayEvent, Notice, Op, Result, Start,
};

/// How far rounding may leave an attribute short of a cost that was meant to empty it.
const SLACK: f64 = 1e-9;

/// What came of trying an ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attempt {
    /// It started. It may be over already.
    Started(Activation),
    /// It has code, which a [`Notice::Check`] now asks.
    Checking,
    /// It did not start.
    Failed(Failure),
}

pub(super) struct Instance {
    pub actor: Actor,
    pub name: Name,
    pub definition: Arc<AbilityDefinition>,
    pub has_code: bool,
    pub event: Option<GameplayEvent>,
    pub committed: bool,
    /// Whether it is committed, with a duration that keeps it running.
    pub lasting: bool,
    pub timer: Option<Key>,
    pub aim: Aim,
}

impl AbilitySystem {
    /// Tries to start an ability, as its user would. A refusal is no error.
    ///
    /// # Errors
    /// If the actor is gone, or this is one reaction too many.
    pub fn try_activate(&mut self, actor: Actor, ability: Name) -> Result<Attempt> {
        self.try_now(Check { actor, ability, event: None, cause: Cause::Call }, None)
    }

    /// Gives the verdict of an ability's code. The other checks are made again before it starts.
    ///
    /// # Errors
    /// As [`try_activate`](Self::try_activate).
    pub fn answer_check(&mut self, check: Check, allowed: bool) -> Result<Attempt> {
        self.try_now(check, Some(allowed))
    }

    /// The first check that an ability would fail now, short of asking its code. Nothing is reported.
    pub fn why_not(&self, actor: Actor, ability: Name) -> Option<Failure> {
        self.run_checks(&Check { actor, ability, event: None, cause: Cause::Call }).err()
    }

    /// Checks cost and cooldown again, and applies both, then the ability's cues and effects. Code may
    /// commit more than once, and pays each time; the duration runs from the first.
    ///
    /// # Errors
    /// If the activation is over, or a check fails or this is one reaction too many, which cancel it.
    pub fn commit(&mut self, activation: Activation) -> Result<()> {
        let Instance { actor, name, .. } = *self.instance(activation)?;
        let result = self.out.guard(actor, name).and_then(|()| self.pay(activation));
        if result.is_err() {
            self.finish(activation, AbilityEvent::Canceled);
        }
        self.settle();
        result
    }

    /// Ends a running ability.
    ///
    /// # Errors
    /// If it is over already.
    pub fn end(&mut self, activation: Activation) -> Result<()> {
        self.stop(activation, AbilityEvent::Ended)
    }

    /// Cancels a running ability. Nothing is refunded.
    ///
    /// # Errors
    /// If it is over already.
    pub fn cancel(&mut self, activation: Activation) -> Result<()> {
        self.stop(activation, AbilityEvent::Canceled)
    }

    /// Cancels an actor's ability by name, and says whether it was running.
    pub fn cancel_ability(&mut self, actor: Actor, ability: Name) -> bool {
        self.activation(actor, ability).is_some_and(|activation| self.cancel(activation).is_ok())
    }

    /// Says that an ability's code has returned. Its tasks are dropped, and it ends, unless it has
    /// committed and its duration is still running. It does no harm if the ability is over.
    pub fn finish_code(&mut self, activation: Activation) {
        match self.instances.get(activation.0) {
            Some(&Instance { lasting: true, actor, .. }) => {
                self.drop_waits(actor, |wait| wait.activation == activation);
                self.drop_aim(activation);
            }
            _ => self.finish(activation, AbilityEvent::Ended),
        }
        self.settle();
    }

    pub(super) fn instance(&self, activation: Activation) -> Result<&Instance> {
        self.instances.get(activation.0).ok_or(Error::NotRunning)
    }

    fn stop(&mut self, activation: Activation, how: AbilityEvent) -> Result<()> {
        self.instance(activation)?;
        self.finish(activation, how);
        self.settle();
        Ok(())
    }

    fn try_now(&mut self, check: Check, verdict: Option<bool>) -> Result<Attempt> {
        self.actors.get(check.actor)?;
        self.out.guard(check.actor, check.ability)?;
        let attempt = self.attempt(check, verdict);
        self.settle();
        Ok(attempt)
    }

    pub(super) fn try_queued(&mut self, check: Check) {
        let Check { actor, ability, .. } = check;
        if self.actors.view(actor).granted(ability).is_some() && self.out.guard(actor, ability).is_ok() {
            self.attempt(check, None);
        }
    }

    fn attempt(&mut self, check: Check, verdict: Option<bool>) -> Attempt {
        let reason = match self.run_checks(&check) {
            Ok(ability) if ability.has_code && verdict.is_none() => {
                self.out.push(Notice::Check(check));
                return Attempt::Checking;
            }
            Ok(ability) if verdict != Some(false) => {
                let ability = ability.clone();
                return Attempt::Started(self.start(check, ability));
            }
            Ok(_) => Failure::Custom,
            Err(reason) => reason,
        };
        let granted = self.actors.living(check.actor).granted_mut(check.ability);
        let repeated = granted.is_some_and(|granted| granted.failure.replace(reason) == Some(reason));
        // Waiting out the cooldown is what holding the input is for.
        let expected = matches!(reason, Failure::Cooldown | Failure::AlreadyActive);
        if !(matches!(check.cause, Cause::Held(_)) && (repeated || expected)) {
            self.report_failure(check.actor, check.ability, None, reason);
        }
        Attempt::Failed(reason)
    }

    fn run_checks(&self, check: &Check) -> Result<&Ability, Failure> {
        let state = self.actors.get(check.actor).ok().filter(|it| it.may_act).ok_or(Failure::NotAllowed)?;
        let granted = state.granted(check.ability).ok_or(Failure::NotGranted)?;
        let ability = granted.ability.as_ref().ok_or(Failure::NotGranted)?;
        if granted.running.is_some() {
            return Err(Failure::AlreadyActive);
        }
        if !state.inhibitors.is_empty() && !matches!(check.cause, Cause::Grant | Cause::Event) {
            return Err(Failure::Inhibited);
        }
        self.check_price(state, granted, &ability.definition)?;
        self.check_tags(state, &ability.definition, check.event)?;
        let blocked = |action| state.blocked_inputs.iter().any(|&(blocked, _)| blocked == action);
        let input_blocked = match check.cause {
            Cause::Press(action) | Cause::Held(action) => blocked(action),
            _ => granted.inputs().next().is_some() && granted.inputs().all(blocked),
        };
        if input_blocked { Err(Failure::InputBlocked) } else { Ok(ability) }
    }

    fn check_price(&self, state: &State, granted: &Granted, it: &AbilityDefinition) -> Result<(), Failure> {
        let payable =
            |&(name, amount): &(Name, f64)| state.current(name).is_some_and(|has| has >= amount - SLACK);
        if !self.ignore_cooldowns && granted.ready > self.now {
            Err(Failure::Cooldown)
        } else if !self.ignore_costs && !it.cost.iter().all(payable) {
            Err(Failure::Cost)
        } else {
            Ok(())
        }
    }

    fn check_tags(
        &self,
        owner: &State,
        definition: &AbilityDefinition,
        event: Option<GameplayEvent>,
    ) -> Result<(), Failure> {
        let source = event.and_then(|event| event.instigator).map(|actor| self.actors.view(actor));
        let target = event.map(|event| event.target.map_or(owner, |actor| self.actors.view(actor)));
        let parties =
            [(Some(owner), &definition.owner), (source, &definition.source), (target, &definition.target)];
        let parties = || parties.iter().filter_map(|&(state, tags)| Some((state?, tags)));
        let blocks =
            |other: &Activation| overlaps(&definition.tags, &self.instances[other.0].definition.blocks);
        let lacks_source = event.is_some() && source.is_none() && !definition.source.requires.is_empty();
        if owner.running.iter().any(blocks) || parties().any(|(state, tags)| state.has_forbidden(tags)) {
            Err(Failure::TagsBlocked)
        } else if lacks_source || parties().any(|(state, tags)| state.lacks_required(tags)) {
            Err(Failure::TagsMissing)
        } else {
            Ok(())
        }
    }

    fn start(&mut self, check: Check, Ability { definition, has_code }: Ability) -> Activation {
        let Check { actor, ability, event, .. } = check;
        let activation = Activation(self.instances.insert(Instance {
            actor,
            name: ability,
            definition: Arc::clone(&definition),
            has_code,
            event,
            committed: false,
            lasting: false,
            timer: None,
            aim: Aim::default(),
        }));
        self.report(activation, AbilityEvent::Activated);
        let state = self.actors.living(actor);
        state.running.push(activation);
        if let Some(granted) = state.granted_mut(ability) {
            (granted.running, granted.failure) = (Some(activation), None);
        }
        state.add_tags(&definition.grants_tags, &mut self.out);
        self.cancel_others(actor, &definition.cancels, Some(activation));
        self.update_suspensions(actor);
        if has_code {
            self.out.push(Notice::Started { actor, ability, activation });
        } else if let Some(targeting) = &definition.targeting {
            self.begin_aim(activation, targeting.confirm);
        } else if self.pay(activation).is_ok() && !self.instances[activation.0].lasting {
            self.finish(activation, AbilityEvent::Ended);
        }
        activation
    }

    fn cancel_others(&mut self, actor: Actor, tags: &[Name], keep: Option<Activation>) {
        while let Some(&other) =
            self.actors.view(actor).running.iter().find(|&&other| {
                Some(other) != keep && overlaps(&self.instances[other.0].definition.tags, tags)
            })
        {
            self.finish(other, AbilityEvent::Canceled);
        }
    }

    pub(super) fn pay(&mut self, activation: Activation) -> Result<()> {
        let instance = self.instance(activation)?;
        let (actor, name, definition) = (instance.actor, instance.name, Arc::clone(&instance.definition));
        let state = self.actors.view(actor);
        let granted = state.granted(name).ok_or(Failure::NotGranted);
        if let Err(reason) = granted.and_then(|granted| self.check_price(state, granted, &definition)) {
            self.report_failure(actor, name, Some(activation), reason);
            self.finish(activation, AbilityEvent::Canceled);
            return Err(Error::Refused(reason));
        }
        self.report(activation, AbilityEvent::Committed);
        let (state, rate) = (self.actors.living(actor), self.definitions.rate());
        if let Some(granted) = state.granted_mut(name).filter(|_| !self.ignore_cooldowns) {
            granted.ready = self.now.saturating_add(rate.ticks(definition.cooldown));
        }
        for &(attribute, amount) in definition.cost.iter().filter(|_| !self.ignore_costs) {
            let base = state.find_attribute(attribute).map_or(0.0, |at| state.attributes[at].base);
            let amount = if (base - amount).abs() <= SLACK { base } else { amount };
            state.change_base(attribute, Op::Add, -amount, Some(actor), &mut self.out);
        }
        self.begin_duration(activation);
        for &cue in &definition.cues {
            let what = CueEvent::Executed;
            self.out.push(Notice::Cue { actor, cue, what, instigator: Some(actor), magnitude: 0.0 });
        }
        self.apply_all(activation, &definition.effects, &[actor], &[]);
        Ok(())
    }

    fn begin_duration(&mut self, activation: Activation) {
        let age = self.next_age();
        let instance = &mut self.instances[activation.0];
        if std::mem::replace(&mut instance.committed, true) {
            return;
        }
        if let Duration::For(time) = instance.definition.duration
            && let ticks @ 1.. = self.definitions.rate().ticks(time)
        {
            let end = self.now.saturating_add(ticks);
            instance.timer = Some(self.timers.set(end, age, Due::Duration(activation)));
        }
        instance.lasting = instance.timer.is_some() || instance.definition.duration == Duration::Infinite;
    }

    /// Applies an ability's effects. Beside these magnitudes they get that of its event, under its tag.
    pub(super) fn apply_all(
        &mut self,
        activation: Activation,
        effects: &[Name],
        targets: &[Actor],
        magnitudes: &[(Name, f64)],
    ) {
        if effects.is_empty() {
            return;
        }
        let instance = &self.instances[activation.0];
        let mut magnitudes: SmallVec<[(Name, f64); 4]> = magnitudes.into();
        if let Some(event) = instance.event {
            magnitudes.push((event.tag, event.magnitude));
            if let Start::Event(tag) = instance.definition.start {
                magnitudes.push((tag, event.magnitude));
            }
        }
        let by = Application { owner: None, instigator: Some(instance.actor), magnitudes: &magnitudes };
        for &actor in targets {
            for &effect in effects {
                match self.apply(actor, effect, by) {
                    Ok(_) | Err(Error::NoSuchActor(_)) => {}
                    Err(error) => self.out.push(Notice::Error { actor, error }),
                }
            }
        }
    }

    /// The one way out for a running ability. It does nothing if the ability is over.
    pub(super) fn finish(&mut self, activation: Activation, how: AbilityEvent) {
        self.drop_aim(activation);
        let Some(instance) = self.instances.remove(activation.0) else { return };
        let Instance { actor, name: ability, .. } = instance;
        self.timers.cancel(instance.timer);
        self.drop_waits(actor, |wait| wait.activation == activation);
        self.out.push(Notice::Ability { actor, ability, activation: Some(activation), what: how });
        let state = self.actors.living(actor);
        take_newest(&mut state.running, &activation);
        if let Some(granted) = state.granted_mut(ability) {
            granted.running = None;
        }
        state.remove_tags(&instance.definition.grants_tags, &mut self.out);
        self.update_suspensions(actor);
    }

    fn report(&mut self, activation: Activation, what: AbilityEvent) {
        let Instance { actor, name: ability, .. } = self.instances[activation.0];
        self.out.push(Notice::Ability { actor, ability, activation: Some(activation), what });
    }

    fn report_failure(
        &mut self,
        actor: Actor,
        ability: Name,
        activation: Option<Activation>,
        reason: Failure,
    ) {
        let what = AbilityEvent::Failed { reason, tag: self.failure_tags[reason as usize] };
        self.out.push(Notice::Ability { actor, ability, activation, what });
    }
}

/// Whether one of `tags` is, or lies under, one of `kinds`.
fn overlaps(tags: &[Name], kinds: &[Name]) -> bool {
    kinds.iter().any(|&kind| tags.iter().any(|tag| tag.is_a(kind)))
}
