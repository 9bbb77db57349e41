//! On a client: the local player's weapon answers at once, and gives way to the server's word.

use std::collections::VecDeque;

use playset_sdk::ActorRole;
use playset_sdk::prelude::*;
use shooter_api::Status;

use crate::Shooter;
use crate::arsenal::{Arsenal, Intent};

const MOST_KEPT: usize = 1024;

/// The ticks that the server has not confirmed, and the last that it has, oldest first.
#[derive(Default)]
pub(crate) struct History {
    steps: VecDeque<Step>,
    was_dead: bool,
}

struct Step {
    tick: u64,
    intent: Intent,
    after: Arsenal,
}

impl History {
    /// If the server's weapon differed from the prediction, takes its state and repeats the ticks since.
    fn reconcile(&mut self, arsenal: &mut Arsenal, confirmed: u64, actual: Status) {
        while self.steps.pop_front_if(|step| step.tick < confirmed).is_some() {}
        let mut steps = self.steps.iter_mut();
        let Some(base) = steps.next().filter(|step| step.tick == confirmed) else { return };
        // The two sides have different weapons for a moment when a pack comes or goes.
        if !base.after.has_weapons_of(arsenal) || !base.after.adopt(actual, confirmed) {
            return;
        }
        *arsenal = base.after.clone();
        for step in steps {
            arsenal.step(step.tick, step.intent, &mut Vec::new());
            step.after = arsenal.clone();
        }
    }
}

impl Shooter {
    pub(crate) fn predict(&mut self, cx: &mut Context) -> Result<()> {
        self.drop_released(cx)?;
        let tick = cx.tick();
        for at in 0..self.armed.len() {
            let pawn = self.armed[at].pawn;
            if cx.actor_role(pawn) != ActorRole::Autonomous {
                self.show_burst(cx, at)?;
                continue;
            }
            let actual = cx.replicated::<Option<Status>>(self.names.status, Some(pawn))?.flatten();
            let (intent, is_dead) = (self.take_intent(cx, at), cx.has_tag(pawn, self.names.dead));
            let armed = &mut self.armed[at];
            armed.shots = None;
            if std::mem::replace(&mut armed.history.was_dead, is_dead) && !is_dead {
                armed.arsenal.refill();
            }
            if is_dead {
                armed.arsenal.interrupt();
                armed.history.steps.clear();
                continue;
            }
            if let Some(actual) = actual {
                let confirmed = (tick - 1).saturating_sub(cx.unconfirmed_ticks().into());
                armed.history.reconcile(&mut armed.arsenal, confirmed, actual);
            }
            self.happenings.clear();
            armed.arsenal.step(tick, intent, &mut self.happenings);
            if armed.history.steps.len() == MOST_KEPT {
                armed.history.steps.pop_front();
            }
            armed.history.steps.push_back(Step { tick, intent, after: armed.arsenal.clone() });
            for index in 0..self.happenings.len() {
                self.carry_out(cx, at, self.happenings[index])?;
            }
        }
        Ok(())
    }
}
