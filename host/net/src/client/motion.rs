//! Time and space on a client: others are shown a moment ago, and the own pawn a moment ahead.

use std::collections::VecDeque;

use playset::services::vector;
use playset::{Actor, Context, TickRate, Vec3};

use crate::pose::{Pose, SCENE};
use crate::protocol::update_interval;

/// How many updates behind the others are shown, so that one can be lost and the next be late.
const DELAY: u64 = 3;
/// What moves faster than this, in metres a second, has jumped, and was never in between.
const JUMP_SPEED: f32 = 60.0;
/// A smaller error, in metres, is rounding.
const TOLERANCE: f32 = 0.0005;
const MOST_KEPT: usize = 1024;

/// The server's tick: steady, and drawn towards the ticks that its packets bear.
#[derive(Default)]
pub(super) struct Clock {
    now: u64,
    newest: u64,
    is_fresh: bool,
    /// By how much packets have been ahead of late.
    drift: f32,
}

impl Clock {
    pub fn hear(&mut self, tick: u64) {
        self.is_fresh |= tick > self.newest;
        self.newest = self.newest.max(tick);
    }

    pub fn advance(&mut self, rate: TickRate) {
        self.now += 1;
        if !std::mem::take(&mut self.is_fresh) {
            return;
        }
        let error = (self.newest as i64 - self.now as i64) as f32;
        self.drift += (error - self.drift) * 0.1;
        if error.abs() > (rate.hertz() as f32 / 4.0).max(2.0) {
            (self.now, self.drift) = (self.newest, 0.0);
        } else if self.drift.abs() >= 0.9 {
            let step = self.drift.signum();
            (self.now, self.drift) = (self.now.saturating_add_signed(step as i64), self.drift - step);
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// The tick on which the others are shown.
    pub fn view(&self, rate: TickRate) -> u64 {
        self.now.saturating_sub(DELAY * update_interval(rate))
    }
}

/// Where another's actor has been, oldest first. It is never empty.
pub(super) struct Track {
    samples: VecDeque<Sample>,
    shown: Option<Pose>,
}

#[derive(Clone, Copy)]
struct Sample {
    tick: u64,
    pose: Pose,
    rests: bool,
}

impl Track {
    pub fn new(tick: u64, pose: Pose) -> Self {
        Self { samples: [Sample { tick, pose, rests: true }].into(), shown: None }
    }

    pub fn add(&mut self, tick: u64, pose: Pose, rests: bool) {
        if let Err(at @ 1..) = self.samples.binary_search_by_key(&tick, |sample| sample.tick) {
            self.samples.insert(at, Sample { tick, pose, rests });
        }
        if self.samples.len() > MOST_KEPT {
            self.samples.pop_front();
        }
    }

    /// Forgets what is before `view`, and gives the pose for it, unless that was the last one given.
    pub fn advance(&mut self, view: u64, rate: TickRate) -> Option<Pose> {
        while self.samples.get(1).is_some_and(|next| next.tick <= view) {
            self.samples.pop_front();
        }
        let from = self.samples[0];
        let pose = self.samples.get(1).map_or(from.pose, |to| {
            // What was at rest set off only just before it was seen to move.
            let start = if from.rests {
                to.tick.saturating_sub(update_interval(rate)).max(from.tick)
            } else {
                from.tick
            };
            let reach = JUMP_SPEED * rate.seconds(to.tick - start) as f32;
            if view <= start || vector::distance(from.pose.position, to.pose.position) > reach {
                return from.pose;
            }
            from.pose.towards(to.pose, (view - start) as f32 / (to.tick - start) as f32)
        });
        (self.shown.replace(pose) != Some(pose)).then_some(pose)
    }

    /// Something else has moved the actor.
    pub fn forget_shown(&mut self) {
        self.shown = None;
    }
}

/// Where the own pawn stood after each tick that the server has not confirmed, and after the last that it has.
#[derive(Default)]
pub(super) struct Prediction {
    pawn: Option<Actor>,
    steps: VecDeque<Step>,
    /// Where the last step or correction left it.
    position: Option<Vec3>,
    /// The server's tick of the last correction.
    corrected: u64,
}

struct Step {
    key: u64,
    pose: Pose,
    /// How far the tick moved it.
    offset: Vec3,
}

impl Prediction {
    pub fn follow(&mut self, pawn: Option<Actor>) {
        if self.pawn != pawn {
            *self = Self { pawn, ..Self::default() };
        }
    }

    /// Whether the server's pose of this tick is the newest so far.
    pub fn is_news(&mut self, tick: u64) -> bool {
        let is_news = tick > self.corrected;
        self.corrected = self.corrected.max(tick);
        is_news
    }

    pub fn record(&mut self, cx: &mut Context, key: u64) {
        let Some(pawn) = self.pawn else { return };
        let pose = Pose::read(cx, pawn);
        let before = self.position.replace(pose.position).unwrap_or(pose.position);
        if self.steps.len() == MOST_KEPT {
            self.steps.pop_front();
        }
        self.steps.push_back(Step { key, pose, offset: vector::sub(pose.position, before) });
    }

    /// If the server had the pawn elsewhere after a key, puts it there and repeats the moves since.
    pub fn correct(&mut self, cx: &mut Context, actual: Option<(u64, Pose)>) {
        let Some(pawn) = self.pawn else { return };
        self.position.get_or_insert_with(|| Pose::read(cx, pawn).position);
        let Some((key, actual)) = actual else { return };
        while self.steps.pop_front_if(|step| step.key < key).is_some() {}
        let predicted = self.steps.front_mut().filter(|step| step.key == key);
        let predicted = predicted.map(|step| std::mem::replace(&mut step.pose, actual));
        let later = usize::from(predicted.is_some());
        let differs = |a: Vec3, b: Vec3| vector::distance(a, b) > TOLERANCE;

        if predicted.is_none_or(|predicted| differs(predicted.position, actual.position))
            && SCENE.set_position(cx, pawn, actual.position).is_ok()
        {
            let mut position = actual.position;
            for step in self.steps.iter_mut().skip(later) {
                if step.offset != [0.0; 3] {
                    position = SCENE.move_by(cx, pawn, step.offset).unwrap_or(position);
                }
                step.pose.position = position;
            }
            self.position = Some(position);
        }
        // The server's aim holds unless the player has aimed since.
        if let Some(old) = predicted.map(|predicted| predicted.aim).filter(|&old| differs(old, actual.aim))
            && self.steps.iter().skip(later).all(|step| step.pose.aim == old)
            && SCENE.set_aim(cx, pawn, actual.aim).is_ok()
        {
            let aim = Pose::read(cx, pawn).aim;
            self.steps.iter_mut().for_each(|step| step.pose.aim = aim);
        }
    }
}
