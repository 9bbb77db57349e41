//! Modifiers, ready to run.

use std::sync::Arc;

use playset_core::Vec3;

use super::{Extra, Frame};
use crate::ModifierKind;
use crate::schema::Shape;
use crate::vector::{ZERO, is_zero, length_squared, tidy, zip};

/// How near its target a smoothed value jumps to it, so that it comes to rest.
const SNAP: f32 = 1e-3;

pub(super) enum Modifier {
    Scale(Vec3),
    Swizzle([u8; 3]),
    DeadZone {
        lower: f32,
        width: f32,
        shape: Shape,
    },
    ResponseCurve(Vec3),
    /// Closes `share` of the gap on each tick.
    Smooth {
        share: f32,
        extra: usize,
    },
    Custom {
        kind: Arc<dyn ModifierKind>,
        extra: usize,
    },
}

impl Modifier {
    #[inline]
    pub fn apply(&self, value: Vec3, frame: &mut Frame<'_>) -> Vec3 {
        match *self {
            Self::Scale(by) => zip(value, by, |value, by| value * by),
            Self::Swizzle(order) => order.map(|axis| value[usize::from(axis)]),
            Self::DeadZone { lower, width, shape } => {
                let map = |size: f32| ((size - lower) / width).clamp(0.0, 1.0);
                if shape == Shape::Axial {
                    return value.map(|axis| map(axis.abs()).copysign(axis));
                }
                let length = length_squared(value).sqrt();
                if length > lower { value.map(|axis| axis / length * map(length)) } else { ZERO }
            }
            _ => self.apply_rare(value, frame),
        }
    }

    #[inline(never)]
    fn apply_rare(&self, value: Vec3, frame: &mut Frame<'_>) -> Vec3 {
        match self {
            Self::ResponseCurve(exponent) => {
                zip(value, *exponent, |axis, exponent| libm::powf(axis.abs(), exponent).copysign(axis))
            }
            Self::Smooth { share, extra } => {
                let last = if let Extra::Smoothed(last) = frame.extras[*extra] { last } else { ZERO };
                let next = zip(last, value, |last, target| {
                    tidy(if (target - last).abs() < SNAP { target } else { last + (target - last) * share })
                });
                frame.extras[*extra] = Extra::Smoothed(next);
                frame.busy |= !is_zero(next);
                next
            }
            Self::Custom { kind, extra } => loop {
                match &mut frame.extras[*extra] {
                    Extra::Modifier(modifier) => {
                        frame.busy = true;
                        break modifier.modify(value, frame.rate.step()).map(tidy);
                    }
                    vacant => *vacant = Extra::Modifier(kind.create()),
                }
            },
            Self::Scale(_) | Self::Swizzle(_) | Self::DeadZone { .. } => self.apply(value, frame),
        }
    }
}
