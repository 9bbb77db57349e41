//! Where a shot goes.

use std::f32::consts::TAU;

use playset_sdk::Vec3;
use playset_services::vector::{add, normalize, scale};

/// The direction of a shot, within `spread / 2` degrees of `aim`. It depends on nothing else, so any
/// machine that has the seed can repeat the shot.
///
/// ```
/// use shooter_api::shot_direction;
///
/// let aim = [1.0, 0.0, 0.0];
/// assert_eq!(shot_direction(aim, 0.0, 7), aim);
/// assert!(shot_direction(aim, 10.0, 7)[0] >= 5f32.to_radians().cos());
/// ```
pub fn shot_direction(aim: Vec3, spread: f32, seed: u32) -> Vec3 {
    let forward = normalize(aim).unwrap_or([1.0, 0.0, 0.0]);
    let side = normalize(cross([0.0, 0.0, 1.0], forward)).unwrap_or([0.0, 1.0, 0.0]);
    let [outward, round] = fractions(seed);
    // The root spreads shots evenly over the cone's mouth, rather than heaping them in its middle.
    let (away, along) = libm::sincosf((spread / 2.0).to_radians() * outward.sqrt());
    let (up, across) = libm::sincosf(round * TAU);
    add(scale(forward, along), scale(add(scale(side, across), scale(cross(forward, side), up)), away))
}

/// Two numbers from 0 to 1, by one round of SplitMix64.
fn fractions(seed: u32) -> [f32; 2] {
    let mut bits = u64::from(seed).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^= bits >> 31;
    [bits >> 40, bits & 0xff_ffff].map(|part| part as f32 / (1 << 24) as f32)
}

fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
