//! A client's input, waiting for its ticks. One frame is played a tick, so sending more gains nothing.

use std::collections::VecDeque;

use playset::TickRate;

use crate::protocol::{Action, Frame, MAX_ACTIONS, MAX_REQUESTS, MAX_TICK, input_interval};

/// How many frames should wait against jitter, just before the next packet is due.
const CUSHION: usize = 2;
/// No device comes near it, and a pack can square it.
const LARGEST_VALUE: f32 = 1e9;

pub(super) struct Inputs {
    /// In the order of their keys.
    waiting: VecDeque<(u64, Frame)>,
    /// Its actions are those that are held, and then those that it has let go of.
    played: Frame,
    /// The lists of frames that have been played, kept for their memory.
    spare: Vec<Vec<Action>>,
    /// The key of the last frame that was played.
    pub confirmed: u64,
    held: Vec<Action>,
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
            waiting: VecDeque::new(),
            played: Frame::default(),
            spare: Vec::new(),
            confirmed: 0,
            held: Vec::new(),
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
            if key > self.confirmed
                && let Err(at) = self.waiting.binary_search_by_key(&key, |it| it.0)
            {
                let mut own = self.spare.pop().unwrap_or_default();
                own.clone_from(&actions);
                self.waiting.insert(at, (key, Frame { actions: own, ..frame }));
            }
        }
        while self.waiting.len() > self.period * 4 {
            self.waiting.pop_front();
        }
        Ok(())
    }

    /// This tick's frame, with the actions that it lets go of. While none comes, the last goes on for a
    /// while, and then every key is released.
    pub fn next(&mut self) -> &Frame {
        self.shed_delay();
        let is_filling = self.confirmed == 0 && self.waiting.len() < CUSHION + self.batch - 1;
        if let Some((key, frame)) = self.waiting.pop_front_if(|_| !is_filling) {
            (self.confirmed, self.starved) = (key, 0);
            self.spare.push(std::mem::replace(&mut self.played, frame).actions);
        } else {
            self.starved = self.starved.saturating_add(1);
            self.played.view = self.played.view.saturating_add(1);
            self.played.requests.clear();
            self.played.actions.truncate(if self.starved * 2 <= self.period { self.held.len() } else { 0 });
        }
        // What is held is set anew too, since its action may only now have been defined.
        let (held, actions) = (self.played.actions.len(), &mut self.played.actions);
        for old in &self.held {
            if actions[..held].iter().all(|new| new.name != old.name) {
                actions.push(old.at_rest());
            }
        }
        self.held.clear();
        self.held.extend_from_slice(&actions[..held]);
        &self.played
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
            && let Some((_, first)) = self.waiting.front()
            && first.requests.is_empty()
            && first.actions.len() == self.held.len()
            && first.actions.iter().all(|new| self.held.iter().any(|old| states(old) == states(new)))
        {
            self.waiting.pop_front();
            self.surplus -= 1;
        }
    }
}
