//! Arithmetic on values.

use playset_core::Vec3;

pub(crate) const ZERO: Vec3 = [0.0; 3];

/// What a key gives while it is down.
pub(crate) const DOWN: Vec3 = [1.0, 0.0, 0.0];

#[inline]
pub(crate) fn length_squared([x, y, z]: Vec3) -> f32 {
    x * x + y * y + z * z
}

#[inline]
pub(crate) fn is_zero([x, y, z]: Vec3) -> bool {
    (x.to_bits() | y.to_bits() | z.to_bits()) << 1 == 0
}

#[inline]
pub(crate) fn zip(a: Vec3, b: Vec3, join: impl Fn(f32, f32) -> f32) -> Vec3 {
    [join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2])]
}

/// Zero in place of what is not finite, and of the negative zero that would print as `-0`.
#[inline]
pub(crate) fn tidy(number: f32) -> f32 {
    if number.is_finite() { number + 0.0 } else { 0.0 }
}
