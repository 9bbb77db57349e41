//! Waiting for a confirmation, asking the game who is there, and filtering its answer.

use std::collections::VecDeque;
use std::sync::Arc;

use playset_core::{Actor, Name};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::activation::Instance;
use crate::outbox::Work;
use crate::{
    AbilityEvent, AbilitySystem, Activation, Confirm, Error, Notice, Outcome, Result, Subject, TargetData,
    TargetEvent, Targeter, Targeting, Task,
};

/// The state of an ability's targeting.
#[derive(Default)]
pub(super) struct Aim {
    /// Whether targeting has begun and not stopped.
    pub open: bool,
    /// Confirmations that the game has yet to answer.
    pub asked: u32,
    /// Whether this round of targeting has yielded data.
    pub yielded: bool,
    pub latest: Option<TargetData>,
    /// Results that came before their task.
    pub early: VecDeque<Outcome>,
}

impl Instance {
    /// Its targeting, if that waits for a confirmation.
    pub fn waiting(&self) -> Option<&Targeting> {
        let targeting = self.definition.targeting.as_ref().filter(|_| self.aim.open)?;
        (self.aim.asked == 0 || targeting.confirm == Confirm::CustomMulti).then_some(targeting)
    }
}

impl AbilitySystem {
    /// Starts the targeting of a running ability's definition, unless that is under way. Its results come
    /// through [`Task::TargetData`]. An ability without code does this by itself.
    ///
    /// # Errors
    /// If the activation is over, or its definition has no targeting.
    pub fn target(&mut self, activation: Activation) -> Result<()> {
        let instance = self.instance(activation)?;
        let Instance { actor, name, .. } = *instance;
        let confirm = instance.definition.targeting.as_ref().ok_or(Error::NoTargeting(name))?.confirm;
        if !instance.aim.open {
            self.out.guard(actor, name)?;
            self.begin_aim(activation, confirm);
            self.settle();
        }
        Ok(())
    }

    /// Confirms one ability's targeting, whatever its confirmation type.
    ///
    /// # Errors
    /// If the activation is over, or is not targeting.
    pub fn confirm(&mut self, activation: Activation) -> Result<()> {
        let instance = self.targeting_instance(activation)?;
        if instance.waiting().is_some() {
            let Instance { actor, name, .. } = *instance;
            self.out.guard(actor, name)?;
            self.ask(activation);
            self.settle();
        }
        Ok(())
    }

    /// Stops one ability's targeting. An ability without code is canceled, or ends if it has committed.
    ///
    /// # Errors
    /// As [`confirm`](Self::confirm).
    pub fn stop_targeting(&mut self, activation: Activation) -> Result<()> {
        self.targeting_instance(activation)?;
        self.give_up(activation);
        self.settle();
        Ok(())
    }

    /// The generic confirm: confirms all of an actor's `user` targeting, whatever its inputs, and says
    /// whether there was any.
    pub fn confirm_all(&mut self, actor: Actor) -> bool {
        let waiting = self.waiting_where(actor, |targeting| targeting.confirm == Confirm::User);
        waiting.into_iter().filter(|&activation| self.confirm(activation).is_ok()).count() > 0
    }

    /// The generic cancel: stops all targeting of an actor that waits, and says whether there was any.
    pub fn cancel_targeting(&mut self, actor: Actor) -> bool {
        let waiting = self.waiting_where(actor, |_| true);
        waiting.iter().for_each(|&activation| self.give_up(activation));
        self.settle();
        !waiting.is_empty()
    }

    /// Answers a [`Notice::FindTargets`] with candidates, the best first, or refuses with `None`.
    ///
    /// Of the candidates, the targets are the actors that have attributes and pass the tag filters, and the
    /// owner only with `include_self`.
    /// After a refusal, or with too few targets, it goes on waiting; `instant` targeting, which has nothing
    /// to wait for, is canceled.
    ///
    /// # Errors
    /// If the activation is over, or did not ask.
    pub fn answer_targets(&mut self, activation: Activation, found: Option<TargetData>) -> Result<()> {
        self.take_candidates(activation, found)?;
        self.settle();
        Ok(())
    }

