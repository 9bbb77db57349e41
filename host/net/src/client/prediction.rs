//! The own pawn on a client, which is a moment ahead of the server's.

use std::collections::VecDeque;

use playset::services::vector;
use playset::{Actor, Context, Vec3};

use super::track::Place;
use crate::motion::{Input, Motions, State};
use crate::pose::{Pose, SCENE};

/// A smaller error, in metres, is rounding.
const TOLERANCE: f32 = 0.0005;
const MOST_KEPT: usize = 1024;

/// Where the own pawn was after each tick that the server has not confirmed, and after the last that it has.
#[derive(Default)]
pub(super) struct Prediction {
    pawn: Option<Actor>,
    /// At most one of these two has steps.
    walk: Walk,
    run: Run,
    /// The server's tick of the last correction.
    corrected: u64,
}

impl Prediction {
    pub fn follow(&mut self, pawn: Option<Actor>) {
        if self.pawn != pawn {
            *self = Self { pawn, ..Self::default() };
        }
    }

    /// Whether the server's place of this tick is the newest so far.
    pub fn is_news(&mut self, tick: u64) -> bool {
        let is_news = tick > self.corrected;
        self.corrected = self.corrected.max(tick);
        is_news
    }

    pub fn record(&mut self, cx: &mut Context, key: u64, motions: &mut Motions) {
        let Some(pawn) = self.pawn else { return };
        if let Some(state) = motions.read(cx, pawn) {
            self.walk = Walk::default();
            self.run.record(cx, pawn, key, state, motions);
        } else {
            self.run.steps.clear();
            self.walk.record(cx, pawn, key);
        }
    }

    /// `actual` is where the server had the pawn after a key.
    pub fn correct(&mut self, cx: &mut Context, actual: Option<(u64, Place)>, motions: &mut Motions) {
        let Some(pawn) = self.pawn else { return };
        if self.run.steps.is_empty() {
            self.walk.position.get_or_insert_with(|| Pose::read(cx, pawn).position);
        }
        match actual {
            Some((key, Place::Pose(pose))) => self.walk.correct(cx, pawn, key, pose),
            Some((key, Place::State(state))) => self.run.correct(cx, pawn, key, &state, motions),
            None => {}
        }
    }
}

/// The prediction of a pawn with a motion state of the game's.
#[derive(Default)]
struct Run {
    steps: VecDeque<RunStep>,
}

struct RunStep {
    key: u64,
    input: Input,
    state: State,
}

impl Run {
    fn record(&mut self, cx: &mut Context, pawn: Actor, key: u64, state: State, motions: &mut Motions) {
        if self.steps.len() == MOST_KEPT {
            self.steps.pop_front();
        }
        self.steps.extend(motions.input(cx, pawn, &state).map(|input| RunStep { key, input, state }));
    }

    /// If the server's state after this key is another, takes it and repeats the ticks since.
    fn correct(&mut self, cx: &mut Context, pawn: Actor, key: u64, actual: &State, motions: &mut Motions) {
        while self.steps.pop_front_if(|step| step.key < key).is_some() {}
        if let Some(step) = self.steps.front_mut().filter(|step| step.key == key) {
            if motions.agrees(&step.state, actual) {
                return;
            }
            step.state.clone_from(actual);
        }
        let before = motions.read(cx, pawn);
        motions.write(cx, pawn, actual);
        for step in self.steps.iter_mut().filter(|step| step.key > key && step.state.is_like(actual)) {
            motions.replay(cx, pawn, &step.state, &step.input);
            if let Some(state) = motions.read(cx, pawn).filter(|state| state.is_like(actual)) {
                step.state = state;
            }
        }
        if let Some((before, after)) = before.zip(motions.read(cx, pawn))
            && !motions.agrees(&before, &after)
        {
            motions.corrected(cx, pawn, &before);
        }
    }
}

/// The prediction of a pawn that has only the scene's position and aim.
#[derive(Default)]
struct Walk {
    steps: VecDeque<WalkStep>,
    /// Where the last step or correction left it.
    position: Option<Vec3>,
}

struct WalkStep {
    key: u64,
    pose: Pose,
    /// How far the tick moved it.
    offset: Vec3,
}

impl Walk {
    fn record(&mut self, cx: &mut Context, pawn: Actor, key: u64) {
        let pose = Pose::read(cx, pawn);
        let before = self.position.replace(pose.position).unwrap_or(pose.position);
        if self.steps.len() == MOST_KEPT {
            self.steps.pop_front();
        }
        self.steps.push_back(WalkStep { key, pose, offset: vector::sub(pose.position, before) });
    }

    /// If the server had the pawn elsewhere after a key, puts it there and repeats the moves since.
    fn correct(&mut self, cx: &mut Context, pawn: Actor, key: u64, actual: Pose) {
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
