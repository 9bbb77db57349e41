//! A trigger and a modifier that other files use by name.

use std::f32::consts::TAU;
use std::num::NonZeroU16;

use playset_sdk::prelude::*;
use playset_sdk::{Modifier, Sample, Trigger, TriggerState};
use playset_services::vector;
use serde::Deserialize;

playset_sdk::export!(Gestures);

struct Gestures;

impl Feature for Gestures {
    type Settings = ();

    fn stage((): (), _: &mut Registrar<Self>) -> Result<Self> {
        Ok(Self)
    }

    fn kinds(kinds: &mut Kinds) {
        kinds.trigger::<DoubleTap>("double_tap").modifier::<Snap>("snap");
    }
}

/// Triggered for one tick by a press that comes within `time` of the press before.
#[derive(Deserialize)]
#[serde(default)]
struct DoubleTap {
    time: Seconds,
    /// Seconds since a first press that is still waiting for its second.
    #[serde(skip)]
    waiting: Option<f64>,
}

impl Default for DoubleTap {
    fn default() -> Self {
        Self { time: Seconds::new(0.25), waiting: None }
    }
}

impl Trigger for DoubleTap {
    fn update(&mut self, sample: Sample) -> TriggerState {
        // Half a step of slack, so that rounding cannot cost a whole tick.
        let limit = self.time.get() + sample.step / 2.0;
        self.waiting = self.waiting.map(|waited| waited + sample.step).filter(|&waited| waited < limit);
        if sample.actuated && sample.held_before == 0.0 {
            if self.waiting.take().is_some() {
                return TriggerState::Triggered;
            }
            self.waiting = Some(0.0);
        }
        TriggerState::None
    }

    fn is_at_rest(&self) -> bool {
        self.waiting.is_none()
    }
}

/// Turns a value to the nearest of so many directions in the XY plane, and keeps its length.
#[derive(Deserialize)]
struct Snap {
    directions: NonZeroU16,
}

impl Modifier for Snap {
    fn modify(&mut self, [x, y, z]: Vec3, _: f64) -> Vec3 {
        let sector = TAU / f32::from(self.directions.get());
        vector::turn([libm::hypotf(x, y), 0.0, z], (libm::atan2f(y, x) / sector).round() * sector)
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