    pub(super) fn aim_at_event(&mut self, activation: Activation) {
        let Ok(instance) = self.instance(activation) else { return };
        let Some(Targeting { targeter: Targeter::Event { of }, .. }) = instance.definition.targeting else {
            return;
        };
        let actor = instance.event.and_then(|event| match of {
            Subject::Instigator => event.instigator,
            Subject::Target => event.target.or(Some(instance.actor)),
        });
        _ = self.take_candidates(activation, Some(TargetData { actors: Vec::from_iter(actor), point: None }));
    }

    fn take_candidates(&mut self, activation: Activation, found: Option<TargetData>) -> Result<()> {
        let instance = self.instance(activation)?;
        let (actor, definition) = (instance.actor, Arc::clone(&instance.definition));
        let targeting = definition.targeting.as_ref().filter(|_| instance.aim.asked > 0);
        let targeting = targeting.ok_or(Error::NotTargeting(instance.name))?;
        self.instances[activation.0].aim.asked -= 1;
        match found.and_then(|found| self.filter(actor, targeting, found)) {
            Some(data) => self.yield_targets(activation, targeting, data),
            None if targeting.confirm == Confirm::Instant => self.give_up(activation),
            None => self.report_target(activation, TargetEvent::Refused),
        }
        Ok(())
    }

    /// Applies the effects of an ability's `targeting` to its [latest targets](Self::targets), with these
    /// caller-set magnitudes. An ability without code does this by itself.
    ///
    /// # Errors
    /// If the activation is over, or its definition has no targeting.
    pub fn apply_to_targets(&mut self, activation: Activation, magnitudes: &[(Name, f64)]) -> Result<()> {
        let instance = self.instance(activation)?;
        let definition = Arc::clone(&instance.definition);
        let targeting = definition.targeting.as_ref().ok_or(Error::NoTargeting(instance.name))?;
        let targets = instance.aim.latest.as_ref().map(|data| data.actors.clone()).unwrap_or_default();
        let Instance { actor, name, .. } = *instance;
        self.out.guard(actor, name)?;
        self.apply_all(activation, &targeting.effects, &targets, magnitudes);
        self.settle();
        Ok(())
    }

    fn targeting_instance(&self, activation: Activation) -> Result<&Instance> {
        let instance = self.instance(activation)?;
        if instance.aim.open { Ok(instance) } else { Err(Error::NotTargeting(instance.name)) }
    }

    pub(super) fn is_confirming(&self, activation: Activation) -> bool {
        self.instance(activation).is_ok_and(|instance| instance.aim.asked > 0)
    }

    pub(super) fn begin_aim(&mut self, activation: Activation, confirm: Confirm) {
        let aim = &mut self.instances[activation.0].aim;
        (aim.open, aim.yielded) = (true, false);
        match confirm {
            Confirm::Instant => self.ask(activation),
            _ => self.report_target(activation, TargetEvent::Waiting),
        }
    }

    /// Gives a press to all `user` targeting that waits for it, and says whether there was any.
    pub(super) fn press_for_targeting(&mut self, actor: Actor, action: Name) -> bool {
        let confirmed =
            self.waiting_where(actor, |it| it.confirm == Confirm::User && it.confirm_input == action);
        let canceled =
            self.waiting_where(actor, |it| it.confirm == Confirm::User && it.cancel_input == action);
        confirmed.iter().for_each(|&activation| self.ask(activation));
        canceled.iter().for_each(|&activation| self.give_up(activation));
        !confirmed.is_empty() || !canceled.is_empty()
    }

