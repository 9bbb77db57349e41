//! A client's input, waiting for its ticks. One frame is played a tick, so sending more gains nothing.

use std::collections::BTreeMap;

use playset::TickRate;

use crate::protocol::{Action, Frame, MAX_ACTIONS, MAX_REQUESTS, MAX_TICK, action_changes, input_interval};

/// How many frames should wait against jitter, just before the next packet is due.
const CUSHION: usize = 2;
/// No device comes near it, and a pack can square it.
const LARGEST_VALUE: f32 = 1e9;

pub(super) struct Inputs {
    waiting: BTreeMap<u64, Frame>,
    /// The key of the last frame that was played.
    pub confirmed: u64,
    held: Vec<Action>,
    view: u64,
    /// For how many ticks there has been no frame.
    starved: usize,
    /// The fewest frames that waited in this period, and its age.
    fewest: usize,
    age: usize,
    /// How many frames only add delay.
    surplus: usize,
    /// Half a second, in ticks.
    period: usize,
    /// How many new frames a packet brings.
    batch: usize,
}

impl Inputs {
    pub fn new(rate: TickRate) -> Self {
        Self {
            waiting: BTreeMap::new(),
            confirmed: 0,
            held: Vec::new(),
            view: 0,
            starved: 0,
            fewest: usize::MAX,
            age: 0,
            surplus: 0,
            period: (rate.hertz() as usize / 2).max(4),
            batch: input_interval(rate) as usize,
        }
    }

    pub fn receive(&mut self, last: u64, frames: Vec<Frame>) -> Result<(), &'static str> {
        const IMPOSSIBLE: &str = "it sent impossible input";
        let before = last.checked_sub(frames.len() as u64).filter(|_| last <= MAX_TICK).ok_or(IMPOSSIBLE)?;
        let mut actions: Vec<Action> = Vec::new();
        for (key, frame) in (before + 1..).zip(frames) {
            for action in &frame.actions {
                if !action.value().iter().all(|axis| axis.is_finite()) {
                    return Err(IMPOSSIBLE);
                }
                let value = action.value().map(|axis| axis.clamp(-LARGEST_VALUE, LARGEST_VALUE));
                actions.retain(|old| old.name != action.name);
                actions.extend(
                    (*action != action.at_rest()).then(|| Action::new(action.name, action.state(), value)),
                );
            }
            if actions.len() > MAX_ACTIONS || frame.requests.len() > MAX_REQUESTS {
                return Err(IMPOSSIBLE);
            }
            if key > self.confirmed {
                self.waiting.entry(key).or_insert_with(|| Frame { actions: actions.clone(), ..frame });
            }
        }
        while self.waiting.len() > self.period * 4 {
            self.waiting.pop_first();
        }
        Ok(())
    }

    /// This tick's frame, with the actions that it lets go of. While none comes, the last goes on for a
    /// while, and then every key is released.
    pub fn next(&mut self) -> Frame {
        self.shed_delay();
        let is_filling = self.confirmed == 0 && self.waiting.len() < CUSHION + self.batch - 1;
        let mut frame = match (!is_filling).then(|| self.waiting.pop_first()).flatten() {
            Some((key, frame)) => {
                (self.confirmed, self.starved) = (key, 0);
                frame
            }
            None => {
                self.starved = self.starved.saturating_add(1);
                let actions = if self.starved * 2 <= self.period { self.held.clone() } else { Vec::new() };
                Frame { view: self.view.saturating_add(1), actions, requests: Vec::new() }
            }
        };
        // What is held is set anew too, since its action may only now have been defined.
        let released =
            action_changes(&self.held, &frame.actions).filter(|action| *action == action.at_rest());
        let released = Vec::from_iter(released);
        self.held.clone_from(&frame.actions);
        self.view = frame.view;
        frame.actions.extend(released);
        frame
    }

    /// What lets go of all that is held.
    pub fn release(&mut self) -> impl Iterator<Item = Action> {
        self.held.drain(..).map(Action::at_rest)
    }

    /// Skips surplus frames, but none that asks for something, or that begins or ends a press.
    fn shed_delay(&mut self) {
        self.fewest = self.fewest.min(self.waiting.len());
        self.age += 1;
        if self.age >= self.period {
            self.surplus = self.fewest.saturating_sub(CUSHION + 1);
            (self.fewest, self.age) = (usize::MAX, 0);
        }
        let states = |action: &Action| (action.name, action.state);
        while self.surplus > 0
            && self.waiting.len() > CUSHION
            && let Some(first) = self.waiting.first_entry()
            && first.get().requests.is_empty()
            && first.get().actions.len() == self.held.len()
            && first.get().actions.iter().all(|new| self.held.iter().any(|old| states(old) == states(new)))
        {
            first.remove();
            self.surplus -= 1;
        }
    }
}
