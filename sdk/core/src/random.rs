//! Seeded chance.

/// SplitMix64. Recordings depend on the sequence, so no crate's update may change it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Random(pub u64);

impl Random {
    /// The next number.
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
        mixed.into_iter().fold(self.0, |bits, (shift, factor)| (bits ^ (bits >> shift)).wrapping_mul(factor))
    }

    /// Another stream, which depends only on this one's state and on the text.
    #[must_use]
    pub fn branch(self, text: &str) -> Self {
        text.bytes().chain([0xff]).fold(self, |stream, byte| Self(Self(stream.0 ^ u64::from(byte)).draw()))
    }
}