    fn waiting_where(&self, actor: Actor, test: impl Fn(&Targeting) -> bool) -> SmallVec<[Activation; 4]> {
        let running = self.actors.view(actor).running.iter().copied();
        running.filter(|activation| self.instances[activation.0].waiting().is_some_and(&test)).collect()
    }

    fn ask(&mut self, activation: Activation) {
        let Instance { actor, name, definition, aim, .. } = &mut self.instances[activation.0];
        let Some(targeter) = definition.targeting.as_ref().map(|it| it.targeter.clone()) else { return };
        aim.asked += 1;
        match targeter {
            Targeter::Event { .. } => self.out.next(Work::Aim(activation)),
            _ => self.out.push(Notice::FindTargets { actor: *actor, ability: *name, activation, targeter }),
        }
    }

    fn filter(&self, owner: Actor, targeting: &Targeting, mut data: TargetData) -> Option<TargetData> {
        let mut seen = FxHashSet::default();
        let own = self.actors.view(owner);
        let takes_owner =
            targeting.include_self || targeting.targeter == Targeter::Event { of: Subject::Target };
        data.actors.retain(|&actor| {
            let state = self.actors.view(actor);
            let is_wanted = || {
                targeting.shares.is_none_or(|tag| own.shares(tag, state))
                    && !targeting.differs.is_some_and(|tag| own.shares(tag, state))
            };
            (if actor == owner { takes_owner } else { is_wanted() })
                && !state.attributes.is_empty()
                && state.meets(&targeting.filter)
                && seen.insert(actor)
        });
        data.actors.truncate(targeting.max_targets.map_or(usize::MAX, |max| max as usize));
        (data.actors.len() >= targeting.min_targets as usize).then_some(data)
    }

    fn yield_targets(&mut self, activation: Activation, targeting: &Targeting, data: TargetData) {
        self.report_target(activation, TargetEvent::Confirmed(data.clone()));
        let instance = &mut self.instances[activation.0];
        let stays = targeting.confirm == Confirm::CustomMulti;
        (instance.aim.open, instance.aim.yielded, instance.aim.latest) = (stays, true, Some(data.clone()));
        if instance.has_code {
            self.offer(activation, Outcome::Targets(data));
        } else if instance.committed || self.pay(activation).is_ok() {
            self.apply_all(activation, &targeting.effects, &data.actors, &[]);
            if !stays && !self.instances[activation.0].lasting {
                self.finish(activation, AbilityEvent::Ended);
            }
        }
    }

    fn give_up(&mut self, activation: Activation) {
        self.drop_aim(activation);
        match self.instances[activation.0] {
            Instance { has_code: true, .. } => self.offer(activation, Outcome::TargetingCanceled),
            Instance { committed: true, .. } => self.finish(activation, AbilityEvent::Ended),
            _ => self.finish(activation, AbilityEvent::Canceled),
        }
    }

    /// Closes an ability's targeting if it is open. That counts as canceled unless it has yielded data.
    pub(super) fn drop_aim(&mut self, activation: Activation) {
        let Some(Instance { aim, .. }) = self.instances.get_mut(activation.0) else { return };
        aim.asked = 0;
        if std::mem::take(&mut aim.open) && !aim.yielded {
            self.report_target(activation, TargetEvent::Canceled);
        }
    }

    /// Gives a result to the tasks that wait for one, or keeps it for the next.
    fn offer(&mut self, activation: Activation, outcome: Outcome) {
        let instance = &mut self.instances[activation.0];
        let taken = self.actors.living(instance.actor).wake(&mut self.out, |wait, _| {
            (wait.activation == activation && wait.task == Task::TargetData).then(|| outcome.clone())
        });
        if !taken {
            instance.aim.early.push_back(outcome);
        }
    }

    fn report_target(&mut self, activation: Activation, what: TargetEvent) {
        let Instance { actor, name: ability, .. } = self.instances[activation.0];
        self.out.push(Notice::Target { actor, ability, activation, what });
    }
}
