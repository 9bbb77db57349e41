//! What play has done to an actor, as a save holds it. Times count from the tick of the save, and nothing here
//! depends on a definition, so that it can be put back under other ones.

use playset_core::{Actor, Name};
use serde::{Deserialize, Serialize};

use crate::{EffectHandle, Failure};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An attribute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedAttribute {
    /// Its name.
    pub name: Name,
    pub(crate) base: f64,
    /// If that is not the base.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) current: Option<f64>,
    /// Whether play has ever changed its base.
    #[serde(default, skip_serializing_if = "is_default")]
    pub played: bool,
}

/// An ability that the actor has, or the cooldown of one that it has lost or of a group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedAbility {
    /// Its name.
    pub name: Name,
    /// If it lacks a charge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cooldown: Option<SavedCooldown>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) run: Option<Run>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) failure: Option<Failure>,
}

/// How far a running ability had come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Run {
    Started,
    Committed,
}

/// The charges that an ability lacks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedCooldown {
    /// Ticks until the next comes back, and for each.
    pub(crate) left: u64,
    pub(crate) each: u64,
    pub(crate) spent: u32,
    /// The definition's cooldown in seconds, if that was a plain number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) defined: Option<f64>,
}

/// A lasting effect.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedEffect {
    /// Its name.
    pub name: Name,
    /// They are counted beyond the stack limit.
    pub applications: u32,
    /// Who applied it last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instigator: Option<Actor>,
    /// With which ability.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ability: Option<Name>,
    /// Only its order among the others of the save counts.
    pub(crate) age: u64,
    /// The ticks that it has left, and in all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) time: Option<(u64, u64)>,
    /// How many ticks ago its periods began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) period: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) details: Option<Box<Details>>,
}

/// What few effects have. It is apart so that the save of a crowd touches less memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    /// The tags that code gave its cause.
    pub tags: Option<Name>,
    pub given: Vec<(Name, f64)>,
    pub readings: Vec<Reading>,
    /// The age by which its next period takes its turn, if it has been stacked since its last.
    pub period_age: Option<u64>,
}

/// What a modifier came to that read an attribute, which may have changed since.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// Tells whether the formula is still the same.
    pub formula: u64,
    pub amount: f64,
    /// The attribute and its value then, where that can be told.
    pub source: Option<(Name, f64)>,
}

/// What has become of an effect that a set has granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetEffect {
    /// It acted, and did not last.
    Once,
    /// It has expired, or play has removed it.
    Ended,
    /// It is still there.
    Lasting(EffectHandle),
}

fn scale(ticks: &mut u64, factor: f64) {
    *ticks = (*ticks as f64 * factor).ceil() as u64;
}

impl SavedAbility {
    /// For a world that has so many ticks for each of the save's.
    pub fn scale_times(&mut self, factor: f64) {
        if let Some(SavedCooldown { left, each, .. }) = &mut self.cooldown {
            scale(left, factor);
            scale(each, factor);
        }
    }
}

impl SavedEffect {
    pub(crate) fn details(&self) -> &Details {
        static NONE: Details =
            Details { tags: None, given: Vec::new(), readings: Vec::new(), period_age: None };
        self.details.as_deref().unwrap_or(&NONE)
    }

    /// For a world that has so many ticks for each of the save's.
    pub fn scale_times(&mut self, factor: f64) {
        let time = self.time.iter_mut().flat_map(|(left, length)| [left, length]);
        for ticks in time.chain(&mut self.period) {
            scale(ticks, factor);
        }
    }
}
