//! Triggers and modifiers that a pack brings.

use playset_abi::code::message;
use playset_abi::{Answer, Callee, Instance, Message, Outcome, RVec};
use playset_core::Vec3;
use serde::de::DeserializeOwned;

use crate::events::coded;
use crate::instance::read_config;

coded! {
    /// The state of a trigger or an input action.
    TriggerState {
        /// Nothing is happening.
        None = "none",
        /// It is under way.
        Ongoing = "ongoing",
        /// It fires on this tick.
        Triggered = "triggered",
    }
}

coded! {
    /// How a trigger counts among the others of its list.
    TriggerRole {
        /// The highest state of these is the list's.
        Explicit = "explicit",
        /// The list is none unless this is triggered.
        Implicit = "implicit",
        /// The list is none while this is triggered.
        Blocker = "blocker",
    }
}

/// What a trigger sees on one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The value, after its modifiers.
    pub value: Vec3,
    /// Whether its length reaches the trigger's `actuation`.
    pub actuated: bool,
    /// Seconds for which it has been actuated, this tick included. Zero after release.
    pub held: f64,
    /// `held` on the tick before, which on release says how long the press was.
    pub held_before: f64,
    /// The length of a tick, in seconds.
    pub step: f64,
}

/// A kind of input trigger. Each player's mapping gets its own, read from the keys of its table.
///
/// ```
/// use playset_sdk::{Sample, Trigger, TriggerState};
///
/// #[derive(serde::Deserialize)]
/// struct FirstMoments { time: f64 }
///
/// impl Trigger for FirstMoments {
///     fn update(&mut self, sample: Sample) -> TriggerState {
///         if sample.actuated && sample.held <= self.time { TriggerState::Triggered } else { TriggerState::None }
///     }
/// }
/// ```
pub trait Trigger: DeserializeOwned + Send + 'static {
    /// How it counts among the other triggers.
    const ROLE: TriggerRole = TriggerRole::Explicit;

    /// Called once a tick.
    fn update(&mut self, sample: Sample) -> TriggerState;

    /// Whether more updates with a value of zero would change nothing. While that holds the host may leave them out,
    /// and its state is then none. Most triggers are at rest on most ticks.
    fn is_at_rest(&self) -> bool {
        false
    }
}

/// A kind of input modifier. Each player's mapping gets its own, read from the keys of its table.
pub trait Modifier: DeserializeOwned + Send + 'static {
    /// Called once a tick, which is `step` seconds long.
    fn modify(&mut self, value: Vec3, step: f64) -> Vec3;

    /// Whether it would turn zero into zero, and not change by that. While that holds the host may leave out such calls.
    fn is_at_rest(&self) -> bool {
        false
    }
}

fn sample(message: &Message<'_>) -> Sample {
    let [x, y, z, held, held_before, step] = message.numbers;
    Sample { value: [x as f32, y as f32, z as f32], actuated: message.detail == 1, held, held_before, step }
}

pub(crate) fn stage_trigger<T: Trigger>(config: &str) -> Outcome<Instance> {
    struct Boxed<T>(T);
    impl<T: Trigger> Callee for Boxed<T> {
        fn receive(&mut self, message: &Message<'_>, _: &mut RVec<u8>) -> Outcome<Answer> {
            Ok(match message.kind {
                message::SAMPLE => {
                    let code = self.0.update(sample(message)) as u32;
                    Answer { code, value: [self.0.is_at_rest().into(), 0.0, 0.0] }
                }
                message::TRIGGER_ROLE => Answer::from(T::ROLE as u32),
                _ => Answer::default(),
            })
        }
    }
    Ok(Instance::new(Boxed::<T>(playset_core::from_value(&read_config(config)?)?)))
}

pub(crate) fn stage_modifier<M: Modifier>(config: &str) -> Outcome<Instance> {
    struct Boxed<M>(M);
    impl<M: Modifier> Callee for Boxed<M> {
        fn receive(&mut self, message: &Message<'_>, _: &mut RVec<u8>) -> Outcome<Answer> {
            let Sample { value, step, .. } = sample(message);
            let value = if message.kind == message::SAMPLE { self.0.modify(value, step) } else { value };
            Ok(Answer { code: self.0.is_at_rest().into(), value })
        }
    }
    Ok(Instance::new(Boxed::<M>(playset_core::from_value(&read_config(config)?)?)))
}
