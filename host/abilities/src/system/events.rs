//! Gameplay events and cues.

use playset_core::{Actor, Cause, Name};

use crate::notice::Starter;
use crate::outbox::Work;
use crate::{AbilitySystem, Check, Error, GameplayEvent, Notice, Outcome, Result, Start, Task};

impl AbilitySystem {
    /// Sends an actor a gameplay event. It goes to the tasks that wait for it, and then tries the
    /// abilities that start on it, in the order of their names.
    ///
    /// # Errors
    /// If the actor is gone, or the magnitude is not finite.
    pub fn send_event(
        &mut self,
        actor: Actor,
        tag: Name,
        instigator: Option<Actor>,
        magnitude: f64,
    ) -> Result<()> {
        self.send(actor, GameplayEvent::new(tag, instigator, magnitude))
    }

    /// Like [`send_event`](Self::send_event), for an event that may be about another actor.
    ///
    /// # Errors
    /// As [`send_event`](Self::send_event).
    pub fn send(&mut self, actor: Actor, event: GameplayEvent) -> Result<()> {
        self.actors.get(actor)?;
        if !event.magnitude.is_finite() {
            return Err(Error::NotFinite(event.tag));
        }
        let mut cause = self.supplied_cause(event.instigator);
        cause.amount = event.magnitude;
        self.out.later(Work::Deliver(actor, GameplayEvent { instigator: cause.instigator, ..event }, cause));
        self.settle();
        Ok(())
    }

    pub(super) fn deliver(&mut self, actor: Actor, event: GameplayEvent, cause: &Cause) {
        let Ok(state) = self.actors.get_mut(actor) else { return };
        if self.out.guard(actor, event.tag).is_err() {
            return;
        }
        self.out.push_because(Notice::Event { actor, event }, Some(cause));
        state.wake_because(&mut self.out, Some(cause), |wait, _| {
            matches!(wait.task, Task::Event(tag) if event.tag.is_a(tag)).then_some(Outcome::Event(event))
        });
        for granted in state.abilities.iter().rev() {
            if let Some(ability) = &granted.ability
                && matches!(ability.definition.start, Start::Event(tag) if event.tag.is_a(tag))
            {
                let check =
                    Check { actor, ability: granted.name, event: Some(event), starter: Starter::Event };
                self.out.next(Work::Try(check, *cause));
            }
        }
    }
}
