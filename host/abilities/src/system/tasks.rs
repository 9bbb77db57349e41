//! The waits of running abilities.

use playset_core::{Actor, Seconds};

use super::activation::Instance;
use crate::state::Wait;
use crate::timers::Due;
use crate::{AbilitySystem, Activation, Outcome, Result, Task, TaskId};

impl AbilitySystem {
    /// Makes a running ability wait for something. The outcome comes in a [`Notice::Task`], even if it is
    /// known at once. An ability may have several tasks open, and they end with it.
    ///
    /// # Errors
    /// If the activation is over, or waits for target data without a targeter.
    ///
    /// [`Notice::Task`]: crate::Notice::Task
    pub fn wait(&mut self, activation: Activation, task: Task) -> Result<TaskId> {
        let Instance { actor, name: ability, .. } = *self.instance(activation)?;
        let state = self.actors.view(actor);
        let up = |input: Option<_>| match input {
            Some(action) => !state.is_held(action),
            None => state.granted(ability).is_none_or(|it| !it.inputs().any(|action| state.is_held(action))),
        };
        let mut known = match task {
            Task::InputRelease(input) if up(input) => Some(Outcome::Released { waited: Seconds::new(0.0) }),
            Task::TagAdded(tag) if state.has_tag(tag) => Some(Outcome::TagAdded),
            Task::TagRemoved(tag) if !state.has_tag(tag) => Some(Outcome::TagRemoved),
            Task::TargetData => self.instances[activation.0].aim.early.pop_front(),
            _ => None,
        };
        if task == Task::TargetData && known.is_none() {
            self.target(activation)?;
        }
        let id = TaskId(self.next_age());
        let mut timer = None;
        if let Task::Delay(time) = task {
            let end = self.now.saturating_add(self.definitions.rate().ticks(time).max(1));
            timer = Some(self.timers.set(end, id.0, Due::Delay(activation, id)));
        }
        let state = self.actors.living(actor);
        state.waits.push(Wait { id, activation, ability, task, since: self.now, timer });
        state.wake(&mut self.out, |wait, _| known.take_if(|_| wait.id == id));
        self.settle();
        Ok(id)
    }

    /// Gives up one task, such as the loser of a race, and says whether it was still open.
    pub fn cancel_task(&mut self, activation: Activation, task: TaskId) -> bool {
        let Ok(&Instance { actor, .. }) = self.instance(activation) else { return false };
        self.drop_waits(actor, |wait| wait.activation == activation && wait.id == task)
    }

    pub(super) fn drop_waits(&mut self, actor: Actor, unwanted: impl Fn(&Wait) -> bool) -> bool {
        let waits = &mut self.actors.living(actor).waits;
        let before = waits.len();
        for wait in waits.extract_if(.., |wait| unwanted(wait)) {
            self.timers.cancel(wait.timer);
        }
        waits.len() < before
    }

    /// Says whether an outcome that is about to be polled still has an ability to go to. Target data
    /// becomes that ability's latest again, since more may have been confirmed in the meantime.
    pub(super) fn hand_over(&mut self, activation: Activation, outcome: &Outcome) -> bool {
        let Some(instance) = self.instances.get_mut(activation.0) else { return false };
        if let Outcome::Targets(data) = outcome {
            instance.aim.latest = Some(data.clone());
        }
        true
    }
}
