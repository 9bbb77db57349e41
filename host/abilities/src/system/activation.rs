//! The life of an ability: checks, start, commit and finish.

use std::sync::Arc;

use playset_core::arena::Key;
use playset_core::{Actor, Cause, CauseKind, Name};
use smallvec::SmallVec;

use super::targeting::Aim;
use crate::definition::Slot;
use crate::definitions::Ability;
use crate::notice::Starter;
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
    /// It lost the roll for its `chance`, which is no failure.
    Lost,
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
        self.try_now(Check { actor, ability, event: None, starter: Starter::Call }, None)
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
        self.run_checks(&Check { actor, ability, event: None, starter: Starter::Call }).err()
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
        let attempt =
            self.attempt(check, verdict, &if verdict.is_some() { *self.cause() } else { Cause::NONE });
        self.settle();
        Ok(attempt)
    }

    pub(super) fn try_queued(&mut self, check: Check, cause: &Cause) {
        let Check { actor, ability, .. } = check;
        if self.actors.view(actor).granted(ability).is_some() && self.out.guard(actor, ability).is_ok() {
            self.attempt(check, None, cause);
        }
    }

    fn attempt(&mut self, check: Check, verdict: Option<bool>, cause: &Cause) -> Attempt {
        let cause = check.event.map(|_| cause);
        let reason = match self.run_checks(&check).cloned() {
            Ok(ability) if verdict.is_none() && !self.wins_roll(&check, &ability.definition) => {
                return Attempt::Lost;
            }
            Ok(ability) if ability.has_code && verdict.is_none() => {
                self.out.push_because(Notice::Check(check), cause);
                return Attempt::Checking;
            }
            Ok(ability) if verdict != Some(false) => {
                return Attempt::Started(self.start(check, ability, cause));
            }
            Ok(_) => Failure::Custom,
            Err(reason) => reason,
        };
        let granted = self.actors.living(check.actor).granted_mut(check.ability);
        let repeated = granted.is_some_and(|granted| {
            granted.is_paid = false;
            granted.failure.replace(reason) == Some(reason)
        });
        // Waiting out the cooldown is what holding the input is for.
        let expected = matches!(reason, Failure::Cooldown | Failure::AlreadyActive);
        if !(matches!(check.starter, Starter::Held(_)) && (repeated || expected)) {
            self.report_failure(check.actor, check.ability, None, reason);
        }
        Attempt::Failed(reason)
    }

    /// A mirrored actor never wins, since only the other system's roll counts.
    fn wins_roll(&mut self, check: &Check, definition: &AbilityDefinition) -> bool {
        let Some(chance) = number(self.actors.view(check.actor), definition, Slot::Chance, check.event)
        else {
            return true;
        };
        let stream =
            self.rolls.entry(check.ability).or_insert_with(|| self.seed.branch(check.ability.as_str()));
        let roll = (stream.draw() >> 11) as f64 / (1u64 << 53) as f64;
        chance >= 1.0 || roll < chance && !self.mirrors.contains_key(&check.actor)
    }

    fn run_checks(&self, check: &Check) -> Result<&Ability, Failure> {
        let state = self.actors.get(check.actor).ok().filter(|it| it.may_act).ok_or(Failure::NotAllowed)?;
        let granted = state.granted(check.ability).ok_or(Failure::NotGranted)?;
        let ability = granted.ability.as_ref().ok_or(Failure::NotGranted)?;
        if granted.running.is_some() {
            return Err(Failure::AlreadyActive);
        }
        if !state.inhibitors.is_empty() && !matches!(check.starter, Starter::Grant | Starter::Event) {
            return Err(Failure::Inhibited);
        }
        self.check_price(state, granted, &ability.definition, check.event)?;
        self.check_tags(state, &ability.definition, check.event)?;
        let blocked = |action| state.blocked_inputs.iter().any(|&(blocked, _)| blocked == action);
        let input_blocked = match check.starter {
            Starter::Press(action) | Starter::Held(action) => blocked(action),
            _ => granted.inputs().next().is_some() && granted.inputs().all(blocked),
        };
        if input_blocked { Err(Failure::InputBlocked) } else { Ok(ability) }
    }

    fn check_price(
        &self,
        state: &State,
        granted: &Granted,
        it: &AbilityDefinition,
        event: Option<GameplayEvent>,
    ) -> Result<(), Failure> {
        let payable = |(name, amount): (Name, f64)| {
            state
                .current(name)
                .is_some_and(|has| has - self.out.proposals.owed(state.actor, name) >= amount - SLACK)
        };
        if granted.is_paid {
            Ok(())
        } else if !self.ignore_cooldowns && granted.is_cooling(state, self.now) {
            Err(Failure::Cooldown)
        } else if !self.ignore_costs && !costs(state, it, event).all(payable) {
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

    fn start(
        &mut self,
        check: Check,
        Ability { definition, has_code }: Ability,
        cause: Option<&Cause>,
    ) -> Activation {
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
        state.add_tags(&definition.grants_tags, || definition.cause(ability).by(actor), &mut self.out);
        self.cancel_others(actor, &definition.cancels, Some(activation));
        self.update_suspensions(actor);
        if has_code {
            self.out.push_because(Notice::Started { actor, ability, activation }, cause);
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
        let (state, event) = (self.actors.view(actor), instance.event);
        let time = number(state, &definition, Slot::Duration, event);
        if self.actors.living(actor).granted_mut(name).is_some_and(|it| std::mem::take(&mut it.is_paid)) {
            self.report(activation, AbilityEvent::Committed);
            self.begin_duration(activation, time);
            return Ok(());
        }
        let state = self.actors.view(actor);
        let granted = state.granted(name).ok_or(Failure::NotGranted);
        let recharge = match granted
            .and_then(|it| self.check_price(state, it, &definition, event).map(|()| it))
        {
            Ok(granted) => granted.recharge.spend(self.now, self.cooldown_ticks(state, &definition, event)),
            Err(reason) => {
                self.report_failure(actor, name, Some(activation), reason);
                self.finish(activation, AbilityEvent::Canceled);
                return Err(Error::Refused(reason));
            }
        };
        // All is worked out before anything is paid, which may change what it reads.
        let costs: SmallVec<[_; 4]> =
            costs(state, &definition, event).filter(|_| !self.ignore_costs).collect();
        self.report(activation, AbilityEvent::Committed);
        if !self.ignore_cooldowns {
            self.set_recharge(actor, name, recharge);
        }
        let (state, cause) = (self.actors.living(actor), definition.cause(name).by(actor));
        for (attribute, amount) in costs {
            let base = state.find_attribute(attribute).map_or(0.0, |at| state.attributes[at].base);
            let amount = if (base - amount).abs() <= SLACK { base } else { amount };
            state.ask_for_change(
                attribute,
                Op::Add,
                -amount,
                &mut cause.of_kind(CauseKind::Cost),
                &mut self.out,
            );
        }
        self.begin_duration(activation, time);
        for &cue in &definition.cues {
            let (what, instigator) = (CueEvent::Executed, Some(actor));
            self.out.push_because(Notice::Cue { actor, cue, what, instigator, magnitude: 0.0 }, Some(&cause));
        }
        self.apply_all(activation, &definition.effects, &[actor], &[]);
        Ok(())
    }

    fn begin_duration(&mut self, activation: Activation, computed: Option<f64>) {
        let age = self.next_age();
        let instance = &mut self.instances[activation.0];
        if std::mem::replace(&mut instance.committed, true) {
            return;
        }
        if let Duration::For(plain) = instance.definition.duration
            && let ticks @ 1.. = self.definitions.rate().ticks(computed.unwrap_or(plain.get()))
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
        magnitudes.extend(
            instance.event.into_iter().flat_map(|event| event_magnitudes(&instance.definition, event)),
        );
        let mut cause = instance.definition.cause(instance.name).by(instance.actor);
        cause.tag_lists[0] = self.supplied.and_then(|supplied| supplied.tag_lists[0]);
        let by = Application { owner: None, instigator: Some(instance.actor), magnitudes: &magnitudes };
        for &actor in targets {
            for &effect in effects {
                match self.apply(actor, effect, by, &cause) {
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
        state.remove_tags(
            &instance.definition.grants_tags,
            || instance.definition.cause(ability).by(actor),
            &mut self.out,
        );
        self.update_suspensions(actor);
    }

    fn report(&mut self, activation: Activation, what: AbilityEvent) {
        let Instance { actor, name: ability, .. } = self.instances[activation.0];
        self.out.push(Notice::Ability { actor, ability, activation: Some(activation), what });
    }

    #[doc(hidden)]
    pub fn report_failure(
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

/// The magnitude of an event, under its tag and under the one that the ability starts on.
fn event_magnitudes(definition: &AbilityDefinition, event: GameplayEvent) -> [(Name, f64); 2] {
    let start = if let Start::Event(tag) = definition.start { tag } else { event.tag };
    [(event.tag, event.magnitude), (start, event.magnitude)]
}

/// A number of an ability that a formula gives. It is never negative.
#[inline]
pub(super) fn number(
    owner: &State,
    it: &AbilityDefinition,
    slot: Slot,
    event: Option<GameplayEvent>,
) -> Option<f64> {
    let formula = it.formulas.get(slot)?;
    let given = event.map(|event| event_magnitudes(it, event));
    let number = formula.work_out(|name| owner.current(name), given.as_ref().map_or(&[], |given| given));
    Some(number.unwrap_or(0.0).max(0.0))
}

#[inline]
fn costs(
    owner: &State,
    it: &AbilityDefinition,
    event: Option<GameplayEvent>,
) -> impl Iterator<Item = (Name, f64)> {
    it.cost
        .iter()
        .map(move |&(name, plain)| (name, number(owner, it, Slot::Cost(name), event).unwrap_or(plain)))
}

/// Whether one of `tags` is, or lies under, one of `kinds`.
pub(super) fn overlaps(tags: &[Name], kinds: &[Name]) -> bool {
    kinds.iter().any(|&kind| tags.iter().any(|tag| tag.is_a(kind)))
}
