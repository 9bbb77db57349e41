//! Other actors on a client, which are shown a moment ago.

use std::collections::VecDeque;

use playset::services::vector;
use playset::{Actor, Context, TickRate};

use crate::motion::{Motions, State};
use crate::pose::Pose;

/// What moves faster than this, in metres a second, has jumped, and was never in between.
const JUMP_SPEED: f32 = 60.0;
const MOST_KEPT: usize = 1024;

/// Where an actor is, in either of the ways in which that travels.
#[derive(Clone, PartialEq)]
pub(super) enum Place {
    Pose(Pose),
    State(State),
}

/// The moment that is shown.
#[derive(Clone, Copy)]
pub(super) struct Past {
    pub view: u64,
    pub rate: TickRate,
    /// The ticks from one update to the next.
    pub interval: u64,
}

/// Where an actor has been, oldest first. It is never empty.
pub(super) struct Track {
    samples: VecDeque<Sample>,
    shown: Option<Place>,
}

struct Sample {
    tick: u64,
    place: Place,
    rests: bool,
}

impl Track {
    pub fn new(tick: u64, pose: Pose) -> Self {
        Self { samples: [Sample { tick, place: Place::Pose(pose), rests: true }].into(), shown: None }
    }

    pub fn pass(&mut self, tick: u64, place: Place) {
        self.add(Sample { tick, place, rests: false });
    }

    pub fn rest(&mut self, tick: u64, place: Place) {
        self.add(Sample { tick, place, rests: true });
    }

    fn add(&mut self, sample: Sample) {
        match self.samples.binary_search_by_key(&sample.tick, |sample| sample.tick) {
            // A newcomer's motion state follows its pose.
            Ok(at) if sample.rests => self.samples[at] = sample,
            Err(at @ 1..) => self.samples.insert(at, sample),
            _ => {}
        }
        if self.samples.len() > MOST_KEPT {
            self.samples.pop_front();
        }
    }

    /// Forgets what is before `view`.
    pub fn advance(&mut self, view: u64) {
        while self.samples.get(1).is_some_and(|next| next.tick <= view) {
            self.samples.pop_front();
        }
    }

    /// Puts the actor where it was at that moment, unless it was put there last.
    pub fn show(&mut self, cx: &mut Context, actor: Actor, past: Past, motions: &mut Motions) {
        let place = self.between(past, motions).unwrap_or_else(|| self.samples[0].place.clone());
        if self.shown.as_ref() != Some(&place) {
            match self.shown.insert(place) {
                Place::Pose(pose) => pose.write(cx, actor),
                Place::State(state) => motions.write(cx, actor, state),
            }
        }
    }

    /// Something else has moved the actor.
    pub fn forget_shown(&mut self) {
        self.shown = None;
    }

    /// `None` while it is where the first sample has it.
    fn between(&self, Past { view, rate, interval }: Past, motions: &mut Motions) -> Option<Place> {
        let (from, to) = (&self.samples[0], self.samples.get(1)?);
        // What was at rest set off only just before it was seen to move.
        let start = if from.rests { to.tick.saturating_sub(interval).max(from.tick) } else { from.tick };
        if view <= start {
            return None;
        }
        let ticks = to.tick - start;
        let part = (view - start) as f32 / ticks as f32;
        match (&from.place, &to.place) {
            (Place::Pose(from), Place::Pose(to)) => {
                let reach = JUMP_SPEED * rate.seconds(ticks) as f32;
                (vector::distance(from.position, to.position) <= reach)
                    .then(|| Place::Pose(from.towards(*to, part)))
            }
            (Place::State(from), Place::State(to)) if from.is_like(to) => {
                motions.blend(from, to, part).map(Place::State)
            }
            _ => None,
        }
    }
}
