//! Arithmetic on [`Vec3`], so that a simple pack needs no maths crate.

use playset_sdk::Vec3;

/// `a + b`
#[inline]
pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// `a - b`
#[inline]
pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a × by`
#[inline]
pub fn scale(a: Vec3, by: f32) -> Vec3 {
    a.map(|axis| axis * by)
}

/// The dot product.
#[inline]
pub fn dot(a: Vec3, b: Vec3) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The length.
#[inline]
pub fn length(a: Vec3) -> f32 {
    dot(a, a).sqrt()
}

/// The distance between two points.
#[inline]
pub fn distance(a: Vec3, b: Vec3) -> f32 {
    length(sub(a, b))
}

/// The same direction with length one, if there is a direction.
#[inline]
pub fn normalize(a: Vec3) -> Option<Vec3> {
    let length = length(a);
    (length > 1e-6 && length.is_finite()).then(|| scale(a, 1.0 / length))
}

/// Turned anticlockwise about the Z axis. Unlike `f32::sin`, it gives the same bits on every platform.
#[inline]
pub fn turn(a: Vec3, radians: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(radians);
    [a[0] * cos - a[1] * sin, a[0] * sin + a[1] * cos, a[2]]
}
