//! Turns lists of modifiers and triggers into pipelines.

use playset_core::{Fault, Name, Seconds, Step, TickRate};
use rustc_hash::FxHashMap;

use super::combo::Combo;
use super::modifier::Modifier;
use super::trigger::{Acceleration, Rule, Trigger};
use super::{Pipeline, Source};
use crate::schema::{ACTUATION, ModifierDefinition, Stages, TriggerDefinition, TriggerRule};
use crate::{Kinds, TriggerRole};

/// Gives each pipeline its own stretch of a player's timers and extras.
pub(crate) struct Compiler<'a> {
    rate: TickRate,
    kinds: &'a dyn Kinds,
    actions: &'a FxHashMap<Name, usize>,
    identities: Vec<u64>,
    pub timers: usize,
    pub extras: usize,
    pub has_custom: bool,
}

impl<'a> Compiler<'a> {
    /// `actions` must hold every action that a trigger names.
    pub fn new(rate: TickRate, kinds: &'a dyn Kinds, actions: &'a FxHashMap<Name, usize>) -> Self {
        Self { rate, kinds, actions, identities: Vec::new(), timers: 0, extras: 0, has_custom: false }
    }

    /// `at` is the way to `stages` in its definition. What `report` hears of is left out of the pipeline.
    pub fn pipeline(&mut self, stages: &Stages, at: &[Step], mut report: impl FnMut(Fault)) -> Pipeline {
        let first_extra = self.extras;
        let mut refuse = |list: &str, index: usize, mut fault: Fault| {
            fault.path = [at, &[list.into(), index.into()], &fault.path].concat();
            report(fault);
        };
        let modifiers = (stages.modifiers.iter().enumerate())
            .filter_map(|(index, it)| {
                self.modifier(it).map_err(|fault| refuse("modifiers", index, fault)).ok()
            })
            .collect();
        let triggers: Box<[Trigger]> = (stages.triggers.iter().enumerate())
            .filter_map(|(index, it)| self.trigger(it).map_err(|fault| refuse("triggers", index, fault)).ok())
            .collect();
        let first_timer = self.timers;
        self.timers += triggers.len();
        let identities = std::mem::take(&mut self.identities);
        self.has_custom |= !identities.is_empty();
        let has_combo = triggers.iter().any(|trigger| matches!(trigger.rule, Rule::Combo(_)));
        let lowest = |of: fn(&Trigger) -> f32| triggers.iter().map(of).reduce(f32::min);
        Pipeline {
            threshold: lowest(|it| it.threshold).unwrap_or(threshold(ACTUATION)),
            release: lowest(|it| it.release).unwrap_or(threshold(ACTUATION)),
            runs_at_rest: has_combo || !identities.is_empty(),
            modifiers,
            triggers,
            first_timer,
            source: Box::new(Source {
                stages: stages.clone(),
                identities,
                rate: self.rate,
                extras: first_extra..self.extras,
            }),
        }
    }

    fn extra(&mut self) -> usize {
        self.extras += 1;
        self.extras - 1
    }

    fn modifier(&mut self, definition: &ModifierDefinition) -> Result<Modifier, Fault> {
        Ok(match *definition {
            ModifierDefinition::Scale(by) => Modifier::Scale(by),
            ModifierDefinition::Swizzle(order) => Modifier::Swizzle(order),
            ModifierDefinition::DeadZone { lower, upper, shape } => {
                Modifier::DeadZone { lower, width: upper - lower, shape }
            }
            ModifierDefinition::ResponseCurve(exponent) => Modifier::ResponseCurve(exponent),
            ModifierDefinition::Smooth(time) => {
                let share = -(-self.rate.seconds(1) / time.get().abs()).exp_m1();
                Modifier::Smooth { share: share as f32, extra: self.extra() }
            }
            ModifierDefinition::ScaleByTickTime => Modifier::Scale([self.rate.step(); 3]),
            ModifierDefinition::Custom { name, ref config } => {
                let kind = self.kinds.modifier(name, config)?;
                self.identities.push(kind.identity());
                Modifier::Custom { kind, extra: self.extra() }
            }
        })
    }

    fn trigger(&mut self, definition: &TriggerDefinition) -> Result<Trigger, Fault> {
        use TriggerRole::{Blocker, Explicit, Implicit};
        let rate = self.rate;
        // A press lasts a tick at least, so no time is shorter.
        let whole = |time: Seconds| u32::try_from(rate.ticks(time)).unwrap_or(u32::MAX).max(1);
        let exact = |time: Seconds| (time.get() * f64::from(rate.hertz())).min(f64::from(u32::MAX));
        let indices = |names: &[Name]| names.iter().map(|name| self.actions[name]).collect();
        let mut release_below = definition.release_below;
        let (role, rule) = match definition.rule {
            TriggerRule::Down => (Explicit, Rule::Down),
            TriggerRule::Pressed => (Explicit, Rule::Pressed),
            TriggerRule::Released => (Explicit, Rule::Released),
            TriggerRule::Hold { time, once } => (Explicit, Rule::Hold { time: whole(time), once }),
            TriggerRule::HoldAndRelease { time } => (Explicit, Rule::HoldAndRelease { time: whole(time) }),
            TriggerRule::Tap { time } => (Explicit, Rule::Tap { time: whole(time) }),
            TriggerRule::Pulse { interval, on_start, limit } => {
                (Explicit, Rule::Pulse { interval: exact(interval), on_start, limit })
            }
            TriggerRule::HoldAndAccelerate { time, max_interval, min_interval, ramp } => {
                let [time, max_interval, min_interval, ramp] =
                    [time, max_interval, min_interval, ramp].map(exact);
                (
                    Explicit,
                    Rule::Accelerate(Box::new(Acceleration { time, max_interval, min_interval, ramp })),
                )
            }
            TriggerRule::Chord(action) => (Implicit, Rule::Follow(self.actions[&action])),
            TriggerRule::BlockedBy(action) => (Blocker, Rule::Follow(self.actions[&action])),
            TriggerRule::Combo { ref actions, timeout, ref canceled_by } => {
                let combo = Combo {
                    steps: indices(actions),
                    canceled_by: indices(canceled_by),
                    timeout: whole(timeout),
                };
                (Implicit, Rule::Combo(Box::new(combo)))
            }
            TriggerRule::Custom { name, ref config } => {
                // A kind that takes a `release_below` of its own keeps it.
                let kind = self.kinds.trigger(name, config).or_else(|fault| {
                    let mut config = config.clone();
                    let size =
                        config.as_object_mut().and_then(|table| table.remove("release_below")?.as_f64());
                    release_below = Some(size.filter(|&size| size >= 0.0).ok_or(fault)? as f32);
                    self.kinds.trigger(name, &config)
                })?;
                self.identities.push(kind.identity());
                (kind.role(), Rule::Custom { kind, extra: self.extra() })
            }
        };
        let release =
            threshold(release_below.map_or(definition.actuation, |size| size.min(definition.actuation)));
        Ok(Trigger { threshold: threshold(definition.actuation), release, role, rule })
    }
}

/// The squared length from which a value is actuated. Rounding may not push (0.3, 0.4) below 0.5, and
/// zero is never actuated.
fn threshold(actuation: f32) -> f32 {
    (actuation * actuation * (1.0 - 4.0 * f32::EPSILON)).max(f32::MIN_POSITIVE)
}
