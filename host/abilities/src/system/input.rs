//! Presses and releases of input actions.

use playset_core::{Actor, Cause, Name, Seconds};

use crate::notice::Starter;
use crate::outbox::Work;
use crate::state::{Granted, Held, State, Wait};
use crate::{AbilityEvent, AbilitySystem, Check, Notice, Outcome, Result, Start, Task};

impl AbilitySystem {
    /// Says that an input action became triggered.
    ///
    /// The press goes to all targeting and tasks that wait for it. If there are none, it tries the idle
    /// abilities on that input, in the order of their names. Running ones are told either way.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn input_pressed(&mut self, actor: Actor, action: Name) -> Result<()> {
        self.actors.get(actor)?;
        self.out.guard(actor, action)?;
        let (now, rate) = (self.now, self.definitions.rate());
        let state = self.actors.living(actor);
        for granted in state.abilities.iter().filter(|it| it.running.is_some() && it.is_bound_to(action)) {
            let (ability, activation) = (granted.name, granted.running);
            self.out.push(Notice::Ability { actor, ability, activation, what: AbilityEvent::InputPressed });
        }
        let woke = state.wake(&mut self.out, |wait, abilities| {
            matches!(wait.task, Task::InputPress(input) if means(wait, input, action, abilities))
                .then(|| Outcome::Pressed { waited: Seconds::new(rate.seconds(now - wait.since)) })
        });
        let consumed = self.press_for_targeting(actor, action) || woke;
        let state = self.actors.living(actor);
        state.held.retain(|held| held.action != action);
        state.held.push(Held { action, consumed });
        if !consumed {
            for granted in
                state.abilities.iter_mut().filter(|it| it.running.is_none() && it.is_bound_to(action))
            {
                granted.tried = Some(now);
                let check =
                    Check { actor, ability: granted.name, event: None, starter: Starter::Press(action) };
                self.out.later(Work::Try(check, Cause::NONE));
            }
            self.note_holding(actor);
        }
        self.settle();
        Ok(())
    }

    /// Says that an input action is no longer triggered. It does nothing if that was not pressed.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn input_released(&mut self, actor: Actor, action: Name) -> Result<()> {
        if self.actors.get(actor)?.is_held(action) {
            self.release(actor, action);
            self.settle();
        }
        Ok(())
    }

    /// Releases every input that an actor holds, as when its player leaves it.
    ///
    /// # Errors
    /// If the actor is gone.
    pub fn release_inputs(&mut self, actor: Actor) -> Result<()> {
        while let Some(action) = self.actors.get(actor)?.held.first().map(|held| held.action) {
            self.release(actor, action);
        }
        self.settle();
        Ok(())
    }

    /// Tries again each idle `held` ability whose input is down. Call it once a tick, after that tick's
    /// presses and releases; an ability that its input has tried in this tick is left alone.
    ///
    /// A retry does not report a cooldown, or the same failure twice in a row.
    pub fn retry_held(&mut self) {
        self.retrying.retain(|&actor| {
            let Ok(state) = self.actors.get_mut(actor) else { return false };
            state.retrying = false;
            for at in 0..state.abilities.len() {
                let granted = &state.abilities[at];
                let Some(action) = held_input(granted, &state.held) else { continue };
                state.retrying = true;
                let ready = granted.running.is_none()
                    && (self.ignore_cooldowns || !granted.is_cooling(state, self.now));
                let granted = &mut state.abilities[at];
                if ready && granted.tried.replace(self.now) != Some(self.now) {
                    let check =
                        Check { actor, ability: granted.name, event: None, starter: Starter::Held(action) };
                    self.out.later(Work::Try(check, Cause::NONE));
                }
            }
            state.retrying
        });
        self.settle();
    }

    /// Puts an actor on the list for [`Self::retry_held`] if it belongs there.
    pub(super) fn note_holding(&mut self, actor: Actor) {
        let State { retrying, abilities, held, .. } = self.actors.living(actor);
        if !*retrying && abilities.iter().any(|granted| held_input(granted, held).is_some()) {
            *retrying = true;
            self.retrying.push(actor);
        }
    }

    fn release(&mut self, actor: Actor, action: Name) {
        let (now, rate) = (self.now, self.definitions.rate());
        let state = self.actors.living(actor);
        state.held.retain(|held| held.action != action);
        for granted in state.abilities.iter().filter(|granted| granted.is_bound_to(action)) {
            let Some(running) = granted.running else { continue };
            let (ability, activation) = (granted.name, Some(running));
            self.out.push(Notice::Ability { actor, ability, activation, what: AbilityEvent::InputReleased });
            let still_held = granted.inputs().any(|input| state.is_held(input));
            if self.instances[running.0].definition.end_on_release && !still_held {
                // Later, so that its code hears of the release first.
                self.out.later(Work::End(running));
            }
        }
        state.wake(&mut self.out, |wait, abilities| {
            matches!(wait.task, Task::InputRelease(input) if means(wait, input, action, abilities))
                .then(|| Outcome::Released { waited: Seconds::new(rate.seconds(now - wait.since)) })
        });
    }
}

/// Whether the input that a task names, or else its ability's own, is this action.
fn means(wait: &Wait, input: Option<Name>, action: Name, abilities: &[Granted]) -> bool {
    let own = || abilities.iter().any(|granted| granted.name == wait.ability && granted.is_bound_to(action));
    input.map_or_else(own, |input| input == action)
}

/// The input that keeps a `held` ability trying.
fn held_input(granted: &Granted, held: &[Held]) -> Option<Name> {
    granted.ability.as_ref().filter(|ability| ability.definition.start == Start::Held)?;
    held.iter().find(|held| !held.consumed && granted.is_bound_to(held.action)).map(|held| held.action)
}
