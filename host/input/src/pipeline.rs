//! The modifiers and triggers of one mapping or one action, shared by all players.

mod combo;
mod compile;
mod modifier;
mod trigger;

use std::ops::Range;

use playset_core::{TickRate, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use self::compile::Compiler;
use self::modifier::Modifier;
pub(crate) use self::trigger::Timer;
use self::trigger::Trigger;
use crate::player::ActionSlot;
use crate::schema::Stages;
use crate::vector::{is_zero, length_squared};
use crate::{CustomModifier, CustomTrigger, TriggerRole, TriggerState};

/// What a player remembers for the few modifiers and triggers that need more than a [`Timer`].
#[derive(Default)]
pub(crate) enum Extra {
    #[default]
    Vacant,
    Smoothed(Vec3),
    Trigger(Box<dyn CustomTrigger>),
    Modifier(Box<dyn CustomModifier>),
}

/// What one player remembers for all pipelines.
#[derive(Default)]
pub(crate) struct Store {
    pub timers: Vec<Timer>,
    pub extras: Vec<Extra>,
}

/// The part of a [`Store`] that is one pipeline's, as a save holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    timers: Vec<Timer>,
    smoothed: Vec<Option<Vec3>>,
}

impl Progress {
    pub fn is_at_rest(&self) -> bool {
        self.timers.iter().all(|timer| *timer == Timer::default())
            && self.smoothed.iter().flatten().all(|&value| is_zero(value))
    }
}

/// What a pipeline works on.
pub(crate) struct Frame<'a> {
    pub timers: &'a mut [Timer],
    pub extras: &'a mut [Extra],
    pub actions: &'a [ActionSlot],
    pub rate: TickRate,
    /// Set by whatever must run on the next tick even if its value and state are at rest.
    pub busy: bool,
}

pub(crate) struct Pipeline {
    modifiers: Box<[Modifier]>,
    triggers: Box<[Trigger]>,
    first_timer: usize,
    /// The lowest of its triggers' thresholds.
    threshold: f32,
    /// The lowest of those at which they let go.
    release: f32,
    /// Whether something can happen in it while its input is zero and nothing was under way.
    pub runs_at_rest: bool,
    source: Box<Source>,
}

/// What a tick does not need.
struct Source {
    stages: Stages,
    identities: Vec<u64>,
    rate: TickRate,
    extras: Range<usize>,
}

impl Pipeline {
    #[inline]
    pub fn has_triggers(&self) -> bool {
        !self.triggers.is_empty()
    }

    #[inline]
    pub fn has_modifiers(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// Whether they make the same of equal input on every tick.
    pub fn has_timeless_modifiers(&self) -> bool {
        !self.modifiers.iter().any(|it| matches!(it, Modifier::Smooth { .. } | Modifier::Custom { .. }))
    }

    pub fn has_combo(&self) -> bool {
        self.triggers.iter().any(|trigger| matches!(trigger.rule, trigger::Rule::Combo(_)))
    }

    #[inline]
    pub fn is_actuated(&self, value: Vec3) -> bool {
        length_squared(value) >= self.threshold
    }

    /// Whether a value that was actuated still is.
    pub fn stays_actuated(&self, value: Vec3) -> bool {
        length_squared(value) >= self.release
    }

    #[inline(always)]
    pub fn modify(&self, mut value: Vec3, frame: &mut Frame<'_>) -> Vec3 {
        for modifier in &self.modifiers {
            value = modifier.apply(value, frame);
        }
        value
    }

    /// Updates every trigger. `plain` is whether the list is triggered if it has no explicit one.
    #[inline]
    pub fn trigger(&self, value: Vec3, plain: bool, frame: &mut Frame<'_>) -> TriggerState {
        let plain = if plain { TriggerState::Triggered } else { TriggerState::None };
        if self.has_triggers() { self.update_triggers(value, plain, frame) } else { plain }
    }

    #[inline]
    fn update_triggers(&self, value: Vec3, plain: TriggerState, frame: &mut Frame<'_>) -> TriggerState {
        let size = length_squared(value);
        let (mut explicit, mut allowed) = (None, true);
        for (timer, trigger) in (self.first_timer..).zip(&self.triggers) {
            let state = trigger.update(value, size, timer, frame);
            match trigger.role {
                TriggerRole::Explicit => explicit = explicit.max(Some(state)),
                TriggerRole::Implicit => allowed &= state == TriggerState::Triggered,
                TriggerRole::Blocker => allowed &= state != TriggerState::Triggered,
            }
        }
        match explicit {
            _ if !allowed => TriggerState::None,
            Some(state) => state,
            None if self.release < self.threshold
                && frame.timers[self.timers()].iter().any(|it| it.held > 0) =>
            {
                if size >= self.release {
                    TriggerState::Triggered
                } else {
                    plain
                }
            }
            None => plain,
        }
    }

    fn timers(&self) -> Range<usize> {
        self.first_timer..self.first_timer + self.triggers.len()
    }

    /// Forgets what was under way, so that no trigger takes it for a release.
    pub fn reset(&self, timers: &mut [Timer], extras: &mut [Extra]) {
        timers[self.timers()].fill(Timer::default());
        extras[self.source.extras.clone()].fill_with(Extra::default);
    }

    /// What one player remembers for it, apart from what custom kinds do.
    pub fn progress(&self, store: &Store) -> Progress {
        let smoothed = |extra: &Extra| if let Extra::Smoothed(value) = *extra { Some(value) } else { None };
        Progress {
            timers: store.timers[self.timers()].to_vec(),
            smoothed: store.extras[self.source.extras.clone()].iter().map(smoothed).collect(),
        }
    }

    /// Puts [`progress`](Self::progress) back, unless that is of a pipeline with other parts.
    pub fn resume(&self, store: &mut Store, progress: &Progress) {
        if progress.timers.len() != self.triggers.len() || progress.smoothed.len() != self.source.extras.len()
        {
            return;
        }
        for ((timer, trigger), saved) in self.timers().zip(&self.triggers).zip(&progress.timers) {
            let is_past_end =
                matches!(&trigger.rule, trigger::Rule::Combo(it) if saved.count as usize >= it.steps.len());
            store.timers[timer] = if is_past_end { Timer::default() } else { *saved };
        }
        for (extra, saved) in self.source.extras.clone().zip(&progress.smoothed) {
            store.extras[extra] = saved.map(Extra::Smoothed).unwrap_or_default();
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.source, &other.source);
        ours.rate == theirs.rate && ours.identities == theirs.identities && ours.stages == theirs.stages
    }

    /// Takes over what `old` remembered, if the two are the same in every way.
    pub fn inherit(&self, store: &mut Store, old: &Self, old_store: &mut Store) -> bool {
        let (ours, theirs, same) = (&self.source, &old.source, self.is_like(old));
        if same {
            store.timers[self.timers()].copy_from_slice(&old_store.timers[old.timers()]);
            store.extras[ours.extras.clone()].swap_with_slice(&mut old_store.extras[theirs.extras.clone()]);
        }
        same
    }
}
